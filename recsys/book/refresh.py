"""Rewrite the chapters' stored outputs: `python -m recsys.book.refresh [CHAPTER]...`."""

import base64
import sys
import tempfile
from pathlib import Path

import nbformat

from recsys.book.build import run_book, run_chapter
from recsys.book.chapters import INTRODUCTION, Chapter, all_chapters, find_chapter
from recsys.paths import SOURCES


def store(chapter: Chapter, executed: Path) -> None:
    """Keep a run's outputs and nothing else of it, so that equal runs give equal files."""
    notebook = chapter.read()
    for cell, ran in zip(notebook.cells, nbformat.read(executed, 4).cells, strict=True):
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = ran.outputs, ran.execution_count
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    nbformat.write(notebook, chapter.stored)


def save_readme_figure() -> None:
    """Copy the introduction's figure to where the README shows it."""
    cells = nbformat.read(find_chapter(INTRODUCTION).stored, 4).cells
    shown = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
    png = next(data["image/png"] for data in shown if "image/png" in data)
    (SOURCES / "docs" / "errors.png").write_bytes(base64.b64decode(png))


def refresh(names: list[str]) -> None:
    """Refresh the named chapters, or all."""
    with tempfile.TemporaryDirectory() as scratch:
        if not names:
            run_book({}, Path(scratch))
        for chapter in map(find_chapter, names) if names else all_chapters():
            executed = Path(scratch, chapter.stored.name)
            store(chapter, run_chapter(chapter.name, {}, executed) if names else executed)
    save_readme_figure()


if __name__ == "__main__":
    refresh(sys.argv[1:])
