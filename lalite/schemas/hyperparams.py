"""An operator's hyperparameter schema, taken apart for checking and tuning."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from lalite.errors import SchemaError, did_you_mean
from lalite.schemas.checks import Check, Validator, subschemas
from lalite.schemas.domains import Domain
from lalite.schemas.formulas import Formula, InexpressibleError, assign, formula_of, names
from lalite.schemas.tuning import tuned_domains
from lalite.schemas.values import UNSET, Json, as_json, tagged

DEEPEST_SCHEMA = 100
DECLARING = ("properties", "relevantToOptimizer", "additionalProperties", "required", "type")
OWN_NOTES = ("data", "stateless")  # no key that names code: a schema may come from a file
NOTES = (
    *OWN_NOTES,
    "constraints",
    "$schema",
    "$id",
    "$defs",
    "definitions",
    "title",
    "description",
)


@dataclass(frozen=True)
class Constraint:
    """A rule that links hyperparameters. `formula` is None if no space can express it."""

    schema: Json
    formula: Formula | None
    inexpressible: str = ""

    def holds(self, values: Mapping[str, Any]) -> bool:
        """Whether a whole configuration keeps the rule."""
        if self.formula is None:
            return bool(Validator(self.schema).is_valid(dict(values)))
        return assign(self.formula, values, {}) is not False


@dataclass(frozen=True)
class Hyperparams:
    """Each hyperparameter's schema and default, and the constraints between them.

    `stated` names the defaults that differ from the class's own and so must be passed to it.
    """

    properties: dict[str, Json]
    defaults: Json
    stated: frozenset[str] = frozenset()
    relevant: tuple[str, ...] = ()
    rules: tuple[Json, ...] = ()
    search_rules: tuple[Json, ...] = ()
    is_open: bool = False
    _tuned: dict[str, list[Domain]] = field(default_factory=dict, init=False, compare=False)

    @cached_property
    def checks(self) -> dict[str, Check]:
        """The judge of each hyperparameter's value."""
        return {name: Check(schema) for name, schema in self.properties.items()}

    @cached_property
    def constraints(self) -> list[Constraint]:
        """What every configuration must keep."""
        return [self.constraint(rule) for rule in self.rules]

    @cached_property
    def search_constraints(self) -> list[Constraint]:
        """What a search keeps too, to pass over configurations that are legal but pointless."""
        return [self.constraint(rule) for rule in self.search_rules]

    @cached_property
    def activity(self) -> dict[str, Constraint]:
        """When each conditional hyperparameter has any effect."""
        conditions = {name: schema.get("activeWhen") for name, schema in self.properties.items()}
        return {name: self.constraint(when) for name, when in conditions.items() if when}

    def constraint(self, rule: Json) -> Constraint:
        """A schema over these hyperparameters, read as a constraint."""
        try:
            return Constraint(rule, formula_of(rule, self.properties))
        except InexpressibleError as error:
            return Constraint(rule, None, str(error))

    def is_default(self, name: str, value: Any) -> bool:
        """Whether this is the value that the hyperparameter has when unbound."""
        return tagged(self.defaults.get(name, UNSET)) == tagged(value)

    def allows(self, name: str, value: Any) -> bool:
        """Whether a value is legal on its own. A default always is."""
        return self.checks[name].accepts(value) or self.is_default(name, value)

    def tuned(self, name: str) -> list[Domain]:
        """The domains worth trying for a hyperparameter."""
        if name not in self._tuned:
            self._tuned[name] = tuned_domains(name, self.properties[name], self.checks[name])
        return self._tuned[name]

    def to_schema(self) -> Json:
        """The whole as one JSON schema."""
        declared = {
            "type": "object",
            "additionalProperties": self.is_open,
            "required": [name for name in self.properties if name not in self.defaults],
            "relevantToOptimizer": list(self.relevant),
            "constraintsForOptimizer": list(self.search_rules),
            "properties": self.properties,
        }
        return {
            "$schema": Draft202012Validator.META_SCHEMA["$id"],
            "allOf": [declared, *map(self._with_defaults_applied, self.rules)],
        }

    def _with_defaults_applied(self, rule: Any) -> Any:
        """The rule such that any validator judges a missing hyperparameter by its default."""
        if not isinstance(rule, dict):
            return rule
        applied = dict(rule)
        for keyword in rule.keys() & {"allOf", "anyOf", "oneOf"}:
            applied[keyword] = list(map(self._with_defaults_applied, rule[keyword]))
        for keyword in rule.keys() & {"not", "if", "then", "else"}:
            applied[keyword] = self._with_defaults_applied(rule[keyword])
        failing = [
            name
            for name, schema in rule.get("properties", {}).items()
            if name in self.defaults and not Check(schema).accepts(self.defaults[name])
        ]
        required = list(dict.fromkeys([*rule.get("required", ()), *failing]))
        return applied | ({"required": required} if required else {})

    def changed(
        self,
        properties: Mapping[str, Json],
        relevant: Iterable[str] | None = None,
        rules: Iterable[Json] = (),
        search_rules: Iterable[Json] = (),
    ) -> "Hyperparams":
        """A copy with these schemas replaced, these names tuned, and these rules added."""
        stated = {name: s["default"] for name, s in properties.items() if "default" in s}
        defaults = self.defaults | {
            name: tuple(value) if self._wants_tuple(name, value) else value
            for name, value in stated.items()
        }
        return replace(
            self,
            properties=self.properties
            | {n: with_default(s, defaults.get(n, UNSET)) for n, s in properties.items()},
            defaults=defaults,
            stated=self.stated.union(
                name for name in stated if not self.is_default(name, defaults[name])
            ),
            relevant=self.relevant if relevant is None else tuple(relevant),
            rules=(*self.rules, *rules),
            search_rules=(*self.search_rules, *search_rules),
        )

    def unguided(self, chosen: Iterable[str]) -> "Hyperparams":
        """A copy without the search's own rules on the hyperparameters that a user chose for."""
        kept = (c for c in self.search_constraints if names(c.formula or True).isdisjoint(chosen))
        return replace(self, search_rules=tuple(constraint.schema for constraint in kept))

    def as_library_wants(self, name: str, value: Any) -> Any:
        """JSON has only lists; a hyperparameter whose default is a tuple gets a tuple."""
        return tuple(value) if self._wants_tuple(name, value) else value

    def _wants_tuple(self, name: str, value: Any) -> bool:
        return isinstance(value, list) and isinstance(self.defaults.get(name), tuple)

    def require_known(self, owner: str) -> None:
        """Refuse a schema that tunes or constrains a hyperparameter that does not exist."""
        parts = [part for rule in self.rules for part in subschemas(rule)]
        for name in [*self.relevant, *(n for part in parts for n in part.get("properties", ()))]:
            if name not in self.properties:
                raise SchemaError(
                    f"The schema of {owner} names {name!r}, which is not one of its "
                    f"hyperparameters.{did_you_mean(name, self.properties)}"
                )


