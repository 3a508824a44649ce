"""What every command shares: `--json`, the options for reading files, errors and exit codes."""

import inspect
import json
import math
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from lalite.cli.tables.reading import Reading

REFUSED, INTERRUPTED, PIPE_CLOSED = 1, 130, 141
AS_JSON = inspect.Parameter(
    "as_json",
    inspect.Parameter.KEYWORD_ONLY,
    default=False,
    annotation=Annotated[bool, typer.Option("--json", help="Print the result as JSON.")],
)


@dataclass(frozen=True)
class Answer:
    """A command's result: `facts` for `--json`, and else the texts and tables to be `shown`."""

    facts: Any
    shown: Sequence[Any] = ()
    exit_code: int = 0


def as_command(work: Callable[..., Answer]) -> Callable[..., None]:
    """The function for Typer. A parameter `reading` stands for all the options of `Reading`."""
    own = dict(inspect.signature(work).parameters)
    for_reading = inspect.signature(Reading).parameters if own.pop("reading", None) else {}
    takes_json = own.pop("as_json", None)

    def command(as_json: bool, **given: Any) -> None:
        if for_reading:
            given["reading"] = Reading(**{name: given.pop(name) for name in for_reading})
        if takes_json:
            given["as_json"] = as_json
        raise typer.Exit(_run(lambda: work(**given), as_json))

    parameters = [*own.values(), *for_reading.values(), AS_JSON]
    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    vars(command)["__signature__"] = signature
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__name__, command.__doc__ = work.__name__, work.__doc__
    return command


def _run(work: Callable[[], Answer], as_json: bool) -> int:
    from lalite.errors import LaliteError  # imports jsonschema, which --help can do without

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
            answer = work()
        _print(answer, as_json)
    except BrokenPipeError:
        # As after `| head`. Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except KeyboardInterrupt:
        note("Interrupted.")
        return INTERRUPTED
    except (LaliteError, OSError, ValueError) as error:
        # The libraries underneath refuse bad data with a plain ValueError.
        note(f"Error: {error}")
        _print(Answer({"ok": False, "error": str(error), "kind": type(error).__name__}), as_json)
        return REFUSED
    return answer.exit_code


def note(text: str) -> None:
    """Tell the user something, outside the command's result."""
    print(text, file=sys.stderr)


def _print(answer: Answer, as_json: bool) -> None:
    from rich.console import Console

    if as_json and answer.facts is not None:
        print(json.dumps(_strict(answer.facts), indent=2, default=str), flush=True)
    for part in () if as_json else answer.shown:
        if isinstance(part, str):
            print(part, flush=True)
        else:
            Console(markup=False, emoji=False, highlight=False).print(part)


def _strict(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_strict, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
