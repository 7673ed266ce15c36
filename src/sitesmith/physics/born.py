"""The generalised Born solvent GBn2, with salt. Units are OpenMM's: nm and kJ/mol.

OpenMM's own force defines the model and serves on a GPU. On a processor it is slow, because its logarithms and
exponentials do not vectorise, so `BornSolvent` gives the same energy and forces from series that do.
"""

from typing import Any

import numpy as np
import openmm
from openmm import app, unit
from openmm.app.internal.customgbforces import GBSAGBn2Force

from sitesmith.jit import vector_kernel

SALT_MOLAR = 0.15
WATER_DIELECTRIC = 78.5
COULOMB = 138.935485
DEBYE_PER_NM = SALT_MOLAR**0.5 / 0.304

_KAPPA = 0.73 * DEBYE_PER_NM  # Amber's allowance for the layer that ions cannot enter
_NECK_SCALE, _NECK_REACH = 0.826836, 0.68
_ATANH_SERIES = 1 / np.arange(31, 0, -2, dtype=np.float32)
_f: Any = np.float32  # keeps a constant from widening the sum that it enters


def native_force(topology: app.Topology, charges: np.ndarray) -> openmm.CustomGBForce:
    force = GBSAGBn2Force(solventDielectric=WATER_DIELECTRIC, kappa=_KAPPA)
    for charge, parameters in zip(charges, GBSAGBn2Force.getStandardParameters(topology), strict=True):
        force.addParticle([charge, *parameters])
    force.finalize()
    return force


class BornSolvent:
    """The function of a `PythonForce` that stands in for `native`."""

    def __init__(self, native: openmm.CustomGBForce) -> None:
        atoms = np.array([native.getParticleParameters(atom) for atom in range(native.getNumParticles())])
        charges, self._cores, screens, self._alpha, self._beta, self._gamma, kinds = atoms.T
        self._charges, self._screens = charges.astype(np.float32), screens.astype(np.float32)
        self._radii, self._kinds = self._cores + GBSAGBn2Force.OFFSET, kinds.astype(int)

        def by_kind_and_atom(table: int) -> np.ndarray:
            size, _, values = native.getTabulatedFunction(table).getFunctionParameters()
            return np.reshape(values, (size, size))[self._kinds].T

        reaches = self._radii[np.unique(self._kinds, return_index=True)[1], None] + self._radii + _NECK_REACH
        necks = np.stack([by_kind_and_atom(0), _NECK_SCALE * by_kind_and_atom(1), reaches], axis=1)
        self._necks = np.ascontiguousarray(necks, np.float32)
        self._slopes = np.empty((len(atoms), len(atoms)), np.float32)

    def __call__(self, state: openmm.State) -> tuple[float, np.ndarray]:
        positions = state.getPositions(asNumpy=True).value_in_unit(unit.nanometer)
        xyz = np.ascontiguousarray((positions - positions[0]).T, np.float32)
        buried = self._cores * _burial(xyz, self._cores, self._screens, self._kinds, self._necks, self._slopes)
        squashed = np.tanh(buried * (self._alpha - buried * (self._beta - buried * self._gamma)))
        born_radii = 1 / (1 / self._cores - squashed / self._radii)

        energy, gradient, by_radius = _polarisation(xyz, self._charges, born_radii.astype(np.float32))
        squash_slope = (1 - squashed**2) * (self._alpha - buried * (2 * self._beta - 3 * self._gamma * buried))
        by_burial = by_radius * born_radii**2 * squash_slope * self._cores / self._radii
        gradient += _burial_gradient(xyz, self._slopes, by_burial.astype(np.float32))
        return -COULOMB * energy, COULOMB * gradient


@vector_kernel
def _atanh(value: float) -> float:
    """Good to six places up to 0.72, the most that two atoms' radii can give."""
    square, series = value * value, _f(0)
    for term in range(len(_ATANH_SERIES)):
        series = series * square + _ATANH_SERIES[term]
    return value * series


@vector_kernel
def _decay(value: float) -> float:
    """exp(−value), as the 16th power of a short series."""
    t = min(_f(24), value) * _f(-1 / 16)
    root = _f(1) + t * (_f(1) + t * (_f(1 / 2) + t * (_f(1 / 6) + t * (_f(1 / 24) + t * _f(1 / 120)))))
    for _ in range(4):
        root *= root
    return root


