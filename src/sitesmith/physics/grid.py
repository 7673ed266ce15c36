"""The energy grid: every probe's free energy at 108 points on each side of each 3-mer."""

import logging
from collections.abc import Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from sitesmith.parallel.workers import Arrays, Workers
from sitesmith.physics.forcefield import ForceField
from sitesmith.physics.interaction import Probe, Surroundings, free_energies
from sitesmith.physics.sequences import other_strand
from sitesmith.physics.trimers import MeanShapes, surroundings
from sitesmith.tables.kmers import all_kmers

log = logging.getLogger(__name__)

# In the middle pair's frame, in Å: x points into the major groove, y to this side's backbone, z along the helix.
# The points lie 3 Å apart, with a gap in x where the bases are.
POINTS = np.array(list(product([-12, -9, -6, 5, 8, 11], [1.5, 4.5, 7.5, 10.5, 13.5, 16.5], [-3, 0, 3])))
REGIONS = np.where(POINTS[:, 1] > 9, "outside", np.where(POINTS[:, 0] < 0, "minor", "major"))

# A 3-mer's reverse side is the forward side of its reverse complement, so 32 duplexes give all 128 sides.
DUPLEXES = [trimer for trimer in all_kmers(3) if trimer < other_strand(trimer)]


def grid_structures(shapes: MeanShapes, force_field: ForceField, workers: Workers, folder: Path) -> list[Surroundings]:
    saved = workers.map_saved(trimer_structure, DUPLEXES, shapes, force_field, folder=folder)
    return [Surroundings(**arrays) for arrays in saved]


def energy_grid(
    structures: Sequence[Surroundings], probes: Sequence[Probe], workers: Workers, folder: Path
) -> pd.DataFrame:
    """One row for each 3-mer, probe and point, on the side of the strand that reads as the 3-mer."""
    sides = {}
    for trimer, block in zip(DUPLEXES, workers.map_saved(grid_block, structures, probes, folder=folder), strict=True):
        sides[trimer], sides[other_strand(trimer)] = block["forward"], block["reverse"]
        if len(sides) % 16 == 0:
            log.info("Energy grid: %d of 64 3-mers.", len(sides))
    points = pd.DataFrame({"region": REGIONS} | dict(zip("xyz", POINTS.T, strict=True)))
    rows = pd.DataFrame(product(all_kmers(3), [probe.name for probe in probes]), columns=["kmer", "probe"])
    return rows.merge(points, how="cross").assign(free_energy=np.ravel([sides[trimer] for trimer in all_kmers(3)]))


def trimer_structure(trimer: str, shapes: MeanShapes, force_field: ForceField) -> Arrays:
    return surroundings(trimer, shapes, force_field)._asdict()


def grid_block(dna: Surroundings, probes: Sequence[Probe]) -> Arrays:
    # The DNA is turned over, not the points, so that each side meets the probe in the same 81 orientations.
    sides = {"forward": dna, "reverse": dna._replace(positions=dna.positions * [1, -1, -1])}
    return {
        side: np.array([free_energies(turned, probe, POINTS) for probe in probes], np.float32)
        for side, turned in sides.items()
    }
