"""Finders: for a set of models and thresholds, every window of a chunk that passes."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from sitesmith.models.additive import STEPS_A_BIT
from sitesmith.models.form import Scorer, known_windows, on_strand
from sitesmith.models.model import Model
from sitesmith.scanning.pwm_screen import Pattern, PwmScreen
from sitesmith.scanning.sampled_null import SampledNull


class Windows(NamedTuple):
    model: np.ndarray
    start: np.ndarray
    reverse: np.ndarray
    score: np.ndarray
    level: np.ndarray  # of the model's null distribution: it rises with the p-value

    def take(self, which: np.ndarray) -> "Windows":
        return Windows(*(column[which] for column in self))


class Finder(Protocol):
    def find(self, codes: np.ndarray, first: int, last: int) -> Windows: ...

    def calls(self, codes: np.ndarray, windows: Windows) -> np.ndarray:
        """A bit for each run that says yes to each window."""
        ...


def _as_bits(calls: np.ndarray) -> np.ndarray:
    return calls @ (np.uint64(1) << np.arange(calls.shape[1], dtype=np.uint64))


class PwmFinder:
    """Any number of PWMs in one pass."""

    def __init__(self, models: Sequence[Model], forward: dict[int, Pattern]) -> None:
        patterns, owners = [], []
        for index, pattern in forward.items():
            for reverse in models[index].strands:
                patterns.append(pattern.reversed() if reverse else pattern)
                owners.append((index, reverse, pattern.best))
        self._screen = PwmScreen(patterns)
        self._model, self._reverse, self._best = map(np.array, zip(*owners, strict=True))
        self._cutoffs = {index: cutoffs for index in forward if len(cutoffs := models[index].form.cutoffs)}

    def find(self, codes: np.ndarray, first: int, last: int) -> Windows:
        pattern, start, loss = self._screen.find(codes, first, last).T
        return Windows(
            self._model[pattern], start, self._reverse[pattern], self._best[pattern] - loss / STEPS_A_BIT, loss
        )

    def calls(self, codes: np.ndarray, windows: Windows) -> np.ndarray:
        bits = np.zeros(len(windows.score), np.uint64)
        for index, cutoffs in self._cutoffs.items():
            own = windows.model == index
            bits[own] = _as_bits(windows.score[own, None] > cutoffs)
        return bits


class ScorerFinder:
    """One model of any form. A window passes if it reaches the threshold of any of the `screens`."""

    def __init__(
        self, index: int, model: Model, scorer: Scorer, null: SampledNull, screens: Sequence[tuple[Scorer, float]]
    ) -> None:
        self._index, self._width, self._strands = index, model.width, model.strands
        self._scorer, self._null, self._screens = scorer, null, screens

    def find(self, codes: np.ndarray, first: int, last: int) -> Windows:
        starts = known_windows(codes, first, last, self._width)
        found = []
        for reverse in self._strands:
            strand, places = on_strand(codes, starts, self._width, reverse)
            passed = np.zeros(len(starts), bool)
            for screen, floor in self._screens:
                scores = screen.scores(strand, places, floor)
                passed |= scores >= floor
            scores = scores[passed] if screen is self._scorer else self._scorer.scores(strand, places[passed])
            found.append((starts[passed], np.full(len(scores), reverse), scores))
        start, reverse_flags, score = map(np.concatenate, zip(*found, strict=True))
        return Windows(np.full(len(start), self._index), start, reverse_flags, score, self._null.levels(score))

    def calls(self, codes: np.ndarray, windows: Windows) -> np.ndarray:
        bits = np.zeros(len(windows.score), np.uint64)
        for reverse in np.unique(windows.reverse):
            own = windows.reverse == reverse
            bits[own] = _as_bits(self._scorer.calls(*on_strand(codes, windows.start[own], self._width, reverse)))
        return bits
