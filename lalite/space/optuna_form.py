"""A space inside an Optuna objective."""

from typing import Any

from lalite.space.decisions import decisions, range_of, titled
from lalite.space.draw import Decision, draw
from lalite.space.forms import Point, Space


def suggest(space: Space, trial: Any) -> Point:
    """The point that an Optuna trial picks. It is asked only about the decisions on the way."""
    first = decisions(space)  # Optuna wants one label to offer the same choices every time

    def decide(decision: Decision) -> Any:
        if domain := range_of(decision):
            pick = trial.suggest_int if domain.integer else trial.suggest_float
            return domain.nearest(pick(decision.label, domain.first, domain.last, log=domain.log))
        choices = titled(first[decision.label])
        return choices[trial.suggest_categorical(decision.label, list(choices))]

    return draw(space, decide)
