"""From roughly aligned sites to a linear model."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from sitesmith.alphabet import reverse_complement
from sitesmith.models.additive import Linear
from sitesmith.models.features import Features
from sitesmith.sites.factor import Factor
from sitesmith.sites.profile.alignment import MIRROR_WEIGHT, Alignment
from sitesmith.sites.profile.columns import frequencies
from sitesmith.sites.recipe import Settings
from sitesmith.sites.terrain import Terrain
from sitesmith.tables.kmers import MAX_K, centred_kmers, kmer_letters
from sitesmith.tables.table import LETTERS, Table

SLACK = 3  # how far from its given centre a site is looked for, when it is scored
_MOST_SHIFT, _TYPICAL_SHIFT, _UNSHIFTED = 5, 1.5, 0.3
_SMALLEST_CORE = 14  # a shorter site is often half of one
_FLANK, _FLANK_WEIGHT = 3, 0.5
_SWEEPS, _SHARPNESS = 5, 0.8
_TEMPERATURE = 5.0  # for averaging over symmetries
_PAIR_WEIGHT, _PAIR_PSEUDOCOUNT = 0.5, 3.0
_COMMON_WORD_WEIGHT = 0.4
_SHAPE_WEIGHT, _SHAPE_PSEUDOCOUNT = 1.0, 10.0

_CONTEXT = MAX_K // 2
_PAIRS = Table("pairs", tuple(a + b for a in "ACGT" for b in "ACGT"), np.eye(16))
_IUPAC = np.array(list("NACMGRSVTWYHKDBN"))


class Profile(NamedTuple):
    form: Linear
    frequencies: np.ndarray  # of the bases over the site and its margins
    palindrome: bool
    shifts: np.ndarray  # of each site, to where the model places it

    def consensus(self) -> str:
        """The site in capitals, with what is conserved beside it in lower case."""
        common = self.frequencies > np.maximum(0.3, self.frequencies.max(axis=1, keepdims=True) / 2)
        clear = (self.frequencies * common).sum(axis=1) > 0.28 + 0.22 * common.sum(axis=1)
        text, margin = "".join(_IUPAC[(common @ (1 << np.arange(4))) * clear]), self.form.margin
        return text[:margin].lstrip("N").lower() + text[margin:-margin] + text[-margin:].rstrip("N").lower()


def align(factor: Factor, core: int, background: np.ndarray, palindrome: bool) -> Alignment:
    shifts = np.arange(-_MOST_SHIFT, _MOST_SHIFT + 1)
    # A site of unusual length is less sure of its centre.
    spread = np.hypot(_TYPICAL_SHIFT, (factor.lengths - factor.typical_length) / 2)[:, None]
    prior = np.exp(-np.abs(shifts) / spread)
    prior = (1 - _UNSHIFTED) * prior / prior.sum(axis=1, keepdims=True) + _UNSHIFTED * (shifts == 0)
    as_given = np.zeros((len(factor), 2, len(shifts)))
    as_given[:, 0, _MOST_SHIFT] = 1
    weights = np.pad(np.ones(core), _FLANK, constant_values=_FLANK_WEIGHT)
    codes = factor.windows(len(weights) + 2 * _MOST_SHIFT)
    alignment = Alignment(
        codes, np.log(np.stack([prior, prior], axis=1) / 2), as_given, weights, background, palindrome
    )
    for _ in range(_SWEEPS):
        alignment.sweep(_SHARPNESS)
    return alignment


def alignments(factor: Factor, terrain: Terrain, settings: Settings) -> tuple[list[Alignment], np.ndarray]:
    """Under each symmetry that is allowed, the best first, with their log-likelihoods."""
    width = settings.width or factor.typical_length
    core = settings.width or max(width, _SMALLEST_CORE)
    like_site = core + (core - width) % 2
    options = [] if settings.symmetry == "palindrome" else [(like_site, False)]
    if settings.symmetry != "none":  # a palindrome's centre is a base or lies between two
        options += [(size, True) for size in ([core] if settings.width else [core, core + 1])]
    found = [align(factor, size, terrain.background, palindrome) for size, palindrome in options]
    likelihoods = np.array([alignment.log_likelihood() for alignment in found])
    order = np.argsort(-likelihoods, kind="stable")
    return [found[index] for index in order], likelihoods[order]


def estimate(factor: Factor, terrain: Terrain, settings: Settings) -> Profile:
    found, likelihoods = alignments(factor, terrain, settings)
    best, background = found[0], terrain.background
    tables = (LETTERS, _PAIRS, _common_words(terrain), *settings.tables)
    shares = softmax(likelihoods / _TEMPERATURE)
    in_flank = best.column_weights < 1
    each = [_weights(*_aligned_sites(factor, one, best), in_flank, background, settings.tables) for one in found]
    weights = np.tensordot(shares, each, 1)

    span = len(best.column_weights)
    width = settings.width or factor.typical_length - (span - factor.typical_length) % 2
    features = Features.unscaled(tables, span)
    vector = weights[features.factors != 0] / np.log(2)
    centred = np.concatenate([np.zeros(4 + 16 + 1), *(table.values.mean(axis=0) for table in settings.tables)])
    bias = -(centred * features.spread(vector)).sum()
    form = Linear(features, vector[None], np.array([bias]), np.zeros(1), (span - width) // 2)
    shifts = best.posterior.sum(axis=1).argmax(axis=1) - _MOST_SHIFT
    return Profile(form, frequencies(best.counts, background, in_flank), best.palindrome, shifts)


def _common_words(terrain: Terrain) -> Table:
    """How much likelier each 4-mer's last base is after the three before it than it is anywhere, in the background."""
    counts = terrain.tetramers.reshape(64, 4)
    return Table(
        "background",
        ("common",),
        np.log(counts / counts.sum(axis=1, keepdims=True) / terrain.background).reshape(-1, 1),
    )


