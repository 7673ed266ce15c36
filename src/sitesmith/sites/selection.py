"""Feature selection by mutual information with the label."""

import numpy as np
from scipy.special import rel_entr

from sitesmith.jit import kernel

_BINS = 20
_KEPT_INFORMATION = 0.9


def mutual_information(features: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """In bits, for each column of values in [-1, 1]."""
    joint = _histograms(features, positive) / len(positive)
    independent = joint.sum(axis=0, keepdims=True) * joint.sum(axis=2, keepdims=True)
    return rel_entr(joint, independent).sum(axis=(0, 2)) / np.log(2)


def select(features: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """A mask of the fewest features that hold 90% of the information."""
    information = mutual_information(features, positive)
    order = np.argsort(-information, kind="stable")
    count = information[order].cumsum().searchsorted(_KEPT_INFORMATION * information.sum()) + 1
    return np.isin(np.arange(len(order)), order[:count])


@kernel
def _histograms(features: np.ndarray, positive: np.ndarray) -> np.ndarray:
    counts = np.zeros((2, features.shape[1], _BINS))
    for example in range(len(features)):
        for feature in range(features.shape[1]):
            slot = int((features[example, feature] + 1) * (_BINS // 2))
            counts[int(positive[example]), feature, min(max(slot, 0), _BINS - 1)] += 1
    return counts
