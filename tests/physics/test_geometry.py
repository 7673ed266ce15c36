"""Parameters of a duplex, against 3DNA's and against their own inverse."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openmm import app
from scipy.spatial.transform import Rotation

from sitesmith.physics.bases import STANDARD_BASES
from sitesmith.physics.duplex import DuplexAtoms, assemble_duplex, ideal_duplex, ideal_nucleotide
from sitesmith.physics.geometry import OTHER_STRAND_SIGNS, PAIR_PARAMETERS, STEP_PARAMETERS
from sitesmith.physics.molecule import in_angstroms
from sitesmith.physics.sequences import covering_duplexes, other_strand

quick = settings(max_examples=20, deadline=None, derandomize=True)


@pytest.fixture
def dodecamer(data):
    crystal = app.PDBxFile(str(data / "dna/structure/1bna.cif"))
    return DuplexAtoms(crystal.topology), in_angstroms(crystal.positions)


def test_1bna_matches_3dna(data, dodecamer):
    atoms, positions = dodecamer
    pairs, steps, _ = atoms.parameters(positions)
    for ours, file, columns in (pairs, "1bna_pairs.tsv", PAIR_PARAMETERS), (steps, "1bna_steps.tsv", STEP_PARAMETERS):
        published = pd.read_csv(data / "dna/structure" / file, sep="\t")[list(columns)]
        np.testing.assert_allclose(ours, published, atol=0.01, rtol=0)


def test_minor_groove_of_1bna_is_narrowest_in_its_a_tract(dodecamer):
    atoms, positions = dodecamer
    minor, major = atoms.grooves(positions).T
    assert "".join(atoms.bases[2 + np.argmin(minor) :][:2]) in ("AA", "AT", "TT")
    assert 3 < minor.min() < 4.5
    assert ((major > 10) & (major < 13)).all()


def test_standard_bases_are_the_published_ones(data):
    published = pd.read_csv(data / "dna/structure/standard_bases.tsv", sep="\t")
    assert len(published) == sum(map(len, STANDARD_BASES.values()))
    ours = [STANDARD_BASES[row.base][row.atom] for row in published.itertuples()]
    np.testing.assert_allclose(ours, published[["x", "y", "z"]])


@quick
@given(st.text("ACGT", min_size=6, max_size=9), st.integers(0, 2**32 - 1))
def test_a_built_duplex_measures_as_built_from_anywhere_and_on_either_strand(sequence, seed):
    rng, spread = np.random.default_rng(seed), [0.5, 0.5, 0.3, 8, 8, 8]
    pairs = rng.normal(0, spread, (len(sequence), 6))
    steps = rng.normal([0, 0, 3.3, 0, 0, 34], spread, (len(sequence) - 1, 6))
    duplex = assemble_duplex(sequence, pairs, steps, [ideal_nucleotide(b) for b in sequence + other_strand(sequence)])
    moved = Rotation.random(random_state=rng).apply(duplex.positions) + rng.normal(0, 50, 3)
    atoms = DuplexAtoms(duplex.topology)
    grooves = atoms.grooves(duplex.positions)
    for ours, built in zip(atoms.parameters(moved), (pairs, steps), strict=False):
        np.testing.assert_allclose(ours, built, atol=1e-6)

    atoms.bases, atoms.indices = (
        part[len(sequence) :] + part[: len(sequence)] for part in (atoms.bases, atoms.indices)
    )
    for ours, built in zip(atoms.parameters(moved), (pairs, steps), strict=False):
        np.testing.assert_allclose(ours, built[::-1] * OTHER_STRAND_SIGNS, atol=1e-6)
    np.testing.assert_allclose(atoms.grooves(moved), grooves[::-1])


def test_the_ideal_duplex_is_paired_and_has_no_broken_bond():
    duplex = ideal_duplex("GACTTGCC")
    lengths = [
        np.linalg.norm(duplex.positions[a.index] - duplex.positions[b.index]) for a, b in duplex.topology.bonds()
    ]
    assert 0.9 < min(lengths) < max(lengths) < 1.7
    assert DuplexAtoms(duplex.topology).pair_gaps(duplex.positions) == pytest.approx(2.95, abs=0.1)


@pytest.mark.parametrize("length", [6, 14, 40])
def test_a_set_of_duplexes_measures_every_tetramer(length):
    duplexes = covering_duplexes(length, np.random.default_rng(length))
    inner = {duplex[start : start + 4] for duplex in duplexes for start in range(1, length - 4)}
    assert len(inner | set(map(other_strand, inner))) == 256
    assert all(len(duplex) == length and {duplex[0], duplex[-1]} <= set("GC") for duplex in duplexes)
