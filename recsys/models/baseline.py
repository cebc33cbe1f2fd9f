"""The raw average, and the average plus a bias for each user and film."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from recsys.data.scale import ScaleLike
from recsys.errors import check_number
from recsys.models.base import Pairs, RatingModel, padded
from recsys.threads import blocks, in_threads, one_blas_thread


class GlobalMean(RatingModel):
    r"""Predicts the training mean :math:`\mu` for everyone and every film.

    Args:
        scale: `(low, high)` or `(low, high, step)`; learnt from the ratings by default.
    """

    def __init__(self, scale: ScaleLike = None) -> None:
        self.scale = scale

    def _fit(self, pairs: Pairs, ratings: np.ndarray) -> None:
        """The base class has already taken the mean."""

    def _predict(self, pairs: Pairs) -> np.ndarray:
        return np.full(len(pairs), self.mean_)


class BiasBaseline(RatingModel):
    r"""Predicts :math:`\mu + b_u + b_m`. An unseen user or film has a bias of 0.

    With no damping, each bias is that user's or film's mean minus :math:`\mu`, as in the write-up.
    With damping :math:`\lambda > 0`, the biases jointly minimise

    .. math:: \sum (r_{um} - \mu - b_u - b_m)^2 + \lambda \big(\sum b_u^2 + \sum b_m^2\big).

    Args:
        damping: :math:`\lambda`, in ratings: a bias built on that many is about halved.
        scale: as for `GlobalMean`.
    """

    def __init__(self, damping: float = 0, scale: ScaleLike = None) -> None:
        self.damping = damping
        self.scale = scale

    def _check_settings(self) -> None:
        check_number("damping", self.damping)

    def _fit(self, pairs: Pairs, ratings: np.ndarray) -> None:
        user_biases, item_biases = fit_biases(pairs, ratings, self.mean_, self.damping)
        self.user_biases_, self.item_biases_ = padded(user_biases), padded(item_biases)

    def _predict(self, pairs: Pairs) -> np.ndarray:
        return self.mean_ + self.user_biases_[pairs.users] + self.item_biases_[pairs.items]


def fit_biases(
    pairs: Pairs, ratings: np.ndarray, mean: float, damping: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the user and film biases."""

    def add_up(codes: np.ndarray) -> np.ndarray:
        totals = np.zeros((2, codes.max() + 1))
        for part in blocks(len(codes), 1_000_000):
            some, size = codes[part].astype(np.intp), totals.shape[1]
            totals += np.bincount(some, ratings[part] - mean, size), np.bincount(some, None, size)
        return totals

    sides = pairs.users, pairs.items
    of_users, of_items = in_threads(add_up, sides)
    sums, counts = np.hstack([of_users, of_items])
    weights = counts + damping
    n_users = of_users.shape[1]
    biases = sums / weights
    if damping > 0:
        rated = sparse.coo_array((np.ones(len(pairs)), sides))

        def normal_equations(b: np.ndarray) -> np.ndarray:
            return weights * b + np.hstack([rated @ b[n_users:], rated.T @ b[:n_users]])

        system = LinearOperator((len(sums), len(sums)), normal_equations, dtype=float)
        with one_blas_thread():
            biases, _ = cg(system, sums, rtol=1e-9, M=sparse.diags_array(1 / weights))
    return biases[:n_users], biases[n_users:]
