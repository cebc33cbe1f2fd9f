"""Run every model on every fold, and put intervals on their differences."""

import time
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone

from recsys.console import note, track
from recsys.errors import InputError, UnknownIdsWarning, Unsuited
from recsys.evaluation.splits import Folds

RESAMPLES = 1000

# A judge takes a fitted model and the training and test tables.
Judge = Callable[[Any, pd.DataFrame, pd.DataFrame], Any]


def run_folds(
    models: Mapping[str, Any], folds: Folds, judge: Judge, reference: str | None, n_jobs: int | None
) -> tuple[dict[str, list[tuple[float, Any]]], str]:
    """Return each model's seconds to fit and its judge's result on each fold, and the reference."""
    if not (isinstance(models, Mapping) and models) or any(
        isinstance(m, type) for m in models.values()
    ):
        raise InputError("Pass the models as a dictionary, such as {'erpm': recsys.ERPM()}.")
    if reference is not None and reference not in models:
        raise InputError(f"The reference must be one of {', '.join(models)}, not '{reference}'.")
    jobs = (delayed(_run_fold)(models, folds, fold, judge) for fold in range(len(folds)))
    by_fold = list(track(Parallel(n_jobs, return_as="generator")(jobs), "Folds", len(folds)))
    results, refusals = {}, {}
    for name in models:
        outcomes = [fold[name] for fold in by_fold]
        if refusal := next((found for found in outcomes if isinstance(found, Unsuited)), None):
            refusals[name] = refusal
        else:
            results[name] = outcomes
    if not results or reference in refusals:
        raise refusals[reference or next(iter(models))]
    for name, refusal in refusals.items():
        note(f"Left out {name}. {refusal}")
    return results, reference or next(iter(results))


def _run_fold(models: Mapping[str, Any], folds: Folds, fold: int, judge: Judge) -> dict[str, Any]:
    train, test = folds[fold]
    outcomes: dict[str, Any] = {}
    for name, prototype in models.items():
        model = clone(prototype)
        if model.get_params().get("scale", ...) is None:
            model.set_params(scale=folds.scale)
        try:
            start = time.perf_counter()
            model.fit(train.drop(columns="rating"), train["rating"])
            seconds = time.perf_counter() - start
            # The results report the share of unseen ids, so a warning would add nothing.
            with warnings.catch_warnings(action="ignore", category=UnknownIdsWarning):
                outcomes[name] = seconds, judge(model, train, test)
        except Unsuited as refusal:
            outcomes[name] = refusal.with_traceback(None)
    return outcomes


def paired_interval(
    totals: np.ndarray, counts: np.ndarray, reference: int, root: bool = False
) -> np.ndarray:
    """Return 95% limits for each model's score minus the reference's, by resampling users.

    `totals` is models by folds by users, and `counts` folds by users. A score is a fold's
    total over its count, or the `root` of that, averaged over the folds.
    One user gives no interval.
    """
    tested = counts.any(axis=0)
    totals, counts, n_users = totals[..., tested], counts[:, tested], int(tested.sum())
    if n_users < 2 or len(totals) < 2:
        limits = np.full((2, len(totals)), np.nan)
        limits[:, reference] = 0
        return limits
    rng, gaps = np.random.default_rng(0), []
    for _ in range(RESAMPLES // 50):
        draws = rng.integers(n_users, size=(50, n_users))
        weights = np.array([np.bincount(draw, minlength=n_users) for draw in draws], float).T
        sizes = counts @ weights
        means = totals @ weights / np.where(sizes, sizes, np.nan)
        scores = np.nanmean(np.sqrt(means) if root else means, axis=1)
        gaps.append(scores - scores[reference])
    return np.quantile(np.hstack(gaps), [0.025, 0.975], axis=1)
