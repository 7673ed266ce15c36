import io
import subprocess
import sys

import helpers as h
import pandas as pd


def test_from_sites_to_validated_hits(planted, tmp_path):
    genome, hits = ["--genome", planted.genome], tmp_path / "hits.parquet"
    trained = h.command("train", "sites", planted.sites, *genome, "--runs", 3, "-o", tmp_path / "models")
    assert (trained.returncode, trained.stdout) == (0, "")
    assert "Suggested cutoff" in trained.stderr
    scanned = h.command("scan", tmp_path / "models", *genome, "--annotation", planted.genes, "-o", hits, "--quiet")
    assert (scanned.returncode, scanned.stderr) == (0, "")
    assert set(pd.read_parquet(hits).nlargest(40, "priority").gene) == {f"g{index}" for index in range(40)}

    validated = h.command("validate", hits, "--regions", planted.sites, *genome, "--plots", tmp_path)
    assert pd.read_csv(io.StringIO(validated.stdout), sep="\t").recall[0] == 1
    assert (tmp_path / "consensus_bootstrap.png").exists()
    evaluated = h.command("evaluate", "sites", planted.sites, *genome, "--summary", tmp_path / "summary.csv")
    assert pd.read_csv(io.StringIO(evaluated.stdout), sep="\t").method.tolist() == ["profile", "pwm"]
    assert "recovery" in set(pd.read_csv(tmp_path / "summary.csv").measure)
    predicted = h.command("predict", tmp_path / "models", "/dev/stdin", input=f">x\n{h.SITE}\n")
    assert predicted.stdout.startswith("id\tscore\nx\t")


def test_an_error_is_one_line_and_leaves_earlier_output_alone(write, tmp_path):
    earlier = write("hits.tsv", "earlier results")
    failed = h.command(
        "scan", write("m.meme", h.meme()), "--genome", write("g.fa", ">a\nACGT\n>b\nAC!T\n"), "-o", earlier
    )
    assert failed.returncode == 2
    assert failed.stderr.count("\n") == 1
    assert "g.fa, line 4" in failed.stderr
    assert earlier.read_text() == "earlier results"
    assert len(list(tmp_path.iterdir())) == 3


def test_the_command_line_starts_without_the_heavy_libraries():
    check = "import sys, sitesmith.cli; print({'numpy', 'pandas', 'numba', 'ray', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"
