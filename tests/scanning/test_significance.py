from dataclasses import replace

import helpers as h
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

import sitesmith
from sitesmith.models.additive import Linear
from sitesmith.models.features import Features
from sitesmith.models.form import known_windows
from sitesmith.parallel import SERIAL
from sitesmith.scanning.exact_null import ExactNull
from sitesmith.scanning.sampled_null import SampledNull
from sitesmith.tables.table import LETTERS


def composition(gc):
    return np.array([1 - gc, gc, gc, 1 - gc]) / 2


@given(st.integers(0, 10_000), st.integers(1, 7), st.sampled_from([0, 0.1]), st.floats(0.1, 0.9), st.floats(-5, 0))
def test_pwm_pvalues_and_thresholds_are_those_of_enumeration(seed, width, pseudocount, gc, log_pvalue):
    pwm = h.random_pwm(np.random.default_rng(seed), width, pseudocount).form
    scores, chances = h.enumerate_words(pwm.weights, composition(gc))
    levels, which = np.unique(-scores[np.isfinite(scores)], return_inverse=True)
    expected = np.bincount(which, chances[np.isfinite(scores)]).cumsum()
    null = ExactNull(pwm, composition(gc))
    np.testing.assert_allclose(null.pvalues(null.levels(-levels)), expected, rtol=1e-9)
    assert np.array_equal(-levels >= null.threshold(10**log_pvalue), expected <= 10**log_pvalue * (1 + 1e-12))


@pytest.mark.parametrize("gc", [0.25, 0.5, 0.72])
def test_sampled_pvalues_follow_exact_ones_to_1e_9(gc):
    pwm = h.random_pwm(np.random.default_rng(0), 24).form
    same = Linear(Features.unscaled([LETTERS], 24), pwm.weights.reshape(1, -1), np.zeros(1), np.zeros(1))
    exact, sampled = ExactNull(pwm, composition(gc)), SampledNull(same, same.scorer(), composition(gc), 0, SERIAL)
    scores = np.array([exact.threshold(10.0**-power) for power in range(1, 10)])
    ratios = sampled.pvalues(sampled.levels(scores)) / exact.pvalues(exact.levels(scores))
    assert np.abs(np.log2(ratios[:6])).max() < 0.6
    assert np.abs(np.log2(ratios)).max() < 1


@pytest.mark.parametrize(("make", "gc"), [(h.random_linear, 0.65), (h.random_rbf, 0.4)])
def test_sampled_pvalues_are_within_a_factor_of_two_on_random_dna(make, gc):
    rng = np.random.default_rng(0)
    form = make(rng, 12).form
    scorer = form.scorer()
    null = SampledNull(form, scorer, composition(gc), 0, SERIAL)
    pvalues, counts, windows = np.array([1e-4, 1e-5, 1e-6]), np.zeros(3), 0
    thresholds = np.array([null.threshold(pvalue) for pvalue in pvalues])
    for _ in range(40):
        codes = composition(gc).cumsum().searchsorted(rng.random(1 << 20)).astype(np.uint8)
        scores = scorer.scores(codes, known_windows(codes, 3, len(codes) - 20, 12), thresholds[0])
        counts += (scores[scores >= thresholds[0], None] >= thresholds).sum(axis=0)
        windows += len(scores)
    assert np.abs(np.log2(counts / windows / pvalues)).max() < 1


def test_a_model_that_scores_everything_alike_has_no_hits():
    model = h.random_linear(np.random.default_rng(0))
    flat = replace(model, form=replace(model.form, weights=0 * model.form.weights))
    assert sitesmith.scan(flat, "ACGT" * 100).empty


def test_qvalues_are_benjamini_hochberg_over_every_window_and_strand():
    rng = np.random.default_rng(0)
    models = [h.random_pwm(rng, 8, name="a"), h.random_pwm(rng, 11, name="b")]
    best = "".join("ACGT"[base] for base in models[0].form.weights.argmax(axis=1))
    genome = {"x": h.dna(rng, 2000) + "N" + (best + "CA") * 30, "y": h.dna(rng, 500)}
    everything = sitesmith.scan(models, genome, pvalue=1, format="fimo", chunk_size=300)
    assert (everything.model == "a").sum() == 2 * (1993 + 293 + 493)
    for _, own in everything.groupby("model"):
        np.testing.assert_allclose(own.qvalue, false_discovery_control(own.pvalue))
    strict = sitesmith.scan(models, genome, pvalue=1e-3).merge(everything, on=["model", "chrom", "start", "strand"])
    assert (strict.qvalue_x >= strict.qvalue_y - 1e-12).all()
    assert strict.qvalue_x.min() == pytest.approx(strict.qvalue_y.min())
