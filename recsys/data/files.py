"""Read a user's own ratings: a table, or a MovieLens folder or zip."""

import hashlib
import os
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd

from recsys.console import counted, note
from recsys.data.dataset import Dataset
from recsys.data.ids import Ids
from recsys.data.reader import cleaning
from recsys.data.reader.cells import MAX_TEXT_BYTES, File, Grid, open_zip, read_grid
from recsys.data.reader.films import film_table, read_films
from recsys.data.reader.gather import gather
from recsys.data.reader.layout import Choice, Layout, few, find_layout, find_pairs_layout
from recsys.data.reader.times import readings_of_times
from recsys.data.reader.values import id_column
from recsys.data.scale import Scale, ScaleLike
from recsys.errors import InputError, OffScale

ME = "me"  # the user in a file of one person's ratings
_MOVIELENS_FILES = {"u.data": "u.item", "ratings.dat": "movies.dat", "ratings.csv": "movies.csv"}
_TABLE_100K = "76cf001ec8738431b93065eee7d7fdafc823332ea251f054c1540dd8591a5040"

PathLike = str | os.PathLike[str]


def read_ratings(
    path: PathLike,
    movies: PathLike | None = None,
    *,
    user: Choice = None,
    item: Choice = None,
    rating: Choice = None,
    transposed: bool = False,
    unrated: Any = (),
    scale: ScaleLike = None,
    encoding: str | None = None,
    dayfirst: bool | None = None,
    one_person: bool = False,
) -> Dataset:
    """Read ratings from CSV, TSV, a `::` file, xlsx, or a MovieLens folder or zip.

    Says on stderr, and in the result's `notes`, how the file was read.

    Args:
        path: the ratings.
        movies: a table of films, with their genres.
        user: the users' column, by name or by number from 1.
        item: likewise, the films' column.
        rating: likewise, the ratings' column.
        transposed: the sheet has a row for each film and a column for each person.
        unrated: a value, or several, that mean "not rated", such as 0 or -1.
        scale: `(low, high)` or `(low, high, step)`; learnt from the ratings by default.
        encoding: the text's encoding; UTF-8 by default.
        dayfirst: whether 01/02/2024 is in February; needed only when no date shows it.
        one_person: the table is one person's list, so it needs no user column.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read_ratings takes a path, not a {type(path).__name__}.")
    source = Path(path).expanduser()
    file, films, links = _locate(source)
    grid = read_grid(file, encoding)
    layout = find_layout(
        grid, {"user": user, "item": item, "rating": rating}, transposed, one_person
    )
    notes = [f"Read {grid.name} ({grid.form}) as {layout.kind}: {layout.describe()}."]

    table, scale = _clean(grid, layout, unrated, scale or layout.scale, notes)
    learnt = _learn_scale(table, scale, grid.name)
    details = [role for role in ("title", "year", "genres", "imdb", "tmdb") if role in table]
    catalogue = film_table(table[["item", *details]].drop_duplicates("item")) if details else None
    ratings = cleaning.latest_ratings(table, grid.name, dayfirst, notes)
    del table

    users, rated = Ids.of(ratings["user"]), Ids.of(ratings["item"])
    counts = f"{counted(len(ratings), 'rating')} by {counted(len(users), 'user')}"
    notes.insert(1, f"Found {counts} of {counted(len(rated), 'film')}, on a scale of {learnt}.")
    if films := (Path(movies).expanduser() if movies else films):
        catalogue = read_films(films, encoding, rated)
        if links and not movies:
            catalogue = catalogue.join(read_films(links).filter(["imdb", "tmdb"]))
        if len(missing := rated.labels[Ids(catalogue.index).find(rated.labels) < 0]):
            notes.append(f"{films.name} lacks {len(missing):,} of the rated films: {few(missing)}.")
    note("\n".join(notes))
    stated = learnt if scale else None
    return Dataset(ratings, catalogue, source.name, stated, tuple(notes), is_100k(ratings))


def _clean(
    grid: Grid, layout: Layout, unrated: Any, scale: ScaleLike, notes: list[str]
) -> tuple[pd.DataFrame, ScaleLike]:
    """Return the rated cells, by line, and the scale if the user or the file states one."""
    table = cleaning.drop_summaries(gather(grid, layout, notes), bool(layout.across), notes)
    cells = len(layout.across) * table.index.nunique() if layout.across else 0
    top = cleaning.stated_top(table, grid.name)
    markers = unrated if pd.api.types.is_list_like(unrated) else [unrated]
    table = cleaning.read_numbers(
        table, grid.name, [str(m) for m in markers if m is not None], notes
    )
    if alone := "user" not in table:
        table["user"] = pd.Categorical([ME] * len(table))
    cleaning.check_ids(table, grid.name, notes)
    if scale is None:
        cleaning.refuse_markers(table, grid.name, zero_may_mark=len(table) == cells)
        scale = (min(1, table["rating"].min()), top) if top else None
    if "year" in table and layout.roles.get("title", layout.roles["item"]) == layout.roles["item"]:
        table = cleaning.with_years(table, alone, notes)
    return table, scale


def read_pairs(path: PathLike, encoding: str | None = None) -> pd.DataFrame:
    """Read the `user` and `item` of every row, in order, with a `timestamp` if there is one."""
    grid = read_grid(Path(path).expanduser(), encoding)
    table = gather(grid, find_pairs_layout(grid), [])
    cleaning.check_ids(table, grid.name, [])
    pairs = pd.DataFrame({role: id_column(table[role].array) for role in ("user", "item")})
    times, *others = readings_of_times(table["time"], None) if "time" in table else [None]
    return pairs if times is None or others else pairs.assign(timestamp=times)


def is_100k(ratings: pd.DataFrame) -> bool:
    """Say whether this is the table in MovieLens 100K's `u.data`."""
    if ratings.shape != (100_000, 4) or any(kind.kind not in "if" for kind in ratings.dtypes):
        return False
    return hashlib.sha256(ratings.to_numpy("<f8").tobytes()).hexdigest() == _TABLE_100K


def _learn_scale(table: pd.DataFrame, given: ScaleLike, name: str) -> Scale:
    try:
        return Scale.learn(table["rating"].to_numpy(), given)
    except OffScale as error:
        line = table.index[table["rating"] == error.rating][0]
        raise InputError(
            f"{name}, line {line}: {error} If it means not rated, give unrated={error.rating:g} "
            f"(--unrated {error.rating:g})."
        ) from None


def _locate(path: Path) -> tuple[File, File | None, File | None]:
    """Return the files of ratings, films and links."""
    folder: File
    if path.is_dir():
        folder = path
    elif path.suffix.lower() == ".zip" and path.is_file():
        folder = zipfile.Path(open_zip(path, MAX_TEXT_BYTES))
    else:
        return path, None, None
    inner = sorted((entry for entry in folder.iterdir() if entry.is_dir()), key=str)
    places = [
        place
        for place in (folder, *inner)
        if any((place / name).is_file() for name in _MOVIELENS_FILES)
    ]
    if len(places) > 1 and places[0] is not folder:
        raise InputError(f"{path} holds several data sets: {', '.join(p.name for p in places)}.")
    if not places:
        raise InputError(f"{path} has none of MovieLens's files: {', '.join(_MOVIELENS_FILES)}.")
    name = next(name for name in _MOVIELENS_FILES if (places[0] / name).is_file())
    films, links = (places[0] / other for other in (_MOVIELENS_FILES[name], "links.csv"))
    return places[0] / name, films if films.is_file() else None, links if links.is_file() else None
