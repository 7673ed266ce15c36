"""The k-mer table."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Table:
    """A value of each feature for every k-mer. An odd k describes its middle base, an even k its middle step."""

    name: str
    columns: tuple[str, ...]
    values: np.ndarray  # (4**k, columns), k-mers in alphabetical order
    provenance: dict[str, Any] = field(default_factory=dict)
    standard_errors: np.ndarray | None = None  # shaped as `values`

    @property
    def k(self) -> int:
        return (len(self.values).bit_length() - 1) // 2


LETTERS = Table("letters", ("A", "C", "G", "T"), np.eye(4))
