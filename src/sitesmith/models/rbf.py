"""The RBF form, and its scorer, which finds distances by look-up and gives up early on hopeless windows.

A window's squared distance to a support vector is a sum over positions, and each term depends on one k-mer. Support
vectors are taken 64 at a time: those that raise the score first, then those that lower it, heaviest first. After each
block, what the rest must still subtract is bounded from below by the weighted AM-GM inequality,

    sum_j a_j exp(-gamma d_j)  >=  prod_j (a_j / w_j)^w_j * exp(-gamma sum_j w_j d_j)    for any shares w_j,

whose mean distance costs one more lane. A window that cannot reach the floor even so is dropped.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sitesmith.jit import vector_kernel
from sitesmith.models.features import Features, column_ks
from sitesmith.simd import LANES, add, add_scaled, aligned_zeros, exp_minus, load, store
from sitesmith.tables.merged import MergedTables

# Longer k-mers would make look-up tables too large for the cache, so their few features are multiplied out.
_MAX_LOOKUP_K = 5
_ROUNDING = 1e-5  # bounds the relative float32 error of a kernel value


@dataclass(frozen=True, eq=False)
class Rbf:
    """`sum_i betas[run, i] * exp(-gammas[run] * distance(window, support[i])) + biases[run]`."""

    features: Features
    support: np.ndarray  # (vectors, width + 2 flank) codes, shared by the runs
    betas: np.ndarray
    gammas: np.ndarray
    biases: np.ndarray

    @property
    def width(self) -> int:
        return self.features.width

    @property
    def flank(self) -> int:
        return self.features.flank

    @property
    def cutoffs(self) -> np.ndarray:
        return np.zeros(len(self.biases))

    def run(self, index: int) -> "Rbf":
        used, one = self.betas[index] != 0, [index]
        return replace(
            self,
            support=self.support[used],
            betas=self.betas[one][:, used],
            gammas=self.gammas[one],
            biases=self.biases[one],
        )

    def scorer(self) -> "RbfScorer":
        return RbfScorer(self)


class _Sum(NamedTuple):
    """A weighted sum of kernel values over the lanes, with a bound on what is to come after each block."""

    gammas: np.ndarray
    shifts: np.ndarray  # 1 where kernel values lie near 1, and are kept as their difference from it
    weights: np.ndarray  # (blocks, gammas, lanes)
    constant: float
    rest_weights: np.ndarray  # (blocks, gammas), for the last lanes of each block
    rest_constants: np.ndarray  # (blocks,); inf while a vector that raises the score is still to come


class RbfScorer:
    def __init__(self, form: Rbf) -> None:
        features, tables = form.features, form.features.tables
        self._short = MergedTables([table for table in tables if table.k <= _MAX_LOOKUP_K])
        self._long = MergedTables([table for table in tables if table.k > _MAX_LOOKUP_K])
        is_short = column_ks(tables) <= _MAX_LOOKUP_K
        vectors = features.transform(form.support)
        typical = _typical_distances(features, vectors)

        gammas, gamma_of_run = np.unique(form.gammas, return_inverse=True)
        betas = np.array([form.betas[gamma_of_run == g].sum(axis=0) for g in range(len(gammas))]) / len(form.betas)
        shifts = (gammas * typical.mean() < 0.7).astype(float)
        order = np.lexsort((-np.abs(betas).sum(axis=0), ~(betas > 0).any(axis=0)))
        size = LANES - len(gammas)
        self._blocks = [order[first : first + size] for first in range(0, len(order), size)]

        points = np.column_stack([vectors, (vectors**2).sum(axis=1)])
        lanes = np.zeros((len(self._blocks), LANES, points.shape[1]))
        self._mean = self._sum(gammas, shifts, betas, form.biases.mean())
        margin = _ROUNDING * np.abs(betas).sum(axis=1) @ np.minimum(1, gammas * typical.mean())
        for index, block in enumerate(self._blocks):
            lanes[index, : len(block)] = points[block]
            rest = order[(index + 1) * size :]
            if (betas[:, rest] <= 0).all():
                self._mean.rest_constants[index] = margin - shifts @ betas[:, rest].sum(axis=1)
                for g, gamma in enumerate(gammas):
                    if len(lowering := rest[betas[g, rest] < 0]):
                        shares, weight = _bound(-betas[g, lowering], gamma * typical[lowering])
                        lanes[index, size + g] = shares @ points[lowering]
                        self._mean.rest_weights[index, g] = -weight
                        self._mean.rest_constants[index] -= shifts[g] * weight
        self._runs = [
            self._sum(gammas[[g]], shifts[[g]], form.betas[[run]], form.biases[run])
            for run, g in enumerate(gamma_of_run)
        ]
        self._tabulate(features.spread(lanes[..., :-1]), lanes[..., -1], features.factors, is_short)

    def _sum(self, gammas: np.ndarray, shifts: np.ndarray, betas: np.ndarray, bias: float) -> _Sum:
        weights = np.zeros((len(self._blocks), len(gammas), LANES), np.float32)
        for index, block in enumerate(self._blocks):
            weights[index, :, : len(block)] = betas[:, block]
        constant = float(bias + shifts @ betas.sum(axis=1))
        unbounded = np.zeros(weights.shape[:2]), np.full(len(weights), np.inf)
        return _Sum(gammas.astype(np.float32), shifts.astype(np.float32), weights, constant, *unbounded)

    def _tabulate(self, lanes: np.ndarray, norms: np.ndarray, factors: np.ndarray, is_short: np.ndarray) -> None:
        """|x - s|^2 = |x|^2 - 2 x.s + |s|^2, about the tables' means so that float32 loses little."""
        centre = np.empty_like(factors)
        centre[:, is_short], centre[:, ~is_short] = self._short.values[-1], self._long.values[-1]
        centre *= factors
        norms = norms - 2 * np.einsum("blpc,pc->bl", lanes, centre) + (centre**2).sum()
        slopes = np.moveaxis(-2 * (lanes - centre) * factors, 1, -1)  # (blocks, positions, columns, lanes)

        short = self._short.values - self._short.values[-1]
        self._lookups = aligned_zeros((len(lanes), len(factors), len(short), LANES), np.float32)
        np.matmul(short.astype(np.float32), slopes[:, :, is_short].astype(np.float32), out=self._lookups)
        self._lookups += (factors[:, is_short] ** 2 @ short.T**2).astype(np.float32)[:, :, None]
        self._lookups[:, 0] += norms.astype(np.float32)[:, None]

        self._long_values = (self._long.values - self._long.values[-1]).astype(np.float32)
        self._long_factors = (factors[:, ~is_short] ** 2).astype(np.float32).ravel()
        self._long_slopes = aligned_zeros((len(lanes), len(self._long_factors), LANES), np.float32)
        self._long_slopes[:] = slopes[:, :, ~is_short].reshape(self._long_slopes.shape)

    def scores(self, codes: np.ndarray, starts: np.ndarray, floor: float = -np.inf) -> np.ndarray:
        return self._evaluate([self._mean], codes, starts, floor)[0]

    def calls(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        return np.column_stack(self._evaluate(self._runs, codes, starts, -np.inf)) > 0

    def _evaluate(self, sums: list[_Sum], codes: np.ndarray, starts: np.ndarray, floor: float) -> list[np.ndarray]:
        rows, long = self._short.rows(codes), self._long_values.take(self._long.rows(codes), axis=0)
        tables = self._lookups, self._long_slopes, self._long_factors
        return [_cascade(*tables, terms, rows, long, starts, float(floor)) for terms in sums]


def _typical_distances(features: Features, vectors: np.ndarray) -> np.ndarray:
    """Each vector's mean squared distance to a random window."""
    means = np.concatenate([table.values.mean(axis=0) for table in features.tables]) * features.factors
    variances = np.concatenate([table.values.var(axis=0) for table in features.tables]) * features.factors**2
    return ((vectors - means[features.factors != 0]) ** 2).sum(axis=1) + variances.sum()


def _bound(weights: np.ndarray, exponents: np.ndarray) -> tuple[np.ndarray, float]:
    """The shares that make the inequality tight for a typical window, and its constant factor."""
    logs = np.log(weights) - exponents
    logs -= np.logaddexp.reduce(logs)
    shares = np.exp(logs)
    return shares, float(np.exp(shares @ (np.log(weights) - logs)))


@vector_kernel
def _cascade(
    lookups: np.ndarray,
    long_slopes: np.ndarray,
    long_factors: np.ndarray,
    terms: _Sum,
    rows: np.ndarray,
    long: np.ndarray,
    starts: np.ndarray,
    floor: float,
) -> np.ndarray:
    blocks, width, table_rows, _ = lookups.shape
    gammas, shifts, weights, constant, rest_weights, rest_constants = terms
    long_columns, long_flat = long.shape[1], long.ravel()
    totals, alive, count = np.full(len(starts), constant), np.arange(len(starts)), len(starts)
    norms = np.zeros(len(starts), np.float32)
    for i in range(len(starts)):
        values, norm = long_flat[starts[i] * long_columns :], np.float32(0)
        for j in range(len(long_factors)):
            norm += long_factors[j] * values[j] * values[j]
        norms[i] = norm
    distances, kernel_values = np.empty(LANES, np.float32), np.empty(LANES, np.float32)
    for block in range(blocks):
        first_row, first_slope = block * width * table_rows, block * len(long_factors)
        survivors = 0
        for a in range(count):
            i = alive[a]
            start = starts[i]
            lanes = load(lookups, (first_row + rows[np.uintp(start)]) * LANES)
            for p in range(1, width):
                lanes = add(lanes, load(lookups, (first_row + p * table_rows + rows[np.uintp(start + p)]) * LANES))
            for j in range(len(long_factors)):
                value = long_flat[np.uintp(start * long_columns + j)]
                lanes = add_scaled(lanes, load(long_slopes, (first_slope + j) * LANES), value)
            store(distances, 0, lanes)
            rest, norm = rest_constants[block], norms[i]
            for g in range(len(gammas)):
                rate, shift = -gammas[g], shifts[g]
                for lane in range(len(distances)):
                    kernel_values[lane] = exp_minus(rate * (distances[lane] + norm), shift)
                part = np.float32(0)
                for lane in range(len(distances)):
                    part += weights[block, g, lane] * kernel_values[lane]
                totals[i] += part
                rest += rest_weights[block, g] * kernel_values[LANES - len(gammas) + g]
            if totals[i] + rest < floor:
                totals[i] = -np.inf
            else:
                alive[survivors] = i
                survivors += 1
        count = survivors
    return totals
