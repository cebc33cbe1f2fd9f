"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

Pairs = list[Any] | None  # of (name, value)
AsJson = Annotated[bool, Option("--json", help="Print a list of records.")]
Out = Annotated[Path | None, Option(help="Write a CSV file.")]


def pairs_option(*flags: str, help: str) -> Any:
    """An option that takes a name and a value, and can be repeated."""
    return Option(*flags, click_type=(str, str), metavar="NAME VALUE", help=help)  # type: ignore[call-overload]
