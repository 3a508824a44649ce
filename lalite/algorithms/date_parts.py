"""Numbers that a model can use, from timestamps."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from lalite.algorithms.columnwise import Columnwise
from lalite.algorithms.timestamps import (
    clock_times,
    format_of,
    holds_timestamps,
    require_zone,
    zone_of,
)

PARTS: dict[str, Callable[[pd.DatetimeIndex], Any]] = {
    "year": lambda times: times.year,
    "quarter": lambda times: times.quarter,
    "month": lambda times: times.month,
    "week": lambda times: times.isocalendar().week,
    "day": lambda times: times.day,
    "day_of_year": lambda times: times.day_of_year,
    "weekday": lambda times: times.day_of_week,
    "weekend": lambda times: np.where(times.isna(), np.nan, times.day_of_week >= 5),
    "hour": lambda times: times.hour,
    "minute": lambda times: times.minute,
    "second": lambda times: times.second,
    "elapsed_days": lambda times: (times - np.datetime64(0, "s")) / np.timedelta64(1, "D"),
}
PERIODS = {
    "quarter": 4,
    "month": 12,
    "week": 53,
    "day": 31,
    "day_of_year": 366,
    "weekday": 7,
    "hour": 24,
    "minute": 60,
    "second": 60,
}
USUAL_PARTS = ("year", "month", "day", "weekday", "hour")


class DateParts(Columnwise):
    """Replace each column of timestamps by its weekday, hour, month and so on.

    Other columns pass as they are. A missing timestamp gives missing parts.

    Parameters
    ----------
    columns : list of str or int, default=None
        The columns of timestamps. None finds the dates, and the text that spells out dates.
    parts : list of str, default=None
        Any of year, quarter, month, week, day, day_of_year, weekday (Monday is 0), weekend, hour,
        minute, second and elapsed_days (since 1970). None gives year, month, day, weekday and hour.
    cyclic : bool, default=False
        Give each part that repeats as a sine and a cosine, so that 23:00 lies next to 0:00.
    format : str, default=None
        How text is written, as for `strptime`. None settles it from the training data.
    timezone : str, default=None
        The zone on whose clock timestamps with a zone are read. None takes the training column's
        zone; if that had none, they are read as written.
    """

    def __init__(
        self,
        columns: Any = None,
        parts: Sequence[str] | None = None,
        cyclic: bool = False,
        format: str | None = None,
        timezone: str | None = None,
    ) -> None:
        self.columns = columns
        self.parts = parts
        self.cyclic = cyclic
        self.format = format
        self.timezone = timezone

    def fit(self, X: Any, y: Any = None) -> Self:
        """Settle which columns hold timestamps, and how each is read."""
        require_zone(self.timezone)
        frame = self._frame(X, reset=True)
        self.positions_ = [
            position
            for position in self._positions(self.columns, frame)
            if self.columns is not None or holds_timestamps(frame.iloc[:, position], self.format)
        ]
        chosen = [frame.iloc[:, position] for position in self.positions_]
        self.formats_ = [self.format or format_of(column) for column in chosen]
        self.zones_ = [self.timezone or zone_of(column) for column in chosen]
        return self

    def transform(self, X: Any) -> Any:
        """The table with parts in place of timestamps: a frame if `X` has names."""
        frame = self._frame(X, reset=False)
        readings = dict(
            zip(self.positions_, zip(self.formats_, self.zones_, strict=True), strict=True)
        )
        output: list[Any] = []
        for position, (_, column) in enumerate(frame.items()):
            if position in readings:
                output += self._parts_of(clock_times(column, *readings[position]))
            else:
                output.append(column.array)
        table = pd.DataFrame(dict(enumerate(output)), index=frame.index)
        if isinstance(X, pd.DataFrame | pd.Series):
            return table.set_axis(self.get_feature_names_out(), axis=1)
        return table.to_numpy()

    def _parts_of(self, times: pd.DatetimeIndex) -> Iterator[np.ndarray]:
        for part in self.parts or USUAL_PARTS:
            values = pd.Series(PARTS[part](times)).to_numpy(dtype=float, na_value=np.nan)
            if self._is_cyclic(part):
                angle = values * (2 * np.pi / PERIODS[part])
                yield from (np.sin(angle), np.cos(angle))
            else:
                yield values

    def _is_cyclic(self, part: str) -> bool:
        return self.cyclic and part in PERIODS

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names such as `ordered_weekday`, among those of the columns that pass."""
        endings = [
            f"_{part}{wave}"
            for part in self.parts or USUAL_PARTS
            for wave in (("_sin", "_cos") if self._is_cyclic(part) else ("",))
        ]
        names = [
            f"{name}{ending}"
            for position, name in enumerate(self._names_in(input_features))
            for ending in (endings if position in self.positions_ else [""])
        ]
        return np.array(names, dtype=object)
