"""The passive-aggressive classifier, which scikit-learn now offers as a learning rate of SGD."""

from numbers import Real
from typing import Any, ClassVar

from sklearn.linear_model import SGDClassifier
from sklearn.utils._param_validation import Interval, StrOptions

RATE_BY_LOSS = {"hinge": "pa1", "squared_hinge": "pa2"}


class PassiveAggressiveClassifier(SGDClassifier):
    """A linear classifier that moves just far enough to get each row right, by at most `C`."""

    _parameter_constraints: ClassVar = SGDClassifier._parameter_constraints | {
        "C": [Interval(Real, 0, None, closed="neither")],
        "loss": [StrOptions(set(RATE_BY_LOSS))],
    }
    loss_functions: ClassVar = dict.fromkeys(RATE_BY_LOSS, SGDClassifier.loss_functions["hinge"])
    # What SGDClassifier reads, and this rule leaves no say in.
    penalty, alpha, l1_ratio, epsilon, power_t = None, 1.0, 0.0, 0.1, 0.5

    def __init__(
        self,
        *,
        C: float = 1.0,
        loss: str = "hinge",
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        shuffle: bool = True,
        class_weight: Any = None,
        average: bool | int = False,
        warm_start: bool = False,
        verbose: int = 0,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.loss = loss
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.shuffle = shuffle
        self.class_weight = class_weight
        self.average = average
        self.warm_start = warm_start
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def eta0(self) -> float:
        """SGD's name for `C`."""
        return self.C

    @property
    def learning_rate(self) -> str:
        """SGD's name for the rule."""
        return RATE_BY_LOSS[self.loss]

    def _more_validate_params(self, for_partial_fit: bool = False) -> None:
        """SGD would insist on the name "hinge", though both rules here do use that loss."""
        if self.early_stopping and for_partial_fit:
            raise ValueError("partial_fit holds out no rows, so it cannot stop early.")
