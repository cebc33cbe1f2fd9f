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
# # Predicting Movie Ratings
#
# You have rated a few dozen films. How well can anybody predict what you will think of the next?
#
# This book answers that one measurement at a time. It starts by reproducing two documents: a short
# write-up that tries a baseline on a table of ten users, and a paper that compares two probability
# models, called ERPM and CRLRM, on 100,000 real ratings. The first has a slip in a single line, and
# the second has tables that we could not reproduce. Finding out why teaches more than a clean
# result would. From there we go on to models that stand comparison with the best public libraries,
# and to lists of films for tonight.
#
# You need pandas and one course in statistics. A few derivations use derivatives or a little matrix
# algebra, and can be skipped.

# %% tags=["parameters", "remove-cell"]
# This page has no parameters. It reports what the other chapters recorded.

# %% tags=["remove-cell"]
from recsys.report import plots, say
from recsys.report.findings import error_ladder, findings_table

# %% [markdown]
# ## The findings
#
# Every figure below was computed when the book was built. RMSE and MAE measure how far predictions
# miss, in stars, so lower is better. nDCG scores a list of recommendations from 0 to 1, so higher
# is better.

# %% tags=["remove-input", "nbval-ignore-output"]
say(findings_table())

# %% tags=["remove-input", "nbval-ignore-output"]
ladder = error_ladder()
plots.dots(
    ladder,
    "RMSE on held-out ratings (stars)",
    "The book's models, from worst to best. From the plain average to the best model, the error "
    f"falls by {1 - ladder.min() / ladder.iloc[0]:.0%}.",
)

# %% [markdown]
# ## How to read it
#
# Chapters 1 to 5 reproduce the two sources, chapters 6 to 9 go beyond them, and chapters 10 and 11
# recommend films. Each chapter asks one question, works a small case by hand, and checks that the
# library agrees. It ends with exercises, whose solutions are folded away.
#
# A line that starts with `assert` is such a check. It prints nothing when it holds, and would have
# stopped the build if it did not. Sentences that state a result are computed as well, so they stay
# true when you change the data or a setting.
#
# In a hurry? Read [chapter 1](01_toy_baseline.ipynb), [chapter 6](06_fair_evaluation.ipynb) and
# [chapter 10](10_recommending.ipynb). The [notation](../docs/notation.md) is on one page.
#
# ## How to rerun it
#
# Every chapter is a notebook, which the download button at the top of its page will give you. Its
# first cell holds its [parameters](../docs/parameters.md). With the `recsys` package installed:
#
# ```text
# recsys run 03_erpm -p alpha 0.5            # one chapter
# recsys book -p dataset latest-small        # the whole book, on other data
# recsys book -p ratings_file my.csv         # chapter 11 on your own ratings
# recsys sweep 03_erpm -p alpha 0.5,1,2      # a grid of runs, in one table
# ```
#
# ## How to teach from it
#
# `recsys notebooks DIR` writes a student edition, without the solutions. The
# [page for instructors](../docs/instructors.md) has plans for one lecture or three, and explains
# how to run the book on a survey of your own class.
