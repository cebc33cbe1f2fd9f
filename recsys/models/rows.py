"""The ridge regression for one user or film at a time, shared by ALS and the Gibbs sampler."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse

MAX_FACTORS = 500
_LANES = 32
_BATCH = 256  # ratings multiplied at once: they stay in cache, and BLAS stays on one thread


class Rows(NamedTuple):
    """Ratings grouped by user or by film. Row i owns entries `starts[i]` to `starts[i + 1]`."""

    starts: np.ndarray
    others: np.ndarray  # the code on the other side of each entry
    values: np.ndarray

    @classmethod
    def group(cls, codes: np.ndarray, others: np.ndarray, values: np.ndarray, count: int) -> "Rows":
        """Group by `codes`, into `count` rows."""
        order, starts = group_order(codes, count)
        return cls(starts, others[order], values.astype(np.float32)[order])

    @property
    def sizes(self) -> np.ndarray:
        """The number of ratings in each row."""
        return np.diff(self.starts)

    @property
    def owners(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)

    def matrix(self, values: np.ndarray, width: int) -> sparse.csr_array:
        """Return a sparse matrix with `values` in this pattern."""
        return sparse.csr_array((values, self.others, self.starts), (len(self.sizes), width))

    def followed_by(self, more: "Rows") -> "Rows":
        """Return these rows and then `more`."""
        return Rows(*map(np.append, self, (more.starts[1:] + self.starts[-1], *more[1:])))


def group_order(codes: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the stable order that sorts `codes`, and where each code starts in it."""
    places = np.arange(len(codes), dtype=np.int32)
    # Building a sparse matrix is a counting sort, several times quicker than argsort.
    sorter = sparse.csr_array((np.ones(len(codes), bool), (codes, places)), (count, len(codes)))
    return sorter.indices, sorter.indptr.astype(np.int32)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def solve_rows(
    starts: np.ndarray,
    others: np.ndarray,
    targets: np.ndarray,
    partners: np.ndarray,
    partner_weights: np.ndarray,
    row_weights: np.ndarray,
    prior_means: np.ndarray,
    prior_precisions: np.ndarray,
    noise: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Regress each row's targets on its partners' factors; return the means and a draw.

    A partner is (bias, factors...): its bias comes off the target, and a 1 takes its place as
    the intercept. With X those inputs, W the row's weight times its partners' and L the prior
    precisions, the posterior has precision A = L + X'WX and mean A^-1 (L prior_mean + X'W target).
    Standard normal `noise` turns the mean into a draw.
    """
    count, width = prior_means.shape
    means, draws = np.empty_like(prior_means), np.empty_like(prior_means)
    batch = np.empty((_BATCH, width), np.float32)
    targets_here = np.empty(_BATCH, np.float32)
    product, moment = np.empty((width, width), np.float32), np.empty(width, np.float32)
    a = np.empty((width, width, _LANES), np.float32)
    b, c = np.empty((width, _LANES), np.float32), np.empty((width, _LANES), np.float32)
    for first_row in range(0, count, _LANES):
        lanes = min(_LANES, count - first_row)
        a[:] = 0
        for lane in range(_LANES):
            row = first_row + min(lane, lanes - 1)
            for i in range(width):
                a[i, i, lane] = prior_precisions[row, i]
                b[i, lane] = prior_precisions[row, i] * prior_means[row, i]
                c[i, lane] = noise[row, i]
            for first in range(starts[row], starts[row + 1] if lane < lanes else 0, _BATCH):
                size = min(_BATCH, starts[row + 1] - first)
                for n in range(size):
                    entry = np.uint32(first + n)
                    partner = np.uint32(others[entry])
                    root = np.sqrt(row_weights[row] * partner_weights[partner])
                    targets_here[n] = root * (targets[entry] - partners[partner, 0])
                    for i in range(width):
                        batch[n, i] = root * partners[partner, i]
                    batch[n, 0] = root
                np.dot(batch[:size].T, batch[:size], product)
                np.dot(targets_here[:size], batch[:size], moment)
                for i in range(width):
                    b[i, lane] += moment[i]
                    for j in range(i + 1):
                        a[i, j, lane] += product[i, j]
        _solve_lanes(a, b, c)
        for lane in range(lanes):
            for i in range(width):
                means[first_row + lane, i], draws[first_row + lane, i] = b[i, lane], c[i, lane]
    return means, draws


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _solve_lanes(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> None:
    """With A = R R' by Cholesky, turn b into A^-1 b and c into A^-1 b + R'^-1 c.

    The last axis holds separate systems, so the processor works on several at once.
    """
    width = len(b)
    total, inverse = np.empty(_LANES, np.float32), np.empty_like(b)
    for j in range(width):
        for i in range(j, width):
            for lane in range(_LANES):
                total[lane] = a[i, j, lane]
            for k in range(j):
                for lane in range(_LANES):
                    total[lane] -= a[i, k, lane] * a[j, k, lane]
            if i == j:
                for lane in range(_LANES):  # the floor guards against rounding
                    inverse[j, lane] = 1 / np.sqrt(max(total[lane], 1e-6 * a[j, j, lane]))
            for lane in range(_LANES):
                a[i, j, lane] = total[lane] * inverse[j, lane]
    for i in range(width):
        for k in range(i):
            for lane in range(_LANES):
                b[i, lane] -= a[i, k, lane] * b[k, lane]
        for lane in range(_LANES):
            b[i, lane] *= inverse[i, lane]
            c[i, lane] += b[i, lane]
    for x in b, c:
        for i in range(width - 1, -1, -1):
            for k in range(i + 1, width):
                for lane in range(_LANES):
                    x[i, lane] -= a[k, i, lane] * x[k, lane]
            for lane in range(_LANES):
                x[i, lane] *= inverse[i, lane]


@njit(cache=True, nogil=True, fastmath=True)
def pair_scores(
    users: np.ndarray, items: np.ndarray, user_rows: np.ndarray, item_rows: np.ndarray
) -> np.ndarray:
    """Return both biases plus the factors' dot product for each pair."""
    scores = np.empty(len(users), np.float32)
    for n in range(len(users)):
        user, item = user_rows[users[n]], item_rows[items[n]]
        total = user[0] + item[0] - user[0] * item[0]
        for k in range(len(user)):
            total += user[k] * item[k]
        scores[n] = total
    return scores
