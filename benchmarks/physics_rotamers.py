"""The χ1 scan against a rotamer library, around GGG: python benchmarks/physics_rotamers.py LIBRARY"""

import sys

import numpy as np
import pandas as pd
from common import row
from physics_energy import DNA, PROTEIN, shipped_shapes

from sitesmith.physics.grid import POINTS, REGIONS
from sitesmith.physics.interaction import free_energies
from sitesmith.physics.probes import find_probe
from sitesmith.physics.reduction import sub_grid_values
from sitesmith.physics.rotamers import read_rotamers
from sitesmith.physics.trimers import surroundings

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    library, dna = read_rotamers(sys.argv[1]), surroundings("GGG", shipped_shapes(), DNA)
    row("Probe", "r over 108 points", "Minor: minimum", "mean", "Major: minimum", "mean", "Outside: minimum", "mean")
    for name in "ARG", "GLU", "TYR":
        both = [free_energies(dna, find_probe(name, PROTEIN, rotamers), POINTS) for rotamers in (None, library)]
        scan, listed = (
            sub_grid_values(pd.DataFrame({"kmer": "GGG", "probe": name, "region": REGIONS, "free_energy": energies}))
            for energies in both
        )
        columns = [(value, name, region) for region in ("minor", "major", "outside") for value in ("minimum", "mean")]
        row(name, np.corrcoef(both)[0, 1], *(f"{scan[key].item():.1f} / {listed[key].item():.1f}" for key in columns))
