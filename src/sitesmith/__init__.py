"""Learn where proteins bind DNA, and find those places in new sequence."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each verb loads on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "Genome": "io.genome",
    "InputError": "errors",
    "build_tables": "physics.build",
    "Model": "models.model",
    "bootstrap_consensus": "scanning.validation",
    "evaluate_sites": "sites.evaluation",
    "import_tables": "tables.importing",
    "list_tables": "tables.store",
    "load": "models.store",
    "load_all": "models.store",
    "plot_bootstrap": "report.evaluation",
    "plot_evaluation": "report.evaluation",
    "predict": "models.predict",
    "scan": "scanning.api",
    "summarise": "sites.comparison",
    "train_sites": "sites.training",
    "validate": "scanning.validation",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sitesmith' has no attribute {name!r}")
    return getattr(import_module(f"sitesmith.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
