"""`lalite predict`: a saved model's answers, a chunk of rows at a time."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import lalite
from lalite.cli.inputs import importable
from lalite.cli.labels import TrainedLabels
from lalite.cli.tables.reading import Reading
from lalite.cli.tables.table import Table, open_table
from lalite.errors import DataError, UsageError
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.model import Model
from lalite.pipeline.saving import kinds_by_column


def predictions(
    path: Path, name: str, reading: Reading, keys: list[str], trust: list[str] | None
) -> Iterator[pd.DataFrame]:
    """The keys as the file has them, beside `predict_frame`'s columns."""
    path = path / "model.lalite" if path.is_dir() else path
    operator = lalite.load(path, importable(trust))
    if not hasattr(operator, "predict"):
        raise UsageError(f"{path} holds no predictor.\nFix: save a pipeline that ends in one.")
    with open_table(name, reading) as table:
        keys = list(dict.fromkeys(table.find(key, "--keys") for key in keys))
        model = operator.trained_model("predict")
        names, features = _features(model, table, keys)
        labels = TrainedLabels(model.categories or {})
        # With no key, a row is known by its position alone, so a blank one must keep its place.
        for chunk in table.chunks(
            [*((key, "key") for key in keys), *features], keep_blank=not keys
        ):
            X = chunk.iloc[:, len(keys) :]
            X = X.to_numpy() if names is None else labels.respelled(X.set_axis(names, axis=1))
            yield _beside(chunk.iloc[:, : len(keys)].set_axis(keys, axis=1), operator, X)


def _features(
    model: Model, table: Table, keys: list[str]
) -> tuple[list[str] | None, list[tuple[str, str]]]:
    """The model's names for its input, and the table's column and the kind for each."""
    if model.columns is not None:
        kinds, found = (
            kinds_by_column(model),
            {n: table.find(n, "the model") for n in model.needed()},
        )
        return list(found), [(own, kinds.get(n) or table.kind_of(own)) for n, own in found.items()]
    others = [name for name in table.names if name not in keys]
    if len(others) != (model.width or 1):
        raise DataError(
            f"The model was trained on {model.width or 1} column(s) without names, but "
            f"{table.name} has {len(others)}.\n"
            "Fix: give just those, in their order, and name any other in --keys."
        )
    return None, [(name, table.kind_of(name)) for name in others]


def _beside(keys: pd.DataFrame, operator: Operator, X: pd.DataFrame) -> pd.DataFrame:
    answers = operator.predict_frame(X)
    for name in keys.columns.intersection(answers.columns):
        raise UsageError(f"The key {name!r} has the name of an output column.\nFix: rename it.")
    return pd.concat([keys, answers], axis=1)
