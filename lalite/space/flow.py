"""Carrying a data type through a graph, and compiling only what can run.

`outputs` tells which types a node can give. `space` gives the configurations that end in some of
them. In a sequence, the outputs of a step that leave the same space for the later steps make one
case, so steps that do not depend on each other stay a plain product.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from lalite.graph.nodes import Choice, Frozen, Group, Leaf, Node, Seq, map_nodes, walk
from lalite.graph.paths import steps
from lalite.schemas.data import gives
from lalite.schemas.data.types import DataType, Target
from lalite.schemas.values import Json
from lalite.space.compile import Place, options_of, placed
from lalite.space.forms import EMPTY, UNIT, Const, Space, product_of, sum_of
from lalite.space.leaf import open_names
from lalite.space.variants import Meeting, bounds_of, largest_integer


class After(NamedTuple):
    """What follows a node: the largest width that matters there, and whether it is nothing."""

    reach: int = 0
    is_end: bool = True


Weighted = tuple[Space, float]
State = DataType | None
"""In a sequence, the type so far; in a union, the branches joined so far."""


class Flow:
    """`notes_of` gives an operator's data notes. `refusals` tells what was dropped, and why."""

    def __init__(self, notes_of: Callable[[Leaf], Json]) -> None:
        self.refusals: dict[str, str | None] = {}
        self._notes_of = notes_of
        self._last_giver: dict[DataType, str] = {}
        self._meetings: dict[tuple[Leaf, DataType, After], Meeting] = {}
        self._outputs: dict[tuple[Node, DataType, After], list[DataType]] = {}

    def outputs(self, node: Node, data: DataType, after: After) -> list[DataType]:
        """The types that the node can give for this input."""
        if (key := (node, data, after)) not in self._outputs:
            self._outputs[key] = list(dict.fromkeys(self._find_outputs(node, data, after)))
        if isinstance(node, Leaf):
            self._last_giver |= dict.fromkeys(self._outputs[key], node.spec.name)
        return self._outputs[key]

    def refuse(self, output: DataType, reason: str) -> None:
        """Note why a type is not wanted; `reason` has a field for the step that gave it."""
        self.refusals[reason.format(self._last_giver.get(output, "The pipeline"))] = None

    def _find_outputs(self, node: Node, data: DataType, after: After) -> list[DataType]:
        match node:
            case Leaf():
                variants = self._meeting(node, data, after).variants
                held = self._held(node, data).values()
                runs = all(self.outputs(step, passed, After()) for step, passed in held)
                return [variant.output for variant in variants if runs]
            case Choice(parts=options):
                return [each for option in options for each in self.outputs(option, data, after)]
            case Group():
                return [state for state in self._states(node, data, after)[-1] if state]
        return [data.with_unknown_features()._replace(answers=True)]

    def space(
        self, node: Node, data: DataType, after: After, wanted: Collection[DataType], place: Place
    ) -> Weighted:
        """The configurations that give a `wanted` type, and their share of all that can run."""
        if isinstance(node, Frozen):
            return UNIT, 1.0
        if isinstance(node, Leaf):
            return self._leaf(node, data, after, wanted, place)
        if isinstance(node, Choice):
            return self._choice(node, data, after, wanted, place)
        assert isinstance(node, Group)
        return self._in_turn(node, data, after, wanted, place)

    def _leaf(
        self, leaf: Leaf, data: DataType, after: After, wanted: Collection[DataType], place: Place
    ) -> Weighted:
        meeting = self._meeting(leaf, data, after)
        kept = [variant for variant in meeting.variants if variant.output in wanted]
        factors = [placed(meeting.space(kept), place)]
        for name, (step, passed) in self._held(leaf, data).items():
            anything = self.outputs(step, passed, After())
            factors.append(self.space(step, passed, After(), anything, place.step(name))[0])
        share = sum(v.weight for v in kept) / sum(v.weight for v in meeting.variants)
        return product_of(factors), share

    def _choice(
        self, node: Choice, data: DataType, after: After, wanted: Collection[DataType], place: Place
    ) -> Weighted:
        options = [each for each in options_of(node, place) if self.outputs(each[0], data, after)]
        cases = []
        for option, inside in options:
            if any(output in wanted for output in self.outputs(option, data, after)):
                space, share = self.space(option, data, after, wanted, inside)
                cases.append((product_of([Const(place.own_path, option), space]), share))
        return sum_of(cases, place.own_label), sum(share for _, share in cases) / len(options)

    def _in_turn(
        self, node: Group, data: DataType, after: After, wanted: Collection[DataType], place: Place
    ) -> Weighted:
        """A sequence or a union, compiled from its last part back to its first."""
        *layers, ends = self._states(node, data, after)
        rest: dict[State, Weighted] = {end: (UNIT, 1.0) for end in ends if end in wanted}
        parts = zip(steps(node).items(), self._afters(node, after), layers, strict=True)
        for (name, part), follows, layer in reversed(list(parts)):
            later, rest = rest, {}
            for state in layer:
                source = state if isinstance(node, Seq) and state else data
                groups: list[tuple[Weighted, set[DataType]]] = []
                for output in self.outputs(part, source, follows):
                    if left := later.get(_advanced(node, state, output)):
                        _group_for(groups, left).add(output)
                cases = []
                for (space, weight), outputs in groups:
                    own, share = self.space(part, source, follows, outputs, place.step(name))
                    cases.append((product_of([own, space]), share * weight))
                if cases:
                    whole = sum_of(cases, f"{place.step(name).label}output")
                    rest[state] = whole, round(sum(share for _, share in cases), 12) or 1e-12
        return rest.get(None, (EMPTY, 0.0))

    def _states(self, node: Group, data: DataType, after: After) -> list[list[State]]:
        """The states that may come before each part, and after the last."""
        layers: list[list[State]] = [[None]]
        for part, follows in zip(node.parts, self._afters(node, after), strict=True):
            reached = (
                _advanced(node, state, output)
                for state in layers[-1]
                for output in self.outputs(
                    part, state if isinstance(node, Seq) and state else data, follows
                )
            )
            layers.append(list(dict.fromkeys(reached)))
        return layers

    def _afters(self, node: Group, after: After) -> list[After]:
        if not isinstance(node, Seq):
            return [after._replace(is_end=False)] * len(node.parts)
        reaches = accumulate(map(self._reach, node.parts[:0:-1]), max, initial=after.reach)
        return [*(After(reach, False) for reach in list(reaches)[:0:-1]), after]

    def _reach(self, node: Node) -> int:
        """The width above which no bound in the node cuts anything."""
        widths = [
            bound.size_for(largest_integer(leaf, name))
            for leaf in walk(node)
            if isinstance(leaf, Leaf)
            for notes in (self._notes_of(leaf), *self._notes_of(leaf).get("when", ()))
            for name, bounds in bounds_of(notes, open_names(leaf)).items()
            for bound in bounds
            if bound.measure == "columns"
        ]
        return max(widths, default=0)

    def _meeting(self, leaf: Leaf, data: DataType, after: After) -> Meeting:
        if (key := (leaf, data, after)) not in self._meetings:
            predicts = leaf.spec.role == "predictor"
            notes = self._notes_of(leaf) | {"isLast": after.is_end, "predicts": predicts}
            if leaf.spec.overlay.get("tunedOnlyLast") and not after.is_end:
                leaf = replace(leaf, pinned=True)
            if predicts and not after.is_end and data.rows < math.inf:
                data = data._replace(rows=data.rows * 4 // 5)  # it is also fitted out of fold
            self._meetings[key] = Meeting(leaf, notes, data, after.reach)
            for reason in self._meetings[key].refusals:
                self.refusals.setdefault(reason, self._last_giver.get(key[1]))
        return self._meetings[key]

    def _held(self, leaf: Leaf, data: DataType) -> dict[str, tuple[Node, DataType]]:
        """Each operator that a leaf holds, with the type that it is given."""
        if not leaf.inner:
            return {}
        notes = self._notes_of(leaf) | leaf.spec.data_notes(leaf.values)
        fed: list[Node] = []
        for name in notes.get("passesTo", ()):
            map_nodes(leaf.params.get(name), fed.append)
        passed = data._replace(
            asked=notes.get("asks"),
            target=data.target if notes.get("passesTarget", True) else Target(),
            weighted=bool(notes.get("passesWeights", data.weighted and notes.get("weights"))),
        )
        return {
            name: (step, passed if any(step is each for each in fed) else DataType())
            for name, step in steps(leaf).items()
        }


def _advanced(node: Group, state: State, output: DataType) -> DataType:
    return output if isinstance(node, Seq) or not state else gives.side_by_side([state, output])


def _group_for(groups: list[tuple[Weighted, set[DataType]]], rest: Weighted) -> set[DataType]:
    """The outputs that leave this space. Hashing a long sequence's space would be quadratic."""
    for other, outputs in groups:
        if other == rest:
            return outputs
    groups.append((rest, set()))
    return groups[-1][1]
