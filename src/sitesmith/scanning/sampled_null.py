"""Any model's score distribution on random DNA, far into the tail, by subset simulation (Au and Beck 2001).

Plain sampling finds the top tenth of scores. Markov chains that mutate those windows, and keep a mutation only if the
window stays in that tenth, then sample the tenth itself; and so on, each stage ten times rarer than the last.
"""

import numpy as np

from sitesmith.models.form import Form, Scorer, end_to_end
from sitesmith.parallel import Workers

SMALLEST_PVALUE = 1e-10
_REPLICAS = 4
_PLAIN_SAMPLES = 8000
_CHAINS, _DEEP_CHAINS, _DEEP = 400, 100, 1e-7
_STEPS = 24
_KEPT = 0.1
_MOST_STAGES = 20


class SampledNull:
    """A score's level counts the sampled scores above it. Its p-value is that of the next sampled score down."""

    def __init__(self, form: Form, scorer: Scorer, background: np.ndarray, seed: int, workers: Workers) -> None:
        seeds = [(seed, replica) for replica in range(_REPLICAS)]
        replicas = workers.map(_simulate, seeds, scorer, form.width, form.flank, background)
        scores, weights = map(np.concatenate, zip(*replicas, strict=True))
        self._negated, level = np.unique(-scores, return_inverse=True)
        self._pvalues = np.append(np.bincount(level, weights / _REPLICAS).cumsum().clip(SMALLEST_PVALUE, 1), 1.0)

    def levels(self, scores: np.ndarray) -> np.ndarray:
        return self._negated.searchsorted(-scores).astype(np.int32)

    def pvalues(self, levels: np.ndarray) -> np.ndarray:
        return self._pvalues[levels]

    def threshold(self, pvalue: float) -> float:
        """The lowest score whose p-value is at most `pvalue`; infinite if there is none."""
        passing = self._pvalues.searchsorted(pvalue, side="right")
        return float(np.concatenate([[np.inf], -self._negated, [-np.inf]])[passing])


def _simulate(
    seed: tuple[int, int], scorer: Scorer, width: int, flank: int, background: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Scores, each with the share of all random windows that it stands for."""
    rng = np.random.default_rng(seed)
    length, edges = width + 2 * flank, background.cumsum()[:-1]

    def draw(*shape: int) -> np.ndarray:
        return edges.searchsorted(rng.random(shape)).astype(np.uint8)

    windows = draw(_PLAIN_SAMPLES, length)
    scores = scorer.scores(*end_to_end(windows, flank))
    mass, mutations = 1.0, length / 4
    found, weights = [], []
    for _ in range(_MOST_STAGES):
        floor = np.quantile(scores, 1 - _KEPT, method="lower")
        above = scores > floor
        if mass < 20 * SMALLEST_PVALUE or not above.any():
            break
        found.append(scores[~above])
        weights.append(np.full(len(found[-1]), mass / len(scores)))
        mass *= above.mean()

        chains = _CHAINS if mass > _DEEP else _DEEP_CHAINS
        parents = np.resize(rng.permutation(np.flatnonzero(above)), chains)
        current, current_scores = windows[parents], scores[parents]
        windows, scores = np.empty((_STEPS, chains, length), np.uint8), np.empty((_STEPS, chains))
        for step in range(_STEPS):
            proposed, count = current.copy(), max(1, round(mutations))
            proposed[np.arange(chains)[:, None], rng.integers(length, size=(chains, count))] = draw(chains, count)
            proposed_scores = scorer.scores(*end_to_end(proposed, flank), floor)
            stays = proposed_scores > floor
            current[stays], current_scores[stays] = proposed[stays], proposed_scores[stays]
            windows[step], scores[step] = current, current_scores
            mutations = min(max(mutations * np.exp(stays.mean() - 0.4), 1), length)  # aim to accept two in five
        windows, scores = windows.reshape(-1, length), scores.ravel()
    return np.concatenate([*found, scores]), np.concatenate([*weights, np.full(len(scores), mass / len(scores))])
