"""The default site method beside the aligned PWM. Finished parts are kept in FOLDER.

usage: accuracy.py FOLDER [PART...]    parts: development physics unseen chip peaks
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, GENES, GENOME, NEW_GENOME, SITES, regulondb, require_data

import sitesmith
from sitesmith.alphabet import decode
from sitesmith.io.sites import read_sites
from sitesmith.parallel import SERIAL, start_workers
from sitesmith.scanning.validation import Regions
from sitesmith.sites.inputs import read_inputs
from sitesmith.sites.profile.estimate import estimate
from sitesmith.sites.recipe import Settings
from sitesmith.sites.recovery import findable, rank_noncoding, recovery
from sitesmith.sites.training import train_factor
from sitesmith.tables.store import find_tables

NEW_GENES = DATA / "ecoli/genome/GCF_000005845.2_ASM584v2_genomic.gff.gz"
NEW_SITES = DATA / "ecoli/regulondb/14.5/TF-RISet.tsv.gz"
PEAKS = DATA / "ecoli/chip/lally2025/union_peaks.tsv.gz"
BOTH = ["profile", "pwm"]


def development():
    return sitesmith.evaluate_sites(SITES, GENOME, annotation=GENES, min_sites=5, method=BOTH, runs=4)


def recovery_with(factor, tables, terrain):
    values = []
    for seed in range(2):
        folds = factor.folds(3, np.random.default_rng(seed))
        for fold in range(3) if folds.max() == 2 else []:
            training, wanted = factor.subset(folds != fold), findable(factor.subset(folds == fold), terrain)
            form = estimate(training, terrain, Settings("profile", tables)).form
            values.append(recovery(*rank_noncoding(form, form.scorer(), terrain, training.centres), wanted))
    return pd.Series(values, dtype=float).mean()


def physics():
    """The default method on the same folds, without and with the shipped tables as further features."""
    factors, terrain, _ = regulondb()
    factors = [factor for factor in factors if len(factor) >= 5]
    sets = {"letters": [], "geometry": ["pair", "step", "groove"], "and energies": ["pair", "step", "groove", "amino"]}
    with start_workers() as workers:
        return pd.DataFrame(
            {"name": factor.name, "method": name, "recovery": value}
            for name, tables in sets.items()
            for factor, value in zip(
                factors, workers.map(recovery_with, factors, tuple(find_tables(tables)), terrain), strict=True
            )
        )


def unseen():
    """The factors of RegulonDB 14.5 that 6.3 lacks. Cra and Mlc are FruR and DgsA renamed."""
    old = {site.factor.lower() for site in read_sites(SITES)} | {"cra", "mlc"}
    names = [f.name for f in read_inputs(NEW_SITES, NEW_GENOME).factors if f.name.lower() not in old]
    return sitesmith.evaluate_sites(NEW_SITES, NEW_GENOME, annotation=NEW_GENES, tf=names, method=BOTH, runs=2)


def with_peaks():
    """Each factor of RegulonDB 14.5 that has ChIP-seq peaks, with those peaks."""
    genome = sitesmith.Genome(NEW_GENOME)
    factors, terrain, genes = read_inputs(NEW_SITES, genome, NEW_GENES)
    peaks = {f.name.lower().replace("glng", "ntrc"): f for f in read_inputs(PEAKS, genome).factors}
    return [(f, peaks[f.name.lower()]) for f in factors if f.name.lower() in peaks], genome, terrain, genes


def holds(peaks, centres):
    return (peaks.positions[:, None] <= centres) & (centres < (peaks.positions + peaks.lengths)[:, None])


def chip():
    """ChIP regions among the 100 best hits. Regions that hold a training site are left out, with their hits."""
    pairs, genome, terrain, genes = with_peaks()
    rows = []
    for factor, peaks in pairs:
        trained_on = holds(peaks, factor.centres).any(axis=1)
        if not trained_on.all():
            others = peaks.subset(~trained_on)
            regions = Regions(others.positions, others.positions + others.lengths, genome.size)
            for method in BOTH:
                models = train_factor(factor, terrain, genes, Settings(method, ()), SERIAL)
                hits = sitesmith.scan(models, genome, annotation=NEW_GENES, top=3000)
                hits["centre"] = (hits.start + hits.end) // 2
                hits = hits[~hits.known & ~holds(peaks.subset(trained_on), hits.centre.to_numpy()).any(axis=0)]
                found = {
                    by: regions.measure(hits.nlargest(100, by).centre)["regions_with_hit"]
                    for by in ("score", "priority")
                }
                rows.append(
                    {"name": factor.name, "method": method} | {f"regions_by_{by}": n for by, n in found.items()}
                )
    return pd.DataFrame(rows)


def located(pair, terrain):
    """Of the held-out peaks that hold a known site, the share whose best window lies within 10 bases of one."""
    factor, peaks = pair
    folds, found = peaks.folds(3, np.random.default_rng(0)), {"peaks": [], "pwm": []}
    for fold in range(3):
        inside = holds(peaks, factor.centres) & (folds == fold)[:, None]
        known = factor.subset(~inside.any(axis=0))
        if not inside.any() or len(known) < 3 or (folds != fold).sum() < 3:
            continue
        for name, method, training in [("peaks", "profile", peaks.subset(folds != fold)), ("pwm", "pwm", known)]:
            [model] = train_factor(training, terrain, None, Settings(method, ()), SERIAL)
            for peak in np.flatnonzero(inside.any(axis=1)):
                text = decode(peaks.codes[peaks.offsets[peak] :][: peaks.lengths[peak]])
                windows = [text[at : at + model.width] for at in range(len(text) - model.width + 1)]
                centre = peaks.positions[peak] + model.predict(windows, threads=1).score.idxmax() + model.width // 2
                found[name].append(np.abs(factor.centres - centre).min() <= 10)
    return [{"name": factor.name, "method": name, "located": np.mean(hits)} for name, hits in found.items() if hits]


def peaks():
    pairs, _, terrain, _ = with_peaks()
    with start_workers() as workers:
        return pd.DataFrame([row for rows in workers.map(located, pairs, terrain) for row in rows])


def main(folder, *chosen):
    require_data()
    Path(folder).mkdir(exist_ok=True)
    tables = {}
    for part in (development, physics, unseen, chip, peaks):
        name, path = part.__name__, Path(folder, f"{part.__name__}.tsv")
        if not path.exists() and (not chosen or name in chosen):
            part().to_csv(path, sep="\t", index=False)
        if path.exists():
            tables[name] = pd.read_csv(path, sep="\t")
    if "development" in tables:
        tables["at most 12 sites"] = tables["development"].query("sites <= 12")
    for name, table in tables.items():
        summary = sitesmith.summarise(table.drop(columns=["precision", "recall", "roc_auc"], errors="ignore"))
        print(name, summary.round(4).to_string(index=False), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
