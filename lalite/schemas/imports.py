"""Following dotted paths, so that a missing package is the error that the user sees."""

from collections.abc import Iterable
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any


def imported(path: str) -> Any:
    """What a dotted path names."""
    try:
        return resolve_name(path)
    except AttributeError:
        # With no colon, resolve_name reports a submodule's failed import as a missing attribute.
        if ":" not in path:
            import_module(path.rpartition(".")[0])
        raise


def require_installed(packages: Iterable[str]) -> None:
    """Fail as importing them would, without the seconds that it takes."""
    for package in packages:
        if find_spec(package) is None:
            raise ModuleNotFoundError(f"No module named {package!r}", name=package)
