"""Accuracy and speed of the energy grid: python benchmarks/physics_energy.py [accuracy|speed]"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from common import row, timed

from sitesmith.parallel import SERIAL, start_workers
from sitesmith.physics.amino import AMINO_ACIDS
from sitesmith.physics.duplex import ideal_duplex
from sitesmith.physics.forcefield import ForceField
from sitesmith.physics.grid import POINTS, energy_grid, grid_structures
from sitesmith.physics.interaction import ORIENTATIONS, free_energies, interaction_energies
from sitesmith.physics.molecule import new_context
from sitesmith.physics.probes import find_probe
from sitesmith.physics.recipe import DNA_FORCE_FIELD, PROTEIN_FORCE_FIELD, REPLICAS, recipes_for
from sitesmith.physics.solvent import SLOW_FORCES, solvated
from sitesmith.physics.stages import Build
from sitesmith.physics.trimers import mean_shapes, mean_structure, surroundings

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests/physics"))
from openmm_reference import OpenMMInteraction, configuration, plain_free_energy  # noqa: E402

DNA, PROTEIN = ForceField.find([DNA_FORCE_FIELD]), ForceField.find([PROTEIN_FORCE_FIELD])


def shipped_shapes():
    build = Build(
        ROOT / "data",
        recipes_for(),
        [DNA_FORCE_FIELD],
        REPLICAS,
        seed=0,
        platform="CPU",
        pooling=True,
    )
    summaries = build.simulate(SERIAL)
    return mean_shapes(build.shape_tables(summaries), summaries)


def accuracy(shapes, probes):
    """Each amino acid at a 3-mer of its own: 500 random configurations, and 10 random points."""
    rng, energy_errors, free_energy_errors = np.random.default_rng(0), [], []
    for probe in probes:
        trimer = "".join(rng.choice(list("ACGT"), 3))
        dna = surroundings(trimer, shapes, DNA)
        reference = OpenMMInteraction(mean_structure(trimer, shapes, DNA), probe.name)
        energies, fast = interaction_energies(dna, probe, POINTS), free_energies(dna, probe, POINTS)
        for point, *turn in rng.integers(energies.shape, size=(500, 3)):
            if (expected := reference.energy(configuration(probe, POINTS[point], *turn))) < 50:
                energy_errors.append(abs(energies[point, *turn] - expected))
        for point in rng.choice(len(POINTS), 10, replace=False):
            if (expected := plain_free_energy(dna, probe, POINTS[point])) < 0:
                free_energy_errors.append(abs(fast[point] - expected))
    row("Energy against OpenMM, below 50 kcal/mol: samples; largest error", len(energy_errors), max(energy_errors))
    row("ΔG against the float64 sum, below 0: points; largest error", len(free_energy_errors), max(free_energy_errors))


def speed(shapes, probes):
    dna, duplex = surroundings("GGG", shapes, DNA), mean_structure("GGG", shapes, DNA)
    count = len(POINTS) * len(ORIENTATIONS) * sum(len(probe.conformers) for probe in probes)
    seconds, _ = timed(lambda: [free_energies(dna, probe, POINTS) for probe in probes], repeats=3)
    row("Configurations a second on one thread", round(count / seconds))
    for platform in "Reference", "CPU":
        each = []
        for probe in probes:
            call = partial(
                OpenMMInteraction(duplex, probe.name, platform).energy, configuration(probe, POINTS[4], 0, 0)
            )
            each.append(timed(call, repeats=50)[0])
        rate = 1 / np.average(each, weights=[len(probe.conformers) for probe in probes])
        row(f"One call each on OpenMM's {platform} platform; our speed-up", round(rate), round(count / seconds / rate))

    with tempfile.TemporaryDirectory() as folder, start_workers(2) as workers:
        seconds, structures = timed(lambda: grid_structures(shapes, DNA, workers, Path(folder)))
        row("The 32 mean structures on two cores, seconds", seconds)
        seconds, _ = timed(lambda: energy_grid(structures, probes, workers, Path(folder)))
        row("The whole grid on two cores, seconds", seconds)

    # Any platform's name but CPU selects OpenMM's own force; both then run on the CPU platform.
    for name, platform in ("our kernels", "CPU"), ("OpenMM's force", "Reference"):
        context = new_context(*solvated(ideal_duplex("GCGCAATTGCGCGC"), DNA, "gbn2", platform))
        seconds, _ = timed(partial(context.getState, getForces=True, groups={SLOW_FORCES}), repeats=5)
        row(f"GBn2 forces on a 14-mer by {name}, ms", 1000 * seconds)


if __name__ == "__main__":
    shared = shipped_shapes(), [find_probe(name, PROTEIN) for name in AMINO_ACIDS]
    for check in sys.argv[1:] or ["accuracy", "speed"]:
        {"accuracy": accuracy, "speed": speed}[check](*shared)
