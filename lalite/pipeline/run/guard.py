"""Keeping the caller's data, and the cache's, from steps that write into their input."""

from copy import deepcopy
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from lalite.graph.nodes import Leaf, Node, walk

IN_PLACE_SWITCHES = ("copy", "copy_X", "copy_x")
CAREFUL_PACKAGES = ("sklearn", "lalite")


def guarded(leaf: Leaf, data: Any) -> Any:
    """The data for a step's estimator: a copy wherever it might be changed."""
    if may_write(leaf):
        return deepcopy(data)
    # Even careful libraries put a matrix's entries in order where they lie.
    is_unordered = sparse.issparse(data) and not getattr(data, "has_canonical_format", True)
    return data.copy() if is_unordered else data


@lru_cache(maxsize=1024)
def may_write(leaf: Leaf) -> bool:
    """Whether the step is told to work in place, or runs any code of the user's."""
    return any(_is_careless(each) for each in walk(leaf) if isinstance(each, Leaf))


def _is_careless(leaf: Leaf) -> bool:
    is_known = leaf.spec.family is not None or _is_careful(leaf.spec.cls)
    in_place = any(leaf.params.get(name) is False for name in IN_PLACE_SWITCHES)
    return in_place or not is_known or any(map(_is_careless_value, leaf.params.values()))


def _is_careless_value(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_is_careless_value, value))
    if isinstance(value, Node) or (isinstance(value, type) and issubclass(value, np.generic)):
        return False
    return hasattr(value, "fit") or (callable(value) and not _is_careful(value))


def _is_careful(code: Any) -> bool:
    return str(getattr(code, "__module__", "")).partition(".")[0] in CAREFUL_PACKAGES
