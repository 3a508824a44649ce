"""The functions that give operators: from classes, operands, text, JSON and scikit-learn."""

import json
from typing import Any

from lalite.graph.json_form import from_document, readable
from lalite.graph.nodes import Choice, Node, Seq, Union
from lalite.graph.parse import parse_text
from lalite.graph.references import Resolver
from lalite.pipeline import importing
from lalite.pipeline.operator import Operator, combined
from lalite.pipeline.run.model import Model
from lalite.schemas.catalogue import spec_of
from lalite.schemas.values import Json
from lalite.space.validate import check_tree


def make_operator(cls: type, schema: Json | None = None) -> Operator:
    """An operator from a scikit-learn-style class. With no schema, one is extracted."""
    return Operator.entry(spec_of(cls, schema))


def make_pipeline(*steps: Any) -> Operator:
    """`a >> b >> ...`: each step feeds the next."""
    return combined(Seq, steps)


def make_union(*branches: Any) -> Operator:
    """`a & b & ...`: every branch runs on the same input."""
    return combined(Union, branches)


def make_choice(*options: Any) -> Operator:
    """`a | b | ...`: a search picks one option."""
    return combined(Choice, options)


def parse(text: str, trusted: Any = ()) -> Operator:
    """The operator that Python text describes. Nothing in the text is executed.

    A class or function from outside the catalogue is imported only if `trusted` lists it.
    """
    return _checked(parse_text(text, Resolver(trusted)))


def from_json(value: Json | str, trusted: Any = ()) -> Operator:
    """The operator that `to_json` gave this value, or its JSON text, for."""
    with readable("The pipeline JSON"):
        document = json.loads(value) if isinstance(value, str | bytes) else value
    return _checked(from_document(document, Resolver(trusted)))


def _checked(node: Node) -> Operator:
    with readable("The pipeline"):
        check_tree(node)
    return Operator.of(node)


def import_from_sklearn_pipeline(pipeline: Any) -> Operator:
    """The operator for a scikit-learn pipeline or estimator, trained if that is fitted."""
    importing.node_of(pipeline)
    node, runner = importing.imported(pipeline, importing.is_fitted(pipeline))
    return Operator.of(node, Model.of_part(runner) if runner else None)
