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
# # Neighbours and factors
#
# Genres are a coarse guide to taste. Can the ratings themselves tell us which films are alike?
#
# Using other people's ratings in this way is called *collaborative filtering*. The paper argues
# against it, but does not run it. We build its two classic forms, first on the toy table and then
# on MovieLens.

# %% tags=["parameters"]
dataset = "100k"  # a MovieLens name, or a file, folder or zip of ratings
movies_file = ""  # a table of films and genres, for a file of ratings
n_neighbours = 30  # the most films that correct one prediction
n_factors = 15  # hidden traits of each user and film

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

import recsys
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
    tables,
    versus,
)

# %% tags=["remove-cell"]
begin(globals())

# %% [markdown]
# ## What the baseline leaves behind
#
# A *residual* is a rating minus the damped baseline's prediction:
# $e_{um} = r_{um} - \mu - b_u - b_m$. A positive residual means that this user liked this film more
# than their generosity and its quality can explain. That is taste, or else noise. In the toy table
# it is all noise, but the arithmetic is the same.

# %%
toy = recsys.load_toy().ratings
baseline = recsys.BiasBaseline(damping=5).fit(toy)
toy["residual"] = toy["rating"] - baseline.predict(toy)
residuals = toy.pivot(index="user", columns="item", values="residual")
residuals.loc[["U1", "U2", "U3"]].round(2)

# %% [markdown]
# ## Neighbours
#
# Two films are alike if the same people have high residuals on both. Over the $n_{mj}$ users who
# rated both film $m$ and film $j$, we take a correlation:
#
# $$
# \rho_{mj} = \frac{\sum_u e_{um} e_{uj}}{\sqrt{\sum_u e_{um}^2 \sum_u e_{uj}^2}}.
# $$
#
# A correlation over three people means little, so we shrink it. The *similarity* is
#
# $$
# s_{mj} = \rho_{mj} \, \frac{n_{mj}}{n_{mj} + 100}.
# $$
#
# User U2 has not rated film M3. Here is M3's similarity to each of the others.


# %%
def similarity(first, second):
    both = residuals[[first, second]].dropna()
    correlation = both.prod(axis="columns").sum() / np.sqrt((both**2).sum().prod())
    return correlation * len(both) / (len(both) + 100)


similar = pd.Series(
    {film: similarity("M3", film) for film in residuals.columns.drop("M3")}
)
pd.DataFrame(
    {"similarity to M3": similar, "U2's residual": residuals.loc["U2"]}
).drop("M3").T.round(3)

# %% [markdown]
# To predict, we take the most similar films that the user has rated, ignoring negative
# similarities, and average the user's residuals on them:
#
# $$
# \hat r_{um} = \mu + b_u + b_m + \frac{\sum_j s_{mj} \, e_{uj}}{w_0 + \sum_j s_{mj}}.
# $$
#
# The constant $w_0$ is a vote for making no correction, which wins when the neighbours are weak.
# Here we set it to 0.2. The method is called *nearest neighbours*, or kNN.

# %%
pair = pd.DataFrame({"user": ["U2"], "item": ["M3"]})
rated = residuals.loc["U2"].dropna()
weights = similar[rated.index].clip(lower=0)
by_hand = baseline.predict(pair)[0] + weights @ rated / (0.2 + weights.sum())

plain_knn = recsys.ItemKNN(n_neighbours=8, overlap_power=0, prior_weight=0.2)
assert np.isclose(plain_knn.fit(toy).predict(pair)[0], by_hand)
round(float(by_hand), 3)

# %% [markdown]
# The library's default adds one more clue. Films that the same people *chose to watch* are alike,
# whatever ratings they got. So it multiplies each similarity by the square of the audiences'
# overlap, which is about $n_{mj} / \sqrt{N_m N_j}$. That makes similarities smaller, so $w_0$ falls
# to 0.02. Judge the neighbours that it finds on real data for yourself.

# %%
data = load_data(dataset, movies_file)
folds = recsys.make_folds(data)
train, test = folds[0]
_, film, title = example_pair(data, train, test)

knn = recsys.ItemKNN(n_neighbours).fit(train)
tables.nearest_films(knn, film, data.movies).round(2)

