"""Rows of cells from a table as people save it: any common separator, with titles, comments and empty rows."""

import csv
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sitesmith.errors import InputError, bad_line

_INTEGER = re.compile(r"[+-]?(\d+(\.0*)?|\d{1,3}([, \u00a0\u202f]\d{3})+)")


class Row(NamedTuple):
    source: str
    line: int
    cells: list[str]

    def text(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    def error(self, problem: str) -> InputError:
        return bad_line(self.source, self.line, problem)

    def integer(self, column: int) -> int:
        text = self.text(column)
        if not is_integer(text) or len(text) > 18:
            raise self.error(f"column {column + 1} should hold a whole number, not {text[:30]!r}.")
        return int(re.sub(r"[^\d+-]", "", text.partition(".")[0]))

    @property
    def is_comment(self) -> bool:
        return self.text(0).startswith("#")


def is_integer(text: str) -> bool:
    return _INTEGER.fullmatch(text) is not None


def to_number(text: str) -> float | None:
    """A finite number, with a decimal point or comma."""
    try:
        number = float(text.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        return None
    return number if abs(number) < float("inf") else None


def split_rows(source: object, lines: Sequence[tuple[int, str]]) -> list[Row]:
    """Split numbered lines into cells. The separator is judged from the end of the file, where no title is."""
    tail = [line for _, line in lines if not line.lstrip('" ').startswith("#")][-5:] or [""]
    typical = {mark: sorted(len(_split(line, mark)) for line in tail)[len(tail) // 2] for mark in "\t;,"}
    mark = "\t" if typical["\t"] > 1 else max(";,", key=typical.__getitem__)
    separator = mark if typical[mark] > 1 else None
    return [Row(str(source), number, _split(line, separator)) for number, line in lines]


def _split(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return [cell.strip('"') for cell in line.split()]
    quoted = '"' in line and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
    return [cell.strip() for cell in cells]


def frame_rows(frame: Any) -> list[Row]:
    """A DataFrame as the rows of a file, with a header unless its columns are merely numbered."""
    cells = frame.astype(object).where(frame.notna(), "").astype(str).to_numpy().tolist()
    header = [list(map(str, frame.columns))] if any(isinstance(name, str) for name in frame.columns) else []
    return [Row("the DataFrame", line, row) for line, row in enumerate([*header, *cells], 1)]


def header_key(name: str) -> str:
    """`tfrsleft` for `7)tfrsLeft`, `chromstart` for `#Chrom Start`."""
    return re.sub(r"^\d+\)|[^a-z0-9]", "", name.lower())


def find_columns(header: Row, spellings: Mapping[str, str]) -> dict[str, int]:
    """Which column plays each role. Each role's spellings are separated by spaces, the best first."""
    keys = [header_key(cell) for cell in header.cells]
    found = {role: [keys.index(name) for name in names.split() if name in keys] for role, names in spellings.items()}
    return {role: columns[0] for role, columns in found.items() if columns}


def rows_below(rows: Sequence[Row], header: int) -> list[Row]:
    """The data under a header, without comments or the header's repeats in files that were joined."""
    return [row for row in rows[header + 1 :] if not row.is_comment and row.cells != rows[header].cells]


def rows_from(rows: Sequence[Row], first: int) -> list[Row]:
    """The data of a file with no header, from its first sound row. Broken rows above it are data too, not titles."""
    body = [row for row in rows[first:] if not row.is_comment and row.text(0).split(" ")[0] not in ("track", "browser")]
    names = {row.text(0) for row in body}

    def is_data(row: Row) -> bool:
        like_the_rest = len(row.cells) == len(body[0].cells) and any(map(is_integer, row.cells[1:]))
        return not row.is_comment and len(row.cells) > 2 and (row.text(0) in names or like_the_rest)

    return [*filter(is_data, rows[:first]), *body]
