"""All that the trials of one search have in common."""

from dataclasses import dataclass
from typing import Any

from lalite.graph.nodes import Node
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import Fold, cut_folds
from lalite.pipeline.traits import is_classifier
from lalite.search.scoring import Scorer, scorer_for


@dataclass(frozen=True, eq=False)
class Task:
    """The data, its folds, the scorer, and the seed that unseeded estimators get."""

    batch: Batch
    folds: list[Fold]
    scorer: Scorer
    seed: int

    @classmethod
    def of(cls, planned: Node, batch: Batch, cv: Any, scoring: Any, seed: int) -> "Task":
        """The task for a search's options, which are checked here, before any trial."""
        scorer = scorer_for(scoring, planned)
        return cls(batch, cut_folds(cv, batch, is_classifier(planned), seed), scorer, seed)
