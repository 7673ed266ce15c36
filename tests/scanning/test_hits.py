"""What a hit means, on the motif TTGACAGC, where only an exact match passes."""

import tracemalloc
from dataclasses import replace

import helpers as h
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import sitesmith
from sitesmith.alphabet import decode
from sitesmith.io.stored import read_stamp

EXACT = {"pvalue": 2e-5, "background": "uniform"}


@pytest.fixture
def motif(write):
    return write("m.meme", h.meme())


def places(hits):
    return hits[["start", "end", "strand", "sequence"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("aattgacagcaa", [[2, 10, "+", "TTGACAGC"]]),
        ("AAUUGacagc", [[2, 10, "+", "TTGACAGC"]]),
        ("AGCTGTCAAAAAA", [[1, 9, "-", "TTGACAGC"]]),
        ("A" * 5000 + "TTGACAGC", [[5000, 5008, "+", "TTGACAGC"]]),
        ("TTGRCAGCTTGNCAGC" + "N" * 20, []),
        ("TTGAC", []),
    ],
    ids=["lower case", "U", "reverse", "last window", "ambiguous", "short"],
)
def test_places(motif, text, expected):
    assert places(sitesmith.scan(motif, {"s": text}, **EXACT)) == expected


def test_contigs_are_never_joined(motif):
    assert sitesmith.scan(motif, {"a": "AATTGA", "b": "CAGCAA"}, **EXACT).empty


def test_an_rna_motif_reads_one_strand(write):
    hits = sitesmith.scan(write("r.meme", h.meme(alphabet="ACGU")), ["AAUUGACAGCAA", "AAGCUGUCAAAA"], **EXACT)
    assert places(hits) == [[2, 10, "+", "UUGACAGC"]]


def test_a_palindrome_is_one_row_but_two_for_fimo(write):
    palindrome = write("p.meme", h.meme("TGACGTCA"))
    assert places(sitesmith.scan(palindrome, "AATGACGTCAAA", **EXACT)) == [[2, 10, "+", "TGACGTCA"]]
    assert sitesmith.scan(palindrome, "AATGACGTCAAA", format="fimo", **EXACT).strand.tolist() == ["+", "-"]


def test_mirrored_genomes_give_mirrored_hits(motif):
    forward, reverse = (sitesmith.scan(motif, text, pvalue=1e-3) for text in ("AATTGACAGCA", "TGCTGTCAATT"))
    assert (forward.start[0], reverse.start[0]) == (2, 1)
    assert forward[["score", "pvalue"]].equals(reverse[["score", "pvalue"]])


def test_one_warning_names_the_motifs_that_are_too_short(write, caplog):
    short = [write(f"{word}.meme", h.meme(word, word)) for word in ("TATAAT", "TTGAC")]
    assert sitesmith.scan(short, "GGTATAATGG", background="uniform").empty
    [warning] = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert "TATAAT (best p = 2.4e-04)" in warning
    assert "TTGAC" in warning
    assert places(sitesmith.scan(short, "GGTATAATGG", relative_score=0.95)) == [[2, 8, "+", "TATAAT"]]


def test_each_format(motif, tmp_path):
    def lines(name, **options):
        sitesmith.scan(motif, {"c;1": "AGCTGTCAAAAAA"}, output=tmp_path / name, **EXACT, **options)
        return [line.split("\t") for line in (tmp_path / name).read_text().splitlines() if line[0] != "#"]

    header, row = lines("h.tsv")
    assert " ".join(header) == "chrom start end strand model score pvalue qvalue sequence"
    assert row[:5] == ["c;1", "1", "9", "-", "M"]
    assert [float(value) for value in row[5:8]] == pytest.approx(
        [8 * np.log2(19.425 / 20.1 * 4), 4**-8, 12 * 4**-8], 1e-3
    )
    assert lines("h.bed") == [["c;1", "1", "9", "M", "48", "-"]]
    [gff] = lines("h.gff3")
    assert gff[:8] == ["c%3B1", "sitesmith", "TF_binding_site", "2", "9", row[5], "-", "."]
    assert gff[8] == f"Name=M;pvalue={row[6]};qvalue={row[7]};sequence=TTGACAGC"
    assert lines("fimo.tsv", format="fimo")[1] == ["M", "", "c;1", "2", "9", "-", *row[5:]]

    sitesmith.scan(motif, "AGCTGTCAAAAAA", output=tmp_path / "h.parquet", **EXACT)
    assert pd.read_parquet(tmp_path / "h.parquet").equals(sitesmith.scan(motif, "AGCTGTCAAAAAA", **EXACT))
    assert read_stamp(pq.read_schema(tmp_path / "h.parquet").metadata, "hits", "")["background"]["G"] == 0.25


