"""Getting a step's estimator from a fit that was made for several values of a hyperparameter."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple

from lalite.algorithms.one_fit.base import OneFit
from lalite.graph.nodes import Leaf
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.tie import answered_by_one_fit, kin

if TYPE_CHECKING:
    from lalite.pipeline.run.step import Step


class Answer(NamedTuple):
    """An estimator that answers as if it had been fitted alone, and the fit that it came from."""

    estimator: Any
    source: OneFit


def from_one_fit(step: "Step", batch: Batch, build: Callable[[Leaf], Any]) -> Answer | None:
    """The step's estimator for this batch; None if it is to be fitted alone."""
    if batch.tie is None or (name := answered_by_one_fit(step.leaf)) is None:
        return None
    family, cache, value = kin(step.leaf), batch.tie.cache, step.leaf.values[name]
    kind: type[OneFit] = resolve_name(step.leaf.spec.overlay["oneFit"]["by"])
    if not (kind.costs_nothing or batch.tie.demand.is_varied(family)):
        return None
    if batch.tie.demand.inspects_models and not kind.bears_inspection:
        return None
    if not kind.is_exact(build(step.leaf), value, X := step.features(batch)):
        return None
    key, started = ("one fit", family, batch.tie.name), cache.clock()
    source: OneFit | None = cache.get(key)
    if source is None or not source.covers(value):
        reach = kind.widest(value, batch.tie.demand.expected(family))
        widest = build(step.leaf.bind({name: reach}))
        source = kind(widest, reach, X, step.target(batch), step.fit_arguments(batch))
        cache.put(key, source, cache.clock() - started)
    if source.keeps_answers:
        cache.may_grow(key)
    estimator = source.at(value)
    return None if estimator is None else Answer(estimator, source)
