import helpers as h
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import sitesmith

GENES = [  # name, start, end, strand
    ("leuB", 1000, 1950, "-"),
    ("leuA", 2000, 3000, "-"),
    ("araB", 3300, 4000, "+"),
    ("araD", 4020, 5000, "+"),
    ("yabC", 5600, 7000, "+"),
    ("tfxR", 7400, 8000, "-"),
    ("ybbB", 9000, 9500, "-"),
]


@pytest.fixture
def annotated(write):
    def scan(centres, name="M", header="c"):
        text = ["C"] * 10_000
        for centre in centres:
            text[centre - 4 : centre + 4] = "TTGACAGC"
        rows = [
            f"c\t.\tCDS\t{a + 1}\t{b}\t.\t{s}\t0\tgene={n};locus_tag=t{a};product=x%3B {n}\n" for n, a, b, s in GENES
        ]
        genes, motif = write("g.gff", "".join(rows)), write("m.meme", h.meme(name=name))
        return sitesmith.scan(motif, {header: "".join(text)}, annotation=genes, pvalue=2e-5, background="uniform")

    return scan


def test_the_genes_that_a_hit_may_regulate(annotated):
    divergent, deep, tandem, convergent, last = annotated([3200, 4500, 5300, 7200, 9800]).to_dict("records")
    assert (divergent["gene"], divergent["locus_tag"]) == ("araB;leuA", "t3300;t2000")
    assert (divergent["operon"], divergent["product"]) == ("araB,araD;leuA,leuB", "x, araB;x, leuA")
    assert (divergent["distance"], divergent["second_distance"]) == (100, 201)
    assert (deep["gene"], deep["inside"]) == ("", "araD")
    assert (tandem["gene"], tandem["operon"], tandem["distance"]) == ("yabC", "yabC", 300)
    assert convergent["gene"] == convergent["inside"] == ""
    assert last["gene"] == "ybbB"
    assert divergent["priority"] > tandem["priority"] > max(deep["priority"], convergent["priority"])


def test_a_hit_before_the_factors_own_gene_or_family_comes_first(annotated):
    plain, own, family = (annotated([3200, 8100, 9600], name).priority for name in ("Other", "TfxR", "AraC"))
    assert plain[1] == pytest.approx(plain[2])
    assert own[1] > own[2] + 1
    assert family[0] > plain[0] + 1


def test_a_gene_across_a_circular_origin(write):
    genes, motif = write("g.bed", "c\t50\t500\tfirst\t0\t+\n"), write("m.meme", h.meme())
    text = "C" * 946 + "TTGACAGC" + "C" * 46
    for header, expected in [("c", ""), ("c circular=true", "first")]:
        assert sitesmith.scan(motif, {header: text}, annotation=genes, top=1).gene[0] == expected


@pytest.fixture
def hits():
    starts, calls = [100, 150, 400, 700, 900], ["yyy", "yny", "nny", "nnn", "yyy"]
    return pd.DataFrame({"chrom": "c", "start": starts, "end": np.add(starts, 10), "model": "X", "calls": calls})


@pytest.mark.parametrize("suffix", ["tsv", "csv", "parquet"])
def test_validation_by_consensus_level(hits, write, tmp_path, suffix):
    path = tmp_path / f"hits.{suffix}"
    hits.to_parquet(path) if suffix == "parquet" else hits.to_csv(path, sep="\t,"[suffix == "csv"], index=False)
    regions = write("r.bed", "c\t90\t160\nc\t140\t190\nc\t390\t440\nc\t600\t650\n")
    table = sitesmith.validate(path, regions, {"c": "A" * 1000})
    assert table.hits.tolist() == [5, 4, 3, 2]
    assert table.precision.tolist() == pytest.approx([3 / 5, 3 / 4, 2 / 3, 1 / 2])
    assert table.recall.tolist() == [3 / 4, 3 / 4, 2 / 4, 1 / 4]
    assert table.enrichment[0] == pytest.approx(0.6 / 0.2)
    assert table.pvalue[0] == pytest.approx(binomtest(3, 5, 0.2, "greater").pvalue)


def test_bootstrap_keeps_fewer_hits_as_more_runs_must_agree(hits, write):
    hits["calls"] = ["y" * 20, "y" * 20, "yn" * 10, "n" * 20, "yyyn" * 5]
    table = sitesmith.bootstrap_consensus(hits, write("r.bed", "c\t90\t170\n"), {"c": "A" * 1000})
    assert table.runs.tolist() == list(range(1, 21))
    assert table.hits.iloc[0] > 2.5 > table.hits.iloc[-1]
    assert table.precision.iloc[0] < 0.8 < table.precision.iloc[-1]


def test_regions_on_other_sequence_names_stop_with_the_alias(hits, write):
    with pytest.raises(sitesmith.InputError, match="--chrom-alias chr1=c"):
        sitesmith.validate(hits, write("r.bed", "chr1\t90\t170\n"), {"c": "A" * 1000})


def test_a_short_gene_hides_nothing_and_a_gene_without_a_strand_is_no_target(write):
    motif, text = write("m.meme", h.meme()), "C" * 266 + "TTGACAGC" + "C" * 600
    for strand, expected in [("+", "thrA"), (".", "")]:
        genes = write("g.bed", f"c\t189\t255\tthrL\t0\t{strand}\nc\t336\t800\tthrA\t0\t{strand}\n")
        assert sitesmith.scan(motif, {"c": text}, annotation=genes, top=1).gene[0] == expected


@pytest.mark.parametrize(("name", "layout"), [("h.bed", None), ("h.gff3", None), ("h.txt", "fimo")])
def test_validation_is_the_same_from_every_hit_format(write, tmp_path, name, layout):
    motifs = [write("a.meme", h.meme(name="a")), write("b.meme", h.meme("TGACGTCA", "b"))]
    genome, regions = (
        {"c circular=true": "CAGC" + "C" * 50 + "TGACGTCA" + "C" * 50 + "TTGA"},
        write("r.bed", "c\t0\t9\n"),
    )
    options = {"pvalue": 2e-5, "background": "uniform"}
    sitesmith.scan(motifs, genome, output=tmp_path / name, format=layout, **options)
    table = sitesmith.validate(tmp_path / name, regions, genome).set_index("model")
    assert table[["hits", "hits_in_regions"]].T.to_dict("list") == {"a": [1, 1], "b": [1, 0]}
    with pytest.raises(sitesmith.InputError, match="needs the `known` column"):
        sitesmith.validate(tmp_path / name, regions, genome, skip_known=True)
