"""A run's selected sentences as a table or as pictures, for `vlparse export` and the app's downloads."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from vlparse_core.analysis.filters.filter import RUN_ORDER, SORTS, Filter
from vlparse_core.analysis.filters.selection import Selection, select
from vlparse_core.analysis.open_run import OpenRun, RunSentence
from vlparse_core.analysis.run_tables import Unit
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.agreement import worded
from vlparse_core.formats.tables import to_csv, to_latex
from vlparse_core.formats.text import composed
from vlparse_core.progress import track
from vlparse_core.render.figures import PDF_WIDTHS, FigureFormat, figure
from vlparse_core.render.photo_cache import DrawablePhoto, read_reduced
from vlparse_core.render.view import AlignmentOrder, Panel, View
from vlparse_core.store.notes import Notes
from vlparse_core.store.outputs import OutputFile, all_failed, write_new_folder
from vlparse_core.store.predictions import built_in_runs
from vlparse_core.store.run import RUN, Run
from vlparse_core.structure import Failure, NodeType

_FIGURES = {"dda": ("DDA", 1), "zero_aa": ("Zero-AA", 1), "confidence": ("Confidence", 3)}
_F1S = {"sentence_f1": "Sentence F1", "tuple_f1": "Tuple F1"}  # An empty table has no column for these.
_ROWS_AT_ONCE = 10_000


def sentence_table(selection: Selection, part: slice = slice(None)) -> pd.DataFrame:
    """A table of the selected sentences, numbered from 1, or of a `part` of them.

    Every part has the same columns: those that are not empty throughout the selection.
    """
    analysis, numbers = selection.analysis, selection.numbers
    rows, is_empty = analysis.sentences.take(numbers[part]), not len(numbers)
    table = {
        "Sentence": numbers[part] + 1,
        "Id": rows.texts("id").to_pylist(),
        "Caption": rows.texts("caption").to_pylist(),
        **selection.photo_columns(part),
        "Words": rows["length"].astype(int),
    }
    for name, (title, digits) in _FIGURES.items():
        if is_empty or (~np.isnan(analysis.figure(name)))[numbers].any():
            table[worded(title, analysis.is_agreement)] = analysis.figure(name)[numbers[part]].round(digits)
    for name, title in _F1S.items():
        if (~np.isnan(figures := analysis.figure(name)))[numbers].any():
            table[title] = figures[numbers[part]].round(1)
    if selection.filter.picks_items:
        table["Matches"] = selection.matches[numbers[part]]
    if is_empty or np.asarray(analysis.sentences.texts("error").is_valid())[numbers].any():
        table["Not parsed"] = rows.texts("error").to_pylist()
    return pd.DataFrame(table, numbers[part])


def sentences_csv(selection: Selection) -> Iterator[str]:
    """The text of `sentence_table` as CSV, a part at a time."""
    for first in range(0, max(len(selection.numbers), 1), _ROWS_AT_ONCE):
        text = to_csv(sentence_table(selection, slice(first, first + _ROWS_AT_ONCE)))
        yield text.partition("\r\n")[2] if first else text


def pointed(view: View, selection: Selection, number: int) -> View:
    """The view, pointed at the words, the spans or the tuples that made a sentence pass."""
    spans, asks_tuples = selection.marked_spans(number), selection.unit == Unit.TUPLES
    marked = frozenset() if spans else selection.marked(number)
    return replace(view, marked=marked, marked_spans=spans, judges_tuples=view.judges_tuples or asks_tuples)


INDEX = "sentences.csv"
_File = tuple[str, bytes]


@dataclass(frozen=True)
class Pictures:
    """Draws the sentences of a selection. `problems` gathers what was not drawn, or was drawn without its photo."""

    run: OpenRun
    selection: Selection
    kind: FigureFormat
    view: View
    with_gold: bool = False
    width: str = "column"
    problems: list[str] = field(default_factory=list)

    def files(self) -> Iterator[_File]:
        """Each picture's file name and bytes, and last a table of the sentences with their files and problems."""
        names, lacks = [], []
        for sentence in track(self.sentences(), "Drawing", len(self.selection.numbers)):
            known, words = len(self.problems), re.findall(r"[A-Za-z0-9_]+", str(sentence.parse.id or ""))
            name, picture = "-".join([f"{sentence.number + 1:05}", *words])[:80], self.picture(sentence)
            names.append("" if picture is None else name + self.kind.suffix)
            lacks.append(" ".join(self.problems[known:]))
            if picture is not None:
                yield names[-1], picture
        yield INDEX, to_csv(sentence_table(self.selection).assign(File=names, Problem=lacks)).encode()

    def sentences(self) -> Iterator[RunSentence]:
        return self.run.sentences(self.selection.numbers.tolist(), self.with_gold, ranked=self.view.candidates > 0)

    def picture(self, sentence: RunSentence) -> bytes | None:
        """One sentence's picture, or None if it cannot be drawn."""
        number = sentence.number
        try:
            if isinstance(sentence.parse, Failure):
                raise VlparseError(f"It was not parsed. {sentence.parse.error}")
            if (token := self.view.token) and token > len(sentence.parse.tokens):
                raise VlparseError(f"It has no word {token}, but only {len(sentence.parse.tokens)}.")
            view = pointed(
                replace(self.view, gold=sentence.gold, is_agreement=sentence.is_agreement), self.selection, number
            )
            return figure(sentence.parse, self._pixels(sentence), view, self.kind, self.width)
        except VlparseError as error:
            self.problems.append(f"Sentence {number + 1}: {error}")
            return None

    def _pixels(self, sentence: RunSentence) -> DrawablePhoto | None:
        if not (self.kind.has_panels and Panel.PHOTO in self.view.panels and sentence.image):
            return None
        try:
            return read_reduced(sentence.image)
        except VlparseError as error:
            self.problems.append(f"Sentence {sentence.number + 1}: {error} It is drawn without.")
            return None


