"""The DNA that sites are told apart from: a genome, a sample of a large one, or random sequence."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sitesmith.alphabet import N, reverse_complement
from sitesmith.errors import InputError
from sitesmith.io.annotation import Gene
from sitesmith.io.genome import SPACER, Genome
from sitesmith.models.form import known_windows
from sitesmith.scanning.background import composition
from sitesmith.sites.factor import Factor
from sitesmith.tables.kmers import centred_kmers, reverse_complement_index

_WHOLE = 1 << 24  # a larger genome is sampled
_SAMPLE_BLOCKS, _BLOCK = 2048, 2048
_RANDOM = 1 << 20
_FEWEST_NEGATIVES = 10
_PIECE = 5000
_WHOLLY_NONCODING = 50  # a longer decoy, like a real peak, may run on into a gene


@dataclass(frozen=True, eq=False)
class Terrain:
    codes: np.ndarray
    noncoding: np.ndarray
    block_starts: np.ndarray  # on the genome's tape; the blocks are equally long, and each ends in an N
    genome_size: int = 0  # in bases; 0 for random sequence
    repeat_edges: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # on the tape
    controls: "Terrain | None" = None  # the user's own negatives

    @classmethod
    def of(
        cls, genome: Genome | None, genes: Sequence[Gene], seed: int, controls: list[np.ndarray] | None = None
    ) -> "Terrain":
        rng = np.random.default_rng(seed)
        if controls is not None:
            return replace(cls.of(genome, genes, seed), controls=cls._apart(controls, rng))
        if genome is None:
            return cls.random(np.full(4, 0.25), rng)
        starts, size = np.zeros(1, int), genome.size
        if size > _WHOLE:
            starts, size = np.sort(rng.choice(size // _BLOCK, _SAMPLE_BLOCKS, replace=False)) * _BLOCK, _BLOCK
        blocks = np.array([genome.read(start, start + size) for start in starts])
        blocks[:, -1] = N
        terrain = cls(blocks.ravel(), blocks.ravel() < N, starts, int(genome.base_counts.sum()), genome.repeat_edges())
        origins = genome.starts[[genome.index[str(gene.chrom)] for gene in genes]]
        spans = np.array([(gene.start, gene.end) for gene in genes], int).reshape(-1, 2) + origins[:, None]
        _clear(terrain.noncoding, terrain.index(spans))
        return terrain

    @classmethod
    def random(cls, shares: np.ndarray, rng: np.random.Generator) -> "Terrain":
        return cls(rng.choice(4, _RANDOM, p=shares).astype(np.uint8), np.ones(_RANDOM, bool), np.zeros(1, int))

    @classmethod
    def _apart(cls, records: list[np.ndarray], rng: np.random.Generator) -> "Terrain":
        """Records with random bases between them, which serve as flanks but are never background themselves."""
        gap = np.full(2 * SPACER, N + 1, np.uint8)
        codes = np.concatenate([*(part for record in records for part in (gap, record)), gap])
        own, between = codes < N, codes > N
        if not own.any():
            raise InputError("The negatives hold no bases.")
        codes[between] = rng.choice(codes[own], between.sum())
        return cls(codes, own, np.zeros(1, int))

    def split_controls(self, fold: int, folds: int) -> tuple["Terrain", "Terrain"]:
        """The terrain for training and for testing, which share none of the user's negatives."""
        if self.controls is None:
            return self, self
        own = self.controls.noncoding
        pieces = (own & ~np.roll(own, 1)) | (own & (own.cumsum() % _PIECE == 0))
        held = pieces.cumsum() % folds == fold
        training, testing = (replace(self.controls, noncoding=own & part) for part in (~held, held))
        return replace(self, controls=training), replace(self, controls=testing)

    @property
    def sampled(self) -> bool:
        return len(self.block_starts) > 1

    @cached_property
    def tetramers(self) -> np.ndarray:
        """How often each 4-mer occurs on either strand of the background: the controls, or else non-coding DNA."""
        source = self.controls or self
        counts = np.bincount(centred_kmers(source.codes, 4)[source.noncoding], minlength=257)[:256]
        return counts + counts[reverse_complement_index(4)] + 1.0

    @property
    def background(self) -> np.ndarray:
        return composition(self.tetramers.reshape(4, -1).sum(axis=1))

    @cached_property
    def composition(self) -> np.ndarray:
        """Of all the DNA, as a scan's default background is."""
        return composition(np.bincount(self.codes, minlength=N)[:N])

    def positions(self, indices: np.ndarray) -> np.ndarray:
        """The inverse of `index`."""
        block, within = np.divmod(indices, len(self.codes) // len(self.block_starts))
        return self.block_starts[block] + within

    def without(self, factor: Factor) -> "Terrain":
        """The same terrain, in which a factor's sites no longer count as background."""
        free = self.noncoding.copy()
        if self.genome_size:
            spans = np.column_stack([factor.positions, factor.positions + factor.lengths])
            _clear(free, self.index(spans[factor.positions >= 0]))
        return replace(self, noncoding=free)

    def index(self, positions: np.ndarray) -> np.ndarray:
        """Where tape positions fall in `codes`. One that was not sampled falls between two blocks."""
        size = len(self.codes) // len(self.block_starts)
        block = np.maximum(self.block_starts.searchsorted(positions, side="right") - 1, 0)
        return block * size + np.clip(positions - self.block_starts[block], 0, size)

    def starts(self, width: int) -> np.ndarray:
        """The start of each window that lies wholly in the background."""
        starts = known_windows(np.uint8(N) * ~self.noncoding, 0, len(self.codes), width)
        if len(starts) < _FEWEST_NEGATIVES:
            raise InputError(
                f"There are only {len(starts)} windows of {width} bases to learn the background from. "
                "Give the whole genome or more --negatives, or leave out --annotation or --genome."
            )
        return starts

    def windows(self, starts: np.ndarray, width: int, flank: int, reverse: np.ndarray) -> np.ndarray:
        places = starts[:, None] + np.arange(-flank, width + flank)
        windows = np.where(
            (places >= 0) & (places < len(self.codes)), self.codes.take(places, mode="clip"), np.uint8(N)
        )
        return np.where(reverse[:, None], reverse_complement(windows), windows)

    def negatives(self, factor: Factor, width: int, flank: int, count: int, rng: np.random.Generator) -> np.ndarray:
        source = self.controls or self.without(factor)
        starts = source.starts(width)
        starts = rng.choice(starts, min(count, len(starts)), replace=False)
        return source.windows(starts, width, flank, rng.random(len(starts)) < 0.5)

    def decoys(self, factor: Factor, count: int, rng: np.random.Generator, anywhere: bool = False) -> Factor:
        """Random stretches of the background, as long as the factor's sites in turn. `anywhere` allows genes too."""
        source = self.controls or (replace(self, noncoding=self.codes < N) if anywhere else self).without(factor)
        starts = rng.choice(source.starts(min(factor.typical_length, _WHOLLY_NONCODING)), count)
        return source.stretches(starts, np.resize(factor.lengths, count))

    def stretches(self, starts: np.ndarray, lengths: np.ndarray) -> Factor:
        unset = np.full(len(starts), -1)
        positions = self.positions(starts) if self.genome_size else unset
        return Factor("", self.codes, starts, lengths, positions, unset > 0, unset, unset, np.zeros(len(starts)))


def _clear(mask: np.ndarray, spans: np.ndarray) -> None:
    for start, end in spans.tolist():
        mask[start:end] = False
