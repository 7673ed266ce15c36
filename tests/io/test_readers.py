import gzip

import helpers as h
import numpy as np
import pandas as pd
import pytest
from Bio import motifs as biopython
from hypothesis import given
from hypothesis import strategies as st

from sitesmith import Genome, InputError
from sitesmith.alphabet import decode
from sitesmith.io import sequences, tape
from sitesmith.io.annotation import read_genes
from sitesmith.io.motifs import read_motifs
from sitesmith.io.sites import read_sites

AS_SAVED = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "title": lambda text: ("Our sites, from 2026\n# by gel shift\n" + text).encode(),
}
as_saved = pytest.mark.parametrize("save", AS_SAVED.values(), ids=AS_SAVED)


def texts(genome):
    return {name: decode(genome.fetch(i, 0, genome.lengths[i])) for i, name in enumerate(genome.names)}


@as_saved
def test_fasta(write, save):
    genome = Genome(write("g.fa", save(">a first > record\nACGT\nacgu \n>empty\n>b\nNNRY\n; note\nTT\n")))
    assert texts(genome) == {"a": "ACGTACGT", "empty": "", "b": "NNNNTT"}
    assert genome.base_counts.tolist() == [2, 2, 2, 4]
    assert [genome.count_windows(width) for width in (1, 2, 8, 9)] == [10, 8, 1, 0]


