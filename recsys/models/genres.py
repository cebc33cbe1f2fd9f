"""Line up a film table's genres with a model's film codes."""

import numpy as np
import pandas as pd
from scipy import sparse

from recsys.data.dataset import catalogue_ids, genre_flags, require_columns
from recsys.data.ids import Ids
from recsys.errors import InputError, NeedsGenres
from recsys.models.base import padded

MAX_GENRES = 200


def aligned_genres(movies: pd.DataFrame, items: Ids) -> tuple[pd.Index, np.ndarray]:
    """Return the genres' names, and a row of flags for each code, `UNSEEN` included."""
    require_columns(movies, "genres")
    flags = genre_flags(movies)
    if flags.shape[1] > MAX_GENRES:
        raise InputError(
            f"The film table has {flags.shape[1]:,} genres; the limit is {MAX_GENRES}."
        )
    rows = catalogue_ids(movies).find(items.labels)
    return flags.columns, padded(padded(flags.to_numpy())[rows])


def require_genres(movies: pd.DataFrame | None, rated: Ids) -> None:
    """Refuse a film table that gives none of the rated films a genre."""
    if movies is None or "genres" not in movies or not aligned_genres(movies, rated)[1].any():
        raise NeedsGenres(
            "CRLRM needs genres, and none of these films has one: pass a film table with a "
            "genres column and the same film ids (movies=, or --movies)."
        )


def genre_totals(rows: np.ndarray, items: np.ndarray, table: np.ndarray, length: int) -> np.ndarray:
    """Add up `table[item]` over the ratings that share a row."""
    ones = np.ones(len(rows), dtype=table.dtype)
    return sparse.coo_array((ones, (rows, items)), shape=(length, len(table))) @ table
