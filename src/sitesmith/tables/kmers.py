"""K-mers as integers: base 4, first letter most significant, so that numeric order is alphabetical order."""

from itertools import product

import numpy as np

from sitesmith.alphabet import N
from sitesmith.jit import kernel

MAX_K = 9


def all_kmers(k: int) -> list[str]:
    return ["".join(letters) for letters in product("ACGT", repeat=k)]


def kmer_letters(k: int) -> np.ndarray:
    """The codes of every k-mer, one row each."""
    return ((np.arange(4**k)[:, None] >> 2 * np.arange(k - 1, -1, -1)) & 3).astype(np.uint8)


def kmer_index(letters: np.ndarray) -> np.ndarray:
    """The index of the k-mer along the last axis."""
    return letters @ 4 ** np.arange(letters.shape[-1] - 1, -1, -1)


def reverse_complement_index(k: int) -> np.ndarray:
    return kmer_index(3 - kmer_letters(k)[:, ::-1])


@kernel
def centred_kmers(codes: np.ndarray, k: int) -> np.ndarray:
    """For each base, the k-mer that describes it (odd k) or the step after it (even k).

    A k-mer that holds an N or runs off an end gets the index 4**k, which stands for the table's mean.
    """
    missing = 1 << 2 * k
    indices = np.empty(len(codes), np.uint32)
    ahead = k // 2
    index = known = 0
    for position in range(len(codes) + ahead):
        code = codes[position] if position < len(codes) else N
        known = known + 1 if code < N else 0
        index = (index << 2 | code & 3) & (missing - 1)
        if position >= ahead:
            indices[position - ahead] = index if known >= k else missing
    return indices
