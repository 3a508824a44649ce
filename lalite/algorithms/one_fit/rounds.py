"""Ensembles that grow a member at a time: the first n members are the ensemble of size n."""

from typing import Any

from lalite.algorithms.one_fit.base import OneFit


class Forest(OneFit):
    """Each tree's seed is drawn in turn, whatever the number of trees."""

    def at(self, value: int) -> Any:
        return self.variant(n_estimators=value, estimators_=self.fitted.estimators_[:value])


class Stages(Forest):
    """Gradient boosting. A fit that stopped early would have stopped there at any larger size."""

    def at(self, value: int) -> Any:
        estimator = super().at(value)
        estimator.n_estimators_ = len(estimator.estimators_)
        estimator.train_score_ = estimator.train_score_[:value]
        return estimator


class WeightedStages(Forest):
    """AdaBoost, whose members each have a weight."""

    def at(self, value: int) -> Any:
        estimator = super().at(value)
        estimator.estimator_weights_ = estimator.estimator_weights_[:value]
        estimator.estimator_errors_ = estimator.estimator_errors_[:value]
        return estimator


class HistogramStages(OneFit):
    """Histogram boosting, which keeps every round that it ran, even when it stops early."""

    def at(self, value: int) -> Any:
        return self.variant(max_iter=value, _predictors=self.fitted._predictors[:value])
