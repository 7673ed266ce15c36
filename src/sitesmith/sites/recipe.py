"""What every training method is given, and what it gives back."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sitesmith.errors import require_choice, require_range
from sitesmith.io.genome import MAX_WIDTH
from sitesmith.models.form import Form
from sitesmith.parallel import Workers
from sitesmith.sites.factor import Factor
from sitesmith.sites.terrain import Terrain
from sitesmith.tables.table import Table

MAX_RUNS = 32


@dataclass(frozen=True)
class Settings:
    method: str
    tables: tuple[Table, ...]
    runs: int = 1
    folds: int = 3
    negative_count: int = 10_000
    width: int | None = None
    symmetry: str = "auto"
    motifs: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        require_range("--runs", self.runs, 1, MAX_RUNS)
        require_range("--folds", self.folds, 2, 100)
        require_range("--negative-count", self.negative_count, 100, 1e6)
        require_range("--width", self.width, 4, MAX_WIDTH)
        require_range("--motifs", self.motifs, 1, 20)
        require_range("--seed", self.seed, 0)
        require_choice("--symmetry", self.symmetry, ("auto", "palindrome", "none"))

    def rng(self, factor: Factor, purpose: str) -> np.random.Generator:
        """Seeded by name, so that a factor's model does not depend on which others are trained with it."""
        return np.random.default_rng([self.seed, zlib.crc32(f"{factor.name} {purpose}".encode())])


class Fitted(NamedTuple):
    form: Form
    landmarks: np.ndarray
    summary: dict[str, Any]  # plain JSON; `notes` are sentences for the user
    located: Factor | None = None  # the sites that were found within longer sequences


class Method(NamedTuple):
    fit: Callable[[Factor, Terrain, Settings, Workers], list[Fitted]]  # one for each motif
    tables: tuple[str, ...] = ()
    # How far the method lets a site lie from where it was given, on either strand. None takes sites as they are.
    slack: int | None = None
