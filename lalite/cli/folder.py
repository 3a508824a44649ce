"""The folder of one run of `lalite tune`, which no other run may write to."""

import json
from contextlib import suppress
from pathlib import Path

from lalite.errors import UsageError, listed
from lalite.pipeline.storage.atomic import whole_file
from lalite.schemas.values import Json

RUN = "run.json"
RESULTS = {
    "model": "model.lalite",
    "code": "pipeline.py",
    "picture": "pipeline.svg",
    "report": "report.html",
    "journal": "journal.jsonl",
}


def claim(folder: Path, identity: Json) -> dict[str, Path]:
    """The paths of a run's results, once the folder is known to hold no other run's."""
    paths = {role: folder / name for role, name in RESULTS.items()}
    present = [path.name for path in paths.values() if has_content(path)]
    earlier = _identity_in(folder / RUN)
    if earlier is None and (present or has_content(folder / RUN)):
        raise UsageError(
            f"{folder} already holds {listed(present or [RUN])}, which this run would overwrite.\n"
            "Fix: give -o another folder."
        )
    if present and earlier and earlier != identity:
        changed = [name for name, value in identity.items() if earlier.get(name) != value]
        raise UsageError(
            f"{folder} holds the results of another run: it differs in its {listed(changed)}.\n"
            "Fix: give -o another folder, or repeat that run's command to resume it."
        )
    folder.mkdir(parents=True, exist_ok=True)
    with whole_file(folder / RUN) as file:
        file.write(
            json.dumps({"format": "lalite-run", "version": 1, "run": identity}, indent=1).encode()
        )
    return paths


def has_content(path: Path) -> bool:
    """Whether the file is there. A search that was refused at its start leaves an empty journal."""
    return path.exists() and path.stat().st_size > 0


def _identity_in(path: Path) -> Json | None:
    with suppress(OSError, ValueError):
        match json.loads(path.read_bytes()):
            case {"format": "lalite-run", "version": 1, "run": dict(identity)}:
                return identity
    return None
