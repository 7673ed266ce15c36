"""`validate`: how well hits agree with regions that an experiment found bound."""

import logging
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

from sitesmith.errors import InputError, listing
from sitesmith.io.genome import Genome
from sitesmith.io.hit_reader import read_hits
from sitesmith.io.sites import read_sites

log = logging.getLogger(__name__)

_DRAWS = 10


class Regions:
    """Regions on a genome's tape. A hit is inside one if its centre is."""

    def __init__(self, starts: np.ndarray, ends: np.ndarray, genome_size: int) -> None:
        self._starts, self._ends = np.unique(np.column_stack([starts, ends]), axis=0).T
        self._reach = np.maximum.accumulate(self._ends)
        covered = self._reach - np.maximum(self._starts, np.append(0, self._reach[:-1]))
        self._share = min(1.0, covered.clip(0).sum() / genome_size)

    def measure(self, centres: np.ndarray) -> dict[str, float]:
        centres = np.sort(centres)
        inside = int((centres < np.append(0, self._reach)[self._starts.searchsorted(centres, side="right")]).sum())
        found = int((centres.searchsorted(self._ends) > centres.searchsorted(self._starts)).sum())
        precision = inside / len(centres) if len(centres) else np.nan
        return {
            "hits": len(centres),
            "hits_in_regions": inside,
            "precision": precision,
            "regions": len(self._starts),
            "regions_with_hit": found,
            "recall": found / len(self._starts),
            "expected_precision": self._share,
            "enrichment": precision / self._share,
            "pvalue": float(binom.sf(inside - 1, len(centres), self._share)),
        }


def validate(
    hits: Any, regions: Any, genome: Any, *, skip_known: bool = False, chrom_alias: Any = None
) -> pd.DataFrame:
    """A row for each model's hits (`consensus` 0), and one for those that at least 1, 2, ... of its runs call."""
    return pd.DataFrame(
        {"model": name, "consensus": level} | own.measure(centres[calls.sum(axis=1) >= level])
        for name, own, centres, calls in _by_model(hits, regions, genome, skip_known, chrom_alias)
        for level in range(calls.shape[1] + 1)
    )


def bootstrap_consensus(
    hits: Any, regions: Any, genome: Any, *, skip_known: bool = False, chrom_alias: Any = None, seed: int = 0
) -> pd.DataFrame:
    """For each n, the hits that all of n runs call, over ten draws of runs with replacement."""
    rng, rows = np.random.default_rng(seed), []
    for name, own, centres, calls in _by_model(hits, regions, genome, skip_known, chrom_alias):
        for count in range(1, calls.shape[1] + 1):
            draws = rng.integers(calls.shape[1], size=(_DRAWS, count))
            measured = pd.DataFrame(own.measure(centres[calls[:, runs].all(axis=1)]) for runs in draws)
            spread = measured[["precision", "hits"]]
            rows.append({"model": name, "runs": count, **spread.mean(), **spread.std().add_suffix("_sd")})
    if not rows:
        raise InputError("The bootstrap needs the `calls` column: train with --runs 20, and scan to Parquet or TSV.")
    return pd.DataFrame(rows)


def _by_model(
    source: Any, region_source: Any, genome: Any, skip_known: bool, aliases: Any
) -> Iterator[tuple[str, Regions, np.ndarray, np.ndarray]]:
    genome, (hits, models) = Genome.of(genome), read_hits(source)
    sites = read_sites(region_source)
    if bare := next((site for site in sites if site.start is None), None):
        raise InputError(f"{bare.origin}: a region needs coordinates. Give BED, narrowPeak, GFF or a table.")
    regions = pd.DataFrame(
        [(s.chrom, s.start, s.end, s.factor.casefold()) for s in sites], columns=["chrom", "start", "end", "factor"]
    )
    regions = _on_tape(regions, sites[0].source, genome, aliases)
    hits = _on_tape(hits, "the hits" if isinstance(source, pd.DataFrame) else source, genome, aliases)
    if skip_known and "known" not in hits:
        raise InputError("--skip-known needs the `known` column: scan with a trained model, to TSV, Parquet or GFF3.")
    if skip_known:
        hits = hits[~hits.known]
    factors, by_model = set(regions.factor), dict(list(hits.groupby("model")))
    # Regions of several factors serve the models of those names; if none matches, the names are just labels.
    by_name = len(factors) > 1 and any(name.casefold() in factors for name in models)
    if by_name and (unmatched := [name for name in models if name.casefold() not in factors]):
        log.warning(f"No regions are named {listing(unmatched)}; those hits are left out.")
    for name in models:
        own = regions[regions.factor == name.casefold()] if by_name else regions
        found = by_model.get(name, hits[:0])
        marks = "".join(found.calls).encode() if "calls" in found else b""
        calls = (np.frombuffer(marks, np.uint8) == ord("y")).reshape(len(found), len(marks) // max(len(found), 1))
        if len(own):
            spans = own.start.to_numpy(), own.end.to_numpy()
            yield name, Regions(*spans, int(genome.lengths.sum())), found.centre.to_numpy(), calls


def _on_tape(frame: pd.DataFrame, source: object, genome: Genome, aliases: Any) -> pd.DataFrame:
    names = [None if pd.isna(name) else name for name in frame.chrom]
    records = genome.match_names(dict.fromkeys(names), source, aliases)
    record = np.array([records.get(name, -1) for name in names], int)
    frame, record = frame[record >= 0], record[record >= 0]
    if (beyond := frame.start >= genome.lengths[record]).any():
        raise InputError(
            f"{source}: position {frame.start[beyond].iloc[0]:,} lies past the end of its sequence in {genome.source}. "
            "Hits, regions and genome must be of one assembly."
        )
    origins, lengths = genome.starts[record], genome.lengths[record]
    centres = origins + (frame.start + frame.end) // 2 % lengths
    return frame.assign(start=origins + frame.start, end=origins + np.minimum(frame.end, lengths), centre=centres)
