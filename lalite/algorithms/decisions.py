"""From scores to decisions: where to cut, and when not to answer."""

import warnings
from typing import Any

import numpy as np

from lalite.algorithms.scores import OnScores, Sweep, per_class, reaches
from lalite.errors import ConfigurationError, DataError, listed

USUAL_COVERAGE = 0.9
FEW_ROWS = 10


def positive_position(classes: np.ndarray, pos_label: Any, user: str) -> int:
    """Where the positive class stands: by default, the second of two."""
    known = classes.tolist()
    if pos_label is None and len(known) == 2:
        return 1
    if pos_label not in known:
        raise DataError(
            f"{user} needs one positive class among {listed(map(repr, known))}, but pos_label is "
            f"{pos_label!r}.\nFix: name it, as in pos_label={known[-1]!r}."
        )
    return int(known.index(pos_label))


def _require_one_goal(step: OnScores, *goals: str) -> None:
    if len(given := [goal for goal in goals if getattr(step, goal) is not None]) > 1:
        raise ConfigurationError(
            f"{type(step).__name__} has one goal, but got {listed(given)}.\nFix: keep one of them."
        )


def _widest_reaching(sweep: Sweep, level: float, gain: np.ndarray, goal: str) -> int:
    """The cut-off of the highest `gain` among those whose precision is `level` or more."""
    good_enough = reaches(sweep.precision, level) & (sweep.accepted > 0)
    if not good_enough.any():
        raise DataError(
            f"No cut-off reaches {goal}={level:g} on held-out rows; the best gives "
            f"{sweep.precision.max():.3g}.\nFix: ask for less, or improve the classifier."
        )
    best = int(np.where(good_enough, gain, -1).argmax())
    if (rows := sweep.rows[best]) < min(FEW_ROWS, sweep.rows[-1] / FEW_ROWS):
        warnings.warn(
            f"{goal}={level:g} is reached on only {rows} of {sweep.rows[-1]} held-out rows, which "
            "may be chance. Ask for less, or improve the classifier.",
            stacklevel=2,
        )
    return best


