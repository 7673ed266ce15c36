"""Probes, and their energies against OpenMM and against the plain sum."""

import numpy as np
import pandas as pd
import pytest
from openmm import app
from physics.openmm_reference import OpenMMInteraction, configuration, plain_free_energy
from scipy.spatial.distance import cdist, pdist

from sitesmith.errors import InputError
from sitesmith.physics.amino import AMINO_ACIDS, capped, middle_atoms, side_chain_torsions, torsion
from sitesmith.physics.duplex import DuplexAtoms, ideal_duplex
from sitesmith.physics.forcefield import ForceField
from sitesmith.physics.grid import POINTS, REGIONS
from sitesmith.physics.groups import GROUPS
from sitesmith.physics.interaction import (
    BLOCKED,
    ORIENTATIONS,
    Surroundings,
    atom_parameters,
    free_energies,
    interaction_energies,
)
from sitesmith.physics.molecule import Molecule
from sitesmith.physics.probes import find_probe
from sitesmith.physics.recipe import DNA_FORCE_FIELD, PROTEIN_FORCE_FIELD
from sitesmith.physics.reduction import sub_grid_values
from sitesmith.physics.rotamers import read_rotamers

PROTEIN = ForceField.find([PROTEIN_FORCE_FIELD])


@pytest.fixture(scope="module")
def duplex():
    built = ideal_duplex("GCAGTGC")
    *_, frames = DuplexAtoms(built.topology).parameters(built.positions)
    return Molecule(built.topology, frames.at(3).to_local(built.positions))


@pytest.fixture(scope="module")
def dna(duplex):
    _, system = ForceField.find([DNA_FORCE_FIELD]).parametrise(duplex, "DNA")
    return Surroundings(duplex.positions, atom_parameters(system))


def test_a_side_has_every_configuration():
    conformers = sum(len(find_probe(name, PROTEIN).conformers) for name in AMINO_ACIDS)
    assert conformers * len(POINTS) * len(ORIENTATIONS) == 2_256_984
    assert pd.Series(REGIONS).value_counts().to_dict() == {"outside": 54, "minor": 27, "major": 27}


def test_the_grooves_are_on_their_own_sides(duplex):
    guanine = DuplexAtoms(duplex.topology).indices[3]
    for atom, region in ("N2", "minor"), ("O6", "major"):
        assert REGIONS[cdist(POINTS, duplex.positions[[guanine[atom]]]).argmin()] == region


@pytest.mark.parametrize("name", ["ARG", "GLU", "SER", "PRO"])
def test_interaction_energies_match_openmm(duplex, dna, name):
    probe, reference = find_probe(name, PROTEIN), OpenMMInteraction(duplex, name)
    energies = interaction_energies(dna, probe, POINTS[::5])
    sampled = np.random.default_rng(0).integers(energies.shape, size=(150, 3))
    expected = np.array([reference.energy(configuration(probe, POINTS[::5][at], *rest)) for at, *rest in sampled])
    ours, low = energies[*sampled.T], expected < 50
    assert 50 < low.sum() < 150
    np.testing.assert_allclose(ours[low], expected[low], atol=0.01)
    assert (ours[~low] >= 50).all()


@pytest.mark.parametrize("name", ["LYS", "ASP", "GLY", "guanidinium"])
def test_free_energies_match_the_plain_sum(dna, name):
    probe, points = find_probe(name, PROTEIN), POINTS[[1, 22, 43, 55, 76, 100]]
    plain = np.array([plain_free_energy(dna, probe, point) for point in points])
    assert plain.min() < BLOCKED
    np.testing.assert_allclose(free_energies(dna, probe, points), np.minimum(plain, BLOCKED), atol=0.02)


def test_free_energy_is_zero_far_away_and_capped_inside_a_base(dna):
    far, inside = free_energies(dna, find_probe("ARG", PROTEIN), np.array([[1e4, 0, 0], dna.positions[100]]))
    assert far == pytest.approx(0, abs=1e-3)
    assert inside == BLOCKED


