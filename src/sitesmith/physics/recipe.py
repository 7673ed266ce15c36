"""The settings of a build, with those of the shipped tables as defaults. Loads no heavy library."""

from dataclasses import dataclass

from sitesmith.errors import require_choice, require_range

TABLES = ("pair", "step", "groove", "amino", "groups")
DNA_FORCE_FIELD = "amber14/DNA.bsc1.xml"
PROTEIN_FORCE_FIELD = "amber14/protein.ff14SB.xml"
REPLICAS = 8
COMPONENTS = 20

SOLVENTS = ("gbn2", "obc", "screened", "water")
FRAME_PS = 0.6
# The G·C cap at each end and its neighbour are never measured.
END_PAIRS = 2


@dataclass(frozen=True)
class Recipe:
    length: int = 14
    solvent: str = "gbn2"
    picoseconds: float = 12.0
    settle: float = 1.8

    def __post_init__(self) -> None:
        require_range("--length", self.length, 2 * END_PAIRS + 2, 100)
        require_choice("--solvent", self.solvent, SOLVENTS)
        require_range("--settle", self.settle, 0, 1e7)
        require_range("--picoseconds", self.picoseconds, round(self.settle + FRAME_PS, 6), 1e8)

    @property
    def frames(self) -> int:
        return round(self.picoseconds / FRAME_PS)

    @property
    def settling_frames(self) -> int:
        return min(round(self.settle / FRAME_PS), self.frames - 1)
