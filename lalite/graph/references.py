"""Python objects that text and JSON can name, and the rule for which names may be followed."""

import builtins
import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

import numpy as np

from lalite.errors import FormatError, did_you_mean
from lalite.schemas.builders import BUILDERS, Schema
from lalite.schemas.catalogue import OWN_CLASSES, catalogue, path_of, spec_of
from lalite.schemas.imports import imported
from lalite.schemas.spec import Spec
from lalite.schemas.values import Json
from lalite.schemas.wording import shortened

PLAIN_TYPES = ("bool", "float", "int", "object", "str")
SUMMARIES = ("max", "mean", "median", "min", "sum")
SCORE_FUNCTIONS = (
    "chi2",
    "f_classif",
    "f_regression",
    "mutual_info_classif",
    "mutual_info_regression",
    "r_regression",
)
METRIC_ENDINGS = ("_corrcoef", "_deviance", "_error", "_loss", "_score")
SELECTORS = ("builtins.slice", "sklearn.compose.make_column_selector")
SETTINGS_MODULES = ("sklearn.model_selection", "sklearn.gaussian_process.kernels")


@dataclass(frozen=True)
class Call:
    """An object, as the call that makes it."""

    path: str
    args: tuple[Any, ...]
    kwargs: Json


def reference_to(value: Any) -> str | Call | None:
    """The dotted path or the call that gives this value back; None if there is neither."""
    if isinstance(value, Schema):
        name, args, kwargs = value.call
        return Call(f"lalite.schemas.{name}", args, kwargs)
    if isinstance(value, np.ufunc):
        home = "numpy" if getattr(np, value.__name__, None) is value else "scipy.special"
        return f"{home}.{value.__name__}"
    if isinstance(value, slice):
        return Call("builtins.slice", (value.start, value.stop, value.step), {})
    if isinstance(value, np.dtype):
        return path_of(value.type)
    if hasattr(value, "__qualname__") and hasattr(value, "__module__"):
        return None if "<" in value.__qualname__ or inspect.ismethod(value) else path_of(value)
    if type(value).__module__.startswith(SETTINGS_MODULES) or path_of(type(value)) in SELECTORS:
        parameters = inspect.signature(type(value)).parameters
        if all(hasattr(value, name) for name in parameters):
            return Call(path_of(type(value)), (), {n: getattr(value, n) for n in parameters})
    return None


class Resolver:
    """Follows names to the catalogue, to harmless values, and to what the caller trusts.

    `trusted` holds classes, functions, operators or dotted paths. With `own_classes`, a class
    that this process has already made an operator of needs no mention.
    """

    def __init__(self, trusted: Any = (), own_classes: bool = True) -> None:
        several = isinstance(trusted, list | tuple | set | frozenset)
        self._trusted: dict[str, Any] = dict(OWN_CLASSES) if own_classes else {}
        for entry in trusted if several else [trusted]:
            entry = entry.node.spec.cls if hasattr(entry, "node") else entry
            self._trusted[entry if isinstance(entry, str) else path_of(entry)] = entry

    def operator(self, name: str) -> Spec:
        """The bundled operator of this name."""
        if name not in catalogue():
            raise no_operator(name, catalogue())
        return catalogue()[name]

    def own_operator(self, path: str, schema: Json | None) -> Spec:
        """The operator made from a class that the text or JSON names."""
        listed = listed_at(path)
        return spec_of(listed.cls if listed else self.value(path), schema)

    def value(self, path: str) -> Any:
        """The class or function at a dotted path."""
        if path in self._trusted:
            entry = self._trusted[path]
            try:
                return imported(entry) if isinstance(entry, str) else entry
            except (ImportError, AttributeError, ValueError) as error:
                raise FormatError(f"{path} is trusted, but cannot be imported: {error}.") from error
        if (harmless := _harmless(path)) is not None:
            return harmless
        raise FormatError(
            f"{path} is not part of lalite's catalogue, so it was not imported.\n"
            f"Fix: if you trust it, pass trusted=[{path!r}]; on the command line, --trust."
        )

    def call(self, path: str, args: Iterable[Any], kwargs: Json) -> Any:
        """The schema, splitter, kernel or selector that a call makes. No other call is made."""
        make = _maker(path)
        if make is None:
            raise FormatError(f"{path}(...) cannot be called in a stored pipeline.")
        return make(*args, **kwargs)


def no_operator(name: str, known: Iterable[str]) -> FormatError:
    """The error for a name that stands for nothing."""
    return FormatError(
        f"There is no operator {shortened(name)}.{did_you_mean(name[:100], known)}\n"
        "Fix: use a name from lalite.ops; the command `lalite ops` lists them."
    )


def listed_at(path: str) -> Spec | None:
    """The bundled operator that a path names: under `lalite.ops`, or in its own library."""
    module, _, name = path.rpartition(".")
    spec = catalogue().get(name)
    if spec is None or module == "lalite.ops":
        return spec
    return spec if path in (spec.path, spec.overlay.get("standsFor")) else None


def _harmless(path: str) -> Any:
    module, _, name = path.rpartition(".")
    if module == "builtins" and name in PLAIN_TYPES:
        return getattr(builtins, name)
    if module == "sklearn.feature_selection" and name in SCORE_FUNCTIONS:
        return resolve_name(path)
    if module == "sklearn.metrics" and name.endswith(METRIC_ENDINGS):
        return vars(import_module(module)).get(name)
    if module == "scipy.special" and isinstance(vars(import_module(module)).get(name), np.ufunc):
        return resolve_name(path)
    if module == "numpy":
        found = vars(np).get(name)
        scalar_type = isinstance(found, type) and issubclass(found, np.generic)
        if scalar_type or isinstance(found, np.ufunc | float) or name in SUMMARIES:
            return found
    return None


def _maker(path: str) -> Callable[..., Any] | None:
    module, _, name = path.rpartition(".")
    if module == "lalite.schemas":
        return BUILDERS.get(name)
    if path in SELECTORS:
        return resolve_name(path)
    if module in SETTINGS_MODULES:
        found = vars(import_module(module)).get(name)
        if isinstance(found, type) and (hasattr(found, "split") or hasattr(found, "theta")):
            return found
    return None
