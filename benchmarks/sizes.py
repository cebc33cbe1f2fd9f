"""Time and peak memory of each feature at each size."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.workers import WORK, data_folder, measure, run
from recsys.book.chapters import all_chapters
from recsys.models.registry import MODELS

SIZES = ["toy", "100K", "1M", "10M", "32M"]
RECSYS = Path(sys.executable).with_name("recsys")
# Models see only codes, so text ids add the same cost to each. The slow ones are timed on integers.
WITH_TEXT = ["read", "baseline", "erpm", "crlrm", "partial_fit"]


def _cell(seconds: list[float], peak: float) -> str:
    times = " + ".join(f"{value:.3f}" if value < 1 else f"{value:.1f}" for value in seconds)
    return f"{times} ({peak:.1f})"


def features(ids: str) -> pd.DataFrame:
    """Return the Python features' seconds and gigabytes."""
    tasks = (
        WITH_TEXT if ids == "text" else ["read", *MODELS, "partial_fit", "compare", "recommender"]
    )
    table = pd.DataFrame("", tasks, SIZES)
    for size in SIZES:
        for task in tasks:
            result = measure(task, data_folder(size, ids))
            table.loc[task, size] = _cell(result["seconds"], result["peak"])
    return table


def _command(*arguments: object) -> str:
    seconds, peak = run(RECSYS, *map(str, arguments))
    print(*arguments, round(seconds, 2), file=sys.stderr)
    return _cell([seconds], peak)


def commands() -> pd.DataFrame:
    """Return whole commands' seconds and gigabytes, starting from CSV files."""
    columns = {}
    for size in SIZES:
        whole, text = (data_folder(size, ids) for ids in ("integer", "text"))
        data, as_text = ([f / "ratings.csv", "--movies", f / "movies.csv"] for f in (whole, text))
        crlrm = "--model", "crlrm"
        columns[size] = {
            "evaluate, one fold": _command("evaluate", *data, *crlrm, "--split", "u1"),
            "the same, text ids": _command("evaluate", *as_text, *crlrm, "--split", "u1"),
            "evaluate, five folds": _command("evaluate", *data, *crlrm),
            "predict": _command("predict", *data, whole / "pairs.csv", *crlrm),
        }
        if size != "32M":
            columns[size]["recommend --user"] = _command("recommend", *data, "--user", 1)
    return pd.DataFrame(columns)


def book() -> pd.DataFrame:
    """Return the seconds and gigabytes of each chapter, and of the commands around them."""
    out, rows = WORK / "run.ipynb", {}
    for chapter in all_chapters():
        row = rows[chapter.name] = {"default": _command("run", chapter.name, "--out", out)}
        for name in {"dataset", "ratings_file"} & set(chapter.parameters()):
            for size in "toy", "1M":
                folder = data_folder(size)
                files = (
                    "-p",
                    name,
                    folder / "ratings.csv",
                    "-p",
                    "movies_file",
                    folder / "movies.csv",
                )
                row[size] = _command("run", chapter.name, *files, "--out", out)
    others = {
        "--help": ["--help"],
        "evaluate 100k --model crlrm": ["evaluate", "100k", "--model", "crlrm"],
        "notebooks": ["notebooks", WORK / "notebooks"],
        "sweep 03_erpm, 4 runs": [
            "sweep",
            "03",
            "-p",
            "alpha",
            "0.5,1,2,3",
            "--out",
            WORK / "sweep",
        ],
        "book --stored": ["book", "--stored", "--out", WORK / "html"],
        "book": ["book", "--out", WORK / "html"],
    }
    rows |= {f"recsys {name}": {"default": _command(*words)} for name, words in others.items()}
    return pd.DataFrame(rows).T
