"""The published study again: six methods on the 55 factors of RegulonDB 6.3. It resumes where it stopped.

usage: study.py FOLDER [PART...]    with no parts, all of them, and then the tables of docs/study.md
"""

import sys
from pathlib import Path

import pandas as pd
from common import GENES, GENOME, SITES, published_tables, require_data, row

import sitesmith

METHODS = ["bvh", "svm-lmm", "sitesleuth", "svm-pmm", "svm-pmm-fs", "svmr-pmm-fs"]


def parts():
    """Each part's options. The source's features are `pair`, `step`, `amino` and ORChID's cleavage."""
    imported = published_tables()
    as_published = ["pair", "step", imported[-1], "amino"]
    protocols = {"paper": {"protocol": "paper", "runs": 5, "recovery": False}, "nested": {"runs": 1}}
    return {
        f"{protocol}-{method}": options | {"method": method, "tables": as_published if "pmm" in method else None}
        for protocol, options in protocols.items()
        for method in METHODS
    } | {
        f"paper-{name}": protocols["paper"] | {"method": "svmr-pmm-fs", "tables": tables}
        for name, tables in [("imported", imported), ("shipped", None)]
    }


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
    summary = sitesmith.summarise(pd.concat(tables.values()))
    print(summary[summary.measure.isin(["f", "average_precision", "recovery"])].to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
