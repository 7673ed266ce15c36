"""Hits, read back from any format that `scan` writes."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from sitesmith.errors import InputError
from sitesmith.io.annotation import gff_tags
from sitesmith.io.delimited import Row, find_columns, rows_below, split_rows
from sitesmith.io.files import read_lines
from sitesmith.io.sites import read_sites
from sitesmith.io.stored import KEY, read_stamp

_NEEDED = ("chrom", "start", "end", "model")


def read_hits(source: Any) -> tuple[pd.DataFrame, list[str]]:
    """`chrom start end model`, with `known` and `calls` if they are there; and the models, even those with no hit."""
    models: list[str] = []
    if isinstance(source, pd.DataFrame):
        hits, source = source, "The DataFrame"
    elif Path(source).suffix.lower() == ".parquet":
        try:
            table = pq.ParquetFile(source).read()
        except pa.ArrowException as error:
            raise InputError(f"{source} is not a Parquet file, or is damaged. Scan again.") from error
        if KEY.encode() in (table.schema.metadata or {}):
            models = read_stamp(table.schema.metadata, "hits", source)["models"]
        hits = table.to_pandas()
    else:
        hits = _from_text(source)
    if missing := [name for name in _NEEDED if name not in hits]:
        raise InputError(f"{source} lacks the columns {', '.join(missing)}. Give the output of `sitesmith scan`.")
    hits = hits.astype({"chrom": str, "model": str}).drop_duplicates(list(_NEEDED))  # FIMO has a row for each strand
    if not (models := models or hits.model.unique().tolist()):
        raise InputError(f"{source} holds no hits. Scan with a looser threshold.")
    return hits, models


def _from_text(path: Any) -> pd.DataFrame:
    rows = split_rows(path, read_lines(path))
    for index, row in enumerate(rows[:50]):
        columns = find_columns(row, {name: name for name in (*_NEEDED, "known", "calls")})
        if columns.keys() >= set(_NEEDED):
            body = rows_below(rows, index)
            read = {"start": Row.integer, "end": Row.integer, "known": lambda r, c: r.text(c).lower() == "true"}
            cells = {name: [read.get(name, Row.text)(row, column) for row in body] for name, column in columns.items()}
            return pd.DataFrame(cells)
    if (features := [row for row in rows if not row.is_comment]) and features[0].text(1) == "sitesmith":
        tags = (
            pd.DataFrame(map(gff_tags, features)).rename(columns={"name": "model"}).filter(["model", "known", "calls"])
        )
        places = [(unquote(row.text(0)), row.integer(3) - 1, row.integer(4)) for row in features]
        tags[list(_NEEDED[:3])] = pd.DataFrame(places)
        return tags.assign(known=tags.known == "true") if "known" in tags else tags
    sites = [(s.chrom, s.start, s.end, s.name if s.unnamed and s.name else s.factor) for s in read_sites(path)]
    return pd.DataFrame(sites, columns=list(_NEEDED))
