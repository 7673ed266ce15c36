"""The mean structure of each 3-mer between GC flanks, put together from all the simulations."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from sitesmith.alphabet import encode
from sitesmith.parallel.workers import Arrays
from sitesmith.physics.averages import LONGEST_BOND
from sitesmith.physics.duplex import PHOSPHATE, DuplexAtoms, Nucleotide, assemble_duplex, ideal_duplex, ideal_nucleotide
from sitesmith.physics.forcefield import ForceField
from sitesmith.physics.interaction import Surroundings, atom_parameters
from sitesmith.physics.molecule import Molecule, is_heavy, relaxed
from sitesmith.physics.recipe import END_PAIRS
from sitesmith.physics.sequences import other_strand
from sitesmith.physics.solvent import screened
from sitesmith.tables.kmers import centred_kmers
from sitesmith.tables.table import Table

FLANK = "GC"

# kcal/mol/Å². Averaging shortens bonds, most of all in the backbone, so that is tied more loosely.
_BASE_TIE, _BACKBONE_TIE = 20.0, 1.0


class MeanShapes(NamedTuple):
    pairs: np.ndarray  # by 3-mer
    steps: np.ndarray  # by 4-mer
    nucleotides: list[Nucleotide]  # by 3-mer


def mean_shapes(tables: Mapping[str, Table], summaries: Iterable[Arrays]) -> MeanShapes:
    return MeanShapes(tables["pair"].values, tables["step"].values, _mean_nucleotides(summaries))


def _mean_nucleotides(summaries: Iterable[Arrays]) -> list[Nucleotide]:
    """For each 3-mer, its middle nucleotide: the standard base, and the mean backbone as seen from that base."""
    seen: defaultdict[int, list[np.ndarray]] = defaultdict(list)
    frayed: defaultdict[int, list[np.ndarray]] = defaultdict(list)  # used only where nothing else was seen
    for summary in summaries:
        sequence = summary["sequence"].tobytes().decode()
        atoms = DuplexAtoms(ideal_duplex(sequence).topology)
        positions = summary["mean_structure"].astype(float)[np.argsort(atoms.by_name())]
        for strand, bases in enumerate([sequence, other_strand(sequence)]):
            trimers = centred_kmers(encode(bases), 3)
            for place in range(END_PAIRS, len(bases) - END_PAIRS):
                nucleotide = strand * len(bases) + place
                indices = [atoms.indices[nucleotide][name] for name in ideal_nucleotide(bases[place])]
                stayed_paired = np.mean(summary["gap"][:, -1 - place if strand else place] < LONGEST_BOND) > 0.9
                (seen if stayed_paired else frayed)[trimers[place]].append(
                    atoms.base_frame(nucleotide, positions).to_local(positions[indices])
                )
    nucleotides = []
    for trimer in range(64):
        ideal = ideal_nucleotide("ACGT"[trimer >> 2 & 3])
        means = zip(ideal, np.mean(seen[trimer] or frayed[trimer], axis=0), strict=True)
        nucleotides.append(ideal | {name: position for name, position in means if _in_backbone(name)})
    return nucleotides


def mean_structure(trimer: str, shapes: MeanShapes, force_field: ForceField) -> Molecule:
    """The 7-mer in the frame of its middle pair, relaxed just enough to mend its bonds."""
    padded = f"C{FLANK}{trimer}{FLANK}G"  # the end pairs need neighbours to be looked up
    forward, reverse = (centred_kmers(encode(strand), 3)[1:-1] for strand in (padded, other_strand(padded)))
    steps = shapes.steps[centred_kmers(encode(padded), 4)[1:-2]]
    nucleotides = [shapes.nucleotides[index] for index in (*forward, *reverse)]
    assembled = assemble_duplex(padded[1:-1], shapes.pairs[forward], steps, nucleotides)

    duplex, system = screened(assembled, force_field, flexible=True)
    ties = [_BACKBONE_TIE if _in_backbone(atom.name) else _BASE_TIE for atom in duplex.topology.atoms()]
    duplex = relaxed(duplex, system, np.array(ties) * is_heavy(duplex.topology))
    *_, frames = DuplexAtoms(duplex.topology).parameters(duplex.positions)
    return Molecule(duplex.topology, frames.at(len(FLANK) + 1).to_local(duplex.positions))


def surroundings(trimer: str, shapes: MeanShapes, force_field: ForceField) -> Surroundings:
    duplex, system = force_field.parametrise(mean_structure(trimer, shapes, force_field), "DNA")
    return Surroundings(duplex.positions, atom_parameters(system))


def _in_backbone(atom: str) -> bool:
    return "'" in atom or atom in PHOSPHATE
