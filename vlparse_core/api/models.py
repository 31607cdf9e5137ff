"""Training and predicting, as `vlparse train` and `vlparse predict` do. Torch is imported when one is called."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vlparse_core.api.failures import noting_failures, warn_of
from vlparse_core.errors import VlparseError
from vlparse_core.structure import Failure, JointParse

if TYPE_CHECKING:
    from vlparse_core.api.runs import Run

MOST_CANDIDATES = 50


def train(
    dataset: str | Path,
    output: str | Path,
    *,
    model: str | None = None,
    config: str | Path | None = None,
    photos: int | None = None,
    features: str | Path | None = None,
    device: str = "auto",
    problems: list[str] | None = None,
    **settings: Any,
) -> Path:
    """Train a model on a dataset's train split, with its cached photos, and return the checkpoint's folder.

    The keywords are the options of `vlparse train`, and `settings` any that a config file takes, such as `epochs=1`.
    Calling it again resumes. `problems` gets a message for each input that failed. Without it, one warning counts them.
    """
    from vlparse_core.ranks import joined
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.training.recipe import read_recipe, usual_preset
    from vlparse_core.training.trainer import train_on_dataset

    _check_count("photos", photos)
    data = Dataset.open(Path(dataset))
    settings = {name: str(value) if isinstance(value, Path) else value for name, value in settings.items()}
    if "language" in settings:
        raise VlparseError("The language is the dataset's. Leave out `language`.")
    recipe = read_recipe(model, _path(config), data.language, usual_preset(data), **settings)
    with joined(device) as (ranks, place):
        failed = train_on_dataset(data, recipe, Path(output), place, photos, _path(features), ranks=ranks)
    (warn_of if problems is None else problems.extend)(failed)
    return Path(output)


def predict(
    source: str | Path,
    output: str | Path,
    *,
    split: str = "dev",
    photos: int | None = None,
    gold: str | Path | None = None,
    note: str = "",
    candidates: int = 5,
    gold_boxes: bool = False,
    gold_scenes: bool = False,
    checkpoint: Any = "default",
    features: str | Path | None = None,
    device: str = "auto",
    exact: bool = False,
    score: bool = True,
    problems: list[str] | None = None,
) -> "Run":
    """Parse a dataset's split, or a file of captions, into the run folder `output`, and return that run.

    The keywords are the options of `vlparse predict`. `checkpoint` is a `Parser`, or anything that `Parser.load` takes.
    `problems` gets a message for each input that failed. Without it, one warning counts them.
    """
    from vlparse_core.analysis.error_notes import pin_notes_beside
    from vlparse_core.analysis.indexing import index_run
    from vlparse_core.api.runs import open_run
    from vlparse_core.inference.batch import parse_source
    from vlparse_core.inference.parser import Parser
    from vlparse_core.inference.source import dataset_source, file_source, own_gold, with_gold_regions
    from vlparse_core.ranks import joined
    from vlparse_core.store.dataset import Dataset
    from vlparse_core.store.run import RUN, write_run

    _check_count("photos", photos)
    _check_count("candidates", candidates, MOST_CANDIDATES)
    source, output, gold, features = Path(source), Path(output), _path(gold), _path(features)
    RUN.check_writable(output)
    is_dataset = source.is_dir()
    gold = gold or own_gold(source)
    work = dataset_source(source, split, photos, gold, features) if is_dataset else file_source(source, gold, features)
    work.check_gold()  # Before the long work.
    if gold_boxes or gold_scenes:
        work = with_gold_regions(work, gold_scenes, Dataset.open(source).scenes(split) if is_dataset else ())
    failed: list[str] = []
    with joined(device) as (ranks, place):
        parser = checkpoint if isinstance(checkpoint, Parser) else Parser.load(checkpoint, str(place), exact)
        usual, parser.candidates = parser.candidates, candidates
        try:
            parses = noting_failures(parse_source(parser, work, ranks, score), failed)
            if ranks.is_first:
                about = {"note": f"{note} {work.note}".strip(), "prediction": work.record}
                pin_notes_beside(output)
                write_run(output, map(_without_traceback, parses), work.gold, checkpoint=parser.checkpoint, **about)
            else:
                list(parses)  # They go to the first rank.
        finally:
            parser.candidates = usual
    if ranks.is_first:
        if parser.note:
            with RUN.changing(output) as manifest:
                manifest["note"] = " ".join(filter(None, (note, parser.note, work.note)))
        index_run(output)
    (warn_of if problems is None else problems.extend)([*dict.fromkeys(work.bad_gold), *failed])
    return open_run(output)


def _without_traceback(result: JointParse | Failure) -> JointParse | Failure:
    """The result as a run keeps it. A run is shown and passed on, and a traceback has its author's paths and code."""
    from vlparse_core.inference.outside.code import split_traceback

    return replace(result, error=split_traceback(result.error)[0]) if isinstance(result, Failure) else result


def _path(given: str | Path | None) -> Path | None:
    return None if given is None else Path(given)


def _check_count(name: str, count: int | None, most: int | None = None) -> None:
    if count is not None and not (isinstance(count, int) and 1 <= count <= (most or count)):
        raise VlparseError(f"`{name}` must be a whole number from 1{f' to {most}' if most else ''}, not {count!r}.")
