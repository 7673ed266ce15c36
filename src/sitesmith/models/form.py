"""The scoring protocol. Many methods train, but `scan` and `predict` know only this."""

from typing import Any, Protocol

import numpy as np

from sitesmith.alphabet import N, reverse_complement
from sitesmith.jit import kernel


class Scorer(Protocol):
    """A form made ready to score. It reads the forward strand of `codes`, at sites that begin at `starts`."""

    def scores(self, codes: np.ndarray, starts: np.ndarray, floor: float = -np.inf) -> np.ndarray:
        """The mean over the runs. A score that is certainly below `floor` may come back as -inf."""
        ...

    def calls(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """Whether each run says yes, as (starts, runs)."""
        ...


class Form(Protocol):
    """A frozen dataclass of arrays, numbers, tables and other such dataclasses, which is all that a file stores."""

    @property
    def width(self) -> int: ...

    @property
    def flank(self) -> int: ...

    @property
    def cutoffs(self) -> np.ndarray:
        """Each run says yes above its cutoff. Empty for a motif file, which has no decision of its own."""
        ...

    def run(self, index: int) -> Any:
        """The form of one run alone."""
        ...

    def scorer(self) -> Scorer: ...


@kernel
def known_windows(codes: np.ndarray, first: int, last: int, width: int) -> np.ndarray:
    """The starts from `first` up to `last` whose window holds no N."""
    starts = np.empty(max(last - first, 0), np.int64)
    count = known = 0
    for position in range(first, min(last + width - 1, len(codes))):
        known = known + 1 if codes[position] < N else 0
        if known >= width:
            starts[count] = position - width + 1
            count += 1
    return starts[:count]


def on_strand(codes: np.ndarray, starts: np.ndarray, width: int, reverse: bool) -> tuple[np.ndarray, np.ndarray]:
    """The same windows as a scorer must see them to read the given strand."""
    return (reverse_complement(codes), len(codes) - width - starts) if reverse else (codes, starts)


def end_to_end(windows: np.ndarray, flank: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows of codes, each a site with its flanks, as a scorer takes them."""
    return np.ascontiguousarray(windows).ravel(), np.arange(len(windows)) * windows.shape[1] + flank
