"""`tables build` from start to end, and what it does when it cannot go on."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openmm import app

from sitesmith import InputError, build_tables
from sitesmith.physics.dynamics import plan_replica
from sitesmith.physics.forcefield import ForceField
from sitesmith.physics.recipe import DNA_FORCE_FIELD, Recipe
from sitesmith.tables.kmers import reverse_complement_index
from sitesmith.tables.store import find_tables, load_table

TINY = {"solvent": "screened", "length": 14, "picoseconds": 0.6, "settle": 0}
PROBES = ["--probe", "methanol", "--probe", "ALA", "--only", "step", "--only", "probes"]
METHANE = """\
HETATM    1  C   MTH A   1       0.000   0.000   0.000  1.00  0.00           C
HETATM    2  H1  MTH A   1       0.629   0.629   0.629  1.00  0.00           H
HETATM    3  H2  MTH A   1      -0.629  -0.629   0.629  1.00  0.00           H
HETATM    4  H3  MTH A   1      -0.629   0.629  -0.629  1.00  0.00           H
HETATM    5  H4  MTH A   1       0.629  -0.629  -0.629  1.00  0.00           H
CONECT    1    2    3    4    5
"""
METHANE_XML = """<ForceField>
<AtomTypes><Type name="C" class="C" element="C" mass="12"/><Type name="H" class="H" element="H" mass="1"/></AtomTypes>
<Residues><Residue name="MTH"><Atom name="C" type="C"/>{hydrogens}</Residue></Residues>
<NonbondedForce coulomb14scale="0.833333" lj14scale="0.5">
<Atom type="C" charge="-0.24" sigma="0.35" epsilon="0.276"/><Atom type="H" charge="0.06" sigma="0.25" epsilon="0.126"/>
</NonbondedForce></ForceField>""".format(
    hydrogens="".join(f'<Atom name="H{n}" type="H"/><Bond atomName1="C" atomName2="H{n}"/>' for n in range(1, 5))
)


def command(*arguments):
    line = [sys.executable, "-m", "sitesmith", "tables", "build", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True)


def written_at(folder):
    return {file: file.stat().st_mtime_ns for file in folder.glob("*/*.safetensors")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    run = command("-o", folder, "--replicas", 1, *PROBES, *(f"--{name}={value}" for name, value in TINY.items()))
    assert run.returncode == 0, run.stderr
    return folder


def test_a_tiny_build_gives_tables_that_load(built):
    probes, step = find_tables(built)
    assert step.values.mean(axis=0)[[2, 5]] == pytest.approx([3.3, 35], rel=0.08)
    assert (step.standard_errors > 0).all()
    assert step.provenance["force_field"] == [DNA_FORCE_FIELD]
    assert step.provenance["simulated_ps"] == pytest.approx(0.6 * len(list((built / "simulations").iterdir())))
    assert probes.columns[::12] == ("forward_pc1", "reverse_pc1")
    np.testing.assert_array_equal(probes.values[:, 12:], probes.values[reverse_complement_index(3), :12])


def test_the_grid_sees_guanine_s_amino_group_in_the_minor_groove(built):
    energies = pd.read_parquet(built / "energies/probes.parquet").query("probe == 'methanol'")
    assert len(energies) == 64 * 108
    floor = energies.query("x == -6 and y == 1.5 and z == 0").set_index("kmer")["free_energy"]
    by_middle = floor.groupby(floor.index.str[1]).median()
    assert by_middle["G"] > max(by_middle["A"], by_middle["T"])


def test_the_reduction_can_be_redone_alone(built, tmp_path):
    build_tables(tmp_path, work=built, reduce_only=True, components=3)
    whole, short = load_table(built / "probes.parquet"), load_table(tmp_path / "probes.parquet")
    np.testing.assert_allclose(short.values[:, :3], whole.values[:, :3])
    assert short.provenance["variance_explained"] < whole.provenance["variance_explained"] == pytest.approx(1)


def test_a_user_s_probe_needs_parameters_and_reuses_the_finished_tasks(built, tmp_path):
    (tmp_path / "methane.pdb").write_text(METHANE)
    (tmp_path / "methane.xml").write_text(METHANE_XML)
    before = written_at(built)
    options = TINY | {"work": built, "replicas": 1, "only": "probes", "probe": tmp_path / "methane.pdb"}
    with pytest.raises(InputError, match=r"no parameters for the probe .*methane\.pdb"):
        build_tables(tmp_path, **options)
    build_tables(tmp_path, probe_force_field=tmp_path / "methane.xml", **options)
    assert load_table(tmp_path / "probes.parquet").provenance["probes"] == ["methane"]
    after = written_at(built)
    assert before.items() <= after.items()
    assert {file.name.split("-")[0] for file in after.keys() - before.keys()} == {"grid_block"}
    # The other recipe's free energies are still there.
    assert "methanol" in set(pd.read_parquet(built / "energies/probes.parquet").probe)
    assert set(pd.read_parquet(tmp_path / "energies/probes.parquet").probe) == {"methane"}


def test_a_simulation_that_blows_up_is_named_and_the_finished_ones_stay(tmp_path):
    # A force field with a flaw in one place: an angle of thymine's methyl group is far too stiff.
    text = (Path(app.__file__).parent / "data" / DNA_FORCE_FIELD).read_text()
    stiff = re.sub(r'(<Angle [^>]*k=")[\d.]+("[^>]*"DNA-HC"[^>]*"DNA-CT"[^>]*"DNA-C2")', r"\g<1>1e9\2", text)
    assert stiff != text
    (tmp_path / "flawed.xml").write_text(stiff)
    options = TINY | {"length": 6}
    plan = (plan_replica(seed, 0, [Recipe(**options)], ForceField.find([DNA_FORCE_FIELD]), "CPU") for seed in range(99))
    seed, simulations = next((seed, sims) for seed, sims in enumerate(plan) if not set("AT") & set(sims[0].sequence))
    doomed = next(simulation for simulation in simulations if set("AT") & set(simulation.sequence))
    with pytest.raises(InputError, match=f"simulation of {doomed.sequence} blew up"):
        build_tables(
            tmp_path, only="step", force_field=tmp_path / "flawed.xml", replicas=1, seed=seed, threads=1, **options
        )
    assert len(written_at(tmp_path)) == simulations.index(doomed) > 0
    assert not list(tmp_path.glob("*.parquet"))


def test_a_missing_force_field_is_one_line_and_status_2(tmp_path):
    run = command("-o", tmp_path / "out", "--force-field", "nowhere.xml")
    assert run.returncode == 2
    assert re.fullmatch(r"Error: Cannot load the force field nowhere\.xml.*\n", run.stderr)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"force_field": "amber14/tip3p.xml", "only": "step", "replicas": 1}, "no parameters for DNA"),
        ({"platform": "Abacus"}, "--platform"),
        ({"solvent": "ether"}, "--solvent"),
        ({"length": 4}, "--length"),
        ({"picoseconds": 1}, "--picoseconds"),
        ({"only": "probes"}, "--probe"),
        ({"only": "probes", "probe": "unobtainium", "replicas": 1}, "no probe 'unobtainium'"),
        ({"only": "probes", "probe": app.__file__, "replicas": 1}, "not a PDB file"),
        ({"only": "probes", "probe": ["water", "water"], "replicas": 1}, "same name"),
        ({"reduce_only": True}, "no free energies"),
        ({"reduce_only": True, "solvent": "obc"}, "as they are"),
        ({"force_field": [DNA_FORCE_FIELD, "implicit/obc2.xml"], "only": "step"}, "implicit solvent of its own"),
    ],
)
def test_bad_options_are_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        build_tables(tmp_path, **options)


def test_a_changed_force_field_file_never_reuses_a_result(tmp_path):
    (tmp_path / "methane.xml").write_text(METHANE_XML)
    before = ForceField.find([tmp_path / "methane.xml"])
    (tmp_path / "methane.xml").write_text(METHANE_XML.replace("0.276", "0.3"))
    assert ForceField.find([tmp_path / "methane.xml"]) != before


def test_a_force_field_changes_with_the_files_that_it_includes(tmp_path):
    (tmp_path / "top.xml").write_text('<ForceField><Include file="methane.xml"/></ForceField>')
    identities = set()
    for sigma in ("0.276", "0.3"):
        (tmp_path / "methane.xml").write_text(METHANE_XML.replace("0.276", sigma))
        identities.add(ForceField.find([tmp_path / "top.xml"]).identity)
    assert len(identities) == 2
