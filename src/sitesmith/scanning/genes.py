"""Which genes a site may regulate: those that begin on either side of it, and the runs that follow them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sitesmith.io.annotation import Gene
from sitesmith.io.genome import Genome

NO_GENE = -1
OPERON_GAP = 100  # genes on one strand that are closer than this are taken to share a transcript
INTO_GENE = 100  # a site this far past a gene's start can still regulate it
_THROUGH_GENES = 400  # and so can one this far before it, inside another gene


class Surroundings(NamedTuple):
    """For each position, the leftward gene on its left and the rightward gene on its right, if they face away."""

    genes: np.ndarray  # (positions, 2), or NO_GENE
    distances: np.ndarray  # (positions, 2): bases upstream of the gene's start; negative inside it
    within: np.ndarray  # the gene that the position lies in, or NO_GENE


class GeneMap:
    """Genes on a genome's tape."""

    def __init__(self, genes: Sequence[Gene], genome: Genome) -> None:
        self.genes = genes
        self._record_starts, self._record_lengths, self._circular = genome.starts, genome.lengths, genome.circular
        self._records = np.array([genome.index[str(gene.chrom)] for gene in genes])
        self.starts, self.ends = np.array([(gene.start, gene.end) for gene in genes]).T + genome.starts[self._records]
        self._reverse = np.array([gene.reverse for gene in genes])
        self._stranded = np.array([gene.stranded for gene in genes])
        self._reach = np.maximum.accumulate(self.ends)
        self._furthest = np.maximum.accumulate(np.where(self.ends == self._reach, np.arange(len(genes)), 0))
        joined = (
            (self._reverse[1:] == self._reverse[:-1])
            & (self._records[1:] == self._records[:-1])
            & (self.starts[1:] - self.ends[:-1] < OPERON_GAP)
        )
        self._runs = np.append(0, (~joined).cumsum())

    def run_from(self, gene: int) -> range:
        """A gene and those that follow it closely on its strand, in the order of transcription."""
        if self._reverse[gene]:
            return range(gene, int(self._runs.searchsorted(self._runs[gene])) - 1, -1)
        return range(gene, int(self._runs.searchsorted(self._runs[gene], side="right")))

    def _record_of(self, positions: np.ndarray) -> np.ndarray:
        return self._record_starts.searchsorted(positions, side="right") - 1

    def near(self, chosen: np.ndarray, positions: np.ndarray, distance: int) -> np.ndarray:
        """Whether the middle of a chosen gene lies within `distance` of each position, on the same record."""
        middles, record = np.sort(self.starts[chosen] + self.ends[chosen]) // 2, self._record_of(positions)
        first, last = self._record_starts[record], (self._record_starts + self._record_lengths)[record]
        return middles.searchsorted(np.minimum(positions + distance, last)) > middles.searchsorted(
            np.maximum(positions - distance, first)
        )

    def around(self, positions: np.ndarray) -> Surroundings:
        record = self._record_of(positions)
        last = np.maximum(self.starts.searchsorted(positions, side="right") - 1, 0)
        inside = (self.starts[last] <= positions) & (positions < self._reach[last])
        # The free stretch around each position: from the last gene's end to the next one's start.
        gap_start = np.where(self.starts[last] <= positions, self._reach[last], -np.inf)
        gap_end = np.append(self.starts, np.inf)[self.starts.searchsorted(positions, side="right")]
        genes, distances = np.full((len(positions), 2), NO_GENE), np.zeros((len(positions), 2), int)
        for side, sign in enumerate((-1, 1)):
            own = np.flatnonzero((self._reverse == (sign < 0)) & self._stranded)
            if not len(own):
                continue
            # Mirrored for leftward genes, so that "next" and "upstream" mean the same on both sides.
            first_bases = -(self.ends[own] - 1) if sign < 0 else self.starts[own]
            order = np.argsort(first_bases, kind="stable")
            own, first_bases, here = own[order], first_bases[order], sign * positions
            wrap = self._record_lengths[record] * self._circular[record]
            edge = self._record_starts[record] if sign > 0 else -(self._record_starts[record] + wrap)
            # Each candidate replaces the one before: across a circular origin, the next gene, one that has just begun.
            begun = first_bases.searchsorted(here, side="right")
            for index, turn in [(first_bases.searchsorted(edge), wrap), (begun, 0), (begun - 1, 0)]:
                gene, first_base = own.take(index, mode="clip"), first_bases.take(index, mode="clip")
                distance = first_base - (here - turn)
                next_door = (self.ends[gene] == gap_start) if sign < 0 else (self.starts[gene] == gap_end)
                valid = (self._records[gene] == record) & (distance >= -INTO_GENE)
                valid &= (distance <= _THROUGH_GENES) | (next_door & ~inside)
                valid &= (distance > 0) | ((self.starts[gene] <= positions) & (positions < self.ends[gene]))
                genes[valid, side], distances[valid, side] = gene[valid], distance[valid]
        return Surroundings(genes, distances, np.where(inside, self._furthest[last], NO_GENE))
