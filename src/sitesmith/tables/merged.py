"""Several tables behind one look-up."""

from collections.abc import Sequence

import numpy as np

from sitesmith.alphabet import N
from sitesmith.jit import kernel
from sitesmith.tables.kmers import centred_kmers
from sitesmith.tables.table import Table


class MergedTables:
    """The columns of all the tables side by side, with a row for each longest known k-mer around a base.

    Centred k-mers nest, so the longest one settles the rest. Near an N only a shorter one is known; it has rows of
    its own, in which the longer tables hold their means.
    """

    def __init__(self, tables: Sequence[Table]) -> None:
        self._ks = sorted({table.k for table in tables}, reverse=True)
        blocks = [[_within(table, k) for table in tables] for k in [*self._ks, 0]]
        self.values = np.block(blocks) if tables else np.zeros((1, 0))

    def rows(self, codes: np.ndarray) -> np.ndarray:
        if not self._ks:
            return np.zeros(len(codes), np.uint32)
        return _rows(codes, np.array(self._ks))


@kernel
def _rows(codes: np.ndarray, ks: np.ndarray) -> np.ndarray:
    rows = centred_kmers(codes, ks[0])
    for position in range(len(rows)):
        if rows[position] == 1 << 2 * ks[0]:
            for k in ks[1:]:
                index, first = 0, position - (k - 1) // 2
                for at in range(first, first + k):
                    known = index < 1 << 2 * k and 0 <= at < len(codes) and codes[at] < N
                    index = index << 2 | codes[at] if known else 1 << 2 * k
                rows[position] += index
                if index < 1 << 2 * k:
                    break
    return rows


def _within(table: Table, k: int) -> np.ndarray:
    """The table's values for the k-mer at the centre of each k-mer of another length."""
    if table.k > k:
        return np.tile(table.values.mean(axis=0), (4**k, 1))
    return table.values[np.arange(4**k) >> 2 * (k // 2 - table.k // 2) & 4**table.k - 1]
