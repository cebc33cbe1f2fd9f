"""Plots, sliders and computed sentences for the chapters."""

from recsys.book.records import record, recorded
from recsys.report.chapter import begin, check_answer, example_pair, load_data
from recsys.report.sentences import gap, listing, literal, say, versus

__all__ = [
    "begin",
    "check_answer",
    "example_pair",
    "gap",
    "listing",
    "literal",
    "load_data",
    "record",
    "recorded",
    "say",
    "versus",
]
