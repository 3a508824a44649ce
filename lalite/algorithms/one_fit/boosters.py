"""The boosting libraries, whose adapters can answer with their first rounds alone."""

from typing import Any, ClassVar

from lalite.algorithms.boosting.adapter import STOPPING_ROUNDS
from lalite.algorithms.one_fit.base import OneFit


class Rounds(OneFit):
    """Exact so long as a round neither changes earlier ones nor depends on how many will follow."""

    bears_inspection = False
    hyperparameter: ClassVar[str] = "n_estimators"
    spoilers: ClassVar[tuple[str, ...]] = ()
    """Hyperparameters that end the guarantee when they are set at all."""

    @classmethod
    def is_exact(cls, alone: Any, value: Any, X: Any) -> bool:
        params = alone.get_params()
        spoilt = any(params.get(name) for name in (*STOPPING_ROUNDS, "callbacks", *cls.spoilers))
        return type(value) is int and not spoilt and cls.only_adds(params)

    @classmethod
    def only_adds(cls, params: dict[str, Any]) -> bool:
        """Whether this kind of boosting just adds trees."""
        raise NotImplementedError

    def at(self, value: int) -> Any:
        return self.fitted.first_rounds(value).set_params(**{self.hyperparameter: value})


class LightGBM(Rounds):
    """Dart rescales earlier trees."""

    spoilers = (
        *("max_iter", "n_iter", "nrounds", "num_boost_round", "num_iteration", "num_iterations"),
        *("num_round", "num_rounds", "num_tree", "num_trees", "early_stopping"),
    )

    @classmethod
    def only_adds(cls, params: dict[str, Any]) -> bool:
        kinds = {params.get(name) for name in ("boosting_type", "boosting", "boost")}
        return kinds <= {None, "gbdt", "goss"}


class XGBoost(Rounds):
    """Dart rescales earlier trees, and the linear booster has none."""

    spoilers = ("process_type", "updater", "rate_drop", "one_drop")

    @classmethod
    def only_adds(cls, params: dict[str, Any]) -> bool:
        return params.get("booster") in (None, "gbtree")


class CatBoost(Rounds):
    """It derives a missing learning rate from the number of rounds, and other defaults too."""

    hyperparameter = "iterations"
    spoilers = (
        *("n_estimators", "num_boost_round", "num_trees", "od_pval", "od_type"),
        *("model_shrink_rate", "monotone_constraints", "langevin", "posterior_sampling"),
    )
    MANY = 200  # from this many rounds on, the defaults for leaves and categories differ

    @classmethod
    def only_adds(cls, params: dict[str, Any]) -> bool:
        return params.get("learning_rate") is not None

    @classmethod
    def widest(cls, value: Any, expected: Any) -> Any:
        alike = [each for each in expected if type(each) is int and cls._alike(each, value)]
        return super().widest(value, alike)

    def covers(self, value: Any) -> bool:
        return super().covers(value) and self._alike(value, self.reach)

    @classmethod
    def _alike(cls, rounds: int, others: int) -> bool:
        return (rounds < cls.MANY) == (others < cls.MANY)
