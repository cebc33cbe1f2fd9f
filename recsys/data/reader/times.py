"""Turn a column of dates, however they are spelt, into Unix seconds."""

import warnings

import numpy as np
import pandas as pd


def readings_of_times(column: pd.Series, dayfirst: bool | None) -> list[np.ndarray]:
    """Return the Unix seconds that a column may mean, with NaN where a cell is unreadable.

    There are two readings when nothing shows whether 01/02/2024 is in January or February.
    """
    if column.dtype.kind == "i":
        return [_from_number(column.to_numpy())]
    codes, texts = pd.factorize(column.astype("str").str.strip())
    numbers = pd.to_numeric(
        texts.str.replace(r"^(\d+),(\d+)$", r"\1.\2", regex=True), errors="coerce"
    )
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    if np.isfinite(numbers).sum() * 2 > len(texts):
        return [_from_number(numbers)[codes]]
    # Forms write "9:00:00 AM GMT+1", where the sign is the opposite of the one dateutil assumes.
    texts = texts.str.replace(r"\b(?:GMT|UTC)([+-]\d)", r" \1", regex=True)
    texts = texts.str.replace(r"(\d:\d\d(?: ?[AP]M)?) (?!UTC)[A-Z]{3,4}$", r"\1", regex=True)
    parts = texts.str.extract(r"^(\d{1,2})[-/. ](\d{1,2})[-/. ]\d{2}").astype(float)
    day_first, month_first = (parts > 12).any()
    orders = [dayfirst] if dayfirst is not None else [False, True]
    if dayfirst is None and (day_first != month_first or not (parts[0] - parts[1]).abs().sum()):
        orders = [bool(day_first)]
    ambiguous = parts[0].notna().to_numpy()
    readings = []
    for order in orders:
        seconds = np.empty(len(texts))
        seconds[ambiguous] = _from_dates(texts[ambiguous], order)
        seconds[~ambiguous] = _from_dates(texts[~ambiguous], False)
        readings.append(seconds[codes])
    return readings


def _from_dates(texts: pd.Index, dayfirst: bool) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(texts, format="mixed", dayfirst=dayfirst, utc=True, errors="coerce")
    return ((dates - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)).to_numpy()


def _from_number(numbers: np.ndarray) -> np.ndarray:
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if low > 30_000 and high < 60_000:  # a spreadsheet's count of days
        return np.rint((numbers - 25_569) * 86_400)
    if low > 19_000_000 and high < 21_000_000:  # 20240131
        days = pd.to_datetime(
            pd.Index(numbers).astype("Int64").astype("str"), format="%Y%m%d", errors="coerce"
        )
        return ((days - pd.Timestamp(0)) / pd.Timedelta(seconds=1)).to_numpy()
    while high > 1e11:  # milliseconds or finer
        numbers, high = numbers / 1000, high / 1000
    return numbers
