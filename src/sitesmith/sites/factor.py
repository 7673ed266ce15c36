"""One factor's sites, each with the sequence around it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sitesmith.alphabet import reverse_complement
from sitesmith.io.genome import MAX_WIDTH, SPACER

MARGIN = MAX_WIDTH + 4 * SPACER
_LOCUS = 100
_COPY_SHIFT, _COPY_OVERLAP = 5, 16


class Placed(NamedTuple):
    context: np.ndarray  # the site as read on its own strand, with MARGIN bases or Ns on each side
    position: int  # of its leftmost base on the genome's tape, or -1
    reverse: bool
    record: int = -1
    summit: int = -1  # from the start of the site
    signal: float = 0.0


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    codes: np.ndarray  # all the contexts, end to end
    offsets: np.ndarray  # where each site begins in `codes`
    lengths: np.ndarray
    positions: np.ndarray
    reverse: np.ndarray
    records: np.ndarray
    summits: np.ndarray
    signals: np.ndarray

    @classmethod
    def of(cls, name: str, sites: Sequence[Placed]) -> "Factor":
        contexts, *rest = zip(*sites, strict=True)
        spans = np.array([len(context) for context in contexts])
        offsets = spans.cumsum() - spans + MARGIN
        return cls(name, np.concatenate(contexts), offsets, spans - 2 * MARGIN, *map(np.array, rest))

    def __len__(self) -> int:
        return len(self.offsets)

    @property
    def typical_length(self) -> int:
        return int(np.sort(self.lengths)[len(self) // 2])

    @property
    def centres(self) -> np.ndarray:
        """On the genome's tape, of the sites that were placed."""
        return (self.positions + self.lengths // 2)[self.positions >= 0]

    def loci(self) -> np.ndarray:
        """A number for each site, shared by those within 100 bases, and by unplaced ones that are shifted copies."""
        order = np.argsort(self.positions, kind="stable")[np.count_nonzero(self.positions < 0) :]
        starts, records = self.positions[order], self.records[order]
        ends = np.maximum.accumulate(starts + self.lengths[order])
        near = (starts[1:] - ends[:-1] <= _LOCUS) & (records[1:] == records[:-1])
        links = np.array([*zip(order[:-1][near], order[1:][near], strict=True), *self._copies()], int).reshape(-1, 2)
        return connected_components(coo_array((np.ones(len(links)), links.T), shape=(len(self),) * 2), directed=False)[
            1
        ]

    def _copies(self) -> Iterator[tuple[int, int]]:
        """Pairs of unplaced sites in which one's end is the other's beginning, but for a few bases."""
        beginnings, endings = {}, []
        for site in np.flatnonzero(self.positions < 0).tolist():
            letters = self.codes[self.offsets[site] :][: self.lengths[site]]
            for text in (letters.tobytes(), reverse_complement(letters).tobytes()):
                for shift in range(1 + max(0, min(_COPY_SHIFT, len(text) - _COPY_OVERLAP))):
                    beginnings[text[: len(text) - shift]] = site
                    endings.append((text[shift:], site))
        return ((beginnings[text], site) for text, site in endings if text in beginnings)

    def folds(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Each site's fold, by locus. With few loci there are fewer folds."""
        loci = self.loci()
        return rng.permutation(loci.max() + 1)[loci] % count

    def narrowed(self, starts: np.ndarray, lengths: np.ndarray | int) -> "Factor":
        """The stretch of each site that begins `starts` bases into it."""
        moved = np.where(self.reverse, self.lengths - starts - lengths, starts)
        return replace(
            self,
            offsets=self.offsets + starts,
            lengths=np.broadcast_to(lengths, len(self)),
            positions=np.where(self.positions < 0, -1, np.maximum(self.positions + moved, 0)),
            summits=np.where(self.summits < 0, -1, self.summits - starts),
        )

    def subset(self, which: np.ndarray) -> "Factor":
        return replace(self, **{field.name: getattr(self, field.name)[which] for field in fields(self)[2:]})

    def windows(self, width: int, shifts: np.ndarray | int = 0, flips: np.ndarray | bool = False) -> np.ndarray:
        """A window centred on each site, then moved along the site's strand, then turned over."""
        starts = self.offsets + (self.lengths - width) // 2 + shifts
        windows = self.codes.take(starts[:, None] + np.arange(width), mode="clip")
        return np.where(np.reshape(flips, (-1, 1)), reverse_complement(windows), windows)

    def landmarks(self, width: int, shifts: np.ndarray | int = 0) -> np.ndarray:
        """What a model keeps of its sites, so that a scan can recognise any window that overlaps one by over half."""
        return self.windows(width + 2 * ((width - 1) // 2 + SPACER), shifts)
