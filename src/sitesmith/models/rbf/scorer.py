"""Score windows with an RBF model, giving up on each as soon as it cannot reach the floor.

Windows that pass the screen meet the support vectors a block at a time: those that raise the score first, then those
that lower it, heaviest first. After each block, Jensen's inequality bounds what the rest must still subtract, at the
cost of one lane for each gamma.
"""

from typing import NamedTuple

import numpy as np

from sitesmith.jit import vector_kernel
from sitesmith.models.features import Features
from sitesmith.models.rbf.distances import Points, Space, Windows, measure
from sitesmith.models.rbf.screen import build_screen, centre, passing
from sitesmith.simd import LANES, exp_minus

_ROUNDING = 1e-5  # bounds the relative float32 error of a kernel value
_SMOOTH = 0.7  # below this gamma * distance, kernel values are kept as their difference from 1
_SCREENED = 2.0  # above this, the screen's bound is too loose to pay
_BATCH = 64


class _Sum(NamedTuple):
    """A weighted sum of kernel values over the lanes, with a bound on what is to come after each block."""

    gammas: np.ndarray
    shifts: np.ndarray
    weights: np.ndarray  # (blocks, gammas, lanes)
    constant: float
    rest_weights: np.ndarray  # shaped as `weights`, and used on each block's last lanes
    rest_constants: np.ndarray  # inf while a vector that raises the score is still to come


class RbfScorer:
    def __init__(
        self, features: Features, support: np.ndarray, run_betas: np.ndarray, run_gammas: np.ndarray, biases: np.ndarray
    ) -> None:
        self._space = Space(features)
        vectors = self._space.vectors(support)
        norms = (vectors**2).sum(axis=1)
        gammas, gamma_of_run = np.unique(run_gammas, return_inverse=True)
        betas = np.array([run_betas[gamma_of_run == g].sum(axis=0) for g in range(len(gammas))]) / len(biases)
        exponents = gammas * (norms.mean() + self._space.random_norm)
        shifts = (exponents < _SMOOTH).astype(float)
        self._margin = float(_ROUNDING * np.abs(betas).sum(axis=1) @ np.minimum(1, exponents))

        order = np.lexsort((-np.abs(betas).sum(axis=0), ~(betas > 0).any(axis=0)))
        size = LANES - len(gammas)
        self._blocks = [order[first : first + size] for first in range(0, len(order), size)]
        self._mean = self._sum(gammas, shifts, betas, biases.mean())
        self._runs = [
            self._sum(gammas[[g]], shifts[[g]], run_betas[[r]], biases[r]) for r, g in enumerate(gamma_of_run)
        ]

        points = np.zeros((len(self._blocks), LANES, vectors.shape[1] + 1))
        for index, block in enumerate(self._blocks):
            points[index, : len(block)] = np.column_stack([vectors[block], norms[block]])
            rest = order[(index + 1) * size :]
            if (betas[:, rest] <= 0).all():
                self._mean.rest_constants[index] = 0
                for g, gamma in enumerate(gammas):
                    if len(lowering := rest[betas[g, rest] < 0]):
                        points[index, size + g] = centre(vectors[lowering], -betas[g, lowering], gamma)[1]
                        self._mean.rest_weights[index, g, size + g] = betas[g, lowering].sum()
        self._screen = None
        if exponents.max() < _SCREENED and 2 * len(gammas) < LANES and len(self._blocks) > 1:
            block_points, self._screen = build_screen(vectors, betas, gammas, biases.mean())
            points = np.concatenate([points, block_points[None]])
        self._points = self._space.tabulate(points)

    def _sum(self, gammas: np.ndarray, shifts: np.ndarray, betas: np.ndarray, bias: float) -> _Sum:
        weights = np.zeros((len(self._blocks), len(gammas), LANES), np.float32)
        for index, block in enumerate(self._blocks):
            weights[index, :, : len(block)] = betas[:, block]
        constant = float(bias + shifts @ betas.sum(axis=1))
        unbounded = np.zeros_like(weights), np.full(len(weights), np.inf)
        return _Sum(gammas.astype(np.float32), shifts.astype(np.float32), weights, constant, *unbounded)

    def scores(self, codes: np.ndarray, starts: np.ndarray, floor: float = -np.inf) -> np.ndarray:
        windows, floor = self._space.windows(codes, starts), float(floor - self._margin)
        if self._screen is None or floor == -np.inf:
            return _cascade(self._points, self._mean, windows, np.arange(len(starts)), floor)
        return _cascade(self._points, self._mean, windows, passing(self._points, self._screen, windows, floor), floor)

    def calls(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        windows = self._space.windows(codes, starts)
        return (
            np.column_stack(
                [_cascade(self._points, run, windows, np.arange(len(starts)), -np.inf) for run in self._runs]
            )
            > 0
        )


@vector_kernel
def _cascade(points: Points, terms: _Sum, windows: Windows, alive: np.ndarray, floor: float) -> np.ndarray:
    gammas, shifts, weights, constant, rest_weights, rest_constants = terms
    totals, count = np.full(len(windows.starts), -np.inf), len(alive)
    for i in alive:
        totals[i] = constant
    distances = np.empty((_BATCH, LANES), np.float32)
    for block in range(len(weights)):
        survivors = 0
        for first in range(0, count, _BATCH):
            which = alive[first : min(first + _BATCH, count)]
            measure(points, block, windows, which, distances)
            for a in range(len(which)):
                i, rest = which[a], rest_constants[block]
                for g in range(len(gammas)):
                    rate, shift = -gammas[g], shifts[g]
                    part = bound = np.float32(0)
                    for lane in range(weights.shape[2]):
                        value = exp_minus(rate * distances[a, lane], shift)
                        part += weights[block, g, lane] * value
                        bound += rest_weights[block, g, lane] * value
                    totals[i] += part
                    rest += bound
                if totals[i] + rest < floor:
                    totals[i] = -np.inf
                else:
                    alive[survivors] = i
                    survivors += 1
        count = survivors
    return totals
