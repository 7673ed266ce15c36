"""Small functional groups, cut from capped amino acids so that any protein force field describes them."""

from typing import NamedTuple

import numpy as np

from sitesmith.physics.amino import middle_atoms
from sitesmith.physics.molecule import Molecule, is_heavy, neighbours, unit_vector


class Group(NamedTuple):
    residue: str
    atoms: str  # heavy atoms, the one that sits on a grid point first; "-" marks the acetyl cap's
    charge: int = 0


_BENZENE = "CZ CE1 CE2 CD1 CD2 CG"
_IMIDAZOLE = "NE2 CE1 CD2 ND1 CG"
GROUPS = {
    "methane": Group("ALA", "CB"),
    "ethane": Group("ILE", "CD1 CG1"),
    "propane": Group("VAL", "CB CG1 CG2"),
    "butane": Group("ILE", "CB CG1 CG2 CD1"),
    "isobutane": Group("LEU", "CG CB CD1 CD2"),
    "benzene": Group("PHE", _BENZENE),
    "toluene": Group("PHE", f"CB {_BENZENE}"),
    "phenol": Group("TYR", f"OH {_BENZENE}"),
    "cresol": Group("TYR", f"CB OH {_BENZENE}"),
    "pyrrole": Group("TRP", "NE1 CD1 CE2 CG CD2"),
    "indole": Group("TRP", "NE1 CD1 CE2 CG CD2 CE3 CZ2 CZ3 CH2"),
    "imidazole": Group("HIS", _IMIDAZOLE),
    "water": Group("SER", "OG"),
    "methanol": Group("SER", "OG CB"),
    "ethanol": Group("THR", "OG1 CB CG2"),
    "methanethiol": Group("CYS", "SG CB"),
    "dimethylsulfide": Group("MET", "SD CG CE"),
    "acetaldehyde": Group("GLY", "C O CA"),
    "formamide": Group("ASN", "CG OD1 ND2"),
    "acetamide": Group("ASN", "CG OD1 ND2 CB"),
    "methylacetamide": Group("GLY", "N -C -O -CH3 CA"),
    "acetic-acid": Group("ASH", "CG OD1 OD2 CB"),
    "ammonia": Group("LYN", "NZ"),
    "methylamine": Group("LYN", "NZ CE"),
    "formate": Group("ASP", "CG OD1 OD2", -1),
    "acetate": Group("ASP", "CG OD1 OD2 CB", -1),
    "ammonium": Group("LYS", "NZ", 1),
    "methylammonium": Group("LYS", "NZ CE", 1),
    "guanidinium": Group("ARG", "CZ NH1 NH2 NE", 1),
    "methylguanidinium": Group("ARG", "CZ NH1 NH2 NE CD", 1),
    "imidazolium": Group("HIP", _IMIDAZOLE, 1),
}

_HYDROGEN_BOND_LENGTH = {"C": 1.09, "N": 1.01, "O": 0.96}


def cut_group(group: Group, molecule: Molecule, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The group's positions and parameters, heavy atoms first.

    A hydrogen closes each cut bond. It and its fellows on the same atom share what makes the charge whole.
    """
    atoms, heavy, bonded = list(molecule.topology.atoms()), is_heavy(molecule.topology), neighbours(molecule.topology)
    named = middle_atoms(molecule) | {f"-{atom.name}": atom.index for atom in atoms if atom.residue.index == 0}
    kept = [named[name] for name in group.atoms.split()]
    rows = [(molecule.positions[atom], parameters[atom], False) for atom in kept]
    for atom in kept:
        outside = [other for other in bonded[atom] if other not in kept]
        hydrogens = [other for other in outside if not heavy[other]]
        for other in outside:
            position, like = molecule.positions[other], other
            if heavy[other]:
                direction = unit_vector(position - molecule.positions[atom])
                position = molecule.positions[atom] + _HYDROGEN_BOND_LENGTH[atoms[atom].element.symbol] * direction
                like = hydrogens[0] if hydrogens else named["HA" if "HA" in named else "HA2"]
            rows.append((position, parameters[like], len(hydrogens) < len(outside)))
    positions, cut, at_cut = map(np.array, zip(*rows, strict=True))
    cut[at_cut, 0] += (group.charge - cut[:, 0].sum()) / at_cut.sum()
    return positions, cut
