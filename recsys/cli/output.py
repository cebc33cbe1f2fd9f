"""Show a table to a person, as JSON, or in a CSV file."""

import sys
from pathlib import Path

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from recsys.console import counted, note, printable
from recsys.errors import InputError
from recsys.spreadsheet import write_csv

_MOST_DRAWN = 500  # rows; longer tables are printed plainly, which is far quicker
# How each kind of result begins, so that --out can tell our files from anyone else's.
_OUR_HEADERS = (
    "model,rmse,",
    "users,model,",
    "model,ndcg,",
    "user,rank,item,",
    "user,item,predicted_rating",
)


def check_out(out: Path | None) -> None:
    """Refuse, before any work is done, a path that we could not or should not write."""
    if out is None:
        return
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out must name a file in a folder that exists, and {out} does not.")
    if out.is_file() and out.stat().st_size:
        with out.open(encoding="utf-8-sig", errors="replace") as file:
            if not file.read(40).startswith(_OUR_HEADERS):
                raise InputError(
                    f"{out} exists and is not a result of recsys: choose another name."
                )


def emit(table: pd.DataFrame, as_json: bool, out: Path | None, digits: int = 2) -> None:
    """Send a result wherever the options ask."""
    if out:
        write_csv(table, out)
        note(f"Wrote {counted(len(table), 'row')} to {out}.")
    if as_json:
        print(table.to_json(orient="records"))
    elif not out:
        _draw(_as_text(table, digits), table)


def _as_text(table: pd.DataFrame, digits: int) -> pd.DataFrame:
    """Format the numbers, putting each difference and its interval in one column."""
    text = pd.DataFrame(index=table.index)
    for name, column in table.items():
        metric, _, part = str(name).rpartition("_")
        if part == "diff":
            limits = zip(column, table[f"{metric}_low"], table[f"{metric}_high"], strict=True)
            text[f"{metric} diff (95%)"] = [_interval(*row) for row in limits]
        elif column.dtype.kind == "f" and f"{metric}_diff" not in table:
            places = 2 if name == "seconds" else digits
            text[name] = [f"{value:.{places}f}" if value == value else "" for value in column]
        elif column.dtype.kind != "f":
            text[name] = [" ".join(printable(value).split()) for value in column.fillna("")]
    return text


def _interval(difference: float, low: float, high: float) -> str:
    if difference == low == high == 0:
        return "-"
    return f"{difference:+.4f}" + (f" ({low:+.4f}, {high:+.4f})" if low == low else "")


def _draw(text: pd.DataFrame, table: pd.DataFrame) -> None:
    if len(text) > _MOST_DRAWN:
        print("\n".join(map("\t".join, [list(text), *text.to_numpy().tolist()])))
        return
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
    prose = {"title", "because", "error"}
    for name in text:
        numeric = name not in table or table[name].dtype.kind in "if"
        drawn.add_column(
            Text(name),
            justify="right" if numeric else "left",
            no_wrap=name not in prose,
            overflow="fold",
        )
    for row in text.itertuples(index=False):
        drawn.add_row(*map(Text, row))
    wraps = sys.stdout.isatty() and prose & set(text)
    Console(width=None if wraps else 10_000).print(drawn)
