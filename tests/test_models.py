"""Each model against an answer worked out another way."""

import numpy as np
import pandas as pd
import pytest
from conftest import all_pairs, table
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import recsys
from recsys.data.synthetic import make_ratings
from recsys.models import bayesian, sampler
from recsys.models.base import Pairs
from recsys.models.rows import Rows, solve_rows

FILMS = pd.DataFrame({"genres": ["A", "A|B", "B|C", "", "C"]}, range(1, 6))
TABLES = st.lists(st.tuples(*[st.integers(1, 5)] * 3), min_size=1, max_size=25).map(
    lambda rows: table((1, 1, 3), *rows)
)


def naive_crlrm(ratings, user, item, k, values=range(1, 6)):
    def smoothed(rows, broader):
        counts = np.array([(rows["rating"] == value).sum() for value in values])
        return (counts + k * broader) / (len(rows) + k) if len(rows) else broader

    genres = {film: set(filter(None, text.split("|"))) for film, text in FILMS["genres"].items()}
    of = {c: ratings[[c in genres[film] for film in ratings["item"]]] for c in "ABC"}
    x = np.array([of[c]["user"].nunique() for c in "ABC"])
    y = np.array([of[c]["rating"].sum() for c in "ABC"])
    line = np.polyval(np.polyfit(x, y / y.sum(), 1), x) if np.ptp(x) else np.ones(3)
    weights = {c: max(line["ABC".index(c)], 0) for c in genres.get(item, ())}
    prior = np.array([(ratings["rating"] == value).mean() for value in values])
    film = smoothed(ratings[ratings["item"] == item], prior)
    mixed = own = smoothed(ratings[ratings["user"] == user], prior)
    if weights:
        shares = list(weights.values()) if any(weights.values()) else None
        mixed = np.average(
            [smoothed(of[c][of[c]["user"] == user], own) for c in weights], 0, shares
        )
    product = film * mixed if (film * mixed).any() else film + mixed
    return product / product.sum()


@given(TABLES, st.sampled_from([0.5, 1, 7]))
def test_crlrm_equals_a_naive_loop(ratings, k):
    pairs = all_pairs(ratings)
    expected = [naive_crlrm(ratings, user, item, k) for user, item in pairs.to_numpy()]
    model = recsys.CRLRM(FILMS, k, scale=(1, 5)).fit(ratings)
    np.testing.assert_allclose(model.predict_proba(pairs), expected, atol=1e-9)


def test_erpm_by_hand():
    ratings = table((1, 1, 1), (1, 2, 2), (1, 3, 2), (2, 1, 2), (3, 4, 3))
    pairs = table((1, 1), (1, 4), (9, 1))
    # Film 1 is (1/2, 1/2, 0), user 1 is (1/3, 2/3, 0), film 4 is (0, 0, 1), all are (.2, .6, .2).
    np.testing.assert_allclose(
        recsys.ERPM(smoothing=0).fit(ratings).predict_proba(pairs),
        [[1 / 3, 2 / 3, 0], [1 / 6, 1 / 3, 1 / 2], [1 / 4, 3 / 4, 0]],
    )
    squared = recsys.ERPM(beta=2, smoothing=0).fit(ratings)
    np.testing.assert_allclose(squared.predict_proba(pairs)[0], [1 / 5, 4 / 5, 0])
    divided = recsys.ERPM(0.5, 2, 0, divide_prior=True).fit(ratings)
    np.testing.assert_allclose(divided.predict_proba(table((9, 9), (1, 1)))[0], [0.2, 0.6, 0.2])


@pytest.mark.parametrize("model", [recsys.ERPM(divide_prior=True), recsys.CRLRM(FILMS)], ids=repr)
@given(TABLES, TABLES)
def test_partial_fit_equals_a_refit(model, first, second):
    second = second.assign(
        user=second["user"] + 2, item=second["item"] + 1, rating=second["rating"] / 2
    )
    both = pd.concat([first, second])
    chances = (
        model.fit(first).partial_fit(second.astype({"user": str})).predict_proba(all_pairs(both))
    )
    np.testing.assert_allclose(chances, model.fit(both).predict_proba(all_pairs(both)), atol=1e-12)


