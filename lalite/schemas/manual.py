"""Operators in words: for `help`, for the command line, and for `docs/operators.md`.

`python -m lalite.schemas.manual > docs/operators.md` writes that page.
"""

import textwrap
from collections.abc import Iterator
from itertools import groupby
from pkgutil import resolve_name
from typing import Any

from lalite.errors import MissingExtraError, SchemaError, listed
from lalite.schemas.catalogue import SHORT_NAMES, catalogue
from lalite.schemas.docstrings import first_sentence, parameters_of, summary_of
from lalite.schemas.domains import Domain, Range
from lalite.schemas.spec import Spec
from lalite.schemas.values import Json
from lalite.schemas.wording import describe, describe_rule, shortened

WIDTH = 96
FORMS = {
    "any": "data of any form",
    "same": "the same form",
    "series": "a series",
    "table": "a table",
    "text": "one column of text",
}
KINDS = {"date": "dates", "number": "numbers", "string": "text"}
FEATURES = {
    "categories": "category columns",
    "gaps": "missing values",
    "negative": "negative values",
    "sparse": "sparse matrices",
    "weights": "sample weights",
}
TARGETS = {
    "binary": "two classes",
    "classes": "class labels",
    "nonnegative": "numbers >= 0",
    "positive": "numbers > 0",
}
GIVEN = {
    ("sparse", True): "a sparse matrix",
    ("negative", True): "values of either sign",
    ("negative", False): "no negative values",
    ("gaps", True): "some missing values",
    ("gaps", False): "no missing values",
}
WIDTHS = {"categories": "a column for each category", "same": "as many columns"}
PREFACE = """\
# Operators

`from lalite.ops import *` gives every operator on this page. `help(LR)` and `lalite ops LR` add
every hyperparameter's type, default and description. The page is generated from the schemas by
`python -m lalite.schemas.manual > docs/operators.md`.

A search tunes the hyperparameters listed here, unless they are bound. Any legal value may be bound
or given a domain. A step that takes no sparse matrices is given a dense copy.

## Differences from scikit-learn

| Operator | Difference |
|---|---|
| `LogisticRegression`, `LogisticRegressionCV` | `penalty` stays, with no deprecation warning. |
| `OneHotEncoder`, `OrdinalEncoder` | An unseen category gives zeros, or the code -1. |
| `TargetEncoder` | `random_state` and `shuffle` stay; with either, folds are not stratified. |
| `TargetEncoder` | A target of over 20 whole numbers, one in under 5 rows, is continuous. |
| `PassiveAggressiveClassifier` | Built on `SGDClassifier`. For the regressor, use `SGDRegressor`. |

## Boosters

LightGBM, XGBoost and CatBoost take text labels, text and date columns, and any column names. They
print nothing and write no files. A fitted booster's `model_` is the library's own estimator, which
knows columns and classes by position. With `early_stopping_rounds`, a booster holds out a tenth of
its training rows. It takes every parameter name that its library knows; lalite checks the values
of those that `help` lists, and the library checks the rest.

## Operators that hold operators

A held operator may be a pipeline, a choice or still planned: a search goes through it.

```python
from lalite.ops import LR, PCA, BaggingClassifier, DecisionTree, VotingClassifier

bagged = BaggingClassifier(estimator=DecisionTree | (PCA >> LR))
committee = VotingClassifier(estimators=[("bagged", bagged), ("linear", LR)], voting="soft")
print(committee.search_space().sample(1, random_state=0))
```
"""


def summary(spec: Spec) -> str:
    """What the operator is, in one sentence; empty if its package is not installed."""
    try:
        return str(spec.overlay.get("description") or summary_of(spec.cls))
    except MissingExtraError:
        return ""


def describe_operator(spec: Spec) -> str:
    """The operator's summary, hyperparameters, tuned ranges, constraints and needs, as text."""
    sections = {
        "Hyperparameters": [
            line for name in spec.hyperparams.properties for line in _hyperparameter(spec, name)
        ],
        "Constraints": [_bullet(describe_rule(rule)) for rule in spec.hyperparams.rules],
        "Data": [_bullet(line) for line in _data_lines(spec.overlay.get("data", {}))],
    }
    filled = [
        "\n".join([title, "-" * len(title), *rest]) for title, rest in sections.items() if rest
    ]
    heading = textwrap.fill(f"{spec.name}: {summary(spec)}".removesuffix(": "), WIDTH)
    return "\n\n".join([heading, *filled])


def _bullet(text: str) -> str:
    return textwrap.fill(text, WIDTH, initial_indent="- ", subsequent_indent="  ")


def _hyperparameter(spec: Spec, name: str) -> Iterator[str]:
    known, schema = spec.hyperparams, spec.hyperparams.properties[name]
    default = f"default {_shown(known.defaults[name])}" if name in known.defaults else "required"
    heading = f"{name} : {describe(schema)}; {default}"
    yield textwrap.fill(heading, WIDTH, subsequent_indent=" " * 8)
    sentences = [
        "Deprecated." if schema.get("deprecated") else "",
        schema.get("description") or _library_description(spec, name),
        f"Tuned over {_tuned(spec, name)}." if name in known.relevant else "",
        f"Active if {describe_rule(schema['activeWhen'])}." if "activeWhen" in schema else "",
    ]
    for sentence in filter(None, sentences):
        yield textwrap.indent(textwrap.fill(sentence, WIDTH - 4), "    ")


