"""The book's look: one colour for each model, and a caption and alt text for each figure."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib
from IPython.display import Image, display
from matplotlib.figure import Figure

from recsys.report.sentences import say

# Okabe and Ito's colours, with some of Paul Tol's: they stay apart under colour blindness.
NEUTRAL, ACCENT = "#5f7a8c", "#222222"
_MODELS = {
    "average": "#999999",
    "damped": "#117733",
    "baseline": "#56b4e9",
    "erpm": "#e69f00",
    "calibrated": "#882255",
    "crlrm": "#0072b2",
    "knn": "#44aa99",
    "als": "#cc79a7",
    "bayesian": "#d55e00",
    "recommender": "#332288",
}
STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "legend.frameon": False,
    "text.parse_math": False,  # titles may hold dollar signs
}


def colours(
    labels: Iterable[object], others: tuple[str, ...] = (NEUTRAL, ACCENT, "#b8c4cc")
) -> list[str]:
    """Return each label's colour: its model's if it names one."""
    spare = cycle(others)
    words = [re.findall(r"\w+", str(label).lower()) for label in labels]
    return [
        next((_MODELS[name] for name in _MODELS if name in found), "") or next(spare)
        for found in words
    ]


@contextmanager
def figure(
    alt: str, caption: str, height: float = 3.3, columns: int = 1, **options: Any
) -> Iterator[Any]:
    """Yield axes to draw on, then show the figure and its caption."""
    png = io.BytesIO()
    # A title in a script that the font lacks is drawn as boxes, which is warning enough.
    with (
        matplotlib.rc_context(STYLE),
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        canvas = Figure((7, height))
        yield canvas.subplots(1, columns, **options)
        canvas.savefig(png, format="png", dpi=120, metadata={"Software": None})
    display(Image(png.getvalue(), alt=alt))
    say(f"*{caption}*")
