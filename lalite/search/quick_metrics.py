"""The usual metrics without scikit-learn's checks, which cost more than a small model's fit.

Each gives the library's own value, and also a score for each row, which lets racing pair two
trials row by row. Whatever is unusual is declined, and left to the library.
"""

from typing import Any, ClassVar

import numpy as np
import pandas as pd


class Judge:
    """One metric, ready for many answers about the same rows. Higher is better."""

    methods: ClassVar[tuple[str, ...]] = ("predict",)

    def __init__(self, y: np.ndarray, weight: np.ndarray | None, classes: Any) -> None:
        self.y, self.weight, self.classes = y, weight, classes
        self.share: Any = 1.0 if weight is None else weight / weight.mean()

    @classmethod
    def against(cls, y: Any, weight: np.ndarray | None, classes: Any) -> "Judge | None":
        """The judge of answers about these rows from a model of these classes, if there is one."""
        is_plain = isinstance(y, np.ndarray) and y.ndim == 1 and len(y) > 1
        if not is_plain or (weight is not None and not (weight.min() >= 0 < weight.sum())):
            return None
        return cls(y, weight, classes) if cls.suits(y, classes) else None

    @classmethod
    def suits(cls, y: np.ndarray, classes: Any) -> bool:
        """Whether the metric has its usual meaning for this target."""
        return isinstance(classes, np.ndarray) and classes.ndim == 1

    def takes(self, answers: Any) -> bool:
        """Whether the answers have the usual form."""
        return isinstance(answers, np.ndarray) and answers.shape == self.y.shape

    def score(self, answers: np.ndarray) -> float:
        """The metric."""
        return self.mean(self.merits(answers))

    def row_scores(self, answers: np.ndarray) -> np.ndarray:
        """A value for each row, such that their mean moves as the score does, to first order."""
        merits = self.merits(answers)
        return (merits - self.mean(merits)) * self.share

    def merits(self, answers: np.ndarray) -> Any:
        """Each row's part in the score, before its weight."""
        raise NotImplementedError

    def mean(self, values: Any) -> float:
        """The weighted mean over the rows."""
        return float(values.mean() if self.weight is None else np.average(values, 0, self.weight))


class OfLabels(Judge):
    """A metric of predicted classes."""

    def takes(self, answers: Any) -> bool:
        if not super().takes(answers) or answers.dtype.kind == "f":
            return super().takes(answers) and bool(np.isin(answers, self.classes).all())
        return (answers.dtype.kind in "OU") == (self.y.dtype.kind in "OU")


class Accuracy(OfLabels):
    """`accuracy`. A declined row, whose answer is None, counts as wrong."""

    def takes(self, answers: Any) -> bool:
        return super().takes(answers) or (Judge.takes(self, answers) and answers.dtype == "O")

    def merits(self, answers: np.ndarray) -> Any:
        return answers == self.y


