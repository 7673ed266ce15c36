"""What peaks are compared with, and what in them must not be mistaken for a motif."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.spatial import KDTree

from sitesmith.alphabet import N, reverse_complement
from sitesmith.sites.factor import Factor
from sitesmith.sites.terrain import Terrain
from sitesmith.tables.kmers import centred_kmers

_FEWEST_NEGATIVES, _CANDIDATES = 500, 20_000
_REPEAT_WORD, _REPEAT_COPIES, _SHORTEST_REPEAT = 13, 5, 27


def matched_negatives(peaks: Factor, codes: np.ndarray, terrain: Terrain, rng: np.random.Generator) -> np.ndarray:
    """For each peak in turn, one of the background windows most like it in GC and repeats, cut to its length."""
    length, models = codes.shape[1], np.resize(np.arange(len(codes)), max(len(codes), _FEWEST_NEGATIVES))
    if terrain.controls:
        own = terrain.controls
        spans = np.flatnonzero(np.diff(own.noncoding, prepend=False, append=False)).reshape(-1, 2).tolist()
        pieces = np.array(
            [(at, end) for start, end in spans for at in range(start, max(start + 1, end - length + 1), length)]
        )
        starts, ends = pieces[np.resize(rng.permutation(len(pieces)), len(models))].T
        places = starts[:, None] + np.arange(length)
        # A negative shorter than the peaks is filled up with random bases, so that it has as many chances to match.
        chosen = np.where(
            places < ends[:, None], own.codes.take(places, mode="clip"), rng.choice(own.codes, places.shape)
        )
    elif not terrain.genome_size:  # with no genome, each peak's own bases in another order
        chosen = codes[models]
        order = np.argsort(rng.random(chosen.shape) + (chosen == N), axis=1)
        chosen[chosen < N] = np.take_along_axis(chosen, order, axis=1)[
            np.arange(length) < (chosen < N).sum(axis=1)[:, None]
        ]
    else:
        decoys = terrain.decoys(replace(peaks, lengths=np.full(len(peaks), length)), _CANDIDATES, rng, anywhere=True)
        pool = decoys.windows(length)
        tree = KDTree(_composition(pool, decoys, terrain))
        nearest = tree.query(_composition(codes, peaks, terrain)[models], 50)[1]
        chosen = pool[nearest[np.arange(len(models)), rng.integers(50, size=len(models))]]
    return np.where(codes[models] == N, np.uint8(N), chosen)


def _composition(codes: np.ndarray, places: Factor, terrain: Terrain) -> np.ndarray:
    gc = np.isin(codes, (1, 2)).sum(axis=1) / (codes < N).sum(axis=1).clip(1)
    probes = places.positions[:, None] + (places.lengths[:, None] * np.linspace(0.025, 0.975, 20)).astype(int)
    repeats = (terrain.repeat_edges.searchsorted(probes, side="right") % 2).mean(axis=1) * (places.positions >= 0)
    return np.column_stack([gc, repeats / 5])  # a difference in GC matters more


def without_repeats(codes: np.ndarray, peaks: Factor, terrain: Terrain) -> np.ndarray:
    """N in place of stretches, longer than a site, whose words recur in the genome outside the peaks.

    A family of repeats, such as REP or Alu, is far more alike than any factor's sites, and would win every search.
    """
    elsewhere = replace(terrain, noncoding=terrain.codes < N).without(peaks).noncoding
    words = np.sort(centred_kmers(terrain.codes, _REPEAT_WORD)[elsewhere])
    words = words[: words.searchsorted(4**_REPEAT_WORD)]
    twice = words[1:][words[1:] == words[:-1]]  # a word of n copies is here n - 1 times

    def copies(strand: np.ndarray) -> np.ndarray:
        own = centred_kmers(np.pad(strand, [(0, 0), (0, 1)], constant_values=N).ravel(), _REPEAT_WORD)
        more = twice.searchsorted(own, side="right") - twice.searchsorted(own)
        return (more + (more > 0)).reshape(len(strand), -1)[:, :-1]

    common = copies(codes) + copies(reverse_complement(codes))[:, ::-1] >= _REPEAT_COPIES
    covered = minimum_filter1d(maximum_filter1d(common, _REPEAT_WORD), _SHORTEST_REPEAT, mode="constant")
    return np.where(maximum_filter1d(covered, _SHORTEST_REPEAT + 10), np.uint8(N), codes)
