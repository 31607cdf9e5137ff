"""The forms that import a dataset or another system's predictions. What was read shows before a job can start."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from vlparse_app.runs import previews
from vlparse_app.runs.job_forms import PHOTOS_HELP, dataset_splits
from vlparse_app.runs.reading import Reading, request_for
from vlparse_app.runs.tasks import JobLauncher, keep_uploads
from vlparse_app.runs.wording import DATASET_FIELDS, PREDICTION_FIELDS, in_forms_words
from vlparse_app.shell import widgets
from vlparse_core import VlparseError
from vlparse_core.analysis.preview import Options, Preview
from vlparse_core.datasets.layouts import LAYOUTS, layout_named
from vlparse_core.formats.box_conventions import BoxOrder, BoxUnits
from vlparse_core.formats.parse_formats import listed_suffixes

_Keeper = Callable[[Sequence[UploadedFile]], Path]  # Writes uploads to a folder, and returns what they came to.
_PATH_OPTIONS = ("images", "captions", "instances")
_PLACEHOLDERS = {
    "split": "Their own, dev or 70/15/15",
    "language": "Guessed, or a code such as de",
    "images": "Within the source",
    "captions": "Found by itself, or a.csv; b.csv",
    "instances": "instances_*.json beside the captions",
    "photo_column": "Found by its name",
    "caption_column": "Found by its name",
    "prefix": "Any",
}
_HINT = "Once you give the files, what they hold is shown here before anything is imported."


@dataclass(frozen=True)
class _Given:
    """A file or a folder that was uploaded, or named by its path."""

    files: Sequence[UploadedFile]
    typed: str

    def __bool__(self) -> bool:
        return bool(self.files or self.typed.strip())

    def path(self, keep: _Keeper) -> Path:
        if self.files and self.typed.strip():
            raise VlparseError("Give an upload or a path, but not both.")
        return keep(self.files) if self.files else _typed_path(self.typed)


class _Form:
    """What the two forms share: their widgets' keys, the preview and the button that starts the job."""

    kind: str
    fields: Mapping[str, str]
    name: str
    source: _Given
    layout: str | None = None

    def __init__(self, launcher: JobLauncher, parent: Path) -> None:
        self.launcher, self.parent = launcher, parent
        self._own: dict[str, Any] = st.session_state.setdefault(f"import of {self.kind}", {"round": 0})

    def key(self, name: str) -> str:
        return f"{self.kind} {self._own['round']} {name}"

    def field(self, name: str) -> dict[str, Any]:
        """The options of a widget whose value outlasts a visit to another view or page."""
        return {"key": self.key(name), "persist_state": "session"}

    @property
    def has_source(self) -> bool:
        return bool(any(self._uploads("files")) or st.session_state.get(self.key("path"), "").strip())

    def upload(self, label: str, name: str, several: bool = False, text: str | None = None) -> list[UploadedFile]:
        """Show a field for uploads, and return its files with those that it was given before the user left the view."""
        earlier, _ = self._uploads(name)
        latest = _listed(st.file_uploader(label, accept_multiple_files=several, help=text, key=self.key(name)))
        names = {file.name for file in latest}
        earlier = [file for file in earlier if file.name not in names] if several or not latest else []
        held = self._own.setdefault("uploads", {})
        held[name] = earlier, latest
        if earlier:
            more = f" and {len(earlier) - 1:,} more" if len(earlier) > 1 else ""
            bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
            bar.caption(widgets.plain(f"Uploaded before: {earlier[0].name}{more}"))
            bar.button("Remove", self.key(f"drop {name}"), on_click=held.pop, args=(name, None), type="tertiary")
        return [*earlier, *latest]

    def show_fields(self) -> None:
        raise NotImplementedError

    def options(self, source: Path, keep: _Keeper) -> Options:
        raise NotImplementedError

    def launch(self, source: Path, options: Options) -> None:
        raise NotImplementedError

    def show_preview(self) -> None:
        """Show what was read, under the button that imports it."""
        bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        notices, preview = st.container(), None
        try:
            reading = self._reading()
            seen = len(reading.previews)
            preview = reading.previews[seen - 1] if seen else None
            if not (preview and preview.is_whole):
                previews.await_more(reading, seen)
            if preview:
                previews.show(preview, self._worded, self._mend)
        except VlparseError as error:
            st.error(widgets.message(self._worded(str(error))))
        self._show_buttons(bar, notices, preview)

    def forget(self) -> None:
        """Let go of the reading, and of the uploads' copies."""
        self._own.pop("reading", None)
        if staging := self._own.pop("staging", None):
            staging[0].cleanup()

    def _uploads(self, name: str) -> tuple[list[UploadedFile], list[UploadedFile]]:
        """A field's files from earlier visits, and those that it shows. Streamlit empties one that was off screen."""
        earlier, latest = self._own.get("uploads", {}).get(name, ([], []))
        if self.key(name) in st.session_state:
            return earlier, _listed(st.session_state[self.key(name)])
        return [*earlier, *latest], []

    def _show_buttons(self, bar: DeltaGenerator, notices: DeltaGenerator, preview: Preview | None) -> None:
        bar.markdown("**What was read**", width="stretch")
        bar.button("Clear", on_click=self._clear, type="tertiary")
        bar.button("Read again", on_click=self.forget, type="tertiary", help="After you have changed the files")
        is_ready = preview is not None and not preview.error
        if preview and not preview.is_whole:
            is_pressed = bar.button("Import without waiting")
        else:
            is_pressed = bar.button(f"Import the {self.kind}", type="primary", disabled=not is_ready)
        if is_pressed and preview and is_ready:
            try:
                self.launcher.new_output(self.parent, self.name)
                keep = partial(_kept, parent=self.parent)
                source = self.source.path(keep)
                self.launch(source, self.options(source, keep) | preview.options)
            except VlparseError as error:
                notices.error(widgets.message(self._worded(str(error))))
                return
            self._clear()
            st.rerun()

    def _reading(self) -> Reading:
        """The reading of what the fields now say, which takes the place of any other."""
        source = self.source.path(self._staged)
        request = request_for(self.layout, source, self.options(source, self._staged))
        if self._own.get("reading", ("",))[0] != request:
            self._own["reading"] = request, Reading(request)
        reading: Reading = self._own["reading"][1]
        return reading

    def _staged(self, files: Sequence[UploadedFile]) -> Path:
        """The uploads in a temporary folder, so that those which are never imported leave nothing behind."""
        if "staging" not in self._own:
            self._own["staging"] = TemporaryDirectory(prefix="vlparse-"), {}
        folder, staged = self._own["staging"]
        if (ids := tuple(file.file_id for file in files)) not in staged:
            staged[ids] = _kept(files, Path(folder.name))
        return Path(staged[ids])

    def _worded(self, text: str) -> str:
        staging = [Path(self._own["staging"][0].name)] if "staging" in self._own else []
        return in_forms_words(text, self.fields, [*staging, *self.launcher.places])

    def _mend(self, options: Options) -> None:
        st.session_state.update({self.key(name): value for name, value in options.items()})

    def _clear(self) -> None:
        self.forget()
        self._own.pop("uploads", None)
        self._own["round"] += 1


