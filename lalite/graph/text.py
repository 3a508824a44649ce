"""A tree as Python text."""

import keyword
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from lalite.graph.nodes import Frozen, Group, Leaf, Node, Seq, pinned, walk
from lalite.graph.references import Call, reference_to
from lalite.schemas.spec import Spec
from lalite.schemas.values import plain

LINE = 88


def expression(node: Node) -> str:
    """The tree on one line, for a reader."""
    return Printer().node(node)


def script(node: Node) -> str:
    """Python, imports included, that builds the tree and names it `pipeline`."""
    printer = Printer()
    body = printer.wrapped(node, "", len("pipeline = "))
    return printer.preamble(catalogue=True) + f"pipeline = {body}"


def compact(node: Node) -> str:
    """The shortest text that `parse` reads: for bundled operators, one expression."""
    printer = Printer()
    body = printer.node(node)
    return printer.preamble(catalogue=False) + body


class Printer:
    """Writes expressions, and gathers the imports and definitions that they need."""

    def __init__(self) -> None:
        self._names: dict[Any, str] = {}
        self._imports: dict[str, list[str]] = defaultdict(list)
        self._definitions: list[str] = []

    def preamble(self, catalogue: bool) -> str:
        """The lines that must come first; without `catalogue`, less those that `parse` implies."""
        imports = [
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(self._imports.items())
            if catalogue or not module.startswith("lalite") or " as " in "".join(names)
        ]
        gap = "\n\n" if catalogue else "\n"
        return "".join("\n".join(lines) + gap for lines in (imports, self._definitions) if lines)

    def node(self, node: Node) -> str:
        """A node on one line."""
        if isinstance(node, Frozen):
            return self.node(pinned(node.body))
        if isinstance(node, Leaf):
            return self._leaf(node)
        if len(node.inner) == 1:
            return self.node(node.inner[0])
        assert isinstance(node, Group)
        return f" {node.symbol} ".join(self._operand(part) for part in node.parts)

    def wrapped(self, value: Any, indent: str, taken: int = 3) -> str:
        """A value on as many lines as it needs, when `taken` columns of the first are in use."""
        text, inside = self.value(value), indent + "    "
        if len(indent + text) + taken <= LINE:
            return text
        if isinstance(value, Group):
            return self._block(value, indent)
        if isinstance(value, Leaf) and not value.pinned and all(map(_is_name, value.params)):
            params = sorted(value.params.items())
            items = [f"{n}={self.wrapped(v, inside, len(n) + 2)}" for n, v in params]
            opening, closing = f"{self._spec(value.spec)}(", ")"
        elif type(value) is list and any(isinstance(item, Node) for item in value):
            items, opening, closing = [self.wrapped(item, inside) for item in value], "[", "]"
        else:
            return text
        return "".join([opening, *(f"\n{inside}{item}," for item in items), f"\n{indent}{closing}"])

    def _block(self, group: Group, indent: str) -> str:
        """A group in brackets, one part to a line."""
        inside, lines = indent + "    ", []
        for part in group.parts:
            text = self.wrapped(part, inside)
            lines.append(text if "\n" in text else self._operand(part))
        return f"(\n{inside}" + f"\n{inside}{group.symbol} ".join(lines) + f"\n{indent})"

    def _operand(self, node: Node) -> str:
        core = node
        while isinstance(core, Frozen) or (isinstance(core, Seq) and len(core.parts) == 1):
            core = core.body if isinstance(core, Frozen) else core.parts[0]
        return f"({self.node(node)})" if isinstance(core, Group) else self.node(node)

    def _leaf(self, leaf: Leaf) -> str:
        name = self._spec(leaf.spec)
        call = f"{name}({self._arguments((), dict(sorted(leaf.params.items())))})"
        if not leaf.pinned:
            return call
        # The method pins held operators too, so a tuned one is bound after it.
        if all(each.pinned for each in walk(leaf) if isinstance(each, Leaf)):
            return f"{call}.freeze_trainable()"
        return f"{name}.freeze_trainable(){call.removeprefix(name)}"

    def _spec(self, spec: Spec) -> str:
        if spec.family and not spec.customizations:
            return self._imported(f"lalite.ops.{spec.name}")
        if spec not in self._names:
            if spec.family:
                made = self._imported(f"lalite.ops.{spec.name}")
            else:
                schema = "" if spec.own_schema is None else f", {self.value(spec.own_schema)}"
                make = self._imported("lalite.make_operator")
                made = f"{make}({self._imported(spec.path, f'{spec.name}Class')}{schema})"
            for change in spec.customizations:
                made += f".customize_schema({self._arguments((), change)})"
            name = self._fresh(spec, f"My{spec.name}" if spec.family else spec.name)
            self._definitions.append(f"{name} = {made}")
        return self._names[spec]

    def _fresh(self, owner: Any, wanted: str) -> str:
        name, number = wanted, 1
        while name in self._names.values():
            number += 1
            name = f"{wanted}{number}"
        self._names[owner] = name
        return name

    def _imported(self, path: str, alias: str | None = None) -> str:
        module, _, name = path.rpartition(".")
        if module == "builtins":
            return name
        if path not in self._names:
            local = self._fresh(path, alias or name)
            module = module.replace("<locals>", "_locals_")
            self._imports[module].append(name if local == name else f"{name} as {local}")
        return self._names[path]

    def _arguments(self, args: Iterable[Any], kwargs: Mapping[str, Any]) -> str:
        odd = {n: v for n, v in kwargs.items() if not _is_name(n)}
        named = [f"{name}={self.value(value)}" for name, value in kwargs.items() if name not in odd]
        return ", ".join(
            [*map(self.value, args), *named, *([f"**{self.value(odd)}"] if odd else [])]
        )

    def value(self, value: Any) -> str:
        """Any hyperparameter value. One that Python cannot rebuild is shown by its `repr`."""
        value = plain(value)
        if isinstance(value, Node):
            return self.node(value)
        if isinstance(value, float) and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or isinstance(value, str | int | float):
            return repr(value)
        match reference_to(value):
            case str(path):
                return self._imported(path)
            case Call(path, args, kwargs):
                return f"{self._imported(path)}({self._arguments(args, kwargs)})"
        if isinstance(value, dict):
            pairs = (f"{self.value(key)}: {self.value(item)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        if isinstance(value, tuple):
            return f"({self._arguments(value, {})}{',' * (len(value) == 1)})"
        if isinstance(value, set | frozenset) and value:
            return f"{{{self._arguments(sorted(value, key=repr), {})}}}"
        if isinstance(value, np.ndarray):
            return f"{self._imported('numpy.array')}({self.value(value.tolist())})"
        if isinstance(value, list | range) or hasattr(value, "__array__"):
            return f"[{self._arguments(value, {})}]"
        return repr(value)


def _is_name(text: str) -> bool:
    return text.isidentifier() and not keyword.iskeyword(text)
