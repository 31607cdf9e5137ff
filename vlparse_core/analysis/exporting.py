"""What `vlparse export` was asked for of a run: which sentences, and as what."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vlparse_core.analysis.filters.filter import Filter
from vlparse_core.analysis.filters.selection import Selection, select
from vlparse_core.analysis.open_run import Study
from vlparse_core.analysis.pictures import Pictures, write_zip
from vlparse_core.analysis.sentence_table import sentence_table, sentences_csv
from vlparse_core.errors import VlparseError
from vlparse_core.formats.names import composed
from vlparse_core.formats.tables import to_latex
from vlparse_core.render.figures import POINTS, Format
from vlparse_core.render.view import Panel, View
from vlparse_core.store.notes import Notes
from vlparse_core.store.outputs import Output, all_failed, write_new_folder
from vlparse_core.store.predictions import synthetic_runs
from vlparse_core.store.run import RUN, Run

TABLES = (".csv", ".tex")


@dataclass(frozen=True)
class PictureOptions:
    """How `vlparse export` is to draw its pictures."""

    kind: Format
    view: View
    width: str
    with_gold: bool

    @classmethod
    def asked(cls, output: Path, kind: str | None, panels: str, width: str, with_gold: bool) -> "PictureOptions | None":
        """The options that the command line gives, or None if neither its format nor its output asks for pictures.

        A bare NAME.tex is a table.
        """
        suffix = output.suffix.lower()
        kind = kind or {".zip": Format.SVG}.get(suffix) or (suffix[1:] if suffix[1:] in list(Format) else None)
        if kind is None and suffix in (".jpg", ".jpeg", ".gif", ".eps", ".webp"):
            raise VlparseError(f"Pictures are not written as {suffix}. Choose from {', '.join(Format)}.")
        if kind is None:
            return None
        shown = [Panel(_one_of(list(Panel), name, "panel")) for name in panels.replace(",", " ").split()]
        chosen = Format(_one_of(list(Format), kind, "format"))
        return cls(chosen, View(panels=shown), _one_of(POINTS, width, "width"), with_gold)

    def write(self, run: Study, selection: Selection, output: Path) -> list[str]:
        """Write the selection's pictures to a file, a zip file or a folder. Returns what could not be drawn in full."""
        if self.with_gold and not run.stored.has_gold:
            raise VlparseError(f"{run.stored.folder} has no gold to draw. Leave out --gold.")
        pictures = Pictures(run, selection, self.kind, self.view, self.with_gold, self.width)
        suffix, numbers = output.suffix.lower(), selection.numbers
        if suffix == ".zip":
            with _writing_pictures(pictures, output) as draft:
                write_zip(draft, pictures.files())
        elif suffix not in {one.suffix for one in Format}:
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


def open_selection(source: Path, query: str | None, saved: str | None, sentence: int | None) -> tuple[Study, Selection]:
    """Open a run, and select its sentences by a filter's query or a saved slice, and by a number from 1."""
    folder = synthetic_runs().get(str(source), source)
    if not RUN.holds(folder):
        raise VlparseError(f"{source} is not a run. Pictures, tables and filters need one: `vlparse import` makes it.")
    if saved and query:
        raise VlparseError("Give --filter or --slice, but not both.")
    if saved:
        places = (Path("runs") if folder != source else folder.resolve().parent, folder)
        slices = {composed(name): own for place in places for name, own in Notes.of(place).slices().items()}
        if (query := slices.get(composed(saved))) is None:
            raise VlparseError(f"There is no slice {saved!r}. Saved in {places[0]}: {', '.join(slices) or 'none'}.")
    run = Study.of(Run.open(folder))
    selection = select(run.analysis, Filter.parse(query or ""))
    if sentence:
        if sentence > len(run.analysis.sentences):
            raise VlparseError(f"There is no sentence {sentence:,}. The run has {len(run.analysis.sentences):,}.")
        selection = replace(selection, numbers=selection.numbers[selection.numbers == sentence - 1])
    if not len(selection.numbers):
        raise VlparseError("No sentence passes this filter, so nothing was written.")
    return run, selection


def write_table(run: Study, selection: Selection, output: Path) -> None:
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


def _output_of(run: Run, path: Path) -> Output:
    return Output(path, photos=lambda: map(run.links.path, run.stored_photos()))


def _one_of(choices: Collection[str], given: str, what: str) -> str:
    if given.lower() not in choices:
        raise VlparseError(f"There is no {what} {given!r}. Choose from {', '.join(choices)}.")
    return given.lower()
