"""The one form of a search space. A point is a dict from `step__param` path to value."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

from lalite.schemas.domains import Domain, Values
from lalite.schemas.values import UNSET

Point = dict[str, Any]


@dataclass(frozen=True)
class Empty:
    """No configuration at all."""


@dataclass(frozen=True)
class Const:
    """One value for one path."""

    name: str
    value: Any = field(compare=False)
    default: Any = field(default=UNSET, compare=False)
    domain: Values = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "domain", Values((self.value,)))


@dataclass(frozen=True)
class Dimension:
    """Any value of a domain for one path. Dimensions with one label are the same decision."""

    name: str
    domain: Domain
    default: Any = field(default=UNSET, compare=False)
    label: str = field(default="", compare=False)


@dataclass(frozen=True)
class Product:
    """One point from each factor. With no factors it holds one point, the empty one."""

    factors: tuple["Space", ...]


@dataclass(frozen=True)
class Sum:
    """One point from one of several disjoint cases, drawn in proportion to `weights`."""

    cases: tuple["Space", ...]
    weights: tuple[float, ...]
    label: str = field(default="", compare=False)


Space = Empty | Const | Dimension | Product | Sum
EMPTY = Empty()
UNIT = Product(())


def product_of(factors: Iterable[Space]) -> Space:
    """The product, flattened."""
    kept: list[Space] = []
    for factor in factors:
        if isinstance(factor, Empty):
            return EMPTY
        kept += factor.factors if isinstance(factor, Product) else [factor]
    return kept[0] if len(kept) == 1 else Product(tuple(kept))


def sum_of(cases: Sequence[tuple[Space, float]], label: str = "") -> Space:
    """The sum of weighted cases, less the empty ones."""
    kept = [(case, weight) for case, weight in cases if not isinstance(case, Empty)]
    if len(kept) < 2:
        return kept[0][0] if kept else EMPTY
    spaces, weights = zip(*kept, strict=True)
    return Sum(spaces, weights, label)


def size(space: Space) -> float:
    """How many configurations the space holds; infinite if a real range is in it."""
    return count(space, lambda domain: domain.size)


def count(space: Space, per_domain: Any) -> Any:
    """How many points there are when each domain stands for `per_domain(domain)` of them."""
    match space:
        case Empty():
            return 0
        case Const():
            return 1
        case Dimension(domain=domain):
            return per_domain(domain)
        case Product(factors):
            counts = [count(factor, per_domain) for factor in factors]
            return float("inf") if float("inf") in counts else prod(counts)
        case Sum(cases):
            counts = [count(case, per_domain) for case in cases]
            return float("inf") if float("inf") in counts else sum(counts)


def parts(space: Space) -> Iterator[Space]:
    """The space and every space inside it, parents first."""
    yield space
    inner = space.factors if isinstance(space, Product) else getattr(space, "cases", ())
    for each in inner:
        yield from parts(each)
