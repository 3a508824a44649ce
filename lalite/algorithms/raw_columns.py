"""Turning raw columns into plain numbers, whatever their types and gaps."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags, column_or_1d
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from lalite.algorithms.columnwise import Columnwise
from lalite.algorithms.tables import dense

LARGEST = float(np.finfo(np.float32).max)
SIGNS = r"\s*[$€£¥%]\s*"
THOUSANDS_COMMA = r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"
DECIMAL_COMMA = r"-?(\d+|\d{1,3}(\.\d{3})+),\d+"


def numbers_of(column: pd.Series) -> np.ndarray:
    """A column as floats. Durations are seconds, and what is no finite number is NaN."""
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    elif column.dtype.kind not in "biuf":
        cells = column.to_numpy(dtype=object)
        values = np.array(pd.to_numeric(cells, errors="coerce"), dtype=float)
        unread = np.isnan(values) & pd.notna(cells)
        values[unread] = _formatted_numbers(pd.Series(cells[unread], dtype=object))
        return _finite(values)
    return _finite(column.to_numpy(dtype=float, na_value=np.nan))


def _formatted_numbers(cells: pd.Series) -> np.ndarray:
    """Numbers such as $1,234.50, 12% and 1.234,5. A comma before three digits sets thousands."""
    places, labels = labels_of(cells)
    texts = pd.Series(labels, dtype=object).str.replace(SIGNS, "", regex=True)
    plain = texts.str.replace(",", "").where(texts.str.fullmatch(THOUSANDS_COMMA), texts)
    has_decimal_comma = plain.str.fullmatch(DECIMAL_COMMA)
    plain = plain.mask(has_decimal_comma, plain.str.replace(".", "").str.replace(",", "."))
    return np.asarray(pd.to_numeric(plain, errors="coerce"), dtype=float)[places]


def _finite(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def labels_of(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's place among the column's distinct values, -1 for a gap, and those as text."""
    try:
        places, values = pd.factorize(column)
    except TypeError:  # lists and dicts have no hash
        places, values = pd.factorize(column.map(str, na_action="ignore"))
    labels = values.tolist()
    return places, labels if values.inferred_type == "string" else list(map(_label, labels))


def _label(value: Any) -> str:
    # One gap turns a column of integers into floats, which must stay the same categories.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def coded(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels in order and each row's place among them, without sorting the rows."""
    classes = np.unique(y[:1000])
    places = np.searchsorted(classes, y).clip(max=len(classes) - 1)
    if (is_new := classes[places] != y).any():
        classes = np.union1d(classes, y[is_new])
        places = np.searchsorted(classes, y)
    return classes, places


def _codes(frame: pd.DataFrame, categories: list[list[str | None]]) -> np.ndarray:
    """Each value's place in its column's list, from 1; 0 if it is not listed."""
    codes = np.empty(frame.shape, dtype=np.int32)
    for position, known in enumerate(categories):
        places, labels = labels_of(frame.iloc[:, position])
        code_of = {label: code for code, label in enumerate(known, start=1)}
        codes[:, position] = np.take([code_of.get(each, 0) for each in [*labels, None]], places)
    return codes


class AsNumbers(OneToOneFeatureMixin, Columnwise):
    """Read each column as floats. Infinities, and text that is no number, become gaps."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Note the columns."""
        self._frame(X, reset=True)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """An array of floats."""
        frame = self._frame(X, reset=False)
        if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in frame.dtypes):
            return _finite(frame.to_numpy(dtype=float))
        values = np.empty(frame.shape)
        for position, (_, column) in enumerate(frame.items()):
            values[:, position] = numbers_of(column)
        return values


