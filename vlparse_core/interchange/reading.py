"""A file of predictions in any of the formats, which its content tells apart."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vlparse_core.errors import SetupError, VlparseError, located, noted
from vlparse_core.formats import by_suffix, conll, grounder, jsonl, model_outputs, paper_tsv
from vlparse_core.formats.blocks import Block, Line
from vlparse_core.formats.box_conventions import BoxConvention, BoxUnits
from vlparse_core.formats.glance import in_view
from vlparse_core.formats.paper_tsv import Picks
from vlparse_core.formats.text import composed, leading_lines, leading_text, numbered_lines
from vlparse_core.interchange.arc_scores import decode_arc_scores
from vlparse_core.interchange.entries import Prediction, Spool, SpooledEntries
from vlparse_core.interchange.lent_captions import CaptionLender
from vlparse_core.interchange.records import with_tree_text_placed
from vlparse_core.interchange.spans import STARTS_AT_0, Detection, has_words, placed_spans, places_of
from vlparse_core.interchange.spelling import id_key
from vlparse_core.structure import Failure, JointParse, Pair
from vlparse_core.structure.constituent import check_counted_from_1
from vlparse_core.structure.sentence import MAX_CAPTION_TOKENS, MAX_TOKENS, Span, check_caption
from vlparse_core.structure.tree import check_tree
from vlparse_core.syntax.sentences import split_sentences, split_text
from vlparse_core.syntax.tokeniser import tokenise


@dataclass
class PredictionFile:
    """What has been read of a file of predictions.

    A failure among the `entries` is a caption that the system gave up on, or an entry that is in `problems`.

    `usable` counts the predictions, but for those that lost all that they had. `models` are those whose own output
    the file holds, with the units of their boxes where the lines tell them.
    """

    path: Path
    unit: str = "line"
    entries: SpooledEntries = field(default_factory=SpooledEntries)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cycles: list[str] = field(default_factory=list)
    usable: int = 0
    models: dict[model_outputs.Model, BoxUnits | None] = field(default_factory=dict)

    @property
    def predictions(self) -> Iterator[Prediction]:
        return (entry for entry in self.entries if isinstance(entry, Prediction))

    @contextmanager
    def entry(self, line: int, block: Block | None = None, index: int | None = None) -> Iterator[None]:
        """Read one entry in the block. A bad one is listed and becomes a failure, so that the others are kept.

        The failure is appended, unless it takes the place of the entry at `index`.
        """
        try:
            yield
        except SetupError:
            raise
        except VlparseError as error:
            self.problems.append(fault := f"{self.place(block.line_of(error) if block else line)}: {error}")
            if index is None:
                self.entries.append(Failure(None, fault))
            else:
                self.entries[index] = Failure(None, fault)

    def add_parse(self, line: int, parse: JointParse | Failure, picks: Picks = (), block: Block | None = None) -> None:
        """Check a parse, and add it as an entry. Heads that form a cycle stay, and are named in `cycles`."""
        if isinstance(parse, JointParse):
            _check_length(parse.tokens, parse.sentences)
            try:
                check_tree(parse.heads)
            except VlparseError as error:
                self.cycles.append(f"{self.place(block.line_of(error) if block else line)}: {error}")
        self.add(parse if isinstance(parse, Failure) else Prediction(self.place(line), parse, picks=picks))

    def add(self, entry: Prediction | Failure) -> None:
        self.entries.append(entry)
        self.usable += isinstance(entry, Prediction)

    def place(self, line: int) -> str:
        return f"{self.path.name}, {self.unit} {line}"


class _SpanLine(NamedTuple):
    """A grounder's line. `faults` are those of its bad spans."""

    number: int
    caption: grounder.GroundedCaption
    spans: list[grounder.GroundedSpan]
    faults: list[str]
    structure: jsonl.Record


