"""The chart of a diagnosis."""

from typing import Any

from lalite.metrics.diagnosis import Diagnosis
from lalite.plots.axes import axes_for


def learning_curve(diagnosis: Diagnosis, ax: Any = None) -> Any:
    """Training and held-out scores by the number of rows, beside a dummy's; returns the axes."""
    curve, ax = diagnosis.curve, axes_for(ax)
    rows, held_out, error = curve["rows"], curve["validation"], curve["error"]
    ax.plot(rows, curve["train"], "o-", color="C1", label="training rows")
    ax.plot(rows, held_out, "o-", color="C0", label="held-out rows")
    ax.fill_between(rows, held_out - 2 * error, held_out + 2 * error, color="C0", alpha=0.2, lw=0)
    ax.plot(rows, curve["baseline"], ":", color="0.4", label="dummy")
    if diagnosis.target is not None:
        ax.axhline(diagnosis.target, linestyle="--", color="C2", label="target")
    ax.set_xscale("log", base=2)
    ax.set_xticks(rows, [f"{size:,}" for size in rows])
    ax.minorticks_off()
    ax.set(xlabel="training rows", ylabel="score", title=f"The model {diagnosis.verdict}")
    ax.legend(loc="lower right", fontsize="small")
    return ax
