"""Forms whose score is a sum of k-mer look-ups, one a position: the PWM and the linear SVM."""

from dataclasses import dataclass, replace

import numpy as np

from sitesmith.jit import kernel
from sitesmith.models.features import Features
from sitesmith.tables.merged import MergedTables
from sitesmith.tables.table import LETTERS

# A PWM's weights are whole multiples of 1/1024 bit. Sums are then exact, and so are p-values.
STEPS_A_BIT = 1024


@dataclass(frozen=True, eq=False)
class Pwm:
    """A position weight matrix. Its runs share the weights and differ in their cutoffs."""

    weights: np.ndarray  # (width, 4) in bits; -inf for a base that never occurs
    cutoffs: np.ndarray
    flank = 0

    @classmethod
    def from_weights(cls, weights: np.ndarray) -> "Pwm":
        return cls(np.round(weights * STEPS_A_BIT) / STEPS_A_BIT, np.zeros(0))

    @classmethod
    def from_counts(cls, counts: np.ndarray, background: np.ndarray, pseudocount: float) -> "Pwm":
        """Log-odds, with `pseudocount` shared out in each column by the background."""
        padded = counts + np.where(counts.any(axis=1, keepdims=True), pseudocount, 1) * background
        with np.errstate(divide="ignore"):
            return cls.from_weights(np.log2(padded / padded.sum(axis=1, keepdims=True) / background))

    @property
    def width(self) -> int:
        return len(self.weights)

    def run(self, index: int) -> "Pwm":
        return replace(self, cutoffs=self.cutoffs[[index]])

    def scorer(self) -> "AdditiveScorer":
        merged = MergedTables([LETTERS])
        with_mean = np.column_stack([self.weights, self.weights.mean(axis=1)])
        return AdditiveScorer(merged, with_mean, [with_mean] * len(self.cutoffs), self.cutoffs)


@dataclass(frozen=True, eq=False)
class Linear:
    """A linear function of the features, for each run. They cover the site and `margin` bases on each side."""

    features: Features
    weights: np.ndarray  # (runs, features)
    biases: np.ndarray
    cutoffs: np.ndarray
    margin: int = 0

    @property
    def width(self) -> int:
        return self.features.width - 2 * self.margin

    @property
    def flank(self) -> int:
        return self.features.flank + self.margin

    def run(self, index: int) -> "Linear":
        return replace(self, weights=self.weights[[index]], biases=self.biases[[index]], cutoffs=self.cutoffs[[index]])

    def scorer(self) -> "AdditiveScorer":
        merged = MergedTables(self.features.tables)
        runs = (self.features.spread(self.weights) * self.features.factors) @ merged.values.T
        runs[:, 0] += self.biases[:, None]
        return AdditiveScorer(merged, runs.mean(axis=0), list(runs), self.cutoffs, self.margin)


@dataclass(frozen=True, eq=False)
class AdditiveScorer:
    merged: MergedTables
    mean: np.ndarray  # (width, rows of the merged tables)
    runs: list[np.ndarray]
    cutoffs: np.ndarray
    margin: int = 0

    def scores(self, codes: np.ndarray, starts: np.ndarray, floor: float = -np.inf) -> np.ndarray:
        return sum_lookups(self.mean, self.merged.rows(codes), starts - self.margin)

    def calls(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        rows = self.merged.rows(codes)
        return np.column_stack([sum_lookups(run, rows, starts - self.margin) for run in self.runs]) > self.cutoffs


@kernel
def sum_lookups(table: np.ndarray, rows: np.ndarray, starts: np.ndarray) -> np.ndarray:
    totals = np.zeros(len(starts))
    for first in range(
        0, len(starts), 4096
    ):  # two positions at a time over a block, so that their values stay in cache
        some, sums = starts[first : first + 4096], totals[first : first + 4096]
        for position in range(0, len(table) - 1, 2):
            values, following = table[position], table[position + 1]
            for i in range(len(some)):
                at = np.uintp(some[i] + position)
                sums[i] += values[rows[at]] + following[rows[at + np.uintp(1)]]
        if len(table) % 2:
            for i in range(len(some)):
                sums[i] += table[-1, rows[some[i] + len(table) - 1]]
    return totals
