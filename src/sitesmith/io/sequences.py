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

    @property
    def name(self) -> str:
        return self.header.split(maxsplit=1)[0] if self.header else str(self.line)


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
            for number, title in enumerate(head, 1):
                if re.fullmatch("[ACGTUN]{10,}", title.strip().upper()):
                    raise bad_line(path, number, "this sequence has no name. Put a `>name` line above it.")
            return fasta_records(line.lstrip(), stream, len(head) + 1)
        if line.startswith("LOCUS "):
            return _genbank_records(path, line + stream.read())
        head.append(line)
    return table_records(split_rows(path, read_lines(path, chain(head, stream))))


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


def table_records(rows: list[Row]) -> Iterator[Record]:
    """The sequences of a table with a header, of `name sequence` rows, or of a plain list, named by their lines."""
    for index, row in enumerate(rows[:_MOST_TITLE_LINES]):
        columns = find_columns(row, {"sequence": SEQUENCE_COLUMNS, "name": "id name seqid sequenceid siteid"})
        below = rows_below(rows[: index + 2], index)
        if "sequence" in columns and below and is_dna(below[0].text(columns["sequence"])):
            for item in rows_below(rows, index):
                yield Record(item.text(columns.get("name")), _without_space(item.text(columns["sequence"])), item.line)
            return
    yield from _headless_records([row for row in rows if not row.is_comment], rows[0].source)


def _headless_records(rows: list[Row], source: str) -> Iterable[Record]:
    def bases(text: str) -> int:
        return len(text) if re.fullmatch("[ACGTUN]+", text.upper()) else 0

    if not any(bases(cell) for row in rows[-5:] for cell in row.cells):
        raise InputError(f"{source} holds no DNA that can be read. Give FASTA, one sequence a line, or a table.")
    sample = rows[-5:]
    column = max(range(max(len(row.cells) for row in sample)), key=lambda c: sum(bases(row.text(c)) for row in sample))
    # A title is words; a first row that is mostly bases is a sequence with a typing slip, and must not be lost.
    first = next(i for i, row in enumerate(rows) if _mostly_bases(row.text(column)))
    for row in rows[first:]:
        name = row.text(0) if column and not bases(row.text(0)) else ""
        yield Record(name, "".join(row.cells) if all(map(bases, row.cells)) else row.text(column), row.line)


def _mostly_bases(text: str) -> bool:
    return len(text) > 1 and len(re.findall("[ACGTUN]", text.upper())) > 0.75 * len(text)
