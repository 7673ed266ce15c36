"""Molecules as OpenMM topologies with coordinates in Å."""

import random
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import openmm
from openmm import Platform, app, unit
from scipy.spatial.transform import Rotation

Residue = tuple[str, Mapping[str, np.ndarray]]

_GLOBAL_RANDOM = threading.Lock()


class Molecule(NamedTuple):
    topology: app.Topology
    positions: np.ndarray


def in_angstroms(positions: unit.Quantity) -> np.ndarray:
    return np.array(positions.value_in_unit(unit.angstrom))


def from_residues(chains: Sequence[Sequence[Residue]]) -> Molecule:
    """Standard residues, each given as its name and its atoms' positions."""
    topology, positions = app.Topology(), []
    for residues in chains:
        chain = topology.addChain()
        for name, atoms in residues:
            residue = topology.addResidue(name, chain)
            for atom, position in atoms.items():
                topology.addAtom(atom, app.Element.getBySymbol(atom[0]), residue)
                positions.append(position)
    topology.createStandardBonds()
    return Molecule(topology, np.array(positions))


def is_heavy(topology: app.Topology) -> np.ndarray:
    return np.array([atom.element is not app.element.hydrogen for atom in topology.atoms()])


def neighbours(topology: app.Topology) -> list[list[int]]:
    bonded: list[list[int]] = [[] for _ in topology.atoms()]
    for first, second in topology.bonds():
        bonded[first.index].append(second.index)
        bonded[second.index].append(first.index)
    return bonded


@contextmanager
def repeatable() -> Iterator[None]:
    """OpenMM's Modeller draws from Python's global generator, and the same molecule must come out every time."""
    with _GLOBAL_RANDOM:
        state = random.getstate()
        random.seed(0)
        try:
            yield
        finally:
            random.setstate(state)


def with_hydrogens(molecule: Molecule, variants: list[str | None] | None = None) -> Molecule:
    modeller = app.Modeller(molecule.topology, molecule.positions * unit.angstrom)
    with repeatable():
        modeller.addHydrogens(variants=variants, platform=Platform.getPlatformByName("Reference"))
    return Molecule(modeller.topology, in_angstroms(modeller.positions))


def new_context(
    molecule: Molecule, system: openmm.System, integrator: openmm.Integrator | None = None, platform: str = "CPU"
) -> openmm.Context:
    # One thread each: the parallel map spreads whole tasks over the cores.
    properties = {"Threads": "1"} if platform == "CPU" else {}
    integrator = integrator or openmm.VerletIntegrator(0.001)
    context = openmm.Context(system, integrator, Platform.getPlatformByName(platform), properties)
    context.setPositions(molecule.positions * unit.angstrom)
    return context


def positions_of(context: openmm.Context) -> np.ndarray:
    return in_angstroms(context.getState(getPositions=True).getPositions(asNumpy=True))


def minimised(molecule: Molecule, system: openmm.System, iterations: int = 200, platform: str = "CPU") -> Molecule:
    context = new_context(molecule, system, platform=platform)
    openmm.LocalEnergyMinimizer.minimize(context, 1, iterations)
    return Molecule(molecule.topology, positions_of(context))


def relaxed(molecule: Molecule, system: openmm.System, stiffness: np.ndarray) -> Molecule:
    """The nearest minimum with each atom tied to where it is, by its `stiffness` in kcal/mol/Å²."""
    ties = openmm.CustomExternalForce("k * ((x - x0)^2 + (y - y0)^2 + (z - z0)^2)")
    for name in "k", "x0", "y0", "z0":
        ties.addPerParticleParameter(name)
    for index, position in enumerate(molecule.positions):
        ties.addParticle(index, [100 * openmm.KJPerKcal * stiffness[index], *position / 10])
    tied = deepcopy(system)
    tied.addForce(ties)
    return minimised(molecule, tied, iterations=300)


def place_atom(
    first: np.ndarray, second: np.ndarray, third: np.ndarray, bond: float, angle: float, torsion: float
) -> np.ndarray:
    """The atom bonded to `third` that makes this angle with `second` and this torsion with `first`, in degrees."""
    axis = unit_vector(third - second)
    normal = unit_vector(np.cross(second - first, axis))
    turn = Rotation.from_rotvec(torsion * axis, degrees=True) * Rotation.from_rotvec((180 - angle) * normal, True)
    return third + bond * turn.apply(axis)


def unit_vector(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
