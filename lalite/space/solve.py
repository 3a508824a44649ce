"""A formula over hyperparameters, solved into disjoint cases.

Each linked hyperparameter's domain is cut at the values that the formula mentions. Within a cell
every test has one verdict, so one example decides the cell. Cells that leave the same space for
the other hyperparameters make one case.
"""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lalite.schemas.domains import Domain, Values, merged
from lalite.schemas.formulas import Formula, Test, all_of, assign, atoms, conjuncts, names
from lalite.schemas.tuning import cells
from lalite.schemas.values import UNSET
from lalite.space.forms import EMPTY, UNIT, Const, Dimension, Space, product_of, sum_of

RANGE_WEIGHT = 3  # a whole range is as likely as this many listed values


class Solver:
    """Solves formulas over `domains`.

    The value `UNSET` leaves a hyperparameter out of the point, or, if it is `required` there to
    replace a given domain, puts in its default.
    """

    def __init__(
        self,
        domains: Mapping[str, Sequence[Domain]],
        defaults: Mapping[str, Any],
        required: Container[str] = (),
    ) -> None:
        self._domains = domains
        self._required = required
        self._defaults = defaults
        self._solved: dict[tuple[Formula, tuple[str, ...]], Space] = {}

    def solve(self, formula: Formula, open_names: Sequence[str]) -> Space:
        """Every assignment of `open_names` that satisfies the formula, each once."""
        if formula is False:
            return EMPTY
        key = formula, tuple(open_names)
        if key not in self._solved:
            groups = _linked(formula, open_names)
            self._solved[key] = product_of(self._branch(*group) for group in groups)
        return self._solved[key]

    def _branch(self, formula: Formula, group: list[str]) -> Space:
        name, *others = group
        checks = [a.check for a in atoms(formula) if isinstance(a, Test) and a.name == name]
        by_rest: dict[Space, list[Domain]] = defaultdict(list)
        for domain in self._domains[name]:
            for cell in cells(name, domain, checks) if formula is not True else [domain]:
                left = assign(formula, {name: cell.example}, self._defaults)
                by_rest[self.solve(left, others)].append(cell)
        return sum_of(
            [
                (product_of([self._dimension(name, piece), rest]), self._weight(name, piece))
                for rest, found in by_rest.items()
                for piece in _pieces(found)
            ]
        )

    def _dimension(self, name: str, piece: Domain) -> Space:
        default = self._defaults.get(name, UNSET)
        if piece.size > 1:
            return Dimension(name, piece, default)
        if piece.example is not UNSET:
            return Const(name, piece.example, default)
        return Const(name, default, default) if name in self._required else UNIT

    def _weight(self, name: str, piece: Domain) -> float:
        """A listed value weighs 1, and part of a range its share of that range."""
        if isinstance(piece, Values) and piece.size > 1:
            return sum(self._weight(name, value) for value in piece.split(()))
        whole = next(domain for domain in self._domains[name] if piece.example in domain)
        if isinstance(whole, Values) or (piece.size == 1 and not whole.integer):
            return 1
        if isinstance(piece, Values):
            piece = replace(whole, low=piece.example, high=piece.example)
        share = (piece.span[1] - piece.span[0]) / (whole.span[1] - whole.span[0])
        return max(RANGE_WEIGHT * share, 1e-9)


def _pieces(found: list[Domain]) -> list[Domain]:
    unset = [cell for cell in found if cell.example is UNSET]
    return [*unset, *merged(cell for cell in found if cell.example is not UNSET)]


def _linked(formula: Formula, open_names: Sequence[str]) -> list[tuple[Formula, list[str]]]:
    """The names in independent groups, each with its part of the formula."""
    group_of = {name: frozenset([name]) for name in open_names}
    spoken = [(part, names(part)) for part in conjuncts(formula)]
    for _, linked in spoken:
        group = frozenset().union(*(group_of[name] for name in linked))
        group_of |= dict.fromkeys(group, group)
    return [
        (
            all_of(part for part, linked in spoken if linked <= group),
            [name for name in open_names if name in group],
        )
        for group in dict.fromkeys(group_of.values())
    ]
