"""Python text back to a tree. The syntax tree is read; none of the text is executed."""

import ast
import textwrap
from dataclasses import dataclass, replace
from typing import Any

from lalite.errors import FormatError
from lalite.graph.combine import combine
from lalite.graph.json_form import (
    MOST_STEPS,
    array_of,
    customized,
    readable,
    too_large,
    within_limits,
)
from lalite.graph.nodes import Choice, Group, Leaf, Node, Seq, Union, pinned
from lalite.graph.references import PLAIN_TYPES, Resolver, listed_at, no_operator
from lalite.schemas.builders import BUILDERS
from lalite.schemas.catalogue import catalogue
from lalite.schemas.named_values import NamedValue, bound_by, value_named
from lalite.schemas.values import Json, is_number

LONGEST_TEXT = 2_000_000
COMBINATORS: dict[type, type[Group]] = {ast.RShift: Seq, ast.BitAnd: Union, ast.BitOr: Choice}
MAKERS: dict[str, type[Group]] = {f"lalite.make_{k.word}": k for k in COMBINATORS.values()}
LANGUAGE = {
    **{name: f"builtins.{name}" for name in (*PLAIN_TYPES, "slice")},
    **{name: f"lalite.schemas.{name}" for name in BUILDERS},
    **{path.partition(".")[2]: path for path in [*MAKERS, "lalite.make_operator"]},
}


@dataclass(frozen=True)
class Dotted:
    """A name that the text imported; it is followed only if it is used and allowed."""

    path: str


def parse_text(text: str, resolver: Resolver) -> Node:
    """The tree that the text's last statement gives."""
    if not isinstance(text, str):
        raise FormatError(f"parse takes a pipeline's text, but got {type(text).__name__}.")
    if len(text) > LONGEST_TEXT:
        raise FormatError(f"Pipeline text may have at most {LONGEST_TEXT:,} characters.")
    with readable("The pipeline text"):
        try:
            module = ast.parse(textwrap.dedent(text.removeprefix("\ufeff")).strip())
        except SyntaxError as error:
            raise FormatError(
                f"The pipeline text is not Python: {error.msg} at line {error.lineno}."
            ) from None
        reader = Reader(resolver)
        results = [reader.statement(statement) for statement in module.body]
        last = next((result for result in reversed(results) if result is not None), None)
        if not isinstance(last, Node):
            raise FormatError("The text does not end in a pipeline, such as PCA >> LR(C=0.5).")
        return within_limits(last)


