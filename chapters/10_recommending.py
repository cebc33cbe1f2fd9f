# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,-all
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,jupytext,-jupytext.text_representation
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Recommending
#
# Both of our sources promise recommendations, and stop at a table of errors. Is a good list simply
# the films with the highest predicted ratings?

# %% tags=["parameters"]
dataset = "100k"  # a MovieLens name, or a file, folder or zip of ratings
movies_file = ""  # a table of films and genres, for a file of ratings
user = ""  # whose list to show; left empty, one is chosen
list_length = 10  # films in each list
mine_file = ""  # your own export or list of ratings, for the last section

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

import recsys
from recsys.evaluation.ranking import score_lists
from recsys.report import (
    begin,
    check_answer,
    example_pair,
    gap,
    literal,
    load_data,
    plots,
    record,
    say,
    versus,
)

# %% tags=["remove-cell"]
begin(globals())

# %% [markdown]
# ## Sorting by predicted rating
#
# Let us try it. We take one user, predict their rating of every film that they have not rated, and
# sort. The last column counts each film's training ratings.

# %%
data = load_data(dataset, movies_file)
train, test = recsys.make_folds(data)[0]
user = user or example_pair(data, train, test)[0]
audience = train["item"].value_counts()

# %% tags=["nbval-ignore-output"]
by_rating = recsys.Recommender(
    data.movies, recsys.BiasBaseline(), rank_by="rating"
).fit(train)
obvious = by_rating.recommend(user, list_length).set_index("rank")
obvious["ratings"] = obvious["item"].map(audience)
obvious[["title", "predicted_rating", "ratings"]].round(2)

# %% tags=["remove-input", "nbval-ignore-output"]
say(
    f"That is the baseline's list for user {literal(user)}. The median number of training ratings "
    f"of its films is {obvious['ratings'].median():.0f}.",
    f"For the films that people went on to rate, it is {test['item'].map(audience).median():.0f}.",
)

# %% [markdown]
# Two things go wrong. The top of a sorted list collects the largest *errors*, and those belong to
# the films that we know least. A better model eases that.
#
# The deeper trouble is that RMSE is measured only on films that people chose to watch. A predicted
# rating answers "how would they rate it, *if* they watched it?" A recommendation must also ask
# whether they would want to.
#
# ## Scoring a list
#
# We call a recommended film a *hit* if the user rated it in the test set and liked it. Liking means
# the top quarter of the scale, which on MovieLens 100K is 4 or 5 stars.
#
# - *Precision* is the share of the list that hits. It is no relation of the last chapter's
#   precision.
# - *Recall* is the share of the user's liked test films that the list finds.
# - *Coverage* is the share of all films that appear in somebody's list.
# - *nDCG*, the normalised discounted cumulative gain, gives more credit for a hit near the top. A
#   hit at rank $i$ earns $1 / \log_2(i + 1)$, and we divide the total by that of a perfect list.
#
# Suppose that a user liked three held-out films, and a list of five finds two of them.

# %%
ranks = np.arange(1, 6)
hits = np.array([0, 1, 0, 1, 0])
credit = 1 / np.log2(ranks + 1)
by_hand = [hits @ credit / credit[:3].sum(), hits.mean(), hits.sum() / 3]

lists = pd.DataFrame({"user": "Ann", "rank": ranks, "item": list("ABCDE")})
scores = score_lists(lists, pd.DataFrame({"user": "Ann", "item": list("BDZ")}), n=5)
assert np.allclose(scores, by_hand)
scores

# %% [markdown]
# These measures have a blind spot. A fine film that the user never found counts as a miss, so they
# lean towards popular films. That is one reason to watch coverage as well.
#
# ## Predicting what people watch and like
#
# We change the target. Each cell of the matrix gets an *interest* $x_{um}$: 0 for an unrated or
# one-star film, and 0.2, 0.45, 0.9 and 1.1 for two to five stars. This time the gaps are data,
# since they say what a person did not choose.
#
# Then we predict each film's column from all the other columns, by ridge regression:
#
# $$
# \text{score}(u, m) = \sum_{j \ne m} x_{uj} \, W_{jm}.
# $$
#
# The weight $W_{jm}$ says how much an interest in film $j$ foretells an interest in film $m$.
# [Steck](../docs/bibliography.md) showed that one matrix inverse solves all of these regressions at
# once. With $G = (X^\top X + \lambda I)^{-1}$, where $X$ is now the whole table of interests,
#
# $$
# W_{jm} = -\frac{G_{jm}}{G_{mm}} \quad \text{for } j \ne m.
# $$
#
# We can check that on the toy table, with interests of just 0 and 1, against the regression for one
# film.

# %%
toy = recsys.load_toy().ratings.pivot(index="user", columns="item", values="rating")
interests = (toy >= 4).to_numpy(float)
inverse = np.linalg.inv(interests.T @ interests + np.eye(8))
shortcut = -inverse[1:, 0] / inverse[0, 0]

others, first = interests[:, 1:], interests[:, 0]
assert np.allclose(
    shortcut, np.linalg.solve(others.T @ others + np.eye(7), others.T @ first)
)

