"""Benjamini-Hochberg q-values from counts of p-value levels, so that memory does not follow the number of hits."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from sitesmith.parallel import Workers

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
        self, nulls: Mapping[int, Any], tests: Sequence[int], workers: Workers
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Sorted keys, each with its p-value and q-value. `tests` counts the windows and strands of each model."""
        keys, counts = self._merged()
        spans = pairwise(keys.searchsorted(np.arange(len(tests) + 1) << 32))
        tasks = [(nulls[m], keys[a:b] & 0xFFFFFFFF, counts[a:b], tests[m]) for m, (a, b) in enumerate(spans)]
        pvalues, qvalues = map(np.concatenate, zip(*workers.map_in_batches(_adjust, tasks), strict=True))
        return keys, pvalues, qvalues


def _adjust(task: tuple[Any, np.ndarray, np.ndarray, int]) -> tuple[np.ndarray, np.ndarray]:
    null, levels, counts, tests = task
    pvalues = null.pvalues(levels)
    return pvalues, np.minimum.accumulate(np.minimum(pvalues * tests / counts.cumsum(), 1)[::-1])[::-1]
