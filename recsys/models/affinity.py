"""How much enjoying one film predicts watching and enjoying another."""

from functools import reduce
from itertools import pairwise
from operator import iadd

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import randomized_svd

from recsys.console import track
from recsys.data.scale import Scale
from recsys.threads import blocks, in_threads, one_blas_thread

# Chosen on the validation split: a rating's interest at five even steps up the scale.
INTEREST = (0.0, 0.2, 0.45, 0.9, 1.1)
N_TASTES = 20
N_REASONS = 3
_USERS_AT_ONCE = 2048


def interest(ratings: np.ndarray, scale: Scale) -> np.ndarray:
    """Return how strongly each rating says "more like this": the lowest says nothing."""
    return np.interp(ratings, np.linspace(scale.low, scale.high, 5), INTEREST).astype(np.float32)


@one_blas_thread()
def fit_affinities(interests: sparse.csr_array, penalty: float, taste_weight: float) -> np.ndarray:
    """Return W, films by films, such that a user's row of interests times W scores each film.

    W adds a ridge regression of each film on all the others, which has a closed form, to a
    projection on a few broad tastes.
    """
    n_users, n_films = interests.shape
    sizes = np.maximum(np.diff(interests.indptr), 1) ** -0.5  # heavy users count less per rating
    roots = np.sqrt(sizes / sizes.mean(), dtype=np.float32)[:, None]

    def products(part: slice) -> np.ndarray:
        block = interests[part].toarray() * roots[part]
        return block.T @ block

    parts = blocks(n_users, _USERS_AT_ONCE)
    gram = reduce(iadd, track(in_threads(products, parts), "Comparing films", len(parts)))

    damped = (np.bincount(interests.indices, minlength=n_films) + 5).astype(np.float32) ** -0.25
    rank = min(N_TASTES, n_films // 4 + 1)
    tastes = randomized_svd(gram * damped * damped[:, None], rank, random_state=0)[0]

    gram[np.diag_indices(n_films)] += penalty
    inverse = linalg.inv(gram, overwrite_a=True, check_finite=False, assume_a="pos")
    weights = (taste_weight * tastes * damped[:, None]) @ (tastes.T / damped)
    weights -= inverse / inverse.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def largest_terms(
    weights: np.ndarray, interests: sparse.csr_array, rows: np.ndarray, films: np.ndarray
) -> np.ndarray:
    """Return the user's own films that add most to each score, with -1 where there are too few.

    `rows`, which must be sorted, and `films` say whose score of which film.
    """
    causes, interests = np.full((len(films), N_REASONS), -1), interests[:, : len(weights)]
    scored = np.flatnonzero(films < len(weights))
    by_row = np.split(scored, np.searchsorted(rows[scored], np.arange(1, interests.shape[0])))
    for (start, stop), places in zip(pairwise(interests.indptr), by_row, strict=False):
        rated = interests.indices[start:stop]
        terms = weights[np.ix_(rated, films[places])].T * interests.data[start:stop]
        best = np.argsort(-terms, kind="stable")[:, :N_REASONS]
        helped = np.take_along_axis(terms, best, axis=1) > 0
        causes[places, : best.shape[1]] = np.where(helped, rated[best], -1)
    return causes