def _library_description(spec: Spec, name: str) -> str:
    adapted = spec.overlay.get("standsFor")
    documented = parameters_of(spec.cls) | (parameters_of(resolve_name(adapted)) if adapted else {})
    return first_sentence(documented[name].description) if name in documented else ""


def _shown(value: Any) -> str:
    """A function or class by its name, which unlike its `repr` is the same in every run."""
    return getattr(value, "__name__", None) or shortened(value)


def _tuned(spec: Spec, name: str) -> str:
    try:
        domains = spec.hyperparams.tuned(name)
    except SchemaError:
        return "a range that has yet to be given"
    return listed([words for domain in domains for words in _domain(domain)], "or", most=12)


def _domain(domain: Domain) -> list[str]:
    if not isinstance(domain, Range):
        return [_shown(value) for value in domain]
    return [f"{domain.low!r} to {domain.high!r}{' (log scale)' * domain.log}"]


def _data_lines(notes: Json) -> list[str]:
    lines = ["; ".join(_data_clauses(notes))]
    for case in notes.get("when", ()):
        if clauses := "; ".join(_data_clauses(case)):
            lines.append(f"if {describe_rule(case['if'])}: {clauses}")
    return [line for line in lines if line]


def _data_clauses(notes: Json) -> Iterator[str]:
    taken = [FORMS.get(notes["form"], notes["form"])] if "form" in notes else []
    taken += [KINDS.get(kind, kind) for kind in notes.get("kinds", ())]
    taken += [words for key, words in FEATURES.items() if notes.get(key) is True]
    if taken:
        yield f"takes {listed(taken)}"
    if refused := [words for key, words in FEATURES.items() if notes.get(key) is False]:
        yield f"takes no {listed(refused, 'or')}"
    if "target" in notes:
        yield f"y holds {TARGETS.get(notes['target'], notes['target'])}"
    for name, bounds in notes.get("atMost", {}).items():
        yield f"{name} <= {listed(bounds)}"
    if "probabilities" in notes:
        yield f"gives {'' if notes['probabilities'] else 'no '}probabilities"
    if given := list(_given(notes.get("gives", {}))):
        yield f"gives {listed(given)}"


def _given(gives: Json) -> Iterator[str]:
    match gives.get("columns"):
        case {"hyperparameter": name}:
            yield f"{name} columns"
        case str() | int() as width:
            yield WIDTHS.get(str(width), f"{width} columns")
    yield from (words for (key, value), words in GIVEN.items() if gives.get(key) is value)
    if gives.get("rows") == "unknown":
        yield "another number of rows"


def operators_page() -> str:
    """`docs/operators.md`. It quotes no library's docstring, so a new release seldom changes it."""
    specs = sorted(set(catalogue().values()), key=lambda spec: (spec.family, spec.name.lower()))
    short = [f"| `{alias}` | `{name}` |" for alias, name in SHORT_NAMES.items()]
    parts = [
        PREFACE.rstrip(),
        "## Short names",
        "\n".join(["| Short | Full |", "|---|---|", *short]),
    ]
    for family, members in groupby(specs, key=lambda spec: spec.family):
        entries = {spec.name: _page_entry(spec) for spec in members}
        parts.append(f"## Family: {family}")
        parts += [f"### {name}\n\n{entry}" for name, entry in entries.items() if entry]
        if bare := [f"`{name}`" for name, entry in entries.items() if not entry]:
            words = f"Tuned only over the domains that you give: {listed(bare, most=999)}."
            parts += [f"### More of {family}", textwrap.fill(words, WIDTH)]
    return "\n\n".join(parts) + "\n"


def _page_entry(spec: Spec) -> str:
    if not spec.overlay:
        return ""
    known = spec.hyperparams
    rows = [_page_row(spec, name) for name in known.relevant]
    table = ["| Tuned | Default | Over | Active if |", "|---|---|---|---|", *rows] if rows else []
    notes = [f"Constraint: {describe_rule(rule)}." for rule in known.rules]
    notes += [f"{line[0].upper()}{line[1:]}." for line in _data_lines(spec.overlay.get("data", {}))]
    about = summary(spec) if spec.path.startswith("lalite.") else f"`{spec.path}`"
    return "\n\n".join(filter(None, [about, "\n".join(table), "\n".join(map(_bullet, notes))]))


def _page_row(spec: Spec, name: str) -> str:
    known = spec.hyperparams
    default = _shown(known.defaults[name]) if name in known.defaults else ""
    active = describe_rule(known.activity[name].schema) if name in known.activity else ""
    return f"| `{name}` | {default} | {_tuned(spec, name)} | {active} |"


if __name__ == "__main__":
    print(operators_page(), end="")