class Threshold(OnScores):
    """Predict the positive class above a cut-off, chosen on held-out scores for one goal.

    With no goal given, it is the cut-off of the best F-score.

    Parameters
    ----------
    beta : float, default=1.0
        How many times as much recall counts as precision in the F-score.
    precision : float, default=None
        The precision to reach, with as much recall as can be.
    recall : float, default=None
        The recall to reach, with as much precision as can be.
    cost_matrix : list of lists, default=None
        The cost of each outcome: a row for each true class and a column for each predicted one,
        in sorted order. With more than two classes, each row gets the class of least expected cost.
    pos_label : str, int or bool, default=None
        The positive class. None is the second of two, in sorted order.
    cv : int, splitter or list of splits, default=None
        The folds that give the classifier's out-of-fold scores. None is five shuffled folds,
        stratified, that keep each group together.
    """

    stage = 1

    def __init__(
        self,
        beta: float = 1.0,
        precision: float | None = None,
        recall: float | None = None,
        cost_matrix: Any = None,
        pos_label: Any = None,
        cv: Any = None,
    ) -> None:
        self.beta = beta
        self.precision = precision
        self.recall = recall
        self.cost_matrix = cost_matrix
        self.pos_label = pos_label
        self.cv = cv

    def _learn(self, table: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
        _require_one_goal(self, "precision", "recall", "cost_matrix")
        self.costs_ = None if self.cost_matrix is None else self._costs()
        if self._weighs_all_classes:
            return
        self.positive_ = positive_position(self.classes_, self.pos_label, "Threshold")
        sweep = Sweep.of(self._evidence(table), labels == self.positive_, weight)
        best = self._best(sweep)
        self.cutoff_ = float(sweep.cutoffs[best])
        self.precision_, self.recall_ = float(sweep.precision[best]), float(sweep.recall[best])

    @property
    def _weighs_all_classes(self) -> bool:
        return self.costs_ is not None and len(self.classes_) > 2

    @property
    def threshold_(self) -> float:
        """The positive class's probability or margin above which it is predicted."""
        mirrored = self.probabilities_ and len(self.classes_) == 2 and self.positive_ == 0
        return self.cutoff_ + 1 if mirrored else self.cutoff_

    def _costs(self) -> np.ndarray:
        count = len(self.classes_)
        if [len(row) for row in self.cost_matrix] != [count] * count:
            raise DataError(
                f"cost_matrix must be {count} by {count} for the classes "
                f"{listed(map(repr, self.classes_.tolist()))}.\n"
                "Fix: give a row for each true class, and a column for each predicted one."
            )
        if count > 2 and not self.probabilities_:
            raise DataError(
                "Expected costs among more than two classes need probabilities, not margins.\n"
                "Fix: calibrate first, as in SVC >> Platt >> Threshold(cost_matrix=...)."
            )
        return np.asarray(self.cost_matrix, dtype=float)

    def _evidence(self, table: np.ndarray) -> np.ndarray:
        """A score that rises with the positive class: `-p`, since `1 - p` rounds tiny ones."""
        if table.shape[1] == 1:
            return table[:, 0].astype(float) * (1 if self.positive_ else -1)
        return table[:, self.positive_].astype(float)

    def _best(self, sweep: Sweep) -> int:
        if self.precision is not None:
            return _widest_reaching(sweep, self.precision, sweep.hits, "precision")
        if self.recall is not None:
            return int(np.where(reaches(sweep.recall, self.recall), sweep.precision, -1).argmax())
        if self.costs_ is not None:
            yes, no = self.positive_, 1 - self.positive_
            extra = self.costs_[:, yes] - self.costs_[:, no]
            return int(
                (sweep.hits * extra[yes] + (sweep.accepted - sweep.hits) * extra[no]).argmin()
            )
        return int((sweep.hits / (self.beta**2 * sweep.hits[-1] + sweep.accepted)).argmax())

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores moved so that their sign, or their highest, tells the prediction."""
        table = self._table(X)
        if self._weighs_all_classes:
            return -table @ self.costs_
        margin = self._evidence(table) - self.cutoff_
        if table.shape[1] == 1:
            return margin if self.positive_ else -margin
        rivals = np.delete(table, self.positive_, axis=1).astype(float)
        rivals -= rivals.max(axis=1, keepdims=True)
        return np.insert(rivals, self.positive_, margin, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The class decided on for each row."""
        margins = self.decision_function(X)
        return self.classes_[(margins > 0).astype(int) if margins.ndim == 1 else margins.argmax(1)]


def sureness(table: np.ndarray, probabilities: bool) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likeliest class, and its probability or else its lead over the next."""
    table = per_class(table, probabilities)
    if probabilities:
        return table.argmax(axis=1), table.max(axis=1)
    second, first = np.partition(table, -2, axis=1)[:, -2:].T
    return table.argmax(axis=1), first - second


def are_right(y: Any, predicted: Any) -> np.ndarray:
    """Which predictions equal the truth, where some may be of another type, such as None."""
    truth, answers = (np.asarray(each, dtype=object).reshape(-1) for each in (y, predicted))
    return truth == answers


class Abstain(OnScores):
    """Decline the least sure rows, to reach an accuracy or to keep a coverage.

    With no goal given, nine rows in ten are answered.

    Parameters
    ----------
    accuracy : float, default=None
        The accuracy to reach on the answered rows, while answering as many as can be.
    coverage : float, default=None
        The share of rows to answer.
    label : str, int or bool, default=None
        What `predict` gives for a declined row.
    cv : int, splitter or list of splits, default=None
        The folds that give the classifier's out-of-fold scores. None is five shuffled folds,
        stratified, that keep each group together.
    """

    stage = 2

    def __init__(
        self,
        accuracy: float | None = None,
        coverage: float | None = None,
        label: Any = None,
        cv: Any = None,
    ) -> None:
        self.accuracy = accuracy
        self.coverage = coverage
        self.label = label
        self.cv = cv

    def _learn(self, table: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
        _require_one_goal(self, "accuracy", "coverage")
        likeliest, sure = sureness(table, self.probabilities_)
        sweep = Sweep.of(sure, likeliest == labels, weight)
        if self.accuracy is not None:
            best = _widest_reaching(sweep, self.accuracy, sweep.accepted, "accuracy")
        else:
            best = int(reaches(sweep.coverage, self.coverage or USUAL_COVERAGE).argmax())
        self.threshold_ = float(sweep.cutoffs[best])
        self.accuracy_, self.coverage_ = float(sweep.precision[best]), float(sweep.coverage[best])

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest class, or `label` where that is too unsure."""
        likeliest, sure = sureness(self._table(X), self.probabilities_)
        return self._answers()[np.where(sure > self.threshold_, likeliest, -1)]

    def _answers(self) -> np.ndarray:
        """The classes and then the label, none of them turned into the type of another."""
        answers = [*self.classes_.tolist(), self.label]
        return np.array(answers, dtype=None if len(set(map(type, answers))) == 1 else object)

    def score_predictions(self, y: Any, predicted: np.ndarray, sample_weight: Any = None) -> float:
        """The share of all rows that was answered rightly, which declining cannot raise."""
        return float(np.average(are_right(y, predicted), weights=sample_weight))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of all rows that is answered rightly."""
        return self.score_predictions(y, self.predict(X), sample_weight)
