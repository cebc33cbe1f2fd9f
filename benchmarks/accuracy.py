"""Our models and the peers' on the same folds, one after another."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import recsys
from benchmarks.ours import save_fold
from benchmarks.workers import WORK, data_folder, measure
from recsys.data.scale import median

PEERS = [
    *(f"Surprise {name}" for name in ("baseline", "SVD", "SVD++", "kNN")),
    *(f"LensKit {name}" for name in ("bias", "ALS", "kNN")),
    "myFM",
]
OURS = [
    "erpm",
    "crlrm",
    "baseline+damping",
    "calibrated",
    "als",
    "knn",
    "bayesian",
    "bayesian+time",
]


def score(task: str, folder: Path) -> dict[str, float]:
    """Run one model on one fold. A model with no distribution is rounded to the scale for MAE."""
    result = measure(task, folder)
    answer, (fit, predict) = result["answer"], result["seconds"]
    actual = pd.read_parquet(folder / "test.parquet", columns=["rating"])["rating"]
    values, scores = recsys.Scale.learn(actual.to_numpy()).values, {}
    if answer.ndim == 2:
        scores["log loss"] = recsys.log_loss(actual, answer, values)
        mean, whole = answer @ values, median(answer, values)
    else:
        mean = answer.clip(values[0], values[-1])
        whole = values[np.searchsorted((values[1:] + values[:-1]) / 2, mean)]
    errors = {"RMSE": recsys.rmse(actual, mean), "MAE": recsys.mae(actual, mean)}
    times = {"fit s": fit, "predict s": predict}
    return errors | {"MAE, on scale": recsys.mae(actual, whole)} | scores | times


def on_folds(dataset: str, split: str, tasks: list[str]) -> pd.DataFrame:
    """Return the means over the folds."""
    data, rows = recsys.load(dataset), {}
    for number, fold in enumerate(recsys.make_folds(data, split)):
        save_fold(WORK / "fold", *fold, data.movies)
        rows |= {(task, number): score(task, WORK / "fold") for task in tasks}
    table = pd.DataFrame(rows).T
    means = table.groupby(level=0, sort=False).mean()
    if data.is_100k and split == "canonical":
        means.insert(0, "u1 RMSE", table["RMSE"].xs(0, level=1))
    return means


def best_on(dataset: str, split: str) -> pd.DataFrame:
    """Return the errors of the best peer and of our best model."""
    table = on_folds(dataset, split, ["myFM", "bayesian", "bayesian+time"])
    return table.drop(columns=["fit s", "predict s"])


def on_made_up(size: str, tasks: list[str]) -> pd.DataFrame:
    """Return the results on one split of made-up data."""
    table = pd.DataFrame({task: score(task, data_folder(size)) for task in tasks}).T
    return table[["RMSE", "fit s", "predict s"]]


def compiling() -> pd.DataFrame:
    """Return what each model's first fit costs, before and after its loops are in the cache."""
    rows = {}
    for task in "als", "knn", "bayesian+time":
        with tempfile.TemporaryDirectory() as cache:
            runs = (measure(task, data_folder("100K"), NUMBA_CACHE_DIR=cache) for _ in range(2))
            rows[task] = [float(result["start_up"]) for result in runs]
    return pd.DataFrame(rows, ["first ever fit s", "first fit in a process s"]).T


def lists() -> pd.DataFrame:
    """Return nDCG@10 of the recommender and of popularity."""
    rankers = {order: recsys.Recommender(rank_by=order) for order in ("popularity", "taste")}
    return pd.DataFrame(
        {
            f"{name}, {split}": recsys.compare_rankings(rankers, recsys.load(name), split)["ndcg"]
            for name in ("100k", "latest-small-2016")
            for split in ("canonical", "last")
        }
    ).T
