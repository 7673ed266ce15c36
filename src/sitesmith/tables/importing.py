"""Turn any text table of k-mers and numbers into a stored Table."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sitesmith.alphabet import encode
from sitesmith.errors import InputError, listing
from sitesmith.io.delimited import Row, rows_below, split_rows, to_number
from sitesmith.io.files import PathLike, as_list, plain_stem, read_lines, safe_file_name
from sitesmith.tables.kmers import MAX_K, all_kmers, kmer_index, kmer_letters, reverse_complement_index
from sitesmith.tables.store import save_table
from sitesmith.tables.strands import StrandRules
from sitesmith.tables.table import Table

log = logging.getLogger(__name__)

_KMER = re.compile("[ACGTUacgtu]+")
_STATISTIC = re.compile(r"(^|[_ .])(n|sd|se|std|count)\d?$", re.IGNORECASE)  # about a feature, not one itself
_ORCHID = ("mean1", "mean2", "mean3", "mean4")


def import_tables(
    files: Any, output: PathLike | None = None, *, same: Any = None, flip: Any = None, swap: Any = None
) -> list[Table]:
    """Read tables, and store them in the folder `output` if it is given.

    `same`, `flip` and `swap` name the columns that keep their value, change sign, or trade places (`"A,B"`) on the
    other strand. They are needed only for a table that lists half the k-mers under names that are not known.
    """
    rules = StrandRules(as_list(same), as_list(flip), as_list(swap))
    tables = [_read(file, rules) for file in as_list(files)]
    if twice := [name for name, count in Counter(t.name.casefold() for t in tables).items() if count > 1]:
        raise InputError(f"Several files would become the table {listing(twice)}. Rename one, or import it elsewhere.")
    for table in tables:
        if output is not None:
            save_table(table, Path(output, f"{table.name}.parquet"))
        log.info(f"{table.name}: k = {table.k}, {len(table.columns)} features ({listing(table.columns, 6)}).")
    return tables


def _read(path: PathLike, rules: StrandRules) -> Table:
    header, rows, kmer_column = _layout(path, split_rows(path, read_lines(path)))
    columns = _feature_columns(header, rows)
    k = len(rows[0].text(kmer_column))
    if k > MAX_K:
        raise rows[0].error(f"these are {k}-mers, and tables go up to k = {MAX_K}.")
    values = np.full((4**k, len(columns)), np.nan)
    for row in rows:
        kmer = row.text(kmer_column)
        if len(kmer) != k or not _KMER.fullmatch(kmer):
            raise row.error(f"{kmer[:20]!r} is not a {k}-mer of A, C, G and T. Mend or remove the row.")
        numbers = [to_number(row.text(column)) for column in columns.values()]
        if None in numbers:
            name = list(columns)[numbers.index(None)]
            raise row.error(f"{name} should be a number, not {row.text(columns[name])[:20]!r}.")
        slot = values[kmer_index(encode(kmer))]
        if not np.isnan(slot[0]) and slot.tolist() != numbers:
            raise row.error(f"{kmer} is listed again with other values. Keep one row for it.")
        slot[:] = numbers
    names, provenance = tuple(columns), {"imported_from": Path(path).name}
    if np.isnan(values).any():
        values = _completed(path, names, values, k, rules)
    if k == 4 and tuple(name.lower() for name in names) == _ORCHID:
        return Table("cleavage", ("forward", "reverse"), _cleavage(values), provenance)
    return Table(safe_file_name(plain_stem(path)), names, values, provenance)


def _layout(path: PathLike, rows: list[Row]) -> tuple[Row, list[Row], int]:
    """The header is the row above the first that holds a k-mer and a number."""
    for index, row in enumerate(rows):
        kmers = [column for column, cell in enumerate(row.cells) if _KMER.fullmatch(cell)]
        if kmers and not row.is_comment and any(to_number(cell) is not None for cell in row.cells):
            worded = [i for i in range(index) if not any(to_number(cell) is not None for cell in rows[i].cells[1:])]
            above = [i for i in worded if not rows[i].is_comment] or worded
            if not above:
                raise row.error("the table needs a header line that names its columns.")
            header = rows[above[-1]]
            if len(header.cells) == len(row.cells) - 1:  # R leaves the corner out
                header = header._replace(cells=["kmer", *header.cells])
            return header, rows_below(rows, above[-1]), kmers[0]
    raise InputError(f"{path} has no rows of a k-mer and numbers.")


def _feature_columns(header: Row, rows: Sequence[Row]) -> dict[str, int]:
    if wide := next((row for row in rows if any(row.cells[len(header.cells) :])), None):
        raise wide.error(f"this row has more cells than the header on line {header.line} has names.")
    columns, ignored = {}, []
    for column, name in enumerate(header.cells):
        numeric = any(to_number(row.text(column)) is not None for row in rows)
        if numeric and name and not _STATISTIC.search(name):
            if name in columns or name == "kmer":
                raise header.error(f"the column name {name!r} is taken. Rename it.")
            columns[name] = column
        elif name and not _KMER.fullmatch(rows[0].text(column)):
            ignored.append(name)
    if not columns:
        raise header.error("no column holds a feature.")
    if ignored:
        log.info(f"{header.source}: left out text, counts and deviations ({listing(ignored, 5)}).")
    return columns


def _completed(path: PathLike, names: Sequence[str], values: np.ndarray, k: int, rules: StrandRules) -> np.ndarray:
    other = reverse_complement_index(k)
    listed = ~np.isnan(values[:, 0])
    if (absent := ~listed & ~listed[other]).any():
        missing = np.array(all_kmers(k))[absent]
        raise InputError(f"{path} lacks {listing(missing, 5)} on both strands. Add a row for each.")
    partners, signs = rules.for_columns(path, names)
    mirrored = values[other][:, partners] * signs
    values = np.where(listed[:, None], values, mirrored)
    palindromes = other == np.arange(4**k)
    values[palindromes] = (values[palindromes] + mirrored[palindromes]) / 2
    return values


def _cleavage(tetramers: np.ndarray) -> np.ndarray:
    """Cleavage at the centre of each 7-mer: the mean over the four tetramers that cover it, on each strand."""
    letters = kmer_letters(7)
    forward = np.mean([tetramers[kmer_index(letters[:, at : at + 4]), 3 - at] for at in range(4)], axis=0)
    return np.column_stack([forward, forward[reverse_complement_index(7)]])
