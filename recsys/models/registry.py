"""The models by their names on the command line."""

from typing import Any

import recsys
from recsys.errors import InputError

MODELS = {
    "mean": "GlobalMean",
    "baseline": "BiasBaseline",
    "erpm": "ERPM",
    "crlrm": "CRLRM",
    "calibrated": "CalibratedCRLRM",
    "knn": "ItemKNN",
    "als": "BiasedMF",
    "bayesian": "BayesianMF",
}


def make_model(name: str) -> Any:
    """Return the named model, with its default settings."""
    if name.lower() not in MODELS:
        raise InputError(f"There is no model '{name}'; choose from {', '.join(MODELS)}.")
    return getattr(recsys, MODELS[name.lower()])()
