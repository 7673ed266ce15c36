import helpers as h
import numpy as np
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.svm import SVC

import sitesmith
from sitesmith.alphabet import decode
from sitesmith.models.form import end_to_end
from sitesmith.sites import published
from sitesmith.sites.inputs import read_inputs
from sitesmith.sites.methods import METHODS, tables_for
from sitesmith.sites.recipe import Settings
from sitesmith.sites.selection import mutual_information, select
from sitesmith.svm.grid import AXES, settings

QUICK = {"negative_count": 600}


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_the_sites_that_it_was_not_given(planted, method, tmp_path):
    sitesmith.train_sites(
        planted.sites, planted.genome, annotation=planted.genes, method=method, runs=2, output=tmp_path, **QUICK
    )
    hits = sitesmith.scan(tmp_path, planted.genome, top=40)
    assert set(hits.model) == {"Tfx"}
    assert hits.start.isin(planted.starts[24:]).sum() >= 13
    assert hits.known.tolist() == hits.start.isin(planted.starts[:24]).tolist()
    assert (hits.votes == hits.calls.str.count("y")).all()
    own = sitesmith.predict(tmp_path, [planted.text[start : start + 16] for start in planted.starts[:24]])
    assert (
        own.score.min()
        > sitesmith.predict(tmp_path, [planted.text[s : s + 16] for s in range(0, 800, 16)]).score.median()
    )


@pytest.mark.parametrize(("method", "kernel"), [("svm-pmm", "linear"), ("svmr-pmm-fs", "rbf")])
def test_the_stored_model_is_scikit_learns_at_the_chosen_parameters(planted, method, kernel):
    [model] = sitesmith.train_sites(planted.sites, planted.genome, method=method, **QUICK)
    [factor], terrain, _ = read_inputs(planted.sites, planted.genome)
    windows, positive = published.examples(
        factor, terrain, Settings(method, tables_for(method, None), **QUICK), model.form.flank
    )
    vectors = np.array([h.plain_vector(model.form.features, decode(window), model.form.flank) for window in windows])
    np.testing.assert_allclose(np.abs(vectors).max(axis=0), 1)
    gamma, *costs = settings(kernel, [model.summary["runs"][0][axis] for axis in AXES[kernel]])
    svc = SVC(kernel=kernel, gamma=gamma or 1.0, class_weight={1: costs[0], 0: costs[1]}, tol=1e-5).fit(
        vectors, 1 * positive
    )
    scores = model.form.scorer().scores(*end_to_end(windows, model.form.flank))
    np.testing.assert_allclose(scores, svc.decision_function(vectors), atol=0.01)


def test_negatives_are_noncoding_and_touch_no_site(planted):
    [factor], terrain, _ = read_inputs(planted.sites, planted.genome, planted.genes)
    forbidden = np.zeros(len(planted.text), bool)
    for index, start in enumerate(planted.starts):
        forbidden[start + 100 : start + 1600] = True
        forbidden[start : start + 16] = index < 24
    words = [decode(window) for window in terrain.negatives(factor, 16, 0, 3000, np.random.default_rng(0))]
    places = [max(planted.text.find(word), planted.text.find(h.revcomp(word))) for word in words]
    assert len(set(places)) == 3000
    assert not any(forbidden[at : at + 16].any() for at in places)
    assert 0.4 < np.mean([word in planted.text for word in words]) < 0.6


def test_selection_keeps_the_fewest_features_with_90_percent_of_the_information():
    rng = np.random.default_rng(0)
    positive = rng.random(2000) < 0.1
    values = np.clip(rng.normal(0, 0.4, (2000, 30)) + positive[:, None] * np.linspace(0, 0.6, 30), -1, 1)
    bins = np.digitize(values, np.linspace(-1, 1, 21)[1:-1])
    expected = np.array([mutual_info_score(column, positive) for column in bins.T]) / np.log(2)
    np.testing.assert_allclose(mutual_information(values, positive), expected)
    kept = expected[select(values, positive)]
    assert kept.sum() - kept.min() < 0.9 * expected.sum() <= kept.sum()
    assert kept.min() == np.sort(expected)[-len(kept)]


