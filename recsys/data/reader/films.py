"""Read a table of films: titles, years, genres and links."""

import re

import pandas as pd

from recsys.data.dataset import genres_of
from recsys.data.ids import Ids, as_text
from recsys.data.reader import values
from recsys.data.reader.cells import File, read_grid
from recsys.data.reader.gather import gather
from recsys.data.reader.headers import column_for, plain
from recsys.data.reader.layout import Layout
from recsys.errors import InputError

GENRES_100K = [
    "unknown",
    "Action",
    "Adventure",
    "Animation",
    "Children's",
    "Comedy",
    "Crime",
    "Documentary",
    "Drama",
    "Fantasy",
    "Film-Noir",
    "Horror",
    "Musical",
    "Mystery",
    "Romance",
    "Sci-Fi",
    "Thriller",
    "War",
    "Western",
]
YEAR_IN_TITLE = r"\(((?:18|19|20)\d\d)(?:[-–]\d*)?\)\s*(?:\(V\))?$"


def film_table(text: pd.DataFrame) -> pd.DataFrame:
    """Make the table of `Dataset.movies` from columns of text, one of them `item`."""
    text = text.astype("str").apply(lambda column: column.str.strip())
    text = text[text["item"] != ""].drop_duplicates("item")
    titles = text.get("title", text["item"]).replace("", None).fillna(text["item"])
    years = titles.str.extract(YEAR_IN_TITLE)[0]
    if "year" in text:
        years = text["year"].str.extract(r"((?:18|19|20)\d\d)")[0].fillna(years)
    genres = text.get("genres", pd.Series("", text.index, dtype="str"))
    films = pd.DataFrame({"title": titles, "year": years.astype("Int64")})
    spelling: dict[str, str] = {}  # "drama" and "Drama" are one genre
    films["genres"] = [
        genres_of(
            [
                spelling.setdefault(name.casefold(), name)
                for name in genres_of(re.split("[|,;/]", cell))
            ]
        )
        for cell in genres
    ]
    for link in sorted({"imdb", "tmdb"} & set(text)):
        films[link] = text[link].str.extract(r"^(?:tt)?(\d{1,12})(?:\.0)?$")[0].astype("Int64")
    return films.set_axis(values.typed_ids(pd.Index(text["item"], name="item")))


def _as_rated(titles: pd.Series, rated: Ids) -> pd.Series:
    """Spell each title as the ratings do, where only case, punctuation or its year differs."""
    labels = as_text(rated.labels)
    spellings = pd.Series(labels, labels.map(plain))
    spellings = spellings[~spellings.index.duplicated(keep=False) & ~labels.isin(titles)]
    bare = titles.str.replace(YEAR_IN_TITLE, "", regex=True).map(plain)
    loose = (
        titles.map(plain)
        .map(spellings)
        .fillna(bare.mask(bare.duplicated(keep=False)).map(spellings))
    )
    return loose.mask(titles.isin(labels)).fillna(titles).astype("str")


def read_films(file: File, encoding: str | None = None, rated: Ids | None = None) -> pd.DataFrame:
    """Read `u.item`, `movies.dat`, `links.csv` or any table that has a header.

    Where the ratings name films by title, as `rated` shows, titles become the index.
    """
    known = {"u.item": "|", "movies.dat": "::"}.get(file.name)
    grid = read_grid(file, encoding or ("latin-1" if known else None), known)
    if file.name == "u.item":
        cells = pd.concat(grid.chunks).reindex(columns=range(24)).fillna("")
        flags = cells.iloc[:, 5:].apply(lambda column: column.str.strip() == "1")
        genres = ["|".join(pd.Index(GENRES_100K)[row]) for row in flags.to_numpy()]
        return film_table(pd.DataFrame({"item": cells[0], "title": cells[1], "genres": genres}))

    for line, row in grid.head.items():
        found = {role: column_for(row, role) for role in ("year", "genres", "imdb", "tmdb")}
        key, title = column_for(row, "item", "id"), column_for(row, "title", "name")
        if title is None and key is not None and "id" not in row[key].lower():
            title = key  # a column called "film"
        found |= {"item": title if key is None else key, "title": title}
        roles = {role: n for role, n in found.items() if n is not None}
        if "item" in roles and len(set(roles.values())) > 1:
            layout = Layout("films", line, row, roles)
            break
    else:
        first = next(iter(grid.head.values()))
        if len(first) != 3 or not first[0].isdecimal():
            raise InputError(
                f"{file.name} has the columns {', '.join(first[:15])}; a film table needs a film "
                "id or title column, and usually one called genres."
            )
        layout = Layout("films", 0, ["", "", "genres"], {"item": 0, "title": 1, "genres": 2})
    text = gather(grid, layout, []).astype("str")
    if (
        rated is not None
        and "title" in text
        and (Ids.of(text["item"]).find(rated.labels) < 0).any()
    ):
        titled = _as_rated(text["title"], rated)
        by_id, by_title = ((rated.find(keys) >= 0).sum() for keys in (text["item"], titled))
        text["item"] = titled if by_title > by_id else text["item"]
    distinct = text[text["item"] != ""].drop_duplicates()
    if len(clashes := distinct["item"][distinct["item"].duplicated()]):
        raise InputError(
            f"{file.name}, line {clashes.index[0]}: film {clashes.iloc[0]} is listed twice, "
            "with different details."
        )
    return film_table(text)
