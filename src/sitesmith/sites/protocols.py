"""The measures of one method on one factor, under each protocol."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sitesmith.models.form import Scorer
from sitesmith.models.model import Model
from sitesmith.parallel import Workers
from sitesmith.scanning.genes import GeneMap
from sitesmith.scanning.priority import Evidence
from sitesmith.sites.factor import Factor
from sitesmith.sites.methods import METHODS
from sitesmith.sites.recipe import Settings
from sitesmith.sites.recovery import findable, rank_noncoding, ranking_pvalues, recovery
from sitesmith.sites.scoring import site_scores
from sitesmith.sites.terrain import Terrain
from sitesmith.sites.training import train_factor
from sitesmith.svm.measures import average_precision, measures_of, roc_auc

MEASURES = ("f", "precision", "recall", "average_precision", "roc_auc", "recovery", "recovery_priority")
_MOTIF_SLACK = 2
_LONGEST_SITE = 100  # recovery matches centres, which says nothing for longer regions


def nested(
    factor: Factor, terrain: Terrain, genes: GeneMap | None, settings: Settings, workers: Workers
) -> tuple[dict[str, float], Model | None]:
    """The measures and the last model. Each model is trained without its fold's loci and negatives."""
    runs, seconds, model = [], [], None
    for run in range(settings.runs):
        decisions, positive, recoveries = [], [], []
        for model, training, held, decoys, elapsed in held_out_models(factor, terrain, genes, settings, run, workers):
            seconds.append(elapsed)
            scorer = model.form.scorer()
            decisions.append(_decisions(model, scorer, held, decoys))
            positive.append(np.arange(len(decisions[-1])) < len(held))
            recoveries.append(_recoveries(model, scorer, training.centres, held, terrain, genes))
        if decisions:
            runs.append(measures_of(np.concatenate(decisions), np.concatenate(positive)) | _mean(recoveries))
    return _mean(runs) | ({"seconds": float(np.mean(seconds))} if seconds else {}), model


def held_out_models(
    factor: Factor, terrain: Terrain, genes: GeneMap | None, settings: Settings, run: int, workers: Workers
) -> Iterator[tuple[Model, Factor, Factor, Factor, float]]:
    """For each fold: the model, its training sites, the held-out sites and negatives, and the time it took."""
    rng = settings.rng(factor, f"outer folds {run}")
    folds = factor.folds(settings.folds, rng)
    if factor.loci().max() < 2:
        return
    inner = replace(settings, runs=1, seed=int(rng.integers(1 << 31)))
    for fold in np.unique(folds).tolist():
        training, held = factor.subset(folds != fold), factor.subset(folds == fold)
        for_training, for_testing = terrain.split_controls(fold, folds.max() + 1)
        decoys = for_testing.without(training).decoys(held, settings.negative_count // (folds.max() + 1), rng)
        # Long decoys would cover the whole background; their middles are enough to keep the two sets apart.
        unseen = for_training.without(decoys.narrowed(decoys.lengths // 2, 1))
        start = time.perf_counter()
        model = train_factor(training, unseen, genes, inner, workers)[0]
        yield model, training, held, decoys, time.perf_counter() - start


def paper(
    factor: Factor, terrain: Terrain, genes: GeneMap | None, settings: Settings, workers: Workers
) -> tuple[dict[str, float], Model | None]:
    """As published: the width of the longest site, and the best cell's own cross-validation, on random folds."""
    settings = replace(settings, width=settings.width or int(factor.lengths.max()))
    start = time.perf_counter()
    model = train_factor(factor, terrain, genes, settings, workers)[0]
    seconds = (time.perf_counter() - start) / settings.runs
    runs = [{name: run[name] for name in MEASURES if name in run} for run in model.summary.get("runs", [])]
    return _mean(runs) | {"seconds": seconds}, model


def saved_model(
    model: Model, sites: Factor, decoys: Factor, terrain: Terrain, genes: GeneMap | None
) -> dict[str, float]:
    """A finished model on sites that the user vouches for."""
    scorer = model.form.scorer()
    decisions = _decisions(model, scorer, sites, decoys)
    positive = np.arange(len(decisions)) < len(sites)
    measures = {"average_precision": average_precision(decisions, positive), "roc_auc": roc_auc(decisions, positive)}
    if len(model.form.cutoffs):
        measures = measures_of(decisions, positive)
    return measures | _recoveries(model, scorer, np.zeros(0, int), sites, terrain, genes)


def _decisions(model: Model, scorer: Scorer, sites: Factor, decoys: Factor) -> np.ndarray:
    form, slack = model.form, METHODS[model.method].slack if model.kind == "sites" else _MOTIF_SLACK
    if slack is None and sites.typical_length > 2 * form.width:
        slack = 0  # these are regions, to be searched
    scores = [site_scores(form, scorer, sites, slack), site_scores(form, scorer, decoys, slack, like=sites)]
    return np.concatenate(scores) - (form.cutoffs.mean() if len(form.cutoffs) else 0)


def _recoveries(
    model: Model, scorer: Scorer, training: np.ndarray, held: Factor, terrain: Terrain, genes: GeneMap | None
) -> dict[str, float]:
    if terrain.sampled or held.typical_length > _LONGEST_SITE or not len(wanted := findable(held, terrain)):
        return {}
    ranking = rank_noncoding(model.form, scorer, terrain, training)
    measures = {"recovery": recovery(*ranking, wanted)}
    if genes is not None:
        pvalues = ranking_pvalues(model.form, scorer, ranking, terrain)
        evidence = model.name, model.summary.get("context", {}), ranking.centres, genes.around(ranking.centres), pvalues
        measures["recovery_priority"] = recovery(ranking.centres, Evidence.of(genes).priority(*evidence), wanted)
    return measures


def _mean(rows: list[dict[str, float]]) -> dict[str, float]:
    names = {name for row in rows for name in row}
    return {name: float(np.mean([row[name] for row in rows if name in row])) for name in sorted(names)}
