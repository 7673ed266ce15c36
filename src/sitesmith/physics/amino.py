"""Amino acids between acetyl and N-methylamide caps, and the turning of their side chains."""

import numpy as np
from Bio.Data.PDBData import protein_letters_3to1
from Bio.PDB.ic_data import ic_data_sidechains
from Bio.PDB.PICIO import read_PIC_seq
from Bio.PDB.vectors import Vector, calc_dihedral
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from scipy.spatial.transform import Rotation

from sitesmith.physics.molecule import Molecule, from_residues, neighbours, unit_vector, with_hydrogens

AMINO_ACIDS = tuple(sorted(protein_letters_3to1))
RIGID = ("ALA", "GLY", "PRO")
# Polyproline II: open, common in water, and within proline's reach too.
PHI, PSI = -70, 140
CHI1_STEPS = 15

_STATE_OF = {"ASH": "ASP", "HID": "HIS", "HIP": "HIS", "LYN": "LYS"}


def capped(name: str) -> Molecule:
    """`name` is an amino acid's three letters, or Amber's name for one of its other protonation states."""
    residue = _STATE_OF.get(name, name)
    structure = read_PIC_seq(SeqRecord(Seq(f"G{protein_letters_3to1[residue]}G"), id="0pep:A"))
    tripeptide = list(structure.get_residues())
    tripeptide[1].internal_coord.bond_set("psi", PSI)
    if residue != "PRO":  # its ring fixes φ
        tripeptide[1].internal_coord.bond_set("phi", PHI)
    structure.internal_to_atom_coordinates()
    before, middle, after = ({atom.id: atom.coord.astype(float) for atom in part} for part in tripeptide)
    acetyl = {"CH3": before["CA"], "C": before["C"], "O": before["O"]}
    heavy = from_residues([[("ACE", acetyl), (residue, middle), ("NME", {"N": after["N"], "C": after["CA"]})]])
    state = "HIE" if name == "HIS" else name if name in _STATE_OF else None
    return with_hydrogens(heavy, [None, state, None])


def middle_atoms(molecule: Molecule) -> dict[str, int]:
    return {atom.name: atom.index for atom in molecule.topology.atoms() if atom.residue.index == 1}


def side_chain_torsions(molecule: Molecule, name: str) -> list[list[int]]:
    """The four atoms of χ1, χ2 and so on."""
    atoms = middle_atoms(molecule)
    named = {entry[4]: entry[:4] for entry in ic_data_sidechains[protein_letters_3to1[name]] if len(entry) == 5}
    return [[atoms[atom] for atom in named[chi]] for chi in ("chi1", "chi2", "chi3", "chi4") if chi in named]


def torsion(positions: np.ndarray, atoms: list[int]) -> float:
    return np.degrees(calc_dihedral(*map(Vector, positions[atoms])))


def with_torsions(molecule: Molecule, torsions: list[list[int]], angles: np.ndarray) -> np.ndarray:
    """Positions with the first of `torsions` set to `angles`, in degrees."""
    positions, bonded = molecule.positions.copy(), neighbours(molecule.topology)
    for atoms, angle in zip(torsions, angles, strict=False):
        _, root, pivot, _ = atoms
        branch = [pivot]
        for atom in branch:
            branch += [other for other in bonded[atom] if other != root and other not in branch]
        turn = unit_vector(positions[pivot] - positions[root]) * (angle - torsion(positions, atoms))
        positions[branch] = positions[pivot] + Rotation.from_rotvec(turn, True).apply(
            positions[branch] - positions[pivot]
        )
    return positions


def chi1_scan(molecule: Molecule, name: str) -> np.ndarray:
    if name in RIGID:
        return molecule.positions[None]
    torsions = side_chain_torsions(molecule, name)
    angles = torsion(molecule.positions, torsions[0]) + np.arange(CHI1_STEPS) * 360 / CHI1_STEPS
    return np.array([with_torsions(molecule, torsions, angle) for angle in angles[:, None]])
