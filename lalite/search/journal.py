"""The file that a search appends its trials to; `docs/formats.md` describes it."""

import json
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from numbers import Integral
from pathlib import Path
from typing import Any, BinaryIO

from lalite.errors import FormatError, SearchError, listed
from lalite.pipeline.search_space import SearchSpace
from lalite.schemas.values import Json
from lalite.schemas.wording import shortened
from lalite.search.fingerprint import fingerprint
from lalite.search.records import Records, checked
from lalite.search.strategy import Proposal
from lalite.search.task import Task
from lalite.search.trial import Trial

FORMAT = "lalite-journal"
VERSION = 1
OPENING = json.dumps({"format": FORMAT}).encode().removesuffix(b"}")
LONGEST_LINE = 2**24
KINDS = {"X": "data (X)", "y": "data (y)", "pipeline": "space (the planned pipeline)"}
SHOWN = ("random_state", "scoring", "racing", "pipeline")


def read(path: str | os.PathLike[str]) -> tuple[Json | None, list[Json]]:
    """A journal's header, or None if it is empty, and its trials' records in the order written."""
    with _reported(path, "read"), open(path, "rb") as file:
        return _parsed(file, path)[:2]


def _parsed(file: BinaryIO, path: Any) -> tuple[Json | None, list[Json], int]:
    """The header, the records, and how many bytes they fill. A torn last line is left out."""
    start = file.read(len(OPENING))
    if not OPENING.startswith(start):
        raise FormatError(f"{path} is not a lalite journal.\nFix: give the journal another path.")
    file.seek(0)
    records: dict[int, Json] = {}
    header, whole = None, 0
    for place, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), start=1):
        if not line.endswith(b"\n") and len(line) < LONGEST_LINE:
            break
        try:
            value = json.loads(line)
            if header is None:
                header = _header(value, path)
            elif records.setdefault(checked(value)["trial"], value) is not value:
                raise ValueError("its trial is there twice")
        except FormatError:
            raise
        except (ValueError, RecursionError) as error:
            if header and isinstance(error, json.JSONDecodeError) and not file.read(1):
                break
            raise FormatError(
                f"The journal {path} is damaged at line {place}: {shortened(error, 120)}.\n"
                "Fix: delete that line to run its trial again, or give the journal another path."
            ) from None
        whole += len(line)
    return header, list(records.values()), whole


def _header(value: Json, path: Any) -> Json:
    if value.get("version") != VERSION:
        raise FormatError(
            f"The journal {path} has format version {shortened(value.get('version'))}, and this "
            f"lalite reads version {VERSION}.\nFix: upgrade lalite."
        )
    if type(seed := value.get("random_state")) is not int or not 0 <= seed < 2**32:
        raise ValueError("it has no random_state")
    return value


@contextmanager
def _reported(path: Any, action: str) -> Iterator[None]:
    try:
        yield
    except BlockingIOError:
        raise SearchError(
            f"The journal {path} is in use: another search is writing to it.\n"
            "Fix: wait for that search to end, or give this one another path."
        ) from None
    except OSError as error:
        raise SearchError(
            f"Cannot {action} the journal {path}: {error.strerror}.\n"
            "Fix: check the path and the free disk space, then run again; its trials are kept."
        ) from error


class Journal:
    """Holds the file's lock until `close`. Nothing is written before `start` has accepted it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        import fcntl  # POSIX only, and a search with no journal does without

        self._path = Path(path).expanduser()
        with _reported(path, "open"):
            self._file = open(self._path, "a+b", buffering=0)  # noqa: SIM115
        try:
            with _reported(path, "read"), open(self._path, "rb") as reader:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._is_file = stat.S_ISREG(os.fstat(reader.fileno()).st_mode)
                found = _parsed(reader, path) if self._is_file else (None, [], 0)
                self._header, self._records, self._length = found
        except BaseException:
            self._file.close()
            raise

    def seed(self, random_state: Any, drawn: int) -> int:
        """The seed to search with: unless the user fixed one, that of the run being resumed."""
        is_fixed = isinstance(random_state, Integral)
        return drawn if is_fixed or not self._header else int(self._header["random_state"])

    def start(self, space: SearchSpace, task: Task, guesses: Sequence[Proposal]) -> list[Trial]:
        """The trials so far, if they are this search's. From here on, trials can be appended."""
        header = {"format": FORMAT, "version": VERSION, "random_state": task.seed}
        header |= fingerprint(space, task)
        if self._header and self._header != header:
            raise self._refusal(self._header, header)
        self._codec = Records(space, task, guesses)
        trials = [self._codec.trial(record, self._path) for record in self._records]
        self._records = []
        with _reported(self._path, "write to"):
            if self._is_file:
                self._file.truncate(self._length)
        if not self._header:
            self._write(header)
        return trials

    def _refusal(self, theirs: Json, ours: Json) -> FormatError:
        names = [name for name in ours if theirs.get(name) != ours[name]]
        if "pipeline" in names and "space" in names:
            names.remove("space")
        details = [
            f"\n{name} was {shortened(theirs.get(name), 150)}, and is {shortened(ours[name], 150)}."
            for name in names
            if name in SHOWN
        ]
        return FormatError(
            f"The journal {self._path} is from another search: it differs in "
            f"{listed(KINDS.get(name, name) for name in names) or 'its header'}.{''.join(details)}"
            "\nFix: undo the change to resume it, or give this search another journal."
        )

    def append(self, trial: Trial) -> None:
        """Write a trial, which from then on survives the end of this process."""
        self._write(self._codec.record(trial))

    def _write(self, value: Json) -> None:
        line = json.dumps(value, allow_nan=False).encode() + b"\n"
        with _reported(self._path, "write to"):
            while line:
                line = line[self._file.write(line) :]

    def close(self) -> None:
        """Put the file on the disk, and release it."""
        with self._file, suppress(OSError):
            os.fsync(self._file.fileno())
