"""The ways in which one operator can meet a type, each with the type that comes out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from itertools import product

from lalite.errors import DataError, listed
from lalite.graph.nodes import Leaf
from lalite.schemas.checks import Check
from lalite.schemas.data import gives
from lalite.schemas.data.takes import Bound, problem
from lalite.schemas.data.types import DataType
from lalite.schemas.domains import Domain, Range, Values
from lalite.schemas.formulas import Formula, Test, all_of, any_of, assign, negation
from lalite.schemas.spec import noted
from lalite.schemas.values import UNSET, Json
from lalite.schemas.wording import describe_rule
from lalite.space.forms import Empty, Space
from lalite.space.leaf import domains_of, formula, leaf_space, open_names, rules_of, solve_leaf


@dataclass(frozen=True)
class Variant:
    """The configurations that keep `condition` give `output`. `weight` is their share."""

    condition: Formula
    output: DataType
    weight: float = 1.0


@dataclass
class Meeting:
    """One operator and one input type. Later steps care about widths up to `reach`.

    `refusals` gathers why some configurations cannot run.
    """

    leaf: Leaf
    notes: Json
    data: DataType
    reach: int
    refusals: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._open = open_names(self.leaf)
        values, known = self.leaf.values, self.leaf.spec.hyperparams
        self._fixed = {n: values.get(n, UNSET) for n in known.properties if n not in self._open}
        self._shrunk: dict[str, list[Domain]] = {}
        self.variants = [each for case in self._cases() for each in self._variants(*case)]

    def space(self, variants: list[Variant]) -> Space:
        """The configurations of these variants."""
        return self._solved(any_of(variant.condition for variant in variants))

    def _solved(self, condition: Formula) -> Space:
        if condition is True and not self._shrunk:
            return leaf_space(self.leaf)
        return solve_leaf(self.leaf, rules_of(self.leaf), condition, self._shrunk)

    def _settled(self, condition: Formula) -> Formula:
        return assign(condition, self._fixed, self.leaf.spec.hyperparams.defaults)

    def _is_possible(self, condition: Formula) -> bool:
        if isinstance(condition, bool):
            return condition
        return not isinstance(self._solved(condition), Empty)

    def _cases(self) -> Iterator[tuple[Formula, list[Json]]]:
        """Each way for the `when` notes to hold or not: its condition, and those that hold."""
        options = []
        conditions = (condition for _, condition in self.leaf.spec.conditional_notes)
        for when, rule in zip(self.notes.get("when", ()), conditions, strict=True):
            holds = self._settled(formula(self.leaf, rule))
            both = [(holds, [when]), (negation(holds), [])]
            options.append([each for each in both if each[0] is not False])
        for picks in product(*options):
            if self._is_possible(condition := all_of(holds for holds, _ in picks)):
                yield condition, [when for _, whens in picks for when in whens]

    def _variants(self, condition: Formula, whens: list[Json]) -> Iterator[Variant]:
        notes, name = reduce(noted, whens, self.notes), self.leaf.spec.name
        data = self.data
        if self.leaf.spec.role == "target":  # gaps pass through, for a forecaster to take
            data = data._replace(target=data.target._replace(gaps=False))
        if reason := problem(name, notes, data):
            if reason != problem(name, self.notes, data):
                where = listed(describe_rule(when["if"]) for when in whens)
                reason = str(problem(f"{name} (where {where})", notes, data))
            self.refusals.append(reason)
            return
        condition = all_of([condition, *self._limits(notes)])
        for narrower, width, weight in self._widths(notes):
            if self._is_possible(both := all_of([condition, narrower])):
                try:
                    yield Variant(both, self._output(notes, width), weight)
                except DataError as error:
                    self.refusals.append(error.message)

    def _limits(self, notes: Json) -> Iterator[Formula]:
        for name, bounds in bounds_of(notes, self._open).items():
            data, is_usual = self.data, name in self._open and name not in self.leaf.params
            if is_usual:
                data = data._replace(rows=min(data.rows, data.safe_rows))
            most, bound = min((b.value(data, self.leaf.values), b) for b in bounds)
            if most >= largest_integer(self.leaf, name):
                continue
            self.refusals.append(
                f"{self.leaf.spec.name} cannot have {name} above {most}: "
                f"{bound.reason(data)}.\nFix: lower {name}, or give it more data."
            )
            yield self._settled(_at_most(name, int(most)))
            if is_usual:
                self._shrink(name, int(most))

    def _shrink(self, name: str, most: int) -> None:
        """Where the usual range lies wholly above the bound, try the bound itself."""
        least = [
            d.low if isinstance(d, Range) else min(d, key=str) for d in domains_of(self.leaf, name)
        ]
        is_above = all(type(value) is int and value > most for value in least)
        if is_above and self.leaf.spec.hyperparams.checks[name].accepts(most):
            self._shrunk[name] = [Values((most,))]

    def _widths(self, notes: Json) -> Iterator[tuple[Formula, int | str | None, float]]:
        """Conditions under which later steps see one width, each with it and its weight."""
        width = notes.get("gives", {}).get("columns")
        if not isinstance(width, dict):
            yield True, width, 1.0
            return
        name = width["hyperparameter"]
        narrows = any(b.measure == "columns" for b in bounds_of(notes, [name]).get(name, ()))
        most, vague = (self.data.width, "fewer") if narrows else (math.inf, None)
        if name not in self._open:
            value = self.leaf.values[name]
            yield True, int(min(value, most)) if type(value) is int else vague, 1.0
            return
        domains, rest = self._shrunk.get(name) or domains_of(self.leaf, name), 1.0
        small = range(1, int(min(self.reach, most)))
        listed_widths = [(w, d) for d in domains for w in small if w in d]
        for value, domain in listed_widths:
            weight = _share(domain, value) / len(domains)
            rest -= weight
            yield Test(name, Check({"type": "integer", "const": value})), value, weight
        others = negation(_at_most_only(name, small.stop - 1)) if listed_widths else True
        yield others, vague, max(rest, 1e-9)

    def _output(self, notes: Json, width: int | str | None) -> DataType:
        spec, data = self.leaf.spec, self.data
        stated = notes.get("gives", {})
        if spec.overlay.get("selectsByName") and not self._open:
            values = self.leaf.values
            output = gives.projected(data, values["columns"], values["drop_columns"])
        elif spec.role == "target":
            return gives.retargeted(data)
        elif spec.joins or stated.get("form") == "same":
            return gives.given({"form": "same", **stated}, data)
        elif stated:
            output = gives.given(stated | {"columns": width}, data)
        elif spec.role == "resampler":
            output = gives.given({"form": "same", "rows": "unknown"}, data)
        elif spec.role in ("predictor", "decision"):
            output = gives.predicted(data)
        else:
            output = data.with_unknown_features()
        answers = data.answers if "passesOn" in spec.overlay else notes.get("answers", True)
        is_cut = (data.is_cut or "cutsRows" in spec.overlay) and "mergesRows" not in spec.overlay
        return output._replace(answers=answers, is_cut=is_cut)


def bounds_of(notes: Json, tuned: list[str]) -> dict[str, list[Bound]]:
    """The data's bounds on each hyperparameter, given which are tuned."""
    soft = {n: b for n, b in notes.get("atMostForOptimizer", {}).items() if n in tuned}
    hard = notes.get("atMost", {})
    return {n: [*map(Bound.of, hard.get(n, []) + soft.get(n, []))] for n in hard | soft}


def largest_integer(leaf: Leaf, name: str) -> int:
    """The largest integer that a hyperparameter may take; 0 if it takes none."""
    values = [leaf.values.get(name)]
    if name in open_names(leaf):
        domains = domains_of(leaf, name)
        values = [v for d in domains for v in ([d.last] if isinstance(d, Range) else d)]
    return max((value for value in values if type(value) is int), default=0)


def _share(domain: Domain, value: int) -> float:
    if isinstance(domain, Values):
        return 1 / domain.size
    return domain.position(value + 0.5) - domain.position(value - 0.5)


@lru_cache(maxsize=256)
def _at_most(name: str, most: int) -> Formula:
    """Not an integer above `most`."""
    return negation(Test(name, Check({"type": "integer", "exclusiveMinimum": most})))


def _at_most_only(name: str, most: int) -> Formula:
    """An integer from 1 to `most`."""
    return Test(name, Check({"type": "integer", "minimum": 1, "maximum": most}))
