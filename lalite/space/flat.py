"""The SMAC-like form: a list of disjoint cases, each a dict from path to domain."""

from itertools import product

from lalite.errors import ConfigurationError
from lalite.schemas.domains import Domain
from lalite.space.forms import Const, Dimension, Product, Space, Sum, count

MOST_CASES = 1_000_000
Case = dict[str, Domain]


def to_flat(space: Space) -> list[Case]:
    """The space with every product of sums multiplied out."""
    if (total := count(space, lambda domain: 1)) > MOST_CASES:
        raise ConfigurationError(
            f"The flat form of this space has {total:,} cases, and the limit is {MOST_CASES:,}.\n"
            "Fix: use a nested form such as to_hyperopt(), or bind more hyperparameters."
        )
    return _cases(space)


def _cases(space: Space) -> list[Case]:
    match space:
        case Const() | Dimension():
            return [{space.name: space.domain}]
        case Product(factors):
            return [
                {name: domain for case in each for name, domain in case.items()}
                for each in product(*map(_cases, factors))
            ]
        case Sum(cases):
            return [flat for case in cases for flat in _cases(case)]
    return []