class Reader:
    """Evaluates the few kinds of statement and expression that a pipeline is written in."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._names: Json = {}
        self._sizes: dict[str, int] = {}
        self._size = 0

    def statement(self, statement: ast.stmt) -> Any:
        """Carry out an import or an assignment, and give the statement's value."""
        before = self._size
        match statement:
            case ast.ImportFrom(module=str(module), names=names):
                self._names |= {n.asname or n.name: Dotted(f"{module}.{n.name}") for n in names}
            case ast.Import(names=names):
                for each in names:
                    path = each.name if each.asname else each.name.partition(".")[0]
                    self._names[each.asname or path] = Dotted(path)
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                self._names[name] = self._value(value)
                self._sizes[name] = self._size - before
                return self._names[name]
            case ast.Expr(value=ast.Constant(value=str())):
                pass
            case ast.Expr(value=value):
                return self._value(value)
            case _:
                raise _refused(statement)
        return None

    def _value(self, syntax: ast.expr) -> Any:
        found = self._read(syntax)
        return self._resolver.value(found.path) if isinstance(found, Dotted) else found

    def _read(self, syntax: ast.expr) -> Any:
        self._grow(1)
        match syntax:
            case ast.Constant(value=str(text)):
                self._grow(len(text) // 10)
                return text
            case ast.Constant(value=None | int() | float() as value):
                return value
            case ast.Name(id=name):
                return self._operator_or(self._name(name))
            case ast.Set(elts=items):
                return set(map(self._value, items))
            case ast.List(elts=items):
                return [self._value(item) for item in items]
            case ast.Tuple(elts=items):
                return tuple(map(self._value, items))
            case ast.Dict(keys=keys, values=values) if all(keys):
                pairs = zip(filter(None, keys), values, strict=True)
                return {self._value(key): self._value(value) for key, value in pairs}
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                if is_number(number := self._value(operand)):
                    return -number
            case ast.BinOp(op=op) if type(op) in COMBINATORS:
                return self._chain(syntax)
            case ast.Attribute():
                return self._attribute(syntax)
            case ast.Call():
                return self._call(syntax)
        raise _refused(syntax)

    def _grow(self, size: int) -> None:
        """Names can double a value on every line, so the written-out size is what is limited."""
        self._size += size
        if self._size > 50 * MOST_STEPS:
            raise too_large()

    def _name(self, name: str) -> Any:
        if name in self._names:
            self._grow(self._sizes.get(name, 0))
            return self._names[name]
        if name in LANGUAGE or name in catalogue():
            return Dotted(LANGUAGE.get(name, f"lalite.ops.{name}"))
        raise no_operator(name, [*catalogue(), *BUILDERS, *self._names])

    def _operator_or(self, found: Any) -> Any:
        """The operator, if this is a name of a bundled one."""
        if not isinstance(found, Dotted):
            return found
        module, _, name = found.path.rpartition(".")
        spec = self._resolver.operator(name) if module == "lalite.ops" else listed_at(found.path)
        return Leaf(spec) if spec else found

    def _chain(self, syntax: ast.BinOp) -> Node:
        operands: list[ast.expr] = []
        rest: ast.expr = syntax
        while isinstance(rest, ast.BinOp) and type(rest.op) is type(syntax.op):
            operands.append(rest.right)
            rest = rest.left
        nodes = [self._node(operand) for operand in [rest, *reversed(operands)]]
        return combine(COMBINATORS[type(syntax.op)], nodes)

    def _node(self, syntax: ast.expr) -> Node:
        if not isinstance(node := self._value(syntax), Node):
            raise FormatError(f"{_shown(syntax)} is not an operator.")
        return node

    def _attribute(self, syntax: ast.Attribute) -> Dotted | Leaf | NamedValue:
        names: list[str] = []
        owner: ast.expr = syntax
        while isinstance(owner, ast.Attribute):
            names.append(owner.attr)
            owner = owner.value
        base = self._read(owner)
        while names and isinstance(base, Dotted):
            base = self._operator_or(Dotted(f"{base.path}.{names.pop()}"))
        match base, names[::-1]:
            case Dotted() | Leaf(), []:
                return base
            case Leaf(spec=spec), [param, value] | ["enum", param, value]:
                return value_named(spec, param, value)
        raise _refused(syntax)

    def _call(self, syntax: ast.Call) -> Any:
        kwargs: Json = {}
        for each in syntax.keywords:
            value = self._value(each.value)
            kwargs |= value if each.arg is None else {each.arg: value}
        match syntax.func:
            case ast.Attribute(value=owner, attr="freeze_trainable"):
                return pinned(self._node(owner))
            case ast.Attribute(value=owner, attr="customize_schema"):
                if not isinstance(leaf := self._node(owner), Leaf):
                    raise _refused(syntax)
                return replace(leaf, spec=customized(leaf.spec, kwargs))
        callee = self._read(syntax.func)
        if callee == Dotted("lalite.make_operator"):
            return self._own_operator(syntax, kwargs)
        args = [self._value(argument) for argument in syntax.args]
        match callee, args:
            case Leaf(), _:
                return callee.bind(bound_by(callee.spec, args, kwargs))
            case Dotted("builtins.float"), [str() | int() | float() as number]:
                return float(number)
            case Dotted("numpy.array"), [list(items)]:
                return array_of(items)
            case Dotted(path), _ if path in MAKERS and all(isinstance(a, Node) for a in args):
                return combine(MAKERS[path], args)
            case Dotted(path), _:
                return self._resolver.call(path, args, kwargs)
        raise _refused(syntax)

    def _own_operator(self, syntax: ast.Call, kwargs: Json) -> Leaf:
        cls, *rest = syntax.args
        named = self._read(cls)
        if not isinstance(named, Dotted | Leaf):
            raise _refused(syntax)
        schema = self._value(rest[0]) if rest else kwargs.get("schema")
        path = named.spec.path if isinstance(named, Leaf) else named.path
        return Leaf(self._resolver.own_operator(path.replace("_locals_", "<locals>"), schema))


def _shown(syntax: ast.AST) -> str:
    return textwrap.shorten(ast.unparse(syntax), 60, placeholder="...")


def _refused(syntax: ast.stmt | ast.expr) -> FormatError:
    return FormatError(
        f"Line {syntax.lineno} has {_shown(syntax)}, which pipeline text cannot hold.\n"
        "Fix: use only imports, assignments, operators, schemas and literal values."
    )
