"""What all charts share."""

from typing import Any


def axes_for(ax: Any, width: float = 6.4, height: float = 4.0) -> Any:
    """The caller's axes, or those of a new figure of this size in inches."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=(width, height), layout="constrained")[1]


def as_text(label: Any) -> str:
    """A label that Matplotlib neither reads as mathematics nor leaves out of the legend."""
    text = str(label).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text
