"""Short texts that are equal, in any process, for equal data, folds and spaces."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from lalite.graph.nodes import Frozen, Node, walk
from lalite.graph.text import compact
from lalite.pipeline.search_space import SearchSpace
from lalite.search.scoring import MetricScorer, Scorer
from lalite.search.task import Task
from lalite.space.outline import outline

DEEPEST = 25  # levels of objects within objects that a digest looks into


def fingerprint(space: SearchSpace, task: Task) -> dict[str, Any]:
    """All that a trial's outcome depends on besides its point, by the name that a user knows."""
    batch = task.batch
    dates = batch.index if isinstance(batch.index, pd.DatetimeIndex | pd.PeriodIndex) else None
    fits = [node.fit for node in walk(space.planned) if isinstance(node, Frozen)]
    return {
        "X": digest([batch.X, dates]),
        "y": digest(batch.y),
        "sample_weight": digest(batch.weight),
        "groups": digest(batch.groups),
        "folds": digest(task.folds),
        "scoring": [_described(scorer) for scorer in (task.scorer, *task.metrics.values())],
        "metrics": list(task.metrics),
        "racing": task.racing,
        "pipeline": text_of(space.planned),
        "space": digest([_without_addresses("\n".join(outline(space.form))), fits]),
    }


def _described(scorer: Scorer) -> str:
    source = scorer.source
    if isinstance(source, MetricScorer):
        metric = source._score_func
        # A library's metric keeps its meaning from one release to the next, whatever its code.
        is_bundled = getattr(metric, "__module__", "").partition(".")[0] in ("sklearn", "lalite")
        return _without_addresses(repr(source)) + ("" if is_bundled else f" {digest(metric)}")
    if type(source).__name__ == "_PassthroughScorer":
        return "the estimator's score"
    return f"{getattr(source, '__name__', type(source).__name__)} {digest(source)}"


def text_of(node: Node) -> str:
    """A tree's text, less what differs from one process to the next."""
    return _without_addresses(compact(node))


def _without_addresses(text: str) -> str:
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def digest(value: Any) -> str:
    """A hash of the content, whatever its layout in memory."""
    whole = hashlib.sha256()
    for piece in _pieces(value, ()):
        whole.update(piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece)
        whole.update(b"\0")
    return whole.hexdigest()[:32]


def _pieces(value: Any, within: tuple[int, ...]) -> Iterator[Any]:
    if isinstance(value, str | bytes | int | float | np.generic | None):
        yield repr(value)
    elif isinstance(value, np.ndarray) and value.dtype != object:
        yield f"{value.dtype}{value.shape}"
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8)
    elif isinstance(value, Node):
        yield text_of(value)
    elif id(value) not in within and len(within) < DEEPEST:
        for part in _parts(value):
            yield from _pieces(part, (*within, id(value)))


def _parts(value: Any) -> list[Any]:
    """What a value is made of."""
    if isinstance(value, pd.DataFrame):
        return list(value.items())
    if isinstance(value, pd.Series | pd.Index):
        if value.dtype == object:
            return value.tolist()
        return [str(value.dtype), pd.util.hash_pandas_object(value, index=False).to_numpy()]
    if sparse.issparse(value):
        rows = sparse.csr_array(value).sorted_indices()
        return [rows.shape, rows.data, rows.indices.astype(np.int64), rows.indptr.astype(np.int64)]
    if isinstance(value, np.ndarray):
        return [value.shape, *value.ravel()]
    if isinstance(value, list | tuple):
        return [len(value), *value]
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(digest, value))
    if isinstance(value, FunctionType):
        # What a function holds and can change, such as a count of its calls, is not what it does.
        held = (cell.cell_contents for cell in value.__closure__ or ())
        fixed = [each for each in held if isinstance(each, str | int | float | FunctionType)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, fixed]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if hasattr(value, "__qualname__"):
        return [value.__qualname__]
    try:
        return list(value.__reduce_ex__(2)[1:3]) or [_without_addresses(repr(value))]
    except (TypeError, ValueError):  # a handle, such as a lock, has no content
        return [type(value).__qualname__]