def test_names_are_never_formulas_in_a_csv(write, tmp_path):
    sitesmith.scan(write("m.meme", h.meme(name='=SUM(1,"2")')), {"@x": "GCTGTCAA"}, output=tmp_path / "h.csv", **EXACT)
    row = pd.read_csv(tmp_path / "h.csv").iloc[0]
    assert (row.chrom, row.model, row.strand) == ("'@x", '\'=SUM(1,"2")', "-")


def test_top_is_best_first_for_each_model_and_widens_until_it_has_enough():
    rng = np.random.default_rng(0)
    models, genome = [h.random_pwm(rng, 9, name="a"), h.random_pwm(rng, 14, name="b")], "AC" * 3000 + h.dna(rng, 300)
    everything = sitesmith.scan(models, genome, pvalue=1).sort_values(["model", "score"], ascending=[True, False])
    assert sitesmith.scan(models, genome, top=40).score.tolist() == everything.groupby("model").head(40).score.tolist()


def test_hits_of_different_forms_come_in_genome_order():
    rng = np.random.default_rng(0)
    models, genome = [h.random_rbf(rng), h.random_pwm(rng, 9)], {"z": h.dna(rng, 3000), "a": h.dna(rng, 3000)}
    hits = sitesmith.scan(models, genome, pvalue=0.01, chunk_size=500)
    assert set(hits.model) == {"rbf", "m"}
    assert ((hits.chrom == "a") * 3000 + hits.start).is_monotonic_increasing


def test_memory_does_not_follow_the_hits(motif, tmp_path):
    rng, peaks = np.random.default_rng(0), []
    for length in (4_000_000, 16_000_000):
        genome = sitesmith.Genome(decode(rng.integers(4, size=length, dtype=np.uint8)))
        tracemalloc.start()
        sitesmith.scan(motif, genome, relative_score=0.45, output=tmp_path / "h.parquet", threads=1, chunk_size=1 << 18)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert pq.read_metadata(tmp_path / "h.parquet").num_rows > 2_000_000
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pvalue": 0.1, "top": 3}, "only one of"),
        ({"pvalue": 2}, "--pvalue must be"),
        ({"pvalue": float("nan")}, "--pvalue must be"),
        ({"decision": True}, "no decision"),
        ({"overlaps": "some"}, "choose from all, best"),
        ({"background": "missing.fa"}, "--background takes"),
        ({"output": "hits.xyz"}, "Cannot tell which format"),
    ],
)
def test_bad_options(motif, options, message):
    with pytest.raises(sitesmith.InputError, match=message):
        sitesmith.scan(motif, "ACGT", **options)


def test_a_vote_does_not_depend_on_the_order_of_the_runs():
    rng = np.random.default_rng(0)
    model, text = h.random_linear(rng), h.dna(rng, 5000)
    turned = replace(model.form, weights=model.form.weights[::-1], biases=model.form.biases[::-1])
    first, second = (
        sitesmith.scan(m, text, decision=True, consensus=3, overlaps="best")
        for m in (model, replace(model, form=turned))
    )
    assert first.start.tolist() == second.start.tolist() != []


def test_a_background_file_as_fimo_takes_it(motif, write):
    hits = sitesmith.scan(
        motif, "TTGACAGC", background=write("bg.txt", "# order 0\nA 0.3\nC 0.2\nG 0.2\nT 0.3\nAA 0.1\n")
    )
    assert hits.pvalue[0] == pytest.approx(0.06**4)
