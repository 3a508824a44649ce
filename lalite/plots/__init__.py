"""Pictures of graphs, and charts. Names load on first use, since Matplotlib is slow to import."""

from importlib import import_module
from typing import Any

_MODULE_BY_NAME = {
    **dict.fromkeys(["accuracy_coverage", "precision_recall", "reliability"], "decisions"),
    **dict.fromkeys(
        ["plot_choices", "plot_convergence", "plot_hyperparameter", "plot_tradeoff"], "search"
    ),
    "learning_curve": "learning",
    "plot_forecast": "forecast",
    "to_graphviz": "graph",
}

__all__ = sorted(_MODULE_BY_NAME)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'lalite.plots' has no attribute {name!r}")
    return getattr(import_module(f"lalite.plots.{_MODULE_BY_NAME[name]}"), name)


def __dir__() -> list[str]:
    return __all__
