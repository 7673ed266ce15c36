"""Binding sites and regions: BED, narrowPeak, GFF, FASTA, one sequence a line, tables, and RegulonDB's files."""

import logging
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from io import StringIO
from itertools import takewhile
from typing import Any

from sitesmith.alphabet import is_dna
from sitesmith.errors import InputError
from sitesmith.io.delimited import (
    Row,
    find_columns,
    frame_rows,
    header_key,
    is_integer,
    rows_below,
    rows_from,
    split_rows,
    to_number,
)
from sitesmith.io.files import as_list, plain_stem, read_lines
from sitesmith.io.genome import check_letters
from sitesmith.io.sequences import (
    SEQUENCE_COLUMNS,
    Record,
    cell_letters,
    fasta_records,
    heads_sequences,
    is_path,
    read_records,
    refuse_nameless,
    table_records,
)

log = logging.getLogger(__name__)

_SPELLINGS = {
    "factor": "tf tfname factor transcriptionfactor regulator regulatorname model motifid",
    "name": "name id siteid peakid peakname",
    "chrom": "chrom chr chromosome seqid seqname seqnames sequencename contig genomeaccession",
    "start": "start chromstart sitestart peakstart left tfrsleft leftend",
    "end": "end chromend siteend peakend stop right tfrsright rightend",
    "strand": "strand sitestrand",
    "sequence": SEQUENCE_COLUMNS,
    "summit": "summit abssummit peakcenter",
    "signal": "signal signalvalue foldenrichment maxfoldenrichment score",
}
_BED = {"chrom": 0, "start": 1, "end": 2, "name": 3, "signal": 4, "strand": 5}
_NARROW_PEAK = _BED | {"signal": 6, "offset": 9}
_BROAD_PEAK = _BED | {"signal": 6}
_FROM_ZERO = (_BED, _NARROW_PEAK, _BROAD_PEAK)
_GFF = {"chrom": 0, "start": 3, "end": 4, "signal": 5, "strand": 6}
_HOMER_PEAKS = {"name": 0, "chrom": 1, "start": 2, "end": 3, "strand": 4, "signal": 5}
_REGULONDB = {"factor": 1, "start": 3, "end": 4, "strand": 5, "sequence": 10}
_NO_STRAND = (".", "", "0", "*", "?", "both")
_STRANDS = dict.fromkeys(["-", "-1", "-1.0", "\u2212", "reverse", "minus", "r"], True)
_STRANDS |= dict.fromkeys(["+", "1", "+1", "1.0", "forward", "plus", "f", *_NO_STRAND], False)
_BROWSER = re.compile(r"\s*(\S+):([\d,]+)[-\u2013.]+([\d,]+)\s*$")  # chr1:5,001-5,020
_NO_VALUE = {"", ".", "na", "n/a", "nan", "none", "null"}


@dataclass(frozen=True)
class Site:
    """A site or region as the user gave it, by coordinates (0-based, half-open), by letters, or both."""

    origin: str  # its file and line, for messages
    factor: str = ""
    name: str = ""
    chrom: str | None = None
    start: int | None = None
    end: int | None = None
    reverse: bool = False
    stranded: bool = False
    letters: str = ""
    summit: int | None = None
    signal: float | None = None
    unnamed: bool = False  # the input names no factor, so the file's name stands in

    @property
    def source(self) -> str:
        return self.origin.rpartition(",")[0]


def read_sites(sources: Any, factors: Collection[str] = ()) -> list[Site]:
    """Sites from files, DataFrames or a list of sequences, each with its factor. `factors` are names known to be so."""
    sources = as_list(sources)
    if sources and all(isinstance(source, str) and not is_path(source) for source in sources):
        return _name_factors(_from_records("the sequences given", read_records(sources)), "sites", factors)
    sites = []
    for source in sources:
        if hasattr(source, "columns"):
            sites += _name_factors(_from_rows(frame_rows(source)), "sites", factors)
        else:
            sites += _name_factors(_from_file(source), plain_stem(source), factors)
    if not sites:
        raise InputError(f"No sites in {', '.join(str(s) for s in sources if is_path(s)) or 'the input'}.")
    return sites


