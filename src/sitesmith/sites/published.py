"""The methods of Maienschein-Cline et al. (2012): the Berg-von Hippel matrix, and SVMs on letters or physics."""

from dataclasses import replace
from typing import Any

import numpy as np

from sitesmith.errors import InputError
from sitesmith.io.genome import MAX_WIDTH
from sitesmith.models.additive import Linear, Pwm
from sitesmith.models.features import Features, flank_of
from sitesmith.models.form import end_to_end
from sitesmith.models.rbf import Rbf
from sitesmith.parallel import Workers
from sitesmith.sites.factor import Factor
from sitesmith.sites.recipe import Fitted, Settings
from sitesmith.sites.scoring import with_gaps_of
from sitesmith.sites.selection import select
from sitesmith.sites.terrain import Terrain
from sitesmith.svm import grid
from sitesmith.svm.gaps import squared_distances
from sitesmith.svm.measures import best_cutoff, measures_of
from sitesmith.svm.smo import MAX_EXAMPLES

_FIXED_NOTE = "too few sites for {} folds, so the parameters are fixed, not searched"


def site_width(factor: Factor, settings: Settings) -> int:
    width = settings.width or factor.typical_length
    if width > MAX_WIDTH:
        raise InputError(
            f"The sites of {factor.name} are about {width} bases long, and --method {settings.method} takes aligned "
            f"sites of up to {MAX_WIDTH}. For peaks or fragments, leave out --method."
        )
    return width


def examples(factor: Factor, terrain: Terrain, settings: Settings, flank: int) -> tuple[np.ndarray, np.ndarray]:
    """Windows of the sites and then of the negatives, and which are which."""
    width, rng = site_width(factor, settings), settings.rng(factor, "negatives")
    sites = factor.windows(width + 2 * flank)
    negatives = terrain.negatives(factor, width, flank, settings.negative_count, rng)
    return np.concatenate([sites, with_gaps_of(sites, negatives)]), np.arange(len(sites) + len(negatives)) < len(sites)


def random_folds(positive: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each example's fold, with both classes shared out evenly."""
    return np.lexsort((rng.random(len(positive)), ~positive)).argsort() % folds


def _folds_of_runs(factor: Factor, positive: np.ndarray, settings: Settings) -> list[np.ndarray]:
    rng = settings.rng(factor, "folds")
    return [random_folds(positive, settings.folds, rng) for _ in range(settings.runs)]


def berg_von_hippel(sites: np.ndarray) -> Pwm:
    counts = (sites[..., None] == np.arange(4)).sum(axis=0) + 0.5
    return Pwm.from_weights(np.log2(counts / counts.max(axis=1, keepdims=True)))


def fit_bvh(factor: Factor, terrain: Terrain, settings: Settings, workers: Workers) -> list[Fitted]:
    windows, positive = examples(factor, terrain, settings, flank=0)
    runs = []
    for folds in _folds_of_runs(factor, positive, settings):
        held_out = np.empty(len(windows))
        for fold in range(settings.folds):
            held = folds == fold
            held_out[held] = berg_von_hippel(windows[positive & ~held]).scorer().scores(*end_to_end(windows[held], 0))
        cutoff = best_cutoff(held_out, positive)
        runs.append({"cutoff": cutoff} | measures_of(held_out - cutoff, positive))
    pwm = replace(berg_von_hippel(windows[positive]), cutoffs=np.array([run["cutoff"] for run in runs]))
    return [Fitted(pwm, factor.landmarks(pwm.width), {"negatives": int((~positive).sum()), "runs": runs})]


def scaled_features(windows: np.ndarray, positive: np.ndarray, settings: Settings, selected: bool) -> Features:
    """Each feature over its largest absolute value; those that never vary, or that selection rejects, are dropped."""
    features = Features.unscaled(settings.tables, windows.shape[1] - 2 * flank_of(settings.tables))
    values = features.transform(windows)
    low, high = values.min(axis=0), values.max(axis=0)
    multipliers = (low < high) / np.maximum(np.maximum(high, -low), np.finfo(float).tiny)
    if not multipliers.any():
        raise InputError("No feature varies between the examples. Give other --tables, or wider sites.")
    if selected:
        multipliers *= select(values * multipliers, positive)
    return features.times(multipliers)


def fit_svm(
    kernel: str, selected: bool, factor: Factor, terrain: Terrain, settings: Settings, workers: Workers
) -> list[Fitted]:
    if len(factor) + settings.negative_count > MAX_EXAMPLES:
        raise InputError(
            f"{factor.name} has {len(factor):,} sites, and an SVM takes at most {MAX_EXAMPLES:,} sites and negatives "
            "together. Give fewer sites or a lower --negative-count, or leave out --method."
        )
    windows, positive = examples(factor, terrain, settings, flank_of(settings.tables))
    features = scaled_features(windows, positive, settings, selected)
    vectors = features.transform(windows)
    distances = squared_distances(vectors, workers)

    summary: dict[str, Any] = {"negatives": int((~positive).sum()), "features": features.counts()}
    if len(factor) < settings.folds:
        cells = [(0.0, -3.0) if kernel == "linear" else (5.0, -float(np.log2(4 * distances[0].mean())))] * settings.runs
        summary |= {"notes": [_FIXED_NOTE.format(settings.folds)], "runs": [{} for _ in cells]}
    else:
        searches = grid.grid_search(distances, positive, kernel, _folds_of_runs(factor, positive, settings), workers)
        cells = [search.best() for search in searches]
        summary["runs"] = [measures_of(s.decisions[cell], positive) for s, cell in zip(searches, cells, strict=True)]
        summary["grid"] = [[*cell, round(f, 4)] for cell, f in sorted(searches[0].f.items())]
    for run, cell in zip(summary["runs"], cells, strict=True):
        run.update(zip(grid.AXES[kernel], cell, strict=True))

    distinct = sorted(set(cells))
    solutions = dict(zip(distinct, workers.map(grid.fit, distinct, distances, positive, kernel), strict=True))
    betas, biases = (
        np.array([solutions[cell].beta for cell in cells]),
        np.array([solutions[cell].bias for cell in cells]),
    )
    landmarks = factor.landmarks(features.width)
    if kernel == "linear":
        offsets = biases - betas @ (vectors**2).sum(axis=1) / 2  # from gaps back to dot products
        return [Fitted(Linear(features, betas @ vectors, offsets, np.zeros(len(cells))), landmarks, summary)]
    used, gammas = betas.any(axis=0), np.array([grid.settings(kernel, cell)[0] for cell in cells])
    summary["support_vectors"] = int(used.sum())
    return [Fitted(Rbf(features, windows[used], betas[:, used], gammas, biases), landmarks, summary)]
