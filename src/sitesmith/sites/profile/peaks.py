"""Sites that are not aligned: ChIP peaks, promoter fragments, and footprints of unequal length."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import gammaincc

from sitesmith.alphabet import N
from sitesmith.errors import InputError
from sitesmith.parallel import Workers
from sitesmith.sites.factor import MARGIN, Factor, Placed
from sitesmith.sites.placing import MIN_SITES
from sitesmith.sites.profile.discovery import Motif, discover, window_scores
from sitesmith.sites.profile.estimate import alignments
from sitesmith.sites.profile.negatives import matched_negatives, without_repeats
from sitesmith.sites.recipe import Settings
from sitesmith.sites.terrain import Terrain

MOST_PEAKS = 5000
AROUND_SUMMIT, LONGEST_WINDOW = 200, 1000
_SURELY_SITES, _SURELY_REGIONS = 24, 60  # typical lengths; between them, likelihood decides
_SEARCH_HANDICAP = 5.0  # in nats, for the many starts that a search tries
_FOLDS, _ENOUGH_HELD_OUT = 4, 400
_CHANCE = 1e-3
_NEGATIVES = ("the same sequences shuffled", "negatives matched in GC and repeats")
_ERASED = 5.0  # nats: even weak matches go, or the next motif would be this one again


def needs_search(factor: Factor, terrain: Terrain, settings: Settings) -> bool:
    """Whether the sites lie somewhere within the sequences, rather than at their centres."""
    length = factor.typical_length
    if (
        settings.motifs > 1
        or length > _SURELY_REGIONS
        or length > (settings.width or length) + 10
        or (factor.summits >= 0).any()
    ):
        return True
    if np.quantile(factor.lengths, 0.75) <= _SURELY_SITES:
        return False
    if length > _SURELY_SITES and np.mean(np.abs(factor.lengths - length) > 2) > 0.5:
        return True
    sample = factor.subset(np.arange(min(len(factor), 300)))
    search = _Search(sample, terrain, settings)
    motif = search.discover(np.ones(len(sample), bool))
    return motif is not None and motif.log_likelihood - _SEARCH_HANDICAP > alignments(sample, terrain, settings)[1][0]


class _Search:
    """Equal windows of the strongest sequences, padded with N, and negatives to match."""

    def __init__(self, factor: Factor, terrain: Terrain, settings: Settings) -> None:
        self._settings, self._factor = settings, factor
        # Equals are shuffled, so that a cap does not favour the first chromosome.
        peaks = factor.subset(
            np.lexsort((settings.rng(factor, "order").random(len(factor)), -factor.signals))[:MOST_PEAKS]
        )
        self.has_summits = bool((peaks.summits >= 0).any())
        longest = (
            AROUND_SUMMIT
            if self.has_summits
            else int(min(LONGEST_WINDOW, 2 * peaks.typical_length, peaks.lengths.max()))
        )
        self.length = max(longest, (settings.width or 0) + 4, 8)
        middles = np.where(peaks.summits >= 0, peaks.summits, peaks.lengths // 2)
        lengths = np.where(peaks.summits >= 0, self.length, np.minimum(peaks.lengths, self.length))
        self.cut = int((peaks.lengths > self.length).sum())
        self.peaks = peaks.narrowed(middles - lengths // 2, lengths)
        self._lead = (self.length - lengths + 1) // 2  # of each window, before its sequence begins
        place = np.arange(self.length) - self._lead[:, None]
        self.codes = np.where((place >= 0) & (place < lengths[:, None]), self.peaks.windows(self.length), np.uint8(N))
        self._ranked = bool(np.ptp(peaks.signals) > 0)
        self._centred = self.has_summits or peaks.typical_length > _SURELY_REGIONS
        self.negatives = matched_negatives(self.peaks, self.codes, terrain, settings.rng(factor, "negatives"))
        self.repeats = 0.0
        if terrain.genome_size and peaks.typical_length > _SURELY_REGIONS:
            masked = without_repeats(np.concatenate([self.codes, self.negatives]), self.peaks, terrain)
            self.repeats = float(1 - (masked[: len(peaks)] < N).sum() / (self.codes < N).sum())
            self.codes, self.negatives = np.split(masked, [len(peaks)])

    def discover(self, chosen: np.ndarray) -> Motif | None:
        settings = self._settings
        rng = settings.rng(self._factor, "seeds")
        return discover(
            self.codes[chosen], self.negatives, settings.width, settings.symmetry, self._centred, self._ranked, rng
        )

    def sites(self, motif: Motif, holding: np.ndarray) -> Factor:
        width = len(motif.log_odds)
        found = self.peaks.narrowed(motif.starts - self._lead, width).subset(holding)
        contexts = found.windows(width + 2 * MARGIN, flips=motif.reverse[holding])
        strands = found.reverse ^ motif.reverse[holding]
        distinct = {
            at if at >= 0 else -1 - i: Placed(contexts[i], at, strands[i], found.records[i])
            for i, at in enumerate(found.positions.tolist())
        }
        return Factor.of(found.name, list(distinct.values()))

    def erase(self, motif: Motif) -> None:
        """Hide a motif's matches from the peaks and the negatives alike, so that the next search finds another."""
        width, scores = len(motif.log_odds), window_scores(motif.log_odds, self.codes).max(axis=1)
        floor = np.quantile(scores.max(axis=1)[motif.chances >= np.median(motif.chances)], 0.02)
        for codes in (self.codes, self.negatives):
            row, start = np.nonzero(window_scores(motif.log_odds, codes).max(axis=1) >= min(floor, _ERASED))
            codes[row[:, None], start[:, None] + np.arange(width)] = N