def with_default(schema: Json, default: Any) -> Json:
    """The schema with its default written in, where JSON can write it."""
    written = as_json(default)
    return dict(schema) if written is UNSET else {**schema, "default": written}


def declared_by(schema: Json, signature: Hyperparams) -> Hyperparams:
    """A user's whole schema, laid over the hyperparameters that a class's signature has."""
    declaring, rest = schema, list(schema.get("allOf", ()))
    if "properties" not in schema and rest and "properties" in rest[0]:
        declaring = rest.pop(0)
    for holder in [schema] if declaring is schema else [schema, declaring]:
        skipped = (*DECLARING, *NOTES, "constraintsForOptimizer", "allOf" * (holder is schema))
        if rule := {key: value for key, value in holder.items() if key not in skipped}:
            rest.append(rule)
    properties = declaring.get("properties", {})
    rest += schema.get("constraints", ())
    if misplaced := [name for name in signature.properties if name in schema and not properties]:
        raise SchemaError(
            f"The schema has {misplaced[0]!r} at its top, where it has no meaning.\n"
            f"Fix: Object({misplaced[0]}=...), or put it under 'properties'."
        )
    relevant = declaring.get("relevantToOptimizer", schema.get("relevantToOptimizer"))
    whole = signature.changed(properties, (), rest, declaring.get("constraintsForOptimizer", ()))
    if relevant is None:
        relevant = [name for name in properties if _is_tunable(whole, name)]
    return whole.changed({}, relevant)


def _is_tunable(hyperparams: Hyperparams, name: str) -> bool:
    try:
        return bool(hyperparams.tuned(name))
    except SchemaError:
        return False


def well_formed(schema: Any, what: str) -> Json:
    """A user's schema as plain dicts with its local `$ref`s written out, or a `SchemaError`."""
    if not isinstance(schema, dict):
        raise SchemaError(
            f"{what} must be a schema, but is {schema!r}.\n"
            "Fix: build one with lalite.schemas, as in Float(0, 1) or Enum([...])."
        )
    expanded = _expanded(schema, schema, DEEPEST_SCHEMA)
    meta = Draft202012Validator(Draft202012Validator.META_SCHEMA)
    if error := best_match(meta.iter_errors(expanded)):
        raise SchemaError(
            f"{what} is not valid JSON Schema: at {error.json_path}, {error.message}."
        )
    return expanded


def _expanded(part: Any, root: Json, room: int) -> Any:
    if room == 0:
        raise SchemaError(f"A schema may nest at most {DEEPEST_SCHEMA} deep, and not hold itself.")
    if isinstance(part, list):
        return [_expanded(item, root, room - 1) for item in part]
    if not isinstance(part, dict):
        return part
    if isinstance(reference := part.get("$ref"), str):
        rest = {key: value for key, value in part.items() if key != "$ref"}
        part = {**rest, "allOf": [*rest.get("allOf", ()), _target(reference, root)]}
    return {key: _expanded(value, root, room - 1) for key, value in part.items()}


def _target(reference: str, root: Json) -> Any:
    group, _, name = reference.removeprefix("#/").partition("/")
    if not reference.startswith("#/") or name not in root.get(group, ()):
        raise SchemaError(
            f"The schema refers to {reference!r}, which it does not define.\n"
            "Fix: put the definition under '$defs' and refer to '#/$defs/name'."
        )
    return root[group][name]
