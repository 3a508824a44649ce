"""Doing a piece of work once for all the trials that need it.

A search ties its batch to a cache. A tie names a batch's content, and every result is stored under
the name of the batch that it came from, so what was fitted on one fold is never found from
another. For a batch with no tie, each function here is a plain call.
"""

from collections.abc import Callable, Hashable, Sequence
from copy import deepcopy
from typing import Any, TypeVar
from weakref import ref

from lalite.pipeline.run.batch import Batch
from lalite.pipeline.run.runner import Runner

T = TypeVar("T")


def remembered(batch: Batch, key: Hashable, compute: Callable[[], T]) -> T:
    """The result of `compute`, which the batch and the key must settle. Never write into it."""
    if batch.tie is None:
        return compute()
    cache, key = batch.tie.cache, (key, batch.tie.name)
    value: T | None = cache.get(key)
    if value is None:
        started, value = cache.clock(), compute()
        cache.put(key, value, cache.clock() - started)
    return value


def shared_fit(runner: Runner, batch: Batch) -> Runner:
    """`runner.fit(batch)`, for a runner that other trials hold too."""
    if batch.tie is None:
        return runner.fit(batch)
    return remembered(batch, ("fit", runner.key), lambda: runner.fit(batch))


def shared_response(fitted: Runner, method: str, batch: Batch) -> Any:
    """`fitted.respond(method, batch)`, for a runner that came from `shared_fit`."""
    if batch.tie is None:
        return fitted.respond(method, batch)
    return deepcopy(remembered(batch, (method, ref(fitted)), lambda: fitted.respond(method, batch)))


def derived(batch: Batch, key: Hashable, compute: Callable[[], Batch]) -> Batch:
    """The batch that `compute` makes of this one and the key, tied so that work on it is shared."""
    return compute().changed(tie=batch.tie and batch.tie.named((batch.tie.name, key)))


def along(
    start: Batch,
    steps: Sequence[Any],
    key_of: Callable[[Any], Hashable],
    advance: Callable[[int, Batch], tuple[T, Batch]],
) -> tuple[tuple[T, ...], Batch]:
    """What `advance` makes of each step in turn, and the batch that comes out of the last.

    Work resumes from the longest run of steps that is known, so the outputs in between are free to
    leave the cache. Each output gets a new name: if a step with chance in it must be fitted again,
    nothing that was made from its earlier fit can be taken for the new one's.
    """
    tie, batch = start.tie, start
    made: tuple[T, ...] = ()
    if tie is None:
        for index in range(len(steps)):
            besides, batch = advance(index, batch)
            made += (besides,)
        return made, batch
    keys, started = [key_of(step) for step in steps], tie.cache.clock()
    for length in range(len(keys), 0, -1):
        if known := tie.cache.get((tie.name, *keys[:length])):
            made, name, fields = known
            batch = start.changed(**fields, tie=tie.named(name))
            break
    for index in range(len(made), len(keys)):
        besides, output = advance(index, batch)
        made, name, fields = (*made, besides), object(), output.fields_unlike(start)
        key = tie.name, *keys[: index + 1]
        tie.cache.put(key, (made, name, fields), tie.cache.clock() - started)
        if index + 1 < len(keys):
            tie.cache.release(key)
        batch = start.changed(**fields, tie=tie.named(name))
    return made, batch
