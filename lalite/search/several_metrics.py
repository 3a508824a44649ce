"""The `scoring` and `refit` options together: what is measured, and what is chosen by."""

from collections.abc import Mapping
from typing import Any

from lalite.errors import ConfigurationError, did_you_mean, listed
from lalite.graph.nodes import Node
from lalite.schemas.wording import shortened
from lalite.search.scoring import Scorer, scorer_for


def scorers_for(scoring: Any, refit: bool | str, planned: Node) -> tuple[Scorer, dict[str, Scorer]]:
    """The scorer to choose by; and if `scoring` names several, all of them."""
    if not isinstance(scoring, Mapping | list | tuple | set):
        return scorer_for(scoring, planned), {}
    names = list(scoring)
    if not names or not all(isinstance(n, str) for n in names) or len(set(names)) < len(names):
        raise ConfigurationError(
            f"Several metrics need distinct names, but scoring is {shortened(scoring)}.\n"
            'Fix: write a list of names, or a dict such as {"auc": "roc_auc", "mine": scorer}.'
        )
    if isinstance(scoring, set):
        names.sort()
    chosen = refit if isinstance(refit, str) else names[0]
    if chosen not in names:
        raise ConfigurationError(
            f"refit={chosen!r} is not one of the metrics.{did_you_mean(chosen, names)}\n"
            f"Fix: choose by {listed(map(repr, names), 'or')}."
        )
    given = scoring if isinstance(scoring, Mapping) else {name: name for name in names}
    metrics = {name: scorer_for(given[name], planned) for name in names}
    return metrics[chosen], metrics
