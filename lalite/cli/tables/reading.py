"""What the user may say about how a file is written."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from typer import Option


def _option(metavar: str, text: str, **limits: Any) -> Any:
    return Option(metavar=metavar, help=text, **limits)


@dataclass(frozen=True)
class Reading:
    """Each field is an option of every command that reads a table. None leaves it to detection."""

    sep: Annotated[str | None, _option("CHAR", "The field separator.")] = None
    skip: Annotated[int | None, _option("N", "Lines above the header.", min=0)] = None
    encoding: Annotated[str | None, _option("NAME", "If not UTF-8: cp1252, utf-16...")] = None
    decimal: Annotated[
        Literal[".", ","] | None,
        _option("MARK", "The decimal mark: ',' for 1.234,5, '.' for 1,234.5."),
    ] = None
    date_format: Annotated[str | None, _option("FORMAT", "Such as %d/%m/%Y.")] = None
    missing: Annotated[
        list[str] | None, _option("TEXT", "One more spelling of a gap. May be repeated.")
    ] = None
