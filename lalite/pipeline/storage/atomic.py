"""Writing a file so that it is there whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from lalite.errors import FormatError


@contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error."""
    target = Path(os.path.realpath(path))
    if Path(path).exists() and not target.is_file():
        # A device or a pipe must be written to, never replaced.
        with _opened(Path(path), path) as device:
            yield device
        return
    draft = target.with_name(f".lalite-{secrets.token_hex(8)}.part")
    file = _opened(draft, path)
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _opened(path: Path, shown: str | Path) -> BinaryIO:
    try:
        return path.open("wb")
    except OSError as error:
        raise FormatError(
            f"{shown} cannot be written: {error.strerror}.\n"
            "Fix: name a file in a folder that exists and that you may write to."
        ) from error
