import helpers as h
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

import sitesmith
from sitesmith.alphabet import decode
from sitesmith.sites.inputs import read_inputs
from sitesmith.sites.recovery import rank_noncoding, recovery

METHODS = ["profile", "pwm", "bvh", "svmr-pmm-fs"]


def test_nested_measures_on_a_real_motif_and_their_plots(planted, tmp_path):
    options = {"annotation": planted.genes, "negative_count": 600, "diagnostics": True, "output": tmp_path / "e.tsv"}
    table = sitesmith.evaluate_sites(planted.sites, planted.genome, method=METHODS, **options)
    assert table.method.tolist() == pd.read_csv(tmp_path / "e.tsv", sep="\t").method.tolist() == METHODS
    assert (table.average_precision > 0.9).all()
    # Sixteen real sites are not listed, and compete with the eight held out.
    assert table.recovery.between(0.2, 0.7).all()
    sitesmith.plot_evaluation(table, tmp_path / "plots")
    names = {
        "methods",
        "f_by_factor",
        "recovery_by_factor",
        "grid_Tfx_svmr-pmm-fs",
        "pvalues",
        "features_kept",
        "distances",
    }
    assert {path.stem for path in (tmp_path / "plots").glob("*.png")} == names
    assert sorted(path.name for path in tmp_path.iterdir()) == ["e.tsv", "plots"]


def test_nested_gives_chance_on_shuffled_labels_and_paper_does_not(planted):
    """Sites drawn like the negatives: nothing can be learned."""
    starts = np.random.default_rng(0).choice(np.arange(1000, 119_000, 200), 90, replace=False)
    sites = pd.DataFrame({"chrom": "chr", "start": starts, "end": starts + 14, "tf": np.repeat(list("abc"), 30)})
    options = {"negative_count": 300, "recovery": False}
    nested = sitesmith.evaluate_sites(sites, planted.genome, method=["profile", "pwm", "svm-pmm-fs"], **options)
    assert nested.groupby("method").roc_auc.mean().between(0.4, 0.6).all()
    assert nested.average_precision.mean() == pytest.approx(30 / 330, abs=0.04)
    assert nested.recovery.max() < 0.02
    paper = sitesmith.evaluate_sites(sites, planted.genome, method="svm-pmm-fs", protocol="paper", **options)
    assert paper.f.mean() > nested.f[nested.method == "svm-pmm-fs"].mean()


def test_sites_within_100_bases_share_a_fold(planted):
    starts = np.array([1000, 5000, 1110, 1220, 5111, 9000])
    [factor], *_ = read_inputs(pd.DataFrame({"chrom": "chr", "start": starts, "end": starts + 10}), planted.genome)
    assert factor.loci().tolist() == [0, 1, 0, 0, 2, 3]


def test_recovery_is_average_precision_over_a_plain_scan(planted):
    [model] = sitesmith.train_sites(planted.sites, planted.genome, method="bvh")
    [factor], terrain, _ = read_inputs(planted.sites, planted.genome, planted.genes)
    hits = sitesmith.scan(model, planted.genome, pvalue=0.01, overlaps="all")
    centres, scores = hits.start.to_numpy() + 8, hits.score.to_numpy()
    scores, centres = scores[terrain.noncoding[centres]], centres[terrain.noncoding[centres]]
    best = [scores[i] == scores[np.abs(centres - centre) <= 10].max() for i, centre in enumerate(centres)]
    kept = best & (np.abs(centres[:, None] - factor.centres).min(axis=1) > 10)
    held = np.append(planted.starts[24:32] + 8, 50)  # the last is no site, and is never found
    true = np.abs(centres[kept, None] - held).min(axis=1) <= 10
    expected = average_precision_score(true, scores[kept]) * 8 / 9
    ranking = rank_noncoding(model.form, model.form.scorer(), terrain, factor.centres)
    assert recovery(*ranking, held) == pytest.approx(expected, abs=1e-3)


def test_a_saved_model_and_motif_files_on_labelled_sites(planted, write):
    files = [write("right.meme", h.meme(h.SITE, "right")), write("wrong.meme", h.meme("ACACACGTGTGT", "wrong"))]
    models = [*sitesmith.train_sites(planted.sites, planted.genome), *files]
    table = sitesmith.evaluate_sites(planted.sites, planted.genome, model=models).set_index("method")
    assert table.f["model:Tfx"] > 0.75  # some decoys are sites that are not listed
    assert table.roc_auc["model:right"] > 0.99
    assert table.roc_auc["model:wrong"] < 0.75
    assert np.isnan(table.f["model:right"])


def test_summary_intervals_and_paired_tests_agree_with_scipy():
    rng = np.random.default_rng(0)
    base = rng.random(30)
    better = base + rng.normal(0.02, 0.05, 30)
    table = pd.DataFrame({"name": [*range(30)] * 2, "method": np.repeat(["new", "pwm"], 30), "f": [*better, *base]})
    row = sitesmith.summarise(table).iloc[0]
    interval = stats.bootstrap([better - base], np.mean, method="percentile", random_state=0).confidence_interval
    assert (row.versus, row["mean"]) == ("pwm", pytest.approx(better.mean()))
    assert (row.difference_low, row.difference_high) == pytest.approx(interval, abs=1e-3)
    assert row.pvalue == pytest.approx(stats.ttest_rel(better, base).pvalue, abs=0.01)


def test_unequal_lengths_are_not_a_signal():
    rng = np.random.default_rng(0)
    sequences = [h.dna(rng, length) for length in [20, 30, 60, 190] * 30]
    assert sitesmith.evaluate_sites(sequences, method="pwm", negative_count=600).roc_auc[0] == pytest.approx(
        0.5, abs=0.06
    )


def test_the_users_negatives_stay_whole_and_in_one_fold(planted):
    rng = np.random.default_rng(0)
    given = [h.dna(rng, 16) for _ in range(60)]
    [factor], terrain, _ = read_inputs(planted.sites, planted.genome, negatives=given)
    training, testing = (
        {decode(w) for w in part.decoys(factor, 2000, rng).windows(16)} for part in terrain.split_controls(0, 3)
    )
    assert (len(training), len(testing), training | testing) == (40, 20, set(given))
