"""Score given sites, and the decoys that they are measured against, in the same way."""

import numpy as np

from sitesmith.alphabet import N, reverse_complement
from sitesmith.models.form import Form, Scorer, end_to_end
from sitesmith.sites.factor import Factor


def with_gaps_of(sites: np.ndarray, negatives: np.ndarray) -> np.ndarray:
    """Negatives that lack the bases which sites lack; otherwise a missing flank would itself mark a site."""
    return np.where(np.resize(sites == N, negatives.shape), np.uint8(N), negatives)


def site_scores(form: Form, scorer: Scorer, sites: Factor, slack: int | None, like: Factor | None = None) -> np.ndarray:
    """Each site's best window on either strand, up to `slack` bases past its ends; with None, its centred window.

    `like` gives the real sites, if these are their decoys, each as long as the next site in turn.
    """
    reach = np.zeros(len(sites), int) if slack is None else np.maximum(sites.lengths - form.width + 1, 0) // 2 + slack
    best = np.empty(len(sites))
    # Sites of similar length go together, so that one long region does not widen every window.
    sizes = np.ceil(np.log2(reach + 1))
    for size in np.unique(sizes):
        own = sizes == size
        most = int(reach[own].max())
        span = form.width + 2 * (form.flank + most)
        windows = sites.subset(own).windows(span)
        if like is not None:
            paired, which = np.unique(np.flatnonzero(own) % len(like), return_inverse=True)
            windows = with_gaps_of(like.subset(paired).windows(span)[which], windows)
        shifts = np.arange(-most, most + 1)
        scores = np.full((len(windows), len(shifts)), -np.inf)
        for strand in [windows] if slack is None else [windows, reverse_complement(windows)]:
            codes, centred = end_to_end(strand, form.flank + most)
            scores = np.maximum(scores, scorer.scores(codes, (centred[:, None] + shifts).ravel()).reshape(scores.shape))
        best[own] = np.where(np.abs(shifts) <= reach[own, None], scores, -np.inf).max(axis=1)
    return best
