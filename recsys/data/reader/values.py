"""Turn the text of cells into ids and ratings."""

import re
from collections.abc import Iterable
from unicodedata import normalize

import numpy as np
import pandas as pd

_NUMBER = r"[+-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+-]?\d+)?"
_OUT_OF = r"(?:/|out of)\s*(\d+)(?:\s*stars?)?"
_LABELLED = re.compile(rf"({_NUMBER})\s*(?:{_OUT_OF}|stars?|★|[-–—:=(]\s*[^\W\d]\D*|\s[a-z ]+)?")
_NOT = r"(i )?(have ?n['’]?t|have not|not|never|did ?n['’]?t|did not)"
_UNRATED = re.compile(
    r"|[-–—.?]+|#?n/?a|nan|null|none|\\n|unrated|unseen"
    rf"|(-?\d+\W+)?{_NOT} (seen?|watch(ed)?|rated?)( it| this)?[.)]?"  # also "0 - Not seen"
)
_LARGE = 5_000_000  # rows; past this, text ids stay categorical to save memory


def number(text: str) -> float | None:
    """Read `4`, `4,5`, `4½`, `4/5`, `4 stars`, `4 - Good` or `★★★★`; None for anything else."""
    text = text.strip().casefold().replace("\N{MINUS SIGN}", "-").removeprefix("'")
    if re.fullmatch(r"[★⭐]+\ufe0f?[☆]*½?|½", text):
        return len(re.findall("[★⭐]", text)) + 0.5 * text.endswith("½")
    match = _LABELLED.fullmatch(normalize("NFKC", re.sub(r"(\d) ?(½| 1/2)", r"\1.5", text)))
    if not match or re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", match[1]):  # 1,234: which is it?
        return None
    if re.search(r"\b(half|or|to|ish|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b", text):
        return None  # "3 and a half", or a rating that a spreadsheet took for a date
    value = float(match[1].replace(",", "."))
    return value if np.isfinite(value) else None


def out_of(text: str) -> str | None:
    """Return the 10 of `7/10`."""
    match = _LABELLED.fullmatch(text.strip().casefold())
    return match[2] if match else None


def is_unrated(text: str, markers: Iterable[str] = ()) -> bool:
    """Say whether a cell means that no rating was given."""
    text = text.strip().casefold()
    return bool(_UNRATED.fullmatch(text)) or any(
        text == marker.strip().casefold()
        or (number(marker) is not None and number(marker) == number(text))
        for marker in markers
    )


def is_rating(text: str) -> bool:
    """Say whether a cell could stand in a column of ratings."""
    return number(text) is not None or is_unrated(text)


def looks_like_time(text: str) -> bool:
    """Say whether a cell starts like a date, or like seconds since 1970."""
    return bool(re.match(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}|\d{9,}", text))


def typed_ids(labels: pd.Index) -> pd.Index:
    """Return ids as integers if every one would print back as it was typed, or else as text."""
    if labels.str.fullmatch(r"\d+\.0").all():  # integers that went through a column of floats
        labels = labels.str.removesuffix(".0")
    whole = labels.str.fullmatch(r"0|-?[1-9][0-9]{0,17}").all()
    return labels.astype("int64") if whole else labels


def id_column(column: pd.Categorical) -> np.ndarray | pd.api.extensions.ExtensionArray:
    """Return a column of ids in the plainest type that loses nothing."""
    used = np.zeros(len(column.categories), bool)
    used[column.codes] = True
    labels = typed_ids(column.categories[used])
    codes = column.codes if used.all() else (used.cumsum() - 1).astype(np.int32)[column.codes]
    large = len(codes) > _LARGE
    if labels.dtype.kind == "i":
        narrow = large and np.abs(labels).max() < 2**31
        return labels.to_numpy(np.int32 if narrow else np.int64)[codes]
    return pd.Categorical.from_codes(codes, labels) if large else labels.array.take(codes)
