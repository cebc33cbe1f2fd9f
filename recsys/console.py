"""Notes and progress, both on stderr."""

import re
import sys
from collections.abc import Iterable
from typing import Any, TypeVar

from tqdm import tqdm

T = TypeVar("T")

quiet = False  # chapters set this, to keep their stored outputs the same on every run


def printable(text: object) -> str:
    """Return `text` with the control characters that a terminal would obey made harmless."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", str(text))


def counted(count: int, noun: str) -> str:
    """Return "1 film" or "1,682 films"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def note(text: str) -> None:
    """Tell the user something that is not a result."""
    if not quiet:
        tqdm.write(printable(text), file=sys.stderr)


def progress_bar(description: str, delay: float = 1, **options: Any) -> tqdm:
    """Return a bar that appears once the work has taken `delay` seconds."""
    if not sys.stderr.isatty():  # a log needs few updates, each on its own line
        options |= {"mininterval": 5, "bar_format": "{desc}: {n_fmt} of {total_fmt}{postfix}\n"}
    return tqdm(desc=description, delay=delay, leave=False, disable=quiet, **options)


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """Yield `steps` under a progress bar."""
    return progress_bar(description, iterable=steps, total=total)
