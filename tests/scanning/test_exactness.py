"""Every shortcut gives the hits of the plain computation."""

import helpers as h
import MOODS.scan
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sitesmith
from sitesmith.alphabet import encode
from sitesmith.models.form import known_windows

seeds = st.integers(0, 10_000)
chunk_sizes = st.sampled_from([1, 3, 17, 1000])


def records(rng, length=150):
    broken = h.dna(rng, length // 3) + "N" + h.dna(rng, 12) + "NNN" + "A" * 20 + h.dna(rng, length // 3)
    return {"a": h.dna(rng, length), "short": h.dna(rng, 3), "broken": broken}


def both_strands(*arguments, **options):
    return sitesmith.scan(*arguments, format="fimo", overlaps="all", background="uniform", threads=1, **options)


@given(
    seeds, chunk_sizes, st.sampled_from([0, 0.1]), st.sampled_from([0, 0.6, 0.85, 1]), st.sampled_from([1, 2, 5, 11])
)
def test_pwms(seed, chunk_size, pseudocount, relative_score, count):
    rng = np.random.default_rng(seed)
    models = [h.random_pwm(rng, rng.integers(1, 31), pseudocount, f"m{index}") for index in range(count)]
    genome = records(rng) | {"best": "".join("ACGT"[base] for m in models for base in m.form.weights.argmax(axis=1))}
    hits = both_strands(models, genome, relative_score=relative_score, chunk_size=chunk_size)
    for model in models:
        weights = model.form.weights
        best, worst = weights.max(axis=1).sum(), np.where(np.isinf(weights), np.inf, weights).min(axis=1).sum()
        floor = best - (1 - relative_score) * (best - worst)
        expected = {place: runs[0] for place, runs in h.plain_windows(model.form, genome).items() if runs[0] >= floor}
        assert expected
        assert h.by_place(hits[hits.model == model.name]) == expected
    assert len(hits.drop_duplicates(["model", "chrom", "start", "strand"])) == len(hits)


FORMS = {
    "linear": h.random_linear,
    "linear with margins": lambda rng: h.random_linear(rng, ks=(1, 2, 4), margin=9),
    "smooth rbf": h.random_rbf,
    "sharp rbf": lambda rng: h.random_rbf(rng, ks=(1, 5), gammas=(0.6, 0.2)),
    "rbf of long k-mers only": lambda rng: h.random_rbf(rng, ks=(6,), gammas=(0.02,), vectors=70),
}


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=4)
@given(seeds, st.sampled_from([5, 1000]))
def test_other_forms(form, seed, chunk_size):
    rng = np.random.default_rng(seed)
    model, genome = FORMS[form](rng), records(rng)
    plain = h.plain_windows(model.form, genome)
    means = {place: runs.mean() for place, runs in plain.items()}
    close = {"abs": 2e-4}

    top = both_strands(model, genome, top=12, chunk_size=chunk_size)
    assert top.score.tolist() == pytest.approx(sorted(means.values(), reverse=True)[:12], **close)
    called = both_strands(model, genome, decision=True, chunk_size=chunk_size)
    assert h.by_place(called) == pytest.approx({place: mean for place, mean in means.items() if mean > 0}, **close)
    for votes in range(1, len(model.form.biases) + 1):
        agreed = both_strands(model, genome, decision=True, consensus=votes, chunk_size=chunk_size)
        assert set(h.by_place(agreed)) == {place for place, runs in plain.items() if (runs > 0).sum() >= votes}

    predicted = model.predict(genome).set_index("id").score
    for name in ("a", "broken"):
        assert predicted[name] == pytest.approx(max(v for place, v in means.items() if place[0] == name), **close)
    assert np.isnan(predicted["short"])


@pytest.mark.parametrize("gammas", [(0.001,), (0.01, 0.03), (0.1,), (0.5, 0.002)])
def test_rbf_bounds_drop_many_windows_and_never_a_hit(gammas):
    rng = np.random.default_rng(0)
    scorer, codes = h.random_rbf(rng, 12, gammas=gammas, vectors=400).form.scorer(), encode(h.dna(rng, 40_000))
    starts = known_windows(codes, 0, len(codes), 12)
    full = scorer.scores(codes, starts)
    for floor in [*np.quantile(full, [0.5, 0.99]), full.max()]:
        screened = scorer.scores(codes, starts, floor)
        assert np.array_equal(screened[full >= floor], full[full >= floor])
        assert (screened[full < floor] < floor).all()
    assert np.isinf(screened).mean() > 0.9


def test_pwm_hits_are_those_of_moods():
    rng = np.random.default_rng(0)
    models, text = [h.random_pwm(rng, width, name=f"w{width}") for width in range(8, 30)], h.dna(rng, 200_000)
    hits = both_strands(models, {"chr": text})
    for model in models:
        own, weights = hits[hits.model == model.name], model.form.weights
        matrices = [weights.T.tolist(), weights[::-1, ::-1].T.tolist()]
        found = MOODS.scan.scan_dna(text, matrices, h.UNIFORM.tolist(), [own.score.min() - 1e-4] * 2, 7)
        expected = {("chr", hit.pos, sign): hit.score for sign, some in zip("+-", found, strict=True) for hit in some}
        assert h.by_place(own) == pytest.approx(expected)


@given(seeds, chunk_sizes)
def test_best_of_overlapping_windows(seed, chunk_size):
    rng = np.random.default_rng(seed)
    model, genome = h.random_pwm(rng, rng.integers(4, 10)), records(rng)
    passing = h.by_place(both_strands(model, genome, pvalue=0.2))
    order = {place: (score, -place[1], place[2] == "+") for place, score in passing.items()}

    def beaten(place):
        rivals = [p for p in passing if p[0] == place[0] and model.width - abs(p[1] - place[1]) > model.width / 2]
        return any(order[rival] > order[place] for rival in rivals)

    hits = sitesmith.scan(model, genome, pvalue=0.2, overlaps="best", background="uniform", chunk_size=chunk_size)
    assert set(h.by_place(hits)) == {place for place in passing if not beaten(place)}


@given(seeds, chunk_sizes)
def test_a_circular_record_gives_the_same_sites_wherever_it_is_cut(seed, chunk_size):
    rng = np.random.default_rng(seed)
    model, ring, cut = h.random_pwm(rng, 7), h.dna(rng, 60) + "N" + h.dna(rng, 30), int(rng.integers(1, 90))
    first, second = (
        both_strands(model, {"ring [topology=circular]": text}, pvalue=0.05, chunk_size=chunk_size)
        for text in (ring, ring[cut:] + ring[:cut])
    )
    second["start"] = (second.start + cut) % len(ring)
    assert h.by_place(first, "qvalue") == h.by_place(second, "qvalue")
    assert len(first) == sum(
        run[0] >= first.score.min() for (_, s, _), run in h.plain_windows(model.form, {"r": ring * 2}).items() if s < 91
    )
