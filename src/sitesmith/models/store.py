"""Model files: safetensors for the arrays and JSON for the rest. Loading one never runs code."""

import logging
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from sitesmith.errors import InputError, listing, require_range
from sitesmith.io.files import PathLike, as_list, replacing, uncompressed_name
from sitesmith.io.motifs import read_motifs
from sitesmith.io.stored import read_stamp, stamp
from sitesmith.models.additive import Linear, Pwm
from sitesmith.models.features import Features
from sitesmith.models.model import MOTIF_FILE, Model
from sitesmith.models.rbf import Rbf
from sitesmith.tables.table import Table

log = logging.getLogger(__name__)

SUFFIX = ".model"
PSEUDOCOUNT = 0.1  # for motif files, as in FIMO
_MOTIF_SUFFIXES = (".meme", ".jaspar", ".pfm", ".transfac", ".motif", ".motifs")
# These names and their fields are the file format.
_PARTS = {part.__name__: part for part in (Model, Pwm, Linear, Rbf, Features, Table)}


def save(model: Model, path: PathLike) -> None:
    arrays: dict[str, np.ndarray] = {}
    described = _flatten(model, "model", arrays)
    with replacing(path) as partial:
        partial.write_bytes(safetensors.numpy.save(arrays, stamp("model", **described)))


def _flatten(value: Any, key: str, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        if np.isnan(value).any() or np.isposinf(value).any():
            raise InputError(f"Training gave numbers that are not finite ({key}), so the model was not saved.")
        arrays[key] = np.ascontiguousarray(value)
        return {"array": key}
    if is_dataclass(value):
        parts = {part.name: _flatten(getattr(value, part.name), f"{key}.{part.name}", arrays) for part in fields(value)}
        return {"part": type(value).__name__} | parts
    if isinstance(value, tuple):
        return [_flatten(item, f"{key}.{index}", arrays) for index, item in enumerate(value)]
    return value


def _rebuild(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, list):
        return tuple(_rebuild(item, arrays) for item in value)
    if isinstance(value, dict) and value.keys() == {"array"}:
        return arrays[value["array"]]
    if isinstance(value, dict) and "part" in value:
        return _PARTS[value["part"]](**{key: _rebuild(item, arrays) for key, item in value.items() if key != "part"})
    return value


def load(path: PathLike) -> Model:
    """The model in a model file, or the one motif in a motif file."""
    models = load_all(path)
    if len(models) > 1:
        raise InputError(f"{path} holds {len(models)} models ({listing(m.name for m in models)}). Use load_all.")
    return models[0]


def load_all(sources: Any, pseudocount: float = PSEUDOCOUNT) -> list[Model]:
    """Every model in `sources`: Model objects, model files, motif files, and folders of either."""
    require_range("--pseudocount", pseudocount, 0, 1e6)
    models = [model for source in as_list(sources) for model in _models_in(source, pseudocount)]
    if not models:
        raise InputError("Give at least one model or motif file.")
    return _with_distinct_names(models)


def _models_in(source: Model | PathLike, pseudocount: float) -> list[Model]:
    if isinstance(source, Model):
        return [source]
    path = Path(source)
    if path.is_dir():
        everything = sorted(file for file in path.glob("[!.]*") if file.is_file())
        files = [file for file in everything if uncompressed_name(file).suffix.lower() in (SUFFIX, *_MOTIF_SUFFIXES)]
        if files and (others := sorted(file.name for file in {*everything} - {*files})):
            log.info(f"{path}: passed over {listing(others)}. Name a file itself to use it as a motif file.")
        if not files:
            raise InputError(f"The folder {path} holds no {listing([SUFFIX, *_MOTIF_SUFFIXES])} files.")
        return [model for file in files for model in _models_in(file, pseudocount)]
    if path.suffix.lower() == SUFFIX or _is_safetensors(path):
        return [_read_model(path)]
    return [
        Model(
            motif.name,
            MOTIF_FILE,
            "pwm",
            Pwm.from_counts(motif.counts, motif.background, pseudocount),
            {"pseudocount": pseudocount, "background": motif.background.tolist()},
            {"alternative_name": motif.alternative_name, "sites": float(motif.counts.sum(axis=1).max())},
            motif.rna,
        )
        for motif in read_motifs(path)
    ]


def _is_safetensors(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(10).endswith(b'\0{"')


def _read_model(path: Path) -> Model:
    if not path.is_file():
        raise InputError(f"Cannot read {path}: No such file or directory.")
    try:
        with safe_open(path, "numpy") as stored:
            described = read_stamp(stored.metadata(), "model", path)
            return _rebuild(described, {key: stored.get_tensor(key) for key in stored.keys()})  # noqa: SIM118
    except InputError:
        raise
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not a sitesmith model, or is damaged. Copy or train it again.") from error


def _with_distinct_names(models: list[Model]) -> list[Model]:
    taken, distinct, renamed = {model.name for model in models}, {}, []
    for model in models:
        name, copy = model.name, 1
        while name in distinct or (copy > 1 and name in taken):
            copy += 1
            name = f"{model.name}_{copy}"
        if copy > 1:
            renamed.append(name)
        distinct[name] = replace(model, name=name) if copy > 1 else model
    if renamed:
        log.warning(f"Several models share a name; the later ones are reported as {listing(renamed)}.")
    return list(distinct.values())
