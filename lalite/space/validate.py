"""Judging an operator's configuration, and explaining a bad one."""

from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from lalite.errors import ConfigurationError, did_you_mean, listed
from lalite.graph.combine import check_shape
from lalite.graph.nodes import Choice, Leaf, Node, Seq, walk
from lalite.graph.paths import unknown_hyperparameter
from lalite.schemas.builders import Schema
from lalite.schemas.domains import Range, Values
from lalite.schemas.formulas import Test, atoms, names
from lalite.schemas.hyperparams import Constraint
from lalite.schemas.tuning import listed_values
from lalite.schemas.values import Json, is_number
from lalite.schemas.wording import describe, describe_rule, shortened
from lalite.space.forms import Empty
from lalite.space.leaf import domains_of, open_names, solve_leaf

SEARCHES = "Hyperopt(planned).fit(X, y) or planned.auto_configure(X, y)"


def check_tree(node: Node) -> None:
    """Refuse a tree that neither defaults nor tuning could make valid."""
    check_shape(node)
    for each in walk(node):
        if isinstance(each, Leaf):
            check_leaf(each)


@lru_cache(maxsize=1024)
def require_trainable(node: Node) -> None:
    """Refuse a tree that cannot be fitted as it stands."""
    check_tree(node)
    if isinstance(node, Seq) and isinstance(last := node.parts[-1], Leaf):
        _refuse_late_target_step(last, len(node.parts))
    for each in walk(node):
        if isinstance(each, Choice):
            raise ConfigurationError(
                f"{shortened(each, 120)} is an open choice, so it cannot be fitted.\n"
                f"Fix: keep one option, or let a search choose: {SEARCHES}."
            )
        if isinstance(each, Leaf) and not check_leaf(each):
            raise _needs_tuning(each)


def _refuse_late_target_step(last: Leaf, steps: int) -> None:
    if steps > 1 and last.spec.role == "target":
        raise ConfigurationError(
            f"{last.spec.name} changes the target for the steps after it, and none follows.\n"
            f"Fix: put it first, as in {last.spec.name} >> Ridge."
        )


def is_trainable(node: Node) -> bool:
    """Whether the tree can be fitted as it stands."""
    try:
        require_trainable(node)
    except ConfigurationError:
        return False
    return True


@lru_cache(maxsize=4096)
def check_leaf(leaf: Leaf) -> bool:
    """True if the operator is valid as it stands, False if only once tuned; else an error."""
    known = leaf.spec.hyperparams
    for name, value in leaf.params.items():
        if name not in known.properties and not leaf.spec.passes_on(name):
            raise unknown_hyperparameter(leaf, name)
        if isinstance(value, Schema):
            _refuse_misspelt_values(leaf, name, value)
            domains_of(leaf, name)
        elif name in known.checks and not known.allows(name, value):
            raise _illegal_value(leaf, name, value)
    values = leaf.values
    missing = [name for name in known.properties if name not in values]
    if not (leaf.domains or missing) and all(rule.holds(values) for rule in known.constraints):
        return True
    if unreachable := [name for name in missing if name not in open_names(leaf)]:
        raise ConfigurationError(
            f"{leaf.spec.name} needs a value for {listed(unreachable)}, which has no default.\n"
            f"Fix: {leaf.spec.name}({unreachable[0]}=...)."
        )
    if not _is_satisfiable(leaf, known.constraints):
        raise unsatisfiable(leaf)
    return False


def _refuse_misspelt_values(leaf: Leaf, name: str, domain: Schema) -> None:
    """A domain is cut to the legal values, which must not hide a typing slip."""
    check = leaf.spec.hyperparams.checks.get(name)
    for value in domain.get("enum", ()):
        if isinstance(value, str) and check and not check.accepts(value):
            words = [each for each in listed_values(check) if isinstance(each, str)]
            if get_close_matches(value.lower(), words, cutoff=0.8):
                raise _illegal_value(leaf, name, value)


def unsatisfiable(leaf: Leaf) -> ConfigurationError:
    """The error for an operator whose constraints no tuning can keep."""
    rules = list(leaf.spec.hyperparams.constraints)
    if _is_satisfiable(leaf, rules):
        return ConfigurationError(f"{leaf} has no configuration worth trying.\nFix: bind one.")
    alone = next(([rule] for rule in rules if not _is_satisfiable(leaf, [rule])), None)
    for rule in [] if alone else list(rules):
        if not _is_satisfiable(leaf, fewer := [other for other in rules if other is not rule]):
            rules = fewer
    rules = alone or rules
    linked = {name for rule in rules for name in names(rule.formula or True)}
    if linked & leaf.params.keys() or (alone and not alone[0].formula):
        return _broken(leaf, rules)
    return ConfigurationError(
        f"The constraints of {leaf.spec.name} are contradictory: no configuration in its tuned "
        f"ranges keeps {listed(repr(describe_rule(rule.schema)) for rule in rules)}.\n"
        "Fix: loosen or remove a constraint, or widen a range."
    )


