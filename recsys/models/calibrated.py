"""CRLRM's counts, combined by a regression that is fitted to ratings."""

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.optimize import minimize

from recsys.data.scale import ScaleLike
from recsys.errors import check_number
from recsys.models.base import DistributionModel, Pairs, padded
from recsys.models.counts import smooth
from recsys.models.crlrm import CRLRM
from recsys.models.genres import genre_totals
from recsys.threads import one_blas_thread

SOURCES = ["film", "user", "user in genres"]
_MOST_CELLS = 1_000_000  # ratings times values; a few dozen coefficients need no more
_PENALTY = 5.0


class CalibratedCRLRM(DistributionModel):
    r"""Learns from ratings how much to trust each of CRLRM's distributions.

    .. math::

        P(r \mid u, m) \propto P(r) \, L_m^{\alpha} \, L_u^{\beta} \, L_g^{\gamma} \,
        \exp(v_r \cdot z)

    Each :math:`L` is a distribution divided by :math:`P(r)`: the film's, the user's, and the mean
    of the user's in the film's genres.

    This is a multinomial logistic regression. :math:`z` holds a constant, the three distributions'
    means, the log counts, and the company that each keeps: how good the user's other films are,
    overall and in these genres, and how generous the film's other raters. While the regression is
    fitted, each rating is taken out of its own counts. Unseen ids are treated as in `CRLRM`.

    Args:
        movies: a film table, indexed by item, with a `genres` column.
        smoothing: as in `CRLRM`, but above zero.
        use_company: set to False to leave the company terms out of :math:`z`.
        scale: as for `GlobalMean`.
    """

    def __init__(
        self,
        movies: pd.DataFrame | None = None,
        smoothing: float = 5,
        use_company: bool = True,
        scale: ScaleLike = None,
    ) -> None:
        self.movies = movies
        self.smoothing = smoothing
        self.use_company = use_company
        self.scale = scale

    def _check_settings(self) -> None:
        super()._check_settings()
        check_number("smoothing", self.smoothing, low=0.001)

    def _fit(self, pairs: Pairs, ratings: np.ndarray) -> None:
        crlrm = CRLRM(self.movies, self.smoothing, use_regression=False, scale=self.scale_)
        self.crlrm_ = crlrm.fit(pairs.table, ratings)  # numbers the ids just as this model has
        self.items_ = crlrm.items_
        self.prior_ = smooth(crlrm.counts_["item"].sum(axis=0), 1 / len(self.classes_), 1)
        self.user_counts_, self.item_counts_ = (padded(crlrm.counts_[s]) for s in ("user", "item"))
        self.steps_ = (self.classes_ - self.mean_) / (ratings.std() or 1)
        self._learn_company(pairs)

        most = _MOST_CELLS // len(self.classes_)
        rows = (
            np.random.default_rng(0).choice(len(pairs), most) if len(pairs) > most else slice(None)
        )
        own = np.eye(len(self.classes_))[self.scale_.position(ratings[rows])]
        logs, facts = self._inputs(pairs[rows], own)
        with one_blas_thread():
            exponents, self.coefficients_ = _regress(logs, facts, own, np.log(self.prior_))
        self.exponents_ = pd.Series(exponents, SOURCES)

    def _learn_company(self, pairs: Pairs) -> None:
        self.generosity_, self.quality_ = (
            (smooth(counts, self.prior_, self.smoothing) - self.prior_) @ self.steps_
            for counts in (self.user_counts_, self.item_counts_)
        )
        n_users, n_items = len(self.generosity_), len(self.quality_)
        self.films_seen_ = np.bincount(pairs.users, self.quality_[pairs.items], n_users)
        self.raters_met_ = np.bincount(pairs.items, self.generosity_[pairs.users], n_items)
        by_genre = self.crlrm_.flags_ * self.quality_[:, None]
        self.films_seen_by_genre_ = genre_totals(pairs.users, pairs.items, by_genre, n_users)
        self.genre_sizes_ = padded(self.crlrm_.genre_sizes_)

    def _inputs(self, pairs: Pairs, own: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Return the log ratios to P(r), and z, without the rating that `own` marks in each row."""
        users, items, out = pairs.users, pairs.items, int(own is not None)
        counts = [self.item_counts_[items], self.user_counts_[users]]
        if own is not None:
            counts = [table - own for table in counts]
        film, user = (smooth(table, self.prior_, self.smoothing) for table in counts)
        sources = np.stack([film, user, self.crlrm_.in_genres(pairs, user, own)])
        sizes = [table.sum(axis=1) for table in counts]
        facts = [np.ones(len(pairs)), *((sources - self.prior_) @ self.steps_)]
        facts += [np.log1p(size) / 4 - 1 for size in sizes]
        if self.use_company:
            seen = (self.films_seen_[users] - out * self.quality_[items]) / (
                sizes[1] + self.smoothing
            )
            met = (self.raters_met_[items] - out * self.generosity_[users]) / (
                sizes[0] + self.smoothing
            )
            weights = self.crlrm_.genre_weights_[items].tocoo()
            pair, genre = weights.coords
            cells = users[pair], genre
            totals = self.films_seen_by_genre_[cells] - out * self.quality_[items[pair]]
            means = (totals + self.smoothing * seen[pair]) / (
                self.genre_sizes_[cells] - out + self.smoothing
            )
            facts += [seen, met, np.bincount(pair, weights.data * (means - seen[pair]), len(pairs))]
        return np.log(sources / self.prior_), np.array(facts)

    def _predict_proba(self, pairs: Pairs) -> np.ndarray:
        logs, facts = self._inputs(pairs)
        scores = np.einsum("s,snr->rn", self.exponents_.to_numpy(), logs)
        scores += np.einsum("rk,kn->rn", self.coefficients_, facts)
        return _softmax(scores + np.log(self.prior_)[:, None]).T


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)


def _regress(
    logs: np.ndarray, facts: np.ndarray, own: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Maximise the likelihood, with a penalty that keeps a small sample near naive Bayes."""
    n_sources, n_ratings, n_values = logs.shape
    logs, own = logs.transpose(0, 2, 1).reshape(n_sources, -1), np.ascontiguousarray(own.T)
    start = np.append([1, 0.5, 0.5], np.zeros(n_values * len(facts)))
    # Searching along uncorrelated directions takes several times fewer steps.
    ridge = _PENALTY * n_values
    whiten = [
        np.linalg.inv(np.linalg.cholesky(x @ x.T + ridge * np.eye(len(x)))) for x in (logs, facts)
    ]
    basis = block_diag(whiten[0], *[whiten[1]] * n_values).T

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        step = basis @ point
        exponents, coefficients = np.split(start + step, [n_sources])
        scores = (exponents @ logs).reshape(own.shape) + coefficients.reshape(n_values, -1) @ facts
        chances = _softmax(scores + offsets[:, None])
        value = -np.log((chances * own).sum(axis=0) + 1e-300).sum() + _PENALTY * step @ step / 2
        misses = chances - own
        slope = np.append(logs @ misses.ravel(), misses @ facts.T) + _PENALTY * step
        return value, basis.T @ slope

    best = minimize(loss, 0 * start, jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x
    exponents, coefficients = np.split(start + basis @ best, [n_sources])
    return exponents, coefficients.reshape(n_values, -1)
