"""Store the free energies of a grid, and reduce them to a table of principal components."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from sitesmith.errors import InputError
from sitesmith.io.files import replacing
from sitesmith.io.stored import read_stamp, stamp
from sitesmith.tables.kmers import reverse_complement_index
from sitesmith.tables.table import Table


def save_energies(energies: pd.DataFrame, provenance: dict[str, Any], path: Path) -> None:
    stored = pa.Table.from_pandas(energies, preserve_index=False)
    with replacing(path) as partial:
        pq.write_table(
            stored.replace_schema_metadata(stamp("energies", provenance=provenance)),
            partial,
            compression="zstd",
            use_dictionary=[column for column in energies if column != "free_energy"],
            use_byte_stream_split=["free_energy"],
        )


def load_energies(path: Path) -> tuple[pd.DataFrame, dict[str, Any]]:
    try:
        stored = pq.ParquetFile(path).read()
    except pa.ArrowException as error:
        raise InputError(f"{path} is damaged. Build its table again without --reduce-only.") from error
    provenance = read_stamp(stored.schema.metadata, "energies", path)["provenance"]
    return stored.to_pandas(), provenance


def sub_grid_values(energies: pd.DataFrame) -> pd.DataFrame:
    """For each 3-mer: every probe's lowest ΔG in each region, and its mean over the favourable points, or 0."""
    free_energy = energies["free_energy"].astype(float)
    groups = [energies[column] for column in ("kmer", "probe", "region")]
    minimum = free_energy.groupby(groups).min()
    mean = free_energy.where(free_energy < 0).groupby(groups).mean().fillna(0)
    return pd.DataFrame({"minimum": minimum, "mean": mean}).unstack(["probe", "region"])


def reduce_energies(name: str, energies: pd.DataFrame, provenance: dict[str, Any], components: int) -> Table:
    """The leading components of the z-scored sub-grid values; fewer than asked if there are fewer values."""
    values = scale(sub_grid_values(energies).to_numpy())
    analysis = PCA(min(components, values.shape[1]), svd_solver="full")
    forward = analysis.fit_transform(values)
    columns = [f"{side}_pc{index + 1}" for side in ("forward", "reverse") for index in range(forward.shape[1])]
    details = {
        "sub_grid_values": values.shape[1],
        "variance_explained": float(analysis.explained_variance_ratio_.sum()),
    }
    return Table(name, tuple(columns), np.hstack([forward, forward[reverse_complement_index(3)]]), provenance | details)
