"""The published study again: six methods on the 55 factors of RegulonDB 6.3. It resumes where it stopped.

usage: study.py FOLDER [PART...]    with no parts, all of them, and then the tables of docs/study.md
"""

import sys
from pathlib import Path

import pandas as pd
from common import DATA, GENES, GENOME, NEW_GENOME, SITES, published_tables, require_data, row

import sitesmith

METHODS = ["bvh", "svm-lmm", "sitesleuth", "svm-pmm", "svm-pmm-fs", "svmr-pmm-fs"]


def parts():
    """Each part's options. The source's features are `pair`, `step`, `amino` and ORChID's cleavage."""
    imported = published_tables()
    as_published = ["pair", "step", imported[-1], "amino"]
    paper = {"protocol": "paper", "runs": 5, "recovery": False}
    methods = {method: {"method": method, "tables": as_published if "pmm" in method else None} for method in METHODS}
    others = {"imported": imported, "shipped": None}
    return (
        {f"paper-{name}": paper | options for name, options in methods.items()}
        | {f"paper-{name}": paper | {"method": "svmr-pmm-fs", "tables": tables} for name, tables in others.items()}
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


if __name__ == "__main__":
    main(*sys.argv[1:])
