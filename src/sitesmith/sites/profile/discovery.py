"""Find the motif that most of a set of sequences share, allowing that some hold no site."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sitesmith.alphabet import N, reverse_complement
from sitesmith.sites.profile.alignment import Alignment
from sitesmith.sites.profile.columns import frequencies
from sitesmith.sites.profile.seeds import best_seeds
from sitesmith.tables.kmers import centred_kmers

_SPAN = 24  # columns that are aligned; the width is cut from these
_SEED_LENGTHS, _SEEDS_A_LENGTH = (8, 16), 6
_TRIAL_SEQUENCES, _TRIAL_SWEEPS, _FINALISTS, _FINAL_SWEEPS = 300, 5, 3, 8
_FEWEST_STRONG = 80
_EDGE_WEIGHT = 0.4  # most sites are narrower than the span, and noise in its outer columns misplaces them
_INFORMATIVE = 0.12  # bits that a column must give, on average, to be part of the site
_NARROWEST = 6


class Motif(NamedTuple):
    """A motif, and its best place in each sequence."""

    log_odds: np.ndarray  # (width, 4)
    starts: np.ndarray
    reverse: np.ndarray
    chances: np.ndarray  # that the sequence holds a site at all
    log_likelihood: float


class _Field:
    """The sequences to search, padded so that a site may lie at their very ends."""

    def __init__(self, codes: np.ndarray, negatives: np.ndarray, span: int, centred: bool) -> None:
        self.span, self.pad, self.centred = span, (span - _NARROWEST) // 2, centred
        self.codes = np.pad(codes, [(0, 0), (self.pad, self.pad)], constant_values=N)
        # The background is a Markov chain of both sets, so that plain composition and simple repeats explain nothing.
        both = np.concatenate([codes, negatives[: max(2 * len(codes), 500)]])
        counts = sum(
            np.bincount(centred_kmers(s.ravel(), 3), minlength=65)[:64] for s in (both, reverse_complement(both))
        )
        counts = np.reshape(counts, (16, 4)) + 5.0
        self.background = counts.sum(axis=0) / counts.sum()
        common = np.append(np.log(counts / counts.sum(axis=1, keepdims=True) / self.background), 0)
        by_base = common[centred_kmers(self.codes.ravel(), 3)].reshape(self.codes.shape)
        self.correction = -_window_sums(by_base, span - 2)[:, 1:-1]
        middle = (span - _NARROWEST) // 2
        self.allowed = (
            _window_sums(self.codes < N, _NARROWEST)[:, middle : middle + self.correction.shape[1]] == _NARROWEST
        )

    def prior(self, rows: int, share: float, profile: np.ndarray | float = 1.0) -> np.ndarray:
        places = self.allowed[:rows] * profile
        with np.errstate(divide="ignore"):
            prior = np.log(share * places / (2 * places.sum(axis=1, keepdims=True)).clip(1e-9)) + self.correction[:rows]
        return np.stack([prior, prior], axis=1)

    def start_from(self, matrix: np.ndarray, rows: int, palindrome: bool) -> Alignment:
        """An alignment that puts each sequence where a matrix of log-odds likes it."""
        scores = self.prior(rows, 0.5) + window_scores(matrix, self.codes[:rows])
        weights = np.exp(scores - np.maximum(scores.max(axis=(1, 2), keepdims=True), -30))
        posterior = weights / weights.sum(axis=(1, 2), keepdims=True).clip(1e-9)
        prior, weights = self.prior(rows, 0.5), np.pad(np.ones(self.span - 6), 3, constant_values=_EDGE_WEIGHT)
        return Alignment(self.codes[:rows], prior, posterior, weights, self.background, palindrome, np.log(0.5))

    def refine(self, alignment: Alignment, sweeps: int) -> float:
        rows = len(alignment.codes)
        for _ in range(sweeps):
            alignment.sweep()
            share, profile = float(alignment.posterior.sum() + 1) / (rows + 2), np.ones(1)
            if self.centred:  # sites gather near summits, by as much as these do
                counts = alignment.posterior.sum(axis=(0, 1)) / self.allowed[:rows].mean(axis=0).clip(0.2)
                profile = gaussian_filter1d(counts + counts[::-1], len(counts) / 20) + 10 / len(counts)
            alignment.log_prior, alignment.log_absent = self.prior(rows, share, profile), np.log1p(-share)
        return alignment.log_likelihood()

    def log_odds(self, alignment: Alignment) -> np.ndarray:
        return np.log(frequencies(alignment.counts, self.background, np.zeros(self.span)) / self.background)


def _window_sums(values: np.ndarray, width: int) -> np.ndarray:
    so_far = np.pad(values.cumsum(axis=1), [(0, 0), (1, 0)])
    return so_far[:, width:] - so_far[:, :-width]


def window_scores(matrix: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """(sequences, 2 strands, starts), with N scoring nothing."""
    starts = codes.shape[1] - len(matrix) + 1
    strands = np.pad([matrix, matrix[::-1, ::-1]], [(0, 0), (0, 0), (0, 1)]).astype(np.float32)
    used = [column for column in range(len(matrix)) if strands[:, column].any()] or [0]
    return np.stack([sum(weights[c].take(codes[:, c : c + starts]) for c in used) for weights in strands], axis=1)


def discover(
    codes: np.ndarray,
    negatives: np.ndarray,
    width: int | None,
    symmetry: str,
    centred: bool,
    ranked: bool,
    rng: np.random.Generator,
) -> Motif | None:
    """If `ranked`, the strongest sequences come first. None if they have no word to start from."""
    field = _Field(codes, negatives, max(_SPAN, (width or 0) + 4) // 2 * 2, centred)
    # Weak peaks are often artefacts with words of their own, so the strongest third choose the motif.
    rows, trials = min(len(codes), _TRIAL_SEQUENCES, max(_FEWEST_STRONG, len(codes) // 3) if ranked else len(codes)), []
    for length in _SEED_LENGTHS:
        for seed in (
            best_seeds(codes[:rows], negatives, length, _SEEDS_A_LENGTH, rng) if length <= codes.shape[1] else []
        ):
            matrix = np.zeros((field.span, 4))
            matrix[(field.span - length) // 2 + np.arange(length), seed] = 20 / length**0.9
            alignment = field.start_from(matrix, rows, False)
            trials.append((field.refine(alignment, _TRIAL_SWEEPS), field.log_odds(alignment)))
    if not trials:
        return None
    trials.sort(key=lambda trial: -trial[0])
    odd = _Field(codes, negatives, field.span + 1, centred)
    finals = []
    for _, matrix in trials[:_FINALISTS]:
        options = [] if symmetry == "palindrome" else [(field, _recentred(matrix, _centre(matrix), field.span), False)]
        if symmetry != "none":
            axis = _mirror_axis(matrix)
            own = odd if axis % 2 else field
            options.append((own, _recentred(matrix, axis, own.span), True))
        for own, start, palindrome in options:
            alignment = own.start_from(start, rows, palindrome)
            finals.append((own.refine(alignment, _TRIAL_SWEEPS), own, own.log_odds(alignment), palindrome))
    _, field, matrix, palindrome = max(finals, key=lambda final: final[0])
    alignment = field.start_from(matrix, len(codes), palindrome)
    likelihood = field.refine(alignment, _FINAL_SWEEPS)

    matrix = field.log_odds(alignment)
    first, last = _informative_columns(matrix, field.background, width)
    strand, start = np.divmod(alignment.posterior.reshape(len(codes), -1).argmax(axis=1), alignment.posterior.shape[2])
    starts = start - field.pad + np.where(strand == 1, field.span - last, first)
    return Motif(matrix[first:last], starts, strand == 1, alignment.posterior.sum(axis=(1, 2)), likelihood)


def _information(matrix: np.ndarray, background: np.ndarray) -> np.ndarray:
    return (np.exp(matrix) * background * matrix).sum(axis=1) / np.log(2)


def _centre(matrix: np.ndarray) -> int:
    """Twice the position of the middle of the informative columns."""
    first, last = _informative_columns(matrix, np.full(4, 0.25), None)
    return first + last


def _mirror_axis(matrix: np.ndarray) -> int:
    """Twice the position about which the matrix is most like its reverse complement."""
    odds = np.expm1(matrix)
    return 1 + int(np.argmax(sum(np.convolve(odds[:, base], odds[:, 3 - base]) for base in range(4))))


def _recentred(matrix: np.ndarray, twice_centre: int, span: int) -> np.ndarray:
    first = (twice_centre - span) // 2
    return np.pad(matrix, [(span, span), (0, 0)])[span + first : 2 * span + first]


def _informative_columns(matrix: np.ndarray, background: np.ndarray, width: int | None) -> tuple[int, int]:
    so_far = np.append(0, np.cumsum(_information(matrix, background) - _INFORMATIVE))
    widths = [width] if width else range(_NARROWEST, len(matrix) + 1)
    spans = [(first, first + size) for size in widths for first in range(len(matrix) - size + 1)]
    return max(spans, key=lambda span: so_far[span[1]] - so_far[span[0]])
