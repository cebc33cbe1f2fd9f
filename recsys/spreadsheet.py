"""Write CSV that is safe to open in a spreadsheet."""

import os
from pathlib import Path

import pandas as pd


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write whole or not at all, with a quote before text that would become a formula."""
    table = table.copy()
    for name in table.select_dtypes(exclude=["number", "bool"]):
        text = table[name].astype("str")
        table[name] = text.mask(text.str.match(r"\s*[=+\-@]|[\t\r]"), "'" + text)
    path = path.resolve()
    scratch = (
        path.with_name(f".{path.name}.{os.getpid()}")
        if path.is_file() or not path.exists()
        else path
    )
    try:
        table.to_csv(scratch, index=False)
        scratch.replace(path)
    finally:
        if scratch != path:
            scratch.unlink(missing_ok=True)
