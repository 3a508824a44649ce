"""Maps from a classifier's scores to probabilities that mean what they say."""

from typing import Any

import numpy as np
from scipy import special

from lalite.algorithms.scores import OnScores, per_class
from lalite.algorithms.tables import take_rows

NEWTON_STEPS = 100
SMALLEST_PROBABILITY = 1e-12
LOG_SHARPNESS_RANGE = (-15.0, 15.0)
LEAST_BETA_VARIANCE = 1e-4


class Calibrator(OnScores):
    """Gives probabilities, and predicts the likeliest class."""

    reads = ("decision_function", "predict_proba", "predict")

    def __init__(self, cv: Any = None) -> None:
        self.cv = cv

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each of `classes_`."""
        return self._calibrated(self._table(X))

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        """Each row's likeliest class."""
        likeliest = self.predict_proba(X).argmax(axis=1)  # first, as it checks for a fit
        return self.classes_[likeliest]

    def _calibrated(self, table: np.ndarray) -> np.ndarray:
        raise NotImplementedError


def _against_the_rest(table: np.ndarray, labels: np.ndarray) -> list[tuple[Any, Any]]:
    """Each column of scores, and which rows are of its class."""
    first = 1 if table.shape[1] == 1 else 0
    return [(column, labels == label) for label, column in enumerate(table.T, start=first)]


def _normalized(curves: np.ndarray) -> np.ndarray:
    """Each class's own probability, scaled to sum to 1; equal shares where all are 0."""
    if curves.shape[1] == 1:
        return per_class(curves, probabilities=True)
    total = curves.sum(axis=1, keepdims=True)
    return np.divide(curves, total, out=np.full_like(curves, 1 / curves.shape[1]), where=total > 0)


