"""Tables of results, streamed to Parquet or to delimited text."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

from sitesmith.errors import InputError
from sitesmith.io.files import PathLike, replacing

TABLE_FORMATS = {".tsv": "tsv", ".txt": "tsv", ".tab": "tsv", ".csv": "csv", ".parquet": "parquet"}


def format_of(output: PathLike | None, formats: dict[str, str] = TABLE_FORMATS) -> str:
    """The format that a file's name asks for. Call it before long work, so that a bad name fails at once."""
    if output is None:
        return "tsv"
    name = Path(output).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in formats or name.endswith(".parquet.gz") or Path(output).is_dir():
        raise InputError(f"Cannot tell which format to write to {output}. Name a file ending in {', '.join(formats)}.")
    return formats[suffix]


@contextmanager
def open_output(output: PathLike | None) -> Iterator[BinaryIO]:
    if output is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with replacing(output) as partial, xopen(partial, "wb", threads=0) as stream:
            yield stream


def write_frame(frame: Any, output: PathLike | None) -> None:
    table = pa.table({name: pa.array(column) for name, column in frame.items()})
    write_batches([table], table.schema, output, format_of(output))


def write_batches(batches: Iterable[Any], schema: pa.Schema, output: PathLike | None, format_name: str) -> None:
    with open_output(output) as stream:
        if format_name == "parquet":
            import pyarrow.parquet as pq

            with pq.ParquetWriter(stream, schema) as writer:
                for batch in batches:
                    writer.write(batch)
        else:
            separator = "," if format_name == "csv" else "\t"
            write_lines(stream, [pa.array([name]) for name in schema.names], separator)
            for batch in batches:
                write_lines(stream, batch.columns, separator)


def write_lines(stream: BinaryIO, columns: Sequence[Any], separator: str = "\t") -> None:
    """One line a row. A column is an Arrow array, or a string that every row shares."""
    cells = [column if isinstance(column, str) else as_text(column, separator == ",") for column in columns]
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*cells, separator), "", "\n")
    for piece in getattr(lines, "chunks", [lines]):
        if len(piece):
            _, offsets, data = piece.buffers()
            first, last = np.frombuffer(offsets, np.int32)[[piece.offset, piece.offset + len(piece)]]
            stream.write(memoryview(data)[first:last])


def as_text(column: Any, csv: bool = False) -> Any:
    if pa.types.is_floating(column.type):
        column = pa.array(_seven_digits(column.to_numpy(zero_copy_only=False)), from_pandas=True)
    elif pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        column = pc.replace_substring_regex(column, r"[\t\r\n]", " ")
        if csv:  # a leading quote mark keeps a spreadsheet from running a name as a formula
            column = pc.replace_substring_regex(column, r"^( *[-+=@].)", r"'\1")
            column = pc.replace_substring_regex(pc.replace_substring(column, '"', '""'), r'^(.*[",;].*)$', r'"\1"')
    return column.cast(pa.string()).fill_null("")


def _seven_digits(values: np.ndarray) -> np.ndarray:
    with np.errstate(all="ignore"):
        scale = 10.0 ** np.maximum(6 - np.floor(np.log10(np.abs(values))), 0)
        return np.where(np.isfinite(values * scale), np.round(values * scale) / scale, values)
