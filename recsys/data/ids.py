"""Number a column of ids 0, 1, 2, ..., treating `1`, `1.0` and `"1"` as the same id."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recsys.errors import InputError
from recsys.threads import blocks

UNSEEN = -1


def as_text(labels: pd.Index) -> pd.Index:
    """Return the form in which ids are compared. `"007"` and `"7"` stay different."""
    if labels.dtype.kind in "iu" or isinstance(labels.dtype, pd.StringDtype):
        return labels.astype("str")
    whole = (
        int(label) if isinstance(label, float | np.floating) and label.is_integer() else label
        for label in labels
    )
    return pd.Index([str(label) for label in whole], dtype="str")


def _look_up(numbers: np.ndarray, top: int) -> tuple[np.ndarray, pd.Index]:
    """Factorize small integers through a table, which is about three times quicker than hashing."""
    code_of, codes = np.full(top + 1, UNSEEN, np.int32), np.empty(len(numbers), np.int32)
    labels, count = [], 0
    for part in blocks(len(numbers), 65_536):
        found = code_of.take(numbers[part], out=codes[part], mode="clip")
        if (new := np.flatnonzero(found < 0)).size:
            met = numbers[part][new]
            labels.append(pd.unique(met))
            code_of[labels[-1]] = count + np.arange(len(labels[-1]))
            count += len(labels[-1])
            found[new] = code_of[met]
    return codes, pd.Index(np.concatenate(labels))


def _factorize(column: Any) -> tuple[np.ndarray, pd.Index]:
    column = pd.Series(column, copy=False)
    compact = isinstance(column.dtype, np.dtype) and column.dtype.kind == "i" and len(column)
    if compact and column.min() >= 0 and (top := int(column.max())) < 4 * len(column):
        return _look_up(column.to_numpy(), top)
    if isinstance(column.dtype, pd.CategoricalDtype) and len(column) and not column.hasnans:
        codes, used = _look_up(column.array.codes, len(column.cat.categories))
        return codes, column.cat.categories[used]
    codes, labels = pd.factorize(column)
    if len(codes) and codes.min() < 0:
        row = int(codes.argmin()) + 1
        raise InputError(f"The {column.name or 'id'} in row {row} is missing.")
    return codes.astype(np.int32), labels


class Ids:
    """The distinct ids of a column; `labels[code]` is an id as its owner wrote it."""

    def __init__(self, labels: pd.Index) -> None:
        self.labels = labels

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def _text(self) -> pa.Array:
        return pa.array(as_text(self.labels), pa.large_string())

    @classmethod
    def learn(cls, column: Any) -> tuple["Ids", np.ndarray]:
        """Return the ids in order of first appearance, and each row's code."""
        codes, labels = _factorize(column)
        if labels.dtype == object:  # may hold both 1 and "1"
            merged, _ = pd.factorize(as_text(labels))
            labels = labels[np.unique(merged, return_index=True)[1]]
            codes = merged.astype(np.int32)[codes]
        return cls(labels), codes

    @classmethod
    def of(cls, column: pd.Series) -> "Ids":
        """Return the ids alone, which is quicker."""
        return cls.learn(pd.Series(column.unique(), name=column.name))[0]

    def find(self, column: Any) -> np.ndarray:
        """Return each row's code, or `UNSEEN`."""
        codes, labels = _factorize(column)
        if labels.dtype.kind == self.labels.dtype.kind == "i":
            found = self.labels.get_indexer(labels)
        else:
            places = pc.index_in(pa.array(as_text(labels), pa.large_string()), self._text)
            found = np.asarray(places.fill_null(UNSEEN))
        return found.astype(np.int32)[codes]

    def extend(self, column: Any) -> tuple["Ids", np.ndarray]:
        """Return these ids followed by the column's new ones, and each row's code."""
        met, codes = Ids.learn(column)
        found = self.find(met.labels)
        new = found == UNSEEN
        found[new] = len(self) + np.arange(new.sum())
        old, added = self.labels, met.labels[new]
        if new.any() and old.dtype != added.dtype and {old.dtype.kind, added.dtype.kind} != {"i"}:
            old, added = old.astype(object), added.astype(object)  # floats would blur huge ids
        return Ids(old.append(added) if new.any() else old), found[codes]