class _DatasetForm(_Form):
    """The form for `vlparse data`, with every registered layout and that layout's options."""

    kind, fields = "dataset", DATASET_FIELDS

    def show_fields(self) -> None:
        st.markdown("**Import a dataset**")
        left, right = st.columns(2)
        self.name = left.text_input("Dataset's name", placeholder="my-photos", **self.field("name"))
        self.layout = right.selectbox(
            "Layout", list(LAYOUTS), format_func=lambda name: layout_named(name).title, **self.field("layout")
        )
        layout = layout_named(self.layout)
        files = self.upload("Its files, or a zip of them", "files", several=True)
        path = st.text_input("Or its path", placeholder="~/flickr", help=layout.source_help, **self.field("path"))
        self.source = _Given(files, path)
        self._typed: Options = {}
        shown = [name for name in self.fields if name in layout.options][: None if self.source else 2]
        for start in range(0, len(shown), 2):
            for column, name in zip(st.columns(2), shown[start:], strict=False):
                label, field = self.fields[name], self.field(name)
                if name == "seed":
                    self._typed[name] = column.number_input(label, 0, 2**31, **field)
                else:
                    self._typed[name] = column.text_input(label, placeholder=_PLACEHOLDERS[name], **field).strip()

    def options(self, source: Path, keep: _Keeper) -> Options:
        """The fields that are filled in. A path in one of them is first sought among the source's files."""
        options: Options = {name: value for name, value in self._typed.items() if value}
        beside = source if source.is_dir() else source.parent
        for name in options.keys() & _PATH_OPTIONS:
            typed = options[name].split(";") if name == "captions" else [options[name]]
            paths = [_typed_path(one, beside) for one in typed if one.strip()]
            options[name] = paths if name == "captions" else paths[0]
        return options

    def launch(self, source: Path, options: Options) -> None:
        self.launcher.import_dataset(self.name, str(self.layout), source, **options)


