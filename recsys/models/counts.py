"""What ERPM and CRLRM share: tables of how often each rating value was given."""

from typing import Any, Self

import numpy as np
import pandas as pd

from recsys.data.scale import Scale
from recsys.errors import check_number
from recsys.models.base import DistributionModel, Pairs, padded, training_data
from recsys.threads import blocks


def tally(codes: np.ndarray, positions: np.ndarray, rows: int, values: int) -> np.ndarray:
    """Count the ratings of each value (columns) for each code (rows)."""
    counts = np.zeros(rows * values, np.int64)
    for part in blocks(len(codes), 262_144):
        np.add.at(counts, codes[part] * np.int64(values) + positions[part], 1)
    return counts.reshape(rows, values)


def smooth(counts: np.ndarray, broader: np.ndarray | float, smoothing: float) -> np.ndarray:
    """Turn rows of counts into probabilities, after adding `smoothing` imaginary ratings.

    Those are spread like `broader`, which an empty row returns even with no smoothing.
    """
    totals = counts.sum(axis=-1, keepdims=True)
    added = np.where(totals > 0, smoothing, 1)
    return (counts + added * broader) / (totals + added)


def normalise(product: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Scale rows to sum to 1. A row of zeros becomes the average of the two distributions."""
    totals = np.einsum("nr->n", product)
    empty = totals == 0
    if empty.any():
        product[empty], totals[empty] = first[empty] + second[empty], 2
    return product / totals[:, None]


class CountModel(DistributionModel):
    """A model whose fit is a set of counts, to which more ratings can be added."""

    smoothing: float
    counts_: dict[str, np.ndarray]
    prior_: np.ndarray

    def partial_fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Add ratings, new users and films included. The result equals a fit on all the rows."""
        if not hasattr(self, "counts_"):
            return self.fit(X, y)
        self._check_settings()
        table, ratings = training_data(X, y)
        old_counts, old_values = self.counts_, self.classes_
        scale = Scale.learn(np.append(old_values[self.prior_ > 0], ratings), self.scale)
        columns = scale.position(old_values)
        all_users, users = self.users_.extend(table["user"])
        all_items, items = self.items_.extend(table["item"])

        # Nothing has changed before this line, so refused ratings leave the model as it was.
        self.scale_, self.users_, self.items_ = scale, all_users, all_items
        self.counts_ = self._count(Pairs(users, items, table), scale.position(ratings))
        for name, counts in old_counts.items():
            same = len(columns) == len(scale.values)
            self.counts_[name][: len(counts), ..., slice(None) if same else columns] += counts
        self._derive()
        return self

    def _check_settings(self) -> None:
        super()._check_settings()
        check_number("smoothing", self.smoothing)

    def _fit(self, pairs: Pairs, ratings: np.ndarray) -> None:
        self.counts_ = self._count(pairs, self.scale_.position(ratings))
        self._derive()

    def _count(self, pairs: Pairs, positions: np.ndarray) -> dict[str, np.ndarray]:
        """Return tables whose first axis is the user or film and whose last is the value."""
        values = len(self.classes_)
        return {
            "user": tally(pairs.users, positions, len(self.users_), values),
            "item": tally(pairs.items, positions, len(self.items_), values),
        }

    def _derive(self) -> None:
        totals = self.counts_["item"].sum(axis=0)
        self.prior_ = totals / totals.sum()
        self.mean_ = float(self.prior_ @ self.classes_)
        self.user_distributions_, self.item_distributions_ = (
            smooth(padded(self.counts_[side]), self.prior_, self.smoothing)
            for side in ("user", "item")
        )

    def _prior_to(self, power: float) -> np.ndarray:
        """P(r) to a power that may be negative; a value never given stays impossible."""
        return np.power(self.prior_, power, where=self.prior_ > 0, out=np.zeros_like(self.prior_))
