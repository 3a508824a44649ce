"""The user's own guesses, as points of the space where they are."""

from collections.abc import Iterator, Sequence

from lalite.errors import ConfigurationError
from lalite.graph.nodes import Choice, Frozen, Leaf, Node, essence, walk
from lalite.graph.paths import rooted, steps
from lalite.pipeline.search_space import SearchSpace
from lalite.search.strategy import Proposal
from lalite.space.forms import Point
from lalite.space.leaf import open_names
from lalite.space.validate import require_trainable


def proposal_for(space: SearchSpace, guess: Node) -> Proposal:
    """A guess is tried as it is. Its point is empty if it is no way of setting the planned tree."""
    try:
        require_trainable(guess)
    except ConfigurationError as error:
        raise ConfigurationError(f"warm_start needs trainable pipelines. {error}") from None
    leaves = [node for node in walk(guess) if isinstance(node, Leaf | Frozen)]
    for point, rest in _readings(rooted(space.planned), "", leaves):
        if not rest and essence(space.node_at(point)) == essence(guess):
            return Proposal(point, node=guess)
    return Proposal({}, node=guess)


def _readings(
    planned: Node, path: str, leaves: Sequence[Node]
) -> Iterator[tuple[Point, Sequence[Node]]]:
    """Each way to read the first leaves as a setting of `planned`, with the leaves left over."""
    if isinstance(planned, Choice):
        for option in planned.parts:
            for point, rest in _readings(option, path, leaves):
                yield {path.removesuffix("__"): option} | point, rest
        return
    ways: list[tuple[Point, Sequence[Node]]] = [({}, leaves)]
    if isinstance(planned, Leaf | Frozen):
        own = _setting(planned, leaves[0], path) if leaves else None
        ways = [] if own is None else [(own, leaves[1:])]
    for name, step in steps(planned).items():
        ways = [
            (point | more, left)
            for point, rest in ways
            for more, left in _readings(step, f"{path}{name}__", rest)
        ]
    yield from ways


def _setting(planned: Node, given: Node, path: str) -> Point | None:
    if not (isinstance(planned, Leaf) and isinstance(given, Leaf)):
        return {} if planned == given else None
    if planned.spec != given.spec:
        return None
    values, activity = given.values, given.spec.hyperparams.activity
    active = (n for n in open_names(planned) if n not in activity or activity[n].holds(values))
    return {path + name: values[name] for name in active if name in values}
