"""Named sequences from FASTA, GenBank, one sequence a line, a table, or Python objects."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from io import StringIO
from itertools import chain
from typing import Any, NamedTuple, TextIO

from sitesmith.alphabet import is_dna
from sitesmith.errors import InputError, bad_line
from sitesmith.io.delimited import Row, find_columns, frame_rows, rows_below, split_rows
from sitesmith.io.files import open_text, read_lines

SEQUENCE_COLUMNS = "sequence seq sequences tfrsseq sitesequence matchedsequence bindingsite site dna"
_BLOCK = 1 << 20
_MOST_TITLE_LINES = 200
_COMMENT = re.compile(r"^ *[#;].*", re.MULTILINE)


class Record(NamedTuple):
    header: str
    letters: str
    line: int = 0
    whole_name: bool = False  # a table's id, unlike a FASTA header, does not end at a space

    @property
    def name(self) -> str:
        if not self.header:
            return str(self.line)
        return self.header if self.whole_name else self.header.split(maxsplit=1)[0]


def is_path(source: Any) -> bool:
    """A string is a file's name unless it is made of bases alone and no such file exists."""
    if isinstance(source, str):
        return os.path.exists(source) or not re.fullmatch(r"[ACGTUNRYSWKMacgtunryswkm\s]+", source)
    return isinstance(source, os.PathLike)


def describe(source: Any) -> str:
    return str(source) if is_path(source) else "the sequences given"


def read_records(source: Any) -> Iterator[Record]:
    """Records in input order. Their letters are not yet checked."""
    if is_path(source):
        with open_text(source) as stream:
            yield from _file_records(source, stream)
    elif hasattr(source, "columns"):
        yield from table_records(frame_rows(source))
    else:
        named = (
            source.items()
            if isinstance(source, Mapping)
            else enumerate([source] if isinstance(source, str) else source, 1)
        )
        for number, (name, letters) in enumerate(named, 1):
            text = str(letters)
            # A chromosome with no line breaks near its ends is taken as it is, and not searched for more.
            spaced = re.search(r"\s", text[:1000] + text[-1000:])
            yield Record(str(name), _without_space(text) if spaced else text, number)


def _file_records(path: Any, stream: TextIO) -> Iterator[Record]:
    head: list[str] = []
    while len(head) < _MOST_TITLE_LINES and (line := stream.readline()):
        if line.lstrip().startswith(">"):
            refuse_nameless(path, enumerate(head, 1))
            return fasta_records(line.lstrip(), stream, len(head) + 1)
        if line.startswith("LOCUS "):
            return _genbank_records(path, line + stream.read())
        head.append(line)
    return table_records(split_rows(path, read_lines(path, chain(head, stream))))


def refuse_nameless(path: Any, above_first_header: Iterable[tuple[int, str]]) -> None:
    for number, title in above_first_header:
        if re.fullmatch("[ACGTUN]{10,}", title.strip().upper()):
            raise bad_line(path, number, "this sequence has no name. Put a `>name` line above it.")


def fasta_records(first_header: str, stream: TextIO, line: int) -> Iterator[Record]:
    """Whole blocks are split at a time, which is several times quicker than going line by line."""
    header, header_line = first_header[1:].strip(), line
    parts: list[str] = []
    while block := stream.read(_BLOCK) + stream.readline():
        if ">" in block and " " in block:
            block = re.sub(r"(?m)^ +>", ">", block)
        for index, piece in enumerate(("\n" + block.removesuffix("\n")).split("\n>")):
            if index:
                yield Record(header, "".join(parts), header_line)
                line += 1
                title, newline, body = piece.partition("\n")
                header, header_line, parts, piece = title.strip(), line, [], newline + body
            line += piece.count("\n")
            parts.append(_without_space(_COMMENT.sub("", piece) if "#" in piece or ";" in piece else piece))
    yield Record(header, "".join(parts), header_line)


def _without_space(text: str) -> str:
    text = text.replace("\n", "")
    return "".join(text.split()) if any(space in text for space in " \t\r\u00a0") else text


def parse_genbank(path: Any, text: str) -> list[Any]:
    from Bio import SeqIO

    try:
        return list(SeqIO.parse(StringIO(text), "genbank"))
    except ValueError as error:
        raise InputError(f"{path} is not a valid GenBank file: {str(error).splitlines()[0]}") from error


def _genbank_records(path: Any, text: str) -> Iterator[Record]:
    for number, record in enumerate(parse_genbank(path, text), 1):
        if not record.seq.defined:
            raise InputError(f"{path}: {record.id} holds no sequence. Download the full GenBank record, or its FASTA.")
        yield Record(f"{record.id} topology={record.annotations.get('topology')}", str(record.seq), number)


def cell_letters(cell: str) -> str:
    """A sequence as people type it, perhaps spaced or with its ends marked."""
    return re.sub(r"^5['\u2019\u2032]-?|-?3['\u2019\u2032]$", "", "".join(cell.split()))


def heads_sequences(rows: list[Row], index: int, column: int | None) -> bool:
    return column is not None and any(is_dna(cell_letters(row.text(column))) for row in rows[index + 1 : index + 20])


def table_records(rows: list[Row]) -> Iterator[Record]:
    """The sequences of a table with a header, of `name sequence` rows, or of a plain list, named by their lines."""
    for index, row in enumerate(rows[:_MOST_TITLE_LINES]):
        columns = find_columns(row, {"sequence": SEQUENCE_COLUMNS, "name": "id name seqid sequenceid siteid"})
        if heads_sequences(rows, index, columns.get("sequence")):
            name = columns.get("name", 0 if columns["sequence"] else None)
            for item in rows_below(rows, index):
                yield Record(item.text(name), cell_letters(item.text(columns["sequence"])), item.line, True)
            return
    yield from _headless_records([row for row in rows if not row.is_comment], rows[0].source)


def _headless_records(rows: list[Row], source: str) -> Iterable[Record]:
    sample, columns = rows[-5:], range(max((len(row.cells) for row in rows[-5:]), default=1))
    column = max(columns, key=lambda c: sum(len(row.text(c)) for row in sample if _mostly_bases(row.text(c))))
    if not any(_mostly_bases(row.text(column)) for row in sample):
        raise InputError(f"{source} holds no DNA or coordinates that can be read. docs/formats.md lists the layouts.")
    # A title is words. A row that is mostly bases, or as long as the rest, is a sequence and must not be lost.
    lengths = {len(row.text(column)) for row in sample}
    first = next(
        index
        for index, row in enumerate(rows)
        if _mostly_bases(cell := row.text(column))
        or (is_dna(cell) and len(cell) in lengths and len(row.cells) <= len(columns))
    )
    spaced = all(is_dna(row.text(0)) and len(row.text(0)) >= len(row.text(1)) for row in rows[first:])
    for row in rows[first:]:
        if spaced and all(map(is_dna, filter(None, row.cells))):  # bases in groups, as in a paper
            yield Record("", "".join(row.cells), row.line)
        else:
            yield Record(row.text(0) if column else "", cell_letters(row.text(column)), row.line, True)


def _mostly_bases(cell: str) -> bool:
    text = cell_letters(cell).upper()
    return len(text) > 1 and sum(map(text.count, "ACGTUN")) > 0.75 * len(text)
