"""The aligned PWM: the fixed baseline that the default method is measured against."""

from dataclasses import replace

import numpy as np

from sitesmith.alphabet import reverse_complement
from sitesmith.models.additive import Pwm
from sitesmith.parallel import Workers
from sitesmith.sites.factor import Factor
from sitesmith.sites.published import site_width
from sitesmith.sites.recipe import Fitted, Settings
from sitesmith.sites.terrain import Terrain
from sitesmith.sites.trust import assess

SLACK = 2
_PSEUDOCOUNT = 2.0
_MOST_SWEEPS = 20
_ONE_HOT = np.eye(5)[:, :4]


def fit_pwm(factor: Factor, terrain: Terrain, settings: Settings, workers: Workers) -> list[Fitted]:
    width, background = site_width(factor, settings), terrain.background
    pwm, mirrored = aligned_pwm(factor, width, background, settings.symmetry)
    trust, cutoffs = assess(
        pwm, lambda sites: aligned_pwm(sites, width, background, settings.symmetry)[0], factor, terrain, settings, SLACK
    )
    return [Fitted(replace(pwm, cutoffs=cutoffs), factor.landmarks(width), {"palindrome": mirrored} | trust)]


def aligned_pwm(factor: Factor, width: int, background: np.ndarray, symmetry: str = "auto") -> tuple[Pwm, bool]:
    """Turn and shift each site to agree with the others; mirror the matrix if that predicts left-out sites better."""

    def log_odds(counts: np.ndarray) -> np.ndarray:
        return np.log(
            (counts + _PSEUDOCOUNT * background) / (counts.sum(axis=-1, keepdims=True) + _PSEUDOCOUNT) / background
        )

    windows = np.stack([factor.windows(width, shift) for shift in range(-SLACK, SLACK + 1)], axis=1)
    options = _ONE_HOT[np.concatenate([windows, reverse_complement(windows)], axis=1)]
    chosen = np.full(len(factor), SLACK)
    counts = options[:, SLACK].sum(axis=0)
    for _ in range(_MOST_SWEEPS):
        before = chosen.copy()
        for site, own in enumerate(options):
            counts -= own[chosen[site]]
            scores = (own * log_odds(counts)).sum(axis=(1, 2))
            if scores.max() > scores[chosen[site]] + 1e-9:
                chosen[site] = scores.argmax()
            counts += own[chosen[site]]
        if (chosen == before).all():
            break
    sites = options[np.arange(len(factor)), chosen]
    others = counts - sites
    gain = (sites * (log_odds(others + others[:, ::-1, ::-1]) - log_odds(others))).sum()
    mirrored = bool(gain > 0) if symmetry == "auto" else symmetry == "palindrome"
    return Pwm.from_counts(counts + mirrored * counts[::-1, ::-1], background, _PSEUDOCOUNT), mirrored
