"""A planned pipeline's search space, as users see it."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from sklearn.utils import check_random_state

from lalite.errors import ConfigurationError, needs_extra
from lalite.graph.nodes import Node, map_nodes
from lalite.graph.paths import at_point
from lalite.pipeline.data_checks import space_for, type_for
from lalite.pipeline.estimator import training_batch
from lalite.pipeline.importing import as_nodes
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.folds import Fold, folds_for
from lalite.schemas.data.types import DataType
from lalite.schemas.domains import Domain, Values
from lalite.schemas.values import plain
from lalite.schemas.wording import shortened
from lalite.space import flat, forms, grid
from lalite.space.compile import compile_graph
from lalite.space.draw import at_random, draw
from lalite.space.forms import Point, Space, parts
from lalite.space.outline import outline
from lalite.space.validate import require_trainable


def seed_from(random_state: Any) -> int:
    """An integer seed: the given one, or one drawn from a generator or at random."""
    if type(plain(random_state)) is int and 0 <= random_state < 2**32:
        return int(random_state)
    if hasattr(random_state, "integers"):
        return int(random_state.integers(2**31 - 1))
    if random_state is None or hasattr(random_state, "randint"):
        return int(check_random_state(random_state).randint(2**31 - 1))
    raise ConfigurationError(
        f"random_state must be None, a generator or an integer >= 0, but is {random_state!r}."
    )


def public(value: Any) -> Any:
    """A point's value as users see it: an option is an operator."""
    return map_nodes(value, Operator.of)


class SearchSpace:
    """Every configuration of a planned pipeline that is worth trying, and only valid ones."""

    def __init__(self, planned: Node, form: Space, dropped: Sequence[str] = ()) -> None:
        self.planned = planned
        self.form = form
        self.dropped = list(dropped)

    @classmethod
    def of(cls, planned: Node, X: Any, y: Any, *, cv: Any, scoring: Any) -> "SearchSpace":
        """The space of a tree, for the folds that a search would cut."""
        if X is None and y is None and scoring is None:
            return cls(planned, compile_graph(planned))
        if X is None and y is None:
            return cls(planned, *space_for(planned, DataType(), scoring))
        batch = training_batch(planned, X, y, None, None)
        return cls.for_training(planned, batch, folds_for(planned, cv, batch, seed=0), scoring)

    @classmethod
    def for_training(
        cls, planned: Node, batch: Batch, folds: Sequence[Fold], scoring: Any
    ) -> "SearchSpace":
        """The configurations that can be fitted on each fold of the batch, and scored."""
        return cls(planned, *space_for(planned, type_for(planned, batch, folds), scoring))

    @property
    def size(self) -> float:
        """How many configurations there are; infinite if a range of real numbers is tuned."""
        return forms.size(self.form)

    def node_at(self, point: Point) -> Node:
        """The tree that one of the space's own points stands for."""
        return at_point(self.planned, point)

    def sample(self, n: int, random_state: Any = None) -> list[Operator]:
        """`n` trainable operators, drawn independently."""
        decide = at_random(random.Random(seed_from(random_state)))
        return [Operator.of(self.node_at(draw(self.form, decide))) for _ in range(n)]

    def decode(self, point: Mapping[str, Any]) -> Operator:
        """The trainable operator for a point of any form, or for a tuner's best answers."""
        if not isinstance(point, Mapping):
            raise ConfigurationError(
                f"A point is a dict from path to value, but this is {shortened(point)}."
            )
        if hasattr(point, "config_space"):
            from lalite.space.configspace_form import point_of

            point = point_of(self.form, point)
        elif point and set(point) <= {getattr(part, "label", None) for part in parts(self.form)}:
            point = self._decided_by(point)
        node = self.node_at({path: as_nodes(plain(value)) for path, value in point.items()})
        require_trainable(node)
        return Operator.of(node)

    def _decided_by(self, best: Mapping[str, Any]) -> Mapping[str, Any]:
        """The point for a tuner's best answers, each under its decision's label."""
        if any(isinstance(answer, str) for answer in best.values()):
            from optuna.trial import FixedTrial

            from lalite.space.optuna_form import suggest

            return suggest(self.form, FixedTrial(dict(best)))
        from lalite.space.hyperopt_form import point_of_best

        return point_of_best(self.form, best)

    def to_grid(self, points: int = 3) -> list[dict[str, list[Any]]]:
        """A `param_grid` for scikit-learn's `GridSearchCV`, with `points` values for each range."""
        cases = grid.to_grid(self.form, points)
        return [{path: list(map(public, values)) for path, values in c.items()} for c in cases]

    def to_flat(self) -> list[dict[str, Domain]]:
        """Disjoint cases, each a dict from path to domain."""
        return [{path: _shown(d) for path, d in case.items()} for case in flat.to_flat(self.form)]

    def to_hyperopt(self) -> Any:
        """A nested expression for `hyperopt.fmin`. Its values are points, for `decode`."""
        from lalite.space.hyperopt_form import to_hyperopt

        return to_hyperopt(self.form, public)

    def to_configspace(self) -> Any:
        """A `ConfigSpace.ConfigurationSpace` for SMAC. `decode` takes its configurations."""
        with needs_extra("to_configspace"):
            from lalite.space.configspace_form import to_configspace

        return to_configspace(self.form)

    def suggest(self, trial: Any) -> Operator:
        """The trainable operator that an Optuna trial picks."""
        from lalite.space.optuna_form import suggest

        return Operator.of(self.node_at(suggest(self.form, trial)))

    def __repr__(self) -> str:
        lines = list(outline(self.form)) or ["nothing to tune"]
        if self.dropped:
            lines += ["Dropped:", *(f"  {reason}" for reason in self.dropped)]
        return "\n".join([f"Search space of {shortened(self.planned, 200)}", *lines])


def _shown(domain: Domain) -> Domain:
    return Values(tuple(map(public, domain))) if isinstance(domain, Values) else domain
