"""Gather a grid's cells into a clean table of ratings, accounting for every row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import union_categoricals

from recsys.data import values
from recsys.data.cells import Grid
from recsys.data.dataset import keep_latest
from recsys.data.headers import ROLES
from recsys.data.layout import Layout
from recsys.errors import InputError, NoRatings

ME = "me"  # the user in a file of one person's ratings


def gather(grid: Grid, layout: Layout, notes: list[str]) -> pd.DataFrame:
    """Return a column of text for each role, indexed by line; wide sheets become long."""
    parts: dict[str, list] = {}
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
        if layout.across:
            columns = _melt(chunk, columns, layout, grid.name)
        if chunk.empty:
            continue
        lines.append(next(iter(columns.values())).index)
        for role, column in columns.items():
            parts.setdefault(role, []).append(values.compact(column))
    if above := sum(
        line < layout.header_line + layout.kind.endswith("no header") for line in grid.head
    ):
        notes.append(f"Skipped {above:,} line(s) above the table.")
    if skipped:
        notes.append(f"Skipped {skipped:,} comment(s) or repeated header(s).")
    if not sum(map(len, lines)):
        raise NoRatings(f"{grid.name} has no rows below its header.")
    joined = {role: _join(parts.pop(role), role == "time") for role in list(parts)}
    pa.default_memory_pool().release_unused()  # or Arrow keeps the chunks' room
    return pd.DataFrame(joined, lines[0].append(lines[1:]), copy=False)


def _join(parts: list, keep_numbers: bool) -> pd.Categorical | np.ndarray:
    if any(isinstance(part, pd.Categorical) for part in parts):
        return values.tidy(union_categoricals(list(map(values.categorical, parts))))
    numbers = np.concatenate(parts)
    return numbers if keep_numbers else values.categorical(numbers)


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
    rows = columns.get(down, pd.Series(chunk.index, chunk.index).astype("str").radd("line "))
    cells = chunk[list(names.index)].to_numpy(object)
    row, column = np.nonzero(cells != "")
    melted = {
        down: rows.array.take(row),
        across: names.array.take(column),
        "rating": cells[row, column],
    }
    return {role: pd.Series(text, chunk.index[row], dtype="str") for role, text in melted.items()}


def where(column: pd.Series, chosen: Sequence[bool] | np.ndarray) -> np.ndarray:
    """Mark the rows of a categorical column whose value is among the `chosen` categories."""
    if not np.any(chosen):
        return np.zeros(len(column), bool)
    return np.asarray(chosen, dtype=bool)[column.array.codes]


def drop_summaries(table: pd.DataFrame, wide: bool, notes: list[str]) -> pd.DataFrame:
    """Drop a sheet's rows of totals and averages."""
    keys = [table[role] for role in ("user", "item") if role in table]
    named = [
        key.cat.categories.str.casefold().str.rstrip(":").isin(ROLES["summary"]) for key in keys
    ]
    if not any(map(np.any, named)):
        return table
    summary = np.any([where(*pair) for pair in zip(keys, named, strict=True)], axis=0)
    if not wide and len(keys) == 2:  # a real user or film of that name has a partner
        summary &= (keys[0] == "").to_numpy() | (keys[1] == "").to_numpy()
    if summary.any():
        notes.append(f"Skipped the totals or averages on line {table.index[summary][0]}.")
    return table[~summary]


def read_numbers(
    table: pd.DataFrame, name: str, unrated: list[str], notes: list[str]
) -> pd.DataFrame:
    """Replace the ratings' text by numbers, dropping the cells that say there is no rating."""
    column, texts = table["rating"], table["rating"].cat.categories
    missing = np.array([values.is_unrated(text, unrated) for text in texts], dtype=bool)
    numbers = np.array([values.number(text) for text in texts], dtype=float)
    if (unreadable := where(column, np.isnan(numbers) & ~missing)).any():
        row = int(unreadable.argmax())
        text = column.iloc[row][:80]
        raise InputError(
            f"{name}, line {table.index[row]}: cannot read '{text}' as a rating. Correct it or, if "
            f'it means not rated, give unrated="{text}" (--unrated "{text}").'
        )
    if len(tops := {values.out_of(text) for text in texts} - {None}) > 1:
        raise InputError(f"{name} mixes ratings out of {' and '.join(sorted(map(str, tops)))}.")
    table = table.assign(rating=pd.Series(numbers[column.array.codes], table.index, copy=False))
    if (dropped := where(column, missing)).any():
        marks = ", ".join(f"'{text}'" if text else "blank" for text in column[dropped].unique()[:8])
        notes.append(f"Skipped {dropped.sum():,} unrated ({marks}).")
        table = table[~dropped]
    if not len(table):
        raise NoRatings(f"{name} holds no ratings.")
    return table


