"""Matrix factorisation by alternating least squares."""

import numpy as np

from recsys.console import track
from recsys.data.scale import ScaleLike
from recsys.errors import check_number
from recsys.models.base import FoldInModel, Pairs, padded
from recsys.models.rows import MAX_FACTORS, Rows, pair_scores, solve_rows
from recsys.threads import blocks, in_threads

_BIAS_DAMPING = 4.0
_ROWS_AT_ONCE = 256


class BiasedMF(FoldInModel):
    r"""Predicts :math:`\mu + b_u + b_m + p_u \cdot q_m`. An unseen user or film is all zeros.

    Each sweep solves a ridge regression for every user, then for every film. A row with :math:`n`
    ratings has :math:`\lambda n^{1/4}` as the penalty on its factors. Ratings are divided by their
    standard deviation first, so one penalty suits every scale.

    Args:
        n_factors: the length of :math:`p_u` and :math:`q_m`.
        penalty: :math:`\lambda`.
        n_sweeps: how many times each side is solved.
        random_state: the seed of the starting factors.
        scale: as for `GlobalMean`.
    """

    def __init__(
        self,
        n_factors: int = 15,
        penalty: float = 3.5,
        n_sweeps: int = 10,
        random_state: int = 0,
        scale: ScaleLike = None,
    ) -> None:
        self.n_factors = n_factors
        self.penalty = penalty
        self.n_sweeps = n_sweeps
        self.random_state = random_state
        self.scale = scale

    def _check_settings(self) -> None:
        check_number("n_factors", self.n_factors, high=MAX_FACTORS, whole=True)
        check_number("penalty", self.penalty, low=0.001)
        check_number("n_sweeps", self.n_sweeps, low=1, whole=True)
        check_number("random_state", self.random_state, whole=True)

    def _fit(self, pairs: Pairs, ratings: np.ndarray) -> None:
        self.spread_ = float(ratings.std()) or 1.0
        targets = (ratings - self.mean_) / self.spread_
        by_user = Rows.group(pairs.users, pairs.items, targets, len(self.users_))
        by_item = Rows.group(pairs.items, pairs.users, targets, len(self.items_))
        shape = len(self.items_), self.n_factors + 1
        items = np.random.default_rng(self.random_state).normal(0, 0.1, shape).astype(np.float32)
        for _ in track(range(self.n_sweeps), "Alternating"):
            items = self._solve(by_item, self._solve(by_user, items))
        # Column 0 is the bias; the rest are the factors.
        self.user_rows_, self.item_rows_ = padded(self._solve(by_user, items)), padded(items)

    def _fold_in(self, pairs: Pairs, ratings: np.ndarray, count: int) -> None:
        by_user = Rows.group(pairs.users, pairs.items, (ratings - self.mean_) / self.spread_, count)
        new = self._solve(by_user, self.item_rows_)
        self.user_rows_ = np.concatenate([self.user_rows_[:-1], padded(new)])

    def _solve(self, rows: Rows, partners: np.ndarray) -> np.ndarray:
        zeros = np.zeros((len(rows.sizes), partners.shape[1]), np.float32)
        penalties = zeros.copy()
        penalties[:] = self.penalty * np.maximum(rows.sizes, 1)[:, None] ** 0.25
        penalties[:, 0] = _BIAS_DAMPING
        ones = np.ones(max(len(partners), _ROWS_AT_ONCE), np.float32)

        def solve(part: slice) -> np.ndarray:
            some = rows.starts[part.start : part.stop + 1], rows.others, rows.values
            prior = zeros[part], penalties[part]
            return solve_rows(*some, partners, ones, ones, *prior, zeros[part])[0]

        return np.concatenate(list(in_threads(solve, blocks(len(zeros), _ROWS_AT_ONCE))))

    def _predict(self, pairs: Pairs) -> np.ndarray:
        scores = pair_scores(pairs.users, pairs.items, self.user_rows_, self.item_rows_)
        return self.mean_ + self.spread_ * scores.astype(float)
