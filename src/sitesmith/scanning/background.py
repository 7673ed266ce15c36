"""The base composition that p-values are measured against."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from sitesmith.errors import InputError
from sitesmith.io.files import open_text
from sitesmith.io.genome import Genome
from sitesmith.io.sequences import is_path


def composition(counts: np.ndarray) -> np.ndarray:
    """Base frequencies that are the same on both strands and never zero."""
    both = counts + counts[::-1] + 1.0
    return both / both.sum()


def read_background(source: Any, genome: Genome) -> np.ndarray:
    """`uniform`, `genome`, sequences to count, or a file of base frequencies."""
    word = source.lower() if isinstance(source, str) else None
    if word == "uniform":
        return np.full(4, 0.25)
    try:
        if word != "genome" and is_path(source) and (stated := _stated_frequencies(source)) is not None:
            return stated
        return composition((genome if word == "genome" else Genome(source)).base_counts)
    except InputError as error:
        raise InputError(
            f"--background takes uniform, genome, a FASTA file or a MEME background file. {error}"
        ) from error


def _stated_frequencies(path: Any) -> np.ndarray | None:
    """The order-0 part of a background file such as FIMO takes, if this is one."""
    if not Path(path).is_file():
        return None
    with open_text(path) as stream:
        stated = dict(
            re.findall(r"(?m)^([ACGT])\s+(\d*\.?\d+(?:E[-+]?\d+)?)\s*$", stream.read(4096).upper().replace("U", "T"))
        )
    return composition(1e9 * np.array([float(stated[base]) for base in "ACGT"])) if len(stated) == 4 else None