@given(st.lists(st.text("ACGTNacgt", max_size=300), min_size=1, max_size=5), st.integers(1, 40), st.integers(1, 300))
def test_a_genome_is_the_same_in_tiny_blocks_and_on_disk(tmp_path_factory, records, block, in_memory):
    path = tmp_path_factory.mktemp("fasta") / "g.fa"
    path.write_text("".join(f">r{i}\n{text[:7]}\n{text[7:]}\n" for i, text in enumerate(records)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sequences, "_BLOCK", block)
        patch.setattr(tape, "_PIECE", 7 * block)
        patch.setattr(tape, "_IN_MEMORY", in_memory)
        genome = Genome(path)
    assert list(texts(genome).values()) == [text.upper() for text in records]
    assert genome.count_windows(3) == sum(max(len(run) - 2, 0) for text in records for run in text.split("N"))
    assert np.diff(genome.repeat_edges())[::2].sum() == sum(letter.islower() for text in records for letter in text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (">a\nACGT\n\n>p\nMKVLE\n", r"line 5: 'L' at position 4 of 'p'"),
        (">a\nACGT\n>a\nACGT\n", "several records named a"),
        ("ACGTACGTACGT\n>a\nACGT\n", "line 1: this sequence has no name"),
        ("", "is empty"),
        (">a\n", "no sequence"),
        (gzip.compress(b">a\n" + b"ACGT" * 1000)[:-12], "damaged or cut short"),
        (">a\nACGT\n".encode("utf-16"), "not plain text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_bad_genomes(write, content, message):
    with pytest.raises(InputError, match=message):
        Genome.of(write("g.fa", content))


SITE_FILES = {
    "bed": "c\t10\t16\tLexA\t0\t+\nc\t30\t36\tLexA\t0\t-\n",
    "header": "TF\tChromosome\tStart\tEnd\tStrand\nLexA\tc\t10\t16\t+\nLexA\tc\t30\t36\t-\n",
    "from one": "factor\tchr\tleft\tright\tstrand\nLexA\tc\t11\t16\tforward\nLexA\tc\t31\t36\treverse\n",
    "told by letters": "tf\tchrom\tstart\tend\tstrand\tseq\nLexA\tc\t11\t16\t1\tACGTAC\nLexA\tc\t31\t36\t-1\tGGGTTT\n",
}


@as_saved
@pytest.mark.parametrize("separator", ["\t", ",", ";", " "])
@pytest.mark.parametrize("layout", SITE_FILES)
def test_sites_by_coordinates(write, save, separator, layout):
    sites = read_sites(write("s.txt", save(SITE_FILES[layout].replace("\t", separator))))
    found = [(s.factor, s.chrom, s.start, s.end, s.reverse) for s in sites]
    assert found == [("LexA", "c", 10, 16, False), ("LexA", "c", 30, 36, True)]


@as_saved
@pytest.mark.parametrize(
    "text",
    [
        ">s1\nACGTAC\n>s2\nggguuu\n",
        "ACGTAC\nggguuu\n",
        "id,Sequence\ns1,ACGTAC\ns2,ggguuu\n",
        "s1\tACGTAC\ns2\tggguuu\n",
    ],
)
def test_sites_by_sequence(write, save, text):
    sites = read_sites(write("lexA.txt", save(text)))
    assert [(s.factor, s.letters.upper(), s.start) for s in sites] == [
        ("lexA", "ACGTAC", None),
        ("lexA", "GGGUUU", None),
    ]


def test_peak_ids_are_not_factors_and_summits_are_kept(write):
    sites = read_sites(
        write("fnr.bed", "".join(f"c\t{i}00\t{i}90\tpeak_{i}\t9\t.\t4.5\t7\t6\t12\n" for i in (1, 2, 3)))
    )
    assert [(s.factor, s.summit, s.signal) for s in sites] == [("fnr", at, 4.5) for at in (112, 212, 312)]


def test_a_dataframe_of_sites():
    frame = pd.DataFrame({"chrom": "c", "start": [1.0, None], "end": [7.0, None], "sequence": [None, "ACGTAC"]})
    assert [(s.start, s.letters) for s in read_sites(frame)] == [(1, ""), (None, "ACGTAC")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("c\t10\t16\nc\t30\tx\n", "line 2: column 3 should hold a whole number"),
        ("c\t10\tx\nc\t30\t36\n", "line 1: column 3 should hold a whole number"),
        ("c\t16\t10\n", "line 1: 16 to 10 is not an interval"),
        ("c\t10\t16\tA\t0\tup\n", "line 1: the strand"),
        ("ACGTACGTAZGT\nACGTACGTACGT\n", "line 1: 'Z'"),
        ("nothing useful\n", "no DNA"),
    ],
)
def test_bad_sites(write, content, message):
    with pytest.raises(InputError, match=message):
        read_sites(write("s.txt", content))


MOTIF_FILES = {
    "jaspar": ">M x\nA [ 8 0 1 ]\nC [ 0 9 1 ]\nG [ 2 0 1 ]\nT [ 0 1 7 ]\n",
    "rows in another order": ">M\nt| 0 1 7\na| 8 0 1\nc| 0 9 1\ng| 2 0 1\n",
    "bare": "8 0 1\n0 9 1\n2 0 1\n0 1 7\n",
    "by position": ">M\n8,0,2,0\n0,9,0,1\n1,1,1,7\n",
    "homer": ">ACT\tM\t5.1\n8\t0\t2\t0\n0\t9\t0\t1\n1\t1\t1\t7\n",
    "transfac": "ID M\nPO A C G T\n01 8 0 2 0 A\n02 0 9 0 1 C\n03 1 1 1 7 T\nXX\n",
    "meme": "MOTIF M\nletter-probability matrix: nsites= 10 E= 1.4e-1262\n.8 0 .2 0\n0 .9 0 .1\n.1 .1 .1 .7\n",
}


@as_saved
@pytest.mark.parametrize("dialect", MOTIF_FILES)
def test_motif_dialects(write, save, dialect):
    [motif] = read_motifs(write("M.txt", save(MOTIF_FILES[dialect])))
    assert motif.name == "M"
    np.testing.assert_allclose(motif.counts, [[8, 0, 2, 0], [0, 9, 0, 1], [1, 1, 1, 7]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("7 1 1 1\n1 1 7 1\n1 1 1 7\n1 7 1 1\n", "reads either way"),
        (">M\nA 1 2\nC 1\nG 1 2\nT 1 2\n", "line 3: expected 2 numbers"),
        (">M\n1 -2 0 0\n", "line 2: give counts"),
        (">M\nACGT\n", "line 1: no matrix follows"),
        (h.meme().replace("matrix:", "matrix: w= 9"), "w= says 9"),
        (h.meme(alphabet="ACDEFG"), "not DNA or RNA"),
        (h.meme("A" * 201), "from 1 to 200"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_motifs(write, content, message):
    with pytest.raises(InputError, match=message):
        read_motifs(write("m.txt", content))


def test_real_motif_files(data):
    folder = data / "selex/formats"
    with open(folder / "MA0139.1.jaspar") as stream:
        counts = biopython.read(stream, "jaspar").counts
    expected = np.array([counts[base] for base in "ACGT"]).T
    for suffix in ("jaspar", "pfm", "transfac", "meme"):
        [motif] = read_motifs(folder / f"MA0139.1.{suffix}")
        assert (motif.name, motif.alternative_name) == ("MA0139.1", "CTCF")
        np.testing.assert_allclose(motif.counts, expected, rtol=0.01, atol=0.01)
    names = ["meme_full.txt", "minimal_test.meme", "transfac.dat", "znf7.motif", "homerMotifs.all.motifs", "SRF.pfm"]
    assert [len(read_motifs(folder / name)) for name in names] == [3, 3, 2, 3, 2, 1]


def test_real_sites_and_annotations(data):
    folder = data / "ecoli"
    sites = read_sites(folder / "regulondb/6.3/BindingSiteSet.txt")
    assert (len(sites), len({(s.factor, s.start, s.end) for s in sites})) == (2035, 1686)
    assert sum(bool(site.letters) for site in read_sites(folder / "regulondb/14.5/TF-RISet.tsv.gz")) == 4733
    stem = f"{folder}/genome/GCF_000005845.2_ASM584v2_genomic"
    genome = Genome(f"{stem}.gbff.gz")
    assert genome.circular.all()
    assert texts(genome) == texts(Genome(f"{stem}.fna.gz"))
    for path in (f"{stem}.gff.gz", f"{stem}.gbff.gz", folder / "regulondb/6.3/GeneProductSet.txt"):
        assert read_genes(path, genome)[0] == (
            "NC_000913.3",
            189,
            255,
            False,
            "thrL",
            "b0001",
            "thr operon leader peptide",
            True,
        )


@pytest.mark.parametrize(
    "text",
    [
        "A T G C\n8 0 2 0\n0 1 0 9\n1 7 1 1\n",
        "Pos\tA\tC\tG\tT\n1\t8\t0\t2\t0\n2\t0\t9\t0\t1\n3\t1\t1\t1\t7\n",
        ",1,2,3\nA,8,0,1\nC,0,9,1\nG,2,0,1\nT,0,1,7\n",
        ">M\n8,0\t0\t2,0\t0\n0\t9,0\t0\t1\n1\t1\t1\t7\n",
    ],
)
def test_matrices_from_spreadsheets(write, text):
    np.testing.assert_allclose(read_motifs(write("M.txt", text))[0].counts, [[8, 0, 2, 0], [0, 9, 0, 1], [1, 1, 1, 7]])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id,sequence\nsite 1,\nsite 2,ACGT\n", {"site 1": "", "site 2": "ACGT"}),
        ("Gene,sequence\nrecA,5'-ACG T-3'\n", {"recA": "ACGT"}),
        ("WWTGYSR\nACGTACG\n", {"1": "NNTGNNN", "2": "ACGTACG"}),
        ("Nac\tACGTAC\nGATA\tGGGTTT\n", {"Nac": "ACGTAC", "GATA": "GGGTTT"}),
        ("ACG TAC G\nGGG TTT A\n", {"1": "ACGTACG", "2": "GGGTTTA"}),
    ],
)
def test_no_row_or_name_of_a_sequence_table_is_lost(write, text, expected):
    assert texts(Genome(write("s.txt", text))) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c:1,011-1,016\n", {"start": 1010, "end": 1016}),
        ("chrom,start,stop\nc,16,11\n", {"start": 10, "end": 16, "reverse": True}),
        ("chr\tstart\tend\tsummit\nc\t1000\t1400\t150\n", {"summit": 1150}),
        ("c\t10\t90\t.\t1000\t.\t7.5\t3\t2\n", {"signal": 7.5, "summit": None}),
        ("c\t.\tsite\t11\t16\t.\t+\t.\tID=a\n##FASTA\n>c\nACGT\n", {"start": 10, "end": 16}),
    ],
)
def test_other_ways_to_write_a_place(write, text, expected):
    [site] = read_sites(write("s.txt", text))
    assert vars(site).items() >= expected.items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c\t1O\t16\nc\t30\t36\n", "line 1: column 2"),
        ("".join(f"c\t{i}0\t{i}8\t{name}\n" for i, name in enumerate("AABB.", 1)), "line 5: this site has no factor"),
        ("ACGTACGTACGT\n>a\nACGT\n", "line 1: this sequence has no name"),
    ],
)
def test_no_site_is_dropped_or_misfiled_in_silence(write, text, message):
    with pytest.raises(InputError, match=message):
        read_sites(write("s.txt", text))


def test_products_without_a_gene_row_are_genes_too(write):
    rows = [("gene", 1, 90, "a"), ("CDS", 1, 90, "a"), ("CDS", 200, 290, "b")]
    gff = write("g.gff", "".join(f"c\t.\t{kind}\t{a}\t{b}\t.\t+\t.\tgene={name}\n" for kind, a, b, name in rows))
    assert [gene.name for gene in read_genes(gff, Genome({"c": "A" * 300}))] == ["a", "b"]
