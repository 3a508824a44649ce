"""A trial as one line of a journal, and back."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from jsonschema import Draft202012Validator

from lalite.errors import FormatError
from lalite.graph.json_form import readable
from lalite.graph.nodes import seeded
from lalite.pipeline.search_space import SearchSpace
from lalite.schemas.domains import Values
from lalite.schemas.values import Json
from lalite.schemas.wording import shortened
from lalite.search.fingerprint import text_of
from lalite.search.strategy import Proposal
from lalite.search.task import Task
from lalite.search.trial import STATUSES, Outcome, Trial
from lalite.space.forms import parts

_SCORE = {"type": ["number", "null"], "minimum": -1.7e308, "maximum": 1.7e308}
_SCORES = {"type": "array", "items": _SCORE}
_SECONDS = {"type": "number", "minimum": 0, "maximum": 1e12}
_FIELDS = {
    "trial": {"type": "integer", "minimum": 0},
    "status": {"enum": list(STATUSES)},
    "score": _SCORE,
    "pipeline": {"type": "string"},
    "point": {"type": ["object", "null"]},
    "rows": {"type": ["integer", "null"]},
    "fold_scores": _SCORES,
    "metrics": {"type": "object", "additionalProperties": _SCORES},
    "seconds": _SECONDS,
    "fit_seconds": _SECONDS,
    "predict_seconds": _SECONDS,
    "elapsed": _SECONDS,
    "error": {"type": ["string", "null"]},
    "warnings": {"type": "array", "items": {"type": "string"}},
    "evidence": {"type": "array", "items": {"type": "array"}},
}
_RECORD = Draft202012Validator({"type": "object", "properties": _FIELDS, "required": list(_FIELDS)})
_AS_THEY_ARE = ("status", "seconds", "fit_seconds", "predict_seconds", "error")


def checked(record: Any) -> Json:
    """A parsed line, or a `ValueError` if it is not a trial's record."""
    for error in _RECORD.iter_errors(record):
        raise ValueError(f"{error.json_path}: {error.message}")
    if record["status"] == "ok" and not math.isfinite(_number(record["score"])):
        raise ValueError("an ok trial has no score")
    return record


class Records:
    """A value that JSON cannot hold, such as an option, is stored as its place in the space."""

    def __init__(self, space: SearchSpace, task: Task, guesses: Sequence[Proposal]) -> None:
        self._space, self._task = space, task
        domains = (getattr(part, "domain", None) for part in parts(space.form))
        values = (value for each in domains if isinstance(each, Values) for value in each)
        self._listed = Values(tuple(value for value in values if not _is_plain(value)))
        nodes = (seeded(guess.node, task.seed) for guess in guesses if guess.node)
        self._guesses = dict(zip(nodes, guesses, strict=True))

    def record(self, trial: Trial) -> Json:
        """The trial as JSON. A guess need not be in the space, so its text alone stands for it."""
        outcome = trial.outcome
        point = None
        if not (self._guesses and trial.node in self._guesses):
            point = {
                path: value if _is_plain(value) else {"listed": self._listed.index(value)}
                for path, value in trial.point.items()
            }
        return {
            "trial": trial.number,
            "score": _stored(outcome.score),
            "pipeline": text_of(trial.node),
            **{name: getattr(outcome, name) for name in _AS_THEY_ARE},
            "elapsed": trial.elapsed,
            "point": point,
            "rows": trial.rows,
            "fold_scores": list(map(_stored, outcome.fold_scores)),
            "metrics": {name: list(map(_stored, each)) for name, each in outcome.metrics.items()},
            "warnings": outcome.warnings,
            "evidence": [list(map(_stored, fold)) for fold in outcome.evidence],
        }

    def trial(self, record: Json, path: Any) -> Trial:
        """The trial that a checked record stands for."""
        with readable(f"Trial {record['trial']} of the journal {path}"):
            if record["point"] is None:
                matches = (node for node in self._guesses if text_of(node) == record["pipeline"])
                if (node := next(matches, None)) is None:
                    raise FormatError(
                        f"The journal {path} is from another search: its warm_start had "
                        f"{shortened(record['pipeline'], 150)}.\nFix: list that guess again."
                    )
                point = self._guesses[node].point
            else:
                point = {
                    name: value if _is_plain(value) else self._listed.values[value["listed"]]
                    for name, value in record["point"].items()
                }
                node = seeded(self._space.node_at(point), self._task.seed)
                if text_of(node) != record["pipeline"]:
                    raise ValueError("its point and its pipeline disagree")
            outcome = Outcome(
                score=_number(record["score"]),
                fold_scores=_numbers(record["fold_scores"]),
                metrics={name: _numbers(each) for name, each in record["metrics"].items()},
                warnings=tuple(record["warnings"]),
                evidence=tuple(np.array(_numbers(fold)) for fold in record["evidence"]),
                **{name: record[name] for name in _AS_THEY_ARE},
            )
        return Trial(point, node, outcome, int(record["trial"]), record["rows"], record["elapsed"])


def _is_plain(value: Any) -> bool:
    kind = type(value)
    return value is None or kind in (str, int, bool) or (kind is float and math.isfinite(value))


def _stored(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def _number(stored: Any) -> float:
    return math.nan if stored is None else float(stored)


def _numbers(stored: Sequence[Any]) -> tuple[float, ...]:
    return tuple(map(_number, stored))
