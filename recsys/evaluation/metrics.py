"""Errors of predicted ratings. Lower is better for all."""

from typing import Any

import numpy as np

from recsys.data.dataset import finite_ratings
from recsys.errors import InputError

LEAST_PROBABILITY = 1e-15  # a rating given no chance costs 34.5, not infinity


def _errors(actual: Any, predicted: Any) -> np.ndarray:
    actual = finite_ratings(actual)
    predicted = np.asarray(predicted, dtype=float)
    if predicted.ndim and predicted.shape != actual.shape:
        raise InputError(
            f"There are {len(actual):,} ratings but predictions of shape {predicted.shape}."
        )
    return actual - predicted


def mae(actual: Any, predicted: Any) -> float:
    """Return the mean absolute error. `predicted` may be one number."""
    return float(np.abs(_errors(actual, predicted)).mean())


def rmse(actual: Any, predicted: Any) -> float:
    """Return the root mean squared error. `predicted` may be one number."""
    return float(np.sqrt(np.square(_errors(actual, predicted)).mean()))


def surprises(actual: Any, probabilities: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return minus the natural log of the probability given to each actual rating."""
    actual, classes = finite_ratings(actual), np.asarray(classes)
    if np.shape(probabilities) != (len(actual), len(classes)):
        raise InputError("Probabilities need a row for each rating and a column for each class.")
    nearest = np.searchsorted((classes[1:] + classes[:-1]) / 2, actual)
    given = np.asarray(probabilities)[np.arange(len(actual)), nearest]
    given[np.abs(classes[nearest] - actual) > 1e-4] = 0
    return -np.log(np.maximum(given, LEAST_PROBABILITY))


def log_loss(actual: Any, probabilities: np.ndarray, classes: np.ndarray) -> float:
    """Return the mean of minus the log probability of the actual ratings, on any scale."""
    return float(surprises(actual, probabilities, classes).mean())
