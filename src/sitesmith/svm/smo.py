"""Sequential minimal optimisation with second-order pair selection (Fan, Chen and Lin 2005)."""

import numpy as np

from sitesmith.jit import vector_kernel
from sitesmith.svm.gaps import WorkingSet, gap_row

# An index rides in the low bits of a float's bit pattern, so that an arg-max is one vectorised integer max.
MAX_EXAMPLES = 1 << 14
_INDEX_MASK = MAX_EXAMPLES - 1
_BARRED = 1e30


@vector_kernel
def _keyed(value: np.float32, index: int) -> np.int32:
    return np.int32(np.float32(value).view(np.int32) & np.int32(~_INDEX_MASK) | np.int32(index))


@vector_kernel
def smo(
    working: WorkingSet,
    beta: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    gradient: np.ndarray,
    tolerance: float,
    most_steps: int,
) -> bool:
    """Improve `beta` in place, two examples a step. True if that met the tolerance."""
    size = len(beta)
    f = np.float32
    grad = gradient.astype(f)
    # Added to the gradient, these rule out the examples that cannot move that way.
    rise, fall = np.empty(size, f), np.empty(size, f)
    for t in range(size):
        rise[t] = 0 if beta[t] < high[t] else -_BARRED
        fall[t] = 0 if beta[t] > low[t] else _BARRED
    i = int(np.argmax(grad + rise))
    for _ in range(most_steps):
        top = grad[i] + rise[i]
        row_i = gap_row(working, i)
        best, widest = np.int32(0), np.int32(0)
        for t in range(size):
            slope = top - (grad[t] + fall[t])
            slope = slope if slope > f(0) else f(0)
            best = max(best, _keyed(slope * slope / (row_i[t] + f(1e-12)), t))
            widest = max(widest, f(slope).view(np.int32))
        if np.int32(widest).view(f) < tolerance:
            # The keys are coarse, so make sure that i really is the steepest.
            steepest = int(np.argmax(grad + rise))
            if grad[steepest] <= grad[i]:
                return True
            i = steepest
            continue
        j = int(best & _INDEX_MASK)
        row_j = gap_row(working, j)
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min((top - grad[j]) / max(2.0 * row_i[j], 1e-12), room_i, room_j)
        beta[i] = high[i] if step == room_i else beta[i] + step
        beta[j] = low[j] if step == room_j else beta[j] - step
        rise[i], fall[i] = 0 if beta[i] < high[i] else -_BARRED, 0
        rise[j], fall[j] = 0, 0 if beta[j] > low[j] else _BARRED
        # Keys are taken relative to where the pair lands, so that their few bits resolve what differs.
        move = f(step)
        origin = min(top + move * (row_i[i] - row_j[i]), grad[j] + move * (row_i[j] - row_j[j]))
        best = np.int32(j)
        for t in range(size):
            value = grad[t] + move * (row_i[t] - row_j[t])
            grad[t] = value
            best = max(best, _keyed(value - origin + rise[t], t))
        i = int(best & _INDEX_MASK)
    return False
