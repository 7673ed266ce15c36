"""One factor's sites, each with the sequence around it."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from sitesmith.alphabet import reverse_complement
from sitesmith.io.genome import MAX_WIDTH, SPACER

MARGIN = MAX_WIDTH + 4 * SPACER


class Placed(NamedTuple):
    context: np.ndarray  # the site as read on its own strand, with MARGIN bases or Ns on each side
    position: int  # of its leftmost base on the genome's tape, or -1
    reverse: bool


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    codes: np.ndarray  # all the contexts, end to end
    offsets: np.ndarray  # where each site begins in `codes`
    lengths: np.ndarray
    positions: np.ndarray
    reverse: np.ndarray

    @classmethod
    def of(cls, name: str, sites: Sequence[Placed]) -> "Factor":
        contexts, positions, reverse = zip(*sites, strict=True)
        spans = np.array([len(context) for context in contexts])
        offsets = spans.cumsum() - spans + MARGIN
        return cls(name, np.concatenate(contexts), offsets, spans - 2 * MARGIN, np.array(positions), np.array(reverse))

    def __len__(self) -> int:
        return len(self.offsets)

    @property
    def typical_length(self) -> int:
        return int(np.sort(self.lengths)[len(self) // 2])

    def subset(self, which: np.ndarray) -> "Factor":
        return replace(self, **{field.name: getattr(self, field.name)[which] for field in fields(self)[2:]})

    def windows(self, width: int, shifts: np.ndarray | int = 0, flips: np.ndarray | bool = False) -> np.ndarray:
        """A window centred on each site, then moved along the site's strand, then turned over."""
        starts = self.offsets + (self.lengths - width) // 2 + shifts
        windows = self.codes[starts[:, None] + np.arange(width)]
        return np.where(np.reshape(flips, (-1, 1)), reverse_complement(windows), windows)

    def landmarks(self, width: int, shifts: np.ndarray | int = 0) -> np.ndarray:
        """What a model keeps of its sites, so that a scan can recognise any window that overlaps one by over half."""
        return self.windows(width + 2 * ((width - 1) // 2 + SPACER), shifts)
