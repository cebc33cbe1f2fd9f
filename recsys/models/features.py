"""Describe users and films by who rated what, for the priors of `BayesianMF`."""

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from recsys.models.rows import Rows

_FACT_SCALE = 4.0  # a plain fact may matter this many times as much as a typical pattern


class Features:
    """Learns orthogonal features from training rows, and gives them for any other row.

    They span a constant, the log of the row's count, any `facts` about it, and the leading
    singular vectors of the 0/1 matrix. With no `n_patterns` only the constant is left.
    """

    def __init__(
        self, rows: Rows, other: Rows, facts: np.ndarray | None, n_patterns: int, seed: int
    ) -> None:
        self.column_weights = np.maximum(other.sizes, 1, dtype=np.float32) ** -0.25
        self.size_range = rows.sizes.min(), rows.sizes.max()
        self.patterns = np.zeros((len(other.sizes), 0), np.float32)
        if n_patterns:
            matrix = self._matrix(rows)
            rank = min(n_patterns, *matrix.shape)
            _, strengths, patterns = randomized_svd(matrix, rank, n_iter=2, random_state=seed)
            typical = max(
                strengths[min(5, rank - 1)], 0.1 * strengths[0]
            )  # a full sheet has only one
            self.patterns = patterns.T * (len(rows.sizes) ** 0.5 / typical)
        raw = self._raw(rows, facts)
        self.centre = raw.mean(axis=0)
        self.centre[0] = 0
        raw = (raw - self.centre).astype(float)
        self.rotation = np.linalg.eigh(raw.T @ raw)[1].astype(np.float32)
        rotated = raw @ self.rotation
        self.limits = rotated.min(axis=0).astype(np.float32), rotated.max(axis=0).astype(np.float32)

    def _matrix(self, rows: Rows) -> sparse.csr_array:
        known = rows.others < len(self.column_weights)  # a newcomer may rate an unwatched film
        rows = rows._replace(others=rows.others * known)
        weights = np.repeat(np.maximum(rows.sizes, 1, dtype=np.float32) ** -0.5, rows.sizes)
        weights *= known * self.column_weights[rows.others]
        return rows.matrix(weights, len(self.column_weights))

    def _raw(self, rows: Rows, facts: np.ndarray | None) -> np.ndarray:
        columns = [np.full(len(rows.sizes), 3.0)]
        if self.patterns.size:
            activity = np.log1p(rows.sizes.clip(*self.size_range))
            plain = activity if facts is None else np.column_stack([activity, facts])
            columns += [_FACT_SCALE * plain, self._matrix(rows) @ self.patterns]
        return np.column_stack(columns).astype(np.float32)

    def of(self, rows: Rows, facts: np.ndarray | None = None) -> np.ndarray:
        """Return a row of features for each of `rows`, held within what training showed."""
        return ((self._raw(rows, facts) - self.centre) @ self.rotation).clip(*self.limits)
