"""Means over factors, with bootstrap intervals and paired comparisons."""

import numpy as np
import pandas as pd

_RESAMPLES = 10_000
_NOT_MEASURES = ("name", "method", "sites")


def summarise(measures: pd.DataFrame, baseline: str | None = None, seed: int = 0) -> pd.DataFrame:
    """A row for each measure and method of an evaluation.

    `low` and `high` are a 95% interval from resampling factors. Each method is compared with `baseline` (by default
    `pwm`, or else the first) on the factors that both have; `pvalue` is two-sided, from flipping signs at random.
    """
    methods = measures.method.unique().tolist()
    baseline = baseline or ("pwm" if "pwm" in methods else methods[0])
    rows = []
    for measure in measures.columns.drop(list(_NOT_MEASURES), errors="ignore"):
        table = measures.pivot(index="name", columns="method", values=measure)
        for method in methods:
            if len(values := table[method].dropna().to_numpy()):
                row = {"measure": measure, "method": method, "factors": len(values)} | _interval(
                    values, "mean", "", seed
                )
                if method != baseline and len(gains := (table[method] - table[baseline]).dropna().to_numpy()):
                    row |= {"versus": baseline} | _interval(gains, "difference", "difference_", seed)
                    signs = np.random.default_rng(seed).choice([-1, 1], (_RESAMPLES, len(gains)))
                    row["pvalue"] = (1 + (np.abs(signs @ gains) >= abs(gains.sum()) - 1e-12).sum()) / (1 + _RESAMPLES)
                rows.append(row)
    return pd.DataFrame(rows)


def _interval(values: np.ndarray, name: str, prefix: str, seed: int) -> dict[str, float]:
    means = np.random.default_rng(seed).choice(values, (_RESAMPLES, len(values))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975]) if len(values) > 1 else (np.nan, np.nan)
    return {name: values.mean(), f"{prefix}low": low, f"{prefix}high": high}


def as_text(summary: pd.DataFrame) -> str:
    """The main measures, for a terminal."""
    lines = []
    for row in summary.to_dict("records"):
        if row["measure"] in ("f", "average_precision", "recovery", "recovery_priority"):
            line = f"{row['measure']:18} {row['method']:12} {row['mean']:.3f}"
            if row["factors"] > 1:
                line += f" ({row['low']:.3f} to {row['high']:.3f}, {row['factors']} factors)"
                if pd.notna(row.get("difference")):
                    line += (
                        f"  {row['difference']:+.3f} ({row['difference_low']:+.3f} to {row['difference_high']:+.3f})"
                    )
                    line += f" against {row['versus']}, p = {row['pvalue']:.2g}"
            lines.append(line)
    return "\n".join(lines)
