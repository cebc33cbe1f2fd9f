"""Turn a long table of text into clean ratings, querying whatever is ambiguous."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from recsys.console import counted
from recsys.data.dataset import keep_latest
from recsys.data.reader import values
from recsys.data.reader.films import YEAR_IN_TITLE
from recsys.data.reader.headers import is_summary
from recsys.data.reader.layout import few
from recsys.data.reader.times import readings_of_times
from recsys.errors import InputError, NoRatings


def where(column: pd.Series, chosen: Sequence[bool] | np.ndarray) -> np.ndarray:
    """Mark the rows of a categorical column whose value is among the `chosen` categories."""
    if not np.any(chosen):
        return np.zeros(len(column), bool)
    return np.asarray(chosen, dtype=bool)[column.array.codes]


def drop_summaries(table: pd.DataFrame, wide: bool, notes: list[str]) -> pd.DataFrame:
    """Drop a sheet's rows of totals and averages."""
    keys = [table[role] for role in ("user", "item") if role in table]
    named = [[is_summary(label) for label in key.cat.categories] for key in keys]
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
    table = table.assign(rating=pd.Series(numbers[column.array.codes], table.index, copy=False))
    if (dropped := where(column, missing)).any():
        marks = ", ".join(f"'{text}'" if text else "blank" for text in column[dropped].unique()[:8])
        notes.append(f"Skipped {dropped.sum():,} unrated ({marks}).")
        table = table[~dropped]
    if not len(table):
        raise NoRatings(f"{name} holds no ratings.")
    return table


def stated_top(table: pd.DataFrame, name: str) -> float | None:
    """Return the 10 of ratings written like `7/10`."""
    tops = sorted({top for text in table["rating"].cat.categories if (top := values.out_of(text))})
    if len(tops) > 1:
        raise InputError(f"{name} mixes ratings out of {' and '.join(tops)}.")
    return float(tops[0]) if tops else None


def check_ids(table: pd.DataFrame, name: str, notes: list[str]) -> None:
    """A rating must say whose it is, and of what."""
    for role in "user", "item":
        labels = table[role].cat.categories
        for fault, pattern in (
            ("is missing", ""),
            ("was rounded by a spreadsheet", r"\d\.\d+E\+\d\d"),
        ):
            if (found := where(table[role], labels.str.fullmatch(pattern))).any():
                raise InputError(f"{name}, line {table.index[found][0]}: the {role} {fault}.")
        if len(twins := labels[labels.str.casefold().duplicated(keep=False)]):
            notes.append(f"Kept apart {role}s that differ only in letter case: {few(twins)}.")


def with_years(table: pd.DataFrame, always: bool, notes: list[str]) -> pd.DataFrame:
    """Where a title is the id, add the year if it tells a remake from the original."""
    titles = table["item"].astype("str")
    years = table["year"].astype("str").str.extract(r"^((?:18|19|20)\d\d)(?:\.0)?$")[0]
    if not always:
        remade = years.groupby(titles).nunique() > 1
        both_seen = years.groupby([table["user"], titles]).nunique().max() > 1
        # A year that varies for most films is the rater's or the rating's, not the film's.
        if not remade.any() or (
            remade.sum() * 2 > (titles.value_counts() > 1).sum() and not both_seen
        ):
            return table.drop(columns="year") if remade.any() else table
        notes.append(
            f"Added years to the titles, to tell remakes apart: {few(remade.index[remade])}."
        )
    complete = years.isna() | titles.str.extract(YEAR_IN_TITLE)[0].notna()
    dated = titles.where(complete, titles + " (" + years + ")")
    return table.assign(item=pd.Categorical(dated), title=dated)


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
        kept, how = keep_latest(ratings), "the last in the file"
    else:
        readings = readings_of_times(table["time"], dayfirst)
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
        how = "the last in the file" if undated.all() else "the latest"
    if len(kept) < len(ratings):
        extra = ratings["user"].value_counts().sub(kept["user"].value_counts())
        notes.append(
            f"Dropped {counted(len(ratings) - len(kept), 'repeated rating')}, keeping {how}, by: "
            f"{few(extra.index[extra > 0])}."
        )
    return kept
