"""From the `scoring` option to a function that scores a trained operator."""

from collections.abc import Callable
from typing import Any

from sklearn.metrics import check_scoring, get_scorer_names

from lalite.errors import ConfigurationError, did_you_mean
from lalite.graph.nodes import Node
from lalite.pipeline.operator import Operator

Scorer = Callable[..., float]


def scorer_for(scoring: Any, planned: Node) -> Scorer:
    """A scikit-learn scorer; with no `scoring`, the estimator's own `score`."""
    if isinstance(scoring, str) and scoring not in get_scorer_names():
        raise ConfigurationError(
            f"{scoring!r} is not a scorer's name.{did_you_mean(scoring, get_scorer_names())}\n"
            "Fix: pick one from sklearn.metrics.get_scorer_names()."
        )
    try:
        return check_scoring(Operator.of(planned), scoring)  # type: ignore[no-any-return]
    except (TypeError, ValueError) as error:
        raise ConfigurationError(f"scoring={scoring!r} cannot be used: {error}") from None
