"""Item-based collaborative filtering."""

import numpy as np

from recsys.data.scale import ScaleLike
from recsys.errors import check_number
from recsys.models import neighbours
from recsys.models.base import Pairs, RatingModel, padded
from recsys.models.rows import Rows


class ItemKNN(RatingModel):
    r"""Corrects a damped baseline with the user's residuals :math:`e` on similar films.

    .. math::

        \hat r_{um} = \mu + b_u + b_m + \frac{\sum_j s_{mj} \, e_{uj}}{w_0 + \sum_j s_{mj}}

    .. math::

        s_{mj} = \rho_{mj} \, \frac{n_{mj}}{n_{mj} + h}
        \left( \frac{n_{mj}}{\sqrt{(N_m + 3)(N_j + 3)}} \right)^{g}

    :math:`\rho_{mj}` correlates two films' residuals over the :math:`n_{mj}` users who rated both.
    Only positive similarities count. An unseen user or film gets the baseline.

    Args:
        n_neighbours: the most films that enter the sum.
        shrinkage: :math:`h`, which discounts correlations that rest on few users.
        overlap_power: :math:`g`, which favours films that share an audience.
        prior_weight: :math:`w_0`, the weight of a correction of zero.
        damping: the baseline's, as in `BiasBaseline`.
        n_stored: the neighbours kept for each film; memory is this times the catalogue.
        scale: as for `GlobalMean`.
    """

    def __init__(
        self,
        n_neighbours: int = 30,
        shrinkage: float = neighbours.SHRINKAGE,
        overlap_power: float = neighbours.OVERLAP_POWER,
        prior_weight: float = 0.02,
        damping: float = neighbours.DAMPING,
        n_stored: int = 300,
        scale: ScaleLike = None,
    ) -> None:
        self.n_neighbours = n_neighbours
        self.shrinkage = shrinkage
        self.overlap_power = overlap_power
        self.prior_weight = prior_weight
        self.damping = damping
        self.n_stored = n_stored
        self.scale = scale

    def _check_settings(self) -> None:
        for name in "n_neighbours", "n_stored":
            check_number(name, getattr(self, name), low=1, whole=True)
        for name in "shrinkage", "prior_weight", "damping":
            check_number(name, getattr(self, name))
        check_number("overlap_power", self.overlap_power, high=4)

    def _fit(self, pairs: Pairs, ratings: np.ndarray) -> None:
        *biases, residuals = neighbours.baseline_residuals(
            pairs, ratings - self.mean_, self.damping
        )
        self.user_biases_, self.item_biases_ = map(padded, biases)
        self.history_ = Rows.group(pairs.users, pairs.items, residuals, len(self.users_))
        by_item = Rows.group(pairs.items, pairs.users, residuals, len(self.items_))
        keep = max(self.n_stored, self.n_neighbours)
        self.neighbours_ = neighbours.find_neighbours(
            self.history_, by_item, keep, self.shrinkage, self.overlap_power
        )

    def _predict(self, pairs: Pairs) -> np.ndarray:
        users, items = pairs.users, pairs.items
        correction = neighbours.neighbour_average(
            users,
            items,
            self.history_,
            self.neighbours_,
            self.n_neighbours,
            float(self.prior_weight),
        )
        return self.mean_ + self.user_biases_[users] + self.item_biases_[items] + correction
