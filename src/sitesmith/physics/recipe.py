"""The settings of a build, with those of the shipped tables as defaults. Loads no heavy library."""

from collections.abc import Sequence
from dataclasses import dataclass

from sitesmith.errors import require_choice, require_range

TABLES = ("pair", "step", "groove", "amino", "groups")
DNA_FORCE_FIELD = "amber14/DNA.bsc1.xml"
PROTEIN_FORCE_FIELD = "amber14/protein.ff14SB.xml"
LENGTH = 14
SETTLE = 1.8
REPLICAS = 5
COMPONENTS = 20

# Each solvent with the picoseconds of a simulation in it. In `screened` the minor groove soon starts to close.
SOLVENTS = {"gbn2": 12.0, "obc": 12.0, "screened": 7.2, "water": 12.0}
# The first drifts toward a wide minor groove and a high roll, and the second the other way.
DEFAULT_SOLVENTS = ("gbn2", "screened")
FRAME_PS = 0.6
# The G·C cap at each end and its neighbour are never measured.
END_PAIRS = 2


@dataclass(frozen=True)
class Recipe:
    length: int
    solvent: str
    picoseconds: float
    settle: float

    def __post_init__(self) -> None:
        require_range("--length", self.length, 2 * END_PAIRS + 2, 100)
        require_range("--settle", self.settle, 0, 1e7)
        require_range("--picoseconds", self.picoseconds, round(self.settle + FRAME_PS, 6), 1e8)

    @property
    def frames(self) -> int:
        return round(self.picoseconds / FRAME_PS)

    @property
    def settling_frames(self) -> int:
        return min(round(self.settle / FRAME_PS), self.frames - 1)


def recipes_for(
    solvents: Sequence[str] = (), length: int = LENGTH, picoseconds: float | None = None, settle: float = SETTLE
) -> list[Recipe]:
    for name in solvents:
        require_choice("--solvent", name, SOLVENTS)
    return [
        Recipe(length, name, SOLVENTS[name] if picoseconds is None else float(picoseconds), float(settle))
        for name in dict.fromkeys(solvents or DEFAULT_SOLVENTS)
    ]
