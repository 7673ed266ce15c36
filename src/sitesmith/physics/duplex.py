"""Build a B-DNA duplex, and measure one."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from openmm import app

from sitesmith.physics.bases import HYDROGEN_BONDS, RING_ATOMS, STANDARD_BASES
from sitesmith.physics.geometry import (
    Frame,
    base_frames,
    fit_frame,
    groove_widths,
    pair_and_step_parameters,
    stack_frames,
)
from sitesmith.physics.molecule import Molecule, from_residues, place_atom, with_hydrogens
from sitesmith.physics.sequences import other_strand

# Atom names with their positions in the frame of the nucleotide's own base.
Nucleotide = dict[str, np.ndarray]

_START_PAIR = (0, 0, 0, 0, -10, 0)
_START_STEP = (0, 0, 3.35, 0, 0, 35)
# A C2'-endo sugar and a BI phosphate: the atom, the three that it is placed from, its bond, angle and torsion.
_BACKBONE = (
    ("C4'", ("glycosidic", "C1'", "O4'"), 1.446, 109.7, -147),
    ("C3'", ("C1'", "O4'", "C4'"), 1.53, 106, 4),
    ("C2'", ("O4'", "C4'", "C3'"), 1.52, 103, 18),
    ("C5'", ("C1'", "O4'", "C4'"), 1.51, 109.4, 128),
    ("O3'", ("C5'", "C4'", "C3'"), 1.43, 110, 138),
    ("O5'", ("C3'", "C4'", "C5'"), 1.44, 110, 45),
    ("P", ("C4'", "C5'", "O5'"), 1.59, 121, 170),
    ("OP1", ("C5'", "O5'", "P"), 1.485, 108, -170),
    ("OP2", ("C5'", "O5'", "P"), 1.485, 108, 60),
)
_GLYCOSIDIC_TORSION = -108
PHOSPHATE = ("P", "OP1", "OP2")


def ideal_duplex(sequence: str) -> Molecule:
    """Straight B-DNA with the same geometry at every step."""
    pairs, steps = np.tile(_START_PAIR, (len(sequence), 1)), np.tile(_START_STEP, (len(sequence) - 1, 1))
    nucleotides = [ideal_nucleotide(base) for base in sequence + other_strand(sequence)]
    return assemble_duplex(sequence, pairs, steps, nucleotides)


def assemble_duplex(sequence: str, pairs: np.ndarray, steps: np.ndarray, nucleotides: Sequence[Nucleotide]) -> Molecule:
    """A duplex with these parameters. `nucleotides` run 5′ to 3′ along one strand and then along the other."""
    forward, reverse = base_frames(pairs, steps)
    strands = (sequence, forward), (other_strand(sequence), reverse.at(slice(None, None, -1)))
    shapes = iter(nucleotides)
    chains = []
    for bases, frames in strands:
        chain = []
        for index, base in enumerate(bases):
            atoms = dict(next(shapes))
            if index == 0:
                phosphorus, *_ = (atoms.pop(name) for name in PHOSPHATE)
                atoms["HO5'"] = place_atom(phosphorus, atoms["C5'"], atoms["O5'"], 0.96, 109, 0)
            if index == len(bases) - 1:
                atoms["HO3'"] = place_atom(atoms["C4'"], atoms["C3'"], atoms["O3'"], 0.96, 109, 180)
            positions = frames.at(index).to_world(np.array(list(atoms.values())))
            chain.append((f"D{base}", dict(zip(atoms, positions, strict=True))))
        chains.append(chain)
    return from_residues(chains)


@cache
def ideal_nucleotide(base: str) -> Nucleotide:
    atoms = {name: np.array(position) for name, position in STANDARD_BASES[base].items()}
    sugar_carbon, glycosidic, ring_carbon, *_ = atoms.values()
    atoms["O4'"] = place_atom(ring_carbon, glycosidic, sugar_carbon, 1.42, 108, _GLYCOSIDIC_TORSION)
    for name, anchors, bond, angle, torsion in _BACKBONE:
        first, second, third = (atoms.get(anchor, glycosidic) for anchor in anchors)
        atoms[name] = place_atom(first, second, third, bond, angle, torsion)
    whole = with_hydrogens(from_residues([[(f"D{base}", atoms)]]))
    named = {atom.name: whole.positions[atom.index] for atom in whole.topology.atoms()}
    return {name: position for name, position in named.items() if name not in ("HO3'", "HO5'")}


class DuplexAtoms:
    """Where each base's atoms lie among a duplex's coordinates. Nucleotides count along one strand, then the other."""

    def __init__(self, topology: app.Topology) -> None:
        residues = [residue for residue in topology.residues() if residue.name in ("DA", "DC", "DG", "DT")]
        self.bases = [residue.name[1] for residue in residues]
        self.indices = [{atom.name: atom.index for atom in residue.atoms()} for residue in residues]
        self.length = len(residues) // 2

    def by_name(self) -> list[int]:
        """Every atom, in an order that does not depend on the force field's."""
        return [atoms[name] for atoms in self.indices for name in sorted(atoms)]

    def hydrogen_bonds(self, pair: int) -> list[tuple[int, int]]:
        return [(self.indices[pair][a], self.indices[-1 - pair][b]) for a, b in HYDROGEN_BONDS[self.bases[pair]]]

    def base_frame(self, nucleotide: int, positions: np.ndarray) -> Frame:
        base = self.bases[nucleotide]
        standard = np.array([STANDARD_BASES[base][name] for name in RING_ATOMS[base]])
        return fit_frame(standard, positions[..., [self.indices[nucleotide][name] for name in RING_ATOMS[base]], :])

    def parameters(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray, Frame]:
        """Pair parameters, step parameters and the pairs' frames."""
        forward = stack_frames([self.base_frame(pair, positions) for pair in range(self.length)])
        reverse = stack_frames([self.base_frame(-1 - pair, positions) for pair in range(self.length)])
        return pair_and_step_parameters(forward, reverse)

    def grooves(self, positions: np.ndarray) -> np.ndarray:
        steps = range(self.length - 1)
        forward = positions[..., [self.indices[step + 1]["P"] for step in steps], :]
        reverse = positions[..., [self.indices[-1 - step]["P"] for step in steps], :]
        return groove_widths(forward, reverse)

    def pair_gaps(self, positions: np.ndarray) -> np.ndarray:
        """The length of each pair's central hydrogen bond, N1 to N3."""
        first, second = np.array([self.hydrogen_bonds(pair)[0] for pair in range(self.length)]).T
        return np.linalg.norm(positions[..., first, :] - positions[..., second, :], axis=-1)
