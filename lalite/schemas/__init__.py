"""Schemas: the builders that users write, and all that lalite derives from them."""

from lalite.schemas.builders import AllOf, AnyOf, Array, Bool, Enum, Float, Int, Not, Null, Object

__all__ = ["AllOf", "AnyOf", "Array", "Bool", "Enum", "Float", "Int", "Not", "Null", "Object"]
