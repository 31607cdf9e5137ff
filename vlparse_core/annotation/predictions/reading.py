"""A file of predictions in any of the formats, which its content tells apart."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from vlparse_core.annotation.predictions.prediction import Prediction
from vlparse_core.annotation.predictions.spans import span_prediction
from vlparse_core.errors import VlparseError
from vlparse_core.formats import by_suffix, conll, grounder, jsonl, paper_tsv
from vlparse_core.formats.blocks import Block, blocks
from vlparse_core.formats.text import numbered_lines
from vlparse_core.structure import Failure, JointParse
from vlparse_core.structure.sentence import check_caption
from vlparse_core.structure.tree import check_tree

_PREDICTED = {"heads", "alignments", "candidates", "error"}


@dataclass(frozen=True)
class Reading:
    """`entries` go by line. A failure is a caption that the system gave up on, or an entry that is in `problems`."""

    path: Path
    entries: dict[int, Prediction | Failure] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cycles: list[str] = field(default_factory=list)

    @property
    def in_order(self) -> list[Prediction | Failure]:
        return [self.entries[line] for line in sorted(self.entries)]

    @property
    def predictions(self) -> list[Prediction]:
        return [entry for entry in self.in_order if isinstance(entry, Prediction)]

    @contextmanager
    def entry(self, line: int, block: Block | None = None) -> Iterator[None]:
        """A bad entry is listed, and the others are kept."""
        try:
            yield
        except VlparseError as error:
            self.problems.append(f"{self.place(block.line_of(error) if block else line)}: {error}")
            self.entries[line] = Failure(None, self.problems[-1])

    def take(
        self,
        line: int,
        parse: JointParse | Failure,
        picks: tuple[tuple[paper_tsv.Pick, ...], ...] = (),
        block: Block | None = None,
    ) -> None:
        """Heads that form a cycle stay, and are named in `cycles`."""
        if isinstance(parse, JointParse):
            check_caption(parse.tokens)
            try:
                check_tree(parse.heads)
            except VlparseError as error:
                self.cycles.append(f"{self.place(block.line_of(error) if block else line)}: {error}")
        self.entries[line] = parse if isinstance(parse, Failure) else Prediction(self.place(line), parse, picks=picks)

    def place(self, line: int) -> str:
        return f"{self.path.name}, line {line}"


def read_predictions(path: Path) -> Reading:
    reading, lines = Reading(path), list(numbered_lines(path))
    if by_suffix.is_vlparse_json(path):
        for number, parse in enumerate(by_suffix.each_usable_parse(path, reading.problems), 1):
            place = f"{path.name}, sentence {parse.id}"
            reading.entries[number] = parse if isinstance(parse, Failure) else Prediction(place, parse)
    elif path.suffix.lower().startswith(".json") or any(line.startswith("{") for _, line in lines[:1]):
        _read_json_lines(lines, reading)
    else:
        _read_columns(lines, reading)
    if not reading.predictions:
        raise VlparseError(f"{path} holds no prediction that can be read. {''.join(reading.problems[:1])}".strip())
    return reading


def _read_columns(lines: list[tuple[int, str]], reading: Reading) -> None:
    for block in blocks(lines):
        with reading.entry(block.line, block):
            if paper_tsv.is_paper_tsv(block):
                reading.take(block.line, *paper_tsv.read_sentence(block), block=block)
            else:
                reading.take(block.line, conll.read_sentence(block), block=block)


def _read_json_lines(lines: list[tuple[int, str]], reading: Reading) -> None:
    """Lines that each hold one span of the same caption make one prediction."""
    captions: dict[object, list[tuple[int, grounder.GroundedCaption]]] = defaultdict(list)
    for number, line in lines:
        with reading.entry(number):
            record = jsonl.parse_record(line)
            if grounder.is_grounded_caption(record):
                part = grounder.to_grounded_caption(record)
                owner = part.id if part.image is None else part.image
                captions[number if "spans" in record else (owner, part.text, part.tokens)].append((number, part))
            elif _PREDICTED.isdisjoint(record):
                raise VlparseError("Nothing is predicted here. Give `heads`, `alignments`, or `spans` with `boxes`.")
            else:
                reading.take(number, jsonl.from_record(record))
    for parts in captions.values():
        number, caption = parts[0]
        caption = replace(caption, spans=tuple(span for _, part in parts for span in part.spans))
        if any(span.token_range and span.token_range[0] == 0 for span in caption.spans):  # Then all lines are off.
            raise VlparseError(
                f"{reading.path}, line {number}: a `token_range` starts at 0. Give the first and the last token, "
                "counted from 1."
            )
        with reading.entry(number):
            place = reading.place(number)
            reading.entries[number] = span_prediction(place, caption, reading.problems, reading.warnings)
