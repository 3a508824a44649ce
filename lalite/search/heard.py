"""Gathering warnings in place of printing them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def listening() -> Iterator[list[str]]:
    """A list that ends up with each distinct warning of the block, as "Category: message"."""
    heard: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield heard
        finally:
            heard += dict.fromkeys(f"{each.category.__name__}: {each.message}" for each in caught)
