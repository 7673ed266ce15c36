import helpers as h
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sitesmith
from sitesmith.alphabet import encode
from sitesmith.tables.kmers import all_kmers, centred_kmers
from sitesmith.tables.store import find_tables


def half_table(columns, k=4):
    words = [word for word in all_kmers(k) if word <= h.revcomp(word)]
    values = np.random.default_rng(0).normal(size=(len(words), len(columns))).round(3)
    return pd.DataFrame(values, pd.Index(words, name="word"), columns)


def imported(tmp_path, text, **rules):
    (tmp_path / "mine.tsv").write_text(text)
    sitesmith.import_tables(tmp_path / "mine.tsv", tmp_path / "out", **rules)
    return pd.read_parquet(tmp_path / "out/mine.parquet").set_index("kmer")


def test_the_other_strand_follows_from_the_column_names(tmp_path):
    given = half_table(["Roll", "Shift", "Tilt1", "Tilt2", "HelT1", "HelT2", "Roll_sd"])
    table = imported(tmp_path, given.to_csv(sep="\t"))
    assert table.index.tolist() == all_kmers(4)
    row = given.loc["AACG"]
    assert table.loc["AACG"].tolist() == row.tolist()[:6]
    assert table.loc["CGTT"].tolist() == [row.Roll, -row.Shift, -row.Tilt2, -row.Tilt1, row.HelT2, row.HelT1]
    assert (table.Shift["ACGT"], table.Roll["ACGT"]) == (0, given.Roll["ACGT"])


def test_unknown_names_need_the_users_word(tmp_path):
    given = half_table(["bend", "lean", "before", "after"], k=3)
    with pytest.raises(sitesmith.InputError, match="bend, lean, before, after on the other strand: --same"):
        imported(tmp_path, given.to_csv())
    assert not (tmp_path / "out").exists()
    table, row = imported(tmp_path, given.to_csv(), same="bend", flip="lean", swap="before,after"), given.loc["AAC"]
    assert table.loc["GTT"].tolist() == [row.bend, -row.lean, row.after, row.before]


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    given = half_table(["roll", "tilt"])
    text = (
        "Table S2\n\n" + given.rename(index=lambda w: w.lower().replace("t", "u")).to_csv(sep=";", decimal=",") + ";;\n"
    )
    assert imported(tmp_path, text).equals(imported(tmp_path, given.to_csv(sep="\t")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k\troll\nA\t1\n", "lacks C, G on both strands"),
        ("k\troll\nA\t1\nC\tNA\n", "line 3: roll should be a number"),
        ("k\troll\nA\t1\nA\t2\n", "line 3: A is listed again"),
        ("k\troll\nA\t1\nCC\t2\n", "line 3: 'CC' is not a 1-mer"),
        ("A\t1\nC\t2\n", "needs a header"),
        ("k\troll\nAAAAAAAAAAAAAAAAAAAA\t1\n", "up to k = 9"),
    ],
)
def test_bad_tables(tmp_path, text, message):
    with pytest.raises(sitesmith.InputError, match=message):
        imported(tmp_path, text)


def test_orchid_tetramers_become_the_heptamer_table(data):
    [table] = sitesmith.import_tables(data / "dna/orchid/tetramer.tsv")
    expected = pd.read_csv(data / "dna/orchid/heptamer.tsv", sep="\t", index_col=0).cleavage
    assert (table.name, table.columns) == ("cleavage", ("forward", "reverse"))
    np.testing.assert_allclose(table.values[:, 0], expected[all_kmers(7)], atol=1e-5)
    np.testing.assert_allclose(table.values[:, 1], expected[map(h.revcomp, all_kmers(7))], atol=1e-5)


def test_tables_are_found_by_name_and_listed():
    assert sitesmith.list_tables().set_index("name").k.to_dict().items() >= {"letters": 1, "pair": 3, "step": 4}.items()
    with pytest.raises(sitesmith.InputError, match="or a shipped table: letters"):
        find_tables("stepp")


@given(st.text("ACGTN", min_size=1, max_size=30), st.integers(1, 7))
def test_centred_kmers(text, k):
    padded = "N" * ((k - 1) // 2) + text + "N" * k
    words = [padded[at : at + k] for at in range(len(text))]
    expected = [4**k if "N" in word else int(word.translate(str.maketrans("ACGT", "0123")), 4) for word in words]
    assert centred_kmers(encode(text), k).tolist() == expected
