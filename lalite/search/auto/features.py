"""The steps that turn each role of column into numbers, for each family of model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import chi2, f_classif, f_regression

from lalite import ops
from lalite.algorithms.raw_columns import coded
from lalite.pipeline.makers import make_pipeline, make_union
from lalite.pipeline.operator import Operator
from lalite.search.auto.roles import FEW_CATEGORIES, Roles

DATE_PARTS = ["elapsed_days", "month", "day", "weekday", "hour"]
MOST_LISTED = 12  # more columns than this are named by what they leave out, if that is shorter
MOST_NAMES = 5000
MOST_WORDS = 30_000
MOST_TOPICS = 32
SCREENED = 300
MOST_SPLINED_COLUMNS = 100
MOST_SPLINED_CELLS = 5_000_000
MOST_ENCODED_CLASSES = 20
FEWEST_ENCODED_ROWS = 20  # of the commonest class, as the encoder cuts folds of its own


@dataclass(frozen=True)
class Features:
    """Builds the front of a pipeline. Branches that two fronts share are fitted once."""

    frame: pd.DataFrame
    roles: Roles
    y: np.ndarray
    classifies: bool

    @property
    def is_empty(self) -> bool:
        """Whether no column can tell anything about the target."""
        return len(self.roles["unused"]) == self.frame.shape[1]

    @property
    def has_vocabulary(self) -> bool:
        """Whether some column holds words or many names, which a linear model weighs one by one."""
        return any(self.roles[role] for role in ("text", "name", "rare name"))

    def for_trees(self) -> Operator:
        """Numbers as they are, gaps included, and few columns for everything else."""
        codes, means, crossed = ops.CategoryCodes(), self._means(), self._crossed_means
        rare = [] if crossed is None else [(ops.NoOp() & crossed) >> ops.Concat()]
        return _joined(
            self._branch(["number", "level"], ops.AsNumbers(), *self._screen()),
            self._branch(["date"], ops.DateParts(parts=DATE_PARTS)),
            self._branch(["category"], means | self._one_hot()),
            self._branch(["name"], (means & codes) >> ops.Concat()),
            self._branch(["rare name"], codes, *rare),
            *(self._gist(column) for column in self.roles["text"]),
        )

    def scaled(self, sparse: bool) -> Operator:
        """Columns of one scale with no gaps. If `sparse`, each word and name has its own."""
        scale, crossed, texts = ops.SoftScaler(), self._crossed_means, self.roles["text"]
        if sparse:
            names = ops.CategoryCodes(max_categories=MOST_NAMES) >> ops.OneHotEncoder()
        elif crossed is None:
            names = self._one_hot(max_categories=FEW_CATEGORIES)
        else:
            names = ops.CategoryCodes() >> crossed >> scale
        return _joined(
            self._branch(["number"], ops.AsNumbers(), scale, *self._curves()),
            self._branch(["level"], ops.AsNumbers(), scale),
            self._branch(["date"], ops.DateParts(parts=DATE_PARTS, cyclic=True), scale),
            self._branch(["category"], self._one_hot()),
            self._branch(["name", "rare name"], names),
            *(
                self._weighted_words(text) if sparse else self._gist(text) >> scale
                for text in texts
            ),
        )

    def _branch(self, roles: list[str], *steps: Operator) -> Operator | None:
        chosen = {column for role in roles for column in self.roles[role]}
        if not chosen:
            return None
        by_name = isinstance(next(iter(chosen)), str)
        columns = list(self.frame.columns if by_name else range(self.frame.shape[1]))
        kept = [column for column in columns if column in chosen]
        dropped = [column for column in columns if column not in chosen]
        if len(kept) > max(MOST_LISTED, len(dropped)):
            return make_pipeline(ops.Project(drop_columns=dropped), *steps)
        return make_pipeline(ops.Project(columns=kept), *steps)

    def _screen(self) -> list[Operator]:
        """Among more columns than rows, trees are slow and find mostly chance."""
        if len(self.roles["number"] + self.roles["level"]) <= max(2 * SCREENED, len(self.y)):
            return []
        test = f_classif if self.classifies else f_regression
        return [ops.SoftScaler(), ops.SelectKBest(k=SCREENED, score_func=test)]

    def _curves(self) -> list[Operator]:
        columns = len(self.roles["number"])
        if columns > MOST_SPLINED_COLUMNS or columns * len(self.y) > MOST_SPLINED_CELLS:
            return []
        splines = ops.SplineTransformer(n_knots=6, degree=2)
        return [ops.NoOp() | ((ops.NoOp() & splines) >> ops.Concat())]

    def _one_hot(self, **limit: int) -> Operator:
        return ops.CategoryCodes(**limit) >> ops.OneHotEncoder(sparse_output=False)

    def _means(self) -> Operator:
        return ops.CategoryMeans(target_type="classes" if self.classifies else "numbers")

    @cached_property
    def _crossed_means(self) -> Operator | None:
        """Each category's mean target, out of fold; None where the rows or classes forbid it."""
        counts = np.bincount(coded(self.y)[1]) if self.classifies else [len(self.y)]
        if max(counts) < FEWEST_ENCODED_ROWS or len(counts) > MOST_ENCODED_CLASSES:
            return None
        kind = "auto" if self.classifies else "continuous"
        return ops.TargetEncoder(smooth=10.0, target_type=kind)

    def _words(self, column: Any) -> Operator:
        words = ops.CountVectorizer(binary=True, max_features=MOST_WORDS, ngram_range=(1, 2))
        return ops.Project(columns=[column]) >> words

    def _weighted_words(self, column: Any) -> Operator:
        return self._words(column) >> (ops.NoOp() | _tf_idf())

    def _gist(self, column: Any) -> Operator:
        """A text in few columns: its topics, and the words that say most of the target."""
        texts = self.frame[column] if isinstance(column, str) else self.frame.iloc[:, column]
        sample = texts.dropna().iloc[:500]
        words = len(CountVectorizer().fit(sample).vocabulary_)
        count = max(1, min(MOST_TOPICS, words // 3, len(sample) // 10))
        topics = _tf_idf() >> ops.TruncatedSVD(n_components=count, n_iter=2)
        telling = ops.SelectKBest(k=2 * count, score_func=chi2 if self.classifies else f_regression)
        return self._words(column) >> (topics & telling) >> ops.Concat()


def _tf_idf() -> Operator:
    return ops.TfidfTransformer().freeze_trainable()


def _joined(*branches: Operator | None) -> Operator:
    present = [branch for branch in branches if branch is not None]
    return present[0] if len(present) == 1 else make_union(*present) >> ops.Concat()
