"""The three-stage grid search over an SVM's two parameters."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from sitesmith.parallel import SERIAL, Workers
from sitesmith.svm.gaps import LINEAR
from sitesmith.svm.measures import average_precision, f_of_decisions
from sitesmith.svm.solver import Solution, Solver
from sitesmith.svm.sparse import Neighbours, solve_sparse

Cell = tuple[float, float]  # exponents of 2: (C+, C-) for the linear kernel, (C, gamma) for RBF

AXES = {"linear": ("log2_c_positive", "log2_c_negative"), "rbf": ("log2_c", "log2_gamma")}
_COARSE = {"linear": (range(-5, 12, 2), range(-5, 12, 2)), "rbf": (range(-5, 16, 2), range(-15, 6, 2))}
_REFINEMENTS = (1.0, 0.5)


@dataclass
class Search:
    """One run: each cell's held-out decision values and its F, with the counts summed over the folds."""

    positive: np.ndarray
    decisions: dict[Cell, np.ndarray] = field(default_factory=dict)
    f: dict[Cell, float] = field(default_factory=dict)

    def best(self) -> Cell:
        """The highest F; among equals, the cell that ranks the examples best."""
        top = max(self.f.values())
        tied = sorted(cell for cell, f in self.f.items() if f == top)
        return max(tied, key=lambda cell: average_precision(self.decisions[cell], self.positive))


def settings(kernel: str, cell: Cell) -> tuple[float, float, float]:
    """A cell's gamma, positive cost and negative cost."""
    first, second = 2.0 ** cell[0], 2.0 ** cell[1]
    return (LINEAR, first, second) if kernel == "linear" else (second, first, first)


def grid_search(
    distances: np.ndarray, positive: np.ndarray, kernel: str, folds: Sequence[np.ndarray], workers: Workers = SERIAL
) -> list[Search]:
    """One search for each assignment of the examples to folds."""
    searches = [Search(positive) for _ in folds]
    neighbours = Neighbours.of(distances) if kernel == "rbf" else None
    for step in (None, *_REFINEMENTS):
        tasks = [
            (run, fold, path)
            for run, search in enumerate(searches)
            for path in _paths(kernel, _cells(kernel, search, step))
            for fold in np.unique(folds[run]).tolist()
        ]
        results = workers.map(_held_out, tasks, distances, positive, kernel, folds, neighbours)
        for (run, fold, path), held_out in zip(tasks, results, strict=True):
            for cell, values in zip(path, held_out, strict=True):
                pooled = searches[run].decisions.setdefault(cell, np.zeros(len(positive), np.float32))
                pooled[folds[run] == fold] = values
        for search in searches:
            search.f |= {
                c: f_of_decisions(values, positive) for c, values in search.decisions.items() if c not in search.f
            }
    return searches


def fit(cell: Cell, distances: np.ndarray, positive: np.ndarray, kernel: str) -> Solution:
    """The SVM of one cell, on all the examples."""
    return _follow([cell], distances, positive, kernel, np.ones(len(positive), bool))[0]


def _cells(kernel: str, search: Search, step: float | None) -> list[Cell]:
    if step is None:
        return [(float(first), float(second)) for first, second in product(*_COARSE[kernel])]
    first, second = search.best()
    around = [(first + i * step, second + j * step) for i, j in product(range(-2, 3), repeat=2)]
    return [cell for cell in around if cell not in search.f]


def _paths(kernel: str, cells: Iterable[Cell]) -> list[list[Cell]]:
    """Cells that share a solver, lowest costs first: those of one gamma, or half of the linear grid."""
    paths, cells = defaultdict(list), sorted(cells, key=lambda cell: (sum(cell), cell))
    for cell in cells:
        middle = cells[len(cells) // 2]
        paths[cell[0] - cell[1] > middle[0] - middle[1] if kernel == "linear" else cell[1]].append(cell)
    return list(paths.values())


def _follow(
    path: list[Cell], distances: np.ndarray, positive: np.ndarray, kernel: str, train: np.ndarray
) -> list[Solution]:
    gamma, *costs = settings(kernel, path[0])
    solver = Solver(distances, positive, train, gamma)
    if kernel == "linear":  # a large cost is reached sooner by way of smaller ones
        for power in range(int(np.log2(max(costs))) // 2, 0, -1):
            solver.solve(costs[0] / 4**power, costs[1] / 4**power)
    return [solver.solve(*settings(kernel, cell)[1:]) for cell in path]


def _held_out(
    task: tuple[int, int, list[Cell]],
    distances: np.ndarray,
    positive: np.ndarray,
    kernel: str,
    folds: Sequence[np.ndarray],
    neighbours: Neighbours | None,
) -> list[np.ndarray]:
    run, fold, path = task
    held = folds[run] == fold
    gamma, solutions = settings(kernel, path[0])[0], None
    if neighbours and neighbours.suffice_for(gamma):
        solutions = solve_sparse(neighbours, positive, ~held, gamma, [settings(kernel, cell)[1] for cell in path])
    return [solution.decisions[held] for solution in solutions or _follow(path, distances, positive, kernel, ~held)]
