"""A trained pipeline in one versioned file; `docs/formats.md` describes it."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from sys import modules
from typing import Any
from zipfile import ZipFile, ZipInfo

from lalite.errors import FormatError, LaliteError, UsageError
from lalite.graph.references import Resolver
from lalite.pipeline.operator import Operator
from lalite.pipeline.run.model import Model
from lalite.pipeline.storage import arrays, state
from lalite.pipeline.storage.atomic import whole_file
from lalite.schemas.values import Json
from lalite.schemas.wording import shortened

FORMAT = "lalite-model"
VERSION = 1
MANIFEST, PIPELINE, STATE, ARRAYS = "lalite.json", "pipeline.json", "state.json", "arrays.skops"
ALWAYS_USED = ("lalite", "numpy", "scipy", "sklearn", "skops")


def save(operator: Any, path: str | Path) -> None:
    """Write a trained operator, or a fitted search's winner. An older file stays until then."""
    if not isinstance(operator, Operator):
        operator = getattr(operator, "best_estimator_", operator)
    if not isinstance(operator, Operator):
        raise UsageError(
            f"save takes a trained operator or a fitted search, but got {shortened(operator)}.\n"
            "Fix: fit it first; pass a scikit-learn model through import_from_sklearn_pipeline."
        )
    model = operator.trained_model("be saved")
    writer = state.Writer()
    members = {
        STATE: json.dumps(writer.write(operator), separators=(",", ":")).encode(),
        ARRAYS: arrays.packed(writer.arrays),
    }
    # The state holds the tree too, so a hyperparameter with no JSON form need not stop a save.
    with suppress(FormatError):
        members[PIPELINE] = _indented(operator.to_json())
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "libraries": _versions(writer.classes),
        "input_schema": operator.input_schema(),
        "columns": kinds_by_column(model),
        "sha256": {name: sha256(content).hexdigest() for name, content in members.items()},
    }
    with whole_file(path) as file, ZipFile(file, "w") as archive:
        for name, content in {MANIFEST: _indented(manifest), **members}.items():
            archive.writestr(ZipInfo(name), content)


def load(path: str | Path, trusted: Any = ()) -> Operator:
    """The trained operator in a file that `save` wrote. No code from the file is run.

    A class or function from outside the catalogue is used only if `trusted` lists it.
    """
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise FormatError(f"{path} cannot be read: {error.strerror}.") from error
    # A file that is cut short is known by the name of its first member.
    if not content.startswith(b"PK") or MANIFEST.encode() not in content:
        raise _foreign(path)
    with _undamaged(path), ZipFile(BytesIO(content)) as archive:
        arrays.require_uncompressed(archive, len(content))
        members = _verified(archive, path)
        reader = state.Reader(arrays.unpacked(members[ARRAYS]), Resolver(trusted, False))
        operator = reader.read(json.loads(members[STATE]))
        if not (isinstance(operator, Operator) and operator.state == "trained"):
            raise ValueError("it holds no trained pipeline")
    return operator


def _verified(archive: ZipFile, path: str | Path) -> dict[str, bytes]:
    manifest = json.loads(archive.read(MANIFEST))
    if manifest.get("format") != FORMAT:
        raise _foreign(path)
    if manifest["version"] != VERSION:
        raise FormatError(
            f"{path} has format version {shortened(manifest['version'])}, and this lalite reads "
            f"version {VERSION}.\nFix: upgrade lalite."
        )
    members = {name: archive.read(name) for name in manifest["sha256"]}
    for name, content in members.items():
        if sha256(content).hexdigest() != manifest["sha256"][name]:
            raise ValueError(f"the checksum of {name} is wrong")
    return members


@contextmanager
def _undamaged(path: str | Path) -> Iterator[None]:
    """Libraries meet bad state with errors of any kind, and all of them mean the same."""
    try:
        yield
    except LaliteError:
        raise
    except Exception as error:
        raise FormatError(
            f"{path} is cut short or damaged: {shortened(error, 200)}.\nFix: copy or save it "
            f"again. If it is whole, install the library versions that its {MANIFEST} lists."
        ) from error


def _foreign(path: str | Path) -> FormatError:
    return FormatError(
        f"{path} is not a lalite model.\nFix: give a file that lalite.save or lalite tune wrote."
    )


def kinds_by_column(model: Model) -> dict[str, str]:
    """The kind that each named column had in training, as far as that is known."""
    if model.columns is None or model.kinds is None:
        return {}
    return dict(zip(model.columns, model.kinds, strict=True))


def _versions(classes: Iterable[type]) -> Json:
    packages = sorted({*ALWAYS_USED, *(cls.__module__.partition(".")[0] for cls in classes)})
    versions = {name: getattr(modules.get(name), "__version__", None) for name in packages}
    return {name: str(version) for name, version in versions.items() if version}


def _indented(value: Json) -> bytes:
    return json.dumps(value, indent=1).encode()
