"""Rewrite the chapters' stored outputs: `python -m recsys.book.refresh [CHAPTER]...`."""

import sys
import tempfile
from pathlib import Path

import nbformat

from recsys.book.build import run_book, run_chapter
from recsys.book.chapters import Chapter, all_chapters, find_chapter


def store(chapter: Chapter, executed: Path) -> None:
    """Keep a run's outputs and nothing else of it, so that equal runs give equal files."""
    notebook = chapter.read()
    for cell, ran in zip(notebook.cells, nbformat.read(executed, 4).cells, strict=True):
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = ran.outputs, ran.execution_count
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    nbformat.write(notebook, chapter.stored)


def refresh(names: list[str]) -> None:
    """Refresh the named chapters, or all."""
    with tempfile.TemporaryDirectory() as scratch:
        if not names:
            run_book({}, Path(scratch))
        for chapter in map(find_chapter, names) if names else all_chapters():
            executed = Path(scratch, chapter.stored.name)
            store(chapter, run_chapter(chapter.name, {}, executed) if names else executed)


if __name__ == "__main__":
    refresh(sys.argv[1:])
