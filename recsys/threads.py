"""Spread work that releases the GIL over the cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from joblib import cpu_count

T = TypeVar("T")
R = TypeVar("R")


def blocks(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into slices. The cuts ignore the core count, so results do too."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@cache
def _cores() -> int:
    return cpu_count()


def in_threads(work: Callable[[T], R], parts: Iterable[T]) -> Iterator[R]:
    """Yield `work(part)` for each part, in order."""
    parts = list(parts)
    if len(parts) < 2:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(_cores()) as pool:
        yield from pool.map(work, parts)
