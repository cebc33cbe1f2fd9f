"""Fit one peer library's model on one fold. Runs in the peers' environment, without recsys.

Usage: python peers.py MODEL FOLDER. Reads FOLDER's train and test tables, writes result.npz.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

# Fitting returns the function that predicts: ratings, or a row of probabilities for each pair.
Predict = Callable[[pd.DataFrame], np.ndarray]


def surprise_model(name: str) -> Callable[[pd.DataFrame], Predict]:
    import surprise

    def fit(train: pd.DataFrame) -> Predict:
        model = {
            "baseline": lambda: surprise.BaselineOnly(verbose=False),
            "SVD": lambda: surprise.SVD(random_state=0),
            "SVD++": lambda: surprise.SVDpp(cache_ratings=True, random_state=0),
            "kNN": lambda: surprise.KNNBaseline(
                sim_options={"name": "pearson_baseline", "user_based": False}, verbose=False
            ),
        }[name]()
        reader = surprise.Reader(rating_scale=(train.rating.min(), train.rating.max()))
        table = surprise.Dataset.load_from_df(train[["user", "item", "rating"]], reader)
        model.fit(table.build_full_trainset())
        return lambda test: np.array(
            [model.predict(*pair).est for pair in zip(test.user, test.item, strict=True)]
        )

    return fit


def lenskit_model(name: str) -> Callable[[pd.DataFrame], Predict]:
    from lenskit import batch
    from lenskit.als import BiasedMFScorer
    from lenskit.basic import BiasScorer
    from lenskit.data import ItemListCollection, from_interactions_df
    from lenskit.knn import ItemKNNScorer
    from lenskit.pipeline import predict_pipeline

    names = {"user": "user_id", "item": "item_id"}

    def fit(train: pd.DataFrame) -> Predict:
        scorer = {
            "bias": lambda: BiasScorer(damping=5),
            "ALS": lambda: BiasedMFScorer(embedding_size=50),
            "kNN": lambda: ItemKNNScorer(max_nbrs=40),
        }[name]()
        pipeline = predict_pipeline(scorer, fallback=name != "bias")
        pipeline.train(from_interactions_df(train[[*names, "rating"]].rename(columns=names)))

        def predict(test: pd.DataFrame) -> np.ndarray:
            pairs = test[list(names)].rename(columns=names)
            lists = ItemListCollection.from_df(pairs, ["user_id"])
            scored = batch.predict(pipeline, lists, n_jobs=1).to_df()
            scores = pairs.merge(scored, how="left", on=list(pairs))["score"]
            return scores.fillna(train.rating.mean()).to_numpy()

        return predict

    return fit


def myfm_model(name: str) -> Callable[[pd.DataFrame], Predict]:
    """Ordered probit, rank 10, 512 sweeps, implicit features both ways and the day: the
    settings of myFM's examples/ml-100k-regression.py."""
    import myfm
    from scipy import sparse

    def fit(train: pd.DataFrame) -> Predict:
        def columns(table: pd.DataFrame) -> list[pd.Series]:
            return [table.user, table.item, table.timestamp // 86_400]

        known = [pd.Index(column.unique()) for column in columns(train)]
        n_users, n_items, n_days = sizes = [len(index) + 1 for index in known]  # 0 is unseen

        def encode(table: pd.DataFrame) -> list[np.ndarray]:
            return [k.get_indexer(c) + 1 for k, c in zip(known, columns(table), strict=True)]

        users, items, _ = encode(train)
        rated = sparse.csr_matrix((np.ones(len(train)), (users, items)), sizes[:2])
        sides = []
        for matrix in rated, rated.T.tocsr():
            implicit = sparse.diags(np.maximum(np.diff(matrix.indptr), 1) ** -0.5) @ matrix
            sides.append(sparse.hstack([sparse.eye(matrix.shape[0]), implicit], format="csr"))

        def inputs(table: pd.DataFrame) -> tuple[sparse.csr_matrix, list]:
            *codes, days = encode(table)
            blocks = [myfm.RelationBlock(*pair) for pair in zip(codes, sides, strict=True)]
            return sparse.eye(n_days, format="csr")[days], blocks

        days, blocks = inputs(train)
        model = myfm.MyFMOrderedProbit(rank=10, random_seed=42).fit(
            days,
            np.unique(train.rating, return_inverse=True)[1],
            X_rel=blocks,
            group_shapes=[n_days, n_users, n_items, n_items, n_users],
            n_iter=512,
            n_kept_samples=512,
        )
        return lambda test: model.predict_proba(*inputs(test))

    return fit


def main(model: str, folder: Path) -> None:
    library, _, name = model.partition(" ")
    fit = {"Surprise": surprise_model, "LensKit": lenskit_model, "myFM": myfm_model}[library](name)
    train, test = (pd.read_parquet(folder / f"{part}.parquet") for part in ("train", "test"))
    if library == "LensKit":  # its first call sets up threads and compiles
        fit(train.head(5_000))(train.head(100))
    start = time.perf_counter()
    predict = fit(train)
    fitted = time.perf_counter()
    answer = predict(test.drop(columns="rating"))
    times = fitted - start, time.perf_counter() - fitted
    np.savez(folder / "result.npz", answer=answer, seconds=times)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
