"""The space of one operator's own hyperparameters."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from lalite.errors import ConfigurationError, SchemaError
from lalite.graph.nodes import Leaf
from lalite.schemas.builders import Schema
from lalite.schemas.checks import Check
from lalite.schemas.domains import Domain, Range, Values
from lalite.schemas.formulas import Formula, IsSet, all_of, assign, either, names, negation
from lalite.schemas.hyperparams import Constraint
from lalite.schemas.tuning import tuned_domains
from lalite.schemas.values import UNSET
from lalite.schemas.wording import describe, describe_rule
from lalite.space.forms import EMPTY, UNIT, Space
from lalite.space.solve import Solver


@lru_cache(maxsize=4096)
def leaf_space(leaf: Leaf) -> Space:
    """Every configuration that a search may try for this operator, by bare hyperparameter name."""
    return solve_leaf(leaf, rules_of(leaf))


def open_names(leaf: Leaf) -> list[str]:
    """The hyperparameters that a search sets."""
    relevant = () if leaf.pinned else leaf.spec.hyperparams.relevant
    unbound = (name for name in relevant if name not in leaf.params)
    return [*unbound, *leaf.domains]


def rules_of(leaf: Leaf) -> list[Constraint]:
    """The constraints on a search. One meant only to guide it yields to what the user names."""
    known = leaf.spec.hyperparams
    guiding = [
        rule
        for rule in known.search_constraints
        if not leaf.pinned and not names(formula(leaf, rule)) & leaf.params.keys()
    ]
    return [*known.constraints, *guiding]


def formula(leaf: Leaf, rule: Constraint) -> Formula:
    """The rule's formula, or the error that says a space cannot express it."""
    if rule.formula is None:
        raise SchemaError(
            f"A search space cannot express {rule.inexpressible!r} in this constraint of "
            f"{leaf.spec.name}: {describe_rule(rule.schema)}.\n"
            "Fix: write it with properties, allOf, anyOf, oneOf, not and if/then/else."
        )
    return rule.formula


def domains_of(leaf: Leaf, name: str) -> list[Domain]:
    """What a search may try for one open hyperparameter, constraints aside."""
    known, given = leaf.spec.hyperparams, leaf.params.get(name)
    if not isinstance(given, Schema):
        if domains := known.tuned(name):
            return domains
        raise SchemaError(
            f"{leaf.spec.name} marks {name} as relevantToOptimizer, but its schema offers no "
            "values to try.\nFix: give it an enum, or a type with bounds."
        )
    legal = [known.checks[name]] if name in known.checks else []
    if domains := tuned_domains(name, given, Check(given), *legal):
        return domains
    raise ConfigurationError(
        f"Invalid domain for {leaf.spec.name}({name}={given!r}): it holds no legal value.\n"
        f"Fix: {name} must be {describe(known.properties.get(name, True))}."
    )


def solve_leaf(
    leaf: Leaf,
    rules: Iterable[Constraint],
    condition: Formula = True,
    replaced: Mapping[str, list[Domain]] | None = None,
) -> Space:
    """The assignments of the open hyperparameters that keep the rules and the condition."""
    known, searched, rules = leaf.spec.hyperparams, open_names(leaf), list(rules)
    values = leaf.values
    if not searched:
        return UNIT if condition and all(rule.holds(values) for rule in rules) else EMPTY
    fixed = {name: values.get(name, UNSET) for name in known.properties if name not in searched}
    conditional = [name for name in searched if name in known.activity]
    whole = all_of(
        [
            condition,
            *(formula(leaf, rule) for rule in rules),
            *(
                either(formula(leaf, known.activity[name]), IsSet(name), negation(IsSet(name)))
                for name in conditional
            ),
        ]
    )
    remaining = assign(whole, fixed, known.defaults)
    if remaining is False:
        return EMPTY
    domains = {name: domains_of(leaf, name) for name in searched} | dict(replaced or {})
    # Deciding on listed values first, and on conditional hyperparameters last, gives few cases.
    searched.sort(key=lambda n: (n in conditional, any(isinstance(d, Range) for d in domains[n])))
    for name in conditional:
        domains[name] = [Values((UNSET,)), *domains[name]]
    return Solver(domains, known.defaults, leaf.domains).solve(remaining, searched)
