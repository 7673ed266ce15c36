"""What the plots of an evaluation show about a model, beyond its measures."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist

from sitesmith.models.features import Features
from sitesmith.models.model import Model
from sitesmith.sites.factor import Factor
from sitesmith.sites.recovery import rank_noncoding, ranking_pvalues
from sitesmith.sites.terrain import Terrain

_SITES_COMPARED = 60


@dataclass(frozen=True, eq=False)
class Diagnostics:
    name: str
    method: str
    arrays: dict[str, np.ndarray]


def diagnose(model: Model, factor: Factor, terrain: Terrain) -> dict[str, np.ndarray]:
    form = model.form
    scorer = form.scorer()
    ranking = rank_noncoding(form, scorer, terrain, np.zeros(0, int))
    arrays = {"pvalues": ranking_pvalues(form, scorer, ranking, terrain)[ranking.scores > form.cutoffs.mean()]}
    if "grid" in model.summary:
        arrays["grid"] = np.array(model.summary["grid"])
    if "features" in model.summary:
        features: Features = form.features  # type: ignore[attr-defined]
        offered = Features.unscaled(features.tables, features.width).counts()
        arrays |= {f"kept {name}": np.array(count / offered[name]) for name, count in features.counts().items()}
        windows = factor.windows(form.width + 2 * form.flank)[:_SITES_COMPARED]
        letters = pdist(windows[:, form.flank : form.flank + form.width], "hamming") * form.width
        arrays["distances"] = np.column_stack([letters, pdist(features.transform(windows))])
    return arrays
