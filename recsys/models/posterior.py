"""Run the sampler, and keep what predictions need of it."""

import copy
from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np

from recsys.console import track
from recsys.models import sampler
from recsys.models.features import Features
from recsys.models.rows import Rows, pair_scores, solve_rows
from recsys.models.sampler import Estimate
from recsys.threads import in_threads, one_blas_thread

CHAINS = 2
STAGES = 6  # of each chain: the first is discarded, and each other one is kept as its average
UNCERTAINTY = 1.5  # how much a row with few ratings adds to the variance of its predictions

Stage = tuple[Estimate, Estimate]


class Posterior:
    """The sampler's averages. Each table has a row for every code and a last one for `UNSEEN`.

    `facts` has a row for each film in `by_item`, then one for each film that nobody rated.
    """

    def __init__(
        self,
        by_user: Rows,
        by_item: Rows,
        facts: np.ndarray,
        *,
        n_factors: int,
        n_sweeps: int,
        n_patterns: int,
        vary_noise: bool,
        seed: int,
    ) -> None:
        rated, unrated = np.split(facts, [len(by_item.sizes)])
        with one_blas_thread():
            sides = (by_user, by_item, None), (by_item, by_user, rated)
            of_users, of_items = in_threads(lambda side: Features(*side, n_patterns, seed), sides)
            features = of_users.of(by_user), of_items.of(by_item, rated)
            chains = [
                sampler.sample(
                    sampler.Side(by_user, features[0], n_factors + 1, rng),
                    sampler.Side(by_item, features[1], n_factors + 1, rng),
                    vary_noise,
                )
                for rng in np.random.default_rng(seed).spawn(CHAINS)
            ]
            stages: list[Stage] = []
            for length in track(np.diff(np.arange(STAGES + 1) * n_sweeps // STAGES), "Sampling"):
                stages += in_threads(partial(_average, length), chains)

        stranger = of_users.of(_no_ratings(1))
        unwatched = of_items.of(_no_ratings(len(unrated)), unrated)
        users = [_with_unrated(stage[0], stranger) for stage in stages[CHAINS:]]
        items = [_with_unrated(stage[1], unwatched) for stage in stages[CHAINS:]]
        self.user_rows = _side_by_side([estimate.rows for estimate in users])
        self.item_rows = _side_by_side([estimate.rows for estimate in items])
        self.user_noise, self.item_noise = _noise(users, by_user), _noise(items, by_item)
        self.user_features, self.item_stages = of_users, items
        self.user_priors = [(u.coefficients, u.precisions, u.reliability[-1]) for u in users]

    def scores(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Return the posterior mean of each pair's standardised rating."""
        return pair_scores(users, items, self.user_rows, self.item_rows)

    def noise(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Return the standard deviation of each pair's standardised rating."""
        return np.sqrt(self.user_noise[users] * self.item_noise[items], dtype=float)

    def residuals(self, by_user: Rows, first_user: int) -> Rows:
        """Return what the scores leave of these ratings."""
        scores = self.scores(by_user.owners + np.int32(first_user), by_user.others)
        return by_user._replace(values=by_user.values - scores)

    def with_users(self, by_user: Rows) -> "Posterior":
        """Return a copy with more users, each solved against every stage's films."""
        features, count = self.user_features.of(by_user), len(by_user.sizes)
        solved = []
        for (coefficients, precisions, reliability), items in zip(
            self.user_priors, self.item_stages, strict=True
        ):
            prior = features @ coefficients, np.tile(precisions, (count, 1))
            weights = items.reliability, np.full(count, reliability)
            solved.append(solve_rows(*by_user, items.rows, *weights, *prior, 0 * prior[0])[0])
        noise = self.user_noise[-1] * _doubt(by_user.sizes) / _doubt(0)
        extended = copy.copy(self)
        rows = self.user_rows[:-1], _side_by_side(solved), self.user_rows[-1:]
        extended.user_rows = np.vstack(rows)
        extended.user_noise = np.insert(self.user_noise, -1, noise)
        return extended


def _average(length: int, chain: Iterator[Stage]) -> Stage:
    """Average the next `length` sweeps."""
    totals = [[np.array(part) for part in side] for side in next(chain)]
    for sweep in islice(chain, length - 1):
        for side, estimate in zip(totals, sweep, strict=True):
            for total, part in zip(side, estimate, strict=True):
                total += part
    users, items = (Estimate(*(total / int(length) for total in side)) for side in totals)
    return users, items


def _no_ratings(count: int) -> Rows:
    return Rows(np.zeros(count + 1, np.int32), np.zeros(0, np.int32), np.zeros(0, np.float32))


def _with_unrated(estimate: Estimate, features: np.ndarray) -> Estimate:
    """Append rows that have no ratings, and so stay at their prior."""
    typical = np.full(len(features), np.median(estimate.reliability))
    return estimate._replace(
        rows=np.vstack([estimate.rows, features @ estimate.coefficients]),
        reliability=np.append(estimate.reliability, typical),
    )


def _side_by_side(stages: list[np.ndarray]) -> np.ndarray:
    """Join rows so that one dot product gives the average of the stages' scores.

    Factors drift and rotate along a chain, so only nearby sweeps can be averaged directly.
    """
    biases = np.mean([rows[:, :1] for rows in stages], axis=0)
    return np.hstack([biases, *(rows[:, 1:] / len(stages) ** 0.5 for rows in stages)])


def _doubt(sizes: np.ndarray | int) -> np.ndarray:
    return 1 + UNCERTAINTY / np.sqrt(sizes + 4)


def _noise(stages: list[Estimate], ratings: Rows) -> np.ndarray:
    reliability = np.mean([estimate.reliability for estimate in stages], axis=0)
    return _doubt(np.pad(ratings.sizes, (0, len(reliability) - len(ratings.sizes)))) / reliability
