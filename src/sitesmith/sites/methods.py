"""The training methods by name. A new method is one more entry here."""

import logging
from functools import partial
from typing import Any

from sitesmith.errors import require_choice
from sitesmith.sites import aligned_pwm, profile
from sitesmith.sites.published import fit_bvh, fit_svm
from sitesmith.sites.recipe import Method
from sitesmith.tables.store import find_tables
from sitesmith.tables.table import Table

log = logging.getLogger(__name__)

_PHYSICAL = ("pair", "step", "groove", "amino")

DEFAULT_METHOD = "profile"
METHODS = {
    DEFAULT_METHOD: Method(profile.fit_profile, (), profile.SLACK),
    "pwm": Method(aligned_pwm.fit_pwm, slack=aligned_pwm.SLACK),
    "bvh": Method(fit_bvh),
    "svm-lmm": Method(partial(fit_svm, "linear", False), ("letters",)),
    "sitesleuth": Method(partial(fit_svm, "linear", False), ("pair", "step", "groups")),
    "svm-pmm": Method(partial(fit_svm, "linear", False), _PHYSICAL),
    "svm-pmm-fs": Method(partial(fit_svm, "linear", True), _PHYSICAL),
    "svmr-pmm-fs": Method(partial(fit_svm, "rbf", True), _PHYSICAL),
}


def tables_for(method: str, sources: Any) -> tuple[Table, ...]:
    """The user's tables if the method reads physical ones, or else its own."""
    require_choice("--method", method, METHODS)
    own = METHODS[method].tables
    if own in ((), ("letters",)) and method != DEFAULT_METHOD:
        if sources:
            log.info(f"{method} reads only letters, so --tables does not apply to it.")
        return tuple(find_tables(own))
    if not sources and own == _PHYSICAL:
        log.info(f"{method}: groove widths stand in for the published cleavage table, which --tables can supply.")
    return tuple(find_tables(sources or own))
