"""Hold a column of text compactly while its chunks arrive."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recsys.data.ids import Ids

_TEXT = pa.large_string()


class Column:
    """Stores integers for as long as every cell would print back the same, and then text.

    Text that `repeats`, as ids and ratings do, is stored as codes into one list of labels.
    """

    def __init__(self, repeats: bool) -> None:
        self.repeats = repeats
        self.labels: pa.Array | None = None  # None while the parts are integers
        self.parts: list[pa.Array] = []

    def add(self, cells: pd.Series) -> None:
        """Append a chunk."""
        text = pa.table({"cells": cells})["cells"].cast(_TEXT).combine_chunks()
        if self.labels is None and (kind := _integer_type(text)):
            self.parts.append(text.cast(kind))
            return
        earlier = []
        if self.labels is None:
            earlier, self.parts, self.labels = self.parts, [], pa.array([], _TEXT)
        for part in *earlier, text:
            self.parts.append(self._encode(part.cast(_TEXT)) if self.repeats else part.cast(_TEXT))

    def _encode(self, text: pa.Array) -> pa.Array:
        assert self.labels is not None
        codes = pc.index_in(text, self.labels)
        if codes.null_count:
            new = text.filter(codes.is_null()).dictionary_encode()
            added = pc.add(new.indices, len(self.labels)).cast(codes.type)
            codes = pc.replace_with_mask(codes, codes.is_null(), added)
            self.labels = pa.concat_arrays([self.labels, new.dictionary])
        return codes

    def finish(self) -> pd.Categorical | pd.api.extensions.ExtensionArray | np.ndarray:
        """Return the whole column: categories of text if it repeats, or else as it was stored."""
        if self.labels is not None and not self.repeats:
            return pd.array(pa.chunked_array(self.parts), "str")
        numbers = np.concatenate([part.to_numpy() for part in self.parts])
        if self.labels is not None:
            return _tidy(numbers, pd.Index(pd.array(self.labels, "str")))
        if not self.repeats:
            return numbers
        ids, codes = Ids.learn(numbers)
        return pd.Categorical.from_codes(codes, ids.labels.astype("str"))


def _integer_type(text: pa.Array) -> pa.DataType | None:
    if not pc.all(pc.ascii_is_decimal(text)).as_py():
        return None
    lengths = pc.binary_length(text)
    padded = pc.any(pc.and_(pc.starts_with(text, "0"), pc.greater(lengths, 1))).as_py()
    longest = pc.max(lengths).as_py()
    return None if padded or longest > 18 else pa.int32() if longest < 10 else pa.int64()


def _tidy(codes: np.ndarray, labels: pd.Index) -> pd.Categorical:
    """Merge labels that differ only in surrounding space or in how an accent is encoded."""
    merged, cleaned = pd.factorize(labels.str.strip().str.normalize("NFC"))
    if len(cleaned) < len(labels):
        codes = merged.astype(np.int32)[codes]
    return pd.Categorical.from_codes(codes, cleaned)
