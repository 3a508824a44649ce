"""The tables of the search benchmarks, and the preparation that every contender gives them."""

from dataclasses import dataclass

import pandas as pd
from common import SOURCES, Source, load_table
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

# Nothing was profiled or tuned on these.
UNSEEN = {
    "wa_churn": Source("modeldata", "churn", "classification"),
    "lending_club": Source("modeldata", "Class", "classification"),
    "CPS1988": Source("AER", "wage", "regression"),
    "military": Source("openintro", "rank", "regression"),
}
LARGE, LARGE_ROWS = "military", 500_000
NAMES = [*SOURCES, *UNSEEN]
ENCODING = {"handle_unknown": "ignore", "sparse_output": False}


@dataclass(frozen=True)
class Table:
    """Training rows and hold-out rows. Every score is at most 1, so differences can be averaged."""

    X: pd.DataFrame
    y: pd.Series
    X_test: pd.DataFrame
    y_test: pd.Series
    is_classes: bool

    @classmethod
    def named(cls, name, rows=None, seed=0):
        """The table, with at most `rows` training rows, which the seed picks."""
        source = (SOURCES | UNSEEN)[name]
        X, X_test, y, y_test = load_table(name, source)
        if rows and rows < len(X):
            X = X.sample(rows, random_state=seed)
        flags = dict.fromkeys(X.select_dtypes(bool), float)
        X, X_test, y_test = X.astype(flags), X_test.astype(flags)[:10_000], y_test[:10_000]
        return cls(X, y[X.index], X_test, y_test, source.kind == "classification")

    @property
    def scoring(self):
        if not self.is_classes:
            return "r2"
        return "roc_auc" if self.y.nunique() == 2 else "accuracy"

    @property
    def numbers(self):
        return list(self.X.select_dtypes("number"))

    @property
    def labels(self):
        return list(self.X.select_dtypes(exclude="number"))

    def folds(self, count=5, seed=0):
        splitter = StratifiedKFold if self.is_classes else KFold
        return list(splitter(count, shuffle=True, random_state=seed).split(self.X, self.y))

    def prepared_by_sklearn(self, scaler):
        """Numbers are imputed and scaled, and labels one-hot encoded."""
        numbers = "numbers", make_pipeline(SimpleImputer(), scaler), self.numbers
        return ColumnTransformer([numbers, ("labels", OneHotEncoder(**ENCODING), self.labels)])

    def prepared_by_lalite(self, scaler):
        """The same in lalite."""
        from lalite import ops

        numbers = ops.Project(columns=self.numbers) >> ops.SimpleImputer >> scaler
        labels = ops.Project(columns=self.labels) >> ops.OneHotEncoder(**ENCODING)
        return (numbers & labels) >> ops.Concat
