"""What an outside model returned for one caption, as a parse."""

import json
from collections.abc import Mapping, Sequence

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats import grounder, jsonl, model_outputs
from vlparse_core.formats.box_conventions import BoxConvention, BoxFrame, WidthHeight
from vlparse_core.interchange.spans import Detection, placed_spans, places_of, with_spans
from vlparse_core.structure import JointParse


def parse_of_record(
    record: Mapping[str, object], tokens: Sequence[str], photo: WidthHeight | None = None
) -> JointParse:
    """The parse over `tokens` that a record states, with any keys that `import` reads but `arc_scores`.

    Its values may be arrays or tensors. Boxes are [x1, y1, x2, y2] in the pixels of the photo, whose size is `photo`,
    or of a copy of the record's `width` and `height`, unless they are a grounding model's own output.
    Heads may form a cycle.
    """
    given = jsonl.as_record(plain_record(record)) | {"tokens": list(tokens)}
    convention = BoxConvention()
    if "spans" not in given and (output := model_outputs.as_spans(given)):
        given, _, units = output
        if not units:
            raise VlparseError(f'{model_outputs.QWEN_UNITS} Say which with `"model": "Qwen3-VL"` or "Qwen2.5-VL".')
        convention = BoxConvention(units=units)
    if not grounder.is_grounded_caption(given):
        if grounder.PREDICTED.isdisjoint(given):
            raise VlparseError(grounder.NOTHING_PREDICTED)
        return jsonl.to_parse(given)
    caption, detections = grounder.to_grounded_caption(given), []
    for number, stated in enumerate(grounder.raw_spans(given), 1):
        with located(f"Span {number}"):
            span = grounder.to_span(stated)
            detections.append(Detection(span, places_of(span, caption, tokens)))
    spans, _ = placed_spans(detections, tokens, convention)
    parse = jsonl.to_parse(grounder.structure_of(given) | {"tokens": list(tokens)})
    return with_spans(parse, spans, convention, BoxFrame(photo, caption.size)) if spans else parse


def plain_record(record: Mapping[str, object]) -> object:
    """The record as JSON would give it, with lists for its tuples, arrays and tensors."""
    try:
        return json.loads(json.dumps(dict(record), default=jsonl.as_plain))
    except (TypeError, ValueError, RecursionError) as error:
        raise VlparseError(f"The record must hold only lists, dicts, arrays, texts and numbers: {error}") from error