def refuse_blank_ids(table: pd.DataFrame, name: str) -> None:
    """A rating must say whose it is, and of what."""
    for role in "user", "item":
        if (blank := where(table[role], table[role].cat.categories == "")).any():
            raise InputError(f"{name}, line {table.index[blank][0]}: the {role} is missing.")


def refuse_markers(table: pd.DataFrame, name: str, zero_may_mark: bool) -> None:
    """Ask about a value that stands apart from the scale, as codes for unrated do."""
    seen = np.sort(table["rating"].unique())
    if len(seen) < 3:
        return
    suspect = None
    if seen[0] < 0 <= seen[1] and seen[-1] > 2 or seen[0] < -3 * np.abs(seen[1:]).max():
        suspect = seen[0]
    elif seen[0] == 0 and zero_may_mark and seen[-1] > 2:
        suspect = 0
    elif (gaps := np.flatnonzero((seen[1:] > 3 * seen[:-1] + 5) & (seen[:-1] >= 3))).size:
        suspect = seen[gaps[0] + 1]
    if suspect is not None:
        line = table.index[table["rating"] == suspect][0]
        raise InputError(
            f"{name}, line {line}: is {suspect:g} a rating? If it means not rated, give "
            f"unrated={suspect:g} (--unrated {suspect:g}); if it is one, give "
            f"scale=({seen[0]:g}, {seen[-1]:g}) (--scale {seen[0]:g},{seen[-1]:g}); if its column "
            "holds something else, remove that column."
        )


def latest_ratings(
    table: pd.DataFrame, name: str, dayfirst: bool | None, notes: list[str]
) -> pd.DataFrame:
    """Return the final table: typed ids, times in seconds, and one rating for each pair."""
    columns = {role: values.id_column(table[role].array) for role in ("user", "item")}
    ratings = pd.DataFrame(columns | {"rating": table["rating"].to_numpy()}, copy=False)
    if "time" not in table:
        kept, how = keep_latest(ratings), "the one lowest in the file"
    else:
        readings = values.readings_of_times(table["time"], dayfirst)
        doubt, undated = "", np.isnan(readings[0])
        options = [ratings.assign(timestamp=pd.Series(times, copy=False)) for times in readings]
        if undated.any():
            line, text = table.index[undated][0], table["time"][undated].iloc[0]
            doubt = f"line {line} has '{text}' where a date should be"
            options += [options[0].fillna({"timestamp": np.inf})] * (not undated.all())
        elif len(readings) > 1:
            row = int((readings[0] != readings[1]).argmax())
            doubt = (
                f"'{table['time'].iloc[row]}' on line {table.index[row]} could have the day or the "
                "month first; dayfirst= (--dayfirst or --monthfirst) settles it"
            )
        kept, *others = map(keep_latest, options)
        outcomes = [
            option.sort_values(["user", "item"])["rating"].to_numpy()
            for option in (kept, *others)
            if others
        ]
        if any((outcome != outcomes[0]).any() for outcome in outcomes):
            raise InputError(f"{name} rates a film twice, and which is later is unclear: {doubt}.")
        if doubt:
            notes.append(f"Left out the times: {doubt}.")
        kept = kept.drop(columns="timestamp") if doubt else kept.astype({"timestamp": "int64"})
        how = "the one lowest in the file" if undated.all() else "the latest"
    if len(kept) < len(ratings):
        notes.append(f"Dropped {len(ratings) - len(kept):,} repeated rating(s), keeping {how}.")
    return kept
