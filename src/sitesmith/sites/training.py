"""`train_sites`: known sites in, one model for each factor out."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from sitesmith import __version__
from sitesmith.errors import InputError, listing, require_range
from sitesmith.io.annotation import Gene, read_genes
from sitesmith.io.files import PathLike, safe_file_name
from sitesmith.io.genome import MAX_WIDTH, Genome
from sitesmith.models.model import Model
from sitesmith.models.store import SUFFIX, load
from sitesmith.parallel import SERIAL, Workers, start_workers
from sitesmith.progress import progress
from sitesmith.sites.factor import Factor
from sitesmith.sites.methods import DEFAULT_METHOD, METHODS, tables_for
from sitesmith.sites.placing import read_factors
from sitesmith.sites.recipe import Settings
from sitesmith.sites.terrain import Terrain

log = logging.getLogger(__name__)

MAX_RUNS = 32


def train_sites(
    sites: Any,
    genome: Any = None,
    *,
    annotation: PathLike | None = None,
    tf: Any = None,
    method: str = DEFAULT_METHOD,
    tables: Any = None,
    runs: int = 1,
    folds: int = 3,
    negatives: int = 10_000,
    width: int | None = None,
    chrom_alias: Any = None,
    output: PathLike | None = None,
    seed: int = 0,
    threads: int | None = None,
    ray: str | None = None,
) -> list[Model]:
    """Train a model for each factor in `sites`: files, a DataFrame or a list of sequences.

    The options are those of `sitesmith train sites`. With `output`, each model is saved as soon as it is done, and one
    that is already there from the same inputs is kept.
    """
    require_range("--runs", runs, 1, MAX_RUNS)
    require_range("--folds", folds, 2, 100)
    require_range("--negatives", negatives, 100)
    require_range("--width", width, 4, MAX_WIDTH)
    settings = Settings(method.lower(), tables_for(method.lower(), tables), runs, folds, negatives, width, seed)
    genome, genes = read_genome(genome, annotation, chrom_alias)
    factors = read_factors(sites, genome, tf, chrom_alias)
    terrain = Terrain.of(genome, genes, seed)
    paths = _paths(output, [factor.name for factor in factors])

    common = joblib.hash((__version__, settings, terrain))
    keys = {factor.name: joblib.hash((common, factor)) for factor in factors}
    models = {name: model for name, path in paths.items() if (model := _finished(path, keys[name]))}
    if models:
        log.info(f"Kept {listing(models)}, already trained on the same input.")
    if waiting := [factor for factor in factors if factor.name not in models]:
        with start_workers(threads, ray) as workers:
            trained = for_each_factor(train_factor, waiting, workers, terrain, settings)
            for model in progress(trained, len(waiting), "Training"):
                model.summary["inputs"] = keys[model.name]
                if paths:
                    model.save(paths[model.name])
                log.info(describe(model))
                models[model.name] = model
    return [models[factor.name] for factor in factors]


def read_genome(genome: Any, annotation: PathLike | None, aliases: Any) -> tuple[Genome | None, list[Gene]]:
    if genome is None:
        if annotation is not None:
            raise InputError("--annotation needs --genome.")
        return None, []
    genome = Genome.of(genome)
    return genome, [] if annotation is None else read_genes(annotation, genome, aliases)


def for_each_factor(
    function: Callable[..., Any], tasks: Sequence[Any], workers: Workers, *shared: Any
) -> Iterator[Any]:
    """With plenty of factors each is a task; with few, each in turn spreads its own work over the workers."""
    if len(tasks) >= 4 * workers.count:
        return workers.map(function, tasks, *shared, SERIAL)
    return (function(task, *shared, workers) for task in tasks)


def train_factor(factor: Factor, terrain: Terrain, settings: Settings, workers: Workers) -> Model:
    form, landmarks, summary = METHODS[settings.method].fit(factor, terrain, settings, workers)
    parameters = {field.name: getattr(settings, field.name) for field in fields(settings)[2:]}
    parameters["tables"] = [table.name for table in settings.tables]
    return Model(
        factor.name, "sites", settings.method, form, parameters, {"sites": len(factor)} | summary, sites=landmarks
    )


def describe(model: Model) -> str:
    summary = model.summary
    parts = [f"{model.name}: {model.method} on {summary['sites']:,} sites, {model.width} bases wide"]
    if f := [run["f"] for run in summary.get("runs", []) if "f" in run]:
        parts.append(f"cross-validated F {np.mean(f):.2f} at the best parameters")
    return "; ".join([*parts, *summary.get("notes", [])]) + "."


def _paths(output: PathLike | None, names: list[str]) -> dict[str, Path]:
    if output is None:
        return {}
    output = Path(output)
    if output.suffix.lower() == SUFFIX:
        if len(names) > 1:
            raise InputError(f"{output} can hold one model, and there are {listing(names)}. Name a folder, or a --tf.")
        return {names[0]: output}
    if output.is_file():
        raise InputError(f"{output} is a file. Name a folder for the models, or a file ending in {SUFFIX}.")
    stems = {name: safe_file_name(name) for name in names}
    uses = Counter(stem.casefold() for stem in stems.values())
    return {
        name: output / (stem + (f"-{joblib.hash(name)[:6]}" if uses[stem.casefold()] > 1 else "") + SUFFIX)
        for name, stem in stems.items()
    }


def _finished(path: Path, key: str) -> Model | None:
    with suppress(InputError):
        if (model := load(path)).summary.get("inputs") == key:
            return model
    return None
