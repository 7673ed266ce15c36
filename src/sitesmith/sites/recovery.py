"""Recovery: how early held-out sites come when all of a genome's non-coding DNA is ranked."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from sitesmith.alphabet import N
from sitesmith.models.additive import Pwm
from sitesmith.models.form import Form, Scorer, end_to_end, known_windows, on_strand
from sitesmith.parallel import SERIAL
from sitesmith.scanning.exact_null import ExactNull
from sitesmith.scanning.sampled_null import SampledNull
from sitesmith.sites.factor import Factor
from sitesmith.sites.terrain import Terrain

NEAR = 10  # bases between centres, for merging hits and for matching them to sites
_RANKED = 10_000  # hits further down add less than 0.01 even for a factor with a hundred held-out sites


class Ranking(NamedTuple):
    centres: np.ndarray  # on the genome's tape
    scores: np.ndarray


def rank_noncoding(form: Form, scorer: Scorer, terrain: Terrain, training: np.ndarray) -> Ranking:
    """The best hits whose centres are non-coding, merged, without those at the centres of `training` sites."""
    codes, half = terrain.codes, form.width // 2
    starts = known_windows(codes, form.flank, len(codes) - form.width - form.flank, form.width)
    starts = starts[terrain.noncoding[starts + half]]
    sample = terrain.windows(starts[:: max(1, len(starts) // 5000)], form.width, form.flank, np.zeros(1, bool))
    floor = np.quantile(
        scorer.scores(*end_to_end(sample, form.flank)), max(0, 1 - _RANKED / len(starts)), method="lower"
    )
    # Only the bases near these windows are handed to the scorer.
    needed = maximum_filter1d(terrain.noncoding, form.width + 2 * form.flank + 2)
    compact, places = np.append(codes[needed], np.uint8(N)), needed.cumsum()[starts] - 1
    scores = np.maximum(*(scorer.scores(*on_strand(compact, places, form.width, r), floor) for r in (False, True)))
    starts, scores = starts[scores >= floor], scores[scores >= floor]
    kept = np.ones(len(starts), bool)
    for step in range(1, NEAR + 1):
        close = starts[step:] - starts[:-step] <= NEAR
        kept[:-step] &= ~(close & (scores[step:] > scores[:-step]))
        kept[step:] &= ~(close & (scores[step:] <= scores[:-step]))
    centres = terrain.positions(starts + half)
    kept &= ~matches(centres, training)
    return Ranking(centres[kept], scores[kept])


def matches(centres: np.ndarray, others: np.ndarray) -> np.ndarray:
    others = np.sort(others)
    return others.searchsorted(centres + NEAR, side="right") > others.searchsorted(centres - NEAR)


def findable(sites: Factor, terrain: Terrain) -> np.ndarray:
    """The centres of the sites that lie in the DNA which is ranked. The terrain is a whole genome."""
    return sites.centres[terrain.noncoding[sites.centres]]


def recovery(centres: np.ndarray, merits: np.ndarray, sites: np.ndarray) -> float:
    """Average precision: each site earns the precision at the first hit near it. Ties count against it."""
    if not len(sites):
        return np.nan
    true = matches(centres, sites)
    near = np.abs(centres[true] - sites[:, None]) <= NEAR
    if not near.any():
        return 0.0
    firsts = np.where(near, merits[true], -np.inf)[near.any(axis=1)].argmax(axis=1)
    best, ranked, true_ranked = merits[true][firsts], np.sort(merits), np.sort(merits[true][np.unique(firsts)])
    precision = (len(true_ranked) - true_ranked.searchsorted(best)) / (len(ranked) - ranked.searchsorted(best))
    return float(precision.sum() / len(sites))


def ranking_pvalues(form: Form, scorer: Scorer, ranking: Ranking, terrain: Terrain) -> np.ndarray:
    background = terrain.composition
    null = ExactNull(form, background) if isinstance(form, Pwm) else SampledNull(form, scorer, background, 0, SERIAL)
    return null.pvalues(null.levels(ranking.scores))
