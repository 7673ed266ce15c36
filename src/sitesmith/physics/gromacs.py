"""Systems from a GROMACS force field such as CHARMM27. `gmx pdb2gmx` writes each molecule's topology."""

import re
import shutil
import subprocess
import tempfile
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import openmm
from openmm import app, unit
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from sitesmith.errors import InputError
from sitesmith.io.files import PathLike
from sitesmith.physics.molecule import Molecule, in_angstroms, is_heavy, neighbours

# pdb2gmx builds the hydrogens anew, and tells a protonation state by the residue's name.
_STATES: tuple[tuple[str, set[str], set[str], str], ...] = (
    ("HIS", {"HD1", "HE2"}, set(), "HISH"),
    ("HIS", {"HD1"}, {"HE2"}, "HISD"),
    ("HIS", {"HE2"}, {"HD1"}, "HISE"),
    ("ASP", {"HD2"}, set(), "ASPH"),
    ("GLU", {"HE2"}, set(), "GLUH"),
    ("LYS", {"HZ2"}, {"HZ3"}, "LYSN"),
)


def gromacs_folder(source: PathLike) -> Path | None:
    """The force field's folder, if `source` is that folder or its forcefield.itp."""
    path = Path(source)
    folder = path.parent if path.name == "forcefield.itp" else path
    return folder if (folder / "forcefield.itp").is_file() else None


def gromacs_system(folder: Path, molecule: Molecule, **options: Any) -> tuple[Molecule, openmm.System]:
    """The molecule with its own names and coordinates in GROMACS' order of atoms, and its system."""
    with tempfile.TemporaryDirectory() as scratch:
        topology_file, rebuilt = _pdb2gmx(folder, molecule, Path(scratch))
    system = topology_file.createSystem(**options)
    order, originals = _same_atoms(rebuilt, molecule), list(molecule.topology.atoms())
    for atom, index in zip(rebuilt.topology.atoms(), order, strict=True):
        atom.name, atom.residue.name = originals[index].name, originals[index].residue.name
    return Molecule(rebuilt.topology, molecule.positions[order]), system


def _pdb2gmx(folder: Path, molecule: Molecule, scratch: Path) -> tuple[app.GromacsTopFile, Molecule]:
    if not shutil.which("gmx"):
        raise InputError(f"The force field {folder.name} needs the program gmx. Install GROMACS, or give XML files.")
    local = Path(shutil.copytree(folder, scratch / "chosen.ff", copy_function=shutil.copyfile))
    # pdb2gmx takes the first ends that it is offered: leave it DNA's for DNA, and none for capped residues.
    is_dna = next(molecule.topology.residues()).name in ("DA", "DC", "DG", "DT")
    for ends in local.glob("*.tdb"):
        if not (is_dna and ends.name.startswith("dna.")):
            ends.write_text("[ None ]\n")
    _write_pdb(molecule, scratch / "in.pdb", _own_names(folder))

    command = "gmx -quiet pdb2gmx -f in.pdb -o out.pdb -p out.top -ff chosen -water none -ignh"
    run = subprocess.run(command.split(), cwd=scratch, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if run.returncode:
        reason = re.search(r"(?:Fatal error|Error in user input):\s*(.+)", run.stderr)
        raise ValueError(reason[1] if reason else f"pdb2gmx ended with status {run.returncode}")
    topology_file = app.GromacsTopFile(str(scratch / "out.top"), includeDir=str(scratch))
    positions = in_angstroms(app.PDBFile(str(scratch / "out.pdb")).positions)
    return topology_file, Molecule(topology_file.topology, positions)


def _write_pdb(molecule: Molecule, path: Path, own_names: dict[str, str]) -> None:
    topology = deepcopy(molecule.topology)
    for atom in topology.atoms():
        if atom.residue.name == "NME" and atom.name == "C":
            atom.name = "CH3"
    with path.open("w") as stream:
        app.PDBFile.writeFile(topology, molecule.positions * unit.angstrom, stream)
    # A PDB file from OpenMM has room for three letters of a residue's name, and GROMACS reads four.
    states = (_state(atom.residue) for atom in topology.atoms())
    lines = path.read_text().splitlines(keepends=True)
    for number, line in enumerate(lines):
        if line.startswith(("ATOM", "HETATM")):
            state = next(states)
            lines[number] = f"{line[:17]}{own_names.get(state, state):<4}{line[21:]}"
    path.write_text("".join(lines))


def _own_names(folder: Path) -> dict[str, str]:
    """The force field's names for residues. Under GROMACS' own, pdb2gmx would choose the protonation itself."""
    renames = "".join(file.read_text() for file in folder.glob("aminoacids.r2b"))
    residues = "".join(file.read_text() for file in folder.glob("*.rtp"))
    names = dict(re.findall(r"^(\w+)[ \t]+(\w+)", renames, re.MULTILINE))
    return names if "[ NME ]" in residues else names | {"NME": "CT3"}


def _state(residue: app.Residue) -> str:
    atoms = {atom.name for atom in residue.atoms()}
    for name, present, absent, state in _STATES:
        if residue.name == name and present <= atoms and not absent & atoms:
            return state
    return residue.name


def _same_atoms(rebuilt: Molecule, original: Molecule) -> np.ndarray:
    """Each rebuilt atom's index in the original. Heavy atoms have not moved; a hydrogen keeps its parent."""
    if len(rebuilt.positions) != len(original.positions):
        raise ValueError("its residues have other hydrogens")

    def landmarks(molecule: Molecule) -> np.ndarray:
        heavy = is_heavy(molecule.topology)
        parents = [index if heavy[index] else bonded[0] for index, bonded in enumerate(neighbours(molecule.topology))]
        return np.column_stack([molecule.positions, 100 * molecule.positions[parents], 100 * heavy])

    return linear_sum_assignment(cdist(landmarks(rebuilt), landmarks(original)))[1]
