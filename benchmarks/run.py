"""Rerun the named tables of docs/benchmarks.md, or all: `python -m benchmarks.run [PART]...`."""

import re
import sys

import pandas as pd

from benchmarks import accuracy, sizes
from benchmarks.workers import ROOT

PAGE = ROOT / "docs" / "benchmarks.md"
PARTS = {
    "100k": lambda: accuracy.on_folds("100k", "canonical", accuracy.PEERS + accuracy.OURS),
    "latest-small": lambda: accuracy.best_on("latest-small-2016", "canonical"),
    "last": lambda: accuracy.best_on("100k", "last"),
    "lists": accuracy.lists,
    "compiling": accuracy.compiling,
    "1m": lambda: accuracy.on_made_up(
        "1M", ["LensKit kNN", "knn", "LensKit ALS", "als", "myFM", "bayesian"]
    ),
    "10m": lambda: accuracy.on_made_up(
        "10M", ["LensKit bias", "bare NumPy", "baseline", "baseline+damping", "erpm", "crlrm"]
    ),
    "integers": lambda: sizes.features("integer"),
    "text": lambda: sizes.features("text"),
    "commands": sizes.commands,
    "book": sizes.book,
}


def markdown(table: pd.DataFrame) -> str:
    """Format a table: seconds to three places, and scores to four."""

    def cell(value: object, column: str) -> str:
        if isinstance(value, str) or pd.isna(value):
            return value if isinstance(value, str) else ""
        return f"{value:.3f}" if column.endswith(" s") else f"{value:.4f}"

    rows = [["", *table], ["---", *["--:"] * table.shape[1]]]
    rows += [[name, *map(cell, row, table)] for name, row in table.iterrows()]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main(parts: list[str]) -> None:
    if unknown := set(parts) - set(PARTS):
        sys.exit(f"No part {', '.join(unknown)}; choose from {', '.join(PARTS)}.")
    for part in parts or PARTS:
        table, mark = markdown(PARTS[part]()), f"<!-- {part} -->\n\n"
        PAGE.write_text(re.sub(rf"{mark}(\|.*\n)*", mark + table, PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
