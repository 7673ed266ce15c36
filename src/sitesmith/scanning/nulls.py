"""The score distribution that suits a form."""

import numpy as np

from sitesmith.models.additive import Pwm
from sitesmith.models.form import Form, Scorer
from sitesmith.parallel import Workers
from sitesmith.scanning.exact_null import ExactNull
from sitesmith.scanning.sampled_null import SampledNull


def null_for(
    form: Form, scorer: Scorer, background: np.ndarray, seed: int, workers: Workers
) -> ExactNull | SampledNull:
    return (
        ExactNull(form, background) if isinstance(form, Pwm) else SampledNull(form, scorer, background, seed, workers)
    )
