"""Which classes and functions a saved model may name without the caller's say-so."""

from pkgutil import resolve_name
from typing import Any

from sklearn.base import BaseEstimator

from lalite.errors import needs_extra
from lalite.graph.references import Resolver

# Classes defined here only hold state, and none imports or runs what its state names.
STATE_MODULES = (
    "catboost.core",
    "lalite.algorithms",
    "lalite.graph.nodes",
    "lalite.pipeline.checkpoints",
    "lalite.pipeline.operator",
    "lalite.pipeline.run",
    "lalite.pipeline.streaming",
    "lalite.schemas.data",
    "lalite.schemas.datatypes",
    "lalite.search.auto",
    "lightgbm.basic",
    "scipy.interpolate",
    "sklearn._loss",
    "sklearn.calibration",
    "sklearn.cluster",
    "sklearn.compose",
    "sklearn.utils._metadata_requests",
    "sklearn.ensemble._hist_gradient_boosting",
    "sklearn.gaussian_process",
    "sklearn.impute",
    "sklearn.metrics._dist_metrics",
    "sklearn.metrics._scorer",
    "sklearn.model_selection._split",
    "sklearn.neighbors",
    "sklearn.neural_network",
    "xgboost.core",
)
ESTIMATOR_PACKAGES = ("imblearn", "lightgbm", "sklearn", "xgboost")
# What the libraries' own fitted estimators refer to.
FUNCTIONS = (
    "builtins.dict",
    "builtins.list",
    "collections.OrderedDict",
    "lalite.algorithms.tables.one_column",
    "scipy._lib.array_api_compat.numpy._aliases.asarray",
    "sklearn.cluster._kmeans._kmeans_single_elkan",
    "sklearn.cluster._kmeans._kmeans_single_lloyd",
    "sklearn.utils.validation.check_array",
)


def full_name(definition: Any) -> str:
    """Where a class or function is defined, private modules included."""
    return f"{definition.__module__}.{definition.__qualname__}"


def state_class(path: str, resolver: Resolver) -> type:
    """The class of a stored object: a part of lalite or of its libraries, or a trusted one."""
    holds_state = _is_inside(path, STATE_MODULES)
    if holds_state or _is_inside(path, ESTIMATOR_PACKAGES):
        with needs_extra("This model"):
            found = resolve_name(":".join(path.rsplit(".", 1)))
        # A module also has the names that it imports, which may come from anywhere.
        is_defined_there = isinstance(found, type) and full_name(found) == path
        if is_defined_there and (holds_state or issubclass(found, BaseEstimator)):
            return found
    return resolver.value(path)


def named_value(path: str, resolver: Resolver) -> Any:
    """A function or class that a stored object refers to, and so may call."""
    return resolve_name(path) if path in FUNCTIONS else resolver.value(path)


def _is_inside(path: str, modules: tuple[str, ...]) -> bool:
    is_test = any(part in ("tests", "testing", "conftest") for part in path.split("."))
    return not is_test and path.startswith(tuple(f"{module}." for module in modules))
