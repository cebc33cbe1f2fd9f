"""Recognise a wide sheet: a row for each person and a column for each film, or the reverse."""

import re

from recsys.data.reader.headers import column_for, columns_for, is_background
from recsys.data.reader.values import is_rating, looks_like_time, number


def sheet_columns(
    header: list[str], rows: list[list[str]], transposed: bool, given: int | None
) -> tuple[int | None, dict[int, str]] | None:
    """Return the column that names the rows, if any, and the columns of ratings with their names.

    `given` is that first column, where the user has named it. None means that this is no sheet.
    """
    if (
        given is None
        and column_for(header, "rating", *() if transposed else ("item", "title")) is not None
    ):
        return None
    cells = [[row[n] for row in rows if row[n]] for n in range(len(header))]
    if (surname := column_for(header, "surname")) is not None:
        for n in columns_for(header, "user", "name")[:1]:
            cells[n] = [f"{row[n]} {row[surname]}" for row in rows if row[n]]
    # "Time" and "Your Name" are films too, so a heading alone does not rule a column out.
    rated = {n for n, column in enumerate(cells) if _holds_ratings(column)}
    times = {n for n, column in enumerate(cells) if column and all(map(looks_like_time, column))}
    times |= set(columns_for(header, "time")) - rated
    labels = columns_for(header, *("item", "title") if transposed else ("user",), "name", "id")
    labels = [n for n in labels if n == 0 or n not in rated]
    aside = {*times, *labels, *(n for n, heading in enumerate(header) if is_background(heading))}

    named = [n for n in labels if len(set(cells[n])) > 1 or len(rows) == 1]
    first = next((n for n, column in enumerate(cells) if column and n not in aside), 0)
    worded = len({cell for cell in cells[first] if not is_rating(cell)}) * 2 > len(rows)
    identity = given if given is not None else named[0] if named else None
    if identity is None and (worded or not header[first]):
        identity = first
    if identity is not None and first < identity and not header[first]:
        aside.add(first)  # row numbers, as pandas writes them

    across = {
        n: heading
        for n, heading in enumerate(header)
        if n != identity and n not in aside
        if any(map(is_rating, cells[n])) or (heading and not cells[n])
    }
    if not across or (given is None and _doubtful(header, cells, identity, across, bool(named))):
        return None
    if identity is None and transposed:
        return None
    if all(re.search(r"\[.+\]$", name) for name in across.values()):  # a form's grid question
        across = {n: name[name.index("[") + 1 : -1].strip() for n, name in across.items()}
    return identity, across


def _holds_ratings(column: list[str]) -> bool:
    """Small numbers that are not just a count of the rows."""
    small = all(is_rating(cell) and (number(cell) or 0) <= 10 for cell in column)
    return small and bool(column) and not _counts_rows(column)


def _counts_rows(column: list[str]) -> bool:
    return column == [str(n) for n in range(1, len(column) + 1)]


def _doubtful(
    header: list[str],
    cells: list[list[str]],
    identity: int | None,
    across: dict[int, str],
    named: bool,
) -> bool:
    """Say whether this could as well be a long table with unknown headings, or have no header."""
    numbers = [[x for x in map(number, cells[n]) if x is not None] or [0] for n in across]
    large = [min(column) >= 10 and max(column) > 10 for column in numbers]
    wordy = any(len({cell for cell in cells[n] if not is_rating(cell)}) > 2 for n in across)
    if len(across) < 2 or wordy or (any(large) and min(map(max, numbers)) <= 10):
        return True
    if not named and all(is_rating(name) and len(name) < 4 for name in across.values()):
        return identity is None or bool(header[identity])
    if identity is None:
        first = cells[min(across)]
        return (len(first) > 3 and _counts_rows(first)) or (
            len(across) < 5 and max(map(max, numbers)) > 10
        )
    names = [name for name in cells[identity] if not is_anonymous(name)]
    return len(names) > 1 and len(set(names)) * 2 <= len(names)


def is_anonymous(name: str) -> bool:
    """Say whether a respondent withheld their name."""
    return name.strip().casefold() in ("anon", "anonymous")
