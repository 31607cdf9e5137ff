"""The forms that train and predict. A list that a job can add to has a key, so that its choice outlasts the job."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from vlparse_app.runs import choices
from vlparse_app.runs.checkpoints import watch_training
from vlparse_app.runs.tasks import JobLauncher
from vlparse_app.shell import loaders, widgets
from vlparse_app.shell.relinking import offer_relinking
from vlparse_core import VlparseError
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.training.recipe import PRESETS, usual_preset

PHOTOS_HELP = "Only the split's first photos. Empty means all."
_MODEL = "Captions in another language, with no tags, need induced. It is then taken in place of default."
_SCORE = "The score needs a second model, SigLIP, and takes longer. Nodes get their support without it."


class Split(NamedTuple):
    """One split of the dataset in `folder`. `share` says how many of the dataset's captions it has."""

    folder: Path
    name: str
    share: str


def show_forms(launcher: JobLauncher) -> None:
    """Show the forms that train and predict, side by side."""
    for column, form in zip(st.columns(2), (train, predict), strict=True):
        with column:
            try:
                form(launcher)
            except VlparseError as error:  # The other form stays.
                st.error(widgets.plain(str(error)))


def train(launcher: JobLauncher) -> None:
    """Show the form for `vlparse train`, with every registered model."""
    datasets = {one.folder.name: one.folder for one in dataset_splits(launcher).values() if one.name == "train"}
    with st.form("train"):
        st.markdown("**Train a model**")
        name = st.text_input("Checkpoint's name", placeholder="mine")
        dataset = st.selectbox("Dataset", datasets, key="dataset to train on", placeholder="None has a train split")
        model = st.selectbox("Model", list(PRESETS), help=_MODEL)
        row = st.container(horizontal=True)
        photos = row.number_input("Photos", 1, value=None, placeholder="All", help=PHOTOS_HELP)
        epochs = row.number_input("Epochs", 0, value=None, placeholder="Preset")
        seed = row.number_input("Seed", 0, 2**31, 0)
        extracts = st.checkbox("Find the regions of photos that are not cached yet", True)
        if st.form_submit_button("Start training", type="primary", disabled=not datasets):
            model = usual_preset(Dataset.open(datasets[dataset])) if model == "default" else model
            job = launcher.train(name, datasets[dataset], model, photos, extracts, epochs=epochs, seed=seed)
            choices.before_next_draw(partial(watch_training, job.output))
            st.rerun()


def predict(launcher: JobLauncher) -> None:
    """Show the form for `vlparse predict`, with the checkpoints and the outside models that the app was given."""
    splits, checkpoints = dataset_splits(launcher), loaders.models()
    first = next((place for place, split in enumerate(splits.values()) if split.name == "dev"), 0)
    with st.form("predict"):
        st.markdown("**Predict a run**")
        name = st.text_input("New run's name", placeholder="mine-dev")
        chosen = st.selectbox(
            "Captions",
            splits,
            first,
            lambda one: f"{one} ({splits[one].share})",
            key="split to predict",
            placeholder="No dataset yet",
        )
        checkpoint = st.selectbox("Checkpoint", checkpoints, key="checkpoint to predict with")
        photos = st.number_input("Photos to parse", 1, value=None, placeholder="All", help=PHOTOS_HELP)
        scores = st.checkbox("Score how well each caption fits its photo", True, help=_SCORE)
        if st.form_submit_button("Start predicting", type="primary", disabled=not splits):
            dataset, split, _ = splits[chosen]
            launcher.predict(name, dataset, checkpoints[checkpoint], split=split, photos=photos, no_score=not scores)
            st.rerun()
    if not splits:
        st.info("There is no dataset yet. Add one under Import.")


def dataset_splits(launcher: JobLauncher) -> dict[str, Split]:
    """Every dataset's splits, by their labels in the forms."""
    splits = {}
    for folder in DATASET.find(launcher.data):
        with suppress(VlparseError):  # The list of datasets says what is wrong with one.
            sizes = Dataset.open(folder).sizes()
            for name, size in sizes.items():
                share = f"{size:,} of {sum(sizes.values()):,} captions"
                splits[f"{folder.resolve().name}, {name}"] = Split(folder.resolve(), name, share)
    return splits


def offer_relinking_datasets(launcher: JobLauncher) -> None:
    """Ask for the new folder of each dataset's photos that are lost."""
    for folder in DATASET.find(launcher.data):
        with suppress(VlparseError):
            offer_relinking(Dataset.open(folder))
