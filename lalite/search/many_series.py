"""One forecaster, fitted afresh on each series of a long table."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from lalite.algorithms.forecasting.base import check_request
from lalite.algorithms.forecasting.timeline import require_even, with_dates_parsed
from lalite.algorithms.tables import as_table
from lalite.errors import DataError, LaliteError, UsageError, did_you_mean, listed
from lalite.graph.nodes import Frozen
from lalite.pipeline.operator import Operator
from lalite.schemas.wording import shortened
from lalite.search.workers.pool import Crashed, map_over
from lalite.space.validate import require_trainable

# A short series takes about as long as its message to a worker, so several travel together.
LARGEST_CHUNK, FEWEST_CHUNKS = 32, 64
ANSWERS = ("mean", "lower", "upper", "error")
Raw = tuple[pd.Index, np.ndarray]


def forecast_many(
    op: Any,
    frame: Any,
    h: int,
    id: str | list[str] = "id",
    time: str = "time",
    value: str = "value",
    *,
    level: float | None = None,
    n_jobs: int | None = None,
    client: Any = None,
) -> pd.DataFrame:
    """The next `h` steps of each series, as a long table with an `error` column.

    The rows of `frame` may come in any order. A series that cannot be forecast gets one row, whose
    `error` says why. `id` names one column or several. `op` is a forecaster,
    or a search over forecasters.
    """
    check_request(h, level)
    _require_forecaster(op)
    frame = as_table(frame)
    keys = id if isinstance(id, list) else [id]
    for key in keys:
        _require_columns(frame, {"id": key, "time": time, "value": value})
    codes = frame.groupby(keys, sort=False, dropna=False, observed=True).ngroup().to_numpy()
    ids = frame[keys].iloc[np.unique(codes, return_index=True)[1]]
    times, values = pd.Index(frame[time]), frame[value].to_numpy()
    rows = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    series = [(times[each], values[each]) for each in rows]
    answers = _mapped(partial(_forecast_each, clone(op), h, level), series, n_jobs, client)

    failed = {i: answer for i, answer in enumerate(answers) if isinstance(answer, str)}
    if failed:
        names = [row if len(row) > 1 else row[0] for row in ids.iloc[list(failed)].values.tolist()]
        warnings.warn(
            f"{len(failed)} of {len(ids)} series could not be forecast: "
            f"{listed(map(repr, names))}. The column 'error' says why.",
            stacklevel=2,
        )
    owners = np.repeat(np.arange(len(ids)), [1 if i in failed else h for i in range(len(ids))])
    is_good = ~np.isin(owners, list(failed))
    good = [answer for answer in answers if not isinstance(answer, str)]
    table = (
        _stacked(good, time, level).set_axis(np.flatnonzero(is_good)).reindex(range(len(owners)))
    )
    table = pd.concat([ids.iloc[owners].reset_index(drop=True), table], axis=1)
    return table.assign(error=pd.Series(map(failed.get, owners.tolist()), dtype="string"))


def _require_forecaster(op: Any) -> None:
    if not hasattr(op, "forecast") or isinstance(op, type):
        raise UsageError(
            f"forecast_many needs a forecaster, and {shortened(op)} is not one.\n"
            "Fix: pass AutoARIMA(), or Lagged(regressor=...) for a regressor."
        )
    if isinstance(op, Operator):
        require_trainable(op.node)
        if isinstance(op.node, Frozen):
            raise UsageError(
                "This forecaster is frozen, so every series would get the same forecast.\n"
                "Fix: pass it without freeze_trained()."
            )


def _require_columns(frame: Any, columns: dict[str, str]) -> None:
    if not isinstance(frame, pd.DataFrame) or frame.empty:
        raise DataError(
            "forecast_many needs a DataFrame with a row for each series and step, and at least "
            "one row.\nFix: for a column for each series, use frame.melt(...) first."
        )
    for role, name in columns.items():
        if (found := list(frame.columns).count(name)) != 1:
            raise DataError(
                f"The table has {found or 'no'} column(s) named {name!r}."
                f"{'' if found else did_you_mean(name, frame.columns)}\n"
                f"Fix: set {role}= to one of {listed(map(repr, frame.columns), 'or')}."
            )
    if len(set(columns.values())) < 3 or {columns["id"], columns["time"]} & set(ANSWERS):
        raise DataError(
            f"id, time and value must be three columns, and the result uses {listed(ANSWERS)} "
            "itself.\nFix: rename the column that clashes."
        )


def _mapped(work: Any, series: list[Raw], n_jobs: int | None, client: Any) -> list[Any]:
    """An answer for each series. If a worker dies, its chunk is tried again a series at a time."""
    size = min(LARGEST_CHUNK, max(len(series) // FEWEST_CHUNKS, 1))
    chunks = [series[start : start + size] for start in range(0, len(series), size)]
    answers: list[Any] = []
    for chunk, done in zip(chunks, map_over(work, chunks, n_jobs, client), strict=True):
        answers += [done] * len(chunk) if isinstance(done, Crashed) else done
    if lost := [i for i, answer in enumerate(answers) if isinstance(answer, Crashed)]:
        again = map_over(work, [[series[i]] for i in lost], n_jobs, client)
        for i, done in zip(lost, again, strict=True):
            answers[i] = f"The worker crashed: {done}" if isinstance(done, Crashed) else done[0]
    return answers


def _forecast_each(
    op: Any, h: int, level: float | None, chunk: Sequence[Raw]
) -> list[pd.DataFrame | str]:
    answers: list[pd.DataFrame | str] = []
    for times, values in chunk:
        try:
            answers.append(clone(op).fit(_series(times, values)).forecast(h, level=level))
        except LaliteError as error:
            answers.append(str(error))
        except Exception as error:  # whatever one series does to an estimator is its own affair
            answers.append(f"{type(error).__name__}: {error}")
    return answers


def _series(times: pd.Index, values: np.ndarray) -> pd.Series:
    """One series in order of time. Texts are read here, where a bad one spoils no other series."""
    times = with_dates_parsed(times.infer_objects())
    if times.dtype.kind not in "iufM" and not isinstance(times, pd.PeriodIndex):
        raise DataError(
            f"The times must be dates or numbers, but one is {shortened(times[0])}.\n"
            "Fix: convert them, as pd.to_datetime does."
        )
    if times.dtype.kind in "iuf" and not times.hasnans:
        times = pd.Index(pd.to_numeric(times.to_numpy(), downcast="integer").tolist())
    series = pd.Series(pd.to_numeric(values), times)
    series = series if times.is_monotonic_increasing else series.sort_index()
    if times.dtype.kind != "M":
        require_even(series.index)
    return series


def _stacked(forecasts: list[pd.DataFrame], time: str, level: float | None) -> pd.DataFrame:
    names = ANSWERS[: 1 if level is None else 3]
    if not forecasts:
        return pd.DataFrame(columns=[time, *names], dtype=float)
    table = pd.DataFrame(np.concatenate([each.to_numpy() for each in forecasts]), columns=names)
    table.insert(0, time, forecasts[0].index.append([each.index for each in forecasts[1:]]))
    return table
