import helpers as h
import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp

import sitesmith
from sitesmith.sites.inputs import read_inputs
from sitesmith.sites.profile.estimate import SLACK, align, estimate
from sitesmith.sites.recipe import Settings
from sitesmith.sites.scoring import site_scores


def bed(starts, length, **columns):
    return pd.DataFrame({"chrom": "chr", "start": starts, "end": np.add(starts, length), **columns})


def found(model, planted):
    """How many of the 16 sites that training never saw are among the 40 best hits."""
    hits = sitesmith.scan(model, planted.genome, top=40)
    return sum((((hits.start + hits.end) / 2 - start - 8).abs() <= 5).any() for start in planted.starts[24:])


@pytest.mark.parametrize("method", ["profile", "pwm"])
def test_sites_are_turned_and_shifted_to_agree(planted, method):
    shifted = planted.starts[:24] + np.random.default_rng(0).integers(-1, 2, 24)
    [model] = sitesmith.train_sites(bed(shifted, 16), planted.genome, method=method)
    assert not model.summary["palindrome"]
    assert found(model, planted) >= 15


def test_three_sites_without_a_genome(planted):
    rng = np.random.default_rng(0)
    [model] = sitesmith.train_sites([h.mutated(rng, h.SITE) for _ in range(3)])
    assert found(model, planted) >= 14


@pytest.mark.parametrize("middle", ["", "N"])
def test_a_palindrome_is_noticed_and_scores_alike_on_both_strands(middle):
    rng = np.random.default_rng(0)
    sites = [h.mutated(rng, f"ATGTGACC{h.dna(rng, len(middle))}GGTCACAT", 0.25) for _ in range(20)]
    [chosen], [forced], [refused] = (sitesmith.train_sites(sites, symmetry=s) for s in ("auto", "palindrome", "none"))
    assert chosen.summary["palindrome"]
    assert not refused.summary["palindrome"]
    hits = sitesmith.scan(forced, h.dna(rng, 20) + sites[0] + h.dna(rng, 20), top=2, format="fimo")
    assert hits.start[0] == hits.start[1]
    assert hits.score[0] == pytest.approx(hits.score[1], abs=0.7)


def test_width_and_tables_override(planted):
    [model] = sitesmith.train_sites(planted.sites, planted.genome, width=11, tables=["step", "groove"])
    assert model.width == 11
    assert model.form.features.counts()["step"] > 0
    assert found(model, planted) >= 11


def test_the_alignment_likelihood_is_the_plain_leave_one_out_sum(planted):
    [factor], terrain, _ = read_inputs(planted.sites, planted.genome)
    alignment, background = align(factor, 16, terrain.background, True), terrain.background
    windows = np.lib.stride_tricks.sliding_window_view(alignment.codes, 22, axis=1)
    one_hot = np.eye(4)[np.stack([windows, 3 - windows[..., ::-1]], axis=1)]
    own = np.einsum("nsp,nspcb->ncb", alignment.posterior, one_hot)
    others = own.sum(axis=0) - own
    padded = others + 0.8 * others[:, ::-1, ::-1] + 4 * background
    odds = np.log(padded / padded.sum(axis=2, keepdims=True) / background) * alignment.column_weights[:, None]
    scores = np.einsum("nspcb,ncb->nsp", one_hot, odds) + alignment.log_prior
    assert alignment.log_likelihood() == pytest.approx(logsumexp(scores, axis=(1, 2)).sum(), abs=0.05)


def test_left_out_ranks_are_those_of_a_full_scan(planted):
    sites = bed(planted.starts[:6], 16, strand=planted.strands[:6])
    [model], ([factor], terrain, _) = sitesmith.train_sites(sites, planted.genome), read_inputs(sites, planted.genome)
    for index, left_out in enumerate(model.summary["trust"]["left_out"]):
        form = estimate(factor.subset(np.arange(6) != index), terrain, Settings("profile", ())).form
        own = site_scores(form, form.scorer(), factor, SLACK)[index]
        hits = sitesmith.scan(sitesmith.Model("m", "sites", "profile", form), planted.genome, top=500, overlaps="all")
        others = hits[np.abs(hits.start.to_numpy()[:, None] - planted.starts[:6]).min(axis=1) > 10]
        assert left_out["rank"] == pytest.approx(1 + (others.score >= own).sum(), abs=1)
    assert model.summary["trust"]["better_than_chance"]


def test_the_suggested_cutoff_is_the_models_decision(planted):
    [model] = sitesmith.train_sites(planted.sites, planted.genome)
    hits, trust = sitesmith.scan(model, planted.genome, decision=True), model.summary["trust"]
    assert hits.score.min() > trust["cutoff"]
    assert (~hits.known).sum() == pytest.approx(trust["chance_hits"], rel=0.2, abs=2)
    assert trust["recall"] > 0.85


