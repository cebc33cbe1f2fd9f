"""The errors for a user's mistakes, and the check that most settings need."""

import math
from numbers import Integral, Real


class InputError(ValueError):
    """Something is wrong with the data or a setting; the message says what to do."""


class NeedsGenres(InputError):
    """The model cannot be fitted without genres; comparisons go on without it."""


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
