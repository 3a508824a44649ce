"""The one ask/tell loop."""

from collections.abc import Iterator
from itertools import islice

from lalite.pipeline.search_space import SearchSpace
from lalite.search.evaluation import Evaluator
from lalite.search.proposals import proposals
from lalite.search.strategy import Strategy
from lalite.search.task import Task
from lalite.search.trial import Trial


def run_trials(
    space: SearchSpace, strategy: Strategy, task: Task, max_evals: int | None
) -> Iterator[Trial]:
    """Each trial as it ends."""
    evaluator = Evaluator(task)
    for point, node in islice(proposals(space, strategy, task.seed), max_evals):
        outcome = evaluator.evaluate(node)
        strategy.tell(point, outcome.score)
        yield Trial(point, node, outcome)