def test_a_refused_partial_fit_loses_nothing(small):
    model = recsys.CRLRM(small.movies).fit(small.ratings)
    before = model.predict(small.ratings)
    for bad in table(("new", 1, np.pi)), table(("new", None, 3)):
        with pytest.raises(recsys.InputError):
            model.partial_fit(bad)
    np.testing.assert_array_equal(model.predict(small.ratings), before)


@pytest.mark.parametrize("movies", [None, FILMS.assign(genres=""), FILMS.set_axis(list("abcde"))])
def test_crlrm_says_that_it_needs_genres(movies):
    with pytest.raises(recsys.InputError, match="needs genres"):
        recsys.CRLRM(movies).fit(table((1, 1, 3)))


def test_the_regression_equals_scipys(movielens):
    line = recsys.CRLRM(movielens.movies).fit(movielens.ratings).regression_
    expected = stats.linregress(line.x, line.y)
    assert (line.a, line.b) == pytest.approx((expected.intercept, expected.slope))
    assert (line.a, line.b) == pytest.approx((-0.0470641, 0.000133058), rel=1e-5)
    assert line.fitted.index[line.fitted < 0].tolist() == ["Documentary", "unknown"]


def test_damped_biases_solve_the_ridge_regression(small):
    ratings = small.ratings
    inputs = pd.get_dummies(ratings[["user", "item"]].astype(str)).to_numpy(float)
    centred = ratings["rating"] - ratings["rating"].mean()
    biases = np.linalg.solve(inputs.T @ inputs + 3 * np.eye(inputs.shape[1]), inputs.T @ centred)
    expected = np.clip(ratings["rating"].mean() + inputs @ biases, 1, 5)
    np.testing.assert_allclose(recsys.BiasBaseline(3).fit(ratings).predict(ratings), expected, 1e-7)


def test_a_rating_does_not_see_itself_in_the_calibrated_counts(small):
    model = recsys.CalibratedCRLRM(small.movies).fit(small.ratings)
    row = small.ratings[small.ratings["item"].map(small.movies["genres"].map(len)) > 1][:1]
    others = small.ratings.drop(row.index)
    codes = Pairs(model.users_.find(row["user"]), model.items_.find(row["item"]), row)
    logs, _ = model._inputs(codes, 1.0 * (model.classes_ == row["rating"].item())[None])

    def smoothed(rows, broader):
        counts = rows["rating"].value_counts().reindex(model.classes_, fill_value=0)
        return (counts + 5 * broader) / (len(rows) + 5)

    own = others[others["user"] == row["user"].item()]
    user, genres = smoothed(own, model.prior_), small.movies["genres"]
    by_genre = [
        smoothed(own[[c in genres[m] for m in own["item"]]], user)
        for c in genres[row["item"].item()]
    ]
    film = smoothed(others[others["item"] == row["item"].item()], model.prior_)
    assert by_genre
    np.testing.assert_allclose(
        np.exp(logs[:, 0]) * model.prior_, [film, user, np.mean(by_genre, 0)]
    )


def test_knn_equals_a_naive_loop(small):
    train, test = small.ratings[60:], small.ratings[:60]
    baseline = recsys.BiasBaseline(5, scale=(-9, 9)).fit(train)
    wide = train.assign(e=train["rating"] - baseline.predict(train)).pivot(
        index="user", columns="item", values="e"
    )

    def similarity(m, j):
        x, y = wide[[m, j]].dropna().to_numpy().T
        overlap = len(x) ** 2 / (wide[[m, j]].count() + 3).prod()
        return (
            x @ y / np.sqrt((x @ x) * (y @ y)) * len(x) / (len(x) + 100) * overlap if len(x) else 0
        )

    expected = baseline.predict(test)
    for row, (user, item) in enumerate(test[["user", "item"]].to_numpy()):
        own = wide.loc[user].dropna()
        weights = pd.Series({j: similarity(item, j) for j in own.index}).clip(lower=0).nlargest(4)
        expected[row] += weights @ own[weights.index] / (weights.sum() + 0.02)
    np.testing.assert_allclose(
        recsys.ItemKNN(4).fit(train).predict(test), expected.clip(1, 5), 1e-5
    )


