"""The pictures of many sentences at once, as a folder or a zip file."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.open_run import RunSentence, Study
from vlparse_core.analysis.sentence_table import sentence_table
from vlparse_core.errors import VlparseError
from vlparse_core.formats.photo import Pixels, read_photo
from vlparse_core.formats.tables import to_csv
from vlparse_core.progress import track
from vlparse_core.render.figures import Format, figure
from vlparse_core.render.view import Panel, View
from vlparse_core.structure import Failure

INDEX = "sentences.csv"
_File = tuple[str, bytes]


@dataclass(frozen=True)
class Pictures:
    """Draws the sentences of a selection. `problems` gathers what was not drawn, or was drawn without its photo."""

    run: Study
    selection: Selection
    kind: Format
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
            view = replace(self.view, gold=sentence.gold, marked=self.selection.marked(number))
            return figure(sentence.parse, self._pixels(sentence), view, self.kind, self.width)
        except VlparseError as error:
            self.problems.append(f"Sentence {number + 1}: {error}")
            return None

    def _pixels(self, sentence: RunSentence) -> Pixels | None:
        if self.kind in (Format.TIKZ, Format.DOT) or Panel.PHOTO not in self.view.panels or not sentence.image:
            return None
        try:
            return read_photo(sentence.image)
        except VlparseError as error:
            self.problems.append(f"Sentence {sentence.number + 1}: {error} It is drawn without.")
            return None


def write_zip(file: Path | IO[bytes], files: Iterable[_File]) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
