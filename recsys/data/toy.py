"""The small tables that come with the book."""

import pandas as pd

from recsys.data.dataset import Dataset
from recsys.data.scale import Scale
from recsys.paths import SOURCES

TOY_FILE = SOURCES / "data" / "toy_ratings.csv"
SURVEY_FILE = str(SOURCES / "data" / "made_up_class_survey.csv")
SURVEY_FILMS = str(SOURCES / "data" / "made_up_class_films.csv")


def load_toy() -> Dataset:
    """Load the write-up's 71 ratings of 8 films by 10 users, film by film as it lists them."""
    long = pd.read_csv(TOY_FILE).melt("user", var_name="item", value_name="rating")
    return Dataset(long.dropna().reset_index(drop=True), None, "the toy table", Scale(1, 5, 1))
