"""A genome, or any set of sequences, as one tape of codes.

Records lie end to end with a spacer of Ns between them, so no window joins two, and a million short sequences are
scanned as quickly as one long one. A circular record is flanked by copies of its other end.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from sitesmith.alphabet import CODES, N, encode
from sitesmith.errors import InputError, bad_line, listing
from sitesmith.io.files import as_list, open_text
from sitesmith.io.sequences import Record, describe, read_records
from sitesmith.io.tape import Tape

MAX_WIDTH = 200  # of a site or motif
SPACER = 10
_WRAP = 2 * MAX_WIDTH + SPACER
_BATCH = 1 << 20
_CIRCULAR = re.compile(r"topology=circular|circular=(true|yes|y)\b|[\[(]circular[\])]", re.IGNORECASE)


class Chunk(NamedTuple):
    """A stretch of tape. It answers for the windows that start from `first` up to `last`; the rest is context."""

    codes: np.ndarray
    offset: int
    first: int
    last: int


class Genome:
    """Sequences read once, from a file or from Python objects, for any number of scans."""

    def __init__(self, source: Any) -> None:
        self.source = describe(source)
        self.names: list[str] = []
        self.base_counts = np.zeros(4, np.int64)
        self._tape = Tape()
        self.read = self._tape.read
        layouts = [self._append(batch) for batch in _batches(read_records(source))]
        if not layouts:
            raise InputError(f"No sequences in {self.source}.")
        self.starts, self.lengths, self.circular = map(np.concatenate, zip(*layouts, strict=True))
        self.size = self._tape.size

    @classmethod
    def of(cls, source: Any) -> "Genome":
        """A genome that coordinates can refer to: it holds DNA, and no name twice."""
        genome = source if isinstance(source, cls) else cls(source)
        if not genome.lengths.any():
            raise InputError(f"{genome.source} holds names but no sequence.")
        if len(genome.index) < len(genome.names):
            twice = [name for name, count in Counter(genome.names).items() if count > 1]
            raise InputError(f"{genome.source} has several records named {listing(twice)}. Give each its own name.")
        return genome

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: record for record, name in enumerate(self.names)}

    def _append(self, records: list[Record]) -> tuple[np.ndarray, ...]:
        lengths = np.array([len(record.letters) for record in records])
        circular = np.array([" " in r.header and bool(_CIRCULAR.search(r.header) and r.letters) for r in records])
        texts = [_wrapped(r.letters) if wrap else r.letters for r, wrap in zip(records, circular.tolist(), strict=True)]
        spans = lengths + 2 * _WRAP * circular + SPACER
        starts = self._tape.size + spans.cumsum() - spans + _WRAP * circular
        counts = self._tape.write(("N" * SPACER).join(texts)) + self._tape.write("N" * SPACER)
        if counts.sum() < spans.sum():
            check_letters(self.source, records)
        for record in np.flatnonzero(circular):
            copies = texts[record][:_WRAP] + texts[record][-_WRAP:]
            counts -= np.bincount(encode(copies), minlength=N + 1)
        self.names += [record.name for record in records]
        self.base_counts += counts[:N]
        return starts, lengths, circular

    def fetch(self, record: int, start: int, end: int) -> np.ndarray:
        """Part of a record. Past its ends lies N, or the other end if it is circular."""
        origin, length = int(self.starts[record]), int(self.lengths[record])
        if self.circular[record] and not 0 <= start <= end <= length:
            return self.read(origin, origin + length).take(np.arange(start, end), mode="wrap")
        codes = self.read(origin + start, origin + end).copy()
        codes[: max(-start, 0)] = codes[max(length - start, 0) :] = N
        return codes

    def repeat_edges(self) -> np.ndarray:
        """Where each stretch of lower case, as repeat maskers leave it, begins and ends on the tape."""
        return self._tape.masked.edges()

    def locate(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The record of each tape position, and the position within it."""
        records = self.starts.searchsorted(positions, side="right") - 1
        return records, positions - self.starts[records]

    def chunks(self, size: int, context: int) -> Iterator[Chunk]:
        """Chunks that answer for each position of each record once."""
        for start, stop in self._own_spans():
            for first in range(start, stop, size):
                last = min(first + size, stop)
                yield Chunk(
                    self.read(first - context, last + context), first - context, context, context + last - first
                )

    def _own_spans(self) -> list[list[int]]:
        """The tape without the copies that flank circular records."""
        starts, ends = self.starts[self.circular], (self.starts + self.lengths)[self.circular]
        cuts = np.column_stack([starts - _WRAP, starts, ends, ends + _WRAP]).ravel()
        return np.concatenate([[0], cuts, [self.size]]).reshape(-1, 2).tolist()

    def count_windows(self, width: int) -> int:
        """Windows of this width on one strand that hold no N."""
        begin, end = self._tape.known.edges().reshape(-1, 2).T
        if not len(begin):
            return 0
        in_run = np.maximum(end - width + 1 - begin, 0)
        spans = np.array(self._own_spans())
        run = np.maximum(begin.searchsorted(spans, side="right") - 1, 0)
        up_to = (in_run.cumsum() - in_run)[run] + np.clip(spans - begin[run], 0, in_run[run])
        return int((up_to[:, 1] - up_to[:, 0]).sum())

    def match_names(self, names: Iterable[str | None], source: object, aliases: Any = None) -> dict[str | None, int]:
        """The record that each name means. No name means the longest record; a name aliased to nothing is left out."""
        aliases = _parse_aliases(aliases)
        wanted = {name: aliases.get(name, name) for name in names if name is not None}
        unknown = [name for name, alias in wanted.items() if alias and alias not in self.index]
        if unknown and len(unknown) < len(wanted):
            raise InputError(
                f"{source} names {listing(unknown)}, but {self.source} holds {listing(self.names)}. Use the whole "
                f"assembly, or add --chrom-alias {unknown[0]}= to leave it out or {unknown[0]}=NAME to rename it."
            )
        if unknown:
            guess = self.names[0] if len(self.names) == 1 else _likely_match(unknown[0], self.index)
            raise InputError(
                f"{source} names {listing(unknown)}, but {self.source} holds {listing(self.names)}. If both are the "
                f"same assembly, add --chrom-alias {unknown[0]}={guess} (or {unknown[0]}= to leave it out)."
            )
        return {None: int(self.lengths.argmax())} | {name: self.index[alias] for name, alias in wanted.items() if alias}


