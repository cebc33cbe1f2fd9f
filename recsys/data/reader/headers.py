"""The one table of header names."""

import re
import unicodedata

_PEOPLE = "user person critic rater reviewer student respondent viewer customer member participant"
_FILMS = "movie film item product"


def _each(words: str, *endings: str) -> str:
    return " ".join(word + ending for ending in endings for word in words.split())


# Within a role, an earlier name wins over a later one.
ROLES = {
    "user": _each(_PEOPLE, "id", "", "name", "number")
    + " uid yourname fullname firstname nickname whatisyourname emailaddress email",
    "surname": "lastname surname familyname",
    "item": _each(_FILMS, "id", "") + " iid mid imdbid const",
    "title": "title " + _each(_FILMS, "title", "name"),
    "rating": "yourrating myrating rating ratings userrating score stars rate grade vote",
    "time": "timestamp daterated ratedat ratedon ratingdate date time datetime completiontime "
    "submittedat createdat starttime lastmodifiedtime watcheddate datewatched",
    "year": "year releaseyear",
    "genres": "genres genre category categories",
    "imdb": "imdbid const",
    "tmdb": "tmdbid",
    "name": "name",  # a person in a class's sheet, a film in one person's list
    "id": "# id no nr number index unnamed0",
}
# A heading made only of these words is not a film: "Mean rating", but not "Mean Girls".
_SUMMARY = set("total totals sum average averages avg mean median count".split())
_BACKGROUND = _SUMMARY | set(
    "age gender sex class group semester study year zip occupation grand overall your of per "
    "number rating ratings score scores points film films movie movies seen watched rated".split()
)


def plain(text: str) -> str:
    """Drop case, accents, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text.casefold()))


def _key(heading: str) -> str:
    """Ignore a unit or type, as in `Rating (1-5)` or `user_id:token`, but not a film's year."""
    return plain(re.sub(r"\((?!\d{4}\)).*\)$|:(token|float)\w*$", "", heading)) or heading


def columns_for(header: list[str], *roles: str) -> list[int]:
    """Return the places of the columns that have these roles, the likeliest first."""
    names = " ".join(ROLES[role] for role in roles).split()
    found = [(names.index(key), n) for n, key in enumerate(map(_key, header)) if key in names]
    return [n for _, n in sorted(found)]


def column_for(header: list[str], *roles: str) -> int | None:
    """Return the likeliest column for the first role that has one."""
    return next(iter(columns_for(header, *roles)), None)


def is_background(heading: str) -> bool:
    """Say whether a heading names a fact about a person, or a summary, and not a film."""
    words = re.findall(r"\w+", heading.casefold())
    question = words[:2] in (["how", "many"], ["how", "often"], ["how", "old"])
    return question or (bool(words) and set(words) <= _BACKGROUND)


def is_summary(label: str) -> bool:
    """Say whether a row's label is one like "Total" or "Class average"."""
    return is_background(label) and not _SUMMARY.isdisjoint(re.findall(r"\w+", label.casefold()))
