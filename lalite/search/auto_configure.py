"""A whole search in one call."""

from typing import Any

from lalite.search.strategies.tpe import Hyperopt


def auto_configure(planned: Any, X: Any, y: Any, optimizer: Any, **options: Any) -> Any:
    """The best trained pipeline. `groups` and `sample_weight` go to the search's `fit`."""
    of_rows = {name: options.pop(name) for name in ("groups", "sample_weight") if name in options}
    return (optimizer or Hyperopt)(planned, **options).fit(X, y, **of_rows).best_estimator_