# %% tags=["remove-input"]
say(
    f"These are the nearest neighbours of *{literal(title)}*. No genre or title went into them."
)

# %% [markdown]
# ## Factors
#
# Neighbours compare films two at a time. *Matrix factorisation* describes every film by a few
# hidden traits $q_m$, called *factors*, and every user by their liking for each trait, $p_u$:
#
# $$
# \hat r_{um} = \mu + b_u + b_m + p_u \cdot q_m.
# $$
#
# The *dot product* $p_u \cdot q_m$ multiplies matching entries and adds them up, and
# $\lVert p \rVert^2$ is short for $p \cdot p$.
#
# Nobody names the traits. We choose the numbers that fit the ratings best, with a penalty $\lambda$
# on their size, as in [chapter 6](06_fair_evaluation.ipynb). Leaving the biases aside for a moment,
# we minimise
#
# $$
# \sum (e_{um} - p_u \cdot q_m)^2 + \lambda \Big( \sum_u \lVert p_u \rVert^2 + \sum_m \lVert q_m
# \rVert^2 \Big).
# $$
#
# This is hard because the unknowns multiply each other. But hold the films fixed, and each user
# faces an ordinary regression. Stack the factors of the user's films as the rows of $X$, and their
# residuals as $e$. The user's part of the sum is
# $\lVert e - X p_u \rVert^2 + \lambda \lVert p_u \rVert^2$. Its vector of derivatives is
# $-2 X^\top (e - X p_u) + 2 \lambda p_u$, which is zero at
#
# $$
# p_u = (X^\top X + \lambda I)^{-1} X^\top e.
# $$
#
# In NumPy, $X^\top$ is `X.T` and $I$ is `np.eye`. Least squares with such a penalty is called
# *ridge regression*.


# %%
def ridge(inputs, targets, penalty):
    rated = ~np.isnan(targets)
    inputs, targets = inputs[rated], targets[rated]
    return np.linalg.solve(
        inputs.T @ inputs + penalty * np.eye(inputs.shape[1]), inputs.T @ targets
    )


# %% [markdown]
# The same formula gives each film once the users are fixed. So we take turns, which is why the
# method is called *alternating least squares*, or ALS. One turn for each side is a *sweep*. Here it
# is with two factors.

# %%
table, penalty, objective = residuals.to_numpy(), 1.0, []
films = np.random.default_rng(0).normal(0, 0.1, (8, 2))
for _ in range(10):
    users = np.array([ridge(films, row, penalty) for row in table])
    films = np.array([ridge(users, column, penalty) for column in table.T])
    sizes = (users**2).sum() + (films**2).sum()
    objective.append(np.nansum((table - users @ films.T) ** 2) + penalty * sizes)

# %% tags=["remove-input"]
assert (np.diff(objective) <= 0).all()
plots.lines(
    pd.DataFrame({"ALS": objective}, pd.RangeIndex(1, 11, name="sweep")),
    "squared error plus penalty",
    "Each turn solves its own half exactly, so the total can never rise.",
)

# %% [markdown]
# The library's `BiasedMF` takes the same turns with three refinements. It learns each bias in the
# same regression, as an intercept. It works on ratings divided by their standard deviation. And it
# lets the penalty grow slowly with a user's or film's number of ratings.

# %%
als = recsys.BiasedMF(n_factors).fit(train)

# %% tags=["remove-input"]
own = train[train["user"] == als.users_.labels[0]]
rows = als.item_rows_[als.items_.find(own["item"])]  # a bias, then the factors

targets = (own["rating"].to_numpy() - als.mean_) / als.spread_ - rows[:, 0]
inputs = np.column_stack([np.ones(len(own)), rows[:, 1:]])
penalties = np.array([4] + [als.penalty * len(own) ** 0.25] * n_factors)
assert np.allclose(ridge(inputs, targets, penalties), als.user_rows_[0], atol=1e-3)
say("We checked one user's factors against our own `ridge`, and they agree.")

# %% [markdown]
# ## A map of the films
#
# What did the factors find? We cannot draw them all, so we draw the two directions in which the
# most rated films differ most.

# %% tags=["remove-input"]
plots.scatter(
    tables.film_map(als, train, data.movies),
    "Films that lie close together tend to please the same people. The axes have no built-in "
    "meaning, so any name that you give them is your own reading.",
)