def _aligned_sites(factor: Factor, alignment: Alignment, frame: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """Every likely placement of every site with its weight, shifted and turned as a whole to line up with `frame`."""
    own, span = len(alignment.column_weights), len(frame.column_weights)
    room = _MOST_SHIFT + _CONTEXT + 1
    site, strand, start = np.nonzero(alignment.posterior > 0.02)
    weights = alignment.posterior[site, strand, start]
    windows = factor.subset(site).windows(own + 2 * room, start - _MOST_SHIFT, strand == 1)
    if alignment.palindrome:  # both readings count alike, so that the model is the same on both strands
        windows = np.concatenate([windows, reverse_complement(windows)])
        weights = np.tile(weights, 2) * (1 + MIRROR_WEIGHT) / 2
    target = frame.counts / frame.counts.sum(axis=1, keepdims=True).clip(1e-9) - frame.background
    offsets = [room] if alignment is frame else range(_CONTEXT, own + 2 * room - span - _CONTEXT + 1)
    options = [(reading, offset) for reading in (windows, reverse_complement(windows)) for offset in offsets]
    counts = {id(reading): _kmer_counts(reading, weights, 1) for reading, _ in options[:: len(offsets)]}
    reading, offset = max(
        options, key=lambda option: (counts[id(option[0])][option[1] :][:span] * target).sum().round(9)
    )
    return reading[:, offset - _CONTEXT : offset + span + _CONTEXT], weights


def _kmer_counts(windows: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """The weighted count of each k-mer at each position."""
    kinds, length = 4**k + 1, windows.shape[1]
    cells = centred_kmers(windows.ravel(), k).reshape(windows.shape) + kinds * np.arange(length)
    return np.bincount(cells.ravel(), np.repeat(weights, length), kinds * length).reshape(length, kinds)[:, :-1]


def _weights(
    windows: np.ndarray, weights: np.ndarray, in_flank: np.ndarray, background: np.ndarray, shapes: tuple[Table, ...]
) -> np.ndarray:
    """For each position, in nats: letters, then what neighbours, common words and shape add to them."""
    letters = _kmer_counts(windows, weights, 1)
    pairs = _kmer_counts(windows, weights, 2)[_CONTEXT:-_CONTEXT].reshape(-1, 4, 4)
    totals = pairs.sum(axis=(1, 2), keepdims=True).clip(1e-9)
    independent = pairs.sum(axis=2, keepdims=True) * pairs.sum(axis=1, keepdims=True) / totals
    common = np.full((len(in_flank), 1), -_COMMON_WORD_WEIGHT)
    common[0] = common[-2:] = 0  # these 4-mers reach past the ends
    return np.hstack(
        [
            np.log(frequencies(letters[_CONTEXT:-_CONTEXT], background, in_flank) / background),
            _PAIR_WEIGHT * np.log((pairs + _PAIR_PSEUDOCOUNT) / (independent + _PAIR_PSEUDOCOUNT)).reshape(-1, 16),
            common,
            *(
                _shape_weights(windows, weights, letters, table) / sum(len(t.columns) for t in shapes)
                for table in shapes
            ),
        ]
    )


def _shape_weights(windows: np.ndarray, weights: np.ndarray, letters: np.ndarray, table: Table) -> np.ndarray:
    """How far each feature's mean lies from what the letters alone would give, shrunk, over its variance."""
    k, sites = table.k, letters.sum(axis=1, keepdims=True)
    shares = (letters + 1e-9) / (sites + 4e-9)
    expected = np.prod(
        [np.roll(shares, (k - 1) // 2 - at, axis=0)[:, bases] for at, bases in enumerate(kmer_letters(k).T)], axis=0
    )
    counts = _kmer_counts(windows, weights, k)
    excess = (counts - counts.sum(axis=1, keepdims=True) * expected) @ table.values
    variance = np.maximum(table.values.var(axis=0), np.finfo(float).tiny)
    return (_SHAPE_WEIGHT * excess / (sites + _SHAPE_PSEUDOCOUNT) / variance * (np.ptp(table.values, axis=0) > 0))[
        _CONTEXT:-_CONTEXT
    ]