class Platt(Calibrator):
    """Calibrate with a logistic curve for each class. It needs few rows.

    Parameters
    ----------
    cv : int, splitter or list of splits, default=None
        The folds that give the classifier's out-of-fold scores. None is five shuffled folds,
        stratified, that keep each group together.
    """

    def _learn(self, table: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
        weight = np.ones(len(labels)) if weight is None else weight
        lines = [_logistic(*pair, weight) for pair in _against_the_rest(table, labels)]
        self.slope_, self.intercept_ = np.array(lines).T

    def _calibrated(self, table: np.ndarray) -> np.ndarray:
        return _normalized(special.expit(table * self.slope_ + self.intercept_))


def _logistic(scores: np.ndarray, is_class: np.ndarray, weight: np.ndarray) -> tuple[float, float]:
    """The likeliest slope and intercept, by Newton's method, which no scale of scores upsets."""
    inside = weight @ is_class
    outside = weight.sum() - inside
    # Platt's softened targets keep the slope finite where the scores separate the classes.
    target = np.where(is_class, (inside + 1) / (inside + 2), 1 / (outside + 2))
    weight, scores = weight / weight.sum(), scores.astype(float)
    center, spread = weight @ scores, np.ptp(scores)
    line = np.array([0.0, special.logit(weight @ target)])
    if spread == 0:
        return 0.0, line[1]
    x = (scores - center) / spread
    weighted_x = weight * x

    def derivatives(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        p = special.expit(line[0] * x + line[1])
        error, curvature = p - target, p * (1 - p)
        mixed = weighted_x @ curvature
        hessian = [[weighted_x @ (curvature * x), mixed], [mixed, weight @ curvature]]
        return np.array([weighted_x @ error, weight @ error]), np.array(hessian)

    gradient, hessian = derivatives(line)
    for _ in range(NEWTON_STEPS):
        step = np.linalg.lstsq(hessian, -gradient, rcond=1e-30)[0]
        descent = -gradient @ step
        if descent < 1e-14:
            line = line + step
            break
        # The loss is convex, so a step went too far if the slope there rises steeply.
        while (ahead := derivatives(line + step))[0] @ step > -0.5 * gradient @ step:
            step = step / 2
        line, (gradient, hessian) = line + step, ahead
    return line[0] / spread, line[1] - line[0] * center / spread


class Isotonic(Calibrator):
    """Calibrate with a rising step curve for each class. It needs a thousand rows or so.

    Parameters
    ----------
    cv : int, splitter or list of splits, default=None
        The folds that give the classifier's out-of-fold scores. None is five shuffled folds,
        stratified, that keep each group together.
    """

    def _learn(self, table: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
        self.curves_ = [_staircase(*pair, weight) for pair in _against_the_rest(table, labels)]

    def _calibrated(self, table: np.ndarray) -> np.ndarray:
        heights = [np.interp(x, *curve) for x, curve in zip(table.T, self.curves_, strict=True)]
        return _normalized(np.column_stack(heights).clip(0, 1))


def _staircase(scores: np.ndarray, is_class: np.ndarray, weight: np.ndarray | None) -> np.ndarray:
    """The scores at the corners of the best rising curve, above its heights there."""
    from sklearn.isotonic import IsotonicRegression

    order = np.argsort(scores)  # its own sort is much slower on rows that are out of order
    fit = IsotonicRegression().fit(scores[order], is_class[order], take_rows(weight, order))
    return np.array([fit.X_thresholds_, fit.y_thresholds_], dtype=float)


class Temperature(Calibrator):
    """Calibrate by dividing all log-odds by one number. The likeliest class stays the same.

    Parameters
    ----------
    cv : int, splitter or list of splits, default=None
        The folds that give the classifier's out-of-fold scores. None is five shuffled folds,
        stratified, that keep each group together.
    """

    def _logits(self, table: np.ndarray) -> np.ndarray:
        """A row for each class, which NumPy reduces fastest; the highest of each column is 0."""
        logits = np.ascontiguousarray(per_class(table, self.probabilities_).T)
        if self.probabilities_:
            logits = np.log(logits.clip(0, 1) + SMALLEST_PROBABILITY)
        return logits - logits.max(axis=0)

    def _learn(self, table: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
        from scipy.optimize import brentq

        logits = self._logits(table)
        scale = -logits.mean() or 1.0
        logits /= scale
        observed = np.average(logits[labels, np.arange(len(labels))], weights=weight)

        def loss_slope(log_sharpness: float) -> float:
            odds = np.exp(np.exp(log_sharpness) * logits)
            expected = (odds * logits).sum(axis=0) / odds.sum(axis=0)
            return float(np.average(expected, weights=weight) - observed)

        low, high = LOG_SHARPNESS_RANGE
        if loss_slope(low) >= 0:  # the scores say nothing
            best = low
        else:
            best = high if loss_slope(high) <= 0 else brentq(loss_slope, low, high, xtol=1e-9)
        self.temperature_ = float(scale / np.exp(best))

    def _calibrated(self, table: np.ndarray) -> np.ndarray:
        odds = np.exp(self._logits(table) / self.temperature_)
        return (odds / odds.sum(axis=0)).T


class AVA(Calibrator):
    """Calibrate by the assignment value algorithm of Garczarek (2002).

    For each predicted class, the beta distribution of its probability is mapped onto one whose
    mean is the share of those predictions that were right.

    Parameters
    ----------
    cv : int, splitter or list of splits, default=None
        The folds that give the classifier's out-of-fold scores. None is five shuffled folds,
        stratified, that keep each group together.
    """

    def _uncalibrated(self, table: np.ndarray) -> np.ndarray:
        table = per_class(table, self.probabilities_)
        return table.clip(0, 1) if self.probabilities_ else special.softmax(table, axis=1)

    def _learn(self, table: np.ndarray, labels: np.ndarray, weight: np.ndarray | None) -> None:
        # A weight counts as that many rows, unless the weights were scaled down.
        weight = np.ones(len(labels)) if weight is None else weight / min(weight.mean(), 1.0)
        table = self._uncalibrated(table)
        assigned, values = table.argmax(axis=1), table.max(axis=1)
        groups = [(assigned == label, label) for label in range(len(self.classes_))]
        fits = [_betas(values[rows], labels[rows] == label, weight[rows]) for rows, label in groups]
        self.mean_, self.accuracy_, self.observed_size_, self.corrected_size_ = np.array(fits).T

    def _calibrated(self, table: np.ndarray) -> np.ndarray:
        others, rows = self._uncalibrated(table), np.arange(len(table))
        assigned = others.argmax(axis=1)
        values = others[rows, assigned]
        corrected = np.empty_like(values)
        for label in range(len(self.classes_)):
            corrected[assigned == label] = self._corrected(values[assigned == label], label)
        others[rows, assigned] = 0
        others[(values == 1) | ~others.any(axis=1)] = 1
        others[rows, assigned] = 0
        result = others / others.sum(axis=1, keepdims=True) * (1 - corrected)[:, None]
        result[rows, assigned] = corrected
        return result

    def _corrected(self, values: np.ndarray, label: int) -> np.ndarray:
        mean, accuracy = self.mean_[label], self.accuracy_[label]
        observed, corrected = self.observed_size_[label], self.corrected_size_[label]
        if observed == 0:
            return (values - mean + accuracy).clip(0, 1)
        rank = special.betainc(mean * observed, (1 - mean) * observed, values)
        return special.betaincinv(accuracy * corrected, (1 - accuracy) * corrected, rank)


def _betas(values: np.ndarray, right: np.ndarray, weight: np.ndarray) -> tuple[float, ...]:
    """The means of the observed and the corrected distribution, then their sizes: 0 for a shift."""
    if len(values) == 0:
        return 0.0, 0.0, 0.0, 0.0
    count, mean = weight.sum(), np.average(values, weights=weight)
    accuracy = weight @ right / count
    if right.all() or not right.any():  # no beta distribution has the mean 0 or 1
        accuracy = (accuracy * count + 0.5) / (count + 1)
    variance = weight @ (values - mean) ** 2 / (count - 1) if count > 1 else 0.0
    size = mean * (1 - mean) / variance - 1 if variance >= LEAST_BETA_VARIANCE else 0.0
    if size < 1:
        return mean, accuracy, 0.0, 0.0
    return mean, accuracy, size, np.floor(min(count, size))
