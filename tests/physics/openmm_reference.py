"""The energy grid the plain way, for the tests and the benchmarks to hold the fast path against."""

import numpy as np
import openmm
from openmm import app, unit
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from sitesmith.physics.amino import capped
from sitesmith.physics.interaction import KT, ORIENTATIONS, Probe, Surroundings
from sitesmith.physics.molecule import Molecule, new_context
from sitesmith.physics.recipe import DNA_FORCE_FIELD, PROTEIN_FORCE_FIELD

_PAIR_ENERGY = (
    "4 * sqrt(epsilon1 * epsilon2) * (ratio^12 - ratio^6) + 138.935456 * charge1 * charge2 / (40 * r * r);"
    "ratio = (sigma1 + sigma2) / (2 * r)"
)


class OpenMMInteraction:
    """One OpenMM call for each configuration, with parameters straight from the force field's files."""

    def __init__(self, duplex: Molecule, amino_acid: str, platform: str = "Reference") -> None:
        probe = capped(amino_acid)
        both = app.Modeller(duplex.topology, duplex.positions * unit.angstrom)
        both.add(probe.topology, probe.positions * unit.angstrom)
        whole = app.ForceField(DNA_FORCE_FIELD, PROTEIN_FORCE_FIELD).createSystem(both.topology)
        nonbonded = next(force for force in whole.getForces() if isinstance(force, openmm.NonbondedForce))
        system, between = openmm.System(), openmm.CustomNonbondedForce(_PAIR_ENERGY)
        for name in "charge", "sigma", "epsilon":
            between.addPerParticleParameter(name)
        for atom in range(whole.getNumParticles()):
            system.addParticle(1)
            between.addParticle(nonbonded.getParticleParameters(atom))
        self._first = len(duplex.positions)
        between.addInteractionGroup(range(self._first), range(self._first, whole.getNumParticles()))
        system.addForce(between)
        positions = np.vstack([duplex.positions, probe.positions])
        self._context = new_context(Molecule(both.topology, positions), system, platform=platform)
        self._nanometres = positions / 10

    def energy(self, probe_positions: np.ndarray) -> float:
        self._nanometres[self._first :] = probe_positions / 10
        self._context.setPositions(self._nanometres)
        return self._context.getState(getEnergy=True).getPotentialEnergy().value_in_unit(unit.kilocalorie_per_mole)


def configuration(probe: Probe, point: np.ndarray, orientation: int, conformer: int) -> np.ndarray:
    return point + probe.conformers[conformer] @ ORIENTATIONS[orientation].T


def plain_free_energy(dna: Surroundings, probe: Probe, point: np.ndarray) -> float:
    """Every pair of atoms in every configuration, in double precision, with nothing shared or skipped."""
    (charge, sigma, epsilon), (dna_charge, dna_sigma, dna_epsilon) = probe.parameters.T[..., None], dna.parameters.T
    size, depth = (sigma + dna_sigma) / 2, 4 * np.sqrt(epsilon * dna_epsilon)
    energies = np.empty((len(ORIENTATIONS), len(probe.conformers)))
    for index in np.ndindex(energies.shape):
        squares = cdist(configuration(probe, point, *index), dna.positions, "sqeuclidean")
        ratio = size * size / squares
        sixth = ratio * ratio * ratio
        energies[index] = np.sum(depth * sixth * (sixth - 1) + 332.06371 * charge * dna_charge / (4 * squares))
    return -KT * logsumexp(-energies / KT, b=probe.weights / len(ORIENTATIONS))
