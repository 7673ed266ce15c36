"""The physical tables against published ones: python benchmarks/physics_tables.py [FOLDER]..."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import DATA, require_data, row
from openmm import app

from sitesmith.physics.duplex import DuplexAtoms
from sitesmith.physics.geometry import PAIR_PARAMETERS, STEP_PARAMETERS
from sitesmith.physics.molecule import in_angstroms
from sitesmith.physics.sequences import other_strand
from sitesmith.tables.kmers import all_kmers
from sitesmith.tables.store import SHIPPED, find_tables


def published(name):
    return pd.read_csv(DATA / "dna" / name, sep="\t", index_col=0)


def either_strand(kmer):
    return min(kmer, other_strand(kmer))


def against_3dna():
    crystal = app.PDBxFile(str(DATA / "dna/structure/1bna.cif"))
    pairs, steps, _ = DuplexAtoms(crystal.topology).parameters(in_angstroms(crystal.positions))
    pairs -= published("structure/1bna_pairs.tsv")[list(PAIR_PARAMETERS)].to_numpy()
    steps -= published("structure/1bna_steps.tsv")[list(STEP_PARAMETERS)].to_numpy()
    row("1BNA: largest difference from 3DNA", max(abs(pairs).max(), abs(steps).max()))


def against_tables(folder):
    tables = {table.name: table for table in find_tables(folder)}
    ours = {name: pd.DataFrame(table.values, all_kmers(table.k), table.columns) for name, table in tables.items()}
    miniabc, pentamers = published("steps/miniabc_tetramer.tsv"), published("dnashape/pentamer.tsv")
    for column in STEP_PARAMETERS:
        mine, theirs = ours["step"][column][miniabc.index], miniabc[column]
        row(f"{column}: r with miniABC; our mean; its mean", mine.corr(theirs), mine.mean(), theirs.mean())

    propeller = pentamers["ProT"].groupby(lambda kmer: either_strand(kmer[1:4])).mean()
    row("propeller: r with DNAshape over 32 3-mers", ours["pair"]["propeller"].corr(propeller))
    for groove, column in ("minor", "MGW"), ("major", "MajorGW"):
        widths = ours["groove"][groove]
        at_pair = pentamers.index.to_series().map(lambda kmer, w=widths: (w[kmer[:4]] + w[kmer[1:]]) / 2)
        row(f"{groove} groove: r with DNAshape over 512 5-mers", at_pair.corr(pentamers[column]))
    # ORChID2 averages the cleavage at a tetramer's last base on either strand; the flanks are averaged out here.
    last_base = published("orchid/heptamer.tsv")["cleavage"].groupby(lambda kmer: kmer[:4]).mean()
    orchid2 = last_base.groupby(either_strand).mean()
    row("minor groove: r with ORChID2 over 136 4-mers", ours["groove"]["minor"].corr(orchid2))

    for name, table in tables.items():
        if table.standard_errors is None:
            row(f"{name}: variance in its components", table.provenance["variance_explained"])
            continue
        used, left_out = table.provenance["frames_used"], table.provenance["frames_left_out"]
        row(f"{name}: frames left out; of", left_out, used + left_out)
        for column, values, errors in zip(table.columns, table.values.T, table.standard_errors.T, strict=True):
            row(f"{column}: median standard error; spread between k-mers", np.median(errors), values.std())


if __name__ == "__main__":
    require_data()
    against_3dna()
    for folder in sys.argv[1:] or [SHIPPED]:
        print(f"\n{Path(folder).name}")
        against_tables(folder)
