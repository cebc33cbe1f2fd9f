"""Match one person's own list of films to a data set's films, and convert its scale."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recsys.data.dataset import Dataset, titles_of
from recsys.data.ids import Ids
from recsys.data.reader.films import YEAR_IN_TITLE
from recsys.data.reader.headers import plain
from recsys.data.scale import Scale
from recsys.errors import InputError

_ARTICLES = r"the|an?|l['’]|l[aeo]s?|il|el|der|die|das|une?"


@dataclass(frozen=True)
class Matches:
    """One person's ratings in a data set's ids and on its scale, and what was left over."""

    ratings: pd.DataFrame
    unmatched: list[str]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class _Film:
    names: set[str]  # the title, and any others in brackets
    parts: set[str]  # the title's pieces either side of a colon or dash
    year: int | None


def _key(name: str) -> str:
    """Make "Usual Suspects, The" and "The Usual Suspects" equal."""
    name = re.sub(r"^a\.k\.a\.? ", "", name.strip().casefold()).replace("&", " and ")
    name = re.sub(rf", ({_ARTICLES})(?=$|:)", "", name)
    return plain(re.sub(rf"^({_ARTICLES})(?:\s+|(?<=['’]))(?=\w)", "", name)) or name


def _describe(title: str, year: float) -> _Film:
    dated = re.search(YEAR_IN_TITLE, title)
    title = re.sub(YEAR_IN_TITLE, "", title).strip()
    main = re.sub(r"\s\([^()]*\)", "", title)
    names = {_key(name) for name in (title, main, *re.findall(r"\s\(([^()]*)\)", title))}
    parts = {_key(part) for part in re.split(r":\s|\s[-–]\s", main)}
    return _Film(names, parts, int(year) if pd.notna(year) else int(dated[1]) if dated else None)


def _details(data: Dataset) -> pd.DataFrame:
    """Return the title, year and links of each film that is rated or listed."""
    ids, columns = Ids.of(data.ratings["item"]), ["year", "imdb", "tmdb"]
    table = pd.DataFrame(np.nan, pd.RangeIndex(len(ids)), columns)
    if data.movies is not None:
        ids, rows = ids.extend(data.movies.index)
        table = data.movies.reindex(columns=columns).set_axis(rows).reindex(range(len(ids)))
    return table.astype(float).assign(item=ids.labels, title=titles_of(ids.labels, data.movies))


class _Catalogue:
    def __init__(self, data: Dataset) -> None:
        self.table = _details(data)
        self.films = list(map(_describe, self.table["title"], self.table["year"]))
        self.by_word: dict[str, set[int]] = defaultdict(set)
        for row, film in enumerate(self.films):
            for word in film.names | film.parts:
                self.by_word[word].add(row)

    def find(self, wanted: pd.Series) -> list[int]:
        """Return the rows that match; more than one only if the catalogue repeats the film."""
        for link in "imdb", "tmdb":
            if len(rows := np.flatnonzero(self.table[link] == wanted[link])):
                return list(rows)
        film = _describe(wanted["title"], wanted["year"])
        near = {
            row: self.films[row] for word in film.names | film.parts for row in self.by_word[word]
        }
        same = {row: other for row, other in near.items() if film.names & other.names}
        dated = {row: other.year for row, other in same.items() if other.year and film.year}
        for rows_found in (
            [row for row, year in dated.items() if year == film.year],
            [row for row, year in dated.items() if abs(year - (film.year or 0)) == 1],
            [row for row in same if row not in dated],
            [
                row
                for row, other in near.items()
                if film.year and other.year == film.year
                if film.names & other.parts or film.parts & other.names
            ],
        ):
            exact = [
                row
                for row in rows_found
                if plain(self.table["title"][row]) == plain(wanted["title"])
            ]
            if rows_found := exact or rows_found:
                return sorted(rows_found) if self.table["title"][rows_found].nunique() == 1 else []
        return []


def match_films(mine: Dataset, data: Dataset) -> Matches:
    """Match by IMDb or TMDB id where both sides have one, and otherwise by title and year.

    A list that has only numbers for films is taken to use the data's own ids.
    """
    if mine.ratings["user"].nunique() > 1:
        raise InputError(
            f"{mine.name} has several people's ratings, where one person's are needed."
        )
    wanted, catalogue = _details(mine), _Catalogue(data)
    if mine.movies is None and wanted["item"].dtype.kind == "i":
        found = [
            [row] * (row >= 0)
            for row in Ids(pd.Index(catalogue.table["item"])).find(wanted["item"]).tolist()
        ]
    else:
        found = [catalogue.find(film) for _, film in wanted.iterrows()]
    found = found[: len(mine.ratings)]
    values, conversion = _convert(mine, data.scale)
    rows = [row for rows in found for row in rows]
    ratings = pd.DataFrame(
        {
            "item": catalogue.table["item"].iloc[rows].to_numpy(),
            "rating": np.repeat(values, [len(rows) for rows in found]),
        }
    )
    unmatched = [title for title, rows in zip(wanted["title"], found, strict=False) if not rows]
    notes = [f"Matched {len(found) - len(unmatched):,} of your {len(found):,} films.", conversion]
    guesses = [
        f"{title} as {catalogue.table['title'][rows[0]]}"
        for title, year, rows in zip(wanted["title"], wanted["year"], found, strict=False)
        if rows and pd.isna(year) and title != catalogue.table["title"][rows[0]]
    ]
    if guesses:
        notes.append(f"With no year to go on, took: {'; '.join(guesses)}.")
    if unmatched:
        notes.append(f"Not in {data.name}, or ambiguous without a year: {'; '.join(unmatched)}.")
    return Matches(ratings, unmatched, tuple(notes))


def _convert(mine: Dataset, target: Scale) -> tuple[np.ndarray, str]:
    values = mine.ratings["rating"].to_numpy()
    source = mine.stated_scale
    if source is None:
        top = next((top for top in (5, 10, 100) if values.max() <= top), None)
        fits = min(target.low, 0) <= values.min() and values.max() <= target.high
        if fits and (target.high <= 5 or top != 5):
            source = Scale(target.low, target.high)
        elif top and top > target.high and values.min() >= 0:
            source = Scale(0, top)
        else:
            raise InputError(
                f"The scale of {mine.name} is unclear: give it, as in --mine-scale 1,5."
            )
    if min(source.low, target.low) >= 0 and source.high:
        converted = values * target.high / source.high  # so that 8 of 10 is 4 of 5
    else:
        converted = np.interp(values, [source.low, source.high], [target.low, target.high])
    sentence = f"Took your ratings as out of {source.high:g}, and put them on the scale {target}."
    return converted.clip(target.low, target.high), sentence