def test_knn_stores_a_fixed_number_of_neighbours(movielens):
    model = recsys.ItemKNN(n_stored=50).fit(movielens.ratings)
    assert model.neighbours_.films.shape == (1683, 50)


@pytest.mark.parametrize("width", [1, 5, 17])
def test_the_row_solver_equals_numpys(width):
    rng = np.random.default_rng(0)
    owners = np.append(rng.integers(1, 40, 300), [1] * 600).astype(np.int32)  # row 0 is empty
    rows = Rows.group(owners, rng.integers(0, 30, 900, np.int32), rng.normal(size=900), 40)
    partners, prior, noise = (rng.normal(size=(n, width)).astype("f4") for n in (30, 40, 40))
    theirs, own, precisions = (
        rng.uniform(0.5, 2, shape).astype("f4") for shape in (30, 40, (40, width))
    )
    means, draws = solve_rows(*rows, partners, theirs, own, prior, precisions, noise)
    for row in range(40):
        others, targets = (a[rows.starts[row] : rows.starts[row + 1]] for a in rows[1:])
        inputs = np.column_stack([np.ones(len(others)), partners[others, 1:]])
        weighted = inputs.T * own[row] * theirs[others]
        precision = np.diag(precisions[row]) + weighted @ inputs
        moment = precisions[row] * prior[row] + weighted @ (targets - partners[others, 0])
        mean = np.linalg.solve(precision, moment)
        np.testing.assert_allclose(means[row], mean, atol=1e-4)
        spread = np.linalg.solve(np.linalg.cholesky(precision).T, noise[row])
        np.testing.assert_allclose(draws[row], mean + spread, atol=1e-4)


def test_the_sampler_recovers_a_known_model_and_its_noise():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 0.7, (150, 2)) @ rng.normal(0, 0.7, (2, 60))
    users, items = np.array(np.nonzero(rng.random(truth.shape) < 0.6), np.int32)
    ratings = truth[users, items] + rng.normal(0, 0.4, len(users))
    sides = [
        sampler.Side(Rows.group(*codes, ratings, n), np.ones((n, 1), "f4"), 4, rng)
        for codes, n in (((users, items), 150), ((items, users), 60))
    ]
    sweeps = [sweep for sweep, _ in zip(sampler.sample(*sides, False), range(80), strict=False)][
        20:
    ]
    mean = np.mean(
        [u.rows[:, :1] + m.rows[:, 0] + u.rows[:, 1:] @ m.rows[:, 1:].T for u, m in sweeps], 0
    )
    assert np.std(mean - truth) < 0.16
    assert np.mean([u.reliability for u, _ in sweeps]) ** -0.5 == pytest.approx(0.4, abs=0.015)


def test_use_time_needs_timestamps_and_takes_dates(small):
    model = recsys.BayesianMF(use_time=True, n_sweeps=6)
    expected = model.fit(small.ratings).predict(small.ratings)
    dated = small.ratings.assign(timestamp=pd.to_datetime(small.ratings["timestamp"], unit="s"))
    np.testing.assert_array_equal(model.predict(dated), expected)
    with pytest.raises(recsys.InputError, match="needs a timestamp"):
        model.predict(dated[["user", "item"]])


def test_neighbours_get_weight_only_where_the_factors_leave_something(movielens, monkeypatch):
    monkeypatch.setattr(bayesian, "PILOT_RATINGS", 95_000)
    real, made_up = (
        recsys.BayesianMF(data.movies, n_sweeps=6).fit(data.ratings).neighbour_gain_
        for data in (movielens, make_ratings(100_000, 900, 600))  # the second has factors alone
    )
    assert made_up < 0.45
    assert real > 0.7