def read_strand(row: Row, column: int | None) -> bool:
    """Whether a row lies on the reverse strand."""
    text = row.text(column).lower().lstrip("'")
    if text not in _STRANDS:
        raise row.error(f"the strand should be +, - or a dot, not {text[:30]!r}.")
    return _STRANDS[text]


def is_stranded(row: Row, column: int | None) -> bool:
    return row.text(column).lower() not in _NO_STRAND


def _from_file(path: Any) -> list[Site]:
    lines = list(takewhile(lambda line: not line[1].startswith("##FASTA"), read_lines(path)))
    first = next((i for i, (_, line) in enumerate(lines) if line.lstrip().startswith(">")), None)
    if first is None:
        if sum(bool(_BROWSER.match(line)) for _, line in lines) > len(lines) / 2:
            lines = [
                (0, "chrom\tleft\tright"),
                *((n, _BROWSER.sub(r"\1\t\2\t\3", line)) for n, line in lines if ":" in line),
            ]
        return _from_rows(split_rows(path, lines))
    refuse_nameless(path, lines[:first])
    by_number = dict(lines)
    number, header = lines[first]
    rest = "\n".join(by_number.get(line, "") for line in range(number + 1, lines[-1][0] + 1))
    sites = _from_records(path, fasta_records(header.lstrip(), StringIO(rest), number))
    # JASPAR's .sites files mark the site by capitals. In other FASTA, lower case is only a repeat mask.
    return [replace(s, letters=_capitals(s.letters)) for s in sites] if str(path).endswith(".sites") else sites


def _from_records(source: Any, records: Iterable[Record]) -> list[Site]:
    records = list(records)
    check_letters(source, records)
    return [Site(f"{source}, line {r.line}", name=r.header, letters=r.letters) for r in records]


def _from_rows(rows: list[Row]) -> list[Site]:
    """Find the first row that is a header or a known layout; what lies above it is a title."""
    for index, row in enumerate(rows):
        columns = find_columns(row, _SPELLINGS)
        if "start" in columns and "end" in columns and not row.is_comment:
            return _from_table(row, columns, rows_below(rows, index))
        if heads_sequences(rows, index, columns.get("sequence")):
            return _from_table(row, columns, rows_below(rows, index))
        if not row.is_comment and (layout := _layout(row)):
            return _from_columns(rows_from(rows, index), layout, first_base=int(layout not in _FROM_ZERO))
    return _from_records(rows[0].source, table_records(rows))


def _layout(row: Row) -> dict[str, int] | None:
    def spans(layout: dict[str, int]) -> bool:
        return is_integer(row.text(layout["start"])) and is_integer(row.text(layout["end"]))

    if row.text(0).upper().startswith("ECK") and len(row.cells) >= 10 and spans(_REGULONDB):
        return _REGULONDB
    if spans(_HOMER_PEAKS) and row.text(4) in ("+", "-"):
        return _HOMER_PEAKS
    if spans(_BED):
        if row.text(10) or None in [to_number(row.text(column)) for column in (6, 7, 8)] or row.text(6) == row.text(1):
            return _BED
        return _NARROW_PEAK if is_integer(row.text(9)) else _BROAD_PEAK
    return _GFF if spans(_GFF) and len(row.cells) >= 8 else None


