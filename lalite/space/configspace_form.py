"""The conditional form, which SMAC takes: one hyperparameter for each decision."""

from collections import Counter, defaultdict
from typing import Any

import ConfigSpace as cs

from lalite.errors import ConfigurationError
from lalite.schemas.domains import Range
from lalite.space.decisions import answers, decisions, range_of, titled
from lalite.space.draw import Decision, Trace, draw
from lalite.space.forms import Dimension, Point, Product, Space, Sum, parts

FINEST = 1e-9  # ConfigSpace rounds to 13 decimals, so a finer range is searched by position
Context = tuple[tuple[str, int], ...]
"""The cases of sums that together make a decision active."""


def to_configspace(space: Space) -> Any:
    """A `ConfigurationSpace` in which only the decisions on one point's way are active."""
    known = decisions(space)
    hyperparameters = {label: _hyperparameter(decision) for label, decision in known.items()}

    def condition(label: str, context: Context) -> Any:
        terms = [
            cs.EqualsCondition(
                hyperparameters[label], hyperparameters[sum_], hyperparameters[sum_].choices[case]
            )
            for sum_, case in context
        ]
        return _joined(cs.AndConjunction, terms)

    whole = cs.ConfigurationSpace()
    whole.add(hyperparameters.values())
    whole.add(
        [
            _joined(cs.OrConjunction, [condition(label, context) for context in contexts])
            for label, contexts in _contexts(space).items()
            if all(contexts)
        ]
    )
    return whole


def _joined(conjunction: Any, terms: list[Any]) -> Any:
    return conjunction(*terms) if len(terms) > 1 else terms[0]


def _contexts(space: Space) -> dict[str, list[Context]]:
    places = Counter(part.label for part in parts(space) if isinstance(part, Sum))
    found: dict[str, list[Context]] = defaultdict(list)

    def visit(part: Space, context: Context) -> None:
        if isinstance(part, Sum | Dimension) and context not in found[part.label]:
            found[part.label].append(context)
        if isinstance(part, Product):
            for factor in part.factors:
                visit(factor, context)
        elif isinstance(part, Sum):
            # A sum that stands in one place is active only there, so its case says it all.
            outer = context if places[part.label] > 1 else ()
            for index, case in enumerate(part.cases):
                visit(case, (*outer, (part.label, index)))

    visit(space, ())
    return found


def _is_too_fine(domain: Range) -> bool:
    return domain.last - domain.first < FINEST or (domain.log and domain.first < FINEST)


def _hyperparameter(decision: Decision) -> Any:
    if not (domain := range_of(decision)):
        weights = decision.weights if isinstance(decision, Sum) else None
        return cs.CategoricalHyperparameter(decision.label, list(titled(decision)), weights=weights)
    if _is_too_fine(domain):
        return cs.UniformFloatHyperparameter(decision.label, 0.0, 1.0)
    kind = cs.UniformIntegerHyperparameter if domain.integer else cs.UniformFloatHyperparameter
    return kind(decision.label, domain.first, domain.last, log=domain.log)


def point_of(space: Space, configuration: Any) -> Point:
    """The point that a `Configuration` stands for."""

    def decide(decision: Decision) -> Any:
        if (value := configuration.get(decision.label)) is None:
            raise ConfigurationError(
                f"This configuration has no value for {decision.label!r}.\n"
                "Fix: take it from this space's own to_configspace()."
            )
        if domain := range_of(decision):
            return (domain.at if _is_too_fine(domain) else domain.nearest)(float(value))
        choices = configuration.config_space[decision.label].choices
        return answers(decision).values[choices.index(value)]

    return draw(space, decide)


def configuration_of(space: Space, trace: Trace, configspace: Any) -> Any:
    """The `Configuration` with these answers, in the space's own `configspace`."""
    known, values = decisions(space), {}
    for label, answer in trace.items():
        target = configspace[label]
        if domain := range_of(known[label]):
            value = domain.position(answer) if _is_too_fine(domain) else answer
            values[label] = min(max(value, target.lower), target.upper)
        else:
            values[label] = target.choices[answers(known[label]).index(answer)]
    return cs.Configuration(configspace, values)
