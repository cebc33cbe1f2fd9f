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
# # The paper's tables
#
# The paper reports that CRLRM is far more accurate than ERPM. Can we reproduce its figures, and do
# its claims hold?
#
# Two cautions come first. We have a reprint of the paper that has lost most of its equations, and
# we do not have the authors' code. Where our figures differ, the cause may lie in our reading. So
# we look for checks that hold *whatever* the equations were.

# %% tags=["parameters", "needs-genres", "needs-steps"]
dataset = "100k"  # a MovieLens name, or a file, folder or zip of ratings
movies_file = ""  # a table of films and genres, for a file of ratings
n_users = 100  # how many users are scored, lowest ids first
alpha = 1.0  # ERPM's exponent on the film's distribution
beta = 1.0  # ERPM's exponent on the user's distribution
smoothing = 1.0  # imaginary ratings added to each distribution

# %% tags=["hide-input"]
import numpy as np
import pandas as pd

import recsys
from recsys.replication import published
from recsys.replication.readings import other_readings
from recsys.report import (
    begin,
    check_answer,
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
# ## Table 2: the mean absolute error
#
# The paper scores both models on "100 users and 1682 movies", and mentions over 11,000 ratings. It
# names no held-out set, so we begin as it seems to: we fit on everything, and score the first
# users' own ratings.

# %%
data = load_data(dataset, movies_file)
ratings, scale = data.ratings, data.scale
users = ratings["user"].drop_duplicates().sort_values().head(n_users)
scored = ratings[ratings["user"].isin(users)]

# %% tags=["remove-input"]
comparable = data.is_100k and n_users == published.PAPER_USERS
say(
    f"The first {len(users):,} users of {literal(data.name)} have {len(scored):,} ratings.",
    "That fits the paper's count, so these are very likely its users."
    if comparable
    else "These are not the paper's users, so this run leaves its tables out.",
)

# %%
models = {
    "ERPM": recsys.ERPM(alpha, beta, smoothing),
    "CRLRM": recsys.CRLRM(data.movies, smoothing),
}
fitted = pd.DataFrame(
    {name: model.fit(ratings).predict(scored) for name, model in models.items()},
    scored.index,
)
misses = fitted.sub(scored["rating"], axis="index").abs()

# %% tags=["remove-input"]
table_2 = misses.mean().to_frame("our MAE")
if comparable:
    table_2.insert(0, "published MAE", published.TABLE_2)
table_2

# %% [markdown]
# ## What Table 2 cannot be
#
# How large can an MAE be? The worst that any model can do, if its predictions stay on the scale, is
# to pick the end that is further from each true rating. That bound needs no equation from the
# paper.

# %%
actual = scored["rating"]
yardsticks = pd.Series(
    {
        "always the worse end of the scale": np.maximum(
            actual - scale.low, scale.high - actual
        ).mean(),
        "a rating chosen at random": np.mean(
            [recsys.mae(actual, guess) for guess in scale.values]
        ),
        f"always {actual.median():g}": recsys.mae(actual, actual.median()),
    }
)
yardsticks.to_frame("MAE")

# %% tags=["remove-input"]
if comparable:
    worst, random, _ = yardsticks
    erpm_mae, crlrm_mae = published.TABLE_2
    say(
        f"The published {erpm_mae:.3f} for ERPM is {versus(erpm_mae, worst)} the worst possible, "
        f"{worst:.3f}.",
        "So Table 2 cannot be the error of on-scale predictions of these ratings.",
        f"Even CRLRM's {crlrm_mae:.3f} is {versus(crlrm_mae, random)} the {random:.3f} of "
        "guessing at random.",
    )

# %% [markdown]
# ## What Table 2 might be
#
# The caption speaks of 100 users and *1682 movies*. Suppose that every cell in that block of the
# matrix was scored, with an unrated film counted as a rating of 0. Most "ratings" are then zeros,
# and a sensible prediction misses each by three stars or more.

# %%
cells = pd.merge(users, ratings["item"].drop_duplicates(), how="cross")
with_zeros = cells.merge(scored, how="left")["rating"].fillna(0)
every_cell = {name: model.predict(cells) for name, model in models.items()}
every_cell["the mean of all ratings"] = ratings["rating"].mean()

# %% [markdown]
# Suppose also that a model was fitted on those users alone, with no smoothing, and predicted 0
# wherever its counts were empty. Call that *giving up*. It would be scored as a perfect answer on
# an unrated cell. CRLRM splits a user's counts by genre, so it runs out of counts more often than
# ERPM does.

# %%
small = recsys.CRLRM(data.movies, smoothing=0, scale=scale).fit(scored)
giving_up = other_readings(small, cells, zero_if_empty=True)
for name in "ERPM", "CRLRM", "CRLRM, first genre alone":
    every_cell[f"{name}, giving up"] = giving_up[name]

zero_scored = pd.Series(
    {name: recsys.mae(with_zeros, guess) for name, guess in every_cell.items()}
)
zero_scored.to_frame("MAE over every cell")

# %% tags=["remove-input"]
if comparable:
    say(
        f"Scored in this way, our ERPM gives {zero_scored['ERPM']:.3f} against the published "
        f"{erpm_mae:.3f}, and a CRLRM that gives up reaches {zero_scored.iloc[-2]:.3f}, or "
        f"{zero_scored.iloc[-1]:.3f} with the first genre alone, against {crlrm_mae:.3f}.",
        f"But an ERPM that gives up reaches {zero_scored.iloc[-3]:.3f}, and we found no single "
        "treatment that yields both published figures.",
    )

# %% [markdown]
# That the paper scored every cell remains a hypothesis. If it did, Table 2 rewards a model for
# having no answer, and says little about accuracy.
#
# There is one more way to get very large errors, even on the rated cells alone: leave the products
# unnormalised, as in the last chapter.

# %%
raw = other_readings(models["CRLRM"], scored).filter(like="not normalised")
raw_errors = raw.apply(recsys.mae, args=[actual])
raw_errors.to_frame("MAE on the rated cells")

# %% tags=["remove-input"]
if comparable:
    order = (
        "the same order as"
        if raw_errors.iloc[0] > raw_errors.iloc[1]
        else "the opposite order to"
    )
    say(f"They put the two models in {order} Table 2.")

# %% [markdown]
# ## Table 3: sums of ratings
#
# Table 3 takes the users in groups of 20. For each group it adds up the actual ratings, and each
# model's predictions. The *Actual* column involves no model, so anybody with the data can check it.

# %%
group_ends = np.minimum((np.arange(len(users)) // 20 + 1) * 20, len(users))
group = (
    scored["user"]
    .map(dict(zip(users, group_ends, strict=True)))
    .rename("users up to")
)
sums = (
    fitted.assign(Actual=actual)[["Actual", "CRLRM", "ERPM"]].groupby(group).sum()
)

# %% tags=["remove-input"]
sides = {"published": published.TABLE_3} if comparable else {}
pd.concat(sides | {"ours": sums}, axis="columns").round().astype(int).head(25)

# %% tags=["remove-input"]
if comparable:
    held = published.TABLE_3["Actual"] / sums["Actual"]
    plots.bars(
        published.TABLE_3,
        "sum of ratings, as published",
        "The paper's Figure 2, redrawn from its Table 3. Its actual sums are only "
        f"{held.min():.0%} to {held.max():.0%} of the real ones.",
    )
excess = sums.sum() / actual.sum() - 1
plots.bars(
    sums,
    "sum of ratings, ours",
    f"Our sums over all of these users' ratings. In total, CRLRM is off by {excess['CRLRM']:+.1%} "
    f"and ERPM by {excess['ERPM']:+.1%}.",
)

# %% [markdown]
# Why might a table hold only part of each sum? The paper's abstract speaks of an improvement of
# 30–40% in the *number* of ratings. Perhaps the table adds up only the ratings on which CRLRM came
# closer. We can see what that would give under our reading.

# %%
closer = misses["CRLRM"] < misses["ERPM"]
closer_sums = actual.where(closer, 0).groupby(group).sum()

# %% tags=["remove-input"]
kept = closer_sums / sums["Actual"]
say(
    f"Our CRLRM is the closer on {closer.mean():.0%} of these ratings, which hold "
    f"{kept.min():.0%} to {kept.max():.0%} of each group's sum.",
    "While preparing this book we tried thousands of other readings. None matched exactly, and "
    "so wide a search can come close by chance, so we adopt none and leave this as a hypothesis."
    if comparable
    else "",
)

# %% [markdown]
# In any case, sums cannot measure accuracy. A model that is two stars too high half of the time,
# and two stars too low otherwise, has a perfect sum.
#
# ## The same comparison, held out
#
# So far both models have been scored on ratings that they had already counted. That favours CRLRM,
# which has more counts in which to remember them. Here is the fair version, on all users and all
# five folds.

# %%
folds = recsys.make_folds(data)
rivals = models | {
    "CRLRM, all weights 1": recsys.CRLRM(
        data.movies, smoothing, use_regression=False
    ),
    "CRLRM, k = 10": recsys.CRLRM(data.movies, smoothing=10),
    "baseline": recsys.BiasBaseline(),
}
results = recsys.compare(rivals, data, folds)
results[["rmse", "mae"]]


# %%
def crlrm_is_closer(train, test):
    erpm, crlrm = (
        abs(model.fit(train).predict(test) - test["rating"])
        for model in models.values()
    )
    return (crlrm < erpm).mean()


share_closer = np.mean([crlrm_is_closer(train, test) for train, test in folds])

# %% [markdown]
# ## A verdict on each claim
#
# These verdicts are about the models as we read them. The 30–40% may well come from Table 2, where
# CRLRM's figure is about 40% below ERPM's.

# %% tags=["remove-input", "nbval-ignore-output"]
mae, seconds = results["mae"], results["seconds"]
gain = 1 - mae["CRLRM"] / mae["ERPM"]
from_regression = mae["CRLRM, all weights 1"] - mae["CRLRM"]
speed = "Found" if seconds["CRLRM"] < seconds["ERPM"] else "Not found"

# %% tags=["remove-input"]
say(
    f"**30–40% more accurate.** {'Found' if gain >= 0.3 else 'Not found'}.",
    f"Held out, CRLRM's MAE is {abs(gain):.1%} {versus(mae['CRLRM'], mae['ERPM'])} ERPM's.",
)
say(
    "**Closer on 30–40% of ratings,** which is how we read the abstract.",
    "Met." if share_closer >= 0.3 else "Not met.",
    f"Held out, CRLRM is the closer on {share_closer:.0%}.",
    "But two equally good models would each be closer about half of the time.",
)

# %% tags=["remove-input", "nbval-ignore-output"]
say(
    f"**Faster than ERPM.** {speed}.",
    f"One fold takes CRLRM {1000 * seconds['CRLRM']:.0f} ms and ERPM {1000 * seconds['ERPM']:.0f} "
    "ms.",
    "Under our reading, CRLRM does all of ERPM's counting and then counts by genre too.",
)

# %% tags=["remove-input"]
say(
    "**Free of parameters.** True as written: it has no α or β.",
    f"But it needs a rule for thin counts, and that is a parameter: its MAE is {mae['CRLRM']:.4f} "
    f"at k = {smoothing:g} and {mae['CRLRM, k = 10']:.4f} at k = 10.",
)
say(
    f"**Helped by the regression.** {'Found' if from_regression > 0.001 else 'Not found'}.",
    f"The MAE is {mae['CRLRM']:.4f} with it and {mae['CRLRM, all weights 1']:.4f} without, though "
    "our normalising leaves it little room.",
)

# %% [markdown]
# None of this takes away the paper's central idea, that taste differs by genre and that counts are
# a cheap way to capture it. [Chapter 7](07_repairing_crlrm.ipynb) builds a better model from those
# very counts.
#
# ## What we learnt

# %% tags=["answer", "remove-input"]
say(
    "**The answer.**",
    "We cannot reproduce the paper's tables, and its MAE for ERPM is larger than any predictions "
    "of these users' ratings could give while staying on the scale."
    if comparable
    else "This run does not use the paper's users, so it tests only the claims.",
    f"Held out, CRLRM's MAE of {mae['CRLRM']:.4f} is {abs(gain):.1%} "
    f"{versus(mae['CRLRM'], mae['ERPM'])} ERPM's, where the paper claims 30–40%.",
    f"The simple baseline's is {mae['baseline']:.4f}.",
)

# %% tags=["remove-cell", "nbval-ignore-output"]
record(
    comparable=comparable,
    erpm_mae=mae["ERPM"],
    crlrm_mae=mae["CRLRM"],
    gain=gain,
    share_closer=share_closer,
    worst_mae=yardsticks.iloc[0],
)

# %% [markdown]
# - Check a figure against its bounds before trying to explain it.
# - Always report a trivial model beside a clever one.
# - Keep what the evidence rules out apart from what it merely suggests.
#
# ## Exercises

# %% [markdown] tags=["exercise"]
# ### The worst case by hand
# On a scale of 1 to 5, what is the largest MAE that on-scale predictions can have for the ratings
# 2, 3, 4 and 5?

# %% [markdown] tags=["solution"]
# The largest misses are 3, 2, 3 and 4, so the MAE is at most 3. It could reach 4 only if every
# rating were a 1 or a 5.

# %% [markdown] tags=["exercise"]
# ### Winning by saying nothing
# Find the MAE of always predicting 0, against `with_zeros`. How does it compare with the rows of
# `zero_scored`?

# %% tags=["starter"]
silent_mae = ...

# %% tags=["solution"]
silent_mae = recsys.mae(with_zeros, 0)
say(
    f"Its MAE is {silent_mae:.3f}, {versus(silent_mae, zero_scored.min())} the best of those "
    f"rows, {zero_scored.min():.3f}."
)

# %% tags=["check"]
check_answer(silent_mae, actual.abs().sum() / len(cells))

# %% [markdown] tags=["exercise"]
# ### A perfect Table 3
# Predict each rating in `scored` by the mean of its `group`. This reproduces every group's sum
# exactly. What is its MAE?

# %% tags=["starter"]
group_mae = ...

# %% tags=["solution"]
group_mae = recsys.mae(actual, actual.groupby(group).transform("mean"))
say(f"It is {group_mae:.3f}, against {misses['ERPM'].mean():.3f} for ERPM.")

# %% tags=["check"]
check_answer(
    group_mae,
    (actual - group.map(sums["Actual"] / group.value_counts()).astype(float))
    .abs()
    .mean(),
)
