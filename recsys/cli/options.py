"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

_PAIR = "NAME VALUE"
Pairs = list[Any] | None  # of (name, value)
AsJson = Annotated[bool, Option("--json", help="Print a list of records.")]
Out = Annotated[Path | None, Option(help="Write a CSV file.")]


def pairs_option(*flags: str, help: str) -> Any:
    """An option that takes a name and a value, and can be repeated."""
    return Option(*flags, metavar=_PAIR, parser=lambda value: value, help=help)


class Command(TyperCommand):
    """Typer has no annotation for a repeated option with two values, so this sets the count."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for parameter in self.params:
            if parameter.metavar == _PAIR:
                parameter.nargs = 2
