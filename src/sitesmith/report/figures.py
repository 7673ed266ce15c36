"""Drawing and saving, the same way for every plot."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from sitesmith.io.files import PathLike, replacing, safe_file_name

# Users' names are text, never formulas.
_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}


@contextmanager
def panels(
    folder: PathLike, name: str, count: int = 1, size: tuple[float, float] = (4.2, 3.6)
) -> Iterator[Sequence[Any]]:
    """Axes to draw on, saved as PNG and SVG when the block ends."""
    columns = min(count, 3)
    rows = -(-count // columns)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
        yield [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
        for suffix in ("png", "svg"):
            with replacing(Path(folder, f"{safe_file_name(name)}.{suffix}")) as partial:
                figure.savefig(partial, dpi=120)
