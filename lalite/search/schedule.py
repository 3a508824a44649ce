"""Which trial each slot runs next, and for how long."""

from collections import OrderedDict, deque
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from lalite.graph.nodes import Node
from lalite.search.trial import Outcome
from lalite.space.forms import Const, Point, Space, parts


@dataclass(frozen=True, slots=True)
class Job:
    """A trial that has not ended. `extras` are the evaluator's keyword arguments."""

    number: int
    point: Point
    node: Node
    leader: Outcome | None
    extras: dict[str, Any]


class Backlog:
    """Jobs in order, except that a slot takes a whole family, which one fit can answer."""

    def __init__(self, slots: int) -> None:
        self._families: OrderedDict[Hashable, deque[Job]] = OrderedDict()
        self._taken: list[deque[Job]] = [deque() for _ in range(slots)]

    def add(self, job: Job, family: Hashable) -> None:
        """Queue a job."""
        self._families.setdefault(family, deque()).append(job)

    def take(self, slot: int) -> tuple[Job, list[Node]] | None:
        """The slot's next job; with the first of a family, the trees of all its members."""
        notice = []
        if not self._taken[slot] and self._families:
            members = self._taken[slot] = self._families.popitem(last=False)[1]
            notice = [job.node for job in members] if len(members) > 1 else []
        return (self._taken[slot].popleft(), notice) if self._taken[slot] else None


class Options:
    """Which options of the space's choices have had their turn."""

    def __init__(self, space: Space) -> None:
        constants = (part for part in parts(space) if isinstance(part, Const))
        self._untried = {(c.name, c.value) for c in constants if isinstance(c.value, Node)}
        self._unproven = set(self._untried)

    def start(self, point: Point, has_leader: bool) -> bool:
        """Note a trial's start, and say whether it must leave half of the time to others.

        It must while other options are untried, or if one of its own has never ended in time and
        there is a model to improve on.
        """
        self._untried -= (own := _options_in(point))
        return bool(self._untried or (has_leader and own & self._unproven))

    def end(self, point: Point, status: str) -> None:
        """Note how a trial ended."""
        self._untried -= (own := _options_in(point))
        if status != "timeout":
            self._unproven -= own


def _options_in(point: Point) -> set[tuple[str, Node]]:
    return {pair for pair in point.items() if isinstance(pair[1], Node)}
