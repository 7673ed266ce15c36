"""An upper bound on an RBF score from one block of 64 look-ups, whatever the number of support vectors.

For one gamma and one sign, the sum over support vectors is a multiple of exp(-gamma d) * mean(exp(u_j)), where d is
the distance to their weighted centre s and u_j = 2 gamma x.(s_j - s) has mean zero. By Jensen's inequality that last
mean is at least 1, which bounds what the negative vectors subtract. By Bernstein's it is at most
1 + var(u) / (2 (1 - max(u) / 3)), which bounds what the positive ones add. The variance is bounded in turn from x's
projections on the leading axes of the positive vectors, one a lane. The bound is tight while the kernel is smooth.
"""

from typing import NamedTuple

import numpy as np

from sitesmith.jit import vector_kernel
from sitesmith.models.rbf.distances import Points, Windows, measure
from sitesmith.simd import LANES, exp_minus

_BATCH = 64


class Screen(NamedTuple):
    """Lane 0 is |x|^2, then come each gamma's positive and negative centres, then the axes."""

    rates: np.ndarray  # -gamma, on the centres' lanes
    weights: np.ndarray  # the signed total of each centre
    constant: float
    spread_weights: np.ndarray  # on the positive centres: 2 gamma^2 times their total
    axis_weights: np.ndarray  # on the axes: how far each one's variance exceeds `rest_variance`
    rest_variance: float
    reach: float  # max(u) is at most this times |x|


def centre(vectors: np.ndarray, weights: np.ndarray, gamma: float) -> tuple[np.ndarray, np.ndarray]:
    """Shares, and the point that stands for `weights.sum()` in Jensen's bound on `weights @ exp(-gamma d)`."""
    logs = np.log(weights / weights.sum()) - gamma * (vectors**2).sum(axis=1)
    total = np.logaddexp.reduce(logs)
    shares = np.exp(logs - total)
    return shares, np.append(shares @ vectors, -total / gamma)


def build_screen(vectors: np.ndarray, betas: np.ndarray, gammas: np.ndarray, bias: float) -> tuple[np.ndarray, Screen]:
    """The block's points, and what to make of the distances to them."""
    points = np.zeros((LANES, vectors.shape[1] + 1))
    rates, weights, spread_weights, axis_weights = np.zeros((4, LANES), np.float32)
    most_share, reach = np.zeros(len(vectors)), 0.0
    for g, gamma in enumerate(gammas):
        for lane, sign in [(1 + 2 * g, 1), (2 + 2 * g, -1)]:
            if (own := sign * betas[g] > 0).any():
                shares, points[lane] = centre(vectors[own], sign * betas[g, own], gamma)
                rates[lane], weights[lane] = -gamma, betas[g, own].sum()
                if sign > 0:
                    spread_weights[lane] = 2 * gamma**2 * weights[lane]
                    most_share[own] = np.maximum(most_share[own], shares)
                    reach = max(reach, 2 * gamma * np.linalg.norm(vectors[own] - points[lane, :-1], axis=1).max())
    # Moments about any one point, under the largest shares, are at least each gamma's own variance.
    raising = vectors[most_share > 0] - most_share @ vectors / most_share.sum()
    _, singular, axes = np.linalg.svd(raising * np.sqrt(most_share[most_share > 0, None]), full_matrices=False)
    first = 1 + 2 * len(gammas)
    count = min(LANES - first, len(singular) - 1)
    points[first : first + count, :-1] = axes[:count]
    axis_weights[first : first + count] = singular[:count] ** 2 - singular[count] ** 2
    return points, Screen(rates, weights, bias + betas.sum(), spread_weights, axis_weights, singular[count] ** 2, reach)


@vector_kernel
def passing(points: Points, screen: Screen, windows: Windows, floor: float) -> np.ndarray:
    """The windows whose bound reaches `floor`. The screen's points are the last block."""
    rates, weights, constant, spread_weights, axis_weights, rest_variance, reach = screen
    f = np.float32
    alive, count = np.arange(len(windows.starts)), 0
    distances = np.empty((_BATCH, LANES), f)
    for first in range(0, len(alive), _BATCH):
        which = alive[first : first + _BATCH]
        measure(points, len(points.lookups) - 1, windows, which, distances)
        for a in range(len(which)):
            norm = max(distances[a, 0], f(0))
            total = spread = variance = f(0)
            for lane in range(len(rates)):
                less_one = exp_minus(rates[lane] * distances[a, lane], f(1))
                projection = f(0.5) * (norm - distances[a, lane])
                total += weights[lane] * less_one
                spread += spread_weights[lane] * (less_one + f(1))
                variance += axis_weights[lane] * projection * projection
            room = 1 - reach * np.sqrt(norm) / 3
            if room <= 0 or constant + total + spread * (variance + rest_variance * norm) / room >= floor:
                alive[count] = which[a]
                count += 1
    return alive[:count]
