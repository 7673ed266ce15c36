"""Motif files: MEME, TRANSFAC, JASPAR, HOMER and bare matrices. Several dialects, one matrix type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from sitesmith.errors import InputError, bad_line
from sitesmith.io.files import PathLike, plain_stem, read_lines
from sitesmith.io.genome import MAX_WIDTH

Line = tuple[int, str]

_DEFAULT_SITES = 20  # behind a matrix of probabilities, as in MEME
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_MATRIX_ROW = re.compile(rf"(?:([ACGTU])\s*[:|=,;]?)?[\s\[]*({_NUMBER}(?:[\s,;]+{_NUMBER})*)[\s,;\]]*", re.IGNORECASE)

_BASE_HEADER = re.compile(r"(?:\w{2,})?[\s,;]*((?:[ACGTU][\s,;]+){3}[ACGTU])[\s,;]*", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Motif:
    name: str
    alternative_name: str
    counts: np.ndarray  # (width, 4)
    background: np.ndarray = field(default_factory=lambda: np.full(4, 0.25))
    rna: bool = False


def read_motifs(path: PathLike) -> list[Motif]:
    lines = [(number, _tidy(line)) for number, line in read_lines(path)]
    if any(re.match(r"MOTIF\s|letter-probability", line) for _, line in lines):
        motifs = list(_meme(path, lines))
    elif any(re.match(r"P[0O]\s+[ACGTU]\s", line, re.IGNORECASE) for _, line in lines):
        motifs = list(_transfac(path, lines))
    else:
        motifs = list(_headed(path, [line for line in lines if not line[1].startswith("#")]))
    if not motifs:
        raise InputError(f"{path} is neither a sitesmith model nor a MEME, JASPAR, TRANSFAC or HOMER motif file.")
    return motifs


def _tidy(line: str) -> str:
    """Single spaces; and decimal points, where commas cannot be separating the numbers."""
    return " ".join((re.sub(r"(?<=\d),(?=\d)", ".", line) if re.search(r"\d[\t; ]+\d", line) else line).split())


def _numbers(line: str) -> list[float]:
    row = _MATRIX_ROW.fullmatch(line.lstrip(",;"))
    return [float(number) for number in re.findall(_NUMBER, row[2])] if row else []


def _matrix(path: PathLike, lines: Sequence[Line], columns: int | None = None) -> np.ndarray:
    rows = [_numbers(line) for _, line in lines]
    for (number, line), row in zip(lines, rows, strict=True):
        if not row or len(row) != (columns or len(rows[0])):
            raise bad_line(
                path, number, f"expected {columns or len(rows[0]) or 'a row of'} numbers, not {line[:40]!r}."
            )
        if min(row) < 0 or max(row) > 1e100:
            raise bad_line(path, number, "give counts or probabilities, not scores: none may be negative.")
    return np.array(rows)


def _counts(path: PathLike, line: int, matrix: np.ndarray, sites: float | None = None) -> np.ndarray:
    if not 1 <= len(matrix) <= MAX_WIDTH:
        raise bad_line(path, line, f"this motif has {len(matrix)} positions; it must have from 1 to {MAX_WIDTH}.")
    totals = matrix.sum(axis=1, keepdims=True)
    if totals.max() < 1.1:
        return matrix / np.maximum(totals, 1e-300) * (sites or _DEFAULT_SITES)
    return matrix


def _meme(path: PathLike, lines: list[Line]) -> Iterator[Motif]:
    background, rna = np.full(4, 0.25), False
    heading: Line | None = None
    for index, (number, line) in enumerate(lines):
        if alphabet := re.match(r'ALPHABET\s*=?\s*"?(\w+)', line):
            if alphabet[1].upper() not in ("ACGT", "ACGU", "DNA", "RNA"):
                raise bad_line(path, number, f"the alphabet {alphabet[1]} is not DNA or RNA.")
            rna = alphabet[1].upper() in ("ACGU", "RNA")
        elif line.lower().startswith("background letter frequencies"):
            text = " ".join(text for _, text in lines[index + 1 : index + 5]).upper().replace("U ", "T ")
            given = dict(reversed(re.findall(rf"\b([ACGT])\s+({_NUMBER})", text)))
            background = np.array([float(given.get(letter, 0)) for letter in "ACGT"])
            if not background.min() > 0:
                raise bad_line(path, number, "the background needs a frequency above 0 for each of the four bases.")
        elif re.match(r"MOTIF\s", line):
            if heading:
                break
            heading = number, line
        elif line.lower().startswith("letter-probability"):
            _, name, *rest = (heading[1] if heading else f"MOTIF {plain_stem(path)}").split(None, 2)
            stated = {key: float(value) for key, value in re.findall(rf"(\w+)\s*=\s*({_NUMBER})", line)}
            following = (lines[i] for i in range(index + 1, len(lines)))
            matrix = _matrix(path, list(takewhile(lambda item: re.match(r"-?[\d.]", item[1]), following)), 4)
            if stated.get("w", len(matrix)) != len(matrix):
                raise bad_line(path, number, f"w= says {stated['w']:g} positions, but {len(matrix)} rows follow.")
            counts = _counts(path, number, matrix, max(stated.get("nsites", 0), 0))
            yield Motif(name, rest[0].split()[0] if rest else "", counts, background / background.sum(), rna)
            heading = None
    if heading:
        raise bad_line(path, heading[0], "this motif has no `letter-probability matrix`.")


def _transfac(path: PathLike, lines: list[Line]) -> Iterator[Motif]:
    tags: dict[str, str] = {}
    rows: list[Line] = []
    for number, line in [*lines, (0, "//")]:
        tag, text = [*line.split(None, 1), ""][:2]
        tag = tag.upper().replace("PO", "P0")
        if tag == "//" or (rows and tag in tags and tag in ("AC", "ID", "P0")):
            if rows:
                letters = tags.get("P0", "A C G T").upper().split()[:4]
                if sorted(letters) not in (list("ACGT"), list("ACGU")):
                    raise bad_line(path, rows[0][0] - 1, "the columns must be A, C, G and T or U.")
                matrix = _matrix(path, rows, 4)[:, np.argsort(letters)]
                names = [tags[key] for key in ("AC", "ID", "NA", "DE") if tags.get(key)] or [plain_stem(path)]
                counts = _counts(path, rows[0][0], matrix)
                yield Motif(names[0].split()[0], "".join(names[1:2]), counts, rna="U" in letters)
            tags, rows = {}, []
        if tag.isdigit():
            rows.append((number, re.sub(r"\s+[A-Za-z]$", "", text)))
        else:
            tags.setdefault(tag, text)


def _headed(path: PathLike, lines: list[Line]) -> Iterator[Motif]:
    """Matrices under `>` lines, or one with no heading, with a row for each base or for each position."""
    starts = [index for index, (_, line) in enumerate(lines) if line.startswith(">")]
    if not starts:
        first = next((index for index, (_, line) in enumerate(lines) if _numbers(line)), None)
        if first is None:
            return
        first -= first > 0 and bool(_BASE_HEADER.fullmatch(lines[first - 1][1]))
        lines, starts = [(lines[first][0], f">{plain_stem(path).replace(' ', '_')}"), *lines[first:]], [0]
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        number, heading = lines[start]
        body = lines[start + 1 : stop]
        header = _BASE_HEADER.fullmatch(body[0][1]) if body else None
        body = body[1:] if header or _numbers_positions(body) else body
        if not body or body[0][1].isalpha():
            raise bad_line(path, number, "no matrix follows this name. For sequences, run `sitesmith train sites`.")
        words = heading[1:].split() or [plain_stem(path)]
        homer = len(words) > 2 and re.fullmatch("[ACGTURYSWKMBDHVN]+", words[0]) and _numbers(words[2])
        labels = [line[0].upper() for _, line in body if line[0].isalpha()]
        matrix = _matrix(path, body, 4 if homer else None)
        if header:
            labels = re.findall("[ACGTU]", header[1].upper())
            matrix = matrix[:, 1:].T if matrix.shape[1] == 5 else matrix.T
        if labels:
            if sorted(labels) not in (list("ACGT"), list("ACGU")) or len(matrix) != 4:
                raise bad_line(path, number, "the matrix needs one row or column for each of A, C, G and T or U.")
            matrix = matrix[np.argsort(labels)].T
        elif not homer:
            matrix = _by_position(path, number, matrix)
        name, other = (words[1], words[0]) if homer else (words[0], " ".join(words[1:]))
        rna = "U" in (words[0] if homer else labels)
        yield Motif(name, other, _counts(path, number, matrix), rna=rna)


def _numbers_positions(body: list[Line]) -> bool:
    """Whether the first of five rows only counts the positions, as a spreadsheet's header does."""
    first = [float(number) for number in re.findall(r"\d+", body[0][1])] if len(body) == 5 else []
    counts_up = len(first) > 1 and first[0] <= 1 and (np.diff(first) == 1).all()
    return bool(counts_up and (len(first) != 4 or body[1][1][0].isalpha()))


def _by_position(path: PathLike, line: int, matrix: np.ndarray) -> np.ndarray:
    """Turn a matrix so that its rows are positions. In a square one, the positions are what has equal totals."""
    options = [option for option in (matrix, matrix.T) if option.shape[1] == 4]
    if len(options) == 2 and not np.array_equal(matrix, matrix.T):
        options = [option for option in options if np.ptp(option.sum(axis=1)) <= 0.02 * option.sum() / 4]
        if len(options) != 1:
            raise bad_line(path, line, "a 4 x 4 matrix reads either way. Start its rows with A, C, G and T.")
    if not options:
        raise bad_line(path, line, "the matrix needs four rows or four columns, one for each base.")
    return options[0]
