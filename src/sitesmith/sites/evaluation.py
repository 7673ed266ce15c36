"""`evaluate_sites`: cross-validate methods, or test saved models, factor by factor."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sitesmith import __version__
from sitesmith.errors import InputError, listing, require_choice
from sitesmith.io.files import PathLike, as_list
from sitesmith.io.genome import SPACER
from sitesmith.io.results import format_of, write_frame
from sitesmith.models.form import end_to_end
from sitesmith.models.model import Model
from sitesmith.models.store import load_all
from sitesmith.parallel import Workers, start_workers
from sitesmith.progress import progress
from sitesmith.scanning.genes import GeneMap
from sitesmith.scanning.known import KnownSites
from sitesmith.sites import protocols
from sitesmith.sites.diagnostics import Diagnostics, diagnose
from sitesmith.sites.factor import Factor
from sitesmith.sites.inputs import Inputs, read_inputs
from sitesmith.sites.methods import DEFAULT_METHOD, METHODS, tables_for
from sitesmith.sites.recipe import Settings
from sitesmith.sites.terrain import Terrain

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_COLUMNS = {*protocols.MEASURES, "seconds"}


def evaluate_sites(
    sites: Any,
    genome: Any = None,
    *,
    annotation: PathLike | None = None,
    tf: Any = None,
    method: Any = None,
    model: Any = None,
    protocol: str = "nested",
    recovery: bool = True,
    diagnostics: bool = False,
    min_sites: int = 3,
    tables: Any = None,
    runs: int = 1,
    folds: int = 3,
    negatives: Any = None,
    negative_count: int = 10_000,
    width: int | None = None,
    symmetry: str = "auto",
    chrom_alias: Any = None,
    output: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    ray: str | None = None,
) -> "pd.DataFrame":
    """One row of measures for each factor and method. The options are those of `sitesmith evaluate sites`.

    With `output`, finished rows are kept beside it until the table is written, so a run that is cut short resumes.
    `diagnostics` keeps what `plot_evaluation` needs for its plots of single models.
    """
    import pandas as pd

    format_of(output)
    require_choice("--protocol", protocol, ("nested", "paper"))
    models = load_all(model) if as_list(model) else []
    names = [name.lower() for name in as_list(method)] or ([] if models else [DEFAULT_METHOD, "pwm"])
    common = Settings(DEFAULT_METHOD, (), runs, folds, negative_count, width, symmetry, seed=seed)
    methods = [replace(common, method=name, tables=tables_for(name, tables)) for name in dict.fromkeys(names)]
    inputs = read_inputs(sites, genome, annotation, tf, negatives, chrom_alias, seed)
    factors = [factor for factor in inputs.factors if len(factor) >= min_sites]
    if not factors:
        raise InputError(f"No factor has {min_sites} sites. Lower --min-sites.")

    rows = _test_models(models, inputs._replace(factors=factors), common)
    tasks = [(factor, settings, protocol, recovery, diagnostics) for factor in factors for settings in methods]
    folder = None if output is None else Path(f"{output}.tasks")
    details: list[Diagnostics] = []
    with start_workers(threads, ray) as workers:
        shared = inputs.terrain, inputs.genes, __version__
        results = workers.map_saved(_measure, tasks, *shared, folder=folder, nested=True)
        for (factor, settings, *_), measures in zip(tasks, progress(results, len(tasks), "Evaluating"), strict=True):
            rows.append(
                _row(factor, settings.method, {name: float(measures.pop(name)) for name in _COLUMNS & measures.keys()})
            )
            details += [Diagnostics(factor.name, settings.method, measures)] if measures else []
    frame = pd.DataFrame(rows, columns=["name", "method", "sites", *protocols.MEASURES, "seconds"])
    if len(unmeasured := frame.name[frame.average_precision.isna()].unique()):
        log.warning(f"Too few separate loci to cross-validate {listing(unmeasured)}; their rows are empty.")
    if len(unranked := frame.name[frame.recovery.isna() & frame.average_precision.notna()].unique()) and recovery:
        log.info(f"No recovery for {listing(unranked)}: it needs short, non-coding sites in a genome of up to 16 Mb.")
    if folder is not None:
        write_frame(frame, output)
        shutil.rmtree(folder, ignore_errors=True)
    if details:
        frame.attrs["diagnostics"] = details
    return frame


def _row(factor: Factor, method: str, measures: dict[str, float]) -> dict[str, Any]:
    return {"name": factor.name, "method": method, "sites": len(factor)} | measures


def _measure(
    task: tuple[Factor, Settings, str, bool, bool],
    terrain: Terrain,
    genes: GeneMap | None,
    _: str,
    workers: Workers,
) -> dict[str, np.ndarray]:
    factor, settings, protocol, with_recovery, with_diagnostics = task
    if protocol == "nested" or METHODS[settings.method].slack is not None:
        measures, model = protocols.nested(factor, terrain, genes, settings, workers)
    else:
        measures, model = protocols.paper(factor, terrain, genes, settings, workers)
        if with_recovery:  # which is defined only on held-out loci
            held_out, _last = protocols.nested(factor, terrain, genes, replace(settings, runs=1), workers)
            measures |= {name: value for name, value in held_out.items() if name.startswith("recovery")}
    arrays = diagnose(model, factor, terrain) if with_diagnostics and model else {}
    return arrays | {name: np.array(value) for name, value in measures.items()}


def _trained_on(model: Model, factor: Factor) -> int:
    return int(KnownSites(model).marks(*end_to_end(factor.windows(model.width + 2 * SPACER), SPACER)).sum())


def _test_models(models: list[Model], inputs: Inputs, settings: Settings) -> list[dict[str, Any]]:
    """Each model on the factor of its own name; if there is only one factor, or one model, on all that there are."""
    rows = []
    for model in models:
        names = {model.name.casefold(), str(model.summary.get("alternative_name")).casefold()}
        own = [factor for factor in inputs.factors if factor.name.casefold() in names]
        if not own and len(inputs.factors) > 1 and len(models) > 1:
            log.warning(f"No sites are named {model.name}, so it is not tested. Choose its factor with --tf.")
            continue
        for factor in own or inputs.factors:
            if model.sites is not None and (seen := _trained_on(model, factor)):
                log.warning(f"{model.name} was trained on {seen} of these {len(factor)} sites, which flatters it.")
            decoys = inputs.terrain.decoys(factor, settings.negative_count, settings.rng(factor, "decoys"))
            measures = protocols.saved_model(model, factor, decoys, inputs.terrain, inputs.genes)
            rows.append(_row(factor, f"model:{model.name}", measures))
    if models and not rows:
        raise InputError("No model has the name of a factor in the sites. Choose one factor with --tf.")
    return rows
