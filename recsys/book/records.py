"""Results that a chapter stores in its notebook, for the introduction and for sweeps."""

import json
import os
from pathlib import Path
from typing import Any

from recsys.paths import CHAPTERS

MIME = "application/vnd.recsys.results+json"
FOLDER_VARIABLE = "RECSYS_RESULTS"  # set by the runner to the folder of this run's notebooks


def record(**results: Any) -> None:
    """Store numbers and sentences in the running notebook, out of sight."""
    from IPython.display import display

    plain = {
        name: value.item() if hasattr(value, "item") else value for name, value in results.items()
    }
    display({MIME: {name: value for name, value in plain.items() if value == value}}, raw=True)


def read_records(notebook: Path) -> dict[str, Any]:
    """Return everything that a notebook recorded."""
    cells = json.loads(notebook.read_bytes())["cells"]
    found = (
        output.get("data", {}).get(MIME, {}) for cell in cells for output in cell.get("outputs", [])
    )
    return {name: value for results in found for name, value in results.items()}


def recorded(chapter: str) -> dict[str, Any]:
    """Return a chapter's results from this run of the book, or else from its stored outputs."""
    fresh = Path(os.environ.get(FOLDER_VARIABLE, CHAPTERS), f"{chapter}.ipynb")
    return read_records(fresh if fresh.exists() else CHAPTERS / fresh.name)
