"""How well a classifier did."""

import numpy as np


def f_measure(true_positives: np.ndarray | int, called: np.ndarray | int, positives: int) -> np.ndarray:
    """The harmonic mean of precision and recall."""
    return 2 * np.asarray(true_positives) / np.maximum(np.asarray(called) + positives, 1)


def f_of_decisions(decisions: np.ndarray, positive: np.ndarray) -> float:
    called = decisions > 0
    return float(f_measure(int((called & positive).sum()), int(called.sum()), int(positive.sum())))


def average_precision(scores: np.ndarray, positive: np.ndarray) -> float:
    """The mean of the precision at each positive's score. Ties count against the positive."""
    found, everything = np.sort(scores[positive]), np.sort(scores)
    return float(np.mean((len(found) - found.searchsorted(found)) / (len(scores) - everything.searchsorted(found))))


def roc_auc(scores: np.ndarray, positive: np.ndarray) -> float:
    """The chance that a positive outscores a negative, with ties counted as half."""
    others, found = np.sort(scores[~positive]), scores[positive]
    return float(np.mean(others.searchsorted(found) + others.searchsorted(found, side="right")) / (2 * len(others)))


def best_cutoff(scores: np.ndarray, positive: np.ndarray) -> float:
    """The cutoff with the best F for `scores > cutoff`, midway between two scores."""
    levels, level = np.unique(-scores, return_inverse=True)
    f = f_measure(np.bincount(level, positive).cumsum(), np.bincount(level).cumsum(), int(positive.sum()))
    best = int(f.argmax())
    return float(-(levels[best] + np.append(levels, levels[-1] + 1)[best + 1]) / 2)


def measures_of(decisions: np.ndarray, positive: np.ndarray) -> dict[str, float]:
    found = positive[decisions > 0]
    return {
        "f": f_of_decisions(decisions, positive),
        "precision": float(found.sum() / max(len(found), 1)),
        "recall": float(found.sum() / positive.sum()),
        "average_precision": average_precision(decisions, positive),
        "roc_auc": roc_auc(decisions, positive),
    }
