"""From the frames of many simulations to strand-symmetric tables with standard errors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sitesmith.alphabet import encode
from sitesmith.errors import InputError, listing
from sitesmith.parallel.workers import Arrays
from sitesmith.physics.geometry import GROOVES, OTHER_STRAND_SIGNS, PAIR_PARAMETERS, STEP_PARAMETERS
from sitesmith.physics.pooling import pooled
from sitesmith.physics.recipe import END_PAIRS
from sitesmith.tables.kmers import all_kmers, kmer_index, reverse_complement_index
from sitesmith.tables.table import Table

# A pair has come apart when N1 and N3 are further than this, in Å; bonded, they are 2.9 Å apart.
LONGEST_BOND = 4.0
# A k-mer seen in few places borrows this many degrees of freedom for its variance from all the others.
_BORROWED = 8


class Shape(NamedTuple):
    k: int
    columns: tuple[str, ...]
    signs: np.ndarray  # on the other strand
    unmeasured: int  # places at each end of a summary's array that are too near the duplex's end


SHAPES = {
    "pair": Shape(3, PAIR_PARAMETERS, OTHER_STRAND_SIGNS, END_PAIRS),
    "step": Shape(4, STEP_PARAMETERS, OTHER_STRAND_SIGNS, END_PAIRS),
    "groove": Shape(4, GROOVES, np.ones(2), 0),
}


class Sightings(NamedTuple):
    """One row for each place in a duplex, read along the strand on which its k-mer sorts first."""

    kmers: np.ndarray
    means: np.ndarray
    frames_used: int
    frames_left_out: int


def settled(summaries: Sequence[Arrays], settling_frames: int) -> Arrays:
    """The settled frames of one duplex in each of its solvents, as one run."""
    frames = {
        name: np.concatenate([summary[name][settling_frames:] for summary in summaries]) for name in [*SHAPES, "gap"]
    }
    return frames | {"sequence": summaries[0]["sequence"]}


def shape_table(name: str, runs: Sequence[Arrays], pooling: bool, provenance: dict[str, Any]) -> Table:
    """Frames of one run are correlated, so the error comes from the spread between sightings of a k-mer.

    It is the error before pooling: a pooled value's own would take the pooling's model on trust.
    """
    shape = SHAPES[name]
    seen = sightings(name, runs)
    partner = reverse_complement_index(shape.k)
    distinct = np.flatnonzero(np.arange(len(partner)) <= partner)
    belongs = seen.kmers == distinct[:, None]
    counts = belongs.sum(axis=1, keepdims=True)
    if not counts.all():
        lost = listing(all_kmers(shape.k)[kmer] for kmer in distinct[counts[:, 0] == 0])
        raise InputError(f"The pairs of {lost} came apart in every frame. Add --replicas, or try another --solvent.")

    means = belongs @ seen.means / counts
    squares = belongs @ (seen.means - belongs.T @ means) ** 2
    common = squares.sum(axis=0) / max(1, (counts - 1).sum())
    errors = np.sqrt((squares + _BORROWED * common) / (counts - 1 + _BORROWED) / counts)
    for column, sign in enumerate(shape.signs if pooling else []):
        # What changes sign on the other strand is zero for a palindrome, and tells nothing of other k-mers.
        free = (distinct != partner[distinct]) | (sign > 0)
        at = free, column
        means[at] = pooled(shape.k, distinct[free], means[at], errors[at], sign)

    rows = np.searchsorted(distinct, np.minimum(np.arange(len(partner)), partner))
    flips = np.sign(partner - np.arange(len(partner)))[:, None]
    values = means[rows] * np.where(shape.signs < 0, flips, 1) + 0.0
    tally = {"frames_used": seen.frames_used, "frames_left_out": seen.frames_left_out}
    return Table(name, shape.columns, values, provenance | tally, errors[rows])


def sightings(name: str, runs: Sequence[Arrays]) -> Sightings:
    """A frame counts for a place only while every pair of its k-mer holds."""
    shape, inner = SHAPES[name], slice(END_PAIRS - 1, 1 - END_PAIRS)
    kmers, totals, paired = [], [], []
    for run in runs:
        letters = encode(run["sequence"].tobytes().decode())[inner]
        kmers.append(kmer_index(sliding_window_view(letters, shape.k)))
        holds = run["gap"][:, inner] < LONGEST_BOND
        paired.append(np.min(sliding_window_view(holds, shape.k, axis=1), axis=2))
        values = run[name][:, shape.unmeasured :][:, : len(kmers[-1])].astype(float)
        totals.append(np.where(paired[-1][..., None], values, 0).sum(axis=0))
    frames = np.concatenate([usable.sum(axis=0) for usable in paired])
    left_out = sum(np.count_nonzero(~usable) for usable in paired)
    forward, means = np.concatenate(kmers)[frames > 0], np.concatenate(totals)[frames > 0] / frames[frames > 0, None]
    reverse = reverse_complement_index(shape.k)[forward]
    means[reverse < forward] *= shape.signs
    return Sightings(np.minimum(forward, reverse), means, int(frames.sum()), int(left_out))
