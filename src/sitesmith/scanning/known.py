"""Which hits are a model's own training sites."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sitesmith.alphabet import N, reverse_complement
from sitesmith.io.genome import SPACER
from sitesmith.models.model import Model


class KnownSites:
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