def test_the_chi1_scan_turns_a_rigid_side_chain_of_an_l_amino_acid():
    molecule, probe = capped("MET"), find_probe("MET", PROTEIN)
    atoms = middle_atoms(molecule)
    angles = np.array([[torsion(c, chi) for chi in side_chain_torsions(molecule, "MET")] for c in probe.conformers])
    np.testing.assert_allclose(np.diff(angles[:, 0]) % 360, 24)
    np.testing.assert_allclose(angles[:, 1:], angles[[0] * 15, 1:])
    np.testing.assert_allclose(probe.conformers[:, atoms["CA"]], 0, atol=1e-9)
    assert torsion(probe.conformers[0], [atoms[name] for name in ("N", "C", "CA", "CB")]) == pytest.approx(123, abs=5)
    # The staggered rotamers are the likely ones.
    assert probe.weights[abs(angles[:, 0] % 120 - 60) < 30].sum() > 0.95


def test_the_31_groups_are_whole_molecules():
    assert len(GROUPS) == 31
    for name, group in GROUPS.items():
        probe = find_probe(name, PROTEIN)
        assert probe.parameters[:, 0].sum() == pytest.approx(group.charge, abs=1e-9)
        assert pdist(probe.conformers[0]).min() > 0.9
    sizes = {name: len(find_probe(name, PROTEIN).parameters) for name in ("water", "benzene", "acetate", "guanidinium")}
    assert sizes == {"water": 3, "benzene": 12, "acetate": 7, "guanidinium": 10}


def test_a_rotamer_library_sets_every_torsion(tmp_path):
    path = tmp_path / "rotamers.lib"
    path.write_text(
        "# a comment\n"
        "GLU -70 140 9 3 2 1 0 0.2 -65 178 -20 0 9 9 9 0\n"
        "GLU -70 140 9 2 1 1 0 0.6 -175 65 30 0 9 9 9 0\n"
        "GLU -60 -40 9 1 1 1 0 1.0 60 60 60 0 9 9 9 0\n"
    )
    probe = find_probe("GLU", PROTEIN, read_rotamers(path))
    angles = [[torsion(c, chi) for chi in side_chain_torsions(capped("GLU"), "GLU")] for c in probe.conformers]
    np.testing.assert_allclose(angles, [[-175, 65, 30], [-65, 178, -20]])
    np.testing.assert_allclose(probe.weights, [0.75, 0.25])
    with pytest.raises(InputError, match="lacks ARG"):
        find_probe("ARG", PROTEIN, read_rotamers(path))
    path.write_text("# a comment\nGLU -70 140 0.2\n")
    with pytest.raises(InputError, match="line 2"):
        read_rotamers(path)


def test_the_models_of_a_pdb_file_are_weighted_conformers(tmp_path):
    serine, topology = find_probe("SER", PROTEIN), capped("SER").topology
    with (tmp_path / "mine.pdb").open("w") as stream:
        for model, conformer in enumerate(serine.conformers, 1):
            app.PDBFile.writeModel(topology, conformer + 7, stream, modelIndex=model)
    probe = find_probe(tmp_path / "mine.pdb", PROTEIN)
    assert probe.name == "mine"
    np.testing.assert_allclose(probe.conformers, serine.conformers, atol=0.002)
    np.testing.assert_allclose(probe.weights, serine.weights, atol=0.01)


def test_a_sub_grid_gives_its_minimum_and_its_favourable_mean():
    regions, energies = ["minor"] * 3 + ["major"] * 2, [-3, -1, 5, 2, 4]
    values = sub_grid_values(pd.DataFrame({"kmer": "AAA", "probe": "p", "region": regions, "free_energy": energies}))
    assert values.loc["AAA"].droplevel("probe").to_dict() == {
        ("minimum", "minor"): -3,
        ("mean", "minor"): -2,
        ("minimum", "major"): 2,
        ("mean", "major"): 0,
    }
