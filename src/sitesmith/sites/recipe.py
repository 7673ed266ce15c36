"""What every training method is given, and what it gives back."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sitesmith.models.form import Form
from sitesmith.parallel import Workers
from sitesmith.sites.factor import Factor
from sitesmith.sites.terrain import Terrain
from sitesmith.tables.table import Table


@dataclass(frozen=True)
class Settings:
    method: str
    tables: tuple[Table, ...]
    runs: int = 1
    folds: int = 3
    negatives: int = 10_000
    width: int | None = None
    seed: int = 0

    def rng(self, factor: Factor, purpose: str) -> np.random.Generator:
        """Seeded by name, so that a factor's model does not depend on which others are trained with it."""
        return np.random.default_rng([self.seed, zlib.crc32(f"{factor.name} {purpose}".encode())])


class Fitted(NamedTuple):
    form: Form
    landmarks: np.ndarray
    summary: dict[str, Any]  # plain JSON; `notes` are sentences for the user


class Method(NamedTuple):
    fit: Callable[[Factor, Terrain, Settings, Workers], Fitted]
    tables: tuple[str, ...] = ()
