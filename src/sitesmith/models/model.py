"""A model: a form that scores, with its name and the story of its training."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from sitesmith.io.files import PathLike
from sitesmith.models.form import Form

if TYPE_CHECKING:
    import pandas as pd

MOTIF_FILE = "motif"  # the kind of a model that was read from a motif file


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    name: str
    kind: str
    method: str
    form: Form
    parameters: dict[str, Any] = field(default_factory=dict)
    summary: dict[str, Any] = field(default_factory=dict)
    rna: bool = False
    # The training sites, as rows of codes centred on each with N for what is not known, so that scans can mark them.
    sites: np.ndarray | None = None

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.method}, {self.width} bases wide>"

    @property
    def width(self) -> int:
        return self.form.width

    @property
    def strands(self) -> tuple[bool, ...]:
        """For each strand that is read, whether it is the reverse one."""
        return (False,) if self.rna else (False, True)

    def predict(self, sequences: Any, *, threads: int | None = None, ray: str | None = None) -> "pd.DataFrame":
        """The score of each sequence's best window, as columns `id` and `score`."""
        from sitesmith.models.predict import predict

        return predict(self, sequences, threads=threads, ray=ray)

    def save(self, path: PathLike) -> None:
        from sitesmith.models.store import save

        save(self, path)
