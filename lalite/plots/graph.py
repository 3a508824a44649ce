"""A pipeline as a left-to-right graph, coloured by state."""

import os
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import count, pairwise, product
from pathlib import Path
from typing import Any

import graphviz

from lalite.errors import UsageError, listed
from lalite.graph.nodes import Choice, Frozen, Leaf, Node, Seq, map_nodes
from lalite.graph.paths import steps
from lalite.graph.text import Printer
from lalite.pipeline.importing import node_of
from lalite.space.validate import is_trainable

COLOUR_BY_STATE = {"planned": "#7ec0ee", "trainable": "#d4eaf7", "trained": "white"}
FORMATS = (".svg", ".png", ".pdf")
LONGEST_LINE = 48


@dataclass(frozen=True)
class Port:
    """Where an edge meets a part of the graph: a node, or the `box` that is drawn around it."""

    node: str
    box: str | None = None


Ends = tuple[list[Port], list[Port]]


def to_graphviz(operator: Any) -> graphviz.Digraph:
    """The graph of an operator. A fitted search draws its winner, any other its plan."""
    if hasattr(type(operator), "summary") and "estimator" in vars(operator):
        operator = getattr(operator, "best_estimator_", operator.estimator)
    graph = Graph(
        graph_attr={"rankdir": "LR", "compound": "true", "nodesep": "0.2", "ranksep": "0.4"},
        node_attr={"shape": "box", "style": "rounded,filled", "fontname": "Helvetica"},
        edge_attr={"color": "#444444", "arrowsize": "0.7"},
    )
    state = getattr(operator, "state", "trainable")
    _Drawing(graph).node(graph, node_of(operator), state)
    return graph


class Graph(graphviz.Digraph):
    """A `Digraph` that a notebook can show where no Graphviz program is installed."""

    def _repr_mimebundle_(self, *_: Any, **__: Any) -> dict[str, str]:
        return {"image/svg+xml": Picture(self.source).svg}


class _Drawing:
    def __init__(self, root: graphviz.Digraph) -> None:
        self._root = root
        self._numbers = count()

    def node(self, graph: graphviz.Digraph, node: Node, state: str) -> Ends:
        """Draw a node, and give the ports by which data enters and leaves it."""
        if isinstance(node, Frozen):
            return self.node(graph, node.body, "trained")
        if isinstance(node, Leaf):
            return self._leaf(graph, node, state)
        if isinstance(node, Choice):
            return self._box(graph, "choice", list(node.parts), "planned", "dashed")
        ends = [self.node(graph, part, state) for part in node.inner]
        if not isinstance(node, Seq):
            return [p for each in ends for p in each[0]], [p for each in ends for p in each[1]]
        for (_, outs), (ins, _) in pairwise(ends):
            for tail, head in product(outs, ins):
                self._root.edge(tail.node, head.node, ltail=tail.box, lhead=head.box)
        return ends[0][0], ends[-1][1]

    def _leaf(self, graph: graphviz.Digraph, leaf: Leaf, state: str) -> Ends:
        if state == "planned" and leaf.params and is_trainable(leaf):
            state = "trainable"
        if leaf.inner:
            return self._box(graph, _label(leaf), list(steps(leaf).values()), state, "solid")
        name = f"step{next(self._numbers)}"
        graph.node(name, _label(leaf), fillcolor=COLOUR_BY_STATE[state], fontsize="11")
        return [Port(name)], [Port(name)]

    def _box(
        self, graph: graphviz.Digraph, label: str, parts: list[Node], state: str, line: str
    ) -> Ends:
        name = f"cluster{next(self._numbers)}"
        with graph.subgraph(name=name) as box:
            box.attr(label=label, style=f"rounded,{line}", fontname="Helvetica", fontsize="11")
            ends = [self.node(box, part, state) for part in parts]
        # An edge is aimed at the middle part, and cut off at the box.
        ins, outs = ends[len(ends) // 2]
        return [Port(ins[0].node, name)], [Port(outs[0].node, name)]


def _label(leaf: Leaf) -> str:
    """The name over the bound values, as an HTML-like label in which users' text stays text."""
    bound = [
        f"{name}={Printer().value(value)}"
        for name, value in leaf.params.items()
        if map_nodes(value, lambda node: None) is value
    ]
    lines = "".join(f'<br/><font point-size="9">{_text(line)}</font>' for line in bound)
    return f"<{_text(leaf.spec.name)}{lines}>"


def _text(line: str) -> str:
    short = line if len(line) <= LONGEST_LINE else f"{line[: LONGEST_LINE - 1]}…"
    return escape(short).replace("\\", "\\\\")


@dataclass(frozen=True, repr=False)
class Picture:
    """A laid-out graph, which a notebook shows."""

    source: str

    def rendered(self, kind: str) -> bytes:
        """The picture as the bytes of an svg, png or pdf file."""
        from pygraphviz import AGraph

        _load_fonts()
        return bytes(AGraph(string=self.source).draw(format=kind, prog="dot"))

    @property
    def svg(self) -> str:
        """The picture as SVG text."""
        return self.rendered("svg").decode()

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return "<pipeline picture>"


@cache
def _load_fonts() -> None:
    """The bundled fontconfig complains once on stderr about newer systems' harmless settings."""
    from pygraphviz import AGraph

    stderr = os.dup(2)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        AGraph(string="digraph {a}").layout("dot")
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def visualize(operator: Any, path: str | Path | None = None) -> Picture:
    """The operator's picture, also written to `path` if one is given."""
    picture = Picture(to_graphviz(operator).source)
    if path is not None:
        if (suffix := Path(path).suffix.lower()) not in FORMATS:
            raise UsageError(
                f"A picture cannot be written to {str(path)!r}.\n"
                f"Fix: end the name in {listed(FORMATS, 'or')}."
            )
        Path(path).write_bytes(picture.rendered(suffix[1:]))
    return picture
