"""A kind of operator: its class and its schemas, each loaded when first needed."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, reduce
from typing import Any

from lalite.errors import SchemaError, did_you_mean, needs_extra
from lalite.schemas.hyperparams import OWN_NOTES, Constraint, Hyperparams, declared_by, well_formed
from lalite.schemas.imports import imported, require_installed
from lalite.schemas.overlays import FOLDER, overlaid, read_overlay
from lalite.schemas.values import Json, tagged


@dataclass(frozen=True, eq=False)
class Spec:
    """`family` is the folder under `schemas/` that lists it; a user's own class has none."""

    name: str
    path: str
    family: str | None = None
    own_class: type | None = None
    own_schema: Json | None = None
    customizations: tuple[Json, ...] = ()

    @cached_property
    def cls(self) -> type:
        """The estimator's class."""
        with needs_extra(self.name):
            require_installed(self.overlay.get("importsLater", ()))
            return self.own_class or imported(self.path)

    @cached_property
    def overlay(self) -> Json:
        """The operator's schema file, or those of its keys that a user's own schema may have."""
        if self.own_schema is not None:
            return {key: self.own_schema[key] for key in OWN_NOTES if key in self.own_schema}
        path = FOLDER / str(self.family) / f"{self.name}.json"
        return read_overlay(path) if self.family and path.is_file() else {}

    @cached_property
    def hyperparams(self) -> Hyperparams:
        """Extracted from the class, then overlaid, then customized."""
        from lalite.schemas.extract import extract, signature_of  # imports scikit-learn

        if self.own_schema is not None:
            whole = declared_by(self.own_schema, signature_of(self.cls))
        else:
            whole = overlaid(extract(self.cls), self.overlay)
        for change in self.customizations:
            change = dict(change)
            relevant, rules = change.pop("relevantToOptimizer", None), change.pop("constraint", ())
            whole = whole.changed(change, relevant, rules).unguided(change)
        return whole

    @cached_property
    def role(self) -> str:
        """How the step takes part in a pipeline; `docs/schemas.md` lists the roles."""
        if "role" in self.overlay:
            return str(self.overlay["role"])
        if hasattr(self.cls, "fit_resample"):
            return "resampler"
        transforms = hasattr(self.cls, "transform") or hasattr(self.cls, "fit_transform")
        return "transformer" if transforms else "predictor"

    @property
    def joins(self) -> bool:
        """Whether the step takes the several outputs of a union. Needs no import."""
        return self.overlay.get("role") == "join"

    def hook(self, keyword: str) -> Callable[..., Any] | None:
        """The function that the schema file names under `keyword`, if it names one."""
        return imported(self.overlay[keyword]) if keyword in self.overlay else None

    def passes_on(self, name: str) -> bool:
        """Whether the class hands a keyword that it does not declare to a library that knows it."""
        known = self.hook("otherNames")
        return self.hyperparams.is_open and (known is None or name in known())

    def data_notes(self, values: Mapping[str, Any]) -> Json:
        """The schema file's `data` notes as they are for one configuration."""
        notes = self.overlay.get("data", {})
        holding = [when for when, condition in self.conditional_notes if condition.holds(values)]
        return reduce(noted, holding, notes)

    @cached_property
    def conditional_notes(self) -> list[tuple[Json, Constraint]]:
        """Each `when` of the data notes, with its condition."""
        whens = self.overlay.get("data", {}).get("when", ())
        return [(when, self.hyperparams.constraint(when["if"])) for when in whens]

    def arguments(self, bound: Mapping[str, Any]) -> Json:
        """What the class is called with: the bound values and the stated defaults."""
        known = self.hyperparams
        given = {name: known.defaults[name] for name in known.stated} | dict(bound)
        given = {name: known.as_library_wants(name, value) for name, value in given.items()}
        translate = self.hook("translate")
        return translate(given) if translate else given

    def customized(
        self,
        relevantToOptimizer: Iterable[str] | None = None,
        constraint: Json | list[Json] | None = None,
        **schemas: Json,
    ) -> "Spec":
        """A copy with these schemas replaced and this constraint added."""
        known = self.hyperparams
        for name in () if known.is_open else schemas:
            if name not in known.properties:
                raise SchemaError(
                    f"{self.name} has no hyperparameter {name!r} to customize."
                    f"{did_you_mean(name, known.properties)}"
                )
        change: Json = {n: well_formed(s, f"The schema of {n}") for n, s in schemas.items()}
        if isinstance(relevantToOptimizer, str):
            relevantToOptimizer = [relevantToOptimizer]
        if relevantToOptimizer is not None:
            change["relevantToOptimizer"] = list(relevantToOptimizer)
        if constraint is not None:
            rules = constraint if isinstance(constraint, list) else [constraint]
            change["constraint"] = [well_formed(rule, "The constraint") for rule in rules]
        spec = replace(self, customizations=(*self.customizations, change))
        spec.hyperparams.require_known(self.name)
        return spec

    @cached_property
    def key(self) -> Hashable:
        """Equal for specs that behave alike."""
        if self.own_class is None and not self.customizations:
            return self.name
        return self.name, self.own_class, tagged(self.own_schema), tagged(self.customizations)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __deepcopy__(self, memo: Any) -> "Spec":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return shared_spec, tuple(getattr(self, field.name) for field in fields(self))


def noted(notes: Json, when: Json) -> Json:
    """Data notes with those of a `when` laid over them, key by key."""
    tables = {key for key in notes.keys() & when.keys() if isinstance(when[key], dict)} - {"if"}
    return notes | when | {key: notes[key] | when[key] for key in tables}


_SHARED: dict[Spec, Spec] = {}


def shared_spec(*values: Any) -> Spec:
    """The one spec with these fields, so that its schemas are worked out once per process."""
    spec = Spec(*values)
    return _SHARED.setdefault(spec, spec)
