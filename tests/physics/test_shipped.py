"""The shipped tables: their form, that they follow from the committed simulations, and how they agree with others."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from sitesmith import build_tables
from sitesmith.parallel import Workers
from sitesmith.physics.averages import SHAPES
from sitesmith.physics.forcefield import ForceField
from sitesmith.physics.grid import POINTS
from sitesmith.physics.interaction import free_energies
from sitesmith.physics.probes import find_probe
from sitesmith.physics.recipe import DNA_FORCE_FIELD, PROTEIN_FORCE_FIELD, REPLICAS, TABLES, recipes_for
from sitesmith.physics.stages import Build
from sitesmith.physics.trimers import mean_shapes, surroundings
from sitesmith.tables.kmers import reverse_complement_index
from sitesmith.tables.store import SHIPPED, load_table

KEPT = Path(__file__).parents[2] / "data"


def shipped(name):
    return load_table(SHIPPED / f"{name}.parquet")


class NothingLeftToRun(Workers):
    def map(self, function, tasks, *shared):
        assert not list(tasks), "the default recipe no longer finds its simulations in data/"
        return iter(())


@pytest.fixture(scope="module")
def rebuilt():
    build = Build(
        KEPT,
        recipes_for(),
        [DNA_FORCE_FIELD],
        REPLICAS,
        seed=0,
        platform="CPU",
        pooling=True,
    )
    summaries = build.simulate(NothingLeftToRun())
    return build.shape_tables(summaries), summaries


@pytest.mark.parametrize("name", TABLES)
def test_a_table_says_how_it_was_made(name):
    made = shipped(name).provenance
    assert (made["force_field"], made["seed"], made["replicas"]) == ([DNA_FORCE_FIELD], 0, REPLICAS)
    assert made["simulated_ps"] == pytest.approx(
        made["simulations"] * np.mean([recipe.picoseconds for recipe in recipes_for()])
    )
    assert made["version"]


@pytest.mark.parametrize("name", SHAPES)
def test_geometry_is_symmetric_and_follows_from_the_committed_simulations(name, rebuilt):
    table = shipped(name)
    assert table.columns == SHAPES[name].columns
    np.testing.assert_array_equal(table.values, table.values[reverse_complement_index(table.k)] * SHAPES[name].signs)
    assert (table.standard_errors > 0).all()
    assert (abs(rebuilt[0][name].values - table.values) < table.standard_errors / 100).all()


def test_components_follow_from_the_committed_free_energies(tmp_path):
    build_tables(tmp_path, work=KEPT, reduce_only=True)
    for name, values in ("amino", 120), ("groups", 186):
        table = shipped(name)
        assert (table.values.shape, table.provenance["sub_grid_values"]) == ((64, 40), values)
        np.testing.assert_allclose(load_table(tmp_path / f"{name}.parquet").values, table.values, atol=1e-6)


def test_a_reverse_side_s_free_energies_are_those_of_its_own_duplex(rebuilt):
    """TGC is stored from the far side of GCA's duplex; here it is built by itself."""
    dna = surroundings("TGC", mean_shapes(*rebuilt), ForceField.find([DNA_FORCE_FIELD]))
    stored = pd.read_parquet(KEPT / "energies/amino.parquet").query("kmer == 'TGC' and probe == 'LYS'")
    again = free_energies(dna, find_probe("LYS", ForceField.find([PROTEIN_FORCE_FIELD])), POINTS)
    assert np.median(abs(again - stored["free_energy"])) < 0.05


@pytest.mark.parametrize(("column", "least"), [("roll", 0.75), ("twist", 0.7), ("slide", 0.65)])
def test_steps_agree_with_miniabc(data, column, least):
    published = pd.read_csv(data / "dna/steps/miniabc_tetramer.tsv", sep="\t", index_col=0)
    ours = pd.read_parquet(SHIPPED / "step.parquet").set_index("kmer")
    assert ours[column].corr(published[column]) > least