def check_letters(source: str, records: Iterable[Record]) -> None:
    for record in records:
        wrong = np.flatnonzero(CODES[np.frombuffer(record.letters.encode("ascii", "replace"), np.uint8)] > N)
        if len(wrong):
            problem = f"{record.letters[wrong[0]]!r} at position {wrong[0] + 1:,} of {record.name!r} is not a base"
            raise bad_line(
                source,
                _line_with(record.letters[wrong[0]], source, record.line),
                f"{problem}. Give DNA or RNA, with N for unknown bases.",
            )


def _line_with(letter: str, source: str, first: int) -> int:
    """Blocks are read without their line numbers, so a bad letter's line is looked up afterwards."""
    if not os.path.isfile(source):
        return first
    with open_text(source) as stream:
        lines = islice(enumerate(stream, 1), first - 1, None)
        return next((n for n, line in lines if letter in line and not line.lstrip().startswith((">", "#", ";"))), first)


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.letters) + SPACER
        if size >= _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _wrapped(letters: str) -> str:
    ring = letters * -(-_WRAP // len(letters))
    return ring[-_WRAP:] + letters + ring[:_WRAP]


def _parse_aliases(aliases: Any) -> Mapping[str, str]:
    if isinstance(aliases, Mapping):
        return aliases
    for alias in as_list(aliases):
        if "=" not in alias:
            raise InputError(f"--chrom-alias {alias!r} should read NAME=GENOME_NAME.")
    return dict(alias.split("=", 1) for alias in as_list(aliases))


def _likely_match(name: str, index: Mapping[str, int]) -> str:
    return next((guess for guess in (f"chr{name}", name.removeprefix("chr")) if guess in index), "NAME")