class CategoryCodes(OneToOneFeatureMixin, Columnwise):
    """Number each column's categories from 1, commonest first. A gap is a category too.

    Parameters
    ----------
    max_categories : int or None, default=None
        How many categories of a column get a code of their own. The rest, and those that
        training never met, share the code 0.
    """

    _parameter_constraints: ClassVar = {
        "max_categories": [Interval(Integral, 1, None, closed="left"), None]
    }

    def __init__(self, max_categories: int | None = None) -> None:
        self.max_categories = max_categories

    def fit(self, X: Any, y: Any = None) -> Self:
        """List each column's categories; None stands for a gap."""
        self.categories_: list[list[str | None]] = []
        for _, column in self._frame(X, reset=True).items():
            places, labels = labels_of(column)
            counts = np.bincount(places + 1)
            commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            named = [None, *labels]
            self.categories_.append([named[i] for i in commonest[: self.max_categories]])
        return self

    def transform(self, X: Any) -> np.ndarray:
        """An array of integer codes."""
        return _codes(self._frame(X, reset=False), self.categories_)


class CategoryMeans(OneToOneFeatureMixin, Columnwise):
    """Replace each category by its mean target, which puts the categories in order for trees.

    Unlike `TargetEncoder`, it gives training rows the same values as new rows. That suits
    categories with many rows each, and overfits those with few.

    Parameters
    ----------
    target_type : {"classes", "numbers"}, default="classes"
        What the target holds. A category's shares of the classes are summed up in one number,
        along the direction in which the categories differ most.
    smooth : float, default=10.0
        Each mean is drawn toward the overall mean as by this many rows. A category that training
        never met gets the overall mean, which is 0.
    """

    _parameter_constraints: ClassVar = {
        "target_type": [StrOptions({"classes", "numbers"})],
        "smooth": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(self, target_type: str = "classes", smooth: float = 10.0) -> None:
        self.target_type = target_type
        self.smooth = smooth

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Find each category's mean; None stands for a gap."""
        frame, y = self._frame(X, reset=True), column_or_1d(y)
        targets = _indicators(coded(y)[1]) if self.target_type == "classes" else y[:, None]
        weights = _check_sample_weight(sample_weight, y)
        overall = np.asarray(weights @ targets / weights.sum(), dtype=float)
        self.categories_, self.means_ = [], []
        for _, column in frame.items():
            places, labels = labels_of(column)
            members = _indicators(places + 1).T * weights
            counts = members.sum(axis=1)[:, None]
            means = (dense(members @ targets) - counts * overall) / (counts + self.smooth)
            direction = np.linalg.eigh(means.T @ (counts * means))[1][:, -1]
            self.categories_.append([None, *labels])
            self.means_.append(np.append(0.0, means @ direction))
        return self

    def transform(self, X: Any) -> np.ndarray:
        """An array of floats."""
        codes = _codes(self._frame(X, reset=False), self.categories_)
        return np.column_stack([means[codes[:, i]] for i, means in enumerate(self.means_)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _indicators(codes: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)))


class SoftScaler(TransformerMixin, BaseEstimator):
    """Centre and scale each column robustly, bend outliers in, and mark the gaps.

    A gap becomes the median. Each column that had gaps in training gets a second one that says
    where. The smooth clipping is that of RealMLP (Holzmüller, Grinsztajn and Steinwart, 2024).
    """

    LIMIT = 4.0
    MOST_ROWS = 20_000  # enough to place a quantile

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find each column's median and spread."""
        X = validate_data(self, X, dtype=float, ensure_all_finite="allow-nan")
        gaps = np.isnan(X)
        self.gappy_ = np.flatnonzero(gaps.any(axis=0))
        sample = pd.DataFrame(X[:: 1 + len(X) // self.MOST_ROWS])
        low, centre, high = sample.quantile([0.02, 0.5, 0.98]).fillna(0).to_numpy()
        # A column that is nearly constant has no spread between the quantiles.
        spread = np.where(high > low, high - low, np.ptp(np.where(gaps, centre, X), axis=0))
        self.center_, self.scale_ = centre, np.where(spread > 0, spread / 3, 1.0)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Values between -4 and 4, then the marks of gaps."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        gaps = np.isnan(X)
        scaled = np.where(gaps, 0.0, (X - self.center_) / self.scale_)
        return np.hstack([scaled / np.hypot(1, scaled / self.LIMIT), gaps[:, self.gappy_]])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The input's names, then those of the marks."""
        names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        return np.array([*names, *(f"{name}_missing" for name in names[self.gappy_])], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
