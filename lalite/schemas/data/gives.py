"""The type that comes out of a step, read from its data notes (see `docs/schemas.md`)."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from lalite.algorithms.project import chosen_columns
from lalite.schemas.data.types import UNKNOWN_COLUMNS, Columns, DataType, Target
from lalite.schemas.values import Json


def given(gives: Json, data: DataType) -> DataType:
    """A transformer's output. `gives["columns"]` names no hyperparameter any more."""
    form = gives.get("form", "table" if gives else None)
    if gives.get("rows") == "unknown":
        target = data.target
        balanced = (target.classes or math.inf) * target.smallest_class
        data = data._replace(
            rows=math.inf,
            safe_rows=min(data.rows, data.safe_rows, balanced),
            target=target._replace(smallest_class=math.inf),
        )
    if form == "same":
        return data
    if form != "table":
        return data.with_unknown_features()._replace(form=form)
    if data.width == 0:
        return data
    sparse = data.sparse if gives.get("sparse") == "same" else gives.get("sparse") is True
    return data._replace(form=form, columns=_columns(gives, data), sparse=sparse)


def _columns(gives: Json, data: DataType) -> tuple[Columns, ...]:
    width = gives.get("columns")
    if width == "same":
        return tuple(_changed(run, gives) for run in data.columns)
    if width == "categories":
        counts = [run.distinct or math.inf for run in data.columns]
        return (_changed(Columns(width=sum(counts), is_exact=math.inf not in counts), gives),)
    if width == "more" and gives.get("kinds") == "same":
        return (*(_changed(run, gives) for run in data.columns), *UNKNOWN_COLUMNS)
    # Which columns are kept is unknown, so a fact must hold of them all.
    shared = [{getattr(run, fact) for run in data.columns} for fact in ("kind", "gaps", "negative")]
    kind, gaps, negative = (each.pop() if len(each) == 1 else None for each in shared)
    most = width if type(width) is int else data.width if width == "fewer" else math.inf
    if data.is_cautious or not (width == "fewer" or type(width) is int):
        gaps = any(run.gaps for run in data.columns)
    if data.is_cautious:
        negative = any(run.negative for run in data.columns)
    whole = Columns(None, kind, bool(gaps), bool(negative), most, is_exact=False)
    return (_changed(whole._replace(is_numeric=all(r.is_numeric for r in data.columns)), gives),)


def _changed(run: Columns, gives: Json) -> Columns:
    kinds, gaps, negative = gives.get("kinds"), gives.get("gaps"), gives.get("negative")
    fills_gaps = run.gaps and gaps is False
    return run._replace(
        kind=run.kind if kinds == "same" else kinds,
        gaps=run.gaps if gaps == "same" else gaps is True,
        negative=run.negative if negative == "same" else negative is True,
        is_category=False,
        distinct=run.distinct and run.distinct - fills_gaps,
    )


def projected(data: DataType, columns: Any, drop_columns: Any) -> DataType:
    """What `Project` keeps. A `DataError` names a column that is certainly not there."""
    picks = [pick for pick in (columns, drop_columns) if pick is not None]
    by_kind = all(isinstance(pick, dict) for pick in picks)
    is_itemized = all(run.width == 1 and run.is_exact for run in data.columns)
    names = [run.name for run in data.columns]
    is_known = by_kind or (is_itemized and (all(names) or not any(names)))
    if data.form != "table" or not is_known or not all(run.kind for run in data.columns):
        return data.with_unknown_features()
    kinds = [str(run.kind) for run in data.columns]
    kept = chosen_columns(columns, drop_columns, names if all(names) else None, kinds)
    return data._replace(columns=tuple(data.columns[index] for index in kept))


def side_by_side(parts: Sequence[DataType]) -> DataType:
    """The outputs of a union's branches, joined."""
    if any(part.form != "table" for part in parts):
        parts = [part if part.form == "table" else part.with_unknown_features() for part in parts]
    runs = [run for part in parts for run in part.columns]
    uses = Counter(run.name for run in runs)
    return parts[0]._replace(
        form="table",
        columns=tuple(run if uses[run.name] == 1 else run._replace(name=None) for run in runs),
        sparse=any(part.sparse for part in parts),
    )


def predicted(data: DataType) -> DataType:
    """The scores that a predictor passes on."""
    scores = Columns(kind="number", width=math.inf, is_exact=False)
    return data._replace(form="table", columns=(scores,), sparse=False)


def retargeted(data: DataType) -> DataType:
    """The data after a step that transforms the target."""
    return data._replace(target=Target(gaps=data.target.gaps))