def read_predictions(
    path: Path, convention: BoxConvention | None = None, captions: Spool[Pair] | None = None
) -> PredictionFile:
    """Every entry of a file. `convention` tells which detections of a repeated phrase overlap.

    A model's output that does not repeat its caption takes one of `captions`.
    """
    lender, start = CaptionLender(captions or Spool()), leading_lines(path, 10) if path.is_file() else []
    found, convention = by_suffix.format_of(path), convention or BoxConvention()
    file = PredictionFile(path, "sentence" if found.records else "line")
    if found.records:
        _read_records(found.records(path), file, convention, lender)
    elif model_outputs.holds_answers(start):
        _read_records(model_outputs.fenced_answers(numbered_lines(path)), file, convention, lender)
    elif any(map(model_outputs.is_kosmos_line, start[:1])):
        wrapped = ((number, f'{{"output": {line}}}') for number, line in numbered_lines(path))
        _read_records(wrapped, file, convention, lender)
    elif found is by_suffix.VLPARSE_JSON and '"bboxes"' not in leading_text(path):  # Florence-2's has its shape.
        for parse in by_suffix.each_usable_parse(path, file.problems):
            file.add(parse if isinstance(parse, Failure) else Prediction(f"{path.name}, sentence {parse.id}", parse))
    elif found in (by_suffix.TREES, by_suffix.GRAPH_TABLE, by_suffix.VC_PCFG):
        file.unit = "sentence"
        for number, (parse, fault) in enumerate(in_view(found.read(path)), 1):
            file.problems += [fault] if fault else []
            with file.entry(number):
                file.add_parse(number, parse)
    else:
        records = jsonl.numbered_records(path)  # Those of a file that is not JSON are its lines.
        first = list(islice(records, 1))
        if path.suffix.lower().startswith(".json") or any(text.startswith("{") for _, text in first):
            _read_records(chain(first, records), file, convention, lender)
        else:
            _read_columns(chain(first, records), file)
    if not file.usable:
        raise VlparseError(f"{path} holds no prediction that can be read. {''.join(file.problems[:1])}".strip())
    check_counted_from_1(file.problems, len(file.entries))
    return file


def _check_length(tokens: Sequence[str], sentences: Sequence[Span] | None) -> None:
    """Refuse a prediction past the limits. Another system need not say where a long text's sentences are."""
    is_long = MAX_TOKENS < len(tokens) <= MAX_CAPTION_TOKENS
    check_caption(tokens, sentences or (split_sentences(tokens) if is_long else None))


def _read_columns(lines: Iterable[Line], file: PredictionFile) -> None:
    """Read CoNLL or the paper's TSV, which are told apart sentence by sentence."""
    for block in in_view(conll.caption_blocks(lines)):
        with file.entry(block.line, block):
            if paper_tsv.is_paper_tsv(block):
                file.add_parse(block.line, *paper_tsv.read_sentence(block), block=block)
            else:
                file.add_parse(block.line, conll.read_sentence(block), block=block)


def _read_records(
    records: Iterable[Line], file: PredictionFile, convention: BoxConvention, lender: CaptionLender
) -> None:
    """Read the records of `parses.jsonl` or of a grounder.

    Lines that each hold one span of the same caption make one prediction, which stands where the first does.
    """
    lines, owners = Spool[_SpanLine](), array("q")  # A grounder's lines, and the entry that each belongs to.
    entry_of: dict[int, int] = {}  # By the hash of a caption.
    for number, text in in_view(records):
        with file.entry(number):
            record = _with_arcs_decoded(_with_output_read(jsonl.parse_record(text), file, lender))
            record = with_tree_text_placed(record)
            if grounder.is_grounded_caption(record):
                lines.append(line := _span_line(number, record, file.place(number)))
                new = len(file.entries)
                owners.append(new if "spans" in record else entry_of.setdefault(_caption_hash(line.caption), new))
                if owners[-1] == new:
                    file.entries.append(Failure(None, ""))  # It keeps the place until all lines are read.
            elif grounder.PREDICTED.isdisjoint(record):
                raise VlparseError(grounder.NOTHING_PREDICTED)
            else:
                file.add_parse(number, jsonl.from_record(record))
    evidence = _RangeEvidence()
    for entry, own in groupby(np.argsort(owners, kind="stable"), owners.__getitem__):
        parts = [lines[line] for line in own]
        with file.entry(parts[0].number, index=entry):
            file.entries[entry] = _span_prediction(parts, file, convention, evidence)
    if evidence.from_0 and evidence.is_trusted and not evidence.is_confirmed:
        raise VlparseError(f"{file.path}, {file.unit} {evidence.from_0}: {STARTS_AT_0}")


