"""Results on MovieLens 100K: those of a separate NumPy script, and the bars for the new models."""

import numpy as np
import pytest

import recsys


@pytest.mark.parametrize(
    "name, settings, rmse, mae",
    [
        ("GlobalMean", {}, 1.125578, 0.944726),
        ("BiasBaseline", {}, 0.967141, 0.758495),
        ("ERPM", {}, 0.987499, 0.772560),
        ("ERPM", {"divide_prior": True}, 0.962225, 0.758228),
        ("CRLRM", {}, 0.981081, 0.764757),
        ("CRLRM", {"use_regression": False}, 0.981023, 0.764712),
        ("CRLRM", {"divide_prior": True}, 0.956622, 0.750230),
    ],
)
def test_replicated_errors(name, settings, rmse, mae, movielens):
    model = getattr(recsys, name)(
        **settings, **{"movies": movielens.movies} if name == "CRLRM" else {}
    )
    result = recsys.compare({name: model}, movielens).loc[name]
    assert (result["rmse"], result["mae"]) == pytest.approx((rmse, mae), abs=1e-6)


def test_the_new_models_clear_their_bars(movielens):
    models = {
        "calibrated": recsys.CalibratedCRLRM(movielens.movies),
        "knn": recsys.ItemKNN(),
        "als": recsys.BiasedMF(),
        "timed": recsys.BayesianMF(movielens.movies, use_time=True),
    }
    results = recsys.compare(models, movielens)
    np.testing.assert_array_less(results["rmse"], [0.935, 0.910, 0.9218, 0.862])
    np.testing.assert_array_less(results.loc["timed", ["median_mae", "log_loss"]], [0.635, 1.20])


def test_lists_beat_popularity_on_half_stars_and_last_ratings(movielens, latest_small):
    rankers = {order: recsys.Recommender(rank_by=order) for order in ("popularity", "taste")}
    for data, split in (movielens, "last"), (latest_small, "u1"):
        assert recsys.compare_rankings(rankers, data, split).loc["taste", "ndcg_low"] > 0