# %% [markdown]
# The library's `Recommender` gives heavy users a little less weight, and adds to $W$ a smoother
# part built from up to 20 broad tastes. Here it is against a plain popularity chart, and against
# sorting by two models' predicted ratings.

# %% tags=["nbval-ignore-output"]
rankers = {
    "popularity": recsys.Recommender(rank_by="popularity"),
    "sorted by baseline": recsys.Recommender(
        model=recsys.BiasBaseline(), rank_by="rating"
    ),
    "sorted by ALS": recsys.Recommender(model=recsys.BiasedMF(), rank_by="rating"),
    "recommender": recsys.Recommender(),
}
results = recsys.compare_rankings(rankers, data, n=list_length)
results[["ndcg", "precision", "recall", "coverage"]].round(3)

# %% tags=["remove-input", "nbval-ignore-output"]
plots.intervals(
    results,
    "popularity",
    "Here, further right is better. Against popularity, the recommender has "
    f"{gap(results, 'recommender', 'ndcg')}.",
    metric="ndcg",
)

# %% [markdown]
# ## One person's list, with reasons
#
# A score is a sum over the person's own films, so its largest terms are a true account of why a
# film was chosen. The `because` column names them. The predicted rating comes from ALS, and plays
# no part in the order. Here is our first user again, this time with all the ratings to learn from.

# %% tags=["nbval-ignore-output"]
recommender = recsys.Recommender(data.movies, scale=data.scale).fit(data.ratings)
shown = ["rank", "title", "predicted_rating", "because"]
recommender.recommend(user, list_length)[shown].set_index("rank").round(2)

# %% [markdown]
# ## A list for you
#
# A new person needs no refit: their interests are one more row to multiply by $W$. Set `mine_file`
# to a Letterboxd, IMDb or movielens.org export, or to a list of titles and ratings. Without one, we
# make up a person who loves a single well-known film.

# %% tags=["nbval-ignore-output"]
if mine_file:
    matches = recsys.match_films(
        recsys.read_ratings(mine_file, one_person=True), data
    )
    say(*map(literal, matches.notes))
    mine = matches.ratings
else:
    mine = pd.DataFrame({"item": audience.index[:1], "rating": data.scale.high})
recommender.recommend_new(mine, n=5)[shown].set_index("rank").round(2)

# %% [markdown]
# From a terminal, the same list is `recsys recommend 100k --mine ratings.csv`. MovieLens 100K ends
# in 1998, so try `latest-small` in its place for newer films.
#
# ## What we learnt

# %% tags=["answer", "remove-input", "nbval-ignore-output"]
ndcg = results["ndcg"]
best_sorted = ndcg.filter(like="sorted").max()
say(
    f"**The answer.** {'No' if best_sorted < ndcg['recommender'] else 'On these data, yes'}.",
    f"Sorting by predicted rating earns a list score (nDCG, from 0 to 1) of {best_sorted:.3f},  "
    f"{versus(best_sorted, ndcg['popularity'])} the {ndcg['popularity']:.3f} of a popularity "
    "chart.",
    f"Ranking by what a person is likely to watch and like reaches {ndcg['recommender']:.3f}.",
)

# %% tags=["remove-cell", "nbval-ignore-output"]
record(
    ndcg=ndcg["recommender"],
    popularity_ndcg=ndcg["popularity"],
    sorted_ndcg=best_sorted,
)
if (
    data.is_100k and list_length == 10
):  # near ties can fall either way on another processor
    assert abs(ndcg["recommender"] - 0.4234) < 0.001

# %% [markdown]
# - Measure the task that you care about. A low error does not make a good list.
# - What people choose to rate is evidence in itself.
# - A score that is a plain sum explains itself.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### nDCG by hand
# A user liked exactly one held-out film, and it comes third in their list of ten. Find the list's
# nDCG, precision and recall.

# %% [markdown] tags=["solution"]
# The hit earns $1 / \log_2 4 = 0.5$ and a perfect list earns 1, so the nDCG is 0.5. Precision is
# $1/10$ and recall is 1.

# %% [markdown] tags=["exercise"]
# ### Everybody's film
# Make the lists of all users with `recommender.recommend()`. In what fraction of them does the most
# recommended film appear?

# %% tags=["starter"]
top_share = ...

# %% tags=["solution", "nbval-ignore-output"]
everyone = recommender.recommend()
top_share = everyone["item"].value_counts().max() / everyone["user"].nunique()
say(f"It appears in {top_share:.0%} of the lists.")

# %% tags=["check"]
all_lists = recommender.recommend()
check_answer(
    top_share,
    all_lists.groupby("item").size().max() / (all_lists["rank"] == 1).sum(),
    tolerance=0.006,
)

# %% [markdown] tags=["exercise"]
# ### Think about it
# A site shows these lists, and then retrains on the ratings that follow. What might happen to
# coverage over time, and why would nDCG not warn you?

# %% [markdown] tags=["solution"]
# People rate what they are shown, so the recommended films gain ratings and are recommended still
# more. Coverage shrinks. Meanwhile nDCG can rise, because the model is predicting choices that it
# caused. Only an experiment that shows some people other lists can tell the two apart.