@vector_kernel
def _burial(
    xyz: np.ndarray, cores: np.ndarray, screens: np.ndarray, kinds: np.ndarray, necks: np.ndarray, slopes: np.ndarray
) -> np.ndarray:
    """How much the other atoms, and the necks between, bury each atom. `slopes` gets each term's slope / distance."""
    x, y, z = xyz[0], xyz[1], xyz[2]
    buried = np.empty(len(x))
    for i in range(len(x)):
        peaks, heights, reaches, row = necks[kinds[i], 0], necks[kinds[i], 1], necks[kinds[i], 2], slopes[i]
        xi, yi, zi, core, total = x[i], y[i], z[i], _f(cores[i]), _f(0)
        for j in range(len(x)):
            dx, dy, dz = xi - x[j], yi - y[j], zi - z[j]
            distance, screen = np.sqrt(dx * dx + dy * dy + dz * dz), screens[j]
            near, far = max(core, abs(distance - screen)), max(core, distance + screen)
            other = _f(distance > _f(0))  # a factor, since a branch would not vectorise
            inverse, lower, upper = other / max(distance, _f(1e-6)), _f(1) / near, _f(1) / far
            spread = (lower * lower - upper * upper) * _f(1 / 8)
            logarithm = _atanh((far - near) / (far + near)) * inverse * _f(1 / 2)
            term = (lower - upper) * _f(1 / 2) + (screen * screen * inverse - distance) * spread - logarithm
            slope = logarithm * inverse - (_f(1) + screen * screen * inverse * inverse) * spread

            off = distance - peaks[j]
            fourth = off * off * off * off
            bell = _f(1) / (_f(1) + off * off * (_f(100) + _f(3e5) * fourth))
            neck = heights[j] * bell * other * _f(distance <= reaches[j])
            slope -= neck * bell * off * (_f(200) + _f(18e5) * fourth)
            total += term + neck
            row[j] = slope * inverse
        buried[i] = total
    return buried


@vector_kernel
def _burial_gradient(xyz: np.ndarray, slopes: np.ndarray, by_burial: np.ndarray) -> np.ndarray:
    x, y, z = xyz[0], xyz[1], xyz[2]
    own = np.empty((len(x), 3))
    others_x, others_y, others_z = np.zeros_like(x), np.zeros_like(x), np.zeros_like(x)
    for i in range(len(x)):
        xi, yi, zi, weight, row = x[i], y[i], z[i], by_burial[i], slopes[i]
        gx = gy = gz = _f(0)
        for j in range(len(x)):
            pull = weight * row[j]
            px, py, pz = pull * (xi - x[j]), pull * (yi - y[j]), pull * (zi - z[j])
            gx, gy, gz = gx + px, gy + py, gz + pz
            others_x[j] += px
            others_y[j] += py
            others_z[j] += pz
        own[i, 0], own[i, 1], own[i, 2] = gx, gy, gz
    return own - np.column_stack((others_x, others_y, others_z))


@vector_kernel
def _polarisation(xyz: np.ndarray, charges: np.ndarray, radii: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Half of Still's sum over all pairs, with its slopes by position and by Born radius."""
    x, y, z = xyz[0], xyz[1], xyz[2]
    energy, gradient, by_radius = 0.0, np.empty((len(x), 3)), np.empty(len(x))
    halved_inverses = _f(0.5) / radii
    for i in range(len(x)):
        total = gx = gy = gz = radial = _f(0)
        for j in range(len(x)):
            dx, dy, dz = x[i] - x[j], y[i] - y[j], z[i] - z[j]
            square = dx * dx + dy * dy + dz * dz
            exponent = square * halved_inverses[i] * halved_inverses[j]
            decay = _decay(exponent)
            effective = np.sqrt(square + radii[i] * radii[j] * decay)
            inverse, in_salt = _f(1) / effective, _decay(_f(_KAPPA) * effective) * _f(1 / WATER_DIELECTRIC)
            term = charges[j] * inverse * (_f(1) - in_salt)
            slope = (term - charges[j] * in_salt * _f(_KAPPA)) * inverse * inverse
            pull = slope * (_f(0.25) * decay - _f(1))
            total += term
            gx, gy, gz = gx + pull * dx, gy + pull * dy, gz + pull * dz
            radial += slope * decay * (_f(1) + exponent) * radii[j]
        energy += charges[i] * total / 2
        gradient[i, 0], gradient[i, 1], gradient[i, 2] = charges[i] * gx, charges[i] * gy, charges[i] * gz
        by_radius[i] = -charges[i] * radial / 2
    return energy, gradient, by_radius
