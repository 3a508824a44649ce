"""A graph against its data: the check before a fit, and the space of what can run."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from lalite.errors import DataError
from lalite.graph.nodes import Leaf, Node
from lalite.graph.paths import rooted
from lalite.schemas.data.types import DataType
from lalite.schemas.values import Json
from lalite.space.compile import Place, compile_graph
from lalite.space.flow import After, Flow
from lalite.space.forms import Product, Space, Sum

MOST_REASONS = 3
NO_ANSWER = (
    "{} cannot give the probabilities or margins that the scorer needs.\n"
    "Fix: follow it with a calibrator such as Platt, or choose another scoring."
)
UNMERGED = "{} gives one answer for each window, not each row.\nFix: end with >> Voting."


def require_fitting(node: Node, data: DataType, notes_of: Callable[[Leaf], Json]) -> None:
    """Refuse a graph of which no configuration can be fitted on the data."""
    flow = Flow(notes_of)
    if not flow.outputs(node, data, After()):
        raise _nothing_runs(flow)


def compile_for(
    planned: Node, data: DataType, notes_of: Callable[[Leaf], Json]
) -> tuple[Space, list[str]]:
    """The configurations that can be fitted and scored, and why the others were dropped.

    One that runs only if a selector happens to drop some column is kept as a last resort.
    """
    compile_graph(planned)  # a mistake in the graph itself is not the data's fault
    try:
        return _compiled(planned, data._replace(is_cautious=True), notes_of)
    except DataError:
        return _compiled(planned, data, notes_of)


def _compiled(
    planned: Node, data: DataType, notes_of: Callable[[Leaf], Json]
) -> tuple[Space, list[str]]:
    flow, root = Flow(notes_of), rooted(planned)
    wanted = set()
    for output in flow.outputs(root, data, After()):
        if output.answers and not output.is_cut:
            wanted.add(output)
        else:
            flow.refuse(output, UNMERGED if output.is_cut else NO_ANSWER)
    if not wanted:
        raise _nothing_runs(flow)
    space = flow.space(root, data, After(), wanted, Place())[0]
    dropped = [
        f"{f'after {giver}: ' if giver else ''}{reason.splitlines()[0]}"
        for reason, giver in flow.refusals.items()
    ]
    return _relabelled(space, defaultdict(list)), dropped


def _nothing_runs(flow: Flow) -> DataError:
    """A bound that only narrows a range is no cause, so the latest refusals speak first."""
    latest, *others = reversed(flow.refusals)
    if not others:
        return DataError(latest)
    also = [f"Also: {reason.splitlines()[0]}" for reason in others[: MOST_REASONS - 1]]
    return DataError("\n".join([latest, *also]))


def _relabelled(space: Space, seen: dict[str, list[tuple[float, ...]]]) -> Space:
    """The space with sums under one label only if they are the same decision."""
    match space:
        case Product(factors):
            return Product(tuple(_relabelled(factor, seen) for factor in factors))
        case Sum(cases, weights, label):
            if weights not in seen[label]:
                seen[label].append(weights)
            number = seen[label].index(weights)
            inner = tuple(_relabelled(case, seen) for case in cases)
            return replace(space, cases=inner, label=f"{label} {number + 1}" if number else label)
    return space
