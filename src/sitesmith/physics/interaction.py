"""The energy between a probe and DNA, and a probe's free energy at a point. Units are Å and kcal/mol."""

from typing import NamedTuple

import numpy as np
import openmm
from scipy.spatial.transform import Rotation

from sitesmith.errors import InputError
from sitesmith.jit import vector_kernel
from sitesmith.physics.forcefield import nonbonded_parameters

KELVIN = 298
KT = 0.0019872043 * KELVIN
DIELECTRIC_PER_ANGSTROM = 4
COULOMB = 332.06371 / DIELECTRIC_PER_ANGSTROM
# A configuration ends once its first atoms have cost this much: the rest cannot win it back.
CLASH = 100.0
# Free energies are capped here. A point so crowded is simply out of the probe's reach.
BLOCKED = 10.0

_TILTS, _SPINS = np.meshgrid(np.linspace(-np.pi / 2, np.pi / 2, 9), np.arange(9) * 2 * np.pi / 9)
ORIENTATIONS = Rotation.from_euler("xz", np.column_stack([_TILTS.ravel(), _SPINS.ravel()])).as_matrix()

# A hydroxyl's hydrogen has a charge and no size, so its attraction would have no bound. This bounds it within
# half an ångström of another atom, and adds nothing measurable further out.
_LEAST_REPULSION = 1e-5


class Surroundings(NamedTuple):
    """The DNA's atoms."""

    positions: np.ndarray  # (atoms, 3)
    parameters: np.ndarray  # (atoms, 3): charge, σ, ε


class Probe(NamedTuple):
    name: str
    conformers: np.ndarray  # (conformers, atoms, 3), about the atom that sits on a grid point
    parameters: np.ndarray  # (atoms, 3): charge, σ, ε
    weights: np.ndarray  # each conformer's share far from the DNA


def atom_parameters(system: openmm.System) -> np.ndarray:
    parameters = nonbonded_parameters(system) * [1, 10, openmm.KcalPerKJ]
    if any(isinstance(force, openmm.CustomNonbondedForce) for force in system.getForces()):
        raise InputError(
            "The energy grid needs a force field with Lorentz–Berthelot combining rules and no pair-specific "
            "terms, such as Amber's or CHARMM27."
        )
    return parameters


def interaction_energies(dna: Surroundings, probe: Probe, points: np.ndarray) -> np.ndarray:
    """Energies by point, orientation and conformer. A clash is infinite."""
    (charge, sigma, epsilon), (dna_charge, dna_sigma, dna_epsilon) = probe.parameters.T[..., None], dna.parameters.T
    sixth, depth = ((sigma + dna_sigma) / 2) ** 6, 4 * np.sqrt(epsilon * dna_epsilon)
    repulsion = np.maximum(depth * sixth**2, _LEAST_REPULSION)
    coefficients = np.stack([repulsion, depth * sixth, COULOMB * charge * dna_charge], axis=1)

    # Atoms that every conformer shares are summed once. Large, outlying atoms come first, as they clash soonest.
    moves = np.ptp(probe.conformers, axis=0).max(axis=1) > 1e-9
    reach = np.linalg.norm(probe.conformers, axis=2).mean(axis=0)
    order = np.lexsort((-reach, sigma[:, 0] < 2.8, moves))
    offsets = np.einsum("oij,caj->aoci", ORIENTATIONS, probe.conformers[:, order])
    arrays = points, offsets, _padded(dna.positions.T), _padded(coefficients[order])
    return _energies(int(np.sum(~moves)), *(np.ascontiguousarray(array, np.float32) for array in arrays))


def free_energies(dna: Surroundings, probe: Probe, points: np.ndarray) -> np.ndarray:
    """ΔG at each point: −kT ln of the mean Boltzmann factor over orientations and weighted conformers."""
    energies = interaction_energies(dna, probe, points).astype(float)
    lowest = np.minimum(energies.min(axis=(1, 2)), BLOCKED)
    factors = np.exp((lowest[:, None, None] - energies) / KT).mean(axis=1) @ probe.weights
    with np.errstate(divide="ignore"):
        return np.minimum(lowest - KT * np.log(factors), BLOCKED)


def _padded(by_dna_atom: np.ndarray) -> np.ndarray:
    """Inert atoms fill the last vectors, which spares the kernel a slow remainder."""
    return np.pad(by_dna_atom, [(0, 0)] * (by_dna_atom.ndim - 1) + [(0, -by_dna_atom.shape[-1] % 32)])


@vector_kernel
def _energies(shared: int, points: np.ndarray, offsets: np.ndarray, dna: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    atoms, orientations, conformers, _ = offsets.shape
    energies = np.zeros((len(points), orientations, conformers), np.float32)
    dna_x, dna_y, dna_z = dna[0], dna[1], dna[2]
    for point in range(len(points)):
        # Atom by atom, so that one atom's coefficients stay in the nearest cache.
        for atom in range(atoms):
            repulsion, dispersion, coulomb = pairs[atom, 0], pairs[atom, 1], pairs[atom, 2]
            for orientation in range(orientations):
                for conformer in range(1 if atom < shared else conformers):
                    total = energies[point, orientation, conformer]
                    if total == np.inf:
                        continue
                    x = points[point, 0] + offsets[atom, orientation, conformer, 0]
                    y = points[point, 1] + offsets[atom, orientation, conformer, 1]
                    z = points[point, 2] + offsets[atom, orientation, conformer, 2]
                    for j in range(len(dna_x)):
                        dx, dy, dz = x - dna_x[j], y - dna_y[j], z - dna_z[j]
                        inverse = np.float32(1) / (dx * dx + dy * dy + dz * dz)
                        fourth = inverse * inverse
                        total += inverse * (fourth * (repulsion[j] * fourth * inverse - dispersion[j]) + coulomb[j])
                    energies[point, orientation, conformer] = total if total < CLASH else np.inf
                if atom == shared - 1:
                    for conformer in range(1, conformers):
                        energies[point, orientation, conformer] = energies[point, orientation, 0]
    return energies
