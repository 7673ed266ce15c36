"""Where to start looking: the words of the sequences whose near-matches are commoner in them than in negatives."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sitesmith.alphabet import N, reverse_complement
from sitesmith.jit import kernel
from sitesmith.simd import count_bits

_NEGATIVES = 150
_COMPARISONS = 3e8  # for each length of word
_EFFECT = 2.0  # how many standard deviations a real site is taken to add to a sequence's best match


def best_seeds(
    codes: np.ndarray, negatives: np.ndarray, length: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """Up to `count` words, as rows of codes, no two of which are near-copies."""
    negatives = negatives[:_NEGATIVES]
    windows = sliding_window_view(codes, length, axis=1)
    source, start = np.nonzero((windows < N).all(axis=2))
    most = max(200, int(_COMPARISONS / (2 * (codes.size + negatives.size))))
    drawn = rng.permutation(len(source))[:most]
    source, words = source[drawn], windows[source[drawn], start[drawn]]
    chance, found = (
        _best_matches(_packed(words), _strands(some, length)).astype(np.float32) for some in (negatives, codes)
    )
    z = (found - chance.mean(axis=1, keepdims=True)) / np.maximum(chance.std(axis=1, keepdims=True), 0.5)
    # A cap on each sequence's say keeps a few copies of a repeat from outvoting many weaker sites.
    evidence = np.logaddexp(0, _EFFECT * np.minimum(z, 4) - _EFFECT**2 / 2)
    evidence[np.arange(len(words)), source] = 0
    seeds: list[np.ndarray] = []
    for word in words[np.argsort(-evidence.sum(axis=1), kind="stable")[: 50 * count]]:
        if len(seeds) < count and not any(_alike(word, seed) for seed in seeds):
            seeds.append(word)
    return np.array(seeds, np.uint8).reshape(-1, length)


def _alike(word: np.ndarray, other: np.ndarray) -> bool:
    shifted = sliding_window_view(np.pad(other, len(word) // 3, constant_values=N), len(word))
    return max((shifted == strand).sum(axis=1).max() for strand in (word, reverse_complement(word))) >= 0.7 * len(word)


def _packed(words: np.ndarray) -> np.ndarray:
    """One bit a base, set for its letter, so that matches are a count of shared bits. Words have up to 16 bases."""
    bits = np.array([1, 2, 4, 8, 0], np.uint64)
    packed = np.zeros(words.shape[:-1], np.uint64)
    for position in range(words.shape[-1]):
        packed |= bits[words[..., position]] << np.uint64(4 * position)
    return packed


def _strands(codes: np.ndarray, length: int) -> np.ndarray:
    return np.hstack(
        [_packed(sliding_window_view(some, length, axis=1)) for some in (codes, reverse_complement(codes))]
    )


@kernel
def _best_matches(words: np.ndarray, windows: np.ndarray) -> np.ndarray:
    matches = np.empty((len(words), len(windows)), np.int8)
    for sequence in range(len(windows)):
        own = windows[sequence]
        for index in range(len(words)):
            word, most = words[index], np.int32(0)
            for start in range(len(own)):
                most = max(most, np.int32(count_bits(word & own[start])))
            matches[index, sequence] = most
    return matches
