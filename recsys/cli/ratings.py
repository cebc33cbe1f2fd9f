"""The commands that work on ratings: evaluate, predict and recommend."""

import functools
import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import recsys
from recsys.cli.options import AsJson, Out, Pairs, pairs_option
from recsys.errors import InputError, NoRatings

Data = Annotated[
    str, Argument(help="toy, a MovieLens name such as 100k, or a file, folder or zip.")
]
Settings = Annotated[Pairs, pairs_option("--set", help="Set a model's parameter: --set damping 5.")]
_MODELS = "mean, baseline, erpm, crlrm, calibrated, knn, als or bayesian"


def _reading(
    movies: Annotated[Path | None, Option(help="A table of films with their genres.")] = None,
    user_column: Annotated[str | None, Option(help="The users' column: name or number.")] = None,
    item_column: Annotated[str | None, Option(help="The films' column.")] = None,
    rating_column: Annotated[str | None, Option(help="The ratings' column.")] = None,
    transposed: Annotated[bool, Option("--transposed", help="A row for each film.")] = False,
    unrated: Annotated[list[str] | None, Option(help="A value that means not rated.")] = None,
    scale: Annotated[str | None, Option(help="LOW,HIGH or LOW,HIGH,STEP.")] = None,
    encoding: Annotated[str | None, Option(help="If not UTF-8: cp1252, utf-16, ...")] = None,
    dayfirst: Annotated[
        bool | None, Option("--dayfirst/--monthfirst", help="How to read 01/02/2024.")
    ] = None,
) -> dict[str, Any]:
    options = {
        **{"movies": movies, "user": user_column, "item": item_column, "rating": rating_column},
        **{"transposed": transposed or None, "unrated": unrated or None, "scale": scale},
        **{"encoding": encoding, "dayfirst": dayfirst},
    }
    return {name: value for name, value in options.items() if value is not None}


def _reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the flags of `_reading`, gathered into its first argument."""
    flags = inspect.signature(_reading).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        from recsys.cli.output import check_out

        check_out(given["out"])
        command(_reading(**{name: given.pop(name) for name in flags}), **given)

    run.__signature__ = inspect.Signature([*own, *flags.values()])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in (*own, *flags.values())}
    return run


def _models(names: list[str], settings: Pairs) -> dict[str, Any]:
    from recsys.models.registry import make_model

    models = {name.lower(): make_model(name) for name in names}
    valid = {key for model in models.values() for key in model.get_params()} - {"movies", "scale"}
    for key, text in settings or []:
        if key not in valid:
            raise InputError(
                f"There is no setting '{key}'; choose from {', '.join(sorted(valid)) or 'none'}."
            )
        try:
            value = json.loads(text.lower())
        except ValueError:
            raise InputError(f"{key} must be a number, true or false, not '{text}'.") from None
        _give(models, **{key: value})
    return models


def _give(models: dict[str, Any], **settings: Any) -> None:
    for model in models.values():
        model.set_params(**{key: settings[key] for key in settings.keys() & model.get_params()})


@_reads_files
def evaluate(
    reading: dict[str, Any],
    data: Data,
    model: Annotated[list[str] | None, Option(help=f"{_MODELS}; all by default.")] = None,
    split: Annotated[
        str, Option(help="canonical, kfold, time, last, u1 to u5, ua or ub.")
    ] = "canonical",
    test: Annotated[
        Path | None, Option(help="Your own test table; DATA is then for training.")
    ] = None,
    ranking: Annotated[bool, Option("--ranking", help="Score top-N lists, not ratings.")] = False,
    n: Annotated[int, Option("-n", help="The length of those lists.")] = 10,
    reference: Annotated[str | None, Option(help="The model to set the others against.")] = None,
    folds: Annotated[int, Option(help="The number of shuffled folds.")] = 5,
    last: Annotated[int, Option(help="Ratings held out for each user by --split last.")] = 5,
    seed: Annotated[int, Option(help="For shuffling.")] = 0,
    jobs: Annotated[int, Option(min=1, help="Folds to run at once.")] = 1,
    settings: Settings = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Compare models on held-out ratings."""
    from recsys.cli.output import emit
    from recsys.console import note
    from recsys.models.registry import MODELS

    if test and split != "canonical":
        raise InputError("--test is a split of its own: leave out --split.")
    models = _models(model or ([] if ranking else list(MODELS)), settings)
    dataset = recsys.load(data, **reading)
    _give(models, movies=dataset.movies)
    held_out = recsys.read_ratings(test, **reading) if test else None
    parts = recsys.make_folds(
        dataset, split.lower(), test=held_out, n_folds=folds, seed=seed, last=last
    )
    note(f"Testing on {parts.name}.")
    options = {"reference": reference and reference.lower(), "n_jobs": jobs}
    if ranking:
        rankers = {order: recsys.Recommender(rank_by=order) for order in ("popularity", "taste")}
        rankers |= {
            name: recsys.Recommender(model=one, rank_by="rating") for name, one in models.items()
        }
        table = recsys.compare_rankings(rankers, dataset, parts, n=n, **options)
    else:
        table = recsys.compare(models, dataset, parts, **options)
    emit(table.reset_index(), as_json, out, digits=4)


