"""Fitting steps whose schemas say that they can stop early."""

import math
from collections.abc import Callable

from lalite.graph.nodes import Leaf, Node, edge_leaves, map_leaves
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.groups import Chain, fit_through, transform_through
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step, build, fit_parameters
from lalite.pipeline.run.target import Retargeted

NOTE = "earlyStopping"


def stopping_early(planned: Node) -> Node:
    """The tree with early stopping switched on, wherever its author has not decided."""

    def switched_on(leaf: Leaf) -> Leaf:
        switches = {} if leaf.pinned else leaf.spec.overlay.get(NOTE, {})
        return leaf.bind({**switches, **leaf.params}) if switches else leaf

    return map_leaves(planned, switched_on)


def stops_in_time(node: Node) -> bool:
    """Whether the last step can be told how long it has."""
    return all(map(_is_timed, edge_leaves(node, -1)))


def _is_timed(leaf: Leaf) -> bool:
    return NOTE in leaf.spec.overlay and "max_seconds" in fit_parameters(leaf.spec.cls)


def fit_until(
    runner: Runner, train: Batch, watched: Batch | None, seconds: Callable[[], float]
) -> Runner:
    """`runner.fit(train)`, whose last step stops by the `watched` rows if it can.

    `seconds` is called as that step starts, and says how long it has.
    """
    match runner:
        case Chain(steps=steps):
            leading, train = fit_through(steps[:-1], train)
            watched = watched and transform_through(leading, watched)
            return Chain((*leading, fit_until(steps[-1], train, watched, seconds)))
        case Retargeted():
            step = runner.step.fit(train)
            train = train.changed(y=step.estimator.transform(train.y))
            watched = watched and watched.changed(y=step.estimator.transform(watched.y))
            return Retargeted(step, fit_until(runner.inner, train, watched, seconds))
        case Step(leaf=leaf) if _is_timed(leaf):
            X, arguments = runner.features(train), runner.fit_arguments(train)
            if watched is not None:
                held = runner.features(watched), watched.y, watched.weight
                arguments |= zip(("X_val", "y_val", "sample_weight_val"), held, strict=True)
            if (left := seconds()) < math.inf:
                arguments["max_seconds"] = left
            return runner.fitted(build(leaf).fit(X, train.y, **arguments), train.columns)
    return runner.fit(train)
