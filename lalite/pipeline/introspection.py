"""What `help` and an editor's completion show of a single operator."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Any

from lalite.errors import MissingExtraError
from lalite.graph.nodes import Leaf


class OfLeaf:
    """An attribute that a single operator works out when asked; anything else has `otherwise`."""

    def __init__(self, describe: Callable[[Leaf], Any], otherwise: Any) -> None:
        self._describe, self._otherwise = describe, otherwise

    def __get__(self, operator: Any, owner: type | None = None) -> Any:
        node = getattr(operator, "_node", None)
        return self._describe(node) if isinstance(node, Leaf) else self._otherwise


def manual_of(leaf: Leaf) -> str:
    """The operator's hyperparameters, constraints and data needs; or what to install for it."""
    from lalite.schemas.manual import describe_operator  # parses docstrings, which is slow

    try:
        return describe_operator(leaf.spec)
    except MissingExtraError as error:
        return str(error)


def signature_of_call(leaf: Leaf) -> Signature:
    """Each hyperparameter as a keyword, with its present value."""
    values = leaf.values
    keywords = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=values.get(name, Parameter.empty))
        for name in leaf.spec.hyperparams.properties
    ]
    return Signature([Parameter("named_values", Parameter.VAR_POSITIONAL), *keywords])
