"""The `Checkpointed` estimator."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from lalite.algorithms.examples import Examples, Rows, digest_of, is_stream
from lalite.errors import ConfigurationError
from lalite.pipeline.checkpoints.files import (
    files_of_run,
    latest_checkpoint,
    read_checkpoint,
    write_checkpoint,
)
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import cut_folds
from lalite.pipeline.run.out_of_fold import kind_of_estimator


def _delegated(method: str) -> Any:
    """The trained estimator's method of this name, where it has one."""

    def call(self: "Checkpointed", *arguments: Any, **keywords: Any) -> Any:
        check_is_fitted(self)
        return getattr(self.estimator_, method)(*arguments, **keywords)

    call.__name__, call.__doc__ = method, f"The trained estimator's `{method}`."
    return available_if(lambda self: hasattr(self._template, method))(call)


class Checkpointed(BaseEstimator):
    """Train an estimator by `partial_fit`, saving as it goes; fitting again resumes.

    Files are named by a digest of the settings and the data, so a run resumes only itself.

    Parameters
    ----------
    estimator : estimator, default=None
        Any estimator with `partial_fit`. None is a logistic `SGDClassifier`.
    path : str, default=None
        The folder for the checkpoints, each a file that `lalite.load` reads. None saves nothing.
    examples : int, default=None
        How many examples to show, in as many passes as that takes. None is one pass.
    checkpoints : int, default=10
        How many times to save and validate, at even intervals.
    batch_size : int, default=1000
        The rows in each call of `partial_fit`. A stream's batches keep their own size.
    validation_fraction : float, default=None
        About what share of the rows to hold out for early stopping, unless `fit` is given
        `validation=(X, y)`.
    patience : int, default=3
        With validation data, stop after this many checkpoints without a better score, and keep
        the best. None never stops early.
    start_from : str, default=None
        A checkpoint's file to go on from, on any data. `examples` counts from there.
    random_state : int, default=0
        Seeds the order of the rows, and the estimator if it has no seed.
    """

    estimator_: Any
    examples_seen_: int
    history_: list[dict[str, Any]]

    def __init__(
        self,
        estimator: Any = None,
        path: str | None = None,
        examples: int | None = None,
        checkpoints: int = 10,
        batch_size: int = 1000,
        validation_fraction: float | None = None,
        patience: int | None = 3,
        start_from: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.estimator = estimator
        self.path = path
        self.examples = examples
        self.checkpoints = checkpoints
        self.batch_size = batch_size
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.start_from = start_from
        self.random_state = random_state

    @property
    def _template(self) -> Any:
        from sklearn.linear_model import SGDClassifier

        return SGDClassifier(loss="log_loss") if self.estimator is None else self.estimator

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        groups: Any = None,
        validation: Any = None,
    ) -> Self:
        """Train on rows, or on a stream: a function that yields `(X, y)` batches."""
        self._begin()
        examples, validation = self._examples(X, y, sample_weight, groups, validation)
        total = self.examples or examples.size
        marks = sorted({-(-total * (n + 1) // self.checkpoints) for n in range(self.checkpoints)})
        files = self._files(examples, validation, marks)
        if (saved := latest_checkpoint(files, self)) is not None:
            self.estimator_, self.examples_seen_ = saved.estimator_, saved.examples_seen_
            self.history_ = saved.history_
        best = self._best_so_far(files)
        done = len(self.history_)
        shown = marks[done - 1] if done else 0
        learn = self._learner(examples)
        for rows in () if self._is_finished(marks) else examples.between(shown, marks):
            learn(rows)
            shown += rows.size
            self.examples_seen_ += rows.size
            if shown == marks[len(self.history_)]:
                self._checkpoint(validation, files)
                best = deepcopy(self.estimator_) if self._since_best() == 0 else best
                if self._is_finished(marks):
                    break
        self.estimator_ = self.estimator_ if best is None else best
        self.checkpoints_ = [str(file) for file in files[: len(self.history_)]]
        return self

    def _begin(self) -> None:
        """Stand at the start of the run: with a new estimator, or with that of `start_from`."""
        fresh = clone(self._template)
        if not hasattr(fresh, "partial_fit"):
            raise ConfigurationError(
                f"Checkpointed trains by partial_fit, which {fresh!r} lacks.\n"
                "Fix: use one such as SGDClassifier, and put other steps before Checkpointed."
            )
        if fresh.get_params().get("random_state", 0) is None:
            fresh.set_params(random_state=self.random_state)
        self.estimator_, self.examples_seen_ = fresh, 0
        self.history_ = []
        if self.start_from is not None:
            earlier = read_checkpoint(self.start_from, self)
            if type(earlier.estimator_) is not type(fresh):
                raise ConfigurationError(
                    f"{self.start_from} holds a {type(earlier.estimator_).__name__}, not a "
                    f"{type(fresh).__name__}.\nFix: give the same kind of estimator."
                )
            self.estimator_ = earlier.estimator_.set_params(**fresh.get_params(deep=False))
            self.examples_seen_ = earlier.examples_seen_

    def _examples(
        self, X: Any, y: Any, weight: Any, groups: Any, validation: Any
    ) -> tuple[Examples, Rows | None]:
        labelled = kind_of_estimator(self.estimator_) == "classifier"
        held = None if validation is None else Rows.of(tuple(validation))
        holds_out = held is None and self.validation_fraction is not None
        if y is None and is_stream(X):
            if holds_out:
                raise ConfigurationError(
                    "validation_fraction cannot split a stream.\n"
                    "Fix: call fit(stream, validation=(X, y)) with rows that are not in it."
                )
            return Examples.of_stream(X, labelled, self.examples), held
        batch = Batch.of(X, y, weight, groups)
        rows = Rows(batch.X, batch.y, batch.weight)
        if holds_out and self.validation_fraction:
            folds = cut_folds(
                round(1 / self.validation_fraction), batch, labelled, self.random_state
            )
            rows, held = map(rows.at, folds[0])
        return Examples.of_rows(rows, labelled, self.batch_size, self.random_state), held

    def _learner(self, examples: Examples) -> Callable[[Rows], None]:
        classes = getattr(self.estimator_, "classes_", examples.labels)
        # Only the first call needs the classes, and checking them costs time in every other.
        once = {} if classes is None or self.examples_seen_ else {"classes": classes}

        def learn(rows: Rows) -> None:
            self.estimator_.partial_fit(rows.X, rows.y, **rows.weighting, **once)
            once.clear()

        return learn

    def _files(self, examples: Examples, validation: Rows | None, marks: list[int]) -> list[Path]:
        if self.path is None:
            return []
        model = type(self.estimator_).__qualname__, self.estimator_.get_params(deep=False)
        settings = model, marks, examples.batch_size, examples.seed, self.patience
        data = examples.digest + (b"" if validation is None else digest_of(validation))
        data += b"" if self.start_from is None else Path(self.start_from).read_bytes()
        return files_of_run(self.path, settings, data, [self.examples_seen_ + m for m in marks])

    def _checkpoint(self, validation: Rows | None, files: list[Path]) -> None:
        score = None
        if validation is not None:
            score = float(self.estimator_.score(validation.X, validation.y, **validation.weighting))
        self.history_.append({"examples": self.examples_seen_, "score": score})
        if files:
            write_checkpoint(self, files[len(self.history_) - 1])

    def _since_best(self) -> int | None:
        """How many checkpoints ago the best one was; None if training does not stop early."""
        scores = [entry["score"] for entry in self.history_]
        if self.patience is None or not scores or scores[0] is None:
            return None
        return len(scores) - 1 - int(np.nan_to_num(scores, nan=-np.inf).argmax())

    def _is_finished(self, marks: list[int]) -> bool:
        waited = self._since_best()
        return len(self.history_) == len(marks) or (waited is not None and waited == self.patience)

    def _best_so_far(self, files: list[Path]) -> Any:
        if (waited := self._since_best()) is None:
            return None
        return read_checkpoint(files[len(self.history_) - 1 - waited], self).estimator_

    predict = _delegated("predict")
    predict_proba = _delegated("predict_proba")
    decision_function = _delegated("decision_function")
    transform = _delegated("transform")
    score = _delegated("score")

    def __getattr__(self, name: str) -> Any:
        """The trained estimator's own attributes, such as `coef_` and `classes_`."""
        if name.endswith("_") and not name.startswith("_") and "estimator_" in vars(self):
            return getattr(self.estimator_, name)
        return object.__getattribute__(self, name)

    def __sklearn_tags__(self) -> Tags:
        return deepcopy(get_tags(self._template))
