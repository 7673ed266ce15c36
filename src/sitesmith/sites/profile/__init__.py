"""The default method: soft alignment, then a profile of letters, neighbours and shape that is shrunk by priors."""

from dataclasses import replace

import numpy as np

from sitesmith.parallel import Workers
from sitesmith.sites.factor import Factor
from sitesmith.sites.profile.estimate import SLACK, Profile, estimate
from sitesmith.sites.profile.peaks import find_motifs, needs_search
from sitesmith.sites.recipe import Fitted, Settings
from sitesmith.sites.terrain import Terrain
from sitesmith.sites.trust import assess

__all__ = ["SLACK", "fit_profile"]


def fit_profile(factor: Factor, terrain: Terrain, settings: Settings, workers: Workers) -> list[Fitted]:
    if not needs_search(factor, terrain, settings):
        return [_fit_sites(factor, terrain, settings)]
    fits = []
    for sites, peaks in find_motifs(factor, terrain, settings, workers):
        fitted = _fit_sites(sites, terrain, settings)
        # These sites were chosen for their likeness, so only held-out peaks can say whether it is chance.
        fitted.summary["trust"] |= {"pvalue": peaks["pvalue"], "better_than_chance": peaks["better_than_chance"]}
        fits.append(fitted._replace(summary=fitted.summary | {"peaks": peaks}, located=sites))
    return fits


def _fit_sites(factor: Factor, terrain: Terrain, settings: Settings) -> Fitted:
    def train(sites: Factor) -> Profile:
        return estimate(sites, terrain, settings)

    profile = train(factor)
    trust, cutoffs = assess(profile.form, lambda sites: train(sites).form, factor, terrain, settings, SLACK)
    form, runs = profile.form, settings.runs
    form = replace(
        form, weights=np.repeat(form.weights, runs, axis=0), biases=np.repeat(form.biases, runs), cutoffs=cutoffs
    )
    summary = {
        "palindrome": profile.palindrome,
        "consensus": profile.consensus(),
        "frequencies": profile.frequencies.round(4).tolist(),
    }
    return Fitted(form, factor.landmarks(form.width, profile.shifts), summary | trust)
