"""`lalite forecast`: the series in a file, continued."""

import warnings
from dataclasses import dataclass, replace

import pandas as pd

import lalite
from lalite.cli.command import REFUSED, Answer, note
from lalite.cli.tables.reading import Reading
from lalite.cli.tables.table import open_table
from lalite.errors import DataError, UsageError
from lalite.pipeline.operator import Operator

STEP, ONLY_SERIES = "step", " series"
SPREADSHEET_DAYS = 25_569, 54_789  # 1970 to 2050, as a spreadsheet counts days


@dataclass(frozen=True, eq=False)
class Series:
    """A long table, and which of its columns has which part."""

    frame: pd.DataFrame
    value: str
    time: str
    ids: list[str]


def read_series(
    name: str, reading: Reading, value: str, time: str | None, ids: list[str]
) -> Series:
    """The series in a file. With no `time`, each one's rows are its steps 1, 2, 3 and so on."""
    with open_table(name, reading) as table:
        value = table.find(value, "--value")
        time, ids = time and table.find(time, "--time"), [table.find(id, "--id") for id in ids]
        if len({value, time or STEP, *ids}) < 2 + len(ids):
            raise UsageError("--value, --time and --id must name different columns.")
        kinds = {value: "number"} | dict.fromkeys(ids, "group")
        if time:
            kinds[time] = "number" if table.kind_of(time) == "number" else "date"
        elif dated := [each for each in table.names if table.kind_of(each) == "date"]:
            note(
                f"The rows are taken in the file's order. To go by date, give --time {dated[0]!r}."
            )
        frame = table.frame(kinds, keep_blank=not (time or ids))
    if is_single := not ids:
        frame, ids = frame.assign(**{ONLY_SERIES: ""}), [ONLY_SERIES]
    if not time:
        frame = frame.loc[: frame[value].last_valid_index()] if is_single else frame
        frame = frame.assign(**{(time := STEP): frame.groupby(ids).cumcount() + 1})
    for column in (time, *ids):
        if gaps := frame[column].isna().sum():
            raise DataError(
                f"{name} has {gaps} row(s) with no {column!r}.\nFix: fill or delete them."
            )
    if frame[time].dtype.kind == "f" and (frame[time] % 1 == 0).all():
        frame[time] = frame[time].astype("int64")
        _refuse_packed_dates(frame[time])
        if frame[time].between(*SPREADSHEET_DAYS).all():
            note(f"{time!r} is read as step numbers. If they are dates, save them as dates.")
    if is_single and (twice := frame[time][frame[time].duplicated()]).size:
        raise DataError(
            f"{name} has several rows for the {time!r} {twice.iloc[0]}.\n"
            "Fix: if it holds several series, name the column that tells them apart in --id."
        )
    return Series(frame, value, time, ids)


def _refuse_packed_dates(times: pd.Series) -> None:
    """202312 would be followed by 202313."""
    for spelling, digits in (("%Y%m", 6), ("%Y%m%d", 8)):
        years = times // 10 ** (digits - 4)
        if years.between(1800, 2200).all() and (
            pd.to_datetime(times.astype(str), format=spelling, errors="coerce").notna().all()
        ):
            raise DataError(
                f"The times look like dates, such as {times.iloc[0]}.\n"
                f"Fix: give --date-format {spelling}; for mere steps, leave out --time."
            )


def forecast(
    forecaster: Operator, series: Series, horizon: int, level: float, jobs: int
) -> pd.DataFrame:
    """The next steps of each series. One of many that fails gets a row with its `error`."""
    columns = series.ids, series.time, series.value
    with warnings.catch_warnings():
        if series.ids == [ONLY_SERIES]:  # its failure is the command's own
            warnings.filterwarnings("ignore", "1 of 1 series")
        frame = lalite.forecast_many(
            forecaster, series.frame, horizon, *columns, level=level or None, n_jobs=jobs
        )
    errors = frame["error"].dropna()
    if len(errors) == len(frame):
        raise DataError(errors.iloc[0])
    unused = [name for name in ("error", ONLY_SERIES) if errors.empty and name in frame]
    return frame.drop(columns=unused)


def judged(answer: Answer, frame: pd.DataFrame) -> Answer:
    """The answer, as a failure if some series has no forecast."""
    if "error" not in frame:
        return answer
    return replace(answer, facts=answer.facts and answer.facts | {"ok": False}, exit_code=REFUSED)
