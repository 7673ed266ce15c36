"""Squared distances from windows to 64 points at a time, by k-mer look-up and with no feature vector.

Everything is measured from the tables' means, where float32 loses least. A point is a vector s and a number n, and
its distance from x is |x|^2 - 2 x.s + n: the true one if n = |s|^2. A weighted mean of points is again a point.
"""

from typing import NamedTuple

import numpy as np

from sitesmith.jit import vector_kernel
from sitesmith.models.features import Features, column_ks
from sitesmith.simd import LANES, add, add_scaled, aligned_zeros, load, store
from sitesmith.tables.merged import MergedTables

# Longer k-mers would make look-up tables too large for the cache, so their few features are multiplied out.
_MAX_LOOKUP_K = 5


class Points(NamedTuple):
    lookups: np.ndarray  # (blocks, k-mers, positions, lanes)
    long_slopes: np.ndarray  # (blocks, positions x long columns, lanes)


class Windows(NamedTuple):
    rows: np.ndarray
    long_values: np.ndarray
    starts: np.ndarray
    long_norms: np.ndarray


class Space:
    """The feature space of one model."""

    def __init__(self, features: Features) -> None:
        self._features, tables = features, features.tables
        self._short = MergedTables([table for table in tables if table.k <= _MAX_LOOKUP_K])
        self._long = MergedTables([table for table in tables if table.k > _MAX_LOOKUP_K])
        self._is_short = column_ks(tables) <= _MAX_LOOKUP_K
        self._long_values = (self._long.values - self._long.values[-1]).astype(np.float32)
        self._long_factors = (features.factors[:, ~self._is_short] ** 2).astype(np.float32).ravel()
        variances = np.concatenate([table.values.var(axis=0) for table in tables])
        self.random_norm = float((variances * features.factors**2).sum())  # the mean |x|^2 of random windows

    def vectors(self, windows: np.ndarray) -> np.ndarray:
        factors = self._features.factors
        means = np.concatenate([table.values.mean(axis=0) for table in self._features.tables])
        return self._features.transform(windows) - (means * factors)[factors != 0]

    def tabulate(self, points: np.ndarray) -> Points:
        """`points` is (blocks, lanes, features + 1), with n last."""
        factors, is_short = self._features.factors, self._is_short
        slopes = np.moveaxis(-2 * self._features.spread(points[..., :-1]) * factors, 1, -1).astype(np.float32)
        short = self._short.values - self._short.values[-1]
        # A k-mer's positions lie in falling order: as windows slide over it, memory is read straight through.
        lookups = aligned_zeros((len(points), len(short), len(factors), LANES), np.float32)
        by_position = lookups[:, :, ::-1].transpose(0, 2, 1, 3)
        np.matmul(short.astype(np.float32), slopes[:, :, is_short], out=by_position)
        by_position += (factors[:, is_short] ** 2 @ short.T**2).astype(np.float32)[:, :, None]
        by_position[:, 0] += points[:, None, :, -1].astype(np.float32)
        long_slopes = aligned_zeros((len(points), len(self._long_factors), LANES), np.float32)
        long_slopes[:] = slopes[:, :, ~is_short].reshape(long_slopes.shape)
        return Points(lookups, long_slopes)

    def windows(self, codes: np.ndarray, starts: np.ndarray) -> Windows:
        long_values = self._long_values.take(self._long.rows(codes), axis=0)
        return Windows(self._short.rows(codes), long_values, starts, _norms(long_values, self._long_factors, starts))


@vector_kernel
def _norms(long_values: np.ndarray, long_factors: np.ndarray, starts: np.ndarray) -> np.ndarray:
    norms, flat = np.empty(len(starts), np.float32), long_values.ravel()
    for i in range(len(starts)):
        first, norm = starts[i] * long_values.shape[1], np.float32(0)
        for j in range(len(long_factors)):
            norm += long_factors[j] * flat[np.uintp(first + j)] * flat[np.uintp(first + j)]
        norms[i] = norm
    return norms


@vector_kernel
def measure(points: Points, block: int, windows: Windows, which: np.ndarray, distances: np.ndarray) -> None:
    """Fill a row of `distances` for each window in `which`."""
    lookups, long_slopes = points
    rows, long_values, starts, long_norms = windows
    _, kmers, width, _ = lookups.shape
    long_count, flat = long_slopes.shape[1], long_values.ravel()
    last_position, ones = (block * kmers + 1) * width - 1, np.ones(LANES, np.float32)
    for a in range(len(which)):
        start = starts[which[a]]
        lanes = load(lookups, (last_position + rows[np.uintp(start)] * width) * LANES)
        for p in range(1, width):
            lanes = add(lanes, load(lookups, (last_position - p + rows[np.uintp(start + p)] * width) * LANES))
        first = start * long_values.shape[1]
        for j in range(long_count):
            lanes = add_scaled(lanes, load(long_slopes, (block * long_count + j) * LANES), flat[np.uintp(first + j)])
        store(distances, a * LANES, add_scaled(lanes, load(ones, 0), long_norms[which[a]]))