def write_zip(file: Path | IO[bytes], files: Iterable[_File]) -> None:
    """Write the files with no date of their own, so that the same files give the same archive."""
    with ZipFile(file, "w") as archive:
        for name, content in files:
            (entry := ZipInfo(name)).external_attr = 0o644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)


TABLES = (".csv", ".tex")
_USUAL_CANDIDATES = 3


@dataclass(frozen=True)
class PictureOptions:
    """How `vlparse export` is to draw its pictures."""

    kind: FigureFormat
    view: View
    width: str
    with_gold: bool

    @classmethod
    def asked(cls, output: Path, kind: str | None, panels: str, width: str, with_gold: bool) -> "PictureOptions | None":
        """The options that the command line gives, or None if neither its format nor its output asks for pictures.

        A bare NAME.tex is a table.
        """
        suffix = output.suffix.lower()
        kind = (
            kind or {".zip": FigureFormat.SVG}.get(suffix) or (suffix[1:] if suffix[1:] in list(FigureFormat) else None)
        )
        if kind is None and suffix in (".jpg", ".jpeg", ".gif", ".eps", ".webp"):
            raise VlparseError(f"Pictures are not written as {suffix}. Choose from {', '.join(FigureFormat)}.")
        if kind is None:
            return None
        shown = [Panel(_one_of(list(Panel), name, "panel")) for name in panels.replace(",", " ").split()]
        chosen = FigureFormat(_one_of(list(FigureFormat), kind, "format"))
        return cls(chosen, View(panels=shown), _one_of(PDF_WIDTHS, width, "width"), with_gold)

    def showing(
        self, order: str, word: int | None, candidates: int | None, nodes: str, **switches: Any
    ) -> "PictureOptions":
        """The options with what Explore's Display menu sets. `switches` are further fields of the view."""
        if switches["around_word"] and not word:
            raise VlparseError("--around-word needs the word. Add --word N.")
        view = replace(
            self.view,
            order=AlignmentOrder(_one_of(list(AlignmentOrder), order, "order")),
            token=word,
            candidates=_USUAL_CANDIDATES * bool(word) if candidates is None else candidates,
            types=[NodeType(_one_of(list(NodeType), name, "node type")) for name in nodes.replace(",", " ").split()],
            **switches,
        )
        return replace(self, view=view)

    def arguments(self) -> list[str]:
        """The options of `vlparse export` that ask for these pictures, with no word chosen. Defaults are left out."""
        view = self.view
        values = {
            "--format": self.kind,
            "--panels": len(view.panels) < len(Panel) and ",".join(view.panels),
            "--width": self.width != "column" and self.width,
            "--order": view.order != AlignmentOrder.ALL and view.order,
            "--nodes": len(view.types) < len(NodeType) and ",".join(view.types),
            "--candidates": view.candidates,
        }
        switches = {
            "--gold": self.with_gold,
            "--implied-brackets": view.implies_spans,
            "--judge-tuples": view.judges_tuples,
        }
        given = [part for name, value in values.items() if value for part in (name, str(value))]
        return given + [name for name, is_on in switches.items() if is_on]

    def write(self, run: OpenRun, selection: Selection, output: Path) -> list[str]:
        """Write the selection's pictures to a file, a zip file or a folder. Returns what could not be drawn in full."""
        if self.with_gold and not run.stored.has_gold:
            raise VlparseError(f"{run.stored.folder} has no gold to draw. Leave out --gold.")
        pictures = Pictures(run, selection, self.kind, self.view, self.with_gold, self.width)
        suffix, numbers = output.suffix.lower(), selection.numbers
        if suffix == ".zip":
            with _writing_pictures(pictures, output) as draft:
                write_zip(draft, pictures.files())
        elif suffix not in {one.suffix for one in FigureFormat}:
            write_new_folder(output, pictures.files())
        elif suffix != self.kind.suffix:
            raise VlparseError(f"{output} is no name for {self.kind}. End it with {self.kind.suffix}.")
        elif len(numbers) > 1:
            raise VlparseError(
                f"{output} holds one picture, and there are {len(numbers):,} sentences. "
                f"Add --sentence N, or write to a folder with --format {self.kind}."
            )
        else:
            with _writing_pictures(pictures, output) as draft:
                if (picture := pictures.picture(next(pictures.sentences()))) is None:
                    raise VlparseError(pictures.problems[-1])
                draft.write_bytes(picture)
        return pictures.problems


