"""The two forms of `fit` that only `Checkpointed` has: on a stream, and with validation rows."""

from collections.abc import Iterator
from typing import Any

from lalite.algorithms.examples import Rows, is_stream, read
from lalite.errors import DataError, UsageError
from lalite.graph.nodes import Leaf, Node
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.groups import fit_through, transform_through
from lalite.pipeline.run.lower import assemble, flat_steps, lower
from lalite.pipeline.run.model import Model, runner_for
from lalite.pipeline.run.out_of_fold import Predictor
from lalite.pipeline.run.runner import Runner
from lalite.pipeline.run.step import Step, build
from lalite.pipeline.run.wrappers import WrapsAfter, WrapsBefore


class Incremental(Predictor):
    """`Checkpointed`, which in mid-pipeline is a transformer if its estimator is one."""

    def fit_transform(self, batch: Batch) -> tuple[Runner, Batch]:
        return (Step if self.offers("transform") else Predictor).fit_transform(self, batch)

    def transform(self, batch: Batch) -> Batch:
        return (Step if self.offers("transform") else Predictor).transform(self, batch)

    def names_out(self, columns: Any) -> Any:
        return None if self.offers("transform") else super().names_out(columns)


def is_incremental(node: Node, X: Any, arguments: dict[str, Any]) -> bool:
    """Whether this call of `fit` takes one of the two forms."""
    if not (arguments.keys() == {"validation"} or (not arguments and is_stream(X))):
        return False
    *_, last = flat_steps(node)
    return isinstance(last, Leaf) and isinstance(lower(last), Incremental)


def train_incrementally(
    node: Node, X: Any, y: Any, weight: Any, groups: Any, validation: Any = None
) -> Model:
    """Train a sequence that ends in `Checkpointed`. The steps before it see no validation row."""
    streams = is_stream(X)
    if streams and not (y is None and weight is None and groups is None):
        raise UsageError(
            "A stream carries its own target and weights.\n"
            "Fix: call fit(stream), and have it yield (X, y) or (X, y, sample_weight)."
        )
    batch = _first_of(X) if streams else Batch.of(X, y, weight, groups)
    whole = runner_for(node, batch)
    *leading, last = whole.parts()
    assert isinstance(last, Incremental)
    _require_plain(leading, streams)
    fitted, prepared = fit_through(leading, batch)
    entry = Model.trained_on(assemble([*fitted, last]), batch)

    def as_fed(rows: Rows) -> Rows:
        return rows._replace(X=last.features(transform_through(fitted, entry.batch(rows.X))))

    def stream() -> Iterator[Rows]:
        return map(as_fed, read(X))

    held = None if validation is None else as_fed(_validation_rows(validation))
    if streams:
        estimator = build(last.leaf).fit(stream, validation=held)
    else:
        arguments = {**last.fit_arguments(prepared), "validation": held}
        estimator = build(last.leaf).fit(
            last.features(prepared), last.target(prepared), **arguments
        )
    return Model.trained_on(assemble([*fitted, last.fitted(estimator, prepared.columns)]), batch)


def _first_of(stream: Any) -> Batch:
    for rows in read(stream):
        return Batch.of(*rows)
    raise DataError("The stream gave no rows.\nFix: have it yield (X, y) batches.")


def _validation_rows(validation: Any) -> Rows:
    if not isinstance(validation, tuple | list) or len(validation) not in (2, 3):
        raise UsageError(
            "validation must be a pair of features and target.\nFix: validation=(X, y)."
        )
    return Rows.of(tuple(validation))


def _require_plain(leading: list[Runner], streams: bool) -> None:
    for step in leading:
        name = step.leaf.spec.name if isinstance(step, Step) else "A union"
        if isinstance(step, WrapsAfter | WrapsBefore):
            raise UsageError(
                f"{name} cannot come before Checkpointed with a stream or validation rows.\n"
                "Fix: leave it out, or use Checkpointed(validation_fraction=...) on arrays."
            )
        picks_columns = isinstance(step, Step) and step.leaf.spec.overlay.get("selectsByName")
        if streams and step.learns and not picks_columns:
            raise UsageError(
                f"{name} learns from all rows at once, so it cannot be trained on a stream.\n"
                "Fix: fit it on a sample, and put its freeze_trained() in the pipeline."
            )
