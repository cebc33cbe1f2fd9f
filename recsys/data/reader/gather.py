"""Gather a grid's cells into one long table of text, accounting for every row."""

import numpy as np
import pandas as pd
import pyarrow as pa

from recsys.console import counted
from recsys.data.reader.cells import Grid
from recsys.data.reader.columns import Column
from recsys.data.reader.layout import Layout
from recsys.data.reader.sheets import is_anonymous
from recsys.errors import InputError, NoRatings


def gather(grid: Grid, layout: Layout, notes: list[str]) -> pd.DataFrame:
    """Return a column of text for each role, indexed by line; wide sheets become long."""
    parts: dict[str, Column] = {}
    lines, skipped = [], 0
    last_named = max(n for n, name in enumerate(layout.header) if name)
    for chunk in grid.chunks:
        chunk = chunk.loc[layout.header_line + 1 :]
        _refuse_overflow(grid.name, chunk, max(last_named, *layout.across, *layout.roles.values()))
        # Comments, empty rows and a repeated header hold no data.
        first = chunk[0].str.strip()
        suspects = chunk[first.isin(["", "#", layout.header[0]]) | first.str.startswith("# ")]
        suspects = suspects.apply(lambda column: column.str.strip()) if len(suspects) else suspects
        empty = (suspects == "").all(axis=1)
        again = (suspects.iloc[:, : last_named + 1] == layout.header[: last_named + 1]).all(axis=1)
        comment = suspects[0].str.startswith("#") & ~again
        skipped += int((again | comment).sum())
        if len(suspects):
            chunk = chunk.drop(suspects.index[empty | again | comment])
        columns = {role: chunk[n] for role, n in layout.roles.items()}
        if "surname" in columns:
            columns["user"] = columns["user"].str.strip() + " " + columns.pop("surname").str.strip()
        if layout.across:
            columns = _melt(chunk, columns, layout, grid.name)
        if chunk.empty:
            continue
        lines.append(next(iter(columns.values())).index)
        for role, column in columns.items():
            parts.setdefault(role, Column(repeats=role != "time")).add(column)
    if above := sum(
        line < layout.header_line + layout.kind.endswith("no header") for line in grid.head
    ):
        notes.append(f"Skipped {counted(above, 'line')} above the table.")
    if skipped:
        notes.append(f"Skipped {counted(skipped, 'line')} of comments or repeated headers.")
    if not sum(map(len, lines)):
        raise NoRatings(f"{grid.name} has no rows below its header.")
    joined = {role: parts.pop(role).finish() for role in list(parts)}
    pa.default_memory_pool().release_unused()  # or Arrow keeps the chunks' room
    return pd.DataFrame(joined, lines[0].append(lines[1:]), copy=False)


def _refuse_overflow(name: str, chunk: pd.DataFrame, last: int) -> None:
    for n in range(last + 1, chunk.shape[1]):
        extra = chunk[n][(chunk[n].str.strip() != "") & ~chunk[0].str.startswith("#")]
        if len(extra):
            raise InputError(
                f"{name}, line {extra.index[0]}: '{extra.iloc[0][:60]}' lies beyond the last "
                "column. "
                "Put quotes around a title or decimal that holds the separator, or name the column."
            )


def _melt(chunk: pd.DataFrame, columns: dict[str, pd.Series], layout: Layout, name: str) -> dict:
    names = pd.Series(layout.across, dtype="str")
    if len(clashes := names[names.duplicated() | (names == "")]):
        problem = (
            f"repeats the heading '{clashes.iloc[0]}'" if clashes.iloc[0] else "has no heading"
        )
        raise InputError(f"{name}: column {clashes.index[0] + 1} {problem}.")
    down, across = ("item", "user") if "item" in columns else ("user", "item")
    lines = pd.Series(chunk.index, chunk.index).astype("str").radd("line ")
    rows = columns.get(down, lines)
    if down == "user":  # nameless respondents are different people
        rows = rows.mask(rows.map(is_anonymous).astype(bool), lines)
    cells = chunk[list(names.index)].to_numpy(object)
    row, column = np.nonzero(cells != "")
    melted = {
        down: rows.array.take(row),
        across: names.array.take(column),
        "rating": cells[row, column],
    }
    return {role: pd.Series(text, chunk.index[row], dtype="str") for role, text in melted.items()}
