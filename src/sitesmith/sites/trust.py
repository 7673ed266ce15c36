"""Whether to trust a model: how each site ranks in the genome when the model is trained without it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import gammaincc

from sitesmith.alphabet import N, decode
from sitesmith.errors import InputError
from sitesmith.models.form import Form, end_to_end, known_windows, on_strand
from sitesmith.scanning.background import composition
from sitesmith.sites.factor import Factor
from sitesmith.sites.recipe import Settings
from sitesmith.sites.scoring import site_scores
from sitesmith.sites.terrain import Terrain

_MOST_FOLDS = 12
_FEWEST_COMPETITORS = 200
_BEST_KEPT, _OTHERS_SAMPLED = 4000, 20_000
_NEIGHBOURS = 4  # a model trained on fewer sites may centre the same site a few bases away
_LOOSEST = 1e-3  # the share of the genome that a suggested cutoff may let through
_CHANCE = 1e-3
_ASSUMED_GENOME = 5_000_000
_MOST_LISTED = 1000


class _Competitors:
    """The genome's other positions, in few enough windows to score again and again.

    Those around the model's best hits are all kept, so good ranks are counted; a weighted sample stands for the rest.
    """

    def __init__(self, form: Form, factor: Factor, terrain: Terrain, rng: np.random.Generator) -> None:
        codes, scorer, self._terrain = terrain.codes, form.scorer(), terrain
        starts = known_windows(codes, form.flank, len(codes) - form.width - form.flank, form.width)
        scores = np.maximum(*(scorer.scores(*on_strand(codes, starts, form.width, r)) for r in (False, True)))
        other = np.ones(len(codes), bool)
        if terrain.genome_size:
            own = terrain.index(factor.centres)[:, None] - form.width // 2 + np.arange(-10, 11)
            other[own.clip(0, len(codes) - 1)] = False
        if np.count_nonzero((other & terrain.noncoding)[starts + form.width // 2]) < _FEWEST_COMPETITORS:
            raise InputError(
                "The genome has too little other non-coding DNA to compare the sites with. "
                "Give all of it, or leave out --annotation or --genome."
            )
        stride = max(1, len(starts) // 100_000)
        best = starts[scores > np.quantile(scores[::stride], max(0.5, 1 - _BEST_KEPT / len(starts)))]
        kept = np.zeros(len(codes), bool)
        kept[(best[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)).clip(0, len(codes) - 1)] = True
        counted, rest = starts[(kept & other)[starts]], starts[(~kept & other)[starts]]
        sampled = rng.choice(rest, min(_OTHERS_SAMPLED, len(rest)), replace=False)
        self._centres = np.concatenate([counted, sampled]) + form.width // 2
        self.weights = np.concatenate([np.ones(len(counted)), np.full(len(sampled), len(rest) / max(len(sampled), 1))])
        self.noncoding = terrain.noncoding[self._centres]
        self._windows: dict[tuple[int, int], list[np.ndarray]] = {}

    def scores(self, form: Form) -> np.ndarray:
        if (shape := (form.width, form.flank)) not in self._windows:
            starts, forward = self._centres - form.width // 2, np.zeros(len(self._centres), bool)
            self._windows[shape] = [self._terrain.windows(starts, *shape, reverse) for reverse in (forward, ~forward)]
        scorer = form.scorer()
        return np.maximum(*(scorer.scores(*end_to_end(windows, form.flank)) for windows in self._windows[shape]))


def _shares_above(scores: np.ndarray, weights: np.ndarray, levels: np.ndarray) -> np.ndarray:
    order = np.argsort(levels)
    passed = np.bincount(levels[order].searchsorted(scores, side="right"), weights, len(levels) + 1)
    return passed[::-1].cumsum()[::-1][1:][order.argsort()] / weights.sum()


def assess(
    form: Form, train: Callable[[Factor], Form], factor: Factor, terrain: Terrain, settings: Settings, slack: int
) -> tuple[dict[str, Any], np.ndarray]:
    """A summary of the left-out ranks, and each run's cutoff."""
    rng = settings.rng(factor, "trust")
    if not terrain.genome_size:  # against even DNA, any sites of uneven composition would look like a motif
        own = factor.windows(factor.typical_length).ravel()
        terrain = Terrain.random(composition(np.bincount(own, minlength=N)[:N]), rng)
    competitors = _Competitors(form, factor, terrain, rng)
    folds = factor.folds(_MOST_FOLDS, rng)
    one_locus = not folds.any()
    if one_locus:
        folds = np.arange(len(factor)) % _MOST_FOLDS
    in_genome, in_background = np.empty(len(factor)), np.empty(len(factor))
    for fold in np.unique(folds):
        held, trained = folds == fold, train(factor.subset(folds != fold)) if len(factor) > 1 else form
        own, scores = site_scores(trained, trained.scorer(), factor.subset(held), slack), competitors.scores(trained)
        in_genome[held] = _shares_above(scores, competitors.weights, own)
        in_background[held] = _shares_above(scores, competitors.weights * competitors.noncoding, own)

    # Each site had several positions to choose from, as each negative would.
    tries = 1 + 2 * (np.maximum(factor.lengths - form.width + 1, 0) // 2 + slack)
    by_chance = 1 - (1 - np.minimum(in_background + 1 / competitors.weights.sum(), 1)) ** tries
    loci = factor.loci()
    surprise = np.bincount(loci, -np.log(by_chance)) / np.bincount(loci)
    # Fisher's method, with half the weight: if one site resembles another, the other resembles it.
    pvalue = float(gammaincc(len(surprise) / 2, surprise.sum() / 2))

    samples = [np.arange(len(factor)), *rng.integers(len(factor), size=(settings.runs - 1, len(factor)))]
    shares = [_best_share(in_genome[sample], settings.negative_count * np.median(tries)) for sample in samples]
    scores = competitors.scores(form)
    order = np.argsort(-scores)
    reached = competitors.weights[order].cumsum() / competitors.weights.sum()
    cutoffs = scores[order][reached.searchsorted(shares).clip(max=len(order) - 1)]

    size = terrain.genome_size or _ASSUMED_GENOME
    ranks = np.round(in_genome * size + max(1, size / len(terrain.codes))).astype(int)
    letters = [
        decode(factor.codes[at : at + length])
        for at, length in zip(factor.offsets[:_MOST_LISTED], factor.lengths, strict=False)
    ]
    trust = {
        "positions": size,
        "in_genome": bool(terrain.genome_size),
        "left_out": [{"sequence": text, "rank": rank} for text, rank in zip(letters, ranks.tolist(), strict=False)],
        "median_rank": int(np.median(ranks)),
        "cutoff": float(cutoffs.mean()),
        "recall": float(np.mean(in_genome <= np.mean(shares))),
        "chance_hits": round(float(np.mean(shares)) * size),
        "pvalue": pvalue,
        "loci": len(surprise),
        "better_than_chance": pvalue < _CHANCE and not one_locus,
    }
    return {"trust": trust}, cutoffs


def _best_share(shares: np.ndarray, negatives: float) -> float:
    """The share of the genome to let through for the best F, with room for a new site to rank twice as low."""
    levels = np.clip(2 * np.sort(shares), 1e-6, _LOOSEST)
    found = np.sort(shares).searchsorted(levels, side="right")
    return float(levels[np.argmax(found / (found + len(shares) + negatives * levels))])