class _PredictionForm(_Form):
    """The form for `vlparse import`."""

    kind, fields = "predictions", PREDICTION_FIELDS

    def show_fields(self) -> None:
        st.markdown("**Import another system's predictions**")
        left, right = st.columns(2)
        self.name = left.text_input("Run's name", placeholder="their-parser", **self.field("name"))
        splits = dataset_splits(self.launcher)
        chosen = right.selectbox(
            self.fields["dataset"], splits, None, **self.field("dataset"), placeholder="None: the file stands alone"
        )
        formats = f"Parses as {listed_suffixes()}, triples, the paper's TSV or spans."
        files = self.upload("Their file", "files", text=formats)
        self.source = _Given(files, st.text_input("Or the file's path", **self.field("path")))
        first, second, third = st.columns([2, 2, 3])
        photos = first.number_input(
            "Photos", 1, value=None, placeholder="All", help=PHOTOS_HELP, disabled=not chosen, **self.field("photos")
        )
        self._chosen: Options = {
            "boxes": second.selectbox("Boxes", list(BoxOrder), **self.field("boxes")),
            "units": third.selectbox(
                "Units", list(BoxUnits), None, placeholder="Pixels, or the model's", **self.field("units")
            ),
        }
        if chosen:
            self._chosen |= {"dataset": splits[chosen].folder, "split": splits[chosen].name, "photos": photos}
        self._further: dict[str, _Given] = {}
        if self.source:
            self._show_further_fields()

    def _show_further_fields(self) -> None:
        why = "A photo with no prediction at all is then left out with its gold, and not scored as wrong."
        self._chosen["only_predicted"] = st.checkbox(
            self.fields["only_predicted"], help=why, **self.field("only_predicted")
        )
        self._note = st.text_input("Note", placeholder="The file's name", **self.field("note")).strip()
        helps = {"gold": "In place of a dataset's.", "proposals": "The boxes that the system chose from."}
        for column, (name, text) in zip(st.columns(2), helps.items(), strict=True):
            with column:
                files = self.upload(self.fields[name], name, text=text)
            path = column.text_input(f"Or the path of the {name}", **self.field(f"{name} path"))
            self._further[name] = _Given(files, path)

    def options(self, source: Path, keep: _Keeper) -> Options:
        files = {name: given.path(keep) for name, given in self._further.items() if given}
        return {name: value for name, value in self._chosen.items() if value} | files

    def launch(self, source: Path, options: Options) -> None:
        self.launcher.import_predictions(self.name, source, note=self._note, **options)


def show_forms(launcher: JobLauncher) -> None:
    """Show both forms side by side. Once one has a source, its preview takes the other's place."""
    forms = [_DatasetForm(launcher, launcher.data), _PredictionForm(launcher, launcher.runs)]
    active = next((form for form in forms if form.has_source), None)
    boxes = [column.container(border=True) for column in st.columns(2)]
    for form, box, other in zip(forms, boxes, reversed(boxes), strict=True):
        if form is not active:
            form.forget()
        if active in (None, form):
            with box:
                form.show_fields()
                if not active:
                    st.caption(_HINT)
        if form is active:
            with other:
                form.show_preview()


def _listed(given: Sequence[UploadedFile] | UploadedFile | None) -> list[UploadedFile]:
    return [given] if isinstance(given, UploadedFile) else list(given or ())


def _kept(files: Sequence[UploadedFile], parent: Path) -> Path:
    """The folder under `parent` that the uploads are written to or, if they come to one file, that file."""
    folder = keep_uploads({file.name: file.getvalue() for file in files}, parent)
    return held[0] if len(held := list(folder.glob("[!.]*"))) == 1 and held[0].is_file() else folder


def _typed_path(typed: str, beside: Path | None = None) -> Path:
    """The existing path that was typed, without the quotes that file managers put round it."""
    text = typed.strip().strip("\"'")
    try:
        path = Path(text).expanduser()
        if found := next((one for one in ((beside or Path()) / path, path) if one.exists()), None):
            return found.resolve()
    except (OSError, RuntimeError, ValueError):  # Too long a name, an unknown ~user, or a null character.
        pass
    raise VlparseError(f"There is no file or folder {text!r}.")
