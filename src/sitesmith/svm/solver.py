"""Solve the SVM for a series of costs, on a small working set that grows by whatever violates the margin."""

import logging
from typing import NamedTuple

import numpy as np

from sitesmith.svm.gaps import WorkingSet, add_gaps
from sitesmith.svm.newton import MAX_FREE, newton
from sitesmith.svm.smo import smo

log = logging.getLogger(__name__)

TOLERANCE = 1e-3  # on the optimality conditions, as in LIBSVM
_SMO_STEPS_A_MEMBER = 30
_MAX_ROUNDS = 500


class Solution(NamedTuple):
    beta: np.ndarray  # label times multiplier; zero outside the support vectors
    bias: float
    decisions: np.ndarray  # of every example, held-out ones too


class _Start(NamedTuple):
    beta: np.ndarray
    gradient: np.ndarray
    highest: float
    lowest: float
    slope: float  # the dual objective at `scale * beta` is scale * slope - scale**2 * curvature / 2
    curvature: float


class Solver:
    """One kernel and one training set. Each `solve` starts from the best of the earlier solutions."""

    def __init__(
        self, distances: np.ndarray, positive: np.ndarray, train: np.ndarray, gamma: float, tolerance: float = TOLERANCE
    ) -> None:
        self._positive, self._negative = train & positive, train & ~positive
        self._tolerance = tolerance
        self._label = np.where(positive, 1.0, -1.0)
        self._beta = np.zeros(len(positive))
        self._gradient = self._label.copy()
        self._earlier: list[_Start] = []
        nobody = np.zeros(0, np.intp)
        self._working = WorkingSet(distances, gamma, nobody, np.empty((0, 0), np.float32), nobody)

    def solve(self, positive_cost: float, negative_cost: float) -> Solution:
        low, high = -negative_cost * self._negative, positive_cost * self._positive
        self._start(positive_cost, negative_cost)
        beta, gradient = np.clip(self._beta, low, high, out=self._beta), self._gradient
        moved = False
        for _ in range(_MAX_ROUNDS):
            can_rise, can_fall = beta < high, beta > low
            rising, falling = np.where(can_rise, gradient, -np.inf), np.where(can_fall, gradient, np.inf)
            top, bottom, free = rising.max(), falling.min(), can_rise & can_fall
            bias = float(gradient[free].mean() if free.any() else (top + bottom) / 2)
            if top - bottom < self._tolerance:
                break
            urge = np.maximum(rising - bias, bias - falling)
            urge[free] = urge[rising.argmax()] = urge[falling.argmin()] = np.inf
            moved = True
            self._admit(urge)
            self._improve(low, high, bias, max(0.8 * self._tolerance, 0.05 * (top - bottom)))
        else:
            log.warning(f"The SVM with costs {positive_cost:g} and {negative_cost:g} stopped short of its tolerance.")
        if moved:
            curvature = max(float(beta @ (self._label - gradient)), 1e-300)
            self._earlier.append(_Start(beta, gradient, beta.max(), -beta.min(), float(beta @ self._label), curvature))
        return Solution(beta, bias, bias + self._label - gradient)

    def _start(self, positive_cost: float, negative_cost: float) -> None:
        """Take the earlier solution that is best once scaled to the new bounds: betas at a bound often stay at it."""
        if not self._earlier:
            self._beta, self._gradient = np.zeros(len(self._label)), self._label.copy()
            return
        highest, lowest, slope, curvature = np.array([start[2:] for start in self._earlier]).T
        ideal = np.where(np.abs(slope / curvature - 1) < 0.01, 1, slope / curvature)  # a hard margin stays as it is
        scales = np.minimum(np.minimum(positive_cost / highest, negative_cost / lowest), ideal)
        best = np.argmax(scales * slope - scales**2 * curvature / 2)
        scale = scales[best]
        self._beta = scale * self._earlier[best].beta
        self._gradient = self._label + scale * (self._earlier[best].gradient - self._label)

    def _admit(self, urge: np.ndarray) -> None:
        """Bring in the free examples and the worst violators. Cached rows are kept while most members matter."""
        certain, trained = int((urge == np.inf).sum()), int((urge > -np.inf).sum())
        size = min(int((urge > 0).sum()) + certain // 4 + 32, max(4 * certain, certain + 256), trained)
        wanted = np.sort(np.argpartition(-urge, size - 1)[:size])
        working = self._working
        fresh = wanted[~np.isin(wanted, working.members, kind="table")]
        capacity = min(2 * size, trained)
        if len(working.members) + len(fresh) <= min(len(working.cache), capacity):
            self._working = working._replace(members=np.concatenate([working.members, fresh]))
        else:
            cache = np.empty((capacity, capacity), np.float32)
            self._working = working._replace(members=wanted, cache=cache, filled=np.zeros(capacity, np.intp))

    def _improve(self, low: np.ndarray, high: np.ndarray, bias: float, tolerance: float) -> None:
        members = self._working.members
        low, high, beta = low[members], high[members], self._beta[members]
        steps = _SMO_STEPS_A_MEMBER * len(members)
        converged = smo(self._working, beta, low, high, self._gradient[members] - bias, tolerance, steps)
        self._accept(beta)
        if not converged and np.count_nonzero((low < beta) & (beta < high)) < MAX_FREE:
            newton(self._working, beta, low, high, self._gradient[members], tolerance)
            self._accept(beta)

    def _accept(self, beta: np.ndarray) -> None:
        distances, gamma, members = self._working[:3]
        add_gaps(self._gradient, distances, gamma, members, beta - self._beta[members])
        self._beta[members] = beta
