"""Tables as Parquet files: saving, finding and listing them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sitesmith.errors import InputError, listing
from sitesmith.io.files import PathLike, as_list, replacing
from sitesmith.io.stored import read_stamp, stamp
from sitesmith.tables.kmers import all_kmers
from sitesmith.tables.table import LETTERS, Table

if TYPE_CHECKING:
    import pandas as pd

SHIPPED = Path(__file__).parent / "shipped"


def save_table(table: Table, path: PathLike) -> None:
    """Standard errors go in the metadata, so that every column but `kmer` is a feature."""
    errors = None
    if table.standard_errors is not None:
        errors = dict(zip(table.columns, table.standard_errors.T.tolist(), strict=True))
    columns = {"kmer": all_kmers(table.k)} | dict(zip(table.columns, table.values.T, strict=True))
    metadata = stamp("table", name=table.name, k=table.k, provenance=table.provenance, standard_errors=errors)
    with replacing(path) as partial:
        pq.write_table(pa.table(columns, metadata=metadata), partial)


def load_table(path: PathLike) -> Table:
    try:
        stored = pq.ParquetFile(path).read()
    except pa.ArrowException as error:
        raise InputError(f"{path} is not a stored table. Convert it with `sitesmith tables import`.") from error
    details = read_stamp(stored.schema.metadata, "table", path)
    columns = tuple(stored.column_names[1:])
    values = np.array([stored[column].to_pylist() for column in columns], float).T.copy()
    if stored["kmer"].to_pylist() != all_kmers(details["k"]) or not np.isfinite(values).all():
        raise InputError(f"{path} no longer has a number for each k-mer in order. Import it again.")
    errors = details["standard_errors"] and np.array([details["standard_errors"][name] for name in columns]).T
    return Table(details["name"], columns, values, details["provenance"], errors)


def shipped_names() -> list[str]:
    return [LETTERS.name, *sorted(path.stem for path in SHIPPED.glob("*.parquet"))]


def find_tables(sources: Any) -> list[Table]:
    """The tables that `sources` name: each is a Table, a file, a folder of them, or a shipped table's name."""
    tables: dict[str, Table] = {}
    for source in as_list(sources):
        for table in _tables_in(source):
            earlier = tables.setdefault(table.name, table)
            if not np.array_equal(earlier.values, table.values):
                raise InputError(f"Two different tables are named {table.name!r}. Give only one of them.")
    return list(tables.values())


def _tables_in(source: Table | PathLike) -> list[Table]:
    if isinstance(source, Table):
        return [source]
    if source == LETTERS.name:
        return [LETTERS]
    if source in shipped_names():
        return [load_table(SHIPPED / f"{source}.parquet")]
    path = Path(source)
    files = [path] if path.is_file() else sorted(path.glob("[!.]*.parquet"))
    if not files:
        raise InputError(
            f"No tables at {source}. Give a folder or file made by `sitesmith tables import`, "
            f"or a shipped table: {listing(shipped_names())}."
        )
    return [load_table(file) for file in files]


def list_tables(sources: Any = None) -> "pd.DataFrame":
    """One row for each table in `sources`; by default, those that ship."""
    import pandas as pd

    return pd.DataFrame(
        {"name": table.name, "k": table.k, "features": len(table.columns), "columns": listing(table.columns, 6)}
        for table in find_tables(sources or shipped_names())
    )
