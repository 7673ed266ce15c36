"""Let similar k-mers share their evidence, as far as the simulations themselves show that they are alike.

The true values are taken for a Gaussian process over k-mers, whose few parameters maximise the likelihood of the
measured means. A precise mean stays where it is, so pooling fades away as simulations grow longer.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize

from sitesmith.tables.kmers import kmer_letters, reverse_complement_index


def pooled(k: int, kmers: np.ndarray, means: np.ndarray, errors: np.ndarray, sign: int) -> np.ndarray:
    """The posterior means. `kmers` has one of each pair; `sign` relates it to the other."""
    if not errors.all():
        return means
    centre, spread = means.mean() if sign > 0 else 0.0, means.std()
    values, noise = (means - centre) / spread, np.diag((errors / spread) ** 2)
    same_strand, other_strand = (
        _differences(k, kmers, others) for others in (kmers, reverse_complement_index(k)[kmers])
    )

    def prior(logarithms: np.ndarray) -> np.ndarray:
        variance, *costs = np.exp(logarithms)
        return variance * (np.exp(-same_strand @ costs) + sign * np.exp(-other_strand @ costs))

    def surprise(logarithms: np.ndarray) -> float:
        factor = cho_factor(prior(logarithms) + noise)
        return values @ cho_solve(factor, values) / 2 + np.log(np.diag(factor[0])).sum()

    covariance = prior(minimize(surprise, np.full(5, -1.0), method="L-BFGS-B", bounds=[(-7, 4)] * 5).x)
    return centre + spread * covariance @ cho_solve(cho_factor(covariance + noise), values)


def _differences(k: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each two k-mers: changes of letter, and between purine and pyrimidine, in the flanks and in the middle."""
    ours, theirs = kmer_letters(k)[first, None], kmer_letters(k)[second]
    changes = np.stack([ours != theirs, ours % 2 != theirs % 2], axis=-1)
    return np.concatenate([changes[:, :, [0, -1]].sum(axis=2), changes[:, :, 1:-1].sum(axis=2)], axis=-1).astype(float)
