"""The one table of header names."""

import re
import unicodedata

_USER_WORDS = (
    "user person critic rater reviewer student respondent viewer customer member participant"
)
_FILM_WORDS = "movie film item product"

# Within a role, an earlier name wins over a later one.
ROLES: dict[str, list[str]] = {
    "user": [
        *(word + end for end in ("id", "", "name", "number") for word in _USER_WORDS.split()),
        *[
            "uid",
            "yourname",
            "fullname",
            "firstname",
            "nickname",
            "whatisyourname",
            "emailaddress",
            "email",
        ],
    ],
    "item": [
        *(word + end for end in ("id", "") for word in _FILM_WORDS.split()),
        *["iid", "mid", "imdbid", "const"],
    ],
    "title": ["title", *(word + end for end in ("title", "name") for word in _FILM_WORDS.split())],
    "rating": [
        "yourrating",
        "myrating",
        "rating",
        "ratings",
        "userrating",
        "score",
        "stars",
        "rate",
        "grade",
        "vote",
    ],
    "time": [
        "timestamp",
        "daterated",
        "ratedat",
        "ratedon",
        "ratingdate",
        "date",
        "time",
        "datetime",
        "completiontime",
        "submittedat",
        "createdat",
        "starttime",
        "lastmodifiedtime",
        "watcheddate",
        "datewatched",
    ],
    "year": ["year", "releaseyear"],
    "genres": ["genres", "genre", "category", "categories"],
    "imdb": ["imdbid", "const"],
    "tmdb": ["tmdbid"],
    "name": ["name"],  # a person in a class's sheet, a film in one person's list
    "id": ["id", "no", "nr", "number", "index", "unnamed0"],
    "summary": [
        "total",
        "totals",
        "sum",
        "average",
        "avg",
        "mean",
        "median",
        "count",
        "grandtotal",
    ],
    "other": [
        "age",
        "gender",
        "sex",
        "class",
        "group",
        "comment",
        "comments",
        "note",
        "notes",
        "zip",
        "occupation",
    ],
}


def plain(text: str) -> str:
    """Drop case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text.casefold()))


def _key(header: str) -> str:
    """Ignore a unit or type: `Rating (1-5)`, `user_id:token`."""
    return (
        plain(re.sub(r"\(.*\)\s*$|:(token|float)\w*$", "", header))
        if _has_unit(header)
        else plain(header)
    )


def _has_unit(header: str) -> bool:
    return not re.search(r"\((18|19|20)\d\d\)\s*$", header)  # "Time (2020)" is a film


def columns_for(role: str, header: list[str]) -> list[int]:
    """Return the places of the columns that have this role, the likeliest first."""
    names = ROLES[role]
    found = [(names.index(key), n) for n, key in enumerate(map(_key, header)) if key in names]
    return [n for _, n in sorted(found)]


def column_for(header: list[str], *roles: str) -> int | None:
    """Return the likeliest column for the first role that has one."""
    return next((n for role in roles for n in columns_for(role, header)), None)
