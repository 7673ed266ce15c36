"""One simulation of one duplex, from its sequence to a small summary."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import openmm
from openmm import unit

from sitesmith.errors import InputError
from sitesmith.physics.duplex import DuplexAtoms, ideal_duplex
from sitesmith.physics.forcefield import ForceField
from sitesmith.physics.geometry import fit_frame
from sitesmith.physics.molecule import minimised, new_context, positions_of
from sitesmith.physics.recipe import FRAME_PS, Recipe
from sitesmith.physics.sequences import covering_duplexes
from sitesmith.physics.solvent import SLOW_FORCES, screened, solvated

KELVIN = 300
FRICTION_PER_PS = 1
STEP_PS = 0.004
STEPS_PER_SLOW_FORCE = 3

_CAP_RESTRAINT = "2000 * max(0, r - 0.32)^2"  # kJ/mol and nm; it acts only once a hydrogen bond stretches
_HOTTEST = 10 * unit.kilojoule_per_mole  # of motion for each atom: three times that at room temperature


class Simulation(NamedTuple):
    sequence: str
    seed: int
    recipe: Recipe
    force_field: ForceField
    platform: str = "CPU"


def plan_replica(
    seed: int, replica: int, recipes: Sequence[Recipe], force_field: ForceField, platform: str
) -> list[Simulation]:
    """Each duplex by each recipe in turn. A replica has duplexes of its own, so a tetramer is seen in new company."""
    rng = np.random.default_rng([seed, replica])
    duplexes = [(sequence, int(rng.integers(1, 2**31))) for sequence in covering_duplexes(recipes[0].length, rng)]
    return [Simulation(*duplex, recipe, force_field, platform) for duplex in duplexes for recipe in recipes]


def simulate(simulation: Simulation) -> dict[str, np.ndarray]:
    """Every frame's parameters, groove widths and pair gaps, and the mean structure of the settled frames."""
    try:
        atoms, trajectory = _trajectory(simulation)
    except openmm.OpenMMException as error:
        raise InputError(
            f"The simulation of {simulation.sequence} blew up ({str(error).split('.')[0]}). Finished simulations "
            "are kept; check the force field, or try another --solvent."
        ) from error
    pairs, steps, _ = atoms.parameters(trajectory)
    per_frame = {"pair": pairs, "step": steps, "groove": atoms.grooves(trajectory), "gap": atoms.pair_gaps(trajectory)}
    settled = trajectory[simulation.recipe.settling_frames :, atoms.by_name()]
    mean = fit_frame(settled[0], settled).to_local(settled).mean(axis=0)
    # Half precision rounds far below the thermal spread, and keeps a summary small enough to commit.
    return {name: values.astype(np.float16) for name, values in per_frame.items()} | {
        "mean_structure": (mean - mean.mean(axis=0)).astype(np.float16),
        "sequence": np.frombuffer(simulation.sequence.encode(), np.uint8),
    }


def _trajectory(simulation: Simulation) -> tuple[DuplexAtoms, np.ndarray]:
    recipe, force_field, platform = simulation.recipe, simulation.force_field, simulation.platform
    # Strain in the built duplex is let out in the cheapest solvent.
    start = minimised(*screened(ideal_duplex(simulation.sequence), force_field), platform=platform)
    duplex, system = solvated(start, force_field, recipe.solvent, platform)
    atoms = DuplexAtoms(duplex.topology)
    caps = openmm.CustomBondForce(_CAP_RESTRAINT)
    for bond in atoms.hydrogen_bonds(0) + atoms.hydrogen_bonds(atoms.length - 1):
        caps.addBond(*bond)
    system.addForce(caps)
    if recipe.solvent == "water":
        duplex = minimised(duplex, system, platform=platform)
        barostat = openmm.MonteCarloBarostat(1 * unit.bar, KELVIN)
        barostat.setRandomNumberSeed(simulation.seed)
        system.addForce(barostat)

    integrator = _integrator(recipe.solvent)
    integrator.setRandomNumberSeed(simulation.seed)
    context = new_context(duplex, system, integrator, platform)
    context.setVelocitiesToTemperature(KELVIN, simulation.seed)
    steps = round(FRAME_PS * unit.picosecond / integrator.getStepSize())
    frames = []
    for _ in range(recipe.frames):
        integrator.step(steps)
        frames.append(positions_of(context)[: len(start.positions)].astype(np.float32))
        if not context.getState(getEnergy=True).getKineticEnergy() < _HOTTEST * system.getNumParticles():
            raise openmm.OpenMMException("it overheated")
    return atoms, np.array(frames, float)


def _integrator(solvent: str) -> openmm.Integrator:
    if solvent in ("screened", "water"):
        return openmm.LangevinMiddleIntegrator(KELVIN, FRICTION_PER_PS, STEP_PS)
    return openmm.MTSLangevinIntegrator(
        KELVIN * unit.kelvin,
        FRICTION_PER_PS / unit.picosecond,
        STEPS_PER_SLOW_FORCE * STEP_PS * unit.picosecond,
        [(SLOW_FORCES, 1), (0, STEPS_PER_SLOW_FORCE)],
    )
