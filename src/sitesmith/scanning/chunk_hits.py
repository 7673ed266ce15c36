"""The task of a scan: one chunk in, its hits out."""

from collections.abc import Sequence

import numpy as np

from sitesmith.io.genome import SPACER, Chunk
from sitesmith.jit import kernel
from sitesmith.models.model import Model
from sitesmith.scanning.finders import Finder
from sitesmith.scanning.known import KnownSites
from sitesmith.scanning.qvalues import level_keys

_SPELLING = np.frombuffer(b"ACGT" + b"ACGU", np.uint8).reshape(2, 4)


class Reporting:
    """Which of the windows that pass become hits, and what is noted about each."""

    def __init__(
        self, models: Sequence[Model], overlaps: str | None, both_strands: bool, consensus: int | None, decision: bool
    ) -> None:
        self.widths = np.array([model.width for model in models])
        self.rna = np.array([model.rna for model in models])
        best_only = np.array([overlaps == "best" if overlaps else model.sites is not None for model in models])
        # Windows this near each other overlap by more than half.
        self.reach = np.where(best_only, (self.widths - 1) // 2, 0)
        self.both_strands = both_strands
        # Under --decision the vote makes a hit, so it comes before overlaps are merged; otherwise it thins hits.
        self.votes_to_pass, self.votes_to_keep = (consensus or 0, 0) if decision else (0, consensus or 0)
        self.known = {index: KnownSites(model) for index, model in enumerate(models) if model.sites is not None}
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
    if reporting.votes_to_pass:
        windows = windows.take(np.bitwise_count(finder.calls(codes, windows)) >= reporting.votes_to_pass)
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
    if reporting.votes_to_keep:
        hits = hits[np.bitwise_count(hits["calls"]) >= reporting.votes_to_keep]
    return hits, passed


@kernel
def _unbeaten(model: np.ndarray, start: np.ndarray, score: np.ndarray, reach: np.ndarray, both: bool) -> np.ndarray:
    """Whether no window within reach is better. Ties go to the earlier one, and then to the forward strand."""
    kept = np.ones(len(model), np.bool_)
    for i in range(len(model)):
        for j in range(i + 1, len(model)):
            if model[j] != model[i] or start[j] - start[i] > reach[model[i]]:
                break
            if not (both and start[j] == start[i]):
                rounding = 1e-9 if start[j] == start[i] else 0.0  # a palindrome's strands add up in different orders
                kept[i if score[j] > score[i] + rounding else j] = False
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
