"""The RBF SVM where gamma is so large that the kernel matrix is nearly the identity.

Every example is then a support vector, which is SMO's worst case, but few pairs of examples see each other at all.
Coordinate descent over those pairs, with the bias as the multiplier of the sum-to-zero constraint, takes a few sweeps.
"""

from typing import NamedTuple

import numpy as np

from sitesmith.jit import kernel
from sitesmith.svm.solver import TOLERANCE, Solution

_NEGLIGIBLE = 17.4  # past this gamma * distance, one minus the kernel value rounds to 1 in float32
_MOST_NEIGHBOURS = 40  # of the average example
_MOST_SWEEPS = 3000


class Neighbours(NamedTuple):
    """For each example, the others within `radius`, in compressed rows."""

    radius: float
    starts: np.ndarray
    others: np.ndarray
    distances: np.ndarray

    @classmethod
    def of(cls, distances: np.ndarray) -> "Neighbours":
        sample = distances[:: max(1, len(distances) // 50)]
        radius = np.quantile(sample, min(_MOST_NEIGHBOURS / len(distances), 0.1), method="lower")
        rows, others = np.divmod(np.flatnonzero(distances < radius), len(distances))
        return cls(float(radius), rows.searchsorted(np.arange(len(distances) + 1)), others, distances[rows, others])

    def suffice_for(self, gamma: float) -> bool:
        return gamma * self.radius > _NEGLIGIBLE


def solve_sparse(
    neighbours: Neighbours, positive: np.ndarray, train: np.ndarray, gamma: float, costs: list[float]
) -> list[Solution] | None:
    """A solution for each of the rising costs, or None if coordinate descent is too slow to find one."""
    near = gamma * neighbours.distances < _NEGLIGIBLE
    starts = np.append(0, near.cumsum())[neighbours.starts]
    matrix = starts, neighbours.others[near], np.exp(-gamma * neighbours.distances[near].astype(float))
    label, beta, sums, bias, solutions = (
        np.where(positive, 1.0, -1.0),
        np.zeros(len(train)),
        np.zeros(len(train)),
        -1.0,
        [],
    )
    for cost in costs:
        bias = _descend(*matrix, label, -cost * (train & ~positive), cost * (train & positive), beta, sums, bias)
        if np.isnan(bias):
            return None
        solutions.append(Solution(beta.copy(), bias, sums + bias))
    return solutions


@kernel
def _descend(
    starts: np.ndarray,
    others: np.ndarray,
    values: np.ndarray,
    label: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    beta: np.ndarray,
    sums: np.ndarray,
    bias: float,
) -> float:
    """Update `beta` and `sums`, the kernel matrix times it, in place, and return the bias."""
    penalty, total = 2 / len(beta), beta.sum()
    for _ in range(_MOST_SWEEPS):
        largest = 0.0
        for i in range(len(beta)):
            wanted = beta[i] + (label[i] - sums[i] - bias - penalty * total) / (1 + penalty)
            step = min(max(wanted, low[i]), high[i]) - beta[i]
            if step != 0:
                beta[i] += step
                total += step
                largest = max(largest, abs(step))
                for entry in range(starts[i], starts[i + 1]):
                    sums[others[entry]] += step * values[entry]
        bias += penalty * total
        if largest < TOLERANCE / 20 and abs(total) < TOLERANCE:
            return bias
    return np.nan
