"""SMAC3's random forest and acquisition function, through its own ask and tell."""

import logging
import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lalite.errors import needs_extra
from lalite.pipeline.search_space import SearchSpace
from lalite.search.base import Search
from lalite.search.clock import Clock
from lalite.search.heard import listening
from lalite.search.strategies.random import Chance
from lalite.search.strategy import Strategy
from lalite.search.task import Task
from lalite.search.trial import Trial
from lalite.space.draw import locate
from lalite.space.forms import Point, Space

STARTUP_TRIALS = 10
RETRAIN_AFTER = 3  # proposals from one fit of the forest
CHALLENGERS, LOCAL_SEARCHES = 500, 3  # SMAC's defaults spend longer on a proposal than on a trial


@contextmanager
def _quietly() -> Iterator[None]:
    """SMAC logs warnings about a space that is nearly used up, which the loop handles."""
    logger = logging.getLogger("smac")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        with listening():
            yield
    finally:
        logger.setLevel(level)


def _repeatable_maximizer(facade: Any, scenario: Any) -> Any:
    """SMAC's local search takes its starting points from a set, whose order differs by process."""
    maximizer = facade.get_acquisition_maximizer(
        scenario, challengers=CHALLENGERS, local_search_iterations=LOCAL_SEARCHES
    )
    local = maximizer._local_search
    starts = local._get_init_points_from_previous_configs
    local._get_init_points_from_previous_configs = lambda *args: sorted(starts(*args), key=repr)
    return maximizer


class Forest(Chance):
    """Chance at first; then SMAC, which is told of every trial, whoever proposed it."""

    learns = True

    def __init__(self, space: Space, seed: int) -> None:
        super().__init__(space)
        with needs_extra("SMAC"):
            import smac

            from lalite.space import configspace_form

        self._library, self._form = smac, configspace_form
        self._configspace = configspace_form.to_configspace(space)
        self._costs: list[float] = []
        self._failed: list[Any] = []
        self._smac: Any = self._optimizer(seed) if len(self._configspace) else None

    def _optimizer(self, seed: int) -> Any:
        facade = self._library.HyperparameterOptimizationFacade
        # SMAC writes its scenario as it starts, and after that only when told to save.
        with TemporaryDirectory() as folder, _quietly():
            scenario = self._library.Scenario(
                self._configspace,
                deterministic=True,
                n_trials=2**31,
                seed=seed,
                output_directory=Path(folder),
            )
            return facade(
                scenario,
                # The facade's own forest, but with no cap on leaves, for which each tree would
                # allocate room, and with no worker processes of its own.
                model=self._library.model.random_forest.RandomForest(
                    self._configspace,
                    log_y=True,
                    ratio_features=1.0,
                    min_samples_split=2,
                    min_samples_leaf=1,
                    max_leaf_nodes=None,
                    n_jobs=1,
                    seed=seed,
                ),
                initial_design=facade.get_initial_design(scenario, n_configs=0),
                acquisition_maximizer=_repeatable_maximizer(facade, scenario),
                intensifier=facade.get_intensifier(scenario, max_config_calls=1),
                config_selector=facade.get_config_selector(scenario, retrain_after=RETRAIN_AFTER),
                logging_level=False,
                overwrite=True,
            )

    def ask(self, rng: random.Random) -> Point:
        if self._smac and len(self._costs) >= STARTUP_TRIALS:
            try:
                with _quietly():
                    return self._form.point_of(self._space, self._smac.ask().config)
            except (
                StopIteration,
                self._library.main.exceptions.ConfigurationSpaceExhaustedException,
            ):
                self._smac = None  # it finds nothing new in a space that is nearly used up
        return super().ask(rng)

    def tell(self, trial: Trial) -> None:
        if not self._smac or (trace := locate(self._space, trial.point)) is None:
            return
        configuration = self._form.configuration_of(self._space, trace, self._configspace)
        if math.isnan(trial.outcome.score):
            self._failed.append(configuration)
        else:
            self._costs.append(-trial.outcome.score)
            self._tell(configuration, self._costs[-1])
        while self._failed and self._costs:  # an infinite cost would break the forest
            self._tell(self._failed.pop(), max(self._costs))

    def _tell(self, configuration: Any, cost: float) -> None:
        history = self._library.runhistory
        with _quietly():
            info = history.TrialInfo(configuration, seed=0)
            self._smac.tell(info, history.TrialValue(cost), save=False)


class SMAC(Search):
    """Search with SMAC3, which models the score with a random forest. Needs the extra `smac`."""

    def strategy(self, space: SearchSpace, task: Task, clock: Clock) -> Strategy:
        return Forest(space.form, task.seed)
