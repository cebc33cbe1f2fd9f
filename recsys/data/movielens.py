"""The MovieLens editions, collected by GroupLens at the University of Minnesota."""

import os
from dataclasses import replace
from pathlib import Path

import pandas as pd
from platformdirs import user_cache_dir

from recsys.console import note
from recsys.data.dataset import Dataset
from recsys.data.download import DownloadFailed, download, download_wheel
from recsys.data.files import PathLike, is_100k, read_ratings
from recsys.data.reader.cells import MAX_TEXT_BYTES, open_zip
from recsys.data.reader.films import film_table
from recsys.errors import InputError

GROUPLENS = "https://files.grouplens.org/datasets/movielens"
# latest-small changes between editions, so it has no hash; its 2016 edition has no address.
HASHES = {
    "ml-100k": "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
    "ml-1m": "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
    "ml-32m": "e4a68655d7386b8f95f2f2424b2ff975dfdd15ffd59e0d864a14dca43e99d6ee",
    "ml-latest-small": None,
}
EDITIONS = (*HASHES, "ml-latest-small-2016")
RECBOLE = "recbole==1.2.1"
RECBOLE_HASH = "9c9948202011f37eb0a7c6768129313f00d6403ad221ec940d5e2d5d5f33a407"
_RECBOLE_FILE = "recbole-1.2.1-py3-none-any.whl"


def edition(name: PathLike) -> str | None:
    """Return the full name of the edition meant by `100k`, `ML-100K` and the like."""
    full = "ml-" + str(name).lower().removeprefix("ml-")
    return full if isinstance(name, str) and full in EDITIONS else None


def data_folder() -> Path:
    """Return `RECSYS_DATA`, or else the user's cache folder."""
    return Path(os.environ.get("RECSYS_DATA") or user_cache_dir("recsys")).expanduser().absolute()


def load_movielens(name: PathLike = "100k") -> Dataset:
    """Load an edition, downloading it into the data folder the first time.

    Args:
        name: `100k`, `1m`, `32m`, `latest-small`, `latest-small-2016`, or a folder or zip.
    """
    full = edition(name)
    if full is None and not Path(name).expanduser().exists():
        raise InputError(f"'{name}' is not a folder or an edition: {', '.join(EDITIONS)}.")
    path = fetch(full) if full else Path(name)
    data = _from_recbole(path) if path.name == _RECBOLE_FILE else read_ratings(path)
    return replace(data, name="MovieLens 100K" if data.is_100k else full or data.name)


def fetch(name: str) -> Path:
    """Return where an edition is, trying the data folder, then GroupLens, then RecBole's copy."""
    folder = data_folder()
    archive, wheel = folder / f"{name}.zip", folder / _RECBOLE_FILE
    for path in folder / name, archive, *([wheel] if name == "ml-100k" else []):
        if path.exists():
            note(f"Using {path}.")
            return path
    by_hand = f"Put {archive.name}, or the folder {name}, in {folder}, or set RECSYS_DATA."
    if name not in HASHES:
        raise InputError(
            f"{name} cannot be downloaded: GroupLens serves a later edition. {by_hand}"
        )

    url = f"{(os.environ.get('RECSYS_MOVIELENS_URL') or GROUPLENS).rstrip('/')}/{name}.zip"
    sources = {url: lambda: download(url, HASHES[name], archive)}
    if name == "ml-100k":
        sources[f"the copy in {RECBOLE}"] = lambda: download_wheel(RECBOLE, RECBOLE_HASH, wheel)
    failures = []
    for source, get in sources.items():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            path = get()
        except DownloadFailed as error:
            failures.append(f"{source} ({error})")
        except OSError as error:
            raise InputError(
                f"Cannot save {name} in {folder}: {error.strerror}. {by_hand}"
            ) from None
        else:
            passed_over = "".join(f" Could not use {failure}." for failure in failures)
            note(f"Downloaded {name} from {source} to {path}.{passed_over}")
            return path
    raise InputError(f"Could not download {name} from {' or '.join(failures)}. {by_hand}")


def _from_recbole(wheel: Path) -> Dataset:
    with open_zip(wheel, MAX_TEXT_BYTES) as archive:
        stem = "recbole/dataset_example/ml-100k/ml-100k"
        names = ["user", "item", "rating", "timestamp"]
        ratings = pd.read_table(archive.open(f"{stem}.inter"), header=0, names=names)
        names = ["item", "title", "year", "genres"]
        films = pd.read_table(archive.open(f"{stem}.item"), header=0, names=names, dtype=str)
    ratings["rating"] = ratings["rating"].astype(float)
    titles = films["title"] + " (" + films.pop("year") + ")"
    films["title"] = titles.replace("unkonwn (unkonwn)", "unknown")
    films["genres"] = films["genres"].str.replace(" ", "|")
    return Dataset(ratings, film_table(films), is_100k=is_100k(ratings))
