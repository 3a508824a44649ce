"""From the flat tree that users write to the nesting that runs."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, reduce
from pkgutil import resolve_name

from lalite.graph.nodes import Frozen, Leaf, Node, Seq, Union
from lalite.graph.paths import steps
from lalite.pipeline.run.groups import Chain, Fork, Kept
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step
from lalite.pipeline.run.wrappers import Unaltered, WrapsAfter, WrapsBefore
from lalite.schemas.spec import Spec

RUNNER_BY_ROLE = {
    "transformer": "step.Step",
    "predictor": "out_of_fold.Predictor",
    "decision": "decision.Decision",
    "join": "groups.Join",
    "resampler": "resample.Resample",
    "target": "target.TargetStep",
}


@cache
def _runner_class(spec: Spec) -> type[Step]:
    path = spec.overlay.get("runner") or f"{__package__}.{RUNNER_BY_ROLE[spec.role]}"
    return resolve_name(path)


@lru_cache(maxsize=256)
def _lower_leaf(leaf: Leaf) -> Step:
    return _runner_class(leaf.spec)(leaf)


def lower(node: Node) -> Runner:
    """The unfitted runner for a tree with no open choice."""
    match node:
        case Leaf():
            return _lower_leaf(node)
        case Frozen(fit=fit):
            return Kept(fit)
        case Union():
            named = steps(node)
            return Fork(tuple(named), tuple(map(lower, named.values())))
    return assemble([lower(each) for each in flat_steps(node)])


def flat_steps(node: Node) -> Iterator[Node]:
    """The steps of a sequence, with sequences inside it opened."""
    if isinstance(node, Seq):
        for part in node.parts:
            yield from flat_steps(part)
    else:
        yield node


def assemble(parts: Sequence[Runner]) -> Runner:
    """Runners in a row, fitted or not, with each wrapping step put around its neighbours."""
    for index in reversed(range(1, len(parts))):
        if isinstance(wrapper := parts[index], WrapsBefore):
            # What learns nothing from the rows runs once, outside the wrapper's folds.
            last = _last_that_acts(parts[:index])
            start = next((i for i in range(last) if parts[i].learns), last)
            wrappers = (part for part in parts[: index + 1] if isinstance(part, WrapsBefore))
            start = start if all(each.skips_stateless for each in wrappers) else 0
            wrapped = wrapper.around(assemble(parts[start:index]))
            return assemble([*parts[:start], wrapped, *parts[index + 1 :]])
    for index, wrapper in enumerate(parts[:-1]):
        if isinstance(wrapper, WrapsAfter):
            return assemble([*parts[:index], wrapper.around(assemble(parts[index + 1 :]))])
    if (last := _last_that_acts(parts)) < len(parts) - 1 and parts[last].offers("predict"):
        return reduce(Unaltered, parts[last + 1 :], assemble(parts[: last + 1]))  # type: ignore[arg-type]
    return parts[0] if len(parts) == 1 else Chain(tuple(parts))


def is_no_op(node: Node) -> bool:
    """Whether this is the step that stands for no step."""
    return isinstance(node, Leaf) and node.spec.path == "lalite.algorithms.concat.NoOp"


def _last_that_acts(parts: Sequence[Runner]) -> int:
    """The position of the last part that is not `NoOp`; 0 if all are."""
    backwards = zip(range(len(parts) - 1, 0, -1), reversed(parts), strict=False)
    return next((i for i, p in backwards if not (isinstance(p, Step) and is_no_op(p.leaf))), 0)


def fitted_steps(node: Node, fitted: Runner) -> list[Runner]:
    """The fitted runner of each part of a group."""
    if isinstance(fitted, Fork) and isinstance(node, Union):
        return list(fitted.branches)
    remaining = fitted.parts()
    return [assemble([next(remaining) for _ in flat_steps(part)]) for part in node.inner]
