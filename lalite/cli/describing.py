"""The commands that fit nothing: `check`, `space`, `ops` and `schema`."""

import json
from collections import defaultdict
from textwrap import fill
from typing import Any

import lalite
from lalite.cli.command import Answer
from lalite.cli.inputs import importable
from lalite.errors import UsageError
from lalite.graph.references import Resolver
from lalite.pipeline.operator import Operator
from lalite.pipeline.search_space import SearchSpace
from lalite.schemas.catalogue import SHORT_NAMES, catalogue
from lalite.schemas.draft import draft_schema
from lalite.schemas.imports import imported
from lalite.schemas.manual import describe_operator


def check(pipeline: Operator, X: Any, y: Any) -> Answer:
    """That the pipeline is valid, and suits the data if there is any."""
    if X is not None:
        pipeline.validate_schema(X, y)
    if pipeline.state == "planned":
        pipeline.search_space(X, y)
    suits = "" if X is None else f", and suits {len(X):,} rows of {X.shape[1]} column(s)"
    facts = {"ok": True, "state": pipeline.state, "pipeline": repr(pipeline)}
    return Answer(facts, [f"The pipeline is valid ({pipeline.state}){suits}."])


def space(found: SearchSpace, form: str, points: int) -> Answer:
    """A search space in one of its forms."""
    if form in ("outline", "hyperopt"):
        text = str(found if form == "outline" else found.to_hyperopt())
        return Answer({"format": form, "size": found.size, "text": text}, [text])
    cases: list[Any] = found.to_grid(points) if form == "grid" else found.to_flat()
    listed = [
        {path: list(domain) if hasattr(domain, "__len__") else domain for path, domain in c.items()}
        for c in cases
    ]
    return Answer(listed, list(map(repr, cases)))


def operators() -> Answer:
    """Every operator's name, by family."""
    specs = [spec for name, spec in sorted(catalogue().items()) if name == spec.name]
    names = defaultdict(list)
    for spec in specs:
        names[str(spec.family)].append(spec.name)
    names["short names"] = [f"{short}={name}" for short, name in SHORT_NAMES.items()]
    indents: Any = {"initial_indent": "  ", "subsequent_indent": "  "}
    shown = [f"{family}\n{fill(' '.join(each), 88, **indents)}" for family, each in names.items()]
    return Answer([{"name": s.name, "family": s.family, "class": s.path} for s in specs], shown)


def operator(name: str) -> Answer:
    """One operator's hyperparameters and constraints."""
    spec = Resolver().operator(name)
    facts = {"name": spec.name, "class": spec.path, "schema": spec.hyperparams.to_schema()}
    return Answer(facts, [describe_operator(spec)])


def drafted(path: str) -> Answer:
    """The JSON Schema that is extracted from a class, for its author to refine."""
    try:
        cls = imported(importable([path])[0])
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(
            f"{path} cannot be imported: {error}.\n"
            "Fix: give module.Class, of a module that is installed or in the working folder."
        ) from error
    lalite.make_operator(cls)
    draft = draft_schema(cls)
    return Answer(draft, [json.dumps(draft, indent=2)])
