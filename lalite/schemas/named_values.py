"""Values written as attributes, as in `LR(LR.solver.sag)`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from lalite.errors import UnknownNameError, UsageError, did_you_mean, listed
from lalite.schemas.spec import Spec
from lalite.schemas.tuning import listed_values
from lalite.schemas.values import Json


@dataclass(frozen=True)
class NamedValue:
    """A value that knows which hyperparameter it is for."""

    hyperparameter: str
    value: Any

    def __repr__(self) -> str:
        return f"{self.hyperparameter}={self.value!r}"


def _by_attribute(spec: Spec, name: str) -> Json:
    known = spec.hyperparams
    if name not in known.properties:
        raise UnknownNameError(
            f"{spec.name} has no hyperparameter {name!r}.{did_you_mean(name, known.properties)}"
        )
    return {
        "none" if value is None else re.sub(r"\W", "_", str(value)): value
        for value in listed_values(known.checks[name])
    }


def value_named(spec: Spec, name: str, attribute: str) -> NamedValue:
    """The value that `Op.name.attribute` stands for."""
    values = _by_attribute(spec, name)
    if attribute not in values:
        advice = did_you_mean(attribute, values) or f" It has {listed(values) or 'none'}."
        raise UnknownNameError(f"{spec.name}.{name} has no listed value {attribute!r}.{advice}")
    return NamedValue(name, values[attribute])


class ValuesOf:
    """The listed values of one hyperparameter, as attributes."""

    def __init__(self, spec: Spec, name: str) -> None:
        self._spec, self._name = spec, name

    def __getattr__(self, attribute: str) -> NamedValue:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return value_named(self._spec, self._name, attribute)

    def __dir__(self) -> list[str]:
        return list(_by_attribute(self._spec, self._name))

    def __iter__(self) -> Iterator[Any]:
        return iter(_by_attribute(self._spec, self._name).values())

    def __repr__(self) -> str:
        return f"{self._spec.name}.{self._name}: {list(self)}"


class HyperparametersOf:
    """`Op.enum`: each hyperparameter's listed values, as attributes."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def __getattr__(self, name: str) -> ValuesOf:
        if name.startswith("_"):
            raise AttributeError(name)
        _by_attribute(self._spec, name)
        return ValuesOf(self._spec, name)

    def __dir__(self) -> list[str]:
        return list(self._spec.hyperparams.properties)


def bound_by(spec: Spec, args: Iterable[Any], kwargs: Json) -> Json:
    """The values that a call binds, by name."""
    bound: Json = {}
    positions = iter(spec.overlay.get("positional", ()))
    for argument in [*args, *(NamedValue(*pair) for pair in kwargs.items())]:
        if not isinstance(argument, NamedValue) and (position := next(positions, None)):
            argument = NamedValue(position, argument)
        if not isinstance(argument, NamedValue):
            first = next(iter(spec.hyperparams.properties), "name")
            raise UsageError(
                f"{spec.name} takes its hyperparameters by name, but got {argument!r} alone.\n"
                f"Fix: name it, as in {spec.name}({first}=...)."
            )
        name, value = argument.hyperparameter, argument.value
        if name in bound:
            raise UsageError(f"{spec.name} was given {name} twice.\nFix: keep one of them.")
        bound[name] = value.value if isinstance(value, NamedValue) else value
    return bound
