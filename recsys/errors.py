"""The errors for a user's mistakes, and the check that most settings need."""

import math
from numbers import Integral, Real


class InputError(ValueError):
    """Something is wrong with the data or a setting; the message says what to do."""


class Unsuited(InputError):
    """The data lack something that one model needs; comparisons go on without that model."""


class NoRatings(InputError):
    """The file is readable but holds no rating."""


class OffScale(InputError):
    """A rating is not on the scale."""

    rating: float


class UnknownIdsWarning(UserWarning):
    """None of the users, or none of the films, was in the training data."""


def check_switch(name: str, value: object) -> None:
    """Refuse a setting that is not True or False."""
    if value not in (True, False):
        raise InputError(f"{name} must be True or False, not {value!r}.")


def check_number(
    name: str, value: object, low: float = 0, high: float = math.inf, *, whole: bool = False
) -> None:
    """Refuse a setting that is not a finite number from `low` to `high`."""
    if isinstance(value, Integral if whole else Real) and not isinstance(value, bool):
        number = float(value)  # type: ignore[arg-type]
        if math.isfinite(number) and low <= number <= high:
            return
    kind = "a whole number" if whole else "a number"
    span = f"of {low:,} or more" if high == math.inf else f"from {low:,} to {high:,}"
    raise InputError(f"{name} must be {kind} {span}, not {value!r}.")
