"""A PWM's score distribution on random DNA, exactly, by dynamic programming."""

import numpy as np

from sitesmith.jit import kernel
from sitesmith.models.additive import STEPS_A_BIT, Pwm

NEVER = 1 << 22  # the loss of a base that never occurs: more than any sum of real losses, and safe to add up
_COARSE = 128
_LET_THROUGH = 3e-4  # about where rescoring the survivors costs as much as screening four more columns


class ExactNull:
    """A score's level is its loss: how many steps it lies below the best score."""

    def __init__(self, pwm: Pwm, background: np.ndarray) -> None:
        best = pwm.weights.max(axis=1, keepdims=True)
        self.best = float(best.sum())
        self.losses = np.minimum((best - pwm.weights) * STEPS_A_BIT, NEVER).astype(np.int32)
        self.worst_loss = int((self.losses % NEVER).max(axis=1).sum())
        self._background = background

    def levels(self, scores: np.ndarray) -> np.ndarray:
        return ((self.best - scores) * STEPS_A_BIT).astype(np.int32)

    def pvalues(self, levels: np.ndarray) -> np.ndarray:
        tail = _tail(self.losses, self._background, int(levels.max(initial=0)))
        return tail[levels].clip(np.finfo(float).tiny, 1)

    def threshold(self, pvalue: float) -> float:
        """The lowest score whose p-value is at most `pvalue`; above the best score if there is none."""
        return self.best - _most_loss(self.losses, self._background, pvalue, self.worst_loss) / STEPS_A_BIT

    def telling_columns(self, allowed: int) -> tuple[int, int]:
        """The shortest stretch of columns that, alone, exceeds the allowed loss in nearly all random windows."""
        coarse, width = self.losses // _COARSE, len(self.losses)
        totals = np.append(0, np.minimum(self.losses, allowed + 1) @ self._background).cumsum()
        for span in range(9, width, 4):
            first = int((totals[span:] - totals[:-span]).argmax())
            if _tail(coarse[first : first + span], self._background, allowed // _COARSE)[-1] < _LET_THROUGH:
                return first, first + span
        return 0, width


@kernel
def _tail(losses: np.ndarray, background: np.ndarray, most: int) -> np.ndarray:
    """The chance of a loss of at most 0, 1, ... `most`."""
    chance, following = np.zeros(most + 1), np.empty(most + 1)
    chance[0], reach = 1, 1
    for column in losses:
        grown = reach
        for base in range(4):
            grown = max(grown, min(reach + column[base], most + 1)) if column[base] <= most else grown
        for loss in range(grown):
            following[loss] = 0
        for base in range(4):
            shifted, share = following[min(column[base], grown) : grown], background[base]
            for loss in range(min(reach, len(shifted))):
                shifted[loss] += share * chance[loss]
        chance, following, reach = following, chance, grown
    total = 0.0
    for loss in range(most + 1):
        total += chance[loss] if loss < reach else 0.0
        following[loss] = total
    return following


@kernel
def _most_loss(losses: np.ndarray, background: np.ndarray, pvalue: float, worst: int) -> int:
    # A coarse pass, with losses rounded up, says how far the exact one must go.
    coarse = losses.copy()
    for position in range(len(losses)):
        for base in range(4):
            coarse[position, base] = -(-losses[position, base] // _COARSE)
    limit = pvalue * (1 + 1e-12)
    far_enough = _count_up_to(_tail(coarse, background, worst // _COARSE + len(losses)), limit) * _COARSE
    return _count_up_to(_tail(losses, background, min(far_enough, worst)), limit) - 1


@kernel
def _count_up_to(rising: np.ndarray, limit: float) -> int:
    count = 0
    for index in range(len(rising)):
        count += rising[index] <= limit
    return count
