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
# # Bayesian factors
#
# ALS settles on one set of factors, though many others fit the ratings nearly as well. What do we
# gain by averaging over all of them?
#
# This chapter turns ALS into a sampler by changing one line. Then it adds what the earlier chapters
# taught us, one ingredient at a time.

# %% tags=["parameters"]
dataset = "100k"  # a MovieLens name, or a file, folder or zip of ratings
movies_file = ""  # a table of films and genres, for a file of ratings
n_factors = 15  # hidden traits of each user and film
n_sweeps = 96  # the length of each of the sampler's two runs
last = 5  # latest ratings held out for each user

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

import recsys
from recsys.data.dataset import titles_of
from recsys.replication import published
from recsys.report import (
    begin,
    check_answer,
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
# ## From solving to sampling
#
# Suppose that each residual is $p_u \cdot q_m$ plus normal noise. We describe the noise by its
# *precision* $\tau$, which is one over its variance. Suppose too that, before we see any ratings,
# each factor is normal around zero with precision $\lambda \tau$. That belief is the *prior*.
#
# Bayes' rule gives the *posterior*, our belief after seeing the ratings. With the films fixed, its
# logarithm for one user is, up to a constant,
#
# $$
# -\frac{\tau}{2} \Big( \lVert e - X p_u \rVert^2 + \lambda \lVert p_u \rVert^2 \Big).
# $$
#
# The bracket is just what ALS minimised. It is quadratic in $p_u$, so the posterior is a normal
# distribution:
#
# $$
# p_u \sim \mathcal N\big(A^{-1} X^\top e, \ (\tau A)^{-1}\big), \qquad A = X^\top X + \lambda I.
# $$
#
# $\mathcal N$ is a normal distribution in several dimensions, given by its mean and its matrix of
# covariances. That mean is the ridge solution. ALS keeps that mean and throws the spread away. We
# will *draw* from the whole distribution instead.

# %%
rng = np.random.default_rng(0)


def update(inputs, targets, draw, penalty=1.0, precision=4.0):
    rated = ~np.isnan(targets)
    inputs, targets = inputs[rated], targets[rated]
    inverse = np.linalg.inv(inputs.T @ inputs + penalty * np.eye(inputs.shape[1]))
    mean = inverse @ inputs.T @ targets
    return (
        rng.multivariate_normal(mean, inverse / precision, method="cholesky")
        if draw
        else mean
    )


# %% [markdown]
# Drawing each side in turn, given the other, is called *Gibbs sampling*. After some early sweeps,
# each sweep gives a different plausible set of factors. We predict with every one, and average the
# predictions.
#
# To see it work we need a table with real structure, so we make one: 30 users, 20 films, two true
# factors and some noise. Only a third of the cells are shown to the model, which is given more
# factors than it needs.

# %%
truth = rng.normal(0, 0.8, (30, 2)) @ rng.normal(0, 0.8, (2, 20))
noisy = truth + rng.normal(0, 0.5, truth.shape)
shown = rng.random(truth.shape) < 1 / 3
table = np.where(shown, noisy, np.nan)


# %%
def sweeps(draw, count=150):
    films = rng.normal(0, 0.5, (20, 4))
    for _ in range(count):
        users = np.array([update(films, row, draw) for row in table])
        films = np.array([update(users, column, draw) for column in table.T])
        yield (users @ films.T)[~shown]


solved, drawn = (
    np.array(list(sweeps(draw=False))),
    np.array(list(sweeps(draw=True))),
)
averaged = drawn.cumsum(axis=0) / np.arange(1, len(drawn) + 1)[:, None]

# %% tags=["remove-input"]
runs = {
    "ALS": solved,
    "one draw": drawn,
    "Bayesian, mean of the draws so far": averaged,
}
trace = pd.DataFrame(
    {
        name: np.sqrt(((run - noisy[~shown]) ** 2).mean(axis=1))
        for name, run in runs.items()
    }
)
trace.index = pd.RangeIndex(1, len(trace) + 1, name="sweep")
ends = trace.iloc[-1]
plots.lines(
    trace.iloc[::3],
    "RMSE on the hidden cells",
    f"A single draw predicts poorly, at about {trace['one draw'].tail(50).mean():.2f}. The mean "
    f"of the draws reaches {ends.iloc[2]:.2f}, and ALS {ends['ALS']:.2f}.",
)

# %% [markdown]
# Each draw overfits in its own way, and the average cancels much of that. There is a second
# benefit. We had to supply $\lambda$ and $\tau$ here, but they are unknowns like any other, and the
# sampler can draw them too. So `BayesianMF` has no penalty to tune, though the corrections that we
# add below have constants from the validation set.
#
# ## Four ingredients
#
# **Averaging.** The library runs two samplers side by side, which also learn their penalties. It
# drops the first sixth of each, and averages the rest.
#
# **Who rated what.** The films that you chose to watch say much about your taste, before we see a
# single star. Take the table of ones and zeros that says who rated what, and compress each user's
# row to 80 numbers, much as factors compress ratings. A regression from those numbers gives a first
# guess at the user's factors, and we centre the prior there instead of at zero. A film's first
# guess also uses its genres and its year. This helps most where ratings are few.
#
# **A noise level for each user and film.** Some people rate erratically. The sampler learns who
# they are, and gives their ratings less weight.
#
# **Neighbours.** Factors miss close ties, such as those between sequels. So we finish with the kNN
# correction of [chapter 8](08_neighbours_and_factors.ipynb), applied to what the factors leave
# over, and favouring films of like genre and age.
#
# We add them in that order, on the first fold.

# %%
data = load_data(dataset, movies_file)


def bayesian(**settings):
    return recsys.BayesianMF(
        data.movies, n_factors=n_factors, n_sweeps=n_sweeps, **settings
    )


# %% tags=["nbval-ignore-output"]
steps = {
    "ALS": recsys.BiasedMF(n_factors),
    "averaging": bayesian(n_patterns=0, vary_noise=False, use_neighbours=False),
    "who rated what": bayesian(vary_noise=False, use_neighbours=False),
    "noise levels": bayesian(use_neighbours=False),
    "neighbours": bayesian(),
}
ladder = recsys.compare(steps, data, "u1", reference="neighbours")
ladder[["rmse", "rmse_diff", "rmse_low", "rmse_high"]]

# %% tags=["remove-input", "nbval-ignore-output"]
first_fold = ladder["rmse"].iloc[-1]
say(
    "Each row adds an ingredient, and is compared with the full model in the last.",
    f"The largest gain comes from *{ladder['rmse'].diff().idxmin()}*.",
    f"The best result that we found in public for this fold is {published.MYFM_U1_RMSE}, from the "
    "[myFM library](../docs/bibliography.md), which uses dates and the users' ages and jobs as "
    f"well as genres and years. Ours is {first_fold:.4f}, "
    f"{versus(first_fold, published.MYFM_U1_RMSE)} it."
    if data.is_100k
    else "",
)

# %% [markdown]
# ## Every model in the book
#
# Here they all are, on five folds. The MAE of the median and the log loss are blank for a model
# that gives no distribution.

# %%
models = {
    "average": recsys.GlobalMean(),
    "baseline": recsys.BiasBaseline(),
    "ERPM": recsys.ERPM(),
    "CRLRM": recsys.CRLRM(data.movies),
    "damped baseline": recsys.BiasBaseline(damping=5),
    "calibrated": recsys.CalibratedCRLRM(data.movies),
    "ALS": recsys.BiasedMF(n_factors),
    "kNN": recsys.ItemKNN(),
    "Bayesian": bayesian(),
}
results = recsys.compare(models, data, reference="kNN")

# %% tags=["remove-input", "nbval-ignore-output"]
results[["rmse", "mae", "median_mae", "log_loss", "seconds"]].map(
    "{:.4f}".format, na_action="ignore"
).astype("str").fillna("")

# %% tags=["remove-input", "nbval-ignore-output"]
costs = results[["seconds", "rmse"]].set_axis(
    ["seconds to fit and predict one fold", "RMSE"], axis="columns"
)
plots.scatter(
    costs,
    "Error against time, on a logarithmic axis. Against kNN, the Bayesian model has "
    f"{gap(results, 'Bayesian')}. It takes {costs.iloc[-1, 0] / costs.iloc[-2, 0]:.0f} times as "
    "long.",
    log_x=True,
    by_model=True,
)

# %% [markdown]
# The [benchmarks](../docs/benchmarks.md) set these models beside other libraries', timed in one
# run.
#
# ## Its probabilities
#
# To get a distribution, the model puts a bump around its prediction, as wide as the noise of that
# user and film. Then it allows for the user's habits, such as never giving one star. We check the
# result as we did in [chapter 7](07_repairing_crlrm.ipynb).

# %%
train, test = recsys.make_folds(data)[0]
model = bayesian(scale=data.scale).fit(train)

# %% tags=["remove-input", "nbval-ignore-output", "needs-steps"]
curves = tables.calibration({"Bayesian": model}, test)
plots.lines(
    curves,
    "how often it happened",
    "The stated probabilities stray from the truth by at most "
    f"{(curves['Bayesian'] - curves.index).abs().max():.2f}.",
    diagonal=True,
)

# %% [markdown]
# ## A new user, with no refit
#
# When somebody joins, the films' factors hardly change. So `fold_in` keeps them fixed, and solves
# the one regression for the newcomer. Here are two newcomers who disagree about the most rated
# film.

# %% tags=["nbval-ignore-output"]
hits = train["item"].value_counts().index[:4]
newcomers = pd.DataFrame(
    {
        "user": ["fan", "critic"],
        "item": hits[0],
        "rating": [data.scale.high, data.scale.low],
    }
)
extended = model.fold_in(newcomers)

# %% tags=["remove-input", "nbval-ignore-output"]
say(
    f"That film is *{literal(titles_of(hits, data.movies)[0])}*. One rating is enough to pull "
    "their predictions for other films apart:"
)
wanted = pd.merge(newcomers["user"], hits[1:].to_frame(), how="cross")
wanted["prediction"] = extended.predict(wanted)
wanted["film"] = titles_of(pd.Index(wanted["item"]), data.movies)
wanted.pivot_table("prediction", "film", "user").round(2)

# %% [markdown]
# ## What timestamps add
#
# People rate in bursts, often several films within one second, and the ratings in a burst resemble
# one another. With `use_time=True`, the model also corrects a prediction with the user's residuals
# from about the same moment.
#
# A random split leaves some of each burst in the training set. A real recommender knows your
# earlier ratings in a sitting, but never those of the same second or later. Even holding out each
# user's last ratings can cut through the middle of a burst. So we report the gain apart, and test
# it on both splits by time too.

# %% tags=["needs-times", "needs-history", "nbval-ignore-output"]
with_time = {"without": bayesian(), "with": bayesian(use_time=True)}
timed = {
    "first random fold": recsys.compare(with_time, data, "u1"),
    f"each user's last {last}": recsys.compare(with_time, data, "last", last=last),
    "one cut in time": recsys.compare(with_time, data, "time").loc["all"],
}
pd.DataFrame({split: table["rmse"] for split, table in timed.items()}).rename_axis(
    "timestamps"
)

# %% tags=["remove-input", "needs-times", "needs-history", "nbval-ignore-output"]
random_fold, latest, one_cut = timed.values()


def same_second(split):
    earlier, later = recsys.make_folds(data, split, last=last)[0]
    return len(later.merge(earlier[["user", "timestamp"]].drop_duplicates())) / len(
        later
    )


say(
    f"In the random fold, {same_second('u1'):.0%} of the test ratings share their very second "
    f"with a training rating by the same user, and timestamps give {gap(random_fold, 'with')}.",
    f"Among the last ratings that share is {same_second('last'):.0%}, and they give "
    f"{gap(latest, 'with')}.",
    f"After one cut in time it is {same_second('time'):.0%}, and they give {gap(one_cut, 'with')}.",
)

# %% [markdown]
# ## What we learnt

# %% tags=["answer", "remove-input", "nbval-ignore-output"]
rmse = results["rmse"]
say(
    "**The answer.** On the first fold, sampling and averaging take the RMSE from ALS's "
    f"{ladder['rmse'].iloc[0]:.4f} to {ladder['rmse'].iloc[1]:.4f}, and three more ingredients "
    f"take it to {first_fold:.4f}.",
    f"Over five folds, the full model scores {rmse['Bayesian']:.4f}. The best of the others is "
    f"{rmse.drop('Bayesian').idxmin()}, at {rmse.drop('Bayesian').min():.4f}.",
)

# %% tags=["remove-cell", "nbval-ignore-output"]
record(
    rmse=rmse["Bayesian"],
    first_fold_rmse=first_fold,
    log_loss=results.loc["Bayesian", "log_loss"],
)
if data.is_100k and (n_factors, n_sweeps) == (
    15,
    96,
):  # a sampler's digits vary with the processor
    assert abs(rmse["Bayesian"] - 0.8683) < 0.001

# %% [markdown]
# - A penalty is a prior in disguise, and a ridge solution is a posterior mean.
# - Averaging over plausible models often beats choosing one.
# - Ask whether a model's inputs would exist at the moment of prediction.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### A posterior by hand
# A user has one factor, and has rated one film, with $q_m = 2$ and a residual of 1. With
# $\lambda = 1$ and $\tau = 4$, find the mean and the standard deviation of the user's factor.

# %% [markdown] tags=["solution"]
# $A = 2^2 + 1 = 5$, so the mean is $2 \times 1 / 5 = 0.4$. The variance is
# $1 / (4 \times 5) = 0.05$, and the standard deviation is about 0.22.

# %% [markdown] tags=["exercise"]
# ### Honest doubt
# Each column of `drawn` holds the draws for one hidden cell. For what fraction of those cells does
# the noise-free value, `truth[~shown]`, lie between the 5% and 95% quantiles of its draws?

# %% tags=["starter"]
covered = ...

# %% tags=["solution"]
lower, upper = np.quantile(drawn, [0.05, 0.95], axis=0)
covered = np.mean((lower <= truth[~shown]) & (truth[~shown] <= upper))
say(f"It does for {covered:.0%}. A perfectly calibrated sampler would give 90%.")

# %% tags=["check"]
limits = np.quantile(drawn - truth[~shown], [0.05, 0.95], axis=0)
check_answer(covered, np.mean(limits.prod(axis=0) <= 0), tolerance=0.01)

# %% [markdown] tags=["exercise"]
# ### In a hurry
# Fit `recsys.BayesianMF(data.movies, n_sweeps=12)` on `train`. Find its RMSE on `test`. Then ask
# yourself what the other sweeps bought.

# %% tags=["starter"]
quick_rmse = ...

# %% tags=["solution", "nbval-ignore-output"]
quick = recsys.BayesianMF(data.movies, n_sweeps=12).fit(train)
quick_rmse = recsys.rmse(test["rating"], quick.predict(test))
say(f"It is {quick_rmse:.4f}, against {first_fold:.4f} after {n_sweeps} sweeps.")

# %% tags=["check"]
hurried = recsys.BayesianMF(data.movies, n_sweeps=12).fit(train)
check_answer(quick_rmse, recsys.rmse(test["rating"], hurried.predict(test)))
