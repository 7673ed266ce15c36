import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.svm import SVC

from sitesmith.parallel import start_workers
from sitesmith.svm import grid, measures
from sitesmith.svm.gaps import squared_distances
from sitesmith.svm.solver import Solver
from sitesmith.svm.sparse import Neighbours, solve_sparse

TIGHT = 1e-5


def problem(dimensions=60, count=400, shift=0.25):
    rng = np.random.default_rng(0)
    positive = np.arange(count) < count // 10
    vectors = rng.uniform(-1, 1, (count, dimensions)) + shift * positive[:, None]
    vectors[-1] = vectors[-2] + 0.01  # overlapping windows are near-copies
    return vectors, positive, np.arange(count) % 3 > 0


def reference(kernel, cell, vectors, positive, train):
    gamma, positive_cost, negative_cost = grid.settings(kernel, cell)
    svc = SVC(kernel=kernel, gamma=gamma or 1.0, C=1, class_weight={1: positive_cost, 0: negative_cost}, tol=TIGHT)
    return svc.fit(vectors[train], positive[train].astype(int)).decision_function(vectors)


@pytest.mark.parametrize(
    ("kernel", "cell"),
    [("linear", cell) for cell in [(-5, -5), (11, -5), (-5, 11), (11, 11), (2, -2)]]
    + [("rbf", cell) for cell in [(-5, -15), (15, -15), (-5, 5), (15, 5), (3, -5), (1, -2)]],
)
def test_decision_values_are_scikit_learns_in_the_middle_and_the_far_corners(kernel, cell):
    vectors, positive, train = problem()
    gamma, *costs = grid.settings(kernel, cell)
    expected = reference(kernel, cell, vectors, positive, train)
    for tolerance, within in [(1e-3, 1e-2), (TIGHT, 2e-3)]:
        solution = Solver(squared_distances(vectors), positive, train, gamma, tolerance).solve(*costs)
        np.testing.assert_allclose(solution.decisions, expected, atol=within, rtol=within)
        assert abs(solution.beta.sum()) < 1e-6 * max(costs)
        assert not solution.beta[~train].any()


def test_overlapping_classes_at_a_large_cost_meet_the_optimality_conditions():
    """Few dimensions make this the case that SMO alone cannot finish."""
    vectors, positive, train = problem(dimensions=12, shift=0.4)
    vectors = np.round(2 * vectors)
    solution = Solver(squared_distances(vectors), positive, train, 0.0).solve(2048, 512)
    weights = solution.beta @ vectors
    decisions = vectors @ weights + solution.bias - solution.beta @ (vectors**2).sum(axis=1) / 2
    margins, bound = np.where(positive, 1, -1) * decisions, np.where(positive, 2048, 512)
    assert margins[train & (np.abs(solution.beta) < bound)].min() > 1 - 2e-3
    assert margins[solution.beta != 0].max() < 1 + 2e-3


@pytest.mark.parametrize("log2_gamma", [1, 5])
def test_the_sparse_solver_agrees_too(log2_gamma):
    vectors, positive, train = problem()
    neighbours = Neighbours.of(squared_distances(vectors))
    assert neighbours.suffice_for(2.0**log2_gamma)
    solutions = solve_sparse(neighbours, positive, train, 2.0**log2_gamma, [2.0**-5, 1.0, 2.0**15])
    for log2_cost, solution in zip([-5, 0, 15], solutions, strict=True):
        expected = reference("rbf", (log2_cost, log2_gamma), vectors, positive, train)
        np.testing.assert_allclose(solution.decisions, expected, atol=2e-3)


@pytest.mark.parametrize(("kernel", "coarse"), [("linear", 81), ("rbf", 121)])
def test_every_cell_of_a_search_is_the_plain_cross_validation(kernel, coarse):
    vectors, positive, _ = problem(count=150)
    folds = np.arange(150) % 3
    [search] = grid.grid_search(squared_distances(vectors), positive, kernel, [folds])
    assert coarse + 16 <= len(search.f) <= coarse + 48
    assert {value % 1 for cell in search.f for value in cell} == {0, 0.5}
    for cell, decisions in search.decisions.items():
        expected = np.choose(folds, [reference(kernel, cell, vectors, positive, folds != fold) for fold in range(3)])
        np.testing.assert_allclose(decisions, expected, atol=2e-2, err_msg=str(cell))
        assert search.f[cell] == pytest.approx(metrics.f1_score(positive, decisions > 0))
    assert search.f[search.best()] == max(search.f.values())


def test_distances_do_not_depend_on_the_workers():
    vectors = np.random.default_rng(0).normal(size=(1100, 30))
    with start_workers(1) as one, start_workers(3) as three:
        distances = squared_distances(vectors, one)
        assert np.array_equal(distances, squared_distances(vectors, three))
    np.testing.assert_allclose(distances, cdist(vectors, vectors, "sqeuclidean"), rtol=3e-6)


def test_measures_are_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    positive = rng.random(300) < 0.2
    scores = np.round(rng.normal(size=300) + positive, 1) - 0.75
    assert measures.measures_of(scores, positive) == pytest.approx(
        {
            "f": metrics.f1_score(positive, scores > 0),
            "precision": metrics.precision_score(positive, scores > 0),
            "recall": metrics.recall_score(positive, scores > 0),
            "average_precision": metrics.average_precision_score(positive, scores),
            "roc_auc": metrics.roc_auc_score(positive, scores),
        }
    )
    best = max(metrics.f1_score(positive, scores >= level) for level in scores)
    assert metrics.f1_score(positive, scores > measures.best_cutoff(scores, positive)) == pytest.approx(best)
