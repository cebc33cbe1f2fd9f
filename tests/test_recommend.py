import numpy as np
import pandas as pd
import pytest
from conftest import INPUTS, table
from scipy import sparse
from threadpoolctl import threadpool_limits

import recsys
from recsys.models.affinity import fit_affinities


@pytest.fixture(scope="module")
def recommender(movielens):
    return recsys.Recommender(movielens.movies).fit(movielens.ratings)


def test_affinities_are_each_films_ridge_regression():
    rng = np.random.default_rng(0)
    interests = np.array([rng.permutation([1, 0.5, 0.2, 0, 0, 0]) for _ in range(40)], np.float32)
    weights = fit_affinities(sparse.csr_array(interests), 3, 0)
    for film in range(6):
        others = np.delete(interests, film, axis=1)
        expected = np.linalg.solve(others.T @ others + 3 * np.eye(5), others.T @ interests[:, film])
        np.testing.assert_allclose(weights[:, film], np.insert(expected, film, 0), atol=1e-5)


def test_lists_leave_out_rated_films(recommender, movielens):
    lists = recommender.recommend()
    assert list(lists) == ["user", "rank", "item", "title", "predicted_rating", "because"]
    assert len(lists) == 9430
    assert lists.merge(movielens.ratings).empty
    assert (lists["title"] == lists["item"].map(movielens.movies["title"])).all()
    alone = recommender.recommend("22")
    pd.testing.assert_frame_equal(alone, lists[lists["user"] == 22].reset_index(drop=True))


def test_order_and_reasons_come_from_the_score(recommender, movielens):
    own = movielens.ratings.query("user == 196").set_index("item")["rating"]
    interests = own.map({1: 0, 2: 0.2, 3: 0.45, 4: 0.9, 5: 1.1})
    labels = recommender.items_.labels
    terms = (
        pd.DataFrame(recommender.affinities_, labels, labels).loc[own.index].mul(interests, axis=0)
    )
    found = recommender.recommend(196)
    assert found["item"].tolist() == terms.sum().drop(own.index).nlargest(10).index.tolist()
    for item, because in zip(found["item"], found["because"], strict=True):
        assert because == "; ".join(movielens.movies["title"][terms[item].nlargest(3).index])


def test_a_new_person_gets_the_list_of_their_twin(recommender, movielens):
    own = movielens.ratings.query("user == 196")[["item", "rating"]]
    new, known = recommender.recommend_new(own), recommender.recommend(196)
    assert new["item"].tolist() == known["item"].tolist()
    np.testing.assert_allclose(new["predicted_rating"], known["predicted_rating"], atol=1e-4)


def test_no_ratings_gives_popular_films_and_says_so(recommender, capsys):
    for nothing in None, table(("no such film", 4), columns=("item", "rating")):
        lists = recommender.recommend_new(nothing)
        assert lists["title"][0] == "Star Wars (1977)"
        assert set(lists["because"]) == {"popular and well liked"}
        assert "popular, well-liked" in capsys.readouterr().err


def test_genre_and_unknowns(recommender, movielens):
    noir = recommender.recommend(196, 100, "film-noir")
    assert 10 < len(noir) < 100
    assert all("Film-Noir" in movielens.movies["genres"][item] for item in noir["item"])
    with pytest.raises(recsys.InputError, match="choose from Action"):
        recommender.recommend(196, genre="Polka")
    with pytest.raises(recsys.InputError, match="no user '9999'"):
        recommender.recommend([196, 9999])


def test_ties_do_not_depend_on_row_order():
    ratings = table(("a", "x", 5), *[(f"u{film}", film, 4) for film in "dbca"])
    for rows in ratings, ratings[::-1]:
        assert recsys.Recommender().fit(rows).recommend("a")["item"].tolist() == list("abcd")


def test_films_past_the_limit_still_fill_a_list(small):
    lists = recsys.Recommender(max_films=5).fit(small.ratings).recommend(n=50)
    assert len(lists) + len(small.ratings) == small.ratings[["user", "item"]].nunique().prod()


def test_someone_who_has_seen_everything_gets_an_empty_list():
    assert recsys.Recommender().fit(table((1, 1, 4))).recommend().empty


@pytest.mark.parametrize("export", ["imdb", "letterboxd", "movielens"])
def test_exports_match_both_catalogues(export, movielens, latest_small):
    mine = recsys.read_ratings(INPUTS / f"export_{export}.csv")
    linked = recsys.match_films(mine, latest_small)
    assert linked.ratings["item"].tolist() == [
        1,
        50,
        260,
        318,
        364,
        588,
        593,
        595,
        608,
        7,
        915,
        4973,
    ]
    assert linked.ratings["rating"].tolist() == [4.5, 4, 5, 4, 5, 4.5, 1.5, 5, 2, 3, 4, 3.5]
    by_title = recsys.match_films(mine, movielens)
    assert by_title.ratings["item"].tolist() == [1, 12, 50, 64, 71, 95, 98, 588, 100, 274, 486]
    assert by_title.unmatched[0].startswith("Am")


@pytest.mark.parametrize(
    "text",
    [
        "title,rating\nthe usual suspects,8\nSabrina,6\nLes Miserables (1995),2\nSeven,10\n",
        "title,rating\nUsual Suspects,8/10\nSabrina,6/10\nLes Miserables,2/10\nSeven,10/10\n",
        "the usual suspects;4\nSabrina;3\nMisérables, Les (1995);1\nSe7en;5\n",
        "Name,Year,Score\nUsual Suspects,1996,4\nSabrina,,3\nles misérables,1995,1\nSeven,1995,5\n",
    ],
)
def test_plain_lists(text, movielens, write):
    matches = recsys.match_films(recsys.read_ratings(write(text), one_person=True), movielens)
    assert matches.ratings.to_numpy().tolist() == [[12, 4], [543, 1], [11, 5]]
    assert matches.unmatched == ["Sabrina"]


def test_a_stated_top_is_used_and_an_unclear_scale_is_queried(movielens, write):
    def match(text):
        return recsys.match_films(recsys.read_ratings(write(text), one_person=True), movielens)

    assert match("Jaws,4/10\nFargo,5/10\n").ratings["rating"].tolist() == [2, 2.5]
    with pytest.raises(recsys.InputError, match="--mine-scale"):
        match("Jaws,-2\nFargo,2\n")


def test_blas_threads_do_not_change_the_scores(recommender, movielens):
    for count in 1, 2:
        with threadpool_limits(count):
            refitted = recsys.Recommender().fit(movielens.ratings)
        np.testing.assert_array_equal(refitted.affinities_, recommender.affinities_)
