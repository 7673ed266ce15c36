"""The task of a scan: one chunk in, its hits out."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sitesmith.alphabet import N, reverse_complement
from sitesmith.io.genome import SPACER, Chunk
from sitesmith.jit import kernel
from sitesmith.models.model import Model
from sitesmith.scanning.finders import Finder
from sitesmith.scanning.qvalues import level_keys

_SPELLING = np.frombuffer(b"ACGT" + b"ACGU", np.uint8).reshape(2, 4)


class Reporting:
    """Which of the windows that pass become hits, and what is noted about each."""

    def __init__(
        self, models: Sequence[Model], overlaps: str | None, both_strands: bool, consensus: int | None
    ) -> None:
        self.widths = np.array([model.width for model in models])
        self.rna = np.array([model.rna for model in models])
        best_only = np.array([overlaps == "best" if overlaps else model.sites is not None for model in models])
        # Windows this near each other overlap by more than half.
        self.reach = np.where(best_only, (self.widths - 1) // 2, 0)
        self.both_strands = both_strands
        self.votes_needed = np.array([(consensus or 0) * bool(len(model.form.cutoffs)) for model in models])
        self.known = {index: _KnownSites(model) for index, model in enumerate(models) if model.sites is not None}
        self.context = int(self.reach.max() + self.widths.max() + max(SPACER, *(m.form.flank for m in models)))
        self.dtype = np.dtype(
            [
                *[("start", "i8"), ("model", "i4"), ("level", "i4"), ("score", "f8"), ("calls", "u8")],
                *[("reverse", "?"), ("known", "?"), ("letters", "u1", (self.widths.max(),))],
            ]
        )


def chunk_hits(chunk: Chunk, finder: Finder, reporting: Reporting) -> tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]:
    """The hits, and for the q-values how many windows of each model and level passed, before any were merged."""
    codes, halo = chunk.codes, int(reporting.reach.max())
    windows = finder.find(codes, chunk.first - halo, chunk.last + halo)
    windows = windows.take(np.argsort((windows.model * len(codes) + windows.start) * 2 + windows.reverse))
    own = (chunk.first <= windows.start) & (windows.start < chunk.last)
    passed = np.unique(level_keys(windows.model[own], windows.level[own]), return_counts=True)

    unbeaten = _unbeaten(windows.model, windows.start, windows.score, reporting.reach, reporting.both_strands)
    windows = windows.take(own & unbeaten)
    hits = np.zeros(len(windows.start), reporting.dtype)
    for name, column in windows._asdict().items():
        hits[name] = column
    hits["start"] += chunk.offset
    hits["calls"] = finder.calls(codes, windows)
    widths, rna = reporting.widths[windows.model], reporting.rna[windows.model]
    hits["letters"] = _spell(codes, windows.start, widths, windows.reverse, rna, _SPELLING, reporting.widths.max())
    for index in reporting.known.keys() & set(np.unique(windows.model).tolist()):
        mine = windows.model == index
        hits["known"][mine] = reporting.known[index].marks(codes, windows.start[mine])
    if reporting.votes_needed.any():
        hits = hits[np.bitwise_count(hits["calls"]) >= reporting.votes_needed[hits["model"]]]
    return hits, passed


class _KnownSites:
    """Recognises training sites by their letters and those around them, so it works on any assembly."""

    def __init__(self, model: Model) -> None:
        assert model.sites is not None
        self._width = model.width
        sites = np.concatenate([model.sites, reverse_complement(model.sites)])
        margin, reach = (sites.shape[1] - model.width) // 2, (model.width - 1) // 2
        placed = (sites[:, margin - 1] < N) | (sites[:, -margin] < N)
        around = sites[placed, margin - reach - SPACER : sites.shape[1] - margin + reach + SPACER]
        self._in_context = np.unique(_as_words(sliding_window_view(around, model.width + 2 * SPACER, axis=1)))
        self._alone = np.unique(_as_words(sites[~placed, margin:-margin]))

    def marks(self, codes: np.ndarray, starts: np.ndarray) -> np.ndarray:
        around = sliding_window_view(codes, self._width + 2 * SPACER)[starts - SPACER]
        return _among(_as_words(around), self._in_context) | _among(_as_words(around[:, SPACER:-SPACER]), self._alone)


def _as_words(windows: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(windows + 1).view(f"S{windows.shape[-1]}").ravel()


def _among(words: np.ndarray, known: np.ndarray) -> np.ndarray:
    return known.searchsorted(words, side="right") > known.searchsorted(words)


@kernel
def _unbeaten(model: np.ndarray, start: np.ndarray, score: np.ndarray, reach: np.ndarray, both: bool) -> np.ndarray:
    """Whether no window within reach is better. Ties go to the earlier one, and then to the forward strand."""
    kept = np.ones(len(model), np.bool_)
    for i in range(len(model)):
        for j in range(i + 1, len(model)):
            if model[j] != model[i] or start[j] - start[i] > reach[model[i]]:
                break
            if not (both and start[j] == start[i]):
                kept[i if score[j] > score[i] else j] = False
    return kept


@kernel
def _spell(
    codes: np.ndarray,
    starts: np.ndarray,
    widths: np.ndarray,
    reverse: np.ndarray,
    rna: np.ndarray,
    spelling: np.ndarray,
    widest: int,
) -> np.ndarray:
    letters = np.zeros((len(starts), widest), np.uint8)
    for i in range(len(starts)):
        for position in range(widths[i]):
            code = 3 - codes[starts[i] + widths[i] - 1 - position] if reverse[i] else codes[starts[i] + position]
            letters[i, position] = spelling[np.int64(rna[i]), code]
    return letters
