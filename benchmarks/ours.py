"""Time one feature of recsys in a process of its own, so that its peak memory is its own.

Usage: python -m benchmarks.ours TASK FOLDER. Writes FOLDER/result.npz.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import recsys
from recsys.data.synthetic import make_ratings
from recsys.models.registry import make_model

SHAPES = {"1M": (6_040, 3_706), "10M": (70_000, 10_700), "32M": (200_000, 87_000)}


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """Return the median seconds, and the result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


def save_fold(folder: Path, train: pd.DataFrame, test: pd.DataFrame, movies: pd.DataFrame) -> None:
    """Write one split where both our workers and the peers' read it."""
    folder.mkdir(parents=True, exist_ok=True)
    train.to_parquet(folder / "train.parquet", index=False)
    test.to_parquet(folder / "test.parquet", index=False)
    movies.to_pickle(folder / "movies.pickle")


def prepare(folder: Path) -> None:
    """Make the data that the folder's name describes, such as `10M-text`; 10% is for testing."""
    size, ids = folder.name.split("-")
    if size in SHAPES:
        data = make_ratings(int(size[:-1]) * 10**6, *SHAPES[size], step=1 if size == "1M" else 0.5)
    else:
        data = recsys.load(size.lower())
    ratings, movies = data.ratings, data.movies
    if movies is None:  # the toy table: number its ids, and make up genres
        ratings = ratings.assign(
            **{side: ratings[side].str[1:].astype(int) for side in ("user", "item")}
        )
        movies = pd.DataFrame({"genres": [("A",), ("B",)] * 4}, pd.RangeIndex(1, 9, name="item"))
    if ids == "text":
        ratings = ratings.assign(
            **{side: side[0] + ratings[side].astype("str") for side in ("user", "item")}
        )
        movies = movies.set_axis("i" + movies.index.astype("str"))
    train, test = recsys.make_folds(recsys.Dataset(ratings), "u1", n_folds=10)[0]
    save_fold(folder, train, test, movies)
    unquoted = pa.csv.WriteOptions(quoting_style="none")
    for name, table in ("ratings", ratings), ("pairs", test[["user", "item"]].head(100_000)):
        pa.csv.write_csv(
            pa.Table.from_pandas(table, preserve_index=False), folder / f"{name}.csv", unquoted
        )
    movies.assign(genres=movies["genres"].str.join("|")).to_csv(folder / "movies.csv")


def bare_numpy(train: pd.DataFrame) -> Callable[[pd.DataFrame], np.ndarray]:
    """ERPM with no checks at all: the yardstick for the counting models."""
    positions, values = pd.factorize(train["rating"])
    prior, tables = np.bincount(positions) / len(train), []
    for side in "user", "item":
        codes, ids = pd.factorize(train[side])
        cells = codes * len(values) + positions
        counts = np.bincount(cells, minlength=(len(ids) + 1) * len(values)).reshape(-1, len(values))
        tables.append((side, ids, (counts + prior) / (counts.sum(axis=1, keepdims=True) + 1)))

    def predict(test: pd.DataFrame) -> np.ndarray:
        user, film = (table[ids.get_indexer(test[side])] for side, ids, table in tables)
        product = user * film
        return product @ values.to_numpy() / product.sum(axis=1)

    return predict


def measure(task: str, folder: Path) -> dict[str, Any]:
    """Return the task's `seconds` and, for a model, its predictions."""
    if task == "read":
        read = recsys.read_ratings
        return {"seconds": [timed(lambda: read(folder / "ratings.csv", folder / "movies.csv"))[0]]}
    train, test = (pd.read_parquet(folder / f"{part}.parquet") for part in ("train", "test"))
    movies, pairs = pd.read_pickle(folder / "movies.pickle"), test.drop(columns="rating")
    quick = 5 if len(train) < 10**7 else 1
    if task == "bare NumPy":
        fit, predict = timed(lambda: bare_numpy(train), quick)
        seconds, answer = timed(lambda: predict(pairs), quick)
        return {"seconds": [fit, seconds], "answer": answer}
    if task == "partial_fit":
        model = recsys.CRLRM(movies).fit(train)
        return {"seconds": [timed(lambda: model.partial_fit(test.head(1000)), quick)[0]]}
    if task == "compare":
        models = {"erpm": recsys.ERPM(), "crlrm": recsys.CRLRM(movies)}
        data, compare = recsys.Dataset(train), recsys.compare
        return {"seconds": [timed(lambda: compare(models, data, "kfold"))[0]]}
    if task == "recommender":
        recsys.Recommender().fit(train.head(1000)).recommend()
        fit, recommender = timed(lambda: recsys.Recommender(movies).fit(train))
        one = timed(lambda: recommender.recommend(train["user"].iloc[0]), 5)[0]
        return {"seconds": [fit, timed(recommender.recommend)[0], one]}

    name, _, variant = task.partition("+")
    model = make_model(name)
    settings = {
        "movies": movies,
        "use_time": variant == "time",
        "damping": 5 * (variant == "damping"),
    }
    model.set_params(
        **{k: v for k, v in settings.items() if k in model.get_params() and (k == "movies" or v)}
    )
    small = train.head(1000)
    start_up = timed(lambda: model.fit(small).predict(small))[0]  # loads or compiles the kernels
    repeats = quick if name in ("mean", "baseline", "erpm", "crlrm") else 1
    fit = timed(lambda: model.fit(train), repeats)[0]
    seconds, answer = timed(lambda: model.predict(pairs), repeats)
    result = {"seconds": [fit, seconds], "answer": answer, "start_up": start_up}
    if hasattr(model, "predict_proba") and len(test) <= 100_000:
        result["answer"] = model.predict_proba(pairs)
    return result


if __name__ == "__main__":
    task, folder = sys.argv[1], Path(sys.argv[2])
    if task == "prepare":
        prepare(folder)
    else:
        np.savez(folder / "result.npz", **measure(task, folder))
