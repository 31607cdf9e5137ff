"""What Florence-2, Qwen-VL and Kosmos-2 return, as a grounder's spans.

The layouts follow the models' code and cards. An output is known by its shape, under whichever key a line keeps it.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any

from vlparse_core.errors import VlparseError
from vlparse_core.formats.blocks import Line
from vlparse_core.formats.box_conventions import BoxUnits
from vlparse_core.formats.jsonl import Record

FENCE = "```"
QWEN_UNITS = "Qwen3-VL counts boxes from 0 to 1000, and Qwen2.5-VL in the pixels of its resized input."
_CAPTION_KEYS = ("text", "caption", "tokens")
_OTHER_CAPTION_KEYS = ("<caption>", "<detailed_caption>", "<more_detailed_caption>", "processed_text", "sentence")
_TASK = re.compile(r"\s*<caption_to_phrase_grounding>", re.IGNORECASE)
_FLAT_OBJECT = re.compile(r'\{(?:[^{}"]|"(?:[^"\\]|\\.)*+")*+\}?')
_NO_DETECTION = re.compile(r"\s*```\w*\s*\[\s*\]\s*```\s*")
_ANSWER_START = re.compile(r'^```\w*\s*(?:\[\s*\]|\[?\s*\{\s*"(?:bbox_2d|label)")', re.MULTILINE)
_KOSMOS_LINE = re.compile(r'\s*\[\s*"(?:[^"\\]|\\.)*+"\s*,\s*\[\s*(?:\[\s*"|\]\s*\])')
_DEEPEST = 3  # Levels of a line at which an output is sought.
_LONGEST_ANSWER = 2**20  # Characters.


class Model(StrEnum):
    FLORENCE = "Florence-2"
    KOSMOS = "Kosmos-2"
    QWEN = "Qwen-VL"


def as_spans(record: Record) -> tuple[Record, Model, BoxUnits | None] | None:
    """The line with a model's output as its `spans`, the model, and the boxes' units if the line tells them.

    It is None for a line that holds no such output. A span that cannot be read is the error that says why.
    """
    if not (found := _output(record, _DEEPEST)):
        return None
    model, spans, own_text = found
    line = record | {"spans": spans}
    if not has_caption(line) and (text := own_text or _other_caption(record)):
        line["text"] = text
    if model == Model.KOSMOS:
        line["spans"] = [_within(span, line.get("text", line.get("caption"))) for span in spans]
        return line, model, BoxUnits.SHARES
    if model == Model.FLORENCE:
        return line, model, BoxUnits.PIXELS
    name = str(record.get("model", "")).lower()
    if re.search(r"qwen-?3", name):
        return line, model, BoxUnits.THOUSANDTHS
    for prefix in ("input", "resized"):  # As Qwen2.5-VL's own examples call the size that its boxes refer to.
        if record.get(f"{prefix}_width") and record.get(f"{prefix}_height"):
            size = {side: record[f"{prefix}_{side}"] for side in ("width", "height")}
            return line | size, model, BoxUnits.PIXELS
    return line, model, BoxUnits.PIXELS if re.search(r"qwen-?2[._]?5", name) else None


def has_caption(record: Record) -> bool:
    return any(record.get(key) for key in _CAPTION_KEYS)


def is_kosmos_line(line: str) -> bool:
    """Whether a line is the `[text, entities]` that Kosmos-2's processor returns, with nothing around it."""
    return bool(_KOSMOS_LINE.match(line))


def holds_answers(lines: Sequence[str]) -> bool:
    """Whether a file that starts with these lines holds Qwen's fenced answers alone."""
    return bool(_ANSWER_START.search("\n".join(lines)))


def fenced_answers(lines: Iterable[Line]) -> Iterator[Line]:
    """A record for each Markdown fence among the lines, with the number of its first line."""
    start, held, length = 0, list[str](), 0
    for number, line in lines:
        if not (held or line.startswith(FENCE)):
            continue
        start, length = (start, length + len(line)) if held else (number, len(line))
        held += [line] if length <= 2 * _LONGEST_ANSWER or not held else []
        if line.endswith(FENCE) and (number > start or len(line) > 2 * len(FENCE)):
            yield start, json.dumps({"answer": "\n".join(held)})
            held = []
    if held:
        yield start, json.dumps({"answer": "\n".join(held)})