def test_berg_von_hippel_weights():
    weights = published.berg_von_hippel(np.array([[0], [0], [0], [1]])).weights[0]
    np.testing.assert_allclose(weights, np.log2(np.array([3.5, 1.5, 0.5, 0.5]) / 3.5), atol=5e-4)


@pytest.mark.parametrize("method", ["profile", "svmr-pmm-fs"])
def test_a_model_is_the_same_file_whatever_the_threads(planted, method, tmp_path):
    for threads in (1, 3):
        path = tmp_path / f"{threads}.model"
        sitesmith.train_sites(
            planted.sites, planted.genome, method=method, runs=2, threads=threads, output=path, **QUICK
        )
    assert (tmp_path / "1.model").read_bytes() == path.read_bytes()


def test_finished_models_are_kept_until_an_input_changes(planted, tmp_path):
    def written(**options):
        sitesmith.train_sites(planted.sites, planted.genome, method="bvh", output=tmp_path, **options)
        return (tmp_path / "Tfx.model").stat().st_mtime_ns

    assert written() == written() != written(seed=1)


def test_sites_by_sequence_get_their_flanks_from_the_genome(planted, caplog):
    words = [planted.text[start - 4 : start + 20] for start in planted.starts[:5]]
    [factor], *_ = read_inputs([h.revcomp(words[0]), *words[1:], "G" * 24, "ACGTA", "ACG"], planted.genome)
    assert factor.positions.tolist() == [*(planted.starts[:5] - 4), -1, -1]
    assert decode(factor.windows(30)[0]) == h.revcomp(planted.text[planted.starts[0] - 7 :][:30])
    assert "more than once in the genome, and so without flanks: 1 site" in caplog.text
    assert "dropped 1 site of fewer than 4 bases: 8" in caplog.text


def test_missing_flanks_do_not_give_sites_away():
    rng = np.random.default_rng(0)
    [model] = sitesmith.train_sites([h.dna(rng, 12) for _ in range(30)], method="svm-pmm", **QUICK)
    assert model.summary["runs"][0]["f"] < 0.35


def test_too_few_sites_for_the_folds_uses_fixed_parameters_and_says_so(planted):
    [model] = sitesmith.train_sites(planted.sites, planted.genome, method="svmr-pmm-fs", folds=30, **QUICK)
    assert "fixed" in model.summary["notes"][0]
    assert sitesmith.scan(model, planted.genome, top=40).start.isin(planted.starts).sum() >= 37


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("chrom\tstart\tend\tsequence\n" + "chr\t0\t8\tAAAAAAAA\n" * 3, "disagree with it. Use the assembly"),
        ("1\t0\t10\n", r"names 1, but .* holds chr\. .* --chrom-alias 1=chr"),
        ("chr\t999990\t1000000\n", "past the end"),
        ("chr\t0\t10\tA\nchr\t0\t10\tA\nchr\t20\t30\tA\n", r"needs 3 distinct sites .* \(2\)"),
    ],
)
def test_sites_that_do_not_fit_stop_before_any_output(planted, write, tmp_path, rows, message):
    with pytest.raises(sitesmith.InputError, match=message):
        sitesmith.train_sites(write("s.tsv", rows), planted.genome, output=tmp_path / "models")
    assert not (tmp_path / "models").exists()


def test_factor_names_are_harmless_as_file_names(planted, write, tmp_path):
    rows = planted.sites.read_text()
    sites = write("s.bed", rows.replace("Tfx", "../a/b") + rows.replace("Tfx", "../a:b"))
    sitesmith.train_sites(sites, planted.genome, method="bvh", output=tmp_path / "models")
    assert {model.name for model in sitesmith.load_all(tmp_path / "models")} == {"../a/b", "../a:b"}
