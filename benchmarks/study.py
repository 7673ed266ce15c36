"""The published study again: six methods on the 55 factors of RegulonDB 6.3. It resumes where it stopped.

usage: study.py FOLDER [PART...]    with no parts, all of them, and then the tables of docs/study.md
"""

import sys
from pathlib import Path

import pandas as pd
from common import DATA, GENES, GENOME, NEW_GENOME, SITES, published_tables, regulondb, require_data, row

import sitesmith
from sitesmith.io.sites import read_sites
from sitesmith.parallel import start_workers
from sitesmith.sites.factor import Factor
from sitesmith.sites.methods import tables_for
from sitesmith.sites.placing import place_coordinates
from sitesmith.sites.protocols import paper
from sitesmith.sites.recipe import Settings

METHODS = ["bvh", "svm-lmm", "sitesleuth", "svm-pmm", "svm-pmm-fs", "svmr-pmm-fs"]


def parts():
    """Each part's options. The source's features are `pair`, `step`, `amino` and ORChID's cleavage."""
    imported = published_tables()
    as_published = ["pair", "step", imported[-1], "amino"]
    as_paper = {"protocol": "paper", "runs": 5, "recovery": False}
    methods = {method: {"method": method, "tables": as_published if "pmm" in method else None} for method in METHODS}
    others = {"imported": imported, "shipped": None}
    return (
        {f"paper-{name}": as_paper | options for name, options in methods.items()}
        | {f"paper-{name}": as_paper | {"method": "svmr-pmm-fs", "tables": tables} for name, tables in others.items()}
        | {f"nested-{name}": options for name, options in methods.items()}
    )


def chip(folder):
    """Fis and Lrp genome-wide. Models go by sequence, so Fis's can scan the newer assembly that its peaks are on."""
    inputs = {"Fis": (NEW_GENOME, DATA / "ecoli/chip/fis.bed"), "Lrp": (GENOME, DATA / "ecoli/chip/lrp.bed")}
    options, rows = parts(), []
    for method, runs in [*((method, 5) for method in ["profile", "pwm", *METHODS]), ("svm-pmm-fs", 20)]:
        for name, (genome, regions) in inputs.items():
            path = Path(folder, f"{name}-{method}-{runs}.parquet")
            if not path.exists():
                tables = options.get(f"paper-{method}", {}).get("tables")
                training = {"annotation": GENES, "tf": name, "method": method, "tables": tables, "runs": runs}
                sitesmith.scan(
                    sitesmith.train_sites(SITES, GENOME, **training), genome, decision=True, consensus=1, output=path
                )
            if runs == 5:
                rows.append(
                    sitesmith.validate(path, regions, genome).query("consensus in (1, 5)").assign(method=method)
                )
            else:
                print(sitesmith.bootstrap_consensus(path, regions, genome).query("runs in (1, 5, 20)").to_string())
    print(pd.concat(rows).to_string())


def repeated_rows():
    """The paper protocol once more, with a site counted once for each row of RegulonDB that lists it."""
    factors, terrain, _ = regulondb()
    sites = read_sites(SITES)
    placed = place_coordinates(sites, sitesmith.Genome(GENOME), None)
    repeated = [Factor.of(f.name, [placed[s] for s in sites if s.factor == f.name]) for f in factors if len(f) >= 5]
    for method in ("bvh", "svm-pmm-fs"):
        settings = Settings(method, tables_for(method, parts()[f"paper-{method}"]["tables"]))
        with start_workers() as workers:
            results = workers.map_nested(paper, repeated, terrain, None, settings)
            row(method, "mean F with repeated rows", sum(measures["f"] for measures, _ in results) / len(repeated))


def main(folder, *chosen):
    require_data()
    tables = {}
    for name, options in parts().items():
        path = Path(folder, f"{name}.tsv")
        if not chosen or name in chosen:
            if not path.exists():
                sitesmith.evaluate_sites(SITES, GENOME, annotation=GENES, min_sites=5, output=path, **options)
            tables[name] = pd.read_csv(path, sep="\t").assign(method=name)
            row(name, "training minutes", tables[name].seconds.sum() * (5 if "paper" in name else 3) / 60)
    if tables:
        summary = sitesmith.summarise(
            pd.concat(tables.values()), "paper-imported" if "paper-imported" in tables else None
        )
        print(summary[summary.measure.isin(["f", "average_precision", "recovery"])].round(3).to_string())
    if not chosen or "chip" in chosen:
        chip(folder)
    if not chosen or "repeats" in chosen:
        repeated_rows()


if __name__ == "__main__":
    main(*sys.argv[1:])
