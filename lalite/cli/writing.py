"""Frames as CSV or JSON, to a file or to standard output."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path

import pandas as pd

from lalite.cli.command import Answer
from lalite.errors import UsageError
from lalite.pipeline.storage.atomic import whole_file


def write_frames(
    frames: Iterable[pd.DataFrame], output: Path | None, as_json: bool, inputs: Sequence[Path]
) -> Answer:
    """Write the rows as they come: as CSV, or with `--json` and no file as a JSON array."""
    if output and output.is_file() and any(p.exists() and output.samefile(p) for p in inputs):
        raise UsageError(f"{output} is an input, and would be lost.\nFix: give -o another name.")
    as_records, rows = as_json and output is None, 0
    with whole_file(output) if output else nullcontext(sys.stdout.buffer) as file:
        for frame in frames:
            if as_records:
                records = frame.to_json(orient="records", date_format="iso", double_precision=15)
                file.write((("," if rows else "[") + records[1:-1]).encode())
            else:
                file.write(frame.to_csv(index=False, header=not rows, lineterminator="\n").encode())
            rows += len(frame)
        file.write(b"]\n" if as_records else b"")
        file.flush()
    if output is None:
        return Answer(None)
    return Answer(
        {"ok": True, "rows": rows, "output": output}, [f"Wrote {rows:,} rows to {output}"]
    )
