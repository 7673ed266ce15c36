"""The plain computation: a window of sequence as a vector of scaled features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sitesmith.tables.merged import MergedTables
from sitesmith.tables.table import Table


@dataclass(frozen=True, eq=False)
class Features:
    """Each table's columns at each position of a site. Windows carry `flank` more bases on each side."""

    tables: tuple[Table, ...]
    factors: np.ndarray  # (width, columns): what each value is multiplied by; 0 drops it

    @classmethod
    def unscaled(cls, tables: Sequence[Table], width: int) -> "Features":
        factors = np.ones((width, sum(len(table.columns) for table in tables)))
        factors[-1, column_ks(tables) % 2 == 0] = 0  # the step after the last base lies outside the site
        return cls(tuple(tables), factors)

    @property
    def width(self) -> int:
        return len(self.factors)

    @property
    def flank(self) -> int:
        return flank_of(self.tables)

    def transform(self, windows: np.ndarray) -> np.ndarray:
        """One row of features for each row of codes."""
        merged = MergedTables(self.tables)
        rows = merged.rows(windows.ravel()).reshape(windows.shape)[:, self.flank :]
        kept = [(position, factors.nonzero()[0]) for position, factors in enumerate(self.factors)]
        return np.hstack([(merged.values[:, on] * self.factors[at, on])[rows[:, at]] for at, on in kept])

    def times(self, multipliers: np.ndarray) -> "Features":
        """Rescale each feature that `transform` gives, or drop it with a zero."""
        return replace(self, factors=self.factors * self.spread(multipliers))

    def spread(self, vectors: np.ndarray) -> np.ndarray:
        """Feature vectors laid out by position and column, with zeros for what is dropped."""
        full = np.zeros((*vectors.shape[:-1], *self.factors.shape))
        full[..., self.factors != 0] = vectors
        return full

    def counts(self) -> dict[str, int]:
        """How many features come from each table."""
        edges = np.cumsum([len(table.columns) for table in self.tables])[:-1]
        parts = np.split(self.factors, edges, axis=1)
        return {table.name: int(np.count_nonzero(part)) for table, part in zip(self.tables, parts, strict=True)}


def flank_of(tables: Sequence[Table]) -> int:
    return max(table.k for table in tables) // 2


def column_ks(tables: Sequence[Table]) -> np.ndarray:
    return np.repeat([table.k for table in tables], [len(table.columns) for table in tables])
