"""Benjamini-Hochberg q-values from counts of p-value levels, so that memory does not follow the number of hits."""

from collections.abc import Callable

import numpy as np

_PENDING = 1 << 19


def level_keys(model: np.ndarray, level: np.ndarray) -> np.ndarray:
    """One sortable integer for a model and a level."""
    return model.astype(np.int64) << 32 | level


class LevelCounts:
    """How many windows reached each level of each model."""

    def __init__(self) -> None:
        self._parts = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
        self._pending = 0

    def add(self, keys: np.ndarray, counts: np.ndarray) -> None:
        self._parts.append((keys, counts))
        self._pending += len(keys)
        if self._pending > max(_PENDING, len(self._parts[0][0])):
            self._merged()

    def forget(self, models: list[int]) -> None:
        keys, counts = self._merged()
        others = ~np.isin(keys >> 32, models)
        self._parts = [(keys[others], counts[others])]

    def _merged(self) -> tuple[np.ndarray, np.ndarray]:
        keys, counts = map(np.concatenate, zip(*self._parts, strict=True))
        distinct, which = np.unique(keys, return_inverse=True)
        self._parts, self._pending = [(distinct, np.bincount(which, counts).astype(np.int64))], 0
        return self._parts[0]

    def significance(
        self, pvalues_of: Callable[[int, np.ndarray], np.ndarray], tests_of: Callable[[int], int]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sorted keys, each with its p-value and q-value."""
        keys, counts = self._merged()
        pvalues, qvalues = np.empty(len(keys)), np.empty(len(keys))
        models, firsts = np.unique(keys >> 32, return_index=True)
        for model, first, last in zip(models.tolist(), firsts, [*firsts[1:], len(keys)], strict=False):
            p = pvalues[first:last] = pvalues_of(model, keys[first:last] & 0xFFFFFFFF)
            ratios = p * tests_of(model) / counts[first:last].cumsum()
            qvalues[first:last] = np.minimum.accumulate(ratios[::-1])[::-1].clip(max=1)
        return keys, pvalues, qvalues
