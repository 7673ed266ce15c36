"""What training says about a model when it ends."""

import logging
from typing import Any

import numpy as np

from sitesmith.errors import counted
from sitesmith.models.model import Model

log = logging.getLogger(__name__)

_MOST_RANKS_SHOWN = 20


def report(model: Model) -> None:
    summary = model.summary
    shape = f"{model.width} bases wide" + (", a palindrome" if summary.get("palindrome") else "")
    parts = [f"{model.name}: {model.method} on {counted(summary['sites'], 'site')}, {shape}"]
    if "consensus" in summary:
        parts.append(f"consensus {summary['consensus']}")
    if f := [run["f"] for run in summary.get("runs", []) if "f" in run]:
        parts.append(f"F {np.mean(f):.2f} at the best parameters, which flatters it (`sitesmith evaluate` does not)")
    log.info("; ".join([*parts, *summary.get("notes", [])]) + ".")
    if "peaks" in summary:
        _report_peaks(summary["peaks"])
    if trust := summary.get("trust"):
        if "peaks" not in summary:
            _report_ranks(trust)
        found = "the sites found" if "peaks" in summary else "left-out sites"
        log.info(
            f"  Suggested cutoff: score > {trust['cutoff']:.1f} (`scan --decision`). It recalls {trust['recall']:.0%} "
            f"of {found}, with about {trust['chance_hits']:,} chance hits."
        )
        if trust["loci"] == 1:
            log.warning(
                f"Warning: all sites of {model.name} are one locus or one sequence, so those ranks say nothing, and it "
                "may be no better than chance. Add sites from other loci."
            )
        elif not trust["better_than_chance"]:
            log.warning(
                f"Warning: {model.name} is no better than chance at finding sites that it was not trained on. Do not "
                "rely on its hits; add sites from other loci, or check that these belong to one factor."
            )


def _report_ranks(trust: dict[str, Any]) -> None:
    where = f"the genome's {trust['positions']:,}" if trust["in_genome"] else f"{trust['positions']:,} random"
    ranks = sorted(site["rank"] for site in trust["left_out"])
    spread = "; ".join(f"{rank:,}" for rank in ranks)
    if len(ranks) > _MOST_RANKS_SHOWN:
        spread = "; ".join(
            f"{np.mean(np.less_equal(ranks, top)):.0%} in the top {top:,}" for top in (100, 1000, 10_000)
        )
    log.info(f"  Left-out sites rank, among {where} positions: {spread} (median {trust['median_rank']:,}).")


def _report_peaks(peaks: dict[str, Any]) -> None:
    some = f"the strongest {peaks['used']:,} of " if peaks["used"] < peaks["given"] else ""
    cut = (
        f", {peaks['cut']:,} of them cut to {peaks['window']} bases around the {peaks['anchor']}"
        if peaks["cut"]
        else ""
    )
    repeats = (
        f"; {peaks['repeats']:.0%} of their bases are repeats, and were passed over" if peaks["repeats"] > 0.005 else ""
    )
    log.info(f"  Searched {some}{peaks['given']:,} sequences{cut}, against {peaks['negatives']}{repeats}.")
    if peaks["better_than_chance"]:  # a search finds some likeness in most of any sequences
        distance = f"a median of {peaks['median_distance']:.0f} bases from the {peaks['anchor']}"
        log.info(f"  {peaks['share']:.0%} hold the site, {distance}.")
    log.info(f"  Held-out sequences against negatives: ROC AUC {peaks['held_out_roc_auc']:.2f}.")
