"""Line up a film table's genres with a model's film codes."""

import numpy as np
import pandas as pd
from scipy import sparse

from recsys.data.dataset import catalogue_ids, genre_flags
from recsys.data.ids import Ids
from recsys.errors import InputError, Unsuited
from recsys.models.base import padded

MAX_GENRES = 200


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


def require_genres(movies: pd.DataFrame | None, rated: Ids) -> None:
    """Refuse a film table that gives none of the rated films a genre."""
    if not aligned_genres(movies, rated)[1].any():
        raise Unsuited(
            "CRLRM needs genres, and none of these films has one: pass a film table with a "
            "genres column and the same film ids (movies=, or --movies)."
        )


def genre_totals(rows: np.ndarray, items: np.ndarray, table: np.ndarray, length: int) -> np.ndarray:
    """Add up `table[item]` over the ratings that share a row."""
    ones = np.ones(len(rows), dtype=table.dtype)
    return sparse.coo_array((ones, (rows, items)), shape=(length, len(table))) @ table


def film_facts(movies: pd.DataFrame | None, items: Ids) -> tuple[np.ndarray, np.ndarray]:
    """Return each code's genre flags and standardised log age, zero where they are unknown."""
    flags, ages = aligned_genres(movies, items)[1], np.zeros(len(items) + 1)
    if movies is not None and "year" in movies:
        years = pd.to_numeric(movies["year"], errors="coerce").astype(float)
        age = np.log1p(years.max() - years)
        standard = ((age - age.mean()) / age.std()).fillna(0).to_numpy()
        ages = padded(padded(standard)[catalogue_ids(movies).find(items.labels)])
    return flags, ages
