"""The passes over a genome: all PWMs in one, and each other model in its own, so that one scorer is held at a time."""

import logging
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sitesmith.errors import InputError, listing, require_range
from sitesmith.io.genome import Genome
from sitesmith.models.additive import STEPS_A_BIT, Pwm
from sitesmith.models.model import Model
from sitesmith.parallel import Workers
from sitesmith.progress import progress
from sitesmith.scanning.chunk_hits import Reporting, chunk_hits
from sitesmith.scanning.collectors import Best, Spill
from sitesmith.scanning.exact_null import ExactNull
from sitesmith.scanning.finders import Finder, PwmFinder, ScorerFinder
from sitesmith.scanning.pwm_screen import Pattern
from sitesmith.scanning.qvalues import LevelCounts
from sitesmith.scanning.sampled_null import SMALLEST_PVALUE, SampledNull

log = logging.getLogger(__name__)

DEFAULT_PVALUE = 1e-4
_HITS_A_CHUNK = 100_000
_PWM_CHUNK, _OTHER_CHUNK, _SMALLEST_CHUNK = 1 << 22, 1 << 17, 1 << 10


@dataclass(frozen=True)
class Rule:
    """What makes a window a hit."""

    pvalue: float | None = None
    top: int | None = None
    decision: bool = False
    relative_score: float | None = None
    consensus: int | None = None

    def check(self, models: Sequence[Model]) -> None:
        if sum(value is not None for value in (self.pvalue, self.top, self.relative_score)) + self.decision > 1:
            raise InputError("Give only one of --pvalue, --top, --decision and --relative-score.")
        require_range("--pvalue", self.pvalue, 1e-300, 1)
        require_range("--top", self.top, 1)
        require_range("--relative-score", self.relative_score, 0, 1)
        require_range("--consensus", self.consensus, 1)
        for model in models:
            runs = len(model.form.cutoffs)
            if not runs and (self.decision or self.consensus):
                raise InputError(f"The motif {model.name} has no decision of its own. Use --pvalue or --top alone.")
            if runs < (self.consensus or 0):
                raise InputError(
                    f"--consensus {self.consensus} needs that many runs, and {model.name} has {runs}. "
                    f"Train it with --runs {self.consensus}."
                )
            if not isinstance(model.form, Pwm) and self.relative_score is not None:
                raise InputError(f"--relative-score is for motif files, pwm and bvh, not {model.method}. Use --top.")
            if not isinstance(model.form, Pwm) and (self.pvalue or 1) < SMALLEST_PVALUE:
                raise InputError(f"The p-values of {model.name} stop at {SMALLEST_PVALUE:g}. Use that, or --top.")


