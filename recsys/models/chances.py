"""Turn an expected rating and its spread into a probability for each rating value."""

import numpy as np
from numba import njit

from recsys.data.scale import Scale

HABIT_PRIOR = 8.0  # imaginary ratings of each value that hold a user's habits near everyone's


def soft_clip(scores: np.ndarray, scale: Scale, softness: float) -> np.ndarray:
    """Bend scores into the scale: a rating can miss the top only from below."""
    above_low, above_high = (
        np.logaddexp(0, (scores - x) / softness) for x in (scale.low, scale.high)
    )
    return scale.low + softness * (above_low - above_high)


def habits(given: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Return how much more often each value was given than expected."""
    return (given + HABIT_PRIOR) / (expected + HABIT_PRIOR)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def chances(
    means: np.ndarray, spreads: np.ndarray, preferences: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Return `preferences` times a bump around each mean, tilted to have exactly that mean.

    The bump, exp(-|distance / spread|^1.5), has heavier tails than a normal curve, as ratings do.
    """
    result = np.empty((len(means), len(values)))
    step = values[-1] - values[-2] if len(values) > 1 else 1.0
    for pair, mean in enumerate(means):
        row, spread = result[pair], max(spreads[pair], 0.1 * step)
        for r, value in enumerate(values):
            distance = min(abs(value - mean) / spread, 40.0)
            row[r] = preferences[pair, r] * np.exp(-distance * np.sqrt(distance))
        tilt = 1.0
        for _ in range(50):  # Newton's method
            factor, total, first, second = 1.0, 0.0, 0.0, 0.0
            for r, value in enumerate(values):
                row[r] *= factor
                factor *= tilt
                total += row[r]
                first += row[r] * (value - mean)
                second += row[r] * (value - mean) ** 2
            for r in range(len(values)):
                row[r] /= total
            miss, variance = first / total, second / total - (first / total) ** 2
            if abs(miss) < 1e-9 * step:
                break
            limit = 1 / max(spread, step)
            tilt = np.exp(step * min(max(-miss / max(variance, 1e-300), -limit), limit))
    return result
