"""Soft alignment: each sequence spreads its weight over starts and strands, judged by the other sequences' matrix.

Leaving a sequence out of the matrix that places it keeps a few sites from merely confirming their own first guess, and
makes the likelihood an honest basis for choosing between widths and symmetries.
"""

from dataclasses import dataclass

import numpy as np

from sitesmith.alphabet import N
from sitesmith.jit import vector_kernel

_PSEUDOCOUNT = 4.0
MIRROR_WEIGHT = 0.8  # of a palindrome's other half


@dataclass
class Alignment:
    codes: np.ndarray  # (sequences, starts + width - 1)
    log_prior: np.ndarray  # (sequences, 2 strands, starts), with any correction to the background folded in
    posterior: np.ndarray  # the same shape; it sums to less than 1 as far as a sequence may hold no site
    column_weights: np.ndarray
    background: np.ndarray
    palindrome: bool = False
    log_absent: float = -np.inf

    def __post_init__(self) -> None:
        self._own = _own_counts(self.codes, self.posterior, len(self.column_weights))

    @property
    def counts(self) -> np.ndarray:
        counts = self._own.sum(axis=0)
        return counts + self.palindrome * MIRROR_WEIGHT * counts[::-1, ::-1]

    def sweep(self, sharpness: float = 1.0) -> None:
        """Place each sequence anew, in turn. Below 1, `sharpness` keeps more doubt than the likelihood would."""
        self._run(sharpness, True)

    def log_likelihood(self) -> float:
        """Against the background, with each sequence left out."""
        return self._run(1.0, False)

    def _run(self, sharpness: float, update: bool) -> float:
        model = self.column_weights * sharpness, self.background, self.palindrome * MIRROR_WEIGHT
        return _sweep(self.codes, self.log_prior, self.log_absent, *model, self.posterior, self._own, update)


@vector_kernel
def _count(codes: np.ndarray, posterior: np.ndarray, counts: np.ndarray) -> None:
    width = len(counts)
    for column in range(width):
        for base in range(4):
            counts[column, base] = 0
    for strand in range(2):
        for start in range(posterior.shape[1]):
            weight = posterior[strand, start]
            if weight > 1e-4:
                for column in range(width):
                    code = np.int64(codes[start + column])
                    if code < N and strand:
                        counts[width - 1 - column, 3 - code] += weight
                    elif code < N:
                        counts[column, code] += weight


@vector_kernel
def _own_counts(codes: np.ndarray, posterior: np.ndarray, width: int) -> np.ndarray:
    own = np.empty((len(codes), width, 4))
    for sequence in range(len(codes)):
        _count(codes[sequence], posterior[sequence], own[sequence])
    return own


@vector_kernel
def _sweep(
    codes: np.ndarray,
    log_prior: np.ndarray,
    log_absent: float,
    column_weights: np.ndarray,
    background: np.ndarray,
    mirror: float,
    posterior: np.ndarray,
    own: np.ndarray,
    update: bool,
) -> float:
    sequences, width, _ = own.shape
    starts, likelihood = log_prior.shape[2], 0.0
    counts, matrix, scores = np.zeros((width, 4)), np.zeros((2, width, N + 1)), np.empty((2, starts))
    for sequence in range(sequences):
        _add(counts, own[sequence], 1.0)
    for sequence in range(sequences):
        _add(counts, own[sequence], -1.0)
        for column in range(width):
            total = _PSEUDOCOUNT
            for base in range(4):
                total += counts[column, base] + mirror * counts[width - 1 - column, 3 - base]
            for base in range(4):
                count = counts[column, base] + mirror * counts[width - 1 - column, 3 - base]
                odds = column_weights[column] * np.log((count / background[base] + _PSEUDOCOUNT) / total)
                matrix[0, column, base] = matrix[1, width - 1 - column, 3 - base] = odds
        best, letters = log_absent, codes[sequence]
        for start in range(starts):
            forward, reverse = log_prior[sequence, 0, start], log_prior[sequence, 1, start]
            for column in range(width):
                forward += matrix[0, column, letters[np.uintp(start + column)]]
                reverse += matrix[1, column, letters[np.uintp(start + column)]]
            scores[0, start], scores[1, start], best = forward, reverse, max(best, forward, reverse)
        total = np.exp(log_absent - best)
        for strand in range(2):
            for start in range(starts):
                excess = scores[strand, start] - best
                scores[strand, start] = np.exp(excess) if excess > -15 else 0.0
                total += scores[strand, start]
        likelihood += best + np.log(total)
        if update:
            for strand in range(2):
                for start in range(starts):
                    posterior[sequence, strand, start] = scores[strand, start] / total
            _count(letters, posterior[sequence], own[sequence])
        _add(counts, own[sequence], 1.0)
    return likelihood


@vector_kernel
def _add(counts: np.ndarray, more: np.ndarray, sign: float) -> None:
    for column in range(len(counts)):
        for base in range(4):
            counts[column, base] += sign * more[column, base]
