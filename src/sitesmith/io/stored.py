"""The stamp on every file that we store: which format it is, which version, and where it came from."""

import json
from collections.abc import Mapping
from typing import Any

from sitesmith import __version__
from sitesmith.errors import InputError

KEY = "sitesmith"
VERSIONS = {"model": 1, "table": 1, "hits": 1, "energies": 1}


def stamp(format_name: str, **details: Any) -> dict[str, str]:
    """Metadata for a Parquet schema or a safetensors header."""
    header = {"format": format_name, "format_version": VERSIONS[format_name], "written_by": __version__}
    return {KEY: json.dumps(header | details, allow_nan=False, default=lambda number: number.item())}


def read_stamp(metadata: Mapping[Any, Any] | None, format_name: str, source: object) -> dict[str, Any]:
    """The details given to `stamp`, if this release can read the file."""
    metadata = metadata or {}
    details = json.loads(metadata.get(KEY) or metadata.get(KEY.encode()) or "{}")
    if details.pop("format", None) != format_name:
        raise InputError(f"{source} is not a sitesmith {format_name} file.")
    version, writer = details.pop("format_version"), details.pop("written_by")
    if version > VERSIONS[format_name]:
        raise InputError(
            f"{source} has {format_name} format version {version} (from sitesmith {writer}), and this release reads "
            f"up to {VERSIONS[format_name]}. Upgrade sitesmith."
        )
    return details