# %% [markdown]
# ## Do they predict better?

# %% tags=["nbval-ignore-output"]
models = {
    "damped baseline": recsys.BiasBaseline(damping=5),
    "kNN, correlation alone": plain_knn.set_params(n_neighbours=n_neighbours),
    "kNN": knn,
    "ALS": als,
}
results = recsys.compare(models, data, folds)
results[["rmse", "mae"]]

# %% tags=["remove-input", "nbval-ignore-output"]
plots.intervals(
    results,
    "damped baseline",
    f"Against the damped baseline, kNN has {gap(results, 'kNN')}. ALS has {gap(results, 'ALS')}.",
)

# %% [markdown]
# ## What we learnt

# %% tags=["answer", "remove-input", "nbval-ignore-output"]
rmse = results["rmse"]
helped = (results.loc[["kNN", "ALS"], "rmse_high"] < 0).any()
say(
    f"**The answer.** {'Yes' if helped else 'Not clearly, on these data'}.",
    f"From the damped baseline's RMSE of {rmse['damped baseline']:.4f}, neighbours reach "
    f"{rmse['kNN']:.4f} and factors {rmse['ALS']:.4f}, with no use of genres.",
)

# %% tags=["remove-cell", "nbval-ignore-output"]
record(knn_rmse=rmse["kNN"], als_rmse=rmse["ALS"])
if data.is_100k and (n_neighbours, n_factors) == (
    30,
    15,
):  # last digits vary with the processor
    assert np.allclose(rmse[["kNN", "ALS"]], [0.9044, 0.9104], atol=3e-4, rtol=0)

# %% [markdown]
# - Take out the biases first, and model what is left.
# - Neighbours capture close ties between a few films. Factors capture broad patterns across all of
#   them.
# - A hard problem can sometimes be solved as two easy ones, in turns.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### Neighbours by hand
# The baseline predicts 3.5. The user has rated two neighbours, with similarities 0.3 and 0.1 and
# residuals $+1$ and $-1$. With $w_0 = 0.1$, what is the prediction?

# %% [markdown] tags=["solution"]
# The correction is $(0.3 - 0.1) / (0.1 + 0.3 + 0.1) = 0.4$, so the prediction is 3.9.

# %% [markdown] tags=["exercise"]
# ### Take the penalty away
# Fit `recsys.BiasedMF(n_factors, penalty=0.01)` on `train`. Give its RMSE on `train` and on `test`,
# as a list of two. What has happened?

# %% tags=["starter"]
unpenalised = ...

# %% tags=["solution", "nbval-ignore-output"]
loose = recsys.BiasedMF(n_factors, penalty=0.01).fit(train)
unpenalised = [
    recsys.rmse(part["rating"], loose.predict(part)) for part in (train, test)
]
say(
    f"They are {unpenalised[0]:.2f} and {unpenalised[1]:.2f}. With nothing to hold them back, the "
    "factors memorise the training set."
)

# %% tags=["check"]
trial = recsys.BiasedMF(n_factors, penalty=0.01).fit(train)
check_answer(
    unpenalised,
    [recsys.rmse(part["rating"], trial.predict(part)) for part in folds[0]],
    tolerance=0.006,
)

# %% [markdown] tags=["exercise"]
# ### Two heads
# Average the predictions of `knn` and `als` on `test`. What is the blend's RMSE? Compare it with
# that of each alone.

# %% tags=["starter"]
blend_rmse = ...

# %% tags=["solution", "nbval-ignore-output"]
alone = [model.predict(test) for model in (knn, als)]
blend_rmse = recsys.rmse(test["rating"], np.mean(alone, axis=0))
best_alone = min(recsys.rmse(test["rating"], guess) for guess in alone)
say(
    f"The blend's {blend_rmse:.4f} is {versus(blend_rmse, best_alone)} the better model's "
    f"{best_alone:.4f}.",
    "Averaging helps when two models make different mistakes, an idea that the next chapter "
    "builds on.",
)

# %% tags=["check"]
check_answer(
    blend_rmse,
    recsys.rmse(test["rating"], (knn.predict(test) + als.predict(test)) / 2),
)
