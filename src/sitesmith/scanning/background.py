"""The base composition that p-values are measured against."""

from typing import Any

import numpy as np

from sitesmith.errors import InputError
from sitesmith.io.genome import Genome


def composition(counts: np.ndarray) -> np.ndarray:
    """Base frequencies that are the same on both strands and never zero."""
    both = counts + counts[::-1] + 1.0
    return both / both.sum()


def read_background(source: Any, genome: Genome) -> np.ndarray:
    """`uniform`, `genome`, or sequences to count."""
    word = source.lower() if isinstance(source, str) else None
    if word == "uniform":
        return np.full(4, 0.25)
    try:
        return composition((genome if word == "genome" else Genome(source)).base_counts)
    except InputError as error:
        raise InputError(f"--background takes uniform, genome or a FASTA file. {error}") from error
