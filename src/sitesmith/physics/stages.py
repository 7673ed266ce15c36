"""The stages of a build in their order, with what each table records of its making."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import openmm

from sitesmith import __version__
from sitesmith.errors import InputError
from sitesmith.io.files import PathLike
from sitesmith.parallel.workers import Arrays, Workers
from sitesmith.physics import dynamics, interaction
from sitesmith.physics.amino import AMINO_ACIDS
from sitesmith.physics.averages import SHAPES, settled, shape_table
from sitesmith.physics.duplex import ideal_duplex
from sitesmith.physics.forcefield import ForceField
from sitesmith.physics.grid import energy_grid, grid_structures
from sitesmith.physics.groups import GROUPS
from sitesmith.physics.interaction import Probe
from sitesmith.physics.probes import find_probe
from sitesmith.physics.recipe import FRAME_PS, PROTEIN_FORCE_FIELD, Recipe
from sitesmith.physics.reduction import load_energies, reduce_energies, save_energies
from sitesmith.physics.rotamers import read_rotamers
from sitesmith.physics.trimers import mean_shapes
from sitesmith.progress import progress
from sitesmith.tables.table import Table

log = logging.getLogger(__name__)


class Build:
    def __init__(
        self,
        work: Path,
        recipes: Sequence[Recipe],
        force_field: Sequence[PathLike],
        replicas: int,
        seed: int,
        platform: str,
        pooling: bool,
    ) -> None:
        """`recipes` differ only in their solvent and their time."""
        platforms = map(openmm.Platform.getPlatform, range(openmm.Platform.getNumPlatforms()))
        if platform not in (installed := [known.getName() for known in platforms]):
            raise InputError(f"This OpenMM has no --platform {platform}; choose from {', '.join(installed)}.")
        system = openmm.System()
        system.addParticle(1)
        try:
            openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatformByName(platform))
        except openmm.OpenMMException as error:
            raise InputError(f"OpenMM cannot use --platform {platform} here ({error}). Choose another.") from error
        self.work, self.recipes, self.force_field = work, recipes, ForceField.find(force_field)
        self.pooling = pooling
        self.simulations = [
            simulation
            for replica in range(replicas)
            for simulation in dynamics.plan_replica(seed, replica, recipes, self.force_field, platform)
        ]
        self.provenance: dict[str, Any] = {
            "recipes": [asdict(recipe) for recipe in recipes],
            "force_field": list(self.force_field.identity),
            "kelvin": dynamics.KELVIN,
            "replicas": replicas,
            "simulations": len(self.simulations),
            "simulated_ps": round(sum(simulation.recipe.frames for simulation in self.simulations) * FRAME_PS, 1),
            "pooling": pooling,
            "seed": seed,
            "platform": platform,
            "version": __version__,
            "openmm_version": openmm.__version__,
        }
        self._probe_sets: dict[str, list[Probe]] = {}
        self._grid_provenance: dict[str, Any] = {}

    def choose_probes(
        self, names: Sequence[str], own: Sequence[PathLike], force_field: Sequence[PathLike], rotamers: PathLike | None
    ) -> None:
        sources = {"amino": AMINO_ACIDS, "groups": list(GROUPS), "probes": own}
        # A GROMACS force field covers proteins as well as DNA.
        default = self.force_field.files if self.force_field.is_gromacs else [PROTEIN_FORCE_FIELD]
        chosen = ForceField.find(force_field or default)
        library = read_rotamers(rotamers) if rotamers else None
        for name in (name for name in sources if name in names):
            probes = self._probe_sets[name] = [find_probe(source, chosen, library) for source in sources[name]]
            if len({probe.name for probe in probes}) < len(probes):
                raise InputError("Two probes have the same name. Give each once, and each file a name of its own.")
        if self._probe_sets:  # the grid may refuse the DNA's force field too
            interaction.atom_parameters(self.force_field.parametrise(ideal_duplex("GCGC"), "DNA")[1])
        self._grid_provenance = {
            "probe_force_field": list(chosen.identity),
            "rotamers": Path(rotamers).name if rotamers else "chi1 scan",
            "dielectric": f"{interaction.DIELECTRIC_PER_ANGSTROM}r",
            "grid_kelvin": interaction.KELVIN,
        }

    def tables(self, workers: Workers, components: int, output: Path) -> Iterator[Table]:
        """Each table as soon as it is done."""
        summaries = self.simulate(workers)
        shapes = self.shape_tables(summaries)
        used, left_out = (shapes["step"].provenance[count] for count in ("frames_used", "frames_left_out"))
        if left_out:
            log.info(
                "A pair had come apart in %d of %d frames of a step; those are left out.", left_out, used + left_out
            )
        yield from shapes.values()
        if not self._probe_sets:
            return
        structures = grid_structures(mean_shapes(shapes, summaries), self.force_field, workers, self.work / "grid")
        for name, probes in self._probe_sets.items():
            provenance = self.provenance | self._grid_provenance | {"probes": [probe.name for probe in probes]}
            energies = energy_grid(structures, probes, workers, self.work / "grid")
            save_energies(energies, provenance, self._energies_path(name, provenance, output))
            yield reduce_energies(name, energies, provenance, components)

    def _energies_path(self, name: str, provenance: dict[str, Any], output: Path) -> Path:
        """In the work folder, unless that would replace the energies of another recipe that shares it."""
        shared, own = (folder / "energies" / f"{name}.parquet" for folder in (self.work, output))
        if own.exists() or not shared.exists():
            return own if own.exists() else shared
        stored = load_energies(shared)[1]
        same = all(stored.get(key) == value for key, value in provenance.items() if not key.endswith("version"))
        return shared if same else own

    def simulate(self, workers: Workers) -> list[Arrays]:
        folder, total = self.work / "simulations", len(self.simulations)
        log.info("%d simulations; each is kept in %s as it ends, and the same command resumes.", total, folder)
        return list(progress(workers.map_saved(dynamics.simulate, self.simulations, folder=folder), total, "Dynamics"))

    def shape_tables(self, summaries: Sequence[Arrays]) -> dict[str, Table]:
        solvents, settling = len(self.recipes), self.recipes[0].settling_frames
        runs = [settled(summaries[first : first + solvents], settling) for first in range(0, len(summaries), solvents)]
        return {name: shape_table(name, runs, self.pooling, self.provenance) for name in SHAPES}
