"""An active-set method, for the ill-conditioned problems on which SMO would take millions of steps.

Those arise with a large cost and classes that overlap in few dimensions. Each step here moves all free betas at once,
through the inverse of their kernel matrix bordered by the sum-to-zero constraint, which is kept up to date as betas
reach or leave their bounds.

Sums here keep their written order. Left free, the compiler orders them one way in fresh code and another in cached
code, and on these problems the last bit changes the model.
"""

import numpy as np

from sitesmith.jit import kernel
from sitesmith.svm.gaps import WorkingSet, gap_row

MAX_FREE = 2000
# Added to the diagonal, relative to a typical gap: above float32 noise, so that the matrix is always invertible.
_RIDGE = 3e-6


@kernel
def _multiply(inverse: np.ndarray, vector: np.ndarray, size: int, product: np.ndarray) -> None:
    for a in range(size):
        product[a] = 0
    for b in range(size):  # the matrix is symmetric, so its rows serve as columns
        row, amount = inverse[b], vector[b]
        for a in range(size):
            product[a] += amount * row[a]


@kernel
def _add_outer(inverse: np.ndarray, vector: np.ndarray, size: int, factor: float) -> None:
    for a in range(size):
        row, scaled = inverse[a], factor * vector[a]
        for b in range(size):
            row[b] += scaled * vector[b]


@kernel
def _release(working: WorkingSet, inverse: np.ndarray, free: np.ndarray, size: int, member: int, ridge: float) -> None:
    """Grow the inverse by one member. Slot 0 is the constraint's."""
    free[size] = member
    if size == 1:
        inverse[0, 0], inverse[0, 1], inverse[1, 0], inverse[1, 1] = -ridge, 1, 1, 0
        return
    row, column, solved = gap_row(working, member), np.ones(size), np.empty(size + 1)
    for a in range(1, size):
        column[a] = -row[free[a]]
    _multiply(inverse, column, size, solved)
    pivot = ridge
    for a in range(size):
        pivot -= column[a] * solved[a]
        inverse[a, size] = inverse[size, a] = 0
    inverse[size, size], solved[size] = 0, -1
    _add_outer(inverse, solved, size + 1, 1 / max(pivot, ridge / 4))


@kernel
def _fix(inverse: np.ndarray, free: np.ndarray, size: int, slot: int) -> None:
    """Shrink the inverse by one slot, into which the last one moves."""
    _add_outer(inverse, inverse[slot, :size].copy(), size, -1 / inverse[slot, slot])
    last = size - 1
    free[slot] = free[last]
    for a in range(size):
        inverse[slot, a] = inverse[last, a]
    for a in range(size):
        inverse[a, slot] = inverse[a, last]


@kernel
def newton(
    working: WorkingSet, beta: np.ndarray, low: np.ndarray, high: np.ndarray, gradient: np.ndarray, tolerance: float
) -> None:
    """Improve `beta` in place. No step worsens it, so the caller can always go on with SMO."""
    count = len(beta)
    capacity = min(count, MAX_FREE) + 2
    inverse, free, is_free = np.empty((capacity, capacity)), np.zeros(capacity, np.int64), np.zeros(count, np.bool_)
    slopes, direction, change = np.zeros(capacity), np.zeros(capacity), np.empty(count)
    ridge = _RIDGE * gap_row(working, 0)[:count].mean() + 1e-30
    size = 1
    for t in range(count):
        if low[t] < beta[t] < high[t] and size < capacity:
            _release(working, inverse, free, size, t, ridge)
            is_free[t] = True
            size += 1
    for _ in range(10 * count):
        if not 2 < size < capacity:
            return
        bias = spread = urge = 0.0
        for a in range(1, size):
            bias += gradient[free[a]] / (size - 1)
        entering = 0
        for t in range(count):
            excess = gradient[t] - bias
            if is_free[t]:
                spread = max(spread, abs(excess))
            elif (excess if beta[t] == low[t] else -excess) > urge:
                urge, entering = abs(excess), t
        if max(spread, urge) < tolerance / 2:
            return
        if urge > 4 * spread:
            _release(working, inverse, free, size, entering, ridge)
            is_free[entering] = True
            size += 1

        for a in range(1, size):
            slopes[a] = gradient[free[a]] - bias
        _multiply(inverse, slopes, size, direction)
        drift = direction[1:size].mean()
        for t in range(count):
            change[t] = 0
        for a in range(1, size):
            direction[a] -= drift
            row, amount = gap_row(working, free[a]), direction[a]
            for t in range(count):
                change[t] += amount * row[t]
        gain = curvature = 0.0
        for a in range(1, size):
            gain += direction[a] * slopes[a]
            curvature -= direction[a] * change[free[a]]
        if not gain > 0:
            return
        step, blocked = gain / max(curvature, 1e-12 * gain), 0
        for a in range(1, size):
            room = (high if direction[a] > 0 else low)[free[a]] - beta[free[a]]
            if abs(room) < step * abs(direction[a]):
                step, blocked = room / direction[a], a
        for a in range(1, size):
            beta[free[a]] = min(max(beta[free[a]] + step * direction[a], low[free[a]]), high[free[a]])
        for t in range(count):
            gradient[t] += step * change[t]
        if blocked:
            beta[free[blocked]] = (high if direction[blocked] > 0 else low)[free[blocked]]
            is_free[free[blocked]] = False
            _fix(inverse, free, size, blocked)
            size -= 1
