"""Typed machine-learning pipelines. Names load on first use, so importing is quick."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_NAMES_BY_MODULE = {
    "errors": (
        "ConfigurationError",
        "DataError",
        "FormatError",
        "LaliteError",
        "MissingExtraError",
        "SchemaError",
        "SearchError",
        "UsageError",
    ),
    "pipeline.makers": (
        "from_json",
        "import_from_sklearn_pipeline",
        "make_choice",
        "make_operator",
        "make_pipeline",
        "make_union",
        "parse",
    ),
    "pipeline.operator": ("Operator",),
    "pipeline.saving": ("load", "save"),
    "metrics.diagnosis": ("diagnose",),
    "metrics.neutral": ("neutral_class",),
    "plots.graph": ("to_graphviz",),
    "search.auto.estimators": ("AutoClassifier", "AutoRegressor"),
    "search.auto.planning": ("plan",),
    "search.backtest": ("backtest",),
    "search.many_series": ("forecast_many",),
    "search.strategies.gaussian_process": ("GaussianProcessSearch",),
    "search.strategies.random": ("RandomSearch",),
    "search.strategies.smac": ("SMAC",),
    "search.strategies.grid": ("GridSearch",),
    "search.strategies.tpe": ("Hyperopt", "HyperoptClassifier"),
}
_SUBPACKAGES = ("metrics", "ops", "plots", "schemas")
_MODULE_BY_NAME = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

__all__ = sorted(_MODULE_BY_NAME)


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"lalite.{name}")
    if name not in _MODULE_BY_NAME:
        raise AttributeError(f"module 'lalite' has no attribute {name!r}")
    return getattr(import_module(f"lalite.{_MODULE_BY_NAME[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES]
