"""What an outside model returned for one caption, as a parse."""

import json
from collections.abc import Mapping, Sequence

from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats import grounder, jsonl, model_outputs
from vlparse_core.formats.box_conventions import BoxConvention, BoxFrame, ConventionFit, WidthHeight
from vlparse_core.formats.tree_files import tree_parse
from vlparse_core.interchange.projection import project
from vlparse_core.interchange.spans import STARTS_AT_0, Detection, placed_spans, places_of, with_spans
from vlparse_core.interchange.spelling import caption_letters
from vlparse_core.structure import JointParse


def parse_of_record(
    record: Mapping[str, object],
    tokens: Sequence[str],
    photo: WidthHeight | None = None,
    problems: list[str] | None = None,
) -> JointParse:
    """The parse over `tokens` that a record states, with any keys that `import` reads but `arc_scores`.

    Its values may be arrays or tensors. Boxes are [x1, y1, x2, y2] in the pixels of the photo, whose size is `photo`,
    or of a copy of the record's `width` and `height`, unless they are a grounding model's own output.
    Heads may form a cycle. With `problems`, a bad span is listed there and costs nothing else that the record states.
    """
    given = with_tree_text_placed(jsonl.as_record(plain_record(record)) | {"tokens": list(tokens)})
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
    caption, detections, faults = grounder.to_grounded_caption(given), [], list[str]()
    for number, stated in enumerate(grounder.raw_spans(given), 1):
        with noted(faults), located(f"Span {number}"):
            span = grounder.to_span(stated)
            detections.append(Detection(span, places_of(span, caption, tokens)))
    structure, frame = grounder.structure_of(given), BoxFrame(photo, caption.size)
    if from_0 := [fault for fault in faults if STARTS_AT_0 in fault]:  # The other ranges would be one token off.
        raise VlparseError(from_0[0])
    if faults and (problems is None or not (detections or structure)):
        raise VlparseError(faults[0])
    spans, _ = placed_spans(detections, tokens, convention)
    faults += _checked_units(
        ConventionFit(convention).of((box, frame) for one in spans for box, _ in one.ranking), frame
    )
    if problems is not None:
        problems += faults
    parse = jsonl.to_parse(structure | {"tokens": list(tokens)})
    return with_spans(parse, spans, convention, frame) if spans else parse


def with_tree_text_placed(record: jsonl.Record) -> jsonl.Record:
    """The record, with the text of a tree as spans over its `tokens`, if the tree has their words in other tokens."""
    text, tokens = record.get("brackets"), record.get("tokens")
    if not (isinstance(text, str) and isinstance(tokens, list) and all(isinstance(one, str) for one in tokens)):
        return record
    tree, own = tree_parse(text), caption_letters(tokens)
    if len(tree.tokens) == len(tokens) or not own or caption_letters(tree.tokens) != own:
        return record
    return record | {
        "brackets": [list(one[:2] if one.label is None else one) for one in project(tree, tokens).brackets or ()]
    }


def _checked_units(fit: ConventionFit, frame: BoxFrame) -> list[str]:
    """Refuse boxes that are plainly in other units, and warn of stray ones. One caption has few, so most must stray."""
    mend = "Give [x1, y1, x2, y2] in the photo's pixels, or the `width` and `height` that they count in."
    if fit.is_too_small:
        raise VlparseError(f"No box has a number much above 1, so they look like shares of the photo. {mend}")
    size = frame.resized or frame.photo
    photo = f"the photo of {size[0]:g} × {size[1]:g}" if size else "the photo"
    outside = f"{fit.misfits:,} of {fit.count:,} boxes are inside out or reach well past {photo}"
    outside += f", such as {list(fit.first_misfit or ())}. {mend}"
    if 2 * fit.misfits > fit.count:
        raise VlparseError(outside)
    return [outside] if fit.misfits else []


def plain_record(record: Mapping[str, object]) -> object:
    """The record as JSON would give it, with lists for its tuples, arrays and tensors."""
    try:
        return json.loads(json.dumps(dict(record), default=jsonl.as_plain))
    except (TypeError, ValueError, RecursionError) as error:
        raise VlparseError(f"The record must hold only lists, dicts, arrays, texts and numbers: {error}") from error