@pytest.mark.parametrize(("count", "length"), [(5, 16), (12, 20), (60, 12), (40, 150)])
def test_random_places_get_the_warning(planted, count, length, caplog):
    starts = np.random.default_rng(count).choice(np.arange(1500, 119_000, 1000), count, replace=False)
    sitesmith.train_sites(bed(starts, length), planted.genome)
    assert "no better than chance" in caplog.text


@pytest.mark.parametrize("kind", ["peaks", "fragments without a genome", "footprints"])
def test_the_site_is_found_within_longer_sequences(planted, kind):
    rng = np.random.default_rng(0)
    starts = np.append(planted.starts[:24], planted.starts[:6] + 1200)  # six hold no site
    before, after = rng.integers(*((2, 18) if kind == "footprints" else (30, 130)), size=(2, 30))
    regions = bed(starts - before, before + 16 + after)
    if "without" in kind:
        [model] = sitesmith.train_sites([planted.text[row.start : row.end] for row in regions.itertuples()])
    else:
        [model] = sitesmith.train_sites(regions, planted.genome)
    assert 14 <= model.width <= 19
    assert model.summary["peaks"]["share"] == pytest.approx(0.8, abs=0.08)
    assert model.summary["trust"]["better_than_chance"]
    assert found(model, planted) >= 15


def test_further_motifs_in_gc_rich_peaks_around_summits():
    rng, words, pieces = np.random.default_rng(0), ["TGACTCAGCA", "CCACTAGATGGC"], []
    for index in range(400):
        piece = list(h.dna(rng, 1000, gc=0.65 if index % 2 else 0.4))
        if index % 4 == 1:
            piece[495:505] = h.mutated(rng, words[0], 0.03)
        if index % 8 == 1:
            piece[544:556] = h.mutated(rng, words[1], 0.1)
        pieces.append("".join(piece))
    starts = 1000 * np.arange(1, 400, 4)
    peaks = bed(starts + 100, 700, summit=starts + 500, signal=rng.random(100))
    models = sitesmith.train_sites(peaks, {"chr": "".join(pieces)}, motifs=2)
    assert [model.name for model in models] == ["sites", "sites_motif2"]
    for model, word, share, distance in zip(models, words, [1, 0.5], [0, 50], strict=True):
        assert word in model.summary["consensus"] or h.revcomp(word) in model.summary["consensus"]
        assert model.summary["peaks"]["share"] == pytest.approx(share, abs=0.12)
        assert model.summary["peaks"]["median_distance"] == pytest.approx(distance, abs=3)


def test_a_word_that_the_users_negatives_share_is_not_the_motif():
    rng = np.random.default_rng(0)
    bound = [h.dna(rng, 30 + i) + h.mutated(rng, h.SITE) + h.dna(rng, 70 - i) + "GGATCCAATTCGCGTA" for i in range(40)]
    unbound = [h.dna(rng, 116) + "GGATCCAATTCGCGTA" for _ in range(200)]
    [model] = sitesmith.train_sites(bound, negatives=unbound)
    assert "GACAGCTAGG" in model.summary["consensus"] + h.revcomp(model.summary["consensus"])


def test_fnr_peaks_as_their_callers_wrote_them(data):
    genome = data / "ecoli/genome/GCF_000005845.2_ASM584v2_genomic.fna.gz"
    files = sorted((data / "ecoli/chip/myers2013_fnr").iterdir())
    for model in sitesmith.train_sites(files, genome, chrom_alias="Chromosome=NC_000913.3"):
        assert "TTGAT" in model.summary["consensus"]
        assert model.summary["trust"]["better_than_chance"]


def test_composition_or_copies_of_one_site_are_not_a_motif(caplog):
    rng = np.random.default_rng(0)
    text = h.dna(rng, 30)
    for sites in ([h.dna(rng, 20, gc=0.3) for _ in range(40)], [text[shift : shift + 20] for shift in range(3)]):
        assert not sitesmith.train_sites(sites)[0].summary["trust"]["better_than_chance"]
    assert "one locus" in caplog.text


def test_sites_on_different_contigs_are_different_loci():
    rng = np.random.default_rng(0)
    contigs = {f"c{index}": h.dna(rng, 40) + h.mutated(rng, h.SITE) + h.dna(rng, 40) for index in range(30)}
    [model] = sitesmith.train_sites(bed([40] * 30, 16).assign(chrom=list(contigs)), contigs)
    assert model.summary["trust"]["loci"] == 30


@pytest.mark.parametrize(("count", "length", "folds"), [(4, 110, 3), (3, 16, 2)])
def test_the_fewest_sites_can_be_evaluated(planted, count, length, folds):
    sites = bed(planted.starts[:count] + 8 - length // 2, length)
    assert sitesmith.evaluate_sites(sites, planted.genome, method="profile", folds=folds).roc_auc.notna().all()
