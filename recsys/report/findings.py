"""The introduction's summary, from what the other chapters recorded."""

import pandas as pd

from recsys.book.records import recorded
from recsys.report.sentences import literal

# Each finding is filled in from its chapter's record.
_FINDINGS = {
    "01_toy_baseline": (
        "Does a bias baseline beat the average on the write-up's table?",
        "Its improvement is {printed_gain:+.1%} with the write-up's misplaced cells, and "
        "{corrected_gain:+.1%} without. Over many splits it wins {share_won:.0%} of the time.",
    ),
    "02_movielens": (
        "Does it on {data}?",
        "The average's RMSE is {average_rmse:.3f}, and the baseline's is {baseline_rmse:.3f}.",
    ),
    "03_erpm": (
        "How good is ERPM, the model that the paper sets out to beat?",
        "Its RMSE is {rmse:.3f}.",
    ),
    "04_crlrm": (
        "Does the regression help CRLRM, the paper's own model?",
        "As we read it, on one fold, its RMSE is {rmse:.3f} with it and "
        "{rmse_without_regression:.3f} without.",
    ),
    "05_paper_tables": (
        "Is CRLRM 30–40% more accurate than ERPM, as claimed?",
        "As we read it, held out, it improves on ERPM's MAE by {gain:.1%}.",
    ),
    "06_fair_evaluation": (
        "How much does scoring on training data flatter a model?",
        "By up to {flattery:.3f} in RMSE.",
    ),
    "07_repairing_crlrm": (
        "Can CRLRM be repaired?",
        "Four changes take its RMSE from {crlrm_rmse:.3f} to {rmse:.3f}.",
    ),
    "08_neighbours_and_factors": (
        "How good is classical collaborative filtering?",
        "Neighbours reach an RMSE of {knn_rmse:.3f}, and factors {als_rmse:.3f}.",
    ),
    "09_bayesian_factors": ("How low can the error go?", "Bayesian factors reach {rmse:.3f}."),
    "10_recommending": (
        "Do the best predicted ratings make the best list?",
        "They score an nDCG of {sorted_ndcg:.2f}, against {popularity_ndcg:.2f} for popularity "
        "and {ndcg:.2f} for a model made for lists.",
    ),
    "11_your_ratings": ("Which model suits {data}?", "{verdict}"),
}
_LADDER = {
    "average": ("02_movielens", "average_rmse"),
    "ERPM": ("03_erpm", "rmse"),
    "CRLRM": ("07_repairing_crlrm", "crlrm_rmse"),
    "baseline": ("02_movielens", "baseline_rmse"),
    "damped baseline": ("06_fair_evaluation", "rmse"),
    "calibrated CRLRM": ("07_repairing_crlrm", "rmse"),
    "factors by ALS": ("08_neighbours_and_factors", "als_rmse"),
    "neighbours (kNN)": ("08_neighbours_and_factors", "knn_rmse"),
    "Bayesian factors": ("09_bayesian_factors", "rmse"),
}


def findings_table() -> str:
    """Return a Markdown table with a row for each chapter."""
    rows = ["| Chapter | Question | Finding |", "|---|---|---|"]
    for chapter, (question, finding) in _FINDINGS.items():
        results = recorded(chapter)
        data = literal(results.get("data", "these data")).replace("|", r"\|")
        answer = finding.format(**results) if results else "Not run on these data."
        rows.append(
            f"| [{int(chapter[:2])}]({chapter}.ipynb) | {question.format(data=data)} | {answer} |"
        )
    return "\n".join(rows)


def error_ladder() -> pd.Series:
    """Return each model's RMSE over five folds."""
    errors = {name: recorded(chapter).get(key) for name, (chapter, key) in _LADDER.items()}
    return pd.Series(errors, dtype=float).dropna().rename_axis("model")
