"""What every search is: a scikit-learn estimator around the loop."""

import warnings
from collections import Counter
from contextlib import ExitStack, closing
from functools import partial
from typing import Any, ClassVar, Self

from tqdm.auto import tqdm

from lalite.errors import ConfigurationError, DataError, SearchError
from lalite.graph.nodes import Frozen, Leaf, Node, walk
from lalite.pipeline.estimator import training_batch
from lalite.pipeline.importing import node_of
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import folds_for
from lalite.pipeline.run.model import Model, train
from lalite.pipeline.search_space import SearchSpace, seed_from
from lalite.pipeline.traits import tags_of
from lalite.search import results
from lalite.search.clock import Clock
from lalite.search.evaluation import Evaluator
from lalite.search.fitted import FittedSearch
from lalite.search.guesses import proposal_for
from lalite.search.heard import listening
from lalite.search.interrupts import insisting_on_interrupts
from lalite.search.journal import Journal
from lalite.search.loop import Run
from lalite.search.proposals import Proposals
from lalite.search.several_metrics import scorers_for
from lalite.search.strategy import Strategy
from lalite.search.task import Task
from lalite.search.workers.limits import Unanswered
from lalite.search.workers.pool import open_pool

DEFAULT_TRIALS = 50


class Search(FittedSearch):
    """Tries configurations of a planned pipeline, and trains the best on all the rows.

    A kind of search defines `strategy`, and may override any other method above `fit`.
    """

    evaluator_class: ClassVar[Any] = Evaluator
    races_by_default: ClassVar[bool] = True

    def strategy(self, space: SearchSpace, task: Task, clock: Clock) -> Strategy:
        """A new strategy for one run."""
        raise NotImplementedError

    def problem(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> tuple[Node, Batch]:
        """The tree to search, and the data."""
        planned = self.planned()
        return planned, training_batch(planned, X, y, sample_weight, groups)

    def task(self, planned: Node, batch: Batch, seed: int) -> Task:
        """The folds and the scorer, which are checked here, before any trial."""
        if batch.y is None and tags_of(planned).estimator_type in ("classifier", "regressor"):
            raise DataError(
                "This search requires y to be passed, but the target y is None.\nFix: fit(X, y)."
            )
        scorer, metrics = scorers_for(self.scoring, self.refit, planned)
        for each in (scorer, *metrics.values()):
            each.check(planned, batch)
        folds = folds_for(planned, self.cv, batch, seed, self.horizon)
        if not folds:
            raise ConfigurationError(
                "cv gave no folds.\nFix: pass a splitter or a list; a generator serves only once."
            )
        racing = self.races_by_default if self.racing is None else self.racing
        return Task(
            batch, folds, scorer, seed, metrics, racing, int(min(self.cache_mb, 2**40) * 2**20)
        )

    def guesses(self) -> list[Node]:
        """The pipelines to try first."""
        return [node_of(guess) for guess in self.warm_start or ()]

    def trial_limit(self, strategy: Strategy) -> int | None:
        """How many trials there may be."""
        is_capped = strategy.is_sampler and self.max_opt_time is None
        return self.max_evals or (DEFAULT_TRIALS if is_capped else None)

    def needs_isolation(self) -> bool:
        """Whether even a single trial at a time runs in a worker, where it can be killed."""
        return self.max_opt_time is not None or self.max_eval_time is not None

    def finish(self, run: Run) -> Operator:
        """The best estimator: the best trial's tree, trained on all the rows."""
        node = self.best_pipeline_.node
        try:
            model, heard = run.call(_refit, node)
        except Unanswered as end:
            raise SearchError(
                f"The best pipeline could not be trained on all the rows. {end}\n"
                "Fix: the trials are kept, so call search.best_pipeline_.fit(X, y) yourself."
            ) from None
        self.warnings_ = dict(Counter(self.warnings_) + Counter(heard))
        return Operator.of(node, model)

    def fit(
        self, X: Any = None, y: Any = None, groups: Any = None, sample_weight: Any = None
    ) -> Self:
        """Run the trials, then train the best configuration."""
        self.check_options()
        clock = Clock(self.max_opt_time, self.max_eval_time)
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        with ExitStack() as stack:
            check_interrupt = stack.enter_context(insisting_on_interrupts())
            journal = stack.enter_context(closing(Journal(self.journal))) if self.journal else None
            run = self._start(*self.problem(X, y, sample_weight, groups), clock, journal, stack)
            hidden = None if self.progress is None else not self.progress
            bar = tqdm(total=run.limit, initial=len(run.trials), unit="trial", disable=hidden)
            with bar:
                try:
                    for trial in run.new_trials(check_interrupt):
                        if journal:
                            journal.append(trial)
                        if run.best:
                            bar.set_postfix_str(f"best={run.best.score:.4g}", refresh=False)
                        bar.update()
                finally:
                    self.keep_results(run.trials, run.task)
            results.require_success(self.trials_, self.max_opt_time)
            if self.refit:
                best = self.finish(run)
                check_interrupt()
                self.best_estimator_ = best
        if self.warnings_:
            warnings.warn(results.digest(self.warnings_), results.SearchWarning, stacklevel=2)
        return self

    def _start(
        self, planned: Node, batch: Batch, clock: Clock, journal: Journal | None, stack: ExitStack
    ) -> Run:
        seed = seed_from(self.random_state)
        task = self.task(planned, batch, journal.seed(self.random_state, seed) if journal else seed)
        space = self.space_ = SearchSpace.for_training(
            planned, batch, task.folds, task.scorer.source
        )
        guesses = [proposal_for(space, guess) for guess in self.guesses()]
        strategy = self.strategy(space, task, clock)
        make = partial(_prepared, self.evaluator_class, task, planned)
        pool = open_pool(make, self.n_jobs, self.client, self.needs_isolation(), _shared(planned))
        stack.callback(pool.close)
        proposals = Proposals(space, strategy, task.seed, guesses)
        limit, family = self.trial_limit(strategy), self.evaluator_class.family
        run = Run(space.form, strategy, proposals, task, pool, clock, limit, family)
        run.resume(journal.start(space, task, guesses) if journal else ())
        return run


def _prepared(evaluator_class: Any, task: Task, planned: Node) -> Any:
    """An evaluator, with the operators' libraries loaded so that no trial's time pays for that."""
    for node in walk(planned):
        if isinstance(node, Leaf):
            node.spec.hyperparams  # noqa: B018
    return evaluator_class(task)


def _shared(planned: Node) -> list[Any]:
    """What the trials' trees have in common and know by identity, or is costly to send."""
    found: list[Any] = []
    for node in walk(planned):
        if isinstance(node, Frozen):
            found.append(node.fit)
        elif isinstance(node, Leaf):
            found += [node.spec, node.spec.own_class, *node.params.values()]
    return [each for each in found if not isinstance(each, str | int | float | None)]


def _refit(evaluator: Evaluator, node: Node) -> tuple[Model, list[str]]:
    with listening() as heard:
        model = train(node, evaluator.task.batch)
    return model, heard
