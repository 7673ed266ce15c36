"""Score whole sequences by their best window."""

import logging
from typing import TYPE_CHECKING, Any

import numpy as np

from sitesmith.io.genome import Chunk, Genome
from sitesmith.models.form import Scorer, known_windows, on_strand
from sitesmith.models.model import Model
from sitesmith.models.store import PSEUDOCOUNT, load_all
from sitesmith.parallel import Workers, start_workers

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_CHUNK = 1 << 17


def predict(
    models: Any, sequences: Any, *, pseudocount: float = PSEUDOCOUNT, threads: int | None = None, ray: str | None = None
) -> "pd.DataFrame":
    """`id` and `score` for each sequence in input order; with several models, `model` too.

    A sequence that has no window free of N, such as one shorter than the site, keeps its row with an empty score.
    """
    import pandas as pd

    loaded, tape = load_all(models, pseudocount), Genome(sequences)
    with start_workers(threads, ray) as workers:
        scores = np.column_stack([best_scores(model, tape, workers) for model in loaded])
    if unscored := int(np.isnan(scores).any(axis=1).sum()):
        log.warning(f"{unscored:,} of {len(scores):,} sequences have no score: too short for the site, or broken by N.")
    columns = {"id": np.repeat(np.array(tape.names, object), len(loaded)), "score": scores.ravel()}
    if len(loaded) > 1:
        columns["model"] = np.tile(np.array([model.name for model in loaded], object), len(scores))
    return pd.DataFrame(columns)


def best_scores(model: Model, tape: Genome, workers: Workers) -> np.ndarray:
    best = np.full(len(tape.names), np.nan)
    chunks = tape.chunks(_CHUNK, model.width + model.form.flank)
    for positions, scores in workers.map(_best_of_runs, chunks, model.form.scorer(), model.width, model.strands):
        np.fmax.at(best, tape.locate(positions)[0], scores)
    return best


def _best_of_runs(chunk: Chunk, scorer: Scorer, width: int, strands: tuple[bool, ...]) -> tuple[np.ndarray, np.ndarray]:
    """The best score of each unbroken run of windows, which lies within one record."""
    starts = known_windows(chunk.codes, chunk.first, chunk.last, width)
    scores = np.max([scorer.scores(*on_strand(chunk.codes, starts, width, reverse)) for reverse in strands], axis=0)
    firsts = np.flatnonzero(np.diff(starts, prepend=-2) > 1)
    return starts[firsts] + chunk.offset, np.maximum.reduceat(scores, firsts)
