"""How much enjoying one film predicts watching and enjoying another."""

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import randomized_svd

from recsys.console import track
from recsys.data.scale import Scale
from recsys.threads import blocks

# Chosen on the validation split: a rating's interest at five even steps up the scale.
INTEREST = (0.0, 0.2, 0.45, 0.9, 1.1)
N_TASTES = 20
_USERS_AT_ONCE = 2048


def interest(ratings: np.ndarray, scale: Scale) -> np.ndarray:
    """Return how strongly each rating says "more like this": the lowest says nothing."""
    return np.interp(ratings, np.linspace(scale.low, scale.high, 5), INTEREST).astype(np.float32)


def fit_affinities(interests: sparse.csr_array, penalty: float, taste_weight: float) -> np.ndarray:
    """Return W, films by films, such that a user's row of interests times W scores each film.

    W adds a ridge regression of each film on all the others, which has a closed form, to a
    projection on a few broad tastes.
    """
    n_users, n_films = interests.shape
    sizes = np.maximum(np.diff(interests.indptr), 1) ** -0.5  # heavy users count less per rating
    roots = np.sqrt(sizes / sizes.mean(), dtype=np.float32)[:, None]
    gram = np.zeros((n_films, n_films), np.float32, order="F")
    for part in track(blocks(n_users, _USERS_AT_ONCE), "Comparing films"):
        block = interests[part].toarray() * roots[part]
        gram = linalg.blas.ssyrk(1, block.T, 1, gram, overwrite_c=True)
    gram += np.triu(gram, 1).T

    damped = (np.bincount(interests.indices, minlength=n_films) + 5).astype(np.float32) ** -0.25
    rank = min(N_TASTES, n_films // 4 + 1)
    tastes = randomized_svd(gram * damped * damped[:, None], rank, random_state=0)[0]

    gram[np.diag_indices(n_films)] += penalty
    inverse = linalg.inv(gram, overwrite_a=True, check_finite=False)
    weights = (taste_weight * tastes * damped[:, None]) @ (tastes.T / damped)
    weights -= inverse / inverse.diagonal()
    np.fill_diagonal(weights, 0)
    return weights
