"""The form of an SVM with a radial kernel."""

from dataclasses import dataclass, replace

import numpy as np

from sitesmith.models.features import Features
from sitesmith.models.rbf.scorer import RbfScorer


@dataclass(frozen=True, eq=False)
class Rbf:
    """`sum_i betas[run, i] * exp(-gammas[run] * distance(window, support[i])) + biases[run]`."""

    features: Features
    support: np.ndarray  # (vectors, width + 2 flank) codes, shared by the runs
    betas: np.ndarray
    gammas: np.ndarray
    biases: np.ndarray

    @property
    def width(self) -> int:
        return self.features.width

    @property
    def flank(self) -> int:
        return self.features.flank

    @property
    def cutoffs(self) -> np.ndarray:
        return np.zeros(len(self.biases))

    def run(self, index: int) -> "Rbf":
        used, one = self.betas[index] != 0, [index]
        return replace(
            self,
            support=self.support[used],
            betas=self.betas[one][:, used],
            gammas=self.gammas[one],
            biases=self.biases[one],
        )

    def scorer(self) -> RbfScorer:
        return RbfScorer(self.features, self.support, self.betas, self.gammas, self.biases)
