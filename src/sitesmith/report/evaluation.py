"""The plots of `evaluate sites` and `validate`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sitesmith.io.files import PathLike
from sitesmith.report.figures import panels
from sitesmith.sites.comparison import summarise
from sitesmith.sites.diagnostics import Diagnostics
from sitesmith.svm.grid import AXES

_LABELS = {"f": "F", "average_precision": "Average precision", "recovery": "Recovery", "seconds": "Training time (s)"}


def plot_evaluation(measures: pd.DataFrame, folder: PathLike) -> None:
    """Bars by method and method against method; and more, if the evaluation was run with `diagnostics=True`."""
    summary = summarise(measures)
    if len(summary):
        _bars(summary, folder)
    for measure in ("f", "recovery"):
        _method_against_method(measures.pivot(index="name", columns="method", values=measure), measure, folder)
    diagnostics = measures.attrs.get("diagnostics", [])
    for item in diagnostics:
        if "grid" in item.arrays:
            _grid(item, folder)
    if diagnostics:
        _pvalues(diagnostics, folder)
    if with_features := [item for item in diagnostics if "distances" in item.arrays]:
        _features_kept(with_features, folder)
        _distances(with_features, folder)


def _bars(summary: pd.DataFrame, folder: PathLike) -> None:
    shown = [measure for measure in _LABELS if measure in set(summary.measure)]
    with panels(folder, "methods", len(shown)) as axes:
        for panel, measure in zip(axes, shown, strict=True):
            rows = summary[summary.measure == measure]
            errors = np.nan_to_num([rows["mean"] - rows.low, rows.high - rows["mean"]]).clip(0)
            panel.barh(rows.method, rows["mean"], xerr=errors)
            panel.invert_yaxis()
            panel.set_xlabel(_LABELS[measure] + ", with 95% interval" * bool(errors.any()))


def _method_against_method(table: pd.DataFrame, measure: str, folder: PathLike) -> None:
    table = table.dropna(axis=1, how="all")
    if table.shape[1] < 2:
        return
    best = table.mean().idxmax()
    with panels(folder, f"{measure}_by_factor", table.shape[1] - 1) as axes:
        for panel, method in zip(axes, table.columns.drop(best), strict=True):
            panel.axline((0, 0), slope=1, color="grey", linewidth=0.8)
            panel.scatter(table[best], table[method], s=16, clip_on=False)
            for name in table.dropna().index if len(table) <= 12 else []:
                panel.annotate(f" {name}", (table[best][name], table[method][name]), fontsize=8)
            panel.set(
                xlabel=f"{_LABELS[measure]}, {best}", ylabel=f"{_LABELS[measure]}, {method}", xlim=(0, 1), ylim=(0, 1)
            )


def _grid(item: Diagnostics, folder: PathLike) -> None:
    first, second, f = item.arrays["grid"].T
    coarse = (first % 2 == 1) & (second % 2 == 1)
    table = pd.Series(f[coarse], pd.MultiIndex.from_arrays([second[coarse], first[coarse]])).unstack()
    labels = [name.replace("_", " ") for name in AXES["rbf" if item.method.startswith("svmr") else "linear"]]
    with panels(folder, f"grid_{item.name}_{item.method}") as [panel]:
        colours = {"vmin": 0, "vmax": max(f.max(), 0.01)}
        mesh = panel.pcolormesh(table.columns, table.index, table, **colours)
        panel.scatter(
            first[~coarse],
            second[~coarse],
            c=f[~coarse],
            marker="s",
            s=22,
            edgecolors="white",
            linewidths=0.3,
            **colours,
        )
        panel.set(xlabel=labels[0], ylabel=labels[1], title=f"{item.name}, {item.method}")
        panel.figure.colorbar(mesh, label="F")


def _pvalues(diagnostics: Sequence[Diagnostics], folder: PathLike) -> None:
    with panels(folder, "pvalues", size=(5.5, 3.6)) as [panel]:
        for method in dict.fromkeys(item.method for item in diagnostics):
            pvalues = np.concatenate([item.arrays["pvalues"] for item in diagnostics if item.method == method])
            panel.hist(np.minimum(-np.log10(pvalues), 10), np.linspace(0, 10, 41), histtype="step", label=method)
        panel.set(xlabel="-log10 p of the non-coding windows called sites", ylabel="Windows")
        panel.locator_params(axis="y", integer=True)
        panel.legend(frameon=False)


def _features_kept(diagnostics: Sequence[Diagnostics], folder: PathLike) -> None:
    rows = [
        (item.method, key.removeprefix("kept "), 100 * float(share))
        for item in diagnostics
        for key, share in item.arrays.items()
        if key.startswith("kept ")
    ]
    methods = list(pd.DataFrame(rows, columns=["method", "table", "kept"]).groupby("method", sort=False))
    with panels(folder, "features_kept", len(methods)) as axes:
        for panel, (method, own) in zip(axes, methods, strict=True):
            panel.bar(*zip(*own.groupby("table").kept.mean().items(), strict=True), alpha=0.5)
            panel.scatter(own.table, own.kept, s=8, color="black", clip_on=False)
            panel.set(title=method, ylabel="Features kept (%), by factor", ylim=(0, 100))


def _distances(diagnostics: Sequence[Diagnostics], folder: PathLike) -> None:
    methods = list(dict.fromkeys(item.method for item in diagnostics))
    with panels(folder, "distances", len(methods)) as axes:
        for panel, method in zip(axes, methods, strict=True):
            pairs = np.concatenate([item.arrays["distances"] for item in diagnostics if item.method == method])
            panel.scatter(*pairs.T, s=4, alpha=0.3, rasterized=True)
            panel.set(
                title=method, xlabel="Letters that differ between two sites", ylabel="Distance between their features"
            )


def plot_bootstrap(bootstrap: pd.DataFrame, folder: PathLike) -> None:
    with panels(folder, "consensus_bootstrap", 2) as axes:
        for panel, (column, label) in zip(
            axes, [("precision", "Share of hits in regions"), ("hits", "Hits")], strict=True
        ):
            for name, rows in bootstrap.groupby("model"):
                panel.errorbar(rows.runs, rows[column], rows[f"{column}_sd"], label=name)
            panel.set(xlabel="Runs that must agree", ylabel=label)
            panel.locator_params(axis="x", integer=True)
            panel.legend(frameon=False)
