"""Work out from a table's first rows which columns hold what."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice

from recsys.data.reader.cells import Grid
from recsys.data.reader.headers import ROLES, column_for, plain
from recsys.data.reader.sheets import sheet_columns
from recsys.data.reader.values import is_rating, looks_like_time, number
from recsys.data.scale import Scale
from recsys.errors import InputError

Choice = str | int | None

# What to call each export, a header that only it has, its scale, and its films' id.
_EXPORTS = (
    ("a Letterboxd export", {"letterboxduri"}, Scale(0.5, 5, 0.5), "name"),
    ("an IMDb export", {"const", "yourrating"}, Scale(1, 10, 1), "imdb"),
    ("a movielens.org export", {"movieid", "averagerating"}, Scale(0.5, 5, 0.5), "item"),
)


@dataclass
class Layout:
    """Where a table's data start, and the column for each role."""

    kind: str
    header_line: int  # the data are below it
    header: list[str]
    roles: dict[str, int]
    across: dict[int, str] = field(default_factory=dict)  # a wide sheet's columns of ratings
    scale: Scale | None = None

    def describe(self) -> str:
        """Say which column was taken for what."""
        parts = [
            f"{role} from '{self.header[n]}'"
            for role, n in self.roles.items()
            if role != "title" or n != self.roles["item"]
        ]
        if self.across:
            parts.append(f"ratings from {len(self.across):,} columns ({few(self.across.values())})")
        used = {*self.roles.values(), *self.across}
        ignored = [f"'{name}'" for n, name in enumerate(self.header) if name and n not in used]
        return ", ".join(parts) + (f"; ignoring {few(ignored)}" if ignored else "")


def few(names: Iterable[object], most: int = 20) -> str:
    """List the first names, for a note or a message."""
    shown = [str(name)[:60] for name in islice(names, most + 1)]
    return "; ".join(shown[:most]) + ("; ..." if len(shown) > most else "")


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def find_layout(
    grid: Grid, chosen: dict[str, Choice], transposed: bool, one_person: bool
) -> Layout:
    """Recognise an export, a long table, a headerless table or a wide sheet, or else refuse."""
    chosen = {role: choice for role, choice in chosen.items() if choice is not None}
    if not transposed:
        for line, row in list(grid.head.items())[:30]:
            if layout := _export(line, row, chosen) or _long(line, row, chosen, one_person):
                return layout

    rows = {line: row for line, row in grid.head.items() if not row[0].startswith("# ")}
    widest = max(map(_filled, rows.values()), default=0)
    rows = {line: row for line, row in rows.items() if _filled(row) > (widest > 1)} or grid.head
    line = next((n for n, row in rows.items() if _filled(row) * 2 > widest), min(rows))
    first, *below = (row for n, row in rows.items() if n >= line)
    layout = None if transposed else _headerless(line, first, below, chosen, one_person)
    if not layout and not one_person:
        layout = _wide(line, first, below, chosen, transposed)
    if layout:
        return layout
    columns = few([f"{n}: '{cell}'" for n, cell in enumerate(first, 1) if cell])
    if one_person and not any(
        number(cell) is not None and len(cell) < 4 for row in below for cell in row
    ):
        raise InputError(
            f"{grid.name} seems to hold no ratings; it has the columns {columns}. From "
            "Letterboxd, use ratings.csv; otherwise name the column with rating= "
            "(--rating-column)."
        )
    raise InputError(
        f"Cannot tell which columns of {grid.name} hold the users, films and ratings. Line {line} "
        f"has the columns {columns}. Give their names or numbers with user=, item= and rating= "
        "(--user-column, --item-column, --rating-column). For a sheet with a row for each person "
        "give user= alone; for one with a row for each film, transposed=True (--transposed)."
    )


def find_pairs_layout(grid: Grid) -> Layout:
    """Recognise a table of users and films, by its header or else in MovieLens order."""
    for line, row in list(grid.head.items())[:30]:
        user, item = column_for(row, "user", "name"), column_for(row, "item", "title")
        if user is not None and item is not None:
            time = {} if (n := column_for(row, "time")) is None else {"time": n}
            return Layout("pairs", line, row, {"user": user, "item": item} | time)
    rows = [(line, row) for line, row in grid.head.items() if _filled(row) > 1]
    (line, first), *below = rows or [(1, [])]
    # Words above numbers are a header that was not recognised.
    headed = below and any(
        number(cell) is None and all(number(row[n]) is not None for _, row in below)
        for n, cell in enumerate(first[:2])
    )
    if not first or headed or column_for(first[:2], "user", "item", "rating") is not None:
        found = few(first or next(iter(grid.head.values())))
        raise InputError(f"{grid.name} needs columns called user and item; it has {found}.")
    time = {"time": 3} if len(first) == 4 and looks_like_time(first[3]) else {}
    names = [f"column {n + 1}" for n in range(len(first))]
    return Layout("pairs, with no header", line - 1, names, {"user": 0, "item": 1} | time)