def _with_output_read(record: jsonl.Record, file: PredictionFile, lender: CaptionLender) -> jsonl.Record:
    """The record, with any output of Florence-2, Qwen-VL or Kosmos-2 as its spans."""
    is_ours = grounder.is_grounded_caption(record) or not grounder.PREDICTED.isdisjoint(record)
    if is_ours or not (found := model_outputs.as_spans(record)):
        return record
    line, model, units = found
    file.models[model] = file.models.get(model) or units
    if "bbox_2d" in record:  # One detection of several, like a line that is itself a span.
        if not model_outputs.has_caption(line):
            raise VlparseError("This detection names no caption. Give a caption's `text` and its list on one line.")
        (span,) = line.pop("spans")
        grounder.to_span(span)
        return line | span
    return line if model_outputs.has_caption(line) else line | lender.keys_for(line)


def _with_arcs_decoded(record: jsonl.Record) -> jsonl.Record:
    """The record, with the posteriors of any `arc_scores`, and with their best tree unless it has `heads`."""
    if record.get("arc_scores") is None or record.get("error") is not None:
        return record
    if not isinstance(record.get("tokens"), list):
        raise VlparseError("`arc_scores` need the `tokens` that they count. Give them.")
    bare = jsonl.to_parse({key: record.get(key) for key in ("tokens", "sentences")})
    check_caption(bare.tokens, bare.sentences)
    heads, posteriors = decode_arc_scores(record["arc_scores"], len(bare.tokens), bare.sentences)
    return record | {"heads": record.get("heads") or heads, "head_posteriors": posteriors}


def _span_line(number: int, record: jsonl.Record, place: str) -> _SpanLine:
    line = _SpanLine(number, grounder.to_grounded_caption(record), [], [], grounder.structure_of(record))
    for count, span in enumerate(grounder.raw_spans(record), 1):
        with noted(line.faults), located(f"{place}, span {count}" if "spans" in record else place):
            line.spans.append(grounder.to_span(span))
    return line


def _caption_hash(caption: grounder.GroundedCaption) -> int:
    owner = id_key(caption.id if caption.image is None else caption.image)
    return hash((owner and owner.strip(), *map(composed, _tokens(caption))))


def _tokens(caption: grounder.GroundedCaption) -> tuple[str, ...]:
    return caption.tokens or tokenise(caption.text or "")


@dataclass
class _RangeEvidence:
    """How a file's token ranges count. If they do from 0, those that were taken on trust are all one token off.

    `from_0` is the first line with a range that starts at 0, and `is_confirmed` whether a phrase bore out another.
    """

    from_0: int | None = None
    is_trusted: bool = False
    is_confirmed: bool = False


def _span_prediction(
    lines: list[_SpanLine], file: PredictionFile, convention: BoxConvention, evidence: _RangeEvidence
) -> Prediction:
    """The prediction of one caption's lines. A bad span is listed, and costs no other."""
    caption, place = lines[0].caption, file.place(lines[0].number)
    _check_length(
        tokens := _tokens(caption), split_text(caption.text)[1] if caption.text and not caption.tokens else None
    )
    image = None if caption.image is None else str(caption.image)
    parse = jsonl.to_parse(lines[0].structure | {"id": caption.id, "image": image, "tokens": list(tokens)})
    detections, listed = [], len(file.problems)
    for line in lines:
        file.problems += line.faults
        for span in line.spans:
            if span.token_range and span.token_range[0] == 0:
                evidence.from_0 = evidence.from_0 or line.number
            with noted(file.problems), located(file.place(line.number)):
                detections.append(Detection(span, places_of(span, line.caption, tokens)))
                if span.token_range:
                    evidence.is_confirmed |= has_words(span.phrase)
                    evidence.is_trusted |= not has_words(span.phrase)
    spans, warnings = placed_spans(detections, tokens, convention)
    file.warnings += [f"{place}: {warning}" for warning in warnings]
    file.usable += bool(spans or parse.brackets or parse.scene_graph) or parse.has_tree or len(file.problems) == listed
    return Prediction(place, parse, spans=spans, size=caption.size)
