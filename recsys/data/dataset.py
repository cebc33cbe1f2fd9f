"""A table of ratings with what is known about its films."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from recsys.data.ids import Ids, as_text
from recsys.data.scale import Scale
from recsys.errors import InputError, Unsuited


@dataclass(frozen=True, eq=False)
class Dataset:
    """Ratings, with one row for each pair of user and film.

    Attributes:
        ratings: columns `user`, `item`, `rating` and, where known, `timestamp` in Unix seconds.
        movies: indexed by item, with `title`, `year`, `genres` (a tuple of names) and, where
            known, `imdb` and `tmdb`; None where there is no film table.
        name: what to call the data in a sentence.
        stated_scale: the scale, where the source or the user gives one.
        notes: sentences that say how the file was read.
        is_100k: whether these are MovieLens 100K's ratings, unedited and in their own order.
    """

    ratings: pd.DataFrame = field(repr=False)
    movies: pd.DataFrame | None = field(default=None, repr=False)
    name: str = "the ratings"
    stated_scale: Scale | None = field(default=None, repr=False)
    notes: tuple[str, ...] = field(default=(), repr=False)
    is_100k: bool = field(default=False, repr=False)

    @cached_property
    def scale(self) -> Scale:
        """The stated scale, or else the one that the ratings show."""
        return self.stated_scale or Scale.learn(self.ratings["rating"].to_numpy())

    @property
    def has_genres(self) -> bool:
        """Whether any film has a genre."""
        movies = self.movies
        return movies is not None and "genres" in movies and any(map(genres_of, movies["genres"]))


def titles_of(items: pd.Index, movies: pd.DataFrame | None) -> np.ndarray:
    """Return each film's title, or its id as text where the film table does not have it."""
    titles = as_text(items).to_numpy(object, copy=True)
    if movies is not None and "title" in movies:
        rows = catalogue_ids(movies).find(items)
        listed = (rows >= 0) & np.append(movies["title"].notna(), False)[rows]
        titles[listed] = movies["title"].astype("str").to_numpy(object)[rows[listed]]
    return titles


def genres_of(cell: Any) -> tuple[str, ...]:
    """Read one film's genres, written as a sequence or as `"Action|Comedy"`."""
    if isinstance(cell, str):
        cell = cell.split("|")
    elif not pd.api.types.is_list_like(cell):
        return ()
    names = (str(name).strip() for name in cell)
    return tuple(dict.fromkeys(name for name in names if name not in ("", "(no genres listed)")))


def genre_flags(movies: pd.DataFrame) -> pd.DataFrame:
    """Return a table of booleans: a row for each film, a column for each genre, A to Z."""
    listed = [genres_of(cell) for cell in movies["genres"]]
    names = sorted({name for genres in listed for name in genres})
    column = {name: place for place, name in enumerate(names)}
    flags = np.zeros((len(movies), len(names)), dtype=bool)
    rows = np.repeat(np.arange(len(movies)), [len(genres) for genres in listed])
    flags[rows, [column[name] for genres in listed for name in genres]] = True
    return pd.DataFrame(flags, index=movies.index, columns=pd.Index(names, name="genre"))


def catalogue_ids(movies: pd.DataFrame) -> Ids:
    """Return the film table's ids; a film's code is its row number."""
    if not isinstance(movies, pd.DataFrame) or "item" in movies:
        raise InputError("movies must be a DataFrame indexed by item, like Dataset.movies.")
    ids, codes = Ids.learn(movies.index)
    if len(ids) < len(movies):
        repeated = movies.index[pd.Index(codes).duplicated()][0]
        raise InputError(f"The film table lists {repeated} more than once.")
    return ids


def require_columns(table: Any, *names: str) -> None:
    """Refuse anything but a DataFrame that has these columns."""
    wanted = ", ".join(names)
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"Expected a DataFrame with columns {wanted}, not {type(table).__name__}.")
    if not set(names) <= set(table.columns):
        found = ", ".join(map(str, table.columns)) or "none"
        raise InputError(f"The table needs the columns {wanted}; it has {found}.")


def finite_ratings(column: Any) -> np.ndarray:
    """Return ratings as floats, refusing an empty column, text, gaps and infinities."""
    try:
        ratings = np.asarray(column, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"Ratings must be numbers ({error}).") from None
    if ratings.ndim != 1 or not ratings.size:
        raise InputError("There are no ratings: expected a column with at least one.")
    if not np.isfinite(ratings).all():
        row = int(np.isfinite(ratings).argmin())
        raise InputError(f"The rating in row {row + 1} is {ratings[row]}, not a finite number.")
    return ratings


def seconds(table: pd.DataFrame, needed_by: str) -> np.ndarray:
    """Return the `timestamp` column as Unix seconds."""
    if "timestamp" not in table:
        raise Unsuited(f"{needed_by} needs a timestamp for each rating; this table has none.")
    column = table["timestamp"]
    if column.isna().any():
        row = int(column.isna().to_numpy().argmax()) + 1
        raise Unsuited(f"{needed_by} needs a timestamp for each rating; row {row} has none.")
    if column.dtype.kind == "M":
        column = column.dt.as_unit("s").astype("int64")
    if column.dtype.kind not in "iuf":
        raise InputError("Timestamps must be dates or seconds; pd.to_datetime converts text.")
    return column.to_numpy(dtype=np.int64)


def keep_latest(ratings: pd.DataFrame) -> pd.DataFrame:
    """Keep one rating for each user and film: the latest, or the last of those that tie."""
    pairs = np.left_shift(Ids.learn(ratings["user"])[1], 32, dtype=np.int64)
    pairs |= Ids.learn(ratings["item"])[1]
    ordered = np.sort(pairs)  # far quicker than hashing every pair
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    del ordered
    if not len(repeats):
        return ratings
    rows = np.flatnonzero(pd.Series(pairs, copy=False).isin(repeats))
    if "timestamp" in ratings:
        times = ratings["timestamp"].iloc[rows].set_axis(rows)
        rows = times.sort_values(kind="stable", na_position="first").index.to_numpy()
    keep = np.ones(len(ratings), dtype=bool)
    keep[rows[pd.Index(pairs[rows]).duplicated(keep="last")]] = False
    return ratings[keep].reset_index(drop=True)


def as_dataset(data: Dataset | pd.DataFrame) -> Dataset:
    """Accept a `Dataset` or a plain table of ratings."""
    if isinstance(data, Dataset):
        return data
    require_columns(data, "user", "item", "rating")
    return Dataset(keep_latest(data.assign(rating=finite_ratings(data["rating"]))))
