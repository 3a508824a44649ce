"""All that the trials of one search have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import Fold
from lalite.search.scoring import Scorer

DEFAULT_CACHE_MB = 1024


@dataclass(frozen=True, eq=False)
class Task:
    """The data, its folds, the scorer to choose by, and the seed that unseeded estimators get."""

    batch: Batch
    folds: list[Fold]
    scorer: Scorer
    seed: int
    metrics: Mapping[str, Scorer] = field(default_factory=dict)
    """With several metrics, all of them by name."""
    racing: bool = False
    cache_bytes: int = DEFAULT_CACHE_MB * 2**20

    @cached_property
    def refit_cost(self) -> float:
        """A cautious guess at a fit on all rows, in fits on a fold: some grow with the square."""
        growth = len(self.batch) / fmean(len(train) for train, _ in self.folds)
        return 1.25 * growth**2
