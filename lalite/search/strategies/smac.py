"""SMAC3's random forest and acquisition function, through its own ask and tell."""

import math
import random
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
RETRAIN_AFTER = 4  # proposals from one fit of the forest
CHALLENGERS, LOCAL_SEARCHES = 500, 3  # SMAC's defaults spend longer on a proposal than on a trial


class Forest(Chance):
    """Chance at first; then SMAC, which is told of every trial, whoever proposed it."""

    learns = True

    def __init__(self, space: Space, seed: int) -> None:
        super().__init__(space)
        with needs_extra("SMAC"):
            from smac import HyperparameterOptimizationFacade as Facade
            from smac import Scenario

            from lalite.space.configspace_form import to_configspace

        self._configspace = to_configspace(space)
        self._folder = TemporaryDirectory(prefix="lalite-smac-")  # SMAC insists on an output folder
        self._costs: list[float] = []
        self._failed: list[Any] = []
        self._is_stuck = len(self._configspace) == 0
        if self._is_stuck:
            return
        scenario = Scenario(
            self._configspace,
            deterministic=True,
            n_trials=2**31,
            seed=seed,
            output_directory=Path(self._folder.name),
        )
        self._smac = Facade(
            scenario,
            initial_design=Facade.get_initial_design(scenario, n_configs=0),
            acquisition_maximizer=Facade.get_acquisition_maximizer(
                scenario, challengers=CHALLENGERS, local_search_iterations=LOCAL_SEARCHES
            ),
            intensifier=Facade.get_intensifier(scenario, max_config_calls=1),
            config_selector=Facade.get_config_selector(scenario, retrain_after=RETRAIN_AFTER),
            logging_level=False,
            overwrite=True,
        )

    def ask(self, rng: random.Random) -> Point:
        from smac.main.exceptions import ConfigurationSpaceExhaustedException

        from lalite.space.configspace_form import point_of

        if len(self._costs) >= STARTUP_TRIALS and not self._is_stuck:
            try:
                with listening():
                    return point_of(self._space, self._smac.ask().config)
            except (StopIteration, ConfigurationSpaceExhaustedException):
                self._is_stuck = True  # it finds nothing new in a space that is nearly used up
        return super().ask(rng)

    def tell(self, trial: Trial) -> None:
        from lalite.space.configspace_form import configuration_of

        if self._is_stuck or (trace := locate(self._space, trial.point)) is None:
            return
        configuration = configuration_of(self._space, trace, self._configspace)
        if math.isnan(trial.outcome.score):
            self._failed.append(configuration)
        else:
            self._costs.append(-trial.outcome.score)
            self._tell(configuration, self._costs[-1])
        while self._failed and self._costs:  # an infinite cost would break the forest
            self._tell(self._failed.pop(), max(self._costs))

    def _tell(self, configuration: Any, cost: float) -> None:
        from smac.runhistory import TrialInfo, TrialValue

        seed = self._smac.intensifier.get_instance_seed_keys_of_interest()[0].seed
        self._smac.tell(TrialInfo(configuration, seed=seed), TrialValue(cost), save=False)

    def close(self) -> None:
        self._folder.cleanup()


class SMAC(Search):
    """Search with SMAC3, which models the score with a random forest. Needs the extra `smac`."""

    def strategy(self, space: SearchSpace, task: Task, clock: Clock) -> Strategy:
        return Forest(space.form, task.seed)
