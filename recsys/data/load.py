"""Load whatever a `DATA` argument or a `dataset` parameter names."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from recsys.data.dataset import Dataset
from recsys.data.files import PathLike, read_ratings
from recsys.data.movielens import EDITIONS, edition, fetch, load_movielens
from recsys.data.toy import TOY_FILE, load_toy
from recsys.errors import InputError


def is_named(source: PathLike) -> bool:
    """Say whether `source` names a known data set, which wins over a file of that name."""
    return source == "toy" or edition(source) is not None


def load(source: PathLike, **options: Any) -> Dataset:
    """Load `"toy"`, a MovieLens edition, or a path. `options` are those of `read_ratings`."""
    options = {name: value for name, value in options.items() if value is not None and value != ""}
    if options.get("transposed") is False:
        del options["transposed"]
    if is_named(source) and not options:
        return load_toy() if source == "toy" else load_movielens(source)
    if is_named(source):
        source = fetch(name) if (name := edition(source)) else TOY_FILE
    elif not str(source) or not Path(source).expanduser().exists():
        raise InputError(
            f"'{source}' is not a file, a folder, or one of toy, {', '.join(EDITIONS)}."
        )
    data = read_ratings(source, **options)
    return replace(data, name="MovieLens 100K") if data.is_100k else data
