"""A column's base frequencies from few counts, under a mixture of Dirichlet priors.

Columns of real sites are of a few kinds: like the background, nearly fixed, leaning to one base, or shared by two.
Weighing those kinds flattens columns that only look informative by chance and sharpens those that are conserved.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import gammaln, softmax

# For each kind: the bases that it may favour, their pseudocount, the others' pseudocount, and its share of columns.
_ONE_BASE = [(base,) for base in range(4)]
_KINDS: list[tuple[Sequence[tuple[int, ...]], float, float, float]] = [
    ([()], 0.0, 7.5, 0.35),
    (_ONE_BASE, 6.0, 0.35, 0.25),
    (_ONE_BASE, 5.0, 1.6, 0.2),
    (list(combinations(range(4), 2)), 3.5, 0.5, 0.2),
]
_FLANK_DOUBT = 2.5  # log-odds in favour of the background, outside the site
_INDEPENDENCE = 0.8  # aligned sites agree more than independent samples would


def frequencies(counts: np.ndarray, background: np.ndarray, in_flank: np.ndarray) -> np.ndarray:
    priors = np.array(
        [
            np.where(np.isin(range(4), bases), high, 4 * low * background)
            for sets, high, low, _ in _KINDS
            for bases in sets
        ]
    )
    shares = np.array([share / len(sets) for sets, _, _, share in _KINDS for _ in sets])
    posteriors = _INDEPENDENCE * counts[:, None] + priors
    evidence = _log_beta(posteriors) - _log_beta(priors) + np.log(shares)
    evidence[:, 0] += _FLANK_DOUBT * in_flank
    return np.einsum("ck,ckb->cb", softmax(evidence, axis=1), posteriors / posteriors.sum(axis=2, keepdims=True))


def _log_beta(pseudocounts: np.ndarray) -> np.ndarray:
    return gammaln(pseudocounts).sum(axis=-1) - gammaln(pseudocounts.sum(axis=-1))