def open_selection(
    source: Path, query: str | None, saved: str | None, sentence: int | None, sort: str = RUN_ORDER
) -> tuple[OpenRun, Selection]:
    """Open a run, and select its sentences by a filter's query or a saved slice, and by a number from 1."""
    folder = built_in_runs().get(str(source), source)
    if not RUN.holds(folder):
        raise VlparseError(f"{source} is not a run. Pictures, tables and filters need one: `vlparse import` makes it.")
    if saved and query:
        raise VlparseError("Give --filter or --slice, but not both.")
    if saved:
        places = (Path("runs") if folder != source else folder.resolve().parent, folder)
        slices = {composed(name): own for place in places for name, own in Notes.of(place).slices().items()}
        if (query := slices.get(composed(saved))) is None:
            raise VlparseError(f"There is no slice {saved!r}. Saved in {places[0]}: {', '.join(slices) or 'none'}.")
    run = OpenRun.of(Run.open(folder))
    selection = select(run.analysis, Filter.parse(query or ""), _one_of(SORTS, sort, "sort"))
    if sentence:
        if sentence > len(run.analysis.sentences):
            raise VlparseError(f"There is no sentence {sentence:,}. The run has {len(run.analysis.sentences):,}.")
        selection = replace(selection, numbers=selection.numbers[selection.numbers == sentence - 1])
    if not len(selection.numbers):
        if selection.lack:
            raise VlparseError(f"{selection.lack} Nothing was written.")
        raise VlparseError("No sentence passes this filter, so nothing was written.")
    return run, selection


def write_table(run: OpenRun, selection: Selection, output: Path) -> None:
    """Write the selection's sentences as CSV or LaTeX, by the output's suffix."""
    file = _output_of(run.stored, output)
    errors = selection.analysis.sentences.texts("error")
    if file.has_result and np.asarray(errors.is_valid())[selection.numbers].all():
        raise all_failed(output, errors[int(selection.numbers[0])].as_py())
    parts = sentences_csv(selection) if output.suffix.lower() == ".csv" else [to_latex(sentence_table(selection))]
    with file.writing() as draft, draft.open("w", encoding="utf-8", newline="") as text:
        text.writelines(parts)


@contextmanager
def _writing_pictures(pictures: Pictures, output: Path) -> Iterator[Path]:
    """Yield a draft of the output. Pictures that all failed, or all lack their photos, replace no earlier ones."""
    with (file := _output_of(pictures.run.stored, output)).writing() as draft:
        yield draft
        if file.has_result and len(pictures.problems) >= len(pictures.selection.numbers):
            raise all_failed(output, pictures.problems[0])


def _output_of(run: Run, path: Path) -> OutputFile:
    return OutputFile(path, photos=lambda: map(run.links.path, run.stored_photos()))


def _one_of(choices: Collection[str], given: str, what: str) -> str:
    for choice in choices:
        if choice.lower() == given.lower():
            return choice
    raise VlparseError(f"There is no {what} {given!r}. Choose from {', '.join(choices)}.")