def _is_satisfiable(leaf: Leaf, rules: list[Constraint]) -> bool:
    return not isinstance(solve_leaf(leaf, rules), Empty)


def _illegal_value(leaf: Leaf, name: str, value: Any) -> ConfigurationError:
    known = leaf.spec.hyperparams
    check, advice = known.checks[name], ""
    if isinstance(value, str):
        advice = did_you_mean(value, listed_values(check))
    if meant := [near for near in _lookalikes(value) if check.accepts(near)]:
        fix = f"{name}={meant[0]!r}"
    elif isinstance(value, list | tuple | range) and value and all(map(check.accepts, value)):
        fix = f"give one value, or tune over several with {name}=Enum({shortened(list(value))})"
    elif name in known.defaults:
        fix = f"give such a value, or leave it out for the default, {known.defaults[name]!r}"
    else:
        fix = "give such a value"
    return ConfigurationError(
        f"Invalid configuration for {leaf.spec.name}({name}={shortened(value)}):\n"
        f"{name} must be {describe(check.schema)}.{advice}\nFix: {fix}."
    )


def _lookalikes(value: Any) -> Iterator[Any]:
    """The values of other types that a user may have meant."""
    if isinstance(value, str):
        yield from (each for each in (None, True, False) if str(each).lower() == value.lower())
        yield value.lower()
        try:
            value = float(value)
        except ValueError:
            return
    if is_number(value) and abs(value) < 1e15:
        yield from [int(value), float(value)] if value == int(value) else [value]


def _broken(leaf: Leaf, rules: list[Constraint]) -> ConfigurationError:
    values = leaf.values
    reasons = "; ".join(_reason(rule, values) for rule in rules)
    return ConfigurationError(
        f"Invalid configuration for {shortened(leaf, 200)} due to constraint:\n{reasons}.\n"
        f"Fix: {', or '.join(_fixes(leaf, rules)) or 'choose values that keep it'}."
    )


def _reason(rule: Constraint, values: Json) -> str:
    """`message` is the description with this configuration's values written in."""
    template = rule.schema.get("message")
    is_settled = not any(isinstance(value, Schema) for value in values.values())
    return template.format_map(values) if template and is_settled else describe_rule(rule.schema)


def _fixes(leaf: Leaf, rules: list[Constraint]) -> Iterator[str]:
    """Each change of a single hyperparameter that mends the configuration."""
    known, values = leaf.spec.hyperparams, leaf.values
    tests = [a for rule in rules for a in atoms(rule.formula or True) if isinstance(a, Test)]
    if leaf.domains:
        return
    for name in sorted({test.name for test in tests}):
        own = [test.check for test in tests if test.name == name]

        def mends(value: Any, name: str = name) -> bool:
            changed = {**values, name: value}
            return known.allows(name, value) and all(
                rule.holds(changed) for rule in known.constraints
            )

        if name in known.defaults and mends(known.defaults[name]):
            yield f"{name}={known.defaults[name]!r}"
            continue
        named = [*listed_values(known.checks[name]), *(v for c in own for v in c.named_values)]
        if options := [repr(value) for value in Values(tuple(named)).distinct() if mends(value)]:
            yield f"{name}={listed(options, 'or')}"
        elif cuts := {cut for check in own for cut in check.cuts}:
            yield from _numeric_fix(name, cuts, mends)


def _numeric_fix(name: str, cuts: set[float], mends: Any) -> Iterator[str]:
    low, high = min(cuts), max(cuts)
    for integer in (False, True):
        around = (
            Range(int(low) - 2, int(high) + 2, True) if integer else Range(low - 1.0, high + 1.0)
        )
        examples = (cell.grid(1)[0] for cell in around.split({0, *cuts}))
        if (found := next(filter(mends, examples), None)) is not None:
            yield f"a value such as {name}={found!r}"
            return


def _needs_tuning(leaf: Leaf) -> ConfigurationError:
    values = leaf.values
    unset = [*leaf.domains, *(n for n in leaf.spec.hyperparams.properties if n not in values)]
    if unset:
        return ConfigurationError(
            f"{shortened(leaf, 200)} leaves {listed(unset)} open, so it cannot be fitted.\n"
            f"Fix: give one value, or let a search choose: {SEARCHES}."
        )
    broken = next(rule for rule in leaf.spec.hyperparams.constraints if not rule.holds(values))
    message = _broken(leaf, [broken]).message
    return ConfigurationError(f"{message} Or let a search choose: {SEARCHES}.")
