"""The Gibbs sampler of `BayesianMF`: draw each unknown in turn, given all the others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recsys.models.rows import Rows, pair_scores, solve_rows

SETTLING_SWEEPS = 4  # the factors take shape before their priors start to adapt
OVERSHOOT = 0.7
NOISE_PRIOR = 15.0  # imaginary ratings that hold each row's noise near the typical level
SPREAD_PRIOR = 0.05
COEFFICIENT_PRIOR = 1e-4


class Estimate(NamedTuple):
    """What one sweep, or an average of sweeps, says about the users or about the films."""

    rows: np.ndarray  # a bias, then the factors
    coefficients: np.ndarray  # features @ coefficients is a row's prior mean
    precisions: np.ndarray  # of each column about its prior mean
    reliability: np.ndarray  # a rating's noise precision is its user's times its film's


class Side:
    """The unknowns of the users, or of the films. `features` must have orthogonal columns."""

    def __init__(self, ratings: Rows, features: np.ndarray, width: int, rng: np.random.Generator):
        self.ratings, self.features, self.rng = ratings, features, rng
        self.feature_sizes = np.square(features).sum(axis=0)[:, None]
        self.draws = self.means = 0.1 * self._normal(len(features), width)
        self.coefficients = np.zeros((features.shape[1], width), np.float32)
        self.precisions = np.full(width, 10, np.float32)
        self.ridge = np.full(width, 100, np.float32)
        self.reliability = np.ones(len(features), np.float32)

    def _normal(self, *shape: int) -> np.ndarray:
        return self.rng.standard_normal(shape, dtype=np.float32)

    def _precision(self, count: object, squares: np.ndarray) -> np.ndarray:
        """Draw the precision of `count` normal values whose squares add up to `squares`."""
        return (self.rng.chisquare(count, squares.shape) / squares).astype(np.float32)  # type: ignore

    def draw_prior(self, adapt: bool) -> np.ndarray:
        """Regress the rows on their features, and return each row's prior mean."""
        precision = self.precisions * self.feature_sizes + self.ridge
        mean = self.precisions * (self.features.T @ self.draws) / precision
        self.coefficients = mean + self._normal(*mean.shape) / np.sqrt(precision)
        prior_means = self.features @ self.coefficients
        if adapt:
            misses = np.square(self.draws - prior_means).sum(axis=0)
            self.precisions = self._precision(2 + len(self.draws), 2 * SPREAD_PRIOR + misses)
            sizes = np.square(self.coefficients).sum(axis=0)
            self.ridge = self._precision(2 + len(mean), 2 * COEFFICIENT_PRIOR + sizes)
        return prior_means

    def draw_rows(self, other: "Side", noise_precision: float, adapt: bool) -> None:
        """Solve each row's ridge regression, as ALS does, and add the noise that remains."""
        prior = self.draw_prior(adapt), np.tile(self.precisions, (len(self.draws), 1))
        weights = other.reliability, self.reliability * noise_precision
        noise = self._normal(*self.draws.shape)
        self.means, fresh = solve_rows(*self.ratings, other.draws, *weights, *prior, noise)
        # Landing on the far side of the mean keeps the distribution and explores it sooner.
        away = (1 - OVERSHOOT**2) ** 0.5 * (fresh - self.means)
        self.draws = self.means + away - OVERSHOOT * (self.draws - self.means) if adapt else fresh

    def draw_reliability(self, squared_errors: np.ndarray) -> None:
        """Rows whose ratings are predicted well get more say."""
        count = NOISE_PRIOR + self.ratings.sizes
        self.reliability = self._precision(count, NOISE_PRIOR + squared_errors)

    def estimate(self, noise_precision: float = 1) -> Estimate:
        """Conditional means are steadier than draws, and have the same average."""
        reliability = self.reliability * noise_precision
        return Estimate(self.means, self.coefficients, self.precisions, reliability)


def sample(users: Side, films: Side, vary_noise: bool) -> Iterator[tuple[Estimate, Estimate]]:
    """Yield the users' and the films' estimates after each sweep, for ever."""
    ratings, raters = users.ratings, users.ratings.owners
    squares = ratings.matrix(np.empty_like(ratings.values), len(films.draws))
    noise_precision, sweep = 1.5, 0
    while True:
        adapt = sweep >= SETTLING_SWEEPS
        films.draw_rows(users, noise_precision, adapt)
        users.draw_rows(films, noise_precision, adapt)

        scores = pair_scores(raters, ratings.others, users.draws, films.draws)
        np.square(ratings.values - scores, out=squares.data)
        by_user = squares @ films.reliability
        total = float(by_user @ users.reliability)
        noise_precision = users.rng.chisquare(2 + len(scores)) / (2 + total)
        if adapt and vary_noise:
            users.draw_reliability(noise_precision * by_user)
            films.draw_reliability(noise_precision * (squares.T @ users.reliability))
        yield users.estimate(noise_precision), films.estimate()
        sweep += 1
