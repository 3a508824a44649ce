"""Which operators exist: each `schemas/<family>/catalogue.json` maps names to classes."""

import json
from functools import cache
from typing import Any

from lalite.errors import SchemaError, UsageError, did_you_mean
from lalite.schemas.hyperparams import well_formed
from lalite.schemas.overlays import FOLDER
from lalite.schemas.spec import Spec, shared_spec
from lalite.schemas.values import Json

SHORT_NAMES = {
    "LR": "LogisticRegression",
    "KNN": "KNeighborsClassifier",
    "DecisionTree": "DecisionTreeClassifier",
    "MLP": "MLPClassifier",
    "PAC": "PassiveAggressiveClassifier",
    "XGBoost": "XGBClassifier",
    "Tfidf": "TfidfVectorizer",
    "Concat": "ConcatFeatures",
}
# The classes that this process has made operators of: text may name them with no import.
OWN_CLASSES: dict[str, type] = {}


@cache
def catalogue() -> dict[str, Spec]:
    """Every bundled operator, by its name and by its short name."""
    specs = {
        name: shared_spec(name, path, listing.parent.name)
        for listing in sorted(FOLDER.glob("*/catalogue.json"))
        for name, path in json.loads(listing.read_bytes()).items()
    }
    return specs | {short: specs[name] for short, name in SHORT_NAMES.items() if name in specs}


def path_of(definition: Any) -> str:
    """The dotted path of a class or function, without private modules of known libraries."""
    module = definition.__module__
    if module.partition(".")[0] in ("sklearn", "numpy"):
        module = module.partition("._")[0]
    return f"{module}.{definition.__qualname__}"


def spec_of(cls: type, schema: Json | None = None) -> Spec:
    """The catalogue's spec for a class, or else a new one."""
    if not isinstance(cls, type) or not hasattr(cls, "fit"):
        raise UsageError(
            f"An operator is made from a class with a fit method, and {cls!r} is not one.\n"
            "Fix: pass the class itself, as in make_operator(MyClassifier)."
        )
    listed = catalogue().get(cls.__name__)
    if schema is None and listed and _wraps(listed, cls):
        return listed
    own_schema = None if schema is None else well_formed(schema, f"The schema of {cls.__name__}")
    spec = shared_spec(cls.__name__, path_of(cls), None, cls, own_schema)
    if own_schema is not None:
        _require_accepted(spec)
    OWN_CLASSES[spec.path] = cls
    return spec


def _wraps(spec: Spec, cls: type) -> bool:
    same_library = spec.path.partition(".")[0] == cls.__module__.partition(".")[0]
    return (same_library and spec.cls is cls) or spec.overlay.get("standsFor") == path_of(cls)


def _require_accepted(spec: Spec) -> None:
    from lalite.schemas.extract import signature_of  # imports scikit-learn

    signature = signature_of(spec.cls)
    for name in () if signature.is_open else spec.hyperparams.properties:
        if name not in signature.properties:
            raise SchemaError(
                f"The schema declares {name!r}, which {spec.name}.__init__ does not take."
                f"{did_you_mean(name, signature.properties)}"
            )
    spec.hyperparams.require_known(spec.name)
