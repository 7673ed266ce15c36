"""Fis's whole grid search, with 3 folds and 10,000 negatives, beside scikit-learn on the same cells and folds.

scikit-learn's time is estimated from a systematic sample of the cells, each fitted on one fold and stopped if it
passes a time limit, which can only flatter it. F is compared on the best cell, with all three folds.
"""

import multiprocessing
import resource
import sys
import warnings

import numpy as np
from common import regulondb, require_data, row, timed
from sklearn.svm import SVC, LinearSVC
from threadpoolctl import threadpool_limits

from sitesmith.models.features import flank_of
from sitesmith.parallel import SERIAL, start_workers
from sitesmith.sites.methods import tables_for
from sitesmith.sites.published import examples, random_folds, scaled_features
from sitesmith.sites.recipe import Settings
from sitesmith.svm.gaps import squared_distances
from sitesmith.svm.grid import grid_search, settings
from sitesmith.svm.measures import f_of_decisions
from sitesmith.svm.solver import TOLERANCE

SAMPLED_CELLS = int(sys.argv[1]) if len(sys.argv) > 1 else 8
LIMIT_SECONDS = 15


def peer(name, kernel, cell):
    gamma, positive_cost, negative_cost = settings(kernel, cell)
    shared = {"C": 1.0, "class_weight": {1: positive_cost, 0: negative_cost}, "tol": TOLERANCE}
    if name == "LinearSVC":
        return LinearSVC(loss="hinge", max_iter=10**7, random_state=0, **shared)
    return SVC(kernel=kernel, gamma=gamma or "scale", cache_size=1000, **shared)


def held_out(estimator, vectors, positive, held):
    return estimator.fit(vectors[~held], positive[~held].astype(int)).decision_function(vectors[held])


def limited_time(*arguments):
    process = multiprocessing.get_context("fork").Process(target=held_out, args=arguments)
    seconds, _ = timed(lambda: (process.start(), process.join(LIMIT_SECONDS)))
    process.kill()
    return seconds


def main():
    require_data()
    warnings.simplefilter("ignore")
    [fis], terrain, _ = regulondb("Fis")
    options = Settings("svm-pmm", tables_for("svm-pmm", None))
    windows, positive = examples(fis, terrain, options, flank_of(options.tables))
    vectors = scaled_features(windows, positive, options, selected=False).transform(windows)
    folds = random_folds(positive, 3, np.random.default_rng(0))
    print(f"{len(vectors):,} examples of {vectors.shape[1]} features")

    def search(kernel, workers=SERIAL, examples=slice(None)):
        distances = squared_distances(vectors[examples], workers)
        return grid_search(distances, positive[examples], kernel, [folds[examples]], workers)[0]

    search("linear", examples=slice(0, 600, 2))  # load the compiled kernels
    row("Kernel", "Cells", "sitesmith s", "Two threads s", "Peak GB", "Peer", "Peer s", "Speed-up", "F", "Peer's F")
    for kernel, peers in [("rbf", ["SVC"]), ("linear", ["SVC", "LinearSVC"])]:
        seconds, found = timed(lambda kernel=kernel: search(kernel))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        with start_workers(2) as workers:
            two, _ = timed(lambda kernel=kernel: search(kernel, workers))
        cells, best = sorted(found.f), found.best()
        sample = [cells[int((index + 0.5) * len(cells) / SAMPLED_CELLS)] for index in range(SAMPLED_CELLS)]
        for name in peers:
            times = [limited_time(peer(name, kernel, cell), vectors, positive, folds == 0) for cell in sample]
            decisions = np.empty(len(positive))
            for fold in range(3):
                decisions[folds == fold] = held_out(peer(name, kernel, best), vectors, positive, folds == fold)
            total, f = 3 * len(cells) * np.mean(times), f_of_decisions(decisions, positive)
            row(kernel, len(cells), seconds, two, peak, name, round(total), total / seconds, found.f[best], f)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
