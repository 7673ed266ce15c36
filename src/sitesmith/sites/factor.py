"""One factor's sites, each with the sequence around it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from sitesmith.alphabet import reverse_complement
from sitesmith.io.genome import MAX_WIDTH, SPACER

MARGIN = MAX_WIDTH + 4 * SPACER
_LOCUS = 100


class Placed(NamedTuple):
    context: np.ndarray  # the site as read on its own strand, with MARGIN bases or Ns on each side
    position: int  # of its leftmost base on the genome's tape, or -1
    reverse: bool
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
        """A number for each site, shared by those within 100 bases of each other and by identical unplaced ones."""
        order = np.argsort(self.positions, kind="stable")
        starts = self.positions[order]
        ends = np.maximum.accumulate(np.where(starts < 0, -np.inf, starts + self.lengths[order]))
        labels: list[Any] = np.append(0, starts[1:] - ends[:-1] > _LOCUS).cumsum()[order.argsort()].tolist()
        for site in np.flatnonzero(self.positions < 0):
            letters = self.codes[self.offsets[site] :][: self.lengths[site]]
            labels[site] = min(letters.tobytes(), reverse_complement(letters).tobytes())
        numbers: dict[Any, int] = {}
        return np.array([numbers.setdefault(label, len(numbers)) for label in labels])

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
