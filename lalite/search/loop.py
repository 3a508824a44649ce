"""The one ask/tell loop: it owns the budgets, the order of events, and the workers."""

import math
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from typing import Any

from lalite.graph.nodes import Node
from lalite.search.clock import Clock
from lalite.search.proposals import Proposals
from lalite.search.schedule import Backlog, Job, Options
from lalite.search.strategy import WAIT, Proposal, Strategy
from lalite.search.task import Task
from lalite.search.trial import Outcome, Trial
from lalite.search.workers.limits import Allowance, TimedOut, Unanswered
from lalite.search.workers.pool import Pool
from lalite.space.forms import Space

LAG_PER_WORKER = 3  # trials that may be unreported while a strategy that learns is asked
LOOKAHEAD = 1024  # the same, for a strategy that does not
GLANCE = 0.25  # seconds between looks at the clock, and at Ctrl-C where signals do not wake a wait


def evaluate(evaluator: Any, node: Node, leader: Any, notice: list[Node], extras: Any) -> Outcome:
    """One trial, in the process that holds the evaluator."""
    if notice:
        evaluator.expect(notice)
    return evaluator.evaluate(node, leader, **extras)


class Run:
    """One `fit` of a search.

    Trials end in any order, but the strategy hears of them in the order of their numbers, and
    trial `n` is proposed knowing exactly those up to `n - lag`. So timing changes nothing, and a
    resumed run retraces an unbroken one. Under `max_opt_time` no worker waits for that order.
    """

    def __init__(
        self,
        space: Space,
        strategy: Strategy,
        proposals: Proposals,
        task: Task,
        pool: Pool,
        clock: Clock,
        limit: int | None,
        family: Callable[[Node], Hashable | None],
    ) -> None:
        self.strategy, self.task, self.clock = strategy, task, clock
        self._proposals, self._pool, self.limit = proposals, pool, limit
        self._family = family
        self._backlog, self._options = Backlog(pool.size), Options(space)
        looks_ahead = not (strategy.learns or task.racing or clock.has_deadline)
        self._gives_notice = looks_ahead and not strategy.is_sampler and not clock.has_limit
        usual_lag = 1 if pool.size == 1 else LAG_PER_WORKER * pool.size
        self._lag = LOOKAHEAD if looks_ahead else usual_lag

        self._ended: dict[int, Trial] = {}
        self._unheard: dict[int, Trial] = {}  # ended, but the strategy has not been told
        self._unreported: deque[int] = deque()  # numbers given out, likewise
        self._running: dict[Future[Any], tuple[int, Job, float]] = {}
        self._free = list(reversed(range(pool.size)))
        self._number, self._must_wait, self._is_used_up = 0, False, False
        self._leader: Outcome | None = None  # among the trials that the strategy was told
        self.best: Outcome | None = None
        self._recent_seconds: deque[float] = deque(maxlen=5)
        self._earlier_seconds = 0.0

    @property
    def trials(self) -> list[Trial]:
        """The trials that have ended, in order."""
        return [self._ended[number] for number in sorted(self._ended)]

    def resume(self, trials: Iterable[Trial]) -> None:
        """Take over an earlier run's trials."""
        for trial in trials:
            self._proposals.note(trial.node, trial.rows)
            self._earlier_seconds = max(self._earlier_seconds, trial.elapsed)
            if trial.number < (self.limit or math.inf):
                self._keep(trial)

    def new_trials(self, check_interrupt: Callable[[], None]) -> Iterator[Trial]:
        """Each trial as it ends."""
        while True:
            while self._gives_notice and self._advance():
                pass
            self._dispatch()
            while not any(future.done() for future in self._running) and self._advance():
                self._dispatch()
            check_interrupt()
            if not self._running:
                break
            yield from self._collect()
        for number in sorted(self._unheard):
            self.strategy.tell(self._unheard.pop(number))

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        """`function(evaluator, *args)`, in a worker if there are any, within the time left."""
        slot, started = self._free[-1], self.clock.elapsed()
        future = self._pool.submit(slot, function, args, Allowance())
        while not wait([future], min(GLANCE, self.clock.left_at_most())).done:
            if self.clock.left_at_most() <= 0:
                self._pool.abandon(slot)
                raise TimedOut(self.clock.elapsed() - started)
        return future.result()

    def _advance(self) -> bool:
        """Give out the next number, unless the budget is spent or results must come first."""
        number = self._number
        if self._is_used_up or number == self.limit or not self._report():
            return False
        if number in self._ended:
            point = self._ended[number].point
        elif not self._has_time():
            return False
        elif isinstance(proposal := self._proposals.next(number), Proposal):
            point = proposal.point
            self._queue(number, proposal)
        else:
            self._must_wait = proposal is WAIT
            self._is_used_up = not self._must_wait
            return self._must_wait
        self.strategy.note_started(point)
        self._unreported.append(number)
        self._number += 1
        return True

    def _report(self) -> bool:
        """Tell the strategy what the next proposal may know; False if that is not all in yet."""
        unreported = self._unreported
        if self.clock.has_deadline:
            for number in [each for each in unreported if each in self._unheard]:
                self._tell(number)
        lag = 1 if self._must_wait else self._pool.size if self.clock.has_deadline else self._lag
        while len(unreported) >= lag:
            if unreported[0] not in self._unheard:
                return False
            self._tell(unreported[0])
        self._must_wait = False
        return True

    def _tell(self, number: int) -> None:
        self._unreported.remove(number)
        trial = self._unheard.pop(number)
        self._leader = _better(self._leader, trial.outcome, trial.rows)
        self.strategy.tell(trial)

    def _has_time(self) -> bool:
        # A trial that is sure to be cut short would only cost the final step a warm worker.
        recent = self._recent_seconds
        can_tell = self.best and len(recent) == recent.maxlen and not self.strategy.knows_cost
        return self.clock.left_for_trials() > (1.5 * min(recent) if can_tell else 0.0)

    def _queue(self, number: int, proposal: Proposal) -> None:
        assert proposal.node is not None
        given = {"rows": proposal.rows, "orders": proposal.orders}
        extras = {name: value for name, value in given.items() if value is not None}
        leader = self._leader if self.task.racing else None
        job = Job(number, proposal.point, proposal.node, leader, extras)
        family = self._family(job.node) if self._gives_notice else None
        self._backlog.add(job, number if family is None else family)

    def _dispatch(self) -> None:
        for slot in self._free[::-1]:
            if taken := self._backlog.take(slot):
                job, notice = taken
                halved = self._options.start(job.point, self.best is not None)
                refit_share = self.task.refit_cost / len(self.task.folds)
                work = job.node, job.leader, notice, job.extras
                allowance, started = self.clock.allowance(refit_share, halved), self.clock.elapsed()
                future = self._pool.submit(slot, evaluate, work, allowance)
                self._running[future] = slot, job, started
                self._free.remove(slot)

    def _collect(self) -> Iterator[Trial]:
        """The trials that end next; when time is up, all that are running."""
        ended = [future for future in self._running if future.done()]
        while not ended and (left := self.clock.left_for_trials()) > 0:
            ended = list(wait(self._running, min(GLANCE, left), FIRST_COMPLETED).done)
        for future in ended or list(self._running):
            slot, job, started = self._running.pop(future)
            now = self.clock.elapsed()
            if future.done():
                outcome = _outcome_of(future)
                self.clock.restart = max(self.clock.restart, now - started - outcome.seconds)
                self._free.append(slot)
            else:
                error = "Stopped because max_opt_time ran out."
                outcome = Outcome("timeout", seconds=now - started, error=error)
                self._pool.abandon(slot)
                self._free.insert(0, slot)  # last in line: it has no warm worker
            self._recent_seconds.append(outcome.seconds)
            rows, elapsed = job.extras.get("rows"), self._earlier_seconds + now
            if not self.task.racing or _better(job.leader, outcome, rows) is job.leader:
                outcome = replace(outcome, evidence=())  # nothing will race against it
            yield self._keep(Trial(job.point, job.node, outcome, job.number, rows, elapsed))

    def _keep(self, trial: Trial) -> Trial:
        self._unheard[trial.number] = trial
        lean = replace(trial.outcome, evidence=(), payload=None)
        self._ended[trial.number] = replace(trial, outcome=lean)
        self._options.end(trial.point, trial.outcome.status)
        self.best = _better(self.best, trial.outcome, trial.rows)
        self.clock.reserve = self.strategy.reserve(self.task, self.best)
        return trial


def _outcome_of(future: Future[Outcome]) -> Outcome:
    try:
        return future.result()
    except Unanswered as end:
        return Outcome(end.status, seconds=end.seconds, error=str(end))


def _better(leader: Outcome | None, outcome: Outcome, rows: int | None) -> Outcome | None:
    counts = outcome.status == "ok" and rows is None
    if counts and (leader is None or outcome.score > leader.score):
        return replace(outcome, payload=None)
    return leader
