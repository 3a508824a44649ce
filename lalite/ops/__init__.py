"""Every bundled operator, under its library's class name. A library loads on first use."""

from lalite.errors import did_you_mean as _did_you_mean
from lalite.pipeline.operator import Operator as _Operator
from lalite.schemas.catalogue import catalogue as _catalogue

__all__ = sorted(_catalogue())


def __getattr__(name: str) -> _Operator:
    if name not in _catalogue():
        raise AttributeError(f"lalite.ops has no operator {name!r}.{_did_you_mean(name, __all__)}")
    spec = _catalogue()[name]
    if spec.name not in globals():
        globals()[spec.name] = _Operator.entry(spec)
    entry: _Operator = globals()[spec.name]
    return entry


def __dir__() -> list[str]:
    return __all__
