"""Frames as CSV or JSON, to a file or to standard output."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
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
                file.write(_as_csv(frame, header=not rows))
            rows += len(frame)
        file.write(b"]\n" if as_records else b"")
        file.flush()
    if output is None:
        return Answer(None)
    return Answer(
        {"ok": True, "rows": rows, "output": output}, [f"Wrote {rows:,} rows to {output}"]
    )


def _as_csv(frame: pd.DataFrame, header: bool) -> bytes:
    """DuckDB writes numbers many times faster than pandas does, but only to a file."""
    words = {name: "string" for name, dtype in frame.dtypes.items() if dtype.kind not in "iuf"}
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "rows.csv")
        rows = duckdb.from_df(frame.astype(words).set_axis(range(frame.shape[1]), axis=1))
        rows.to_csv(str(path), header=False)
        names = frame[:0].to_csv(index=False, lineterminator="\n") if header else ""
        return names.encode() + path.read_bytes()
