"""Every error that lalite raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

from jsonschema import ValidationError

EXTRA_BY_PACKAGE = {
    "ConfigSpace": "smac",
    "PIL": "torch",
    "catboost": "catboost",
    "distributed": "dask",
    "huggingface_hub": "torch",
    "imblearn": "imblearn",
    "optuna": "optuna",
    "skorch": "torch",
    "smac": "smac",
    "torch": "torch",
    "transformers": "torch",
    "xgboost": "xgboost",
}


class LaliteError(Exception):
    """A mistake that the user can mend; the text names its cause and a fix."""


class InvalidError(LaliteError, ValidationError, ValueError):
    """Something does not fit its schema. `message` is the whole explanation."""

    def __init__(self, message: str) -> None:
        ValidationError.__init__(self, message)
        self.args = (message,)

    def __str__(self) -> str:
        return self.message


class ConfigurationError(InvalidError):
    """An operator's hyperparameters, a graph's shape or a search's options are wrong."""


class DataError(InvalidError):
    """A step cannot take the data that reaches it."""


class SchemaError(ConfigurationError):
    """A schema is malformed, or says something that no search space can express."""


class FormatError(LaliteError, ValueError):
    """Pipeline text, JSON or a file cannot be read or written."""


class SearchError(LaliteError, ValueError):
    """A search could not produce a model."""


class UsageError(ConfigurationError, TypeError):
    """An operator or a function is used in a way that has no meaning."""


class UnknownNameError(ConfigurationError, AttributeError):
    """An attribute, such as a value in `LR.solver.sag`, does not exist."""


class MissingExtraError(LaliteError, ImportError):
    """A feature needs a package that is not installed."""


@contextmanager
def needs_extra(feature: str) -> Iterator[None]:
    """Turn a failed import of an optional package into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package not in EXTRA_BY_PACKAGE:
            raise
        extra = EXTRA_BY_PACKAGE[package]
        raise MissingExtraError(
            f"{feature} needs the package {package}, which is not installed.\n"
            f'Fix: install the extra lalite[{extra}]; from a checkout, pip install ".[{extra}]".'
        ) from error


def did_you_mean(given: Any, known: Iterable[Any]) -> str:
    """A sentence, led by a space, that names the nearest known word; empty if none is near."""
    by_lower = {word.lower(): word for word in known if isinstance(word, str)}
    near = get_close_matches(str(given).lower(), by_lower, n=1)
    return f" Did you mean {by_lower[near[0]]!r}?" if near else ""


def listed(items: Iterable[Any], last: str = "and", most: int = 8) -> str:
    """Items as prose: "a, b and c", cut short after `most`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
