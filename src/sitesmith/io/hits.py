"""Hits, written as a table or for other tools: BED, GFF3 and FIMO's own layout."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sitesmith.errors import require_choice
from sitesmith.io.files import PathLike
from sitesmith.io.results import TABLE_FORMATS, as_text, format_of, open_output, write_batches, write_lines
from sitesmith.io.stored import read_stamp

_SUFFIXES = TABLE_FORMATS | {".bed": "bed", ".gff3": "gff3", ".gff": "gff3"}
FORMATS = ("tsv", "csv", "parquet", "bed", "gff3", "fimo")
_FIMO_HEADER = "motif_id motif_alt_id sequence_name start stop strand score p-value q-value matched_sequence"
_FIMO_SORTED_ROWS = 1_000_000  # more than these stay in genome order, as with `fimo --text`


def hits_format(output: PathLike | None, asked: str | None) -> str:
    if asked is None:
        return format_of(output, _SUFFIXES)
    require_choice("--format", asked.lower(), FORMATS)
    return asked.lower()


def write_hits(batches: Iterable[pa.Table], schema: pa.Schema, output: PathLike | None, format_name: str) -> None:
    if format_name in TABLE_FORMATS.values():
        write_batches(batches, schema, output, format_name)
        return
    details = read_stamp(schema.metadata, "hits", output)
    background = f"# background: {json.dumps(details['background'])}\n".encode()
    with open_output(output) as stream:
        if format_name == "bed":
            for batch in batches:
                write_lines(stream, _bed(batch))
        elif format_name == "gff3":
            stream.write(b"##gff-version 3\n" + background)
            for batch in batches:
                write_lines(stream, _gff3(batch))
        else:
            stream.write(_FIMO_HEADER.replace(" ", "\t").encode() + b"\n")
            for batch in _by_pvalue(iter(batches)):
                write_lines(stream, _fimo(batch, details["alternative_names"]))


def _renamed(column: Any, rename: Any) -> Any:
    distinct = pc.unique(column)
    return pa.array(map(rename, distinct.to_pylist()), pa.string()).take(pc.index_in(column, distinct))


def _bed(hits: pa.Table) -> list[Any]:
    """BED's score is a whole number up to 1000: here -10 log10 p."""
    phred = np.clip(np.round(-10 * np.log10(hits["pvalue"].to_numpy())), 0, 1000).astype(int)
    names = _renamed(hits["model"], lambda name: "_".join(name.split()))
    return [hits["chrom"], hits["start"], hits["end"], names, pa.array(phred), hits["strand"]]


def _gff3(hits: pa.Table) -> list[Any]:
    def escaped(name: str, safe: str = " :()/+*") -> Any:
        text = as_text(hits[name])
        return _renamed(text, lambda value: quote(value, safe)) if pa.types.is_string(hits[name].type) else text

    attributes = ["Name=", escaped("model")]
    for name in hits.column_names[hits.column_names.index("pvalue") :]:
        attributes += [f";{name}=", hits[name] if name == "sequence" else escaped(name)]
    where = [pc.add(hits["start"], 1), hits["end"], hits["score"], hits["strand"], "."]
    chrom = escaped("chrom", ":^*$@!+?|")
    return [chrom, "sitesmith", "TF_binding_site", *where, pc.binary_join_element_wise(*attributes, "")]


def _fimo(hits: pa.Table, alternative_names: dict[str, str]) -> list[Any]:
    alternatives = _renamed(hits["model"], lambda name: alternative_names.get(name, ""))
    rest = [hits[name] for name in ("end", "strand", "score", "pvalue", "qvalue", "sequence")]
    return [hits["model"], alternatives, hits["chrom"], pc.add(hits["start"], 1), *rest]


def _by_pvalue(batches: Iterator[pa.Table]) -> Iterable[pa.Table]:
    held, rows = [], 0
    for batch in batches:
        held.append(batch)
        rows += len(batch)
        if rows > _FIMO_SORTED_ROWS:
            return chain(held, batches)
    return [pa.concat_tables(held).sort_by("pvalue")] if held else []
