"""Predict movie ratings, compare models fairly and recommend films."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `recsys --help` does not wait for pandas or numba.
_HOMES = {
    "BayesianMF": "models.bayesian",
    "BiasBaseline": "models.baseline",
    "BiasedMF": "models.als",
    "CRLRM": "models.crlrm",
    "CalibratedCRLRM": "models.calibrated",
    "Dataset": "data.dataset",
    "ERPM": "models.erpm",
    "GlobalMean": "models.baseline",
    "InputError": "errors",
    "ItemKNN": "models.knn",
    "Recommender": "recommend",
    "Scale": "data.scale",
    "compare": "evaluation.compare",
    "compare_rankings": "evaluation.ranking",
    "load": "data.load",
    "load_movielens": "data.movielens",
    "load_toy": "data.toy",
    "log_loss": "evaluation.metrics",
    "mae": "evaluation.metrics",
    "match_films": "data.matching",
    "make_folds": "evaluation.splits",
    "read_ratings": "data.files",
    "rmse": "evaluation.metrics",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'recsys' has no attribute {name!r}")
    return getattr(import_module(f"recsys.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
