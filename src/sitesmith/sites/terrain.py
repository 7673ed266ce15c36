"""The DNA that sites are told apart from: a genome, a sample of a large one, or random sequence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sitesmith.alphabet import N, reverse_complement
from sitesmith.errors import InputError
from sitesmith.io.annotation import Gene
from sitesmith.io.genome import Genome
from sitesmith.models.form import known_windows
from sitesmith.scanning.background import composition
from sitesmith.sites.factor import Factor

_WHOLE = 1 << 24  # a larger genome is sampled
_SAMPLE_BLOCKS, _BLOCK = 2048, 2048
_RANDOM = 1 << 20
_FEWEST_NEGATIVES = 100


@dataclass(frozen=True, eq=False)
class Terrain:
    codes: np.ndarray
    noncoding: np.ndarray
    block_starts: np.ndarray  # on the genome's tape; the blocks are equally long, and each ends in an N

    @classmethod
    def of(cls, genome: Genome | None, genes: Sequence[Gene], seed: int) -> "Terrain":
        rng = np.random.default_rng(seed)
        if genome is None:
            return cls(rng.integers(4, size=_RANDOM, dtype=np.uint8), np.ones(_RANDOM, bool), np.zeros(1, int))
        starts, size = np.zeros(1, int), genome.size
        if size > _WHOLE:
            starts, size = np.sort(rng.choice(size // _BLOCK, _SAMPLE_BLOCKS, replace=False)) * _BLOCK, _BLOCK
        blocks = np.array([genome.read(start, start + size) for start in starts])
        blocks[:, -1] = N
        terrain = cls(blocks.ravel(), blocks.ravel() < N, starts)
        origins = genome.starts[[genome.index[str(gene.chrom)] for gene in genes]]
        spans = np.array([(gene.start, gene.end) for gene in genes], int).reshape(-1, 2) + origins[:, None]
        _clear(terrain.noncoding, terrain.index(spans))
        return terrain

    @cached_property
    def background(self) -> np.ndarray:
        """The base composition of the non-coding DNA."""
        return composition(np.bincount(self.codes[self.noncoding], minlength=4))

    def index(self, positions: np.ndarray) -> np.ndarray:
        """Where tape positions fall in `codes`. One that was not sampled falls between two blocks."""
        size = len(self.codes) // len(self.block_starts)
        block = np.maximum(self.block_starts.searchsorted(positions, side="right") - 1, 0)
        return block * size + np.clip(positions - self.block_starts[block], 0, size)

    def starts(self, width: int, avoiding: Factor | None = None) -> np.ndarray:
        """The start of each non-coding window that touches none of a factor's sites."""
        free = self.noncoding.copy()
        if avoiding is not None:
            spans = np.column_stack([avoiding.positions, avoiding.positions + avoiding.lengths])
            _clear(free, self.index(spans[avoiding.positions >= 0]))
        starts = known_windows(np.uint8(N) * ~free, 0, len(free), width)
        if len(starts) < _FEWEST_NEGATIVES:
            raise InputError(
                f"The genome has only {len(starts)} non-coding windows of {width} bases to learn the background from. "
                "Give the whole genome, or leave out --annotation or --genome."
            )
        return starts

    def windows(self, starts: np.ndarray, width: int, flank: int, reverse: np.ndarray) -> np.ndarray:
        places = starts[:, None] + np.arange(-flank, width + flank)
        windows = np.where(
            (places >= 0) & (places < len(self.codes)), self.codes.take(places, mode="clip"), np.uint8(N)
        )
        return np.where(reverse[:, None], reverse_complement(windows), windows)

    def negatives(self, factor: Factor, width: int, flank: int, count: int, rng: np.random.Generator) -> np.ndarray:
        starts = self.starts(width, factor)
        starts = rng.choice(starts, min(count, len(starts)), replace=False)
        return self.windows(starts, width, flank, rng.random(len(starts)) < 0.5)


def _clear(mask: np.ndarray, spans: np.ndarray) -> None:
    for start, end in spans.tolist():
        mask[start:end] = False
