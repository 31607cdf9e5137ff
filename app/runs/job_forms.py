"""The forms that start jobs. A list that a job can add to has a key, or its choice would be lost when one ends."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from vlparse_app.runs.tasks import JobLauncher, keep_uploads
from vlparse_app.shell import loaders
from vlparse_core import VlparseError
from vlparse_core.datasets.layouts import LAYOUTS, layout_named
from vlparse_core.formats.box_conventions import BoxOrder, BoxUnits
from vlparse_core.formats.parse_formats import listed_suffixes
from vlparse_core.store.dataset import DATASET, Dataset
from vlparse_core.training.recipe import PRESETS

_PHOTOS = "Only the split's first photos. Empty means all."
_SCORE = "The score needs a second model, SigLIP, and takes longer. Nodes get their support without it."


def import_dataset(launcher: JobLauncher) -> None:
    """Show the form for `vlparse data`, with every registered layout."""
    with st.form("dataset"):
        st.markdown("**Import a dataset**")
        name = st.text_input("Dataset's name", placeholder="my-photos")
        layout = st.selectbox("Layout", list(LAYOUTS), format_func=lambda name: layout_named(name).title)
        files = st.file_uploader("Its files, or a zip of them", accept_multiple_files=True)
        path = st.text_input("Or its path", placeholder="~/flickr")
        split = st.text_input("Split", placeholder="The files' own, or such as dev or 70/15/15")
        language = st.text_input("Language", placeholder="en, or a code such as de")
        if st.form_submit_button("Import the dataset", type="primary"):
            launcher.new_output(launcher.data, name)
            source = _source(files, path, launcher.data)
            has_split = "split" in layout_named(layout).options
            split = split.strip() if has_split else ""
            launcher.import_dataset(name, layout, source, split=split, language=language.strip())
            st.rerun()


def import_predictions(launcher: JobLauncher) -> None:
    """Show the form for `vlparse import`."""
    splits = _splits(launcher)
    with st.form("predictions"):
        st.markdown("**Import another system's predictions**")
        name = st.text_input("Run's name", placeholder="their-parser")
        file = st.file_uploader(f"Parses as {listed_suffixes()}, triples, the paper's TSV or spans")
        path = st.text_input("Or the file's path")
        chosen = st.selectbox(
            "Captions and gold", splits, None, key="gold split", placeholder="None: the file stands alone"
        )
        left, right = st.columns(2)
        boxes = left.selectbox("Boxes", list(BoxOrder))
        units = right.selectbox("Units", list(BoxUnits), None, placeholder="Pixels, or the model's own")
        if st.form_submit_button("Import the predictions", type="primary"):
            launcher.new_output(launcher.runs, name)
            source = _source([file] if file else [], path, launcher.runs)
            if file and len(held := [one for one in source.glob("[!.]*") if one.is_file()]) == 1:
                source = held[0]
            dataset, split = splits[chosen] if chosen else (None, None)
            launcher.import_predictions(name, source, dataset=dataset, split=split, boxes=boxes, units=units)
            st.rerun()


def train(launcher: JobLauncher) -> None:
    """Show the form for `vlparse train`, with every registered model."""
    datasets = {folder.resolve().name: folder for folder, split in _splits(launcher).values() if split == "train"}
    with st.form("train"):
        st.markdown("**Train a model**")
        name = st.text_input("Checkpoint's name", placeholder="mine")
        dataset = st.selectbox("Dataset", datasets, key="dataset to train on", placeholder="None has a train split")
        model = st.selectbox("Model", list(PRESETS))
        row = st.container(horizontal=True)
        photos = row.number_input("Photos", 1, value=None, placeholder="All", help=_PHOTOS)
        epochs = row.number_input("Epochs", 0, value=None, placeholder="Preset")
        seed = row.number_input("Seed", 0, 2**31, 0)
        extracts = st.checkbox("Find the regions of photos that are not cached yet", True)
        if st.form_submit_button("Start training", type="primary", disabled=not datasets):
            launcher.train(name, datasets[dataset], model, photos, extracts, epochs=epochs, seed=seed)
            st.rerun()


def predict(launcher: JobLauncher) -> None:
    """Show the form for `vlparse predict`."""
    splits, checkpoints = _splits(launcher), loaders.checkpoints()
    first = next((place for place, (_, split) in enumerate(splits.values()) if split == "dev"), 0)
    with st.form("predict"):
        st.markdown("**Predict a run**")
        name = st.text_input("New run's name", placeholder="mine-dev")
        chosen = st.selectbox("Captions", splits, first, key="split to predict", placeholder="No dataset yet")
        checkpoint = st.selectbox("Checkpoint", checkpoints, key="checkpoint to predict with")
        photos = st.number_input("Photos to parse", 1, value=None, placeholder="All", help=_PHOTOS)
        scores = st.checkbox("Score how well each caption fits its photo", True, help=_SCORE)
        if st.form_submit_button("Start predicting", type="primary", disabled=not splits):
            dataset, split = splits[chosen]
            launcher.predict(name, dataset, checkpoints[checkpoint], split=split, photos=photos, no_score=not scores)
            st.rerun()
    if not splits:
        st.info("There is no dataset yet. Add one under Import.")


def _splits(launcher: JobLauncher) -> dict[str, tuple[Path, str]]:
    """The folder and the name of every dataset's splits, by their labels in the forms."""
    datasets = DATASET.find(launcher.data)
    return {f"{one.resolve().name}, {split}": (one, split) for one in datasets for split in Dataset.open(one).splits}


def _source(files: Sequence[UploadedFile], path: str, parent: Path) -> Path:
    """The folder that the uploads are kept in, or the typed path without the quotes that file managers put round it."""
    if bool(files) == bool(path := path.strip().strip("\"'")):
        raise VlparseError(
            "Give an upload or a path, but not both." if files else "Upload the files, or give their path."
        )
    return keep_uploads({file.name: file.getvalue() for file in files}, parent) if files else Path(path)
