"""A file of predictions in any of the formats, which its content tells apart."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from vlparse_core.annotation.predictions.prediction import Prediction
from vlparse_core.annotation.predictions.spans import span_prediction
from vlparse_core.errors import VlparseError
from vlparse_core.formats import by_suffix, conll, grounder, jsonl, paper_tsv
from vlparse_core.formats.text import numbered_lines
from vlparse_core.structure import Failure, JointParse
from vlparse_core.structure.sentence import check_caption

_FIRST_ROW = re.compile(r"1(-\d+)?\s")
_ROW_NUMBER = re.compile(r"\d{0,9}")
_HEADER = re.compile(r"id\s+form\s", re.IGNORECASE)
_PREDICTED = {"heads", "alignments", "candidates", "error"}


@dataclass(frozen=True)
class Reading:
    """`entries` go by line. A failure is a caption that the system gave up on, or an entry that is in `problems`."""

    path: Path
    entries: dict[int, Prediction | Failure] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def in_order(self) -> list[Prediction | Failure]:
        return [self.entries[line] for line in sorted(self.entries)]

    @property
    def predictions(self) -> list[Prediction]:
        return [entry for entry in self.in_order if isinstance(entry, Prediction)]

    @contextmanager
    def entry(self, line: int) -> Iterator[str]:
        """Yields the entry's place. A bad entry is listed, and the others are kept."""
        place = f"{self.path.name}, line {line}"
        try:
            yield place
        except VlparseError as error:
            self.problems.append(f"{place}: {error}")
            self.entries[line] = Failure(None, self.problems[-1])


def read_predictions(path: Path) -> Reading:
    reading, lines = Reading(path), list(numbered_lines(path))
    if by_suffix.is_vlparse_json(path):
        for number, parse in enumerate(by_suffix.read_parses(path), 1):
            reading.entries[number] = _entry(f"{path.name}, sentence {parse.id}", parse)
    elif path.suffix.lower().startswith(".json") or any(line.startswith("{") for _, line in lines[:1]):
        _read_json_lines(lines, reading)
    else:
        _read_columns(lines, reading)
    if not reading.predictions:
        raise VlparseError(f"{path} holds no prediction that can be read. {''.join(reading.problems[:1])}".strip())
    return reading


def _entry(
    place: str, parse: JointParse | Failure, picks: tuple[tuple[paper_tsv.Pick, ...], ...] = ()
) -> Prediction | Failure:
    if isinstance(parse, Failure):
        return parse
    check_caption(parse.tokens)
    return Prediction(place, parse, picks=picks)


def _read_columns(lines: list[tuple[int, str]], reading: Reading) -> None:
    for number, block in _sentences(lines):
        with reading.entry(number) as place:
            if paper_tsv.is_paper_tsv(block):
                reading.entries[number] = _entry(place, *paper_tsv.read_sentence(block))
            else:
                reading.entries[number] = _entry(place, conll.read_sentence(block))


def _sentences(lines: list[tuple[int, str]]) -> list[tuple[int, list[str]]]:
    """A sentence starts where its numbers do, so it needs no blank line. A title and a header are passed over."""
    top = next((index for index, (_, line) in enumerate(lines) if _FIRST_ROW.match(line)), 0)
    sentences: list[tuple[int, list[str]]] = []
    is_under_way, last_number, last_row = True, 0, 0
    for index, (number, line) in enumerate(lines):
        if _HEADER.match(line) or (index < top and not line.startswith("#")):
            continue
        row = int(digits[0] or 0) if (digits := _ROW_NUMBER.match(line)) else 0
        is_apart = number > last_number + 1 and row not in (last_row, last_row + 1)
        if not sentences or (is_under_way and (is_apart or line.startswith("#") or _FIRST_ROW.match(line))):
            sentences.append((number, []))
        sentences[-1][1].append(line)
        is_under_way, last_number, last_row = not line.startswith(("#", "1-", "0.")), number, row
    return [(number, block) for number, block in sentences if not all(line.startswith("#") for line in block)]


def _read_json_lines(lines: list[tuple[int, str]], reading: Reading) -> None:
    """Lines that each hold one span of the same caption make one prediction."""
    captions: dict[object, list[tuple[int, grounder.GroundedCaption]]] = defaultdict(list)
    for number, line in lines:
        with reading.entry(number) as place:
            record = jsonl.parse_record(line)
            if grounder.is_grounded_caption(record):
                part = grounder.to_grounded_caption(record)
                owner = part.id if part.image is None else part.image
                captions[number if "spans" in record else (owner, part.text, part.tokens)].append((number, part))
            elif _PREDICTED.isdisjoint(record):
                raise VlparseError("Nothing is predicted here. Give `heads`, `alignments`, or `spans` with `boxes`.")
            else:
                reading.entries[number] = _entry(place, jsonl.from_record(record))
    for parts in captions.values():
        number, caption = parts[0]
        caption = replace(caption, spans=tuple(span for _, part in parts for span in part.spans))
        if any(span.token_range and span.token_range[0] == 0 for span in caption.spans):  # Then all lines are off.
            raise VlparseError(
                f"{reading.path}, line {number}: a `token_range` starts at 0. Give the first and the last token, "
                "counted from 1."
            )
        with reading.entry(number) as place:
            reading.entries[number] = span_prediction(place, caption, reading.problems, reading.warnings)
