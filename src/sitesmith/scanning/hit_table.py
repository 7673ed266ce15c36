"""A finished search as Arrow tables."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from sitesmith.io.stored import stamp
from sitesmith.jit import kernel
from sitesmith.scanning.annotate import Annotator
from sitesmith.scanning.genes import GeneMap
from sitesmith.scanning.qvalues import level_keys
from sitesmith.scanning.search import Search


class HitTable:
    def __init__(self, search: Search, genes: GeneMap | None, **details: Any) -> None:
        self._annotator = None if genes is None else Annotator(genes, search.models)
        self._search = search
        models = search.models
        self._chroms, self._names = pa.array(search.genome.names), pa.array([model.name for model in models])
        self._widths = np.array([model.width for model in models])
        self._runs = np.array([len(model.form.cutoffs) for model in models])
        self._trained = any(model.sites is not None for model in models)
        self._keys, self._pvalues, self._qvalues = search.significance
        self.rows = 0
        self._empty = self._table(np.zeros(0, search.hits.dtype))
        alternatives = {m.name: m.summary["alternative_name"] for m in models if m.summary.get("alternative_name")}
        self.schema = self._empty.schema.with_metadata(
            stamp("hits", models=[model.name for model in models], alternative_names=alternatives, **details)
        )

    def __iter__(self) -> Iterator[pa.Table]:
        genome = self._search.genome
        for hits in self._search.hits.batches():
            if genome.circular.any():  # a site cannot go more than once round a circle
                hits = hits[self._widths[hits["model"]] <= genome.lengths[genome.locate(hits["start"])[0]]]
            self.rows += len(hits)
            yield self._table(hits)

    def whole(self) -> pa.Table:
        return pa.concat_tables([self._empty, *self])

    def _table(self, hits: np.ndarray) -> pa.Table:
        model = hits["model"]
        record, start = self._search.genome.locate(hits["start"])
        level = self._keys.searchsorted(level_keys(model, hits["level"]))
        columns = {
            "chrom": self._chroms.take(record),
            "start": start,
            "end": start + self._widths[model],
            "strand": _strings(_marks(hits["reverse"][:, None], b"+-"), np.ones(len(hits), int)),
            "model": self._names.take(model),
            "score": hits["score"],
            "pvalue": self._pvalues[level],
            "qvalue": self._qvalues[level],
            "sequence": _strings(np.ascontiguousarray(hits["letters"]), self._widths[model]),
        }
        if self._trained:
            columns["known"] = hits["known"]
        if self._runs.max() > 1:
            run = np.arange(self._runs.max(), dtype=np.uint64)
            marks = _marks(hits["calls"][:, None] >> run & 1, b"ny")
            columns["votes"] = np.bitwise_count(hits["calls"]).astype(np.int64)
            columns["calls"] = _strings(marks, self._runs[model])
        if self._annotator:
            columns |= self._annotator.columns(model, hits["start"] + self._widths[model] // 2, self._pvalues[level])
        return pa.table(columns)


def _marks(flags: np.ndarray, no_yes: bytes) -> np.ndarray:
    return np.frombuffer(no_yes, np.uint8)[flags.astype(np.intp)]


def _strings(letters: np.ndarray, lengths: np.ndarray) -> pa.Array:
    """The first `lengths` of each row of ASCII codes, as strings."""
    offsets = np.append(0, lengths.cumsum()).astype(np.int32)
    return pa.StringArray.from_buffers(len(letters), pa.py_buffer(offsets), pa.py_buffer(_joined(letters, offsets)))


@kernel
def _joined(letters: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    text = np.empty(offsets[-1], np.uint8)
    for row in range(len(letters)):
        for column in range(offsets[row + 1] - offsets[row]):
            text[offsets[row] + column] = letters[row, column]
    return text
