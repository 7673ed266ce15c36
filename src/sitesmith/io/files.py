"""Opening what users give us, and writing so that no half-made file is ever seen."""

import lzma
import os
import re
import secrets
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from isal.igzip_lib import IsalError
from xopen import xopen

from sitesmith.errors import InputError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Text from a plain or compressed file, whatever its line ends, with or without a byte-order mark."""
    try:
        with xopen(os.fspath(path), "rt", encoding="utf-8-sig", errors="replace", threads=0) as stream:
            yield stream
    except (OSError, EOFError, zlib.error, IsalError, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise InputError(f"Cannot read {path}: {reason}.") from error


def read_lines(path: PathLike, stream: Iterable[str] | None = None) -> list[tuple[int, str]]:
    """The lines that hold anything, each with its number. `stream` is the file's text, if it is already open."""
    with open_text(path) if stream is None else nullcontext(stream) as text:
        lines = [(number, line.rstrip("\n")) for number, line in enumerate(text, 1) if line.strip(' \t\n,;"')]
    if not lines:
        raise InputError(f"{path} is empty.")
    if any("\0" in line for _, line in lines[:5]):
        raise InputError(f"{path} is not plain text. Save it as UTF-8 text, CSV or TSV.")
    return lines


@contextmanager
def replacing(target: PathLike) -> Iterator[Path]:
    """A path beside `target` to write to. It takes the target's place only if the block ends well."""
    target = Path(os.path.realpath(target))
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {target}: it is not a regular file. Give another name.")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{secrets.token_hex(4)}.{target.name[-100:]}")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def uncompressed_name(path: PathLike) -> Path:
    """`lexA.bed` for `sites/lexA.bed.gz`."""
    return Path(re.sub(r"\.(gz|bz2|xz|zst)$", "", Path(path).name, flags=re.IGNORECASE))


def plain_stem(path: PathLike) -> str:
    return uncompressed_name(path).stem


def safe_file_name(name: str) -> str:
    """A user's name for something, made harmless as a file name."""
    return re.sub(r"[^\w.+-]", "_", name).lstrip(".-")[:60] or "_"


def as_list(value: Any) -> list[Any]:
    """The API takes one item wherever it takes several."""
    if value is None:
        return []
    several = isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "columns")
    return list(value) if several else [value]
