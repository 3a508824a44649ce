"""Ensembles that grow a member at a time: the first n members are the ensemble of size n."""

from typing import Any

from lalite.algorithms.one_fit.base import OneFit


class Forest(OneFit):
    """Each tree's seed is drawn in turn, whatever the number of trees."""

    @classmethod
    def is_exact(cls, alone: Any, value: Any, X: Any) -> bool:
        return type(value) is int and not alone.oob_score

    def at(self, value: int) -> Any:
        return self.variant(n_estimators=value, **self.first(value, "estimators_"))


class Stages(OneFit):
    """Gradient boosting. A fit that stopped early would have stopped there at any larger size."""

    def at(self, value: int) -> Any:
        kept = self.first(value, "estimators_", "train_score_", "oob_improvement_", "oob_scores_")
        if "oob_scores_" in kept:
            kept["oob_score_"] = kept["oob_scores_"][-1]
        return self.variant(n_estimators=value, n_estimators_=len(kept["estimators_"]), **kept)


class WeightedStages(OneFit):
    """AdaBoost, whose members each have a weight."""

    def at(self, value: int) -> Any:
        kept = self.first(value, "estimators_", "estimator_weights_", "estimator_errors_")
        return self.variant(n_estimators=value, **kept)


class HistogramStages(OneFit):
    """Histogram boosting, which keeps every round that it ran, even when it stops early."""

    def at(self, value: int) -> Any:
        history = self.first(value + 1, "train_score_", "validation_score_")
        return self.variant(max_iter=value, **self.first(value, "_predictors"), **history)