def _place(choice: Choice, row: list[str]) -> int | None:
    """Find a column by its name or, failing that, its number from 1."""
    names = [cell.casefold() for cell in row]
    text = str(choice).strip().casefold()
    if text.isdecimal() and 1 <= int(text) <= len(row):
        return int(text) - 1
    return names.index(text) if text in names else None


def _by_name(choice: Choice, row: list[str]) -> bool:
    return not str(choice).strip().isdecimal() and _place(choice, row) is not None


def _with_extras(row: list[str], roles: dict[str, int | None]) -> dict[str, int]:
    for role in "title", "time", "year", "genres", "imdb", "tmdb":
        roles.setdefault(role, column_for(row, role))
    return _with_surname(row, {role: n for role, n in roles.items() if n is not None})


def _with_surname(row: list[str], roles: dict[str, int]) -> dict[str, int]:
    """Two people can share a first name."""
    surname = column_for(row, "surname")
    named = "user" in roles and plain(row[roles["user"]]) in ("firstname", "name")
    return roles | {"surname": surname} if named and surname is not None else roles


def _export(line: int, row: list[str], chosen: dict[str, Choice]) -> Layout | None:
    if chosen or column_for(row, "user") is not None:
        return None
    for kind, marks, scale, identity in _EXPORTS:
        item, rating = column_for(row, identity), column_for(row, "rating")
        if marks <= set(map(plain, row)) and item is not None and rating is not None:
            roles = {"item": item, "rating": rating, "title": column_for(row, "title", "name")}
            return Layout(kind, line, row, _with_extras(row, roles), scale=scale)
    return None


def _long(line: int, row: list[str], chosen: dict[str, Choice], one_person: bool) -> Layout | None:
    roles = {
        "user": column_for(row, "user", *(() if one_person else ("name",))),
        "item": column_for(row, "item", "title", *(("name",) if one_person else ())),
        "rating": column_for(row, "rating"),
    }
    recognised = any(n is not None for n in roles.values())
    if not recognised and not any(_by_name(choice, row) for choice in chosen.values()):
        return None
    roles |= {role: _place(choice, row) for role, choice in chosen.items()}
    places = [n for role, n in roles.items() if not (one_person and role == "user" and n is None)]
    if None in places or len(set(places)) < len(places):
        return None
    assert roles["rating"] is not None
    if "rating" not in chosen and [plain(c) for c in row].count(plain(row[roles["rating"]])) > 1:
        return None  # two columns of the same name
    return Layout("one rating a row", line, row, _with_extras(row, roles))


def _headerless(
    line: int, first: list[str], below: list[list[str]], chosen: dict[str, Choice], one_person: bool
) -> Layout | None:
    width = max(n for row in (first, *below) for n, cell in enumerate(row, 1) if cell)
    if {"item", "rating"} <= set(chosen) and (one_person or "user" in chosen):
        roles = {role: _place(choice, first) for role, choice in chosen.items()}
    elif chosen or column_for(first[:2], *ROLES) is not None or not first[0]:
        return None
    elif one_person and width == 2:
        roles = {"item": 0, "rating": 1}
    elif one_person and width == 3 and re.fullmatch(r"(18|19|20)\d\d", first[1]):
        roles = {"item": 0, "year": 1, "rating": 2}
    elif width == 3 and _could_be_a_sheet([first, *below]):
        return None
    elif width == 3 or (width == 4 and looks_like_time(first[3])):
        roles = dict(zip(["user", "item", "rating", "time"], range(width), strict=False))
    else:
        return None
    places = {role: n for role, n in roles.items() if n is not None}
    if len(set(places.values())) < len(roles):
        return None
    if is_rating(first[places["rating"]]):
        names = [f"column {n}" for n in range(1, width + 1)]
        return Layout("one rating a row, with no header", line - 1, names, places)
    return Layout("one rating a row", line, first, places) if chosen else None


def _could_be_a_sheet(rows: list[list[str]]) -> bool:
    """Each name comes once, and what would be the films' ids look like ratings."""
    names = {row[0] for row in rows if number(row[0]) is None}
    return len(names) == len(rows) > 2 and all(
        is_rating(row[1]) and len(row[1]) < 2 for row in rows
    )


def _wide(
    line: int,
    header: list[str],
    below: list[list[str]],
    chosen: dict[str, Choice],
    transposed: bool,
) -> Layout | None:
    key = "item" if transposed else "user"
    given = _place(chosen[key], header) if key in chosen else None
    if not below or set(chosen) - {key} or (chosen and given is None):
        return None
    if not (found := sheet_columns(header, below, transposed, given)):
        return None
    identity, across = found
    roles = {} if identity is None else _with_surname(header, {key: identity})
    kind = "a row for each film" if transposed else "a row for each person"
    return Layout(kind, line, header, roles, across)
