"""Line up a film table's genres with a model's film codes."""

from functools import reduce
from operator import iadd

import numpy as np
import pandas as pd
from scipy import sparse

from recsys.data.dataset import catalogue_ids, genre_flags
from recsys.data.ids import Ids
from recsys.errors import InputError
from recsys.models.base import padded
from recsys.threads import blocks, in_threads

MAX_GENRES = 200


def with_catalogue(items: Ids, movies: pd.DataFrame | None) -> Ids:
    """Give codes to the listed films that nobody rated, so that their genres can be used."""
    return items if movies is None else items.extend(catalogue_ids(movies).labels)[0]


def aligned_genres(movies: pd.DataFrame | None, items: Ids) -> tuple[pd.Index, np.ndarray]:
    """Return the genres' names, and a row of flags for each code, `UNSEEN` included."""
    if movies is None or "genres" not in movies:
        return pd.Index([]), np.zeros((len(items) + 1, 0), bool)
    flags = genre_flags(movies)
    if flags.shape[1] > MAX_GENRES:
        raise InputError(
            f"The film table has {flags.shape[1]:,} genres; the limit is {MAX_GENRES}."
        )
    rows = catalogue_ids(movies).find(items.labels)
    return flags.columns, padded(padded(flags.to_numpy())[rows])


def genre_totals(rows: np.ndarray, items: np.ndarray, table: np.ndarray, length: int) -> np.ndarray:
    """Add up `table[item]` over the ratings that share a row."""

    def add_up(part: slice) -> np.ndarray:
        ones = np.ones(len(rows[part]), dtype=table.dtype)
        return sparse.coo_array((ones, (rows[part], items[part])), (length, len(table))) @ table

    halves = blocks(len(rows), max(len(rows) // 2 + 1, 1_000_000))
    return reduce(iadd, in_threads(add_up, halves))


def film_facts(movies: pd.DataFrame | None, items: Ids) -> tuple[np.ndarray, np.ndarray]:
    """Return each code's genre flags and standardised log age, zero where they are unknown."""
    flags, ages = aligned_genres(movies, items)[1], np.zeros(len(items) + 1)
    if movies is not None and "year" in movies:
        years = pd.to_numeric(movies["year"], errors="coerce").astype(float)
        age = np.log1p(years.max() - years)
        standard = ((age - age.mean()) / age.std()).fillna(0).to_numpy()
        ages = padded(padded(standard)[catalogue_ids(movies).find(items.labels)])
    return flags, ages