def find_motifs(
    factor: Factor, terrain: Terrain, settings: Settings, workers: Workers
) -> Iterator[tuple[Factor, dict[str, Any]]]:
    """For each motif in turn: its sites, and what was done to find them."""
    search = _Search(factor, terrain, settings)
    count = len(search.codes)
    folds = search.peaks.folds(_FOLDS, settings.rng(factor, "held-out peaks"))
    tested = [fold for fold in np.unique(folds) if (folds < fold).sum() < _ENOUGH_HELD_OUT and (folds != fold).any()]
    for number in range(settings.motifs):
        motif, *trials = workers.map(_discover, [folds >= 0, *(folds != fold for fold in tested)], search)
        if motif is None:
            if not number:
                raise InputError(
                    f"The sequences of {factor.name} are too short to search, or all N or repeats. Give others."
                )
            return
        holding = motif.chances >= min(0.5, np.sort(motif.chances)[-min(MIN_SITES, count)])
        middles = motif.starts + len(motif.log_odds) / 2 - search.length / 2
        yield (
            search.sites(motif, holding),
            {
                "given": len(factor),
                "used": count,
                "cut": search.cut,
                "repeats": search.repeats,
                "window": search.length,
                "anchor": "summit" if search.has_summits else "centre",
                "negatives": "the negatives given" if terrain.controls else _NEGATIVES[bool(terrain.genome_size)],
                "share": float(motif.chances.mean()),
                "median_distance": float(np.median(np.abs(middles[holding]))),
            }
            | _held_out(search, [(folds == fold, trial) for fold, trial in zip(tested, trials, strict=True) if trial]),
        )
        search.erase(motif)


def _discover(chosen: np.ndarray, search: _Search) -> Motif | None:
    return search.discover(chosen)


def _held_out(search: _Search, trials: list[tuple[np.ndarray, Motif]]) -> dict[str, Any]:
    """How well motifs found without some peaks tell those peaks from negatives."""
    beaten_by = []  # the share of negatives that match at least as well as each held-out peak
    for held, motif in trials:
        peaks, others = (
            window_scores(motif.log_odds, c).max(axis=(1, 2)) for c in (search.codes[held], search.negatives)
        )
        beaten_by += list((len(others) - np.sort(others).searchsorted(peaks) + 0.5) / (len(others) + 1))
    auc, pvalue = 0.5, 1.0
    if beaten_by:
        # Fisher's method, which notices a strong site in a few peaks; the negatives, being a sample too, count it down.
        count = 1 / (1 / len(beaten_by) + 1 / len(search.negatives))
        auc, pvalue = 1 - float(np.mean(beaten_by)), float(gammaincc(count, -count * np.log(beaten_by).mean()))
    return {"held_out_roc_auc": auc, "pvalue": pvalue, "better_than_chance": pvalue < _CHANCE}
