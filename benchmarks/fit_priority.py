"""Fit the constants of `priority` on RegulonDB 6.3, and measure recovery with the weights fitted on other factors."""

import numpy as np
from common import regulondb, require_data, row
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from sitesmith.scanning import priority
from sitesmith.sites.methods import DEFAULT_METHOD, tables_for
from sitesmith.sites.profile.estimate import estimate
from sitesmith.sites.recipe import Settings
from sitesmith.sites.recovery import findable, matches, rank_noncoding, ranking_pvalues, recovery

TERMS = list(priority.WEIGHTS)
RIDGE = 0.2
GROUPS = 5


def held_out_rankings(factor, terrain, genes):
    """For each fold: the ranked hits, their terms, and the held-out sites."""
    settings = Settings(DEFAULT_METHOD, tables_for(DEFAULT_METHOD, None))
    folds = factor.folds(3, settings.rng(factor, "priority"))
    for fold in range(3) if folds.max() == 2 else []:
        training, wanted = factor.subset(folds != fold), findable(factor.subset(folds == fold), terrain)
        if len(wanted):
            form = estimate(training, terrain, settings).form
            ranking = rank_noncoding(form, form.scorer(), terrain, training.centres)
            evidence = genes.around(ranking.centres), ranking_pvalues(form, form.scorer(), ranking, terrain)
            context = priority.learn_context(training.centres, genes)
            terms = priority.Evidence.of(genes).terms(factor.name, context, ranking.centres, *evidence)
            yield ranking.centres, np.column_stack([terms[name] for name in TERMS]), wanted


def fit(folds, used):
    """Each true hit competes with all the false ones of its fold, and each fold counts alike."""

    def loss(weights):
        total, gradient = RIDGE * weights @ weights, 2 * RIDGE * weights
        for true, false, sites in lists:
            odds = np.exp(false @ weights)
            lost = 1 / (1 + np.exp(true @ weights) / odds.sum())
            total -= np.log1p(-lost.clip(max=1 - 1e-12)).sum() / sites
            gradient += lost @ (odds @ false / odds.sum() - true) / sites
        return total, gradient

    marked = [(matches(centres, wanted), terms * used, len(wanted)) for centres, terms, wanted in folds]
    lists = [(terms[true], terms[~true], sites) for true, terms, sites in marked]
    return minimize(loss, 0.5 * used, jac=True, method="L-BFGS-B").x


def cross_validated(by_factor, used):
    values = []
    for group in range(GROUPS):
        weights = fit([fold for i, folds in enumerate(by_factor) if i % GROUPS != group for fold in folds], used)
        for folds in by_factor[group::GROUPS]:
            values.append(np.mean([recovery(centres, terms @ weights, wanted) for centres, terms, wanted in folds]))
    return float(np.mean(values))


def main():
    require_data()
    factors, terrain, genes = regulondb()
    factors = [factor for factor in factors if len(factor) >= 5]
    shares = [np.divide(priority.learn_context(f.centres, genes)["places"], len(f)) for f in factors]
    priority.PLACE_SHARES = (0.95 * np.mean(shares, axis=0) + 0.05 / priority.PLACES).round(3)  # none may be zero
    by_factor = [folds for factor in factors if (folds := list(held_out_rankings(factor, terrain, genes)))]
    weights = fit([fold for folds in by_factor for fold in folds], np.ones(len(TERMS)))
    print("PLACE_SHARES =", priority.PLACE_SHARES.tolist())
    print("WEIGHTS =", dict(zip(TERMS, weights.round(2).tolist(), strict=True)))
    for count in (1, 2, 4, 6, 8):
        row("+ " + ", ".join(TERMS[:count][-2:]), cross_validated(by_factor, 1.0 * (np.arange(len(TERMS)) < count)))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
