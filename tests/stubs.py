"""The stubs by which editors see the lazy names. `python tests/stubs.py` writes them."""

from importlib import import_module
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "lalite"
OPERATOR = "lalite.pipeline.operator"
HEADER = "# Written by `python tests/stubs.py`, for editors: these names load on first use.\n"


def _exports(names):
    lines = [f"from {module} import {name} as {name}\n" for module, name in sorted(names)]
    return "".join([HEADER, "# isort: skip_file\n", *lines])


def stubs():
    """Each stub's path and text."""
    top, ops, plots = map(import_module, ["lalite", "lalite.ops", "lalite.plots"])

    def lazy(package):
        return [(f"{package.__name__}.{m}", name) for name, m in package._MODULE_BY_NAME.items()]

    subpackages = [("lalite", name) for name in top._SUBPACKAGES]
    operators = "".join(f"{name}: Operator\n" for name in ops.__all__)
    return {
        PACKAGE / "__init__.pyi": _exports(subpackages + lazy(top)) + "\n__version__: str\n",
        PACKAGE / "plots/__init__.pyi": _exports(lazy(plots)),
        PACKAGE / "ops/__init__.pyi": f"{HEADER}from {OPERATOR} import Operator\n\n{operators}",
    }


if __name__ == "__main__":
    for path, text in stubs().items():
        path.write_text(text, encoding="utf-8")
