"""Both kernels from one matrix of squared distances d.

The dual is written in `beta`, each example's label times its multiplier. These sum to zero, so a constant or a row
term added to the kernel changes nothing, and a kernel can be replaced by a *gap* that is zero on the diagonal: d / 2
(linear) or 1 - exp(-gamma d) (RBF). A gap keeps its precision in float32 where the RBF kernel itself would round
to 1. The dual's gradient is `label + gaps @ beta`, and an example's decision value is `bias - gaps @ beta`.
"""

from typing import NamedTuple

import numpy as np

from sitesmith.jit import vector_kernel
from sitesmith.parallel import SERIAL, Workers
from sitesmith.simd import exp_minus

LINEAR = 0.0  # the gamma that stands for the linear kernel
_BLOCK = 512


class WorkingSet(NamedTuple):
    """The examples that the solver is moving, and the gaps among them as far as it has asked."""

    distances: np.ndarray
    gamma: float
    members: np.ndarray
    cache: np.ndarray
    filled: np.ndarray  # how much of each cached row is valid


def squared_distances(features: np.ndarray, workers: Workers = SERIAL) -> np.ndarray:
    """All pairs, in fixed blocks, so that the result does not depend on the workers."""
    # Centring keeps float32 products small; doing it by quarters leaves one-hot features exact.
    features = (features - np.round(4 * features.mean(axis=0)) / 4).astype(np.float32)
    norms = np.einsum("ij,ij->i", features, features, dtype=float).astype(np.float32)
    distances = np.empty((len(features), len(features)), np.float32)
    starts = range(0, len(features), _BLOCK)
    for start, block in zip(starts, workers.map(_distance_block, starts, features, norms), strict=True):
        distances[start : start + _BLOCK, start:] = block
        distances[start:, start : start + _BLOCK] = block.T
    np.fill_diagonal(distances, 0)
    return distances


def _distance_block(start: int, features: np.ndarray, norms: np.ndarray) -> np.ndarray:
    block = (-2 * features[start : start + _BLOCK]) @ features[start:].T
    block += norms[start : start + _BLOCK, None]
    block += norms[start:]
    return np.maximum(block, 0, out=block)


@vector_kernel
def _to_gaps(distances: np.ndarray, gamma: float, gaps: np.ndarray) -> None:
    rate = np.float32(-gamma)
    if gamma == LINEAR:
        for t in range(len(distances)):
            gaps[t] = np.float32(0.5) * distances[t]
    else:
        for t in range(len(distances)):
            gaps[t] = -exp_minus(rate * distances[t], np.float32(1))


@vector_kernel
def add_gaps(gradient: np.ndarray, distances: np.ndarray, gamma: float, rows: np.ndarray, steps: np.ndarray) -> None:
    """Update every example's gradient for a change of `steps` in the betas of `rows`."""
    gaps = np.empty(len(gradient), np.float32)
    for r in range(len(rows)):
        step = steps[r]
        if step != 0:
            _to_gaps(distances[rows[r]], gamma, gaps)
            for t in range(len(gradient)):
                gradient[t] += step * gaps[t]


@vector_kernel
def gap_row(working: WorkingSet, i: int) -> np.ndarray:
    """Member i's gaps to the members, computed only when asked for and only as far as they are new."""
    row, done, size = working.cache[i], working.filled[i], len(working.members)
    if done < size:
        source, others = working.distances[working.members[i]], working.members[done:]
        gathered = np.empty(size - done, np.float32)
        for t in range(size - done):
            gathered[t] = source[np.uintp(others[t])]
        _to_gaps(gathered, working.gamma, row[done:size])
        working.filled[i] = size
    return row
