"""A run's checkpoints on disk. Each is a whole saved model, so it is written atomically."""

import warnings
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import joblib

from lalite.errors import FormatError
from lalite.pipeline.makers import import_from_sklearn_pipeline


def files_of_run(folder: str, settings: Any, data: bytes, counts: Sequence[int]) -> list[Path]:
    """A file for each count of examples, named by all that has a bearing on what it holds."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FormatError(
            f"{folder} cannot be a folder of checkpoints: {error.strerror}.\n"
            "Fix: name a folder that you may write to."
        ) from error
    run = sha256(joblib.hash(settings).encode() + data).hexdigest()[:16]
    return [Path(folder) / f"{run}-{count:012}.lalite" for count in counts]


def write_checkpoint(estimator: Any, file: Path) -> None:
    """Save the estimator as it stands."""
    from lalite.pipeline.saving import save  # slow to import, and a run may save nothing

    save(import_from_sklearn_pipeline(estimator), file)


def read_checkpoint(file: str | Path, like: Any) -> Any:
    """The estimator in a file. It may name only the classes and functions that `like` holds."""
    from lalite.pipeline.saving import load

    held = [each for each in like.get_params().values() if callable(each) or hasattr(each, "fit")]
    trusted = [type(each) if hasattr(each, "fit") else each for each in held]
    found = load(file, trusted).trained_model("resume").runner.final
    if type(found) is not type(like):
        raise FormatError(f"{file} is not a checkpoint.\nFix: name one of a run's checkpoints_.")
    return found


def latest_checkpoint(files: Sequence[Path], like: Any) -> Any:
    """The estimator in the last file that exists and is whole; None if there is none."""
    for file in filter(Path.exists, reversed(files)):
        try:
            return read_checkpoint(file, like)
        except FormatError as error:
            warnings.warn(f"Resuming from an earlier checkpoint: {error}", stacklevel=2)
    return None
