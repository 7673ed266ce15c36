"""`train_sites`: known sites in, one model for each factor out."""

import logging
from collections import Counter
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import joblib

from sitesmith import __version__
from sitesmith.errors import InputError, listing
from sitesmith.io.files import PathLike, safe_file_name
from sitesmith.models.model import Model
from sitesmith.models.store import SUFFIX, load
from sitesmith.parallel import Workers, start_workers
from sitesmith.progress import progress
from sitesmith.scanning.genes import GeneMap
from sitesmith.scanning.priority import learn_context
from sitesmith.sites.factor import Factor
from sitesmith.sites.inputs import read_inputs
from sitesmith.sites.methods import DEFAULT_METHOD, METHODS, tables_for
from sitesmith.sites.recipe import Settings
from sitesmith.sites.terrain import Terrain
from sitesmith.sites.verdict import report

log = logging.getLogger(__name__)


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
    negatives: Any = None,
    negative_count: int = 10_000,
    width: int | None = None,
    symmetry: str = "auto",
    motifs: int = 1,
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
    method = method.lower()
    settings = Settings(method, tables_for(method, tables), runs, folds, negative_count, width, symmetry, motifs, seed)
    if motifs > 1 and method != DEFAULT_METHOD:
        raise InputError("--motifs needs the default method. Leave out --method.")
    if symmetry != "auto" and METHODS[method].slack is None:
        raise InputError(f"{method} takes sites as they are, so --symmetry does not apply. Use profile or pwm.")
    factors, terrain, genes = read_inputs(sites, genome, annotation, tf, negatives, chrom_alias, seed)
    paths = _paths(output, [name for factor in factors for name in _names(factor, motifs)])

    common = joblib.hash((__version__, settings, terrain, genes)) if paths else ""
    keys = {factor.name: joblib.hash((common, factor)) for factor in factors}
    models = {
        factor.name: _finished([paths.get(name) for name in _names(factor, motifs)], keys[factor.name])
        for factor in factors
    }
    if kept := [name for name, found in models.items() if found]:
        log.info(f"Kept {listing(kept)}, already trained on the same input.")
    if waiting := [factor for factor in factors if not models[factor.name]]:
        with start_workers(threads, ray) as workers:
            trained = workers.map_nested(train_factor, waiting, terrain, genes, settings)
            for factor, found in zip(waiting, progress(trained, len(waiting), "Training"), strict=True):
                models[factor.name] = found
                for model in found:
                    if paths:
                        model.summary["inputs"] = keys[factor.name]
                        model.save(paths[model.name])
                    report(model)
    return [model for found in models.values() for model in found]


def _names(factor: Factor, motifs: int) -> list[str]:
    return [factor.name, *(f"{factor.name}_motif{number}" for number in range(2, motifs + 1))]


def train_factor(
    factor: Factor, terrain: Terrain, genes: GeneMap | None, settings: Settings, workers: Workers
) -> list[Model]:
    parameters = {field.name: getattr(settings, field.name) for field in fields(settings)[2:]}
    parameters["tables"] = [table.name for table in settings.tables]
    models, fits = [], METHODS[settings.method].fit(factor, terrain, settings, workers)
    for name, (form, landmarks, summary, located) in zip(_names(factor, settings.motifs), fits, strict=False):
        sites = factor if located is None else located
        summary = {"sites": len(sites)} | summary
        if genes is not None:
            summary["context"] = learn_context(sites.centres, genes)
        models.append(Model(name, "sites", settings.method, form, parameters, summary, sites=landmarks))
    return models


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


def _finished(paths: list[Path | None], key: str) -> list[Model]:
    """The models at these paths, if all were trained on the same input."""
    with suppress(InputError):
        models = [load(path) for path in paths if path]
        if all(model.summary.get("inputs") == key for model in models):
            return models
    return []