def _other_caption(record: Record) -> str | None:
    """The caption where Florence-2 wrote it, or in the prompt that asked it to ground one."""
    texts = (record.get(key) for key in _OTHER_CAPTION_KEYS)
    prompts = (one[task.end() :] for one in record.values() if isinstance(one, str) and (task := _TASK.match(one)))
    return next((text for text in (*prompts, *texts) if isinstance(text, str) and text.strip()), None)


def _output(value: Any, depth: int, key: str = "") -> tuple[Model, list[object], str | None] | None:
    """The model whose output a value is or holds, with its spans and any caption of its own."""
    if isinstance(value, str):
        is_answer = "bbox_2d" in value and key not in ("prompt", "question", "instruction", "query", "input")
        return (Model.QWEN, _answer_spans(value), None) if is_answer or _NO_DETECTION.fullmatch(value) else None
    if isinstance(value, dict):
        if "bbox_2d" in value:
            return Model.QWEN, [_qwen_span(value)], None
        if "bboxes" in value and ("labels" in value or "bboxes_labels" in value):
            return Model.FLORENCE, _florence_spans(value), None
        # Of Florence-2's tasks, that of grounding goes first. Of Qwen's texts, a prompt may show the layout too.
        items = sorted(value.items(), key=lambda item: not _TASK.match(item[0])) if depth else []
        return next(filter(None, (_output(one, depth - 1, name.lower()) for name, one in items)), None)
    if not isinstance(value, list):
        return None
    if any(isinstance(one, dict) and "bbox_2d" in one for one in value):
        return Model.QWEN, list(map(_qwen_span, value)), None
    if any(map(_is_entity, value)) or (key == "entities" and not value):
        return Model.KOSMOS, list(map(_kosmos_span, value)), None
    if len(value) == 2 and isinstance(value[0], str) and (found := _output(value[1], 0, "entities")):
        return found[0], found[1], value[0]
    return _output(value[0], depth - 1, key) if depth and len(value) == 1 else None  # A batch of one.


def _florence_spans(output: Record) -> list[object]:
    boxes, labels = output["bboxes"], output.get("labels", output.get("bboxes_labels"))
    if not (isinstance(boxes, list) and isinstance(labels, list) and len(boxes) == len(labels)):
        raise VlparseError("`bboxes` and `labels` must be lists, with one label for each box.")
    scores = output.get("scores")
    scores = scores if isinstance(scores, list) and len(scores) == len(boxes) else [None] * len(boxes)
    return [
        {"phrase": label, "box": box, "score": score} for label, box, score in zip(labels, boxes, scores, strict=True)
    ]


def _answer_spans(answer: str) -> list[object]:
    """The detections in Qwen's text, each read by itself, since an answer is often cut short."""
    if len(answer) > _LONGEST_ANSWER:
        raise VlparseError(f"The answer has over {_LONGEST_ANSWER:,} characters, which is the limit.")
    spans: list[object] = []
    inside = answer.partition(FENCE)[2] or answer
    for text in _FLAT_OBJECT.findall(inside):
        try:
            spans.append(_qwen_span(json.loads(text)))
        except (ValueError, RecursionError):
            spans.append(VlparseError(f"{' '.join(text.split())[:60]!r} is not JSON. The answer may be cut short."))
    if not spans and "bbox_2d" in answer:
        raise VlparseError('The answer speaks of `bbox_2d`, but holds no {"bbox_2d": […], "label": "…"}.')
    return spans


def _qwen_span(detection: object) -> object:
    if not (isinstance(detection, dict) and "bbox_2d" in detection and detection.get("label")):
        return VlparseError("A detection needs its `bbox_2d` and its `label`.")
    return {"phrase": detection["label"], "box": detection["bbox_2d"], "score": detection.get("score")}


def _is_entity(value: object) -> bool:
    is_three = isinstance(value, list) and [type(part) for part in value] == [str, list, list]
    return is_three and isinstance(value, list) and [type(offset) for offset in value[1]] == [int, int]


def _kosmos_span(entity: Any) -> object:
    if not _is_entity(entity):
        return VlparseError("An entity is [phrase, [start, end], boxes].")
    return {"phrase": entity[0], "char_range": entity[1], "boxes": entity[2]}


def _within(span: object, text: object) -> object:
    """The span, without offsets that are not those of this text. Kosmos-2's count its prompt too."""
    if isinstance(span, dict) and not (isinstance(text, str) and text[slice(*span["char_range"])] == span["phrase"]):
        return span | {"char_range": None}
    return span
