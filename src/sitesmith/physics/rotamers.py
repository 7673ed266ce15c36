"""Read a backbone-dependent rotamer library in the Dunbrack format."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from sitesmith.errors import InputError, bad_line
from sitesmith.io.files import PathLike, open_text
from sitesmith.physics.amino import PHI, PSI

MOST_ROTAMERS = 50

_COLUMNS = "residue, φ, ψ, count, four wells, probability and χ1 to χ4"


class Rotamers(NamedTuple):
    probabilities: np.ndarray
    angles: np.ndarray  # (rotamers, 4)


def read_rotamers(path: PathLike) -> dict[str, Rotamers]:
    """Each residue's likeliest rotamers at the probes' backbone angles."""
    rows = defaultdict(list)
    with open_text(path) as stream:
        for number, line in enumerate(stream, 1):
            if not (fields := line.partition("#")[0].split()):
                continue
            try:
                phi, psi, _, _, _, _, _, probability, *angles = map(float, fields[1:13])
            except ValueError:
                angles = []
            if len(angles) != 4 or not np.isfinite(sum(angles)) or not 0 <= probability <= 1:
                raise bad_line(path, number, f"expected {_COLUMNS}, as in a backbone-dependent Dunbrack library.")
            if (phi, psi) == (PHI, PSI) and probability > 0:
                rows[fields[0].upper()].append((probability, *angles))
    if not rows:
        raise InputError(f"{path} has no rotamers at φ = {PHI}, ψ = {PSI}. Give a backbone-dependent Dunbrack library.")
    likeliest = {name: np.array(sorted(found, reverse=True)[:MOST_ROTAMERS]) for name, found in rows.items()}
    return {name: Rotamers(found[:, 0] / found[:, 0].sum(), found[:, 1:]) for name, found in likeliest.items()}
