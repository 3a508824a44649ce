"""Naming the steps of a tree, and reading and setting `step__param` paths."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from lalite.errors import ConfigurationError, did_you_mean, listed
from lalite.graph.combine import canonical
from lalite.graph.nodes import Choice, Frozen, Group, Leaf, Node, Seq, Union
from lalite.schemas.values import Json

GROUP_NAMES: dict[type, str] = {Seq: "pipeline", Union: "featureunion", Choice: "choice"}


def kind_name(node: Node) -> str:
    """What scikit-learn's `make_pipeline` would call this node."""
    if isinstance(node, Frozen):
        return kind_name(node.body)
    return node.spec.name.lower() if isinstance(node, Leaf) else GROUP_NAMES[type(node)]


def numbered(names: list[str]) -> list[str]:
    """The names made distinct: repeated ones get -1, -2 and so on."""
    total, seen = Counter(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name}-{seen[name]}" if total[name] > 1 else name)
    return distinct


def steps(node: Node) -> dict[str, Node]:
    """The nodes directly inside, by name; a leaf's are the operators that it holds."""
    if isinstance(node, Leaf):
        names = [name for param, value in node.params.items() for name in _held(param, value)]
    else:
        names = [part.name or kind_name(part) for part in node.inner]
    return dict(zip(numbered(names), node.inner, strict=True))


def _held(param: str, value: Any) -> list[str]:
    """A held operator goes by its hyperparameter, or by the name beside it in a list."""
    if isinstance(value, Node):
        return [param]
    if type(value) not in (list, tuple):
        return []
    if value and isinstance(value[0], str):
        param = value[0]
    return [name for item in value for name in _held(param, item)]


def rooted(node: Node) -> Node:
    """A choice is set through its step, so a tree that is one choice gets a pipeline around it."""
    return Seq((node,)) if isinstance(node, Choice) else node


def get_paths(node: Node, deep: bool = True) -> Json:
    """Every hyperparameter and step below a node, by path."""
    if isinstance(node, Frozen):
        return get_paths(node.body, deep)
    paths = node.values if isinstance(node, Leaf) else {}
    for name, step in steps(node).items() if deep and not isinstance(node, Choice) else ():
        paths[name] = step
        paths |= {f"{name}__{path}": value for path, value in get_paths(step).items()}
    return paths


def set_paths(node: Node, values: Mapping[str, Any], keep_names: bool = True) -> Node:
    """The tree with steps replaced and values bound. Only the paths are checked.

    With `keep_names`, a new step takes over the name of the one it replaces.
    """
    if not values:
        return node
    if isinstance(node, Frozen | Choice):
        raise _closed(node, next(iter(values)))
    own: Json = {}
    below: dict[str, Json] = defaultdict(dict)
    for path, value in values.items():
        name, _, rest = path.partition("__")
        (below[name] if rest else own)[rest or name] = value

    if isinstance(node, Leaf):
        known, held = node.spec.hyperparams, steps(node)
        bound = {n: own.pop(n) for n in list(own) if n in known.properties or n not in held}
        for name in () if known.is_open else bound.keys() - known.properties.keys():
            raise unknown_hyperparameter(node, name)
        node = node.bind(bound)
    if not (own or below):
        return node

    named = steps(node)
    renames = keep_names and bool(own) and isinstance(node, Group)
    for name in {*own, *below} - named.keys():
        raise _no_step(node, name, named)
    changed = []
    for name, step in named.items():
        new = own.get(name, step)
        if not isinstance(new, Node):
            raise ConfigurationError(f"The step {name!r} must be an operator, but is {new!r}.")
        new = set_paths(new, below.get(name, {}), keep_names)
        changed.append(new.named(name if renames else step.name))
    replacements = iter(changed)
    return node.with_inner(lambda _: next(replacements))


def at_point(planned: Node, point: Mapping[str, Any]) -> Node:
    """The tree that a point of its search space stands for."""
    return canonical(set_paths(rooted(planned), point, keep_names=False))


def unnamed(node: Node) -> Node:
    """The node as it stands alone, outside the pipeline that named it."""
    return replace(node, name=None) if node.name else node


def unknown_hyperparameter(leaf: Leaf, name: str) -> ConfigurationError:
    """The error for a name that the operator does not have."""
    known = leaf.spec.hyperparams.properties
    advice = did_you_mean(name, known) or f" It has {listed(known, most=20) or 'none'}."
    return ConfigurationError(f"{leaf.spec.name} has no hyperparameter {name!r}.{advice}")


def _no_step(node: Node, name: str, named: Mapping[str, Node]) -> ConfigurationError:
    holder = node.spec.name if isinstance(node, Leaf) else "This pipeline"
    return ConfigurationError(
        f"{holder} has no step {name!r}.{did_you_mean(name, named)}\n"
        f"Fix: write step__hyperparameter; its steps are {listed(named) or 'none'}."
    )


def _closed(node: Node, path: str) -> ConfigurationError:
    if isinstance(node, Frozen):
        return ConfigurationError(
            f"{path} cannot be set on {node.body}, whose fit is frozen.\n"
            "Fix: set it before fit and freeze_trained()."
        )
    return ConfigurationError(
        f"{path} cannot be set while {node} is an open choice.\n"
        "Fix: assign one option to the step too, as in set_params(choice=LR(), choice__C=1.0)."
    )