@_reads_files
def predict(
    reading: dict[str, Any],
    data: Data,
    pairs: Annotated[Path, Argument(help="A table with user and item columns.")],
    model: Annotated[str, Option(help=f"{_MODELS}.")] = "bayesian",
    settings: Settings = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """Predict a rating for each row of a file, in its order."""
    from recsys.cli.output import emit
    from recsys.console import counted, note
    from recsys.data.files import read_pairs
    from recsys.data.reader.layout import few

    models = _models([model], settings)
    wanted = read_pairs(pairs, reading.get("encoding"))
    dataset = recsys.load(data, **reading)
    _give(models, movies=dataset.movies, scale=dataset.scale)
    fitted = models[model.lower()].fit(dataset.ratings)
    unseen = (fitted.users_.find(wanted["user"]) < 0) | (fitted.items_.find(wanted["item"]) < 0)
    note(
        f"Read {counted(len(wanted), 'pair')}, of which {unseen.sum():,} have an unseen user or "
        "film."
    )
    if unseen.any():
        rows = (f"{user}, {item}" for user, item in wanted[unseen][["user", "item"]].to_numpy())
        note(f"These fall back on averages: {few(rows, 5)}.")
    emit(wanted[["user", "item"]].assign(predicted_rating=fitted.predict(wanted)), as_json, out)


@_reads_files
def recommend(
    reading: dict[str, Any],
    data: Data,
    user: Annotated[list[str] | None, Option(help="A user in DATA; repeat it for more.")] = None,
    everyone: Annotated[bool, Option("--all", help="Every user in DATA.")] = False,
    mine: Annotated[
        Path | None, Option(help="Your export, or a list of titles and ratings.")
    ] = None,
    mine_scale: Annotated[str | None, Option(help="That list's LOW,HIGH.")] = None,
    n: Annotated[int, Option("-n", min=1, help="Films in each list.")] = 10,
    genre: Annotated[str | None, Option(help="Only films of this genre.")] = None,
    as_json: AsJson = False,
    out: Out = None,
) -> None:
    """List the films that someone is likely to watch and like, with reasons."""
    from recsys.cli.output import emit
    from recsys.console import note
    from recsys.data.load import is_named

    if [bool(user), everyone, bool(mine)].count(True) != 1:
        raise InputError("Give exactly one of --user, --all and --mine.")
    own = None
    if mine:
        # A named data set needs no flags, so they all describe the person's file.
        shared = reading if is_named(data) else {"unrated": reading.get("unrated", ())}
        options = shared | ({"scale": mine_scale} if mine_scale else {})
        reading = {} if is_named(data) else reading
        try:
            own = recsys.read_ratings(mine, one_person=True, **options)
        except NoRatings as reason:
            note(str(reason))
    dataset = recsys.load(data, **reading)
    matches = own and recsys.match_films(own, dataset)
    if matches:
        note("\n".join(matches.notes))
    recommender = recsys.Recommender(dataset.movies, scale=dataset.scale).fit(dataset.ratings)
    if mine:
        lists = recommender.recommend_new(matches and matches.ratings, n, genre)
    else:
        lists = recommender.recommend(user or None, n, genre)
    if lists.empty:
        note("There is no film left to recommend: every one of those known has been rated.")
    emit(lists, as_json, out)