class Search:
    def __init__(
        self, models: Sequence[Model], genome: Genome, background: np.ndarray, rule: Rule, reporting: Reporting
    ) -> None:
        self.models, self.genome, self._background, self._rule, self._reporting = (
            models,
            genome,
            background,
            rule,
            reporting,
        )
        self.hits = Best(reporting.dtype, rule.top) if rule.top else Spill(reporting.dtype)
        self._count_windows = cache(genome.count_windows)
        self._counts = LevelCounts()
        self._size: int | None = None
        self._pwm_rate = 0.0  # expected hits a window, where no p-value says it
        self._exact = {i: ExactNull(m.form, background) for i, m in enumerate(models) if isinstance(m.form, Pwm)}
        self._nulls: dict[int, ExactNull | SampledNull] = dict(self._exact)
        self._pvalue = rule.pvalue or DEFAULT_PVALUE
        if rule.top:  # a first guess, widened until each model has enough
            self._pvalue = min(1.0, max(1e-7, 3 * rule.top / genome.size))

    def run(self, seed: int, workers: Workers, chunk_size: int | None) -> None:
        self._workers, self._chunk_size = workers, chunk_size
        if self._exact:
            self._until_filled(list(self._exact), self._pwm_finder)
        for index, model in enumerate(self.models):
            if index not in self._exact:
                self._search_with_scorer(index, model, seed)
        tests = [self._count_windows(model.width) * len(model.strands) for model in self.models]
        self.significance = self._counts.significance(self._nulls, tests, workers)

    def _until_filled(self, indices: list[int], finder_for: Callable[[list[int], float], Finder | None]) -> None:
        pvalue = self._pvalue
        while indices:
            if finder := finder_for(indices, pvalue):
                self._pass(finder, indices, pvalue)
            if not isinstance(self.hits, Best) or pvalue == 1:
                return
            indices, pvalue = self.hits.restart_unfilled(indices), min(1.0, 10 * pvalue)
            self._counts.forget(indices)

    def _pass(self, finder: Finder, indices: list[int], pvalue: float) -> None:
        # Outside --top every pass must cut the same chunks, so the first one sets their size.
        if self._size is None or self._rule.top:
            largest = _OTHER_CHUNK
            if len(self._exact) == len(self.models):
                largest = max(largest, _PWM_CHUNK // math.isqrt(len(self.models)))
            rate = 2 * (self._pwm_rate or len(indices) * pvalue)
            self._size = int(np.clip(_HITS_A_CHUNK / rate, _SMALLEST_CHUNK, largest))
        size = self._chunk_size or self._size
        results = self._workers.map(
            chunk_hits, self.genome.chunks(size, self._reporting.context), finder, self._reporting
        )
        title = f"Scanning with {listing((self.models[index].name for index in indices), 1)}"
        for number, (hits, passed) in enumerate(progress(results, self.genome.size // size + 1, title)):
            self.hits.add(number, hits)
            self._counts.add(*passed)

    def _pwm_finder(self, indices: list[int], pvalue: float) -> Finder | None:
        tasks = [(self._exact[index], self.models[index].form.cutoffs) for index in indices]
        patterns = self._workers.map_in_batches(_pattern, tasks, self._rule, pvalue)
        reachable = {index: pattern for index, pattern in zip(indices, patterns, strict=True) if pattern}
        if len(reachable) < len(indices) and not self._rule.top and not self._rule.decision:
            best = {i: self._exact[i].pvalues(np.zeros(1, int))[0] for i in indices if i not in reachable}
            names = listing((f"{self.models[index].name} (best p = {p:.1e})" for index, p in best.items()), 20)
            log.warning(f"Too short ever to pass p <= {pvalue:g}: {names}. Use --relative-score, or a larger --pvalue.")
        if self._rule.decision or self._rule.relative_score is not None:
            self._pwm_rate = sum(self._exact[i].pvalues(np.array([p.allowed]))[0] for i, p in reachable.items())
        return PwmFinder(self.models, reachable) if reachable else None

    def _search_with_scorer(self, index: int, model: Model, seed: int) -> None:
        form, rule = model.form, self._rule
        scorer = form.scorer()
        null = self._nulls[index] = SampledNull(form, scorer, self._background, seed, self._workers)

        def finder(_: list[int], pvalue: float) -> Finder:
            above = np.nextafter(form.cutoffs, np.inf)
            if rule.decision and rule.consensus and len(above) > 1:
                # Of any runs - K + 1 runs, at least one calls each window that K runs call.
                screens = [(form.run(run).scorer(), above[run]) for run in range(len(above) - rule.consensus + 1)]
            else:
                screens = [(scorer, above.mean() if rule.decision else null.threshold(pvalue))]
            if screens[0][1] == np.inf and not rule.top:
                best = null.pvalues(np.zeros(1, int))[0]
                log.warning(
                    f"{model.name} can never pass p <= {pvalue:g} (best p = {best:.1e}). Use --top or --decision."
                )
            return ScorerFinder(index, model, scorer, null, screens)

        self._until_filled([index], finder)


def _pattern(task: tuple[ExactNull, np.ndarray], rule: Rule, pvalue: float) -> Pattern | None:
    """What the screen needs of one PWM, or None if no window can pass."""
    null, cutoffs = task
    if rule.relative_score is not None:
        allowed = int((1 - rule.relative_score) * null.worst_loss)
    elif rule.decision:
        allowed = math.ceil((null.best - (cutoffs.min() if rule.consensus else cutoffs.mean())) * STEPS_A_BIT) - 1
    else:
        allowed = round((null.best - null.threshold(pvalue)) * STEPS_A_BIT)
    allowed = min(allowed, null.worst_loss)
    return Pattern(null.losses, allowed, *null.telling_columns(allowed), null.best) if allowed >= 0 else None