def _from_table(header: Row, columns: dict[str, int], rows: list[Row]) -> list[Site]:
    if "start" not in columns or "end" not in columns:
        return _from_columns(rows, {role: columns[role] for role in columns.keys() - {"start", "end"}}, 0)
    # The letters say how positions are counted; failing that, the columns' names do.
    words = header_key(header.text(columns["start"])) + header_key(header.text(columns["end"]))
    first_base = int("left" in words or "stop" in words)
    measured = [r for r in rows if r.text(columns.get("sequence")) and is_integer(r.text(columns["start"]))]
    for row in measured:
        letters = row.text(columns["sequence"])
        span = row.integer(columns["end"]) - row.integer(columns["start"])
        if fits := [base for base in (0, 1) if span + base in (len(letters), len(_capitals(letters)))]:
            first_base = fits[0]
            break
    else:
        counting = "from 1 with the end included" if first_base else "from 0 with the end excluded, as in BED"
        log.info(f"{header.source}: positions are read as counted {counting}.")
    return _from_columns(rows, columns, first_base)


def _from_columns(rows: list[Row], columns: dict[str, int], first_base: int) -> list[Site]:
    sites = [site for row in rows if (site := _site(row, columns, first_base))]
    if len(sites) < len(rows):
        log.info(f"{rows[0].source}: {len(rows) - len(sites):,} of {len(rows):,} rows have no position or sequence.")
    return sites


def _site(row: Row, columns: dict[str, int], first_base: int) -> Site | None:
    def value(role: str) -> str:
        text = row.text(columns.get(role))
        return "" if text.lower() in _NO_VALUE else text

    letters = cell_letters(value("sequence"))
    if letters and not is_dna(letters):
        check_letters(row.source, [Record("sequence", letters, row.line)])
    site = Site(f"{row.source}, line {row.line}", value("factor"), value("name"), letters=letters)
    placed = value("start") not in ("", "0") or value("end") not in ("", "0")  # RegulonDB writes 0 for unknown
    if not placed and columns not in _FROM_ZERO:
        return replace(site, letters=_capitals(letters) if columns is _REGULONDB else letters) if letters else None
    start, end = row.integer(columns["start"]) - first_base, row.integer(columns["end"])
    if start == end and first_base and not letters:  # and an empty interval where only the centre is known
        return None
    reverse = read_strand(row, columns.get("strand"))
    if first_base and start > end:  # the minus strand, written from high to low
        start, end, reverse = end - 1, start + 1, True
    if not 0 <= start < end:
        raise row.error(f"{start + first_base} to {end} is not an interval. Put the lower position first.")
    if len(letters) != end - start:
        letters = _capitals(letters)
    summit = row.integer(columns["summit"]) - first_base if is_integer(value("summit")) else None
    if summit is not None and 0 <= summit < min(start, end - start):  # MACS 1.4 counts from the peak's start
        summit += start
    if "offset" in columns and row.integer(columns["offset"]) >= 0:
        summit = start + row.integer(columns["offset"])
    return replace(
        site,
        chrom=value("chrom") or None,
        start=start,
        end=end,
        reverse=reverse,
        stranded=reverse or is_stranded(row, columns.get("strand")),
        letters=letters,
        summit=summit,
        signal=to_number(value("signal")),
    )


def _capitals(letters: str) -> str:
    """The site within `flankSITEflank`."""
    marked = re.fullmatch("[a-z]*([A-Z]+)[a-z]*", letters)
    return marked[1] if marked else letters


def _name_factors(sites: list[Site], fallback: str, factors: Collection[str]) -> list[Site]:
    """A name is the factor, unless most names occur once: then they are ids, and the file is one factor."""
    named = {(s.name.casefold(), s.chrom, s.start, s.end, s.letters) for s in sites if s.name}
    names = {name for name, *_ in named}
    asked = names & {factor.casefold() for factor in factors}
    if not any(site.factor for site in sites):
        if not (asked or 0 < 2 * len(names) <= len(named)):
            return [replace(site, factor=fallback, unnamed=True) for site in sites]
        sites = [replace(site, factor=site.name) for site in sites]
        if len(names) > 1:
            log.info(
                f"{fallback}: its {len(names)} names are read as factors. If all are one factor, remove the names."
            )
    if unnamed := [site for site in sites if not site.factor]:
        raise InputError(f"{unnamed[0].origin}: this site has no factor. Fill it in, or remove the row.")
    return sites