class BalancedAccuracy(OfLabels):
    """`balanced_accuracy`: the mean recall of the classes that the rows hold."""

    def _recalls(self, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        codes = pd.factorize(self.y)[0]
        sizes = np.bincount(codes, self.weight)
        hits = np.bincount(codes, (answers == self.y) * (1 if self.weight is None else self.weight))
        return codes, sizes, hits / np.where(sizes > 0, sizes, np.nan)

    def score(self, answers: np.ndarray) -> float:
        return float(np.nanmean(self._recalls(answers)[2]))

    def merits(self, answers: np.ndarray) -> Any:
        codes, sizes, recalls = self._recalls(answers)
        scale = sizes.sum() / np.count_nonzero(sizes) / np.where(sizes > 0, sizes, np.inf)
        return ((answers == self.y) - np.nan_to_num(recalls)[codes]) * scale[codes]


class F1(OfLabels):
    """`f1`, of the class 1 among two."""

    @classmethod
    def suits(cls, y: np.ndarray, classes: Any) -> bool:
        is_binary = super().suits(y, classes) and len(classes) == 2 and 1 in classes.tolist()
        return is_binary and bool(np.isin(y, classes).all()) and bool((y == 1).any())

    def _counts(self, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        said, true = answers == 1, self.y == 1
        return 2.0 * (said & true), 1.0 * said + true

    def score(self, answers: np.ndarray) -> float:
        hits, chances = map(self.mean, self._counts(answers))
        return hits / chances if chances else 0.0

    def merits(self, answers: np.ndarray) -> Any:
        hits, chances = self._counts(answers)
        return (hits - self.score(answers) * chances) / (self.mean(chances) or 1.0)


class OfProbabilities(Judge):
    """A metric of probabilities. A class that the model never met has the probability 0."""

    methods: ClassVar[tuple[str, ...]] = ("predict_proba",)

    def __init__(self, y: np.ndarray, weight: np.ndarray | None, classes: Any) -> None:
        super().__init__(y, weight, classes)
        self.is_class = y[:, np.newaxis] == classes

    @classmethod
    def suits(cls, y: np.ndarray, classes: Any) -> bool:
        return super().suits(y, classes) and len(classes) > 1

    def takes(self, answers: Any) -> bool:
        is_table = isinstance(answers, np.ndarray) and answers.shape == self.is_class.shape
        return is_table and answers.dtype.kind == "f" and 0 <= answers.min() <= answers.max() <= 1

    def table(self, answers: np.ndarray) -> np.ndarray:
        """The probabilities as scikit-learn reads them: of two classes, only the second's."""
        is_binary = answers.shape[1] == 2
        return np.column_stack([1 - answers[:, 1], answers[:, 1]]) if is_binary else answers


class LogLoss(OfProbabilities):
    """`neg_log_loss`."""

    def merits(self, answers: np.ndarray) -> Any:
        tiny = np.finfo(answers.dtype).eps
        given = np.einsum("ij,ij->i", self.table(answers), self.is_class)
        return np.log(given.clip(tiny, 1 - tiny))


class Brier(OfProbabilities):
    """`neg_brier_score`, which is halved for two classes."""

    def merits(self, answers: np.ndarray) -> Any:
        errors = ((self.is_class - self.table(answers)) ** 2).sum(axis=1)
        return -(errors + ~self.is_class.any(axis=1)) / (2 if answers.shape[1] == 2 else 1)


class AreaUnderCurve(Judge):
    """`roc_auc` for two classes. A row's part is the share of the other class that it outranks."""

    methods = ("decision_function", "predict_proba")

    def __init__(self, y: np.ndarray, weight: np.ndarray | None, classes: Any) -> None:
        super().__init__(y, weight, classes)
        is_positive = y == classes[1]
        self.positive, self.negative = is_positive * self.share, ~is_positive * self.share

    @classmethod
    def suits(cls, y: np.ndarray, classes: Any) -> bool:
        is_binary = super().suits(y, classes) and len(classes) == 2
        return is_binary and set(classes.tolist()) == set(pd.unique(y).tolist())

    def takes(self, answers: Any) -> bool:
        shapes = self.y.shape, (len(self.y), 2)
        is_usual = isinstance(answers, np.ndarray) and answers.shape in shapes
        has_both = self.positive.any() and self.negative.any()
        return bool(is_usual and has_both and np.isfinite(answers).all())

    def _placements(self, answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each row, the shares of the negatives and of the positives that lie below it."""
        levels = np.unique(answers if answers.ndim == 1 else answers[:, 1], return_inverse=True)[1]
        masses = (np.bincount(levels, each) for each in (self.negative, self.positive))
        below = [((mass.cumsum() - mass / 2) / mass.sum())[levels] for mass in masses]
        return below[0], below[1]

    def score(self, answers: np.ndarray) -> float:
        return float(np.average(self._placements(answers)[0], 0, self.positive))

    def row_scores(self, answers: np.ndarray) -> np.ndarray:
        negatives_below, positives_below = self._placements(answers)
        area = np.average(negatives_below, 0, self.positive)
        of_positives = (negatives_below - area) * self.positive / self.positive.mean()
        of_negatives = (1 - positives_below - area) * self.negative / self.negative.mean()
        return of_positives + of_negatives


class OfValues(Judge):
    """A metric of predicted numbers."""

    @classmethod
    def suits(cls, y: np.ndarray, classes: Any) -> bool:
        return y.dtype.kind in "iu" or y.dtype == float

    def takes(self, answers: Any) -> bool:
        # Integers beside single precision are scored in single precision by scikit-learn.
        return super().takes(answers) and float in (answers.dtype, self.y.dtype)


class AbsoluteError(OfValues):
    """`neg_mean_absolute_error`."""

    def merits(self, answers: np.ndarray) -> Any:
        return -np.abs(self.y - answers)


class SquaredError(OfValues):
    """`neg_mean_squared_error`."""

    def merits(self, answers: np.ndarray) -> Any:
        return -((self.y - answers) ** 2)


class RootSquaredError(SquaredError):
    """`neg_root_mean_squared_error`."""

    def score(self, answers: np.ndarray) -> float:
        return -float(np.sqrt(-super().score(answers)))

    def row_scores(self, answers: np.ndarray) -> np.ndarray:
        return super().row_scores(answers) / (-2 * self.score(answers) or 1.0)


class RSquared(SquaredError):
    """`r2`."""

    def __init__(self, y: np.ndarray, weight: np.ndarray | None, classes: Any) -> None:
        super().__init__(y, weight, classes)
        self.variance = self.mean((y - self.mean(y)) ** 2)

    def takes(self, answers: Any) -> bool:
        return super().takes(answers) and self.variance > 0

    def merits(self, answers: np.ndarray) -> Any:
        return 1 + super().merits(answers) / self.variance


QUICK_METRICS: dict[str, type[Judge]] = {
    "accuracy": Accuracy,
    "balanced_accuracy": BalancedAccuracy,
    "f1": F1,
    "neg_brier_score": Brier,
    "neg_log_loss": LogLoss,
    "neg_mean_absolute_error": AbsoluteError,
    "neg_mean_squared_error": SquaredError,
    "neg_root_mean_squared_error": RootSquaredError,
    "r2": RSquared,
    "roc_auc": AreaUnderCurve,
}
