"""The datasets in the app's folder, with the first captions of the chosen one."""

from pathlib import Path

import streamlit as st

from vlparse_app.runs import tidying
from vlparse_app.shell import exports, listings, settings, widgets
from vlparse_app.shell.relinking import offer_relinking
from vlparse_core.analysis.listing import dataset_table, first_captions
from vlparse_core.store.dataset import DATASET, Dataset


def show_datasets() -> None:
    """List the datasets, and show the chosen one."""
    folders = {folder.name or folder.resolve().name: folder for folder in DATASET.find(settings.datasets_folder())}
    if not folders:
        st.info("There is no dataset yet. Add one under Import.")
        return
    if st.session_state.get("listed dataset", next(iter(folders))) not in folders:
        del st.session_state["listed dataset"]
    name = st.sidebar.selectbox("Dataset", folders, key="listed dataset", persist_state="session")
    table = dataset_table(folders)
    exports.heading("Datasets", lambda: table)
    listings.rows_to_open(table, "datasets", lambda row: _choose(Path(table.Dataset[row])), 250)
    bar = widgets.toolbar("chosen")
    bar.markdown(f"##### {widgets.plain(name)}", width="stretch")
    tidying.offer(bar, DATASET, folders[name], _choose)
    dataset = Dataset.open(folders[name])
    offer_relinking(dataset)
    widgets.remarks([dataset.note])
    st.dataframe(first_captions(dataset), hide_index=True)


def _choose(folder: Path | None) -> None:
    st.session_state["listed dataset"] = folder and folder.name
