"""A grounder's spans: from ranges or phrases to tokens, and from ranked boxes to a parse without a tree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from vlparse_core.annotation.predictions.prediction import PlacedSpan, Prediction
from vlparse_core.annotation.predictions.spelling import caption_letters, letter_ranges, letters
from vlparse_core.errors import VlparseError, located, noted
from vlparse_core.formats.box_conventions import Convention, Frame
from vlparse_core.formats.grounder import GroundedCaption, Span
from vlparse_core.structure import Alignment, JointParse, Node, NodeType
from vlparse_core.structure.sentence import check_caption
from vlparse_core.syntax.tokeniser import tokenise

KEPT_BOXES = 10


def span_prediction(place: str, caption: GroundedCaption, problems: list[str], warnings: list[str]) -> Prediction:
    """A phrase that stands several times in its caption takes those places in turn. A bad span costs no other."""
    tokens = caption.tokens or tokenise(caption.text or "")
    check_caption(tokens)
    turns: Counter[tuple[range, ...]] = Counter()
    spans = []
    for span in caption.spans:
        with noted(problems), located(place):
            places = _places(span, caption.text or " ".join(tokens), tokens)
            scored = zip(span.boxes, span.scores or [None] * len(span.boxes), strict=True)
            ranking = tuple(sorted(scored, key=lambda entry: -(entry[1] or 0))[:KEPT_BOXES])
            spans.append(PlacedSpan(places[turns[places] % len(places)], ranking))
            turns[places] += 1
    for places, count in turns.items():
        phrase = f"{place}: {' '.join(tokens[token - 1] for token in places[0])!r}"
        if count < len(places):
            warnings.append(f"{phrase} stands {len(places)} times and was taken from the left. Give its range.")
        elif count > len(places):
            problems.append(f"{phrase} has been predicted already. Give all its boxes in one span.")
    image = None if caption.image is None else str(caption.image)
    parse = JointParse(id=caption.id, image=image, tokens=tokens, heads=caption.heads or (None,) * len(tokens))
    return Prediction(place, parse, spans=tuple(spans), size=caption.size)


def _places(span: Span, text: str, tokens: Sequence[str]) -> tuple[range, ...]:
    if span.token_range:
        first, last = span.token_range
        if not 1 <= first <= last <= len(tokens):
            raise VlparseError(f"`token_range` {[first, last]} is not a first and last token from 1 to {len(tokens)}.")
        place, found = range(first, last + 1), " ".join(tokens[first - 1 : last])
    elif span.char_range:
        place, found = _at_characters(*span.char_range, text, tokens), text[slice(*span.char_range)]
    else:
        return _occurrences(span.phrase or "", tokens)
    if span.phrase and caption_letters(tokenise(span.phrase)) != caption_letters(tokenise(found)):
        raise VlparseError(f"The range of {span.phrase!r} holds {found!r}. Tokens count from 1, characters from 0.")
    return (place,)


def _at_characters(start: int, end: int, text: str, tokens: Sequence[str]) -> range:
    if letters(text) != caption_letters(tokens):
        raise VlparseError("`text` and `tokens` are not the same caption. Give one of them.")
    first, last = len(letters(text[:start])), len(letters(text[:end]))
    inside = [t for t, own in enumerate(letter_ranges(tokens), 1) if own and own.start < last and first < own.stop]
    if not (0 <= start < end <= len(text) and inside):
        raise VlparseError(f"`char_range` {[start, end]} holds no word of a caption of {len(text)} characters.")
    return range(inside[0], inside[-1] + 1)


def _occurrences(phrase: str, tokens: Sequence[str]) -> tuple[range, ...]:
    """Whole words only: "man" is not in "woman"."""
    wanted, whole = letters(phrase), caption_letters(tokens)
    words = [(token, own) for token, own in enumerate(letter_ranges(tokens), 1) if own]
    ending_at = {own.stop: token for token, own in words}
    places = tuple(
        range(token, last + 1)
        for token, own in words
        if wanted and whole.startswith(wanted, own.start) and (last := ending_at.get(own.start + len(wanted)))
    )
    if not places:
        raise VlparseError(f"The phrase {phrase!r} is not in the caption. Give its words as they stand there.")
    return places


def with_spans(parse: JointParse, spans: Sequence[PlacedSpan], convention: Convention, frame: Frame) -> JointParse:
    """Every word of a span is an object with the span's boxes. Where spans overlap, the shorter has the word."""
    candidates: dict[int, tuple[Alignment, ...]] = {}
    nodes: dict[range, Node] = {}
    for span in sorted(spans, key=lambda span: len(span.tokens)):
        ranked = tuple(Alignment(NodeType.OBJECT, (convention.box(box, frame),), score) for box, score in span.ranking)
        words = [token for token in span.tokens if letters(parse.tokens[token - 1])] or list(span.tokens)
        own = [token for token in words if token not in candidates]
        candidates |= dict.fromkeys(own, ranked)
        label = " ".join(parse.tokens[token - 1].lower() for token in span.tokens)
        box = ranked[0].boxes[0] if ranked else None
        head = (own or words)[-1]
        nodes.setdefault(span.tokens, Node(len(nodes) + 1, NodeType.OBJECT, label, tuple(span.tokens), head, box))
    by_token = tuple(candidates.get(token, ()) for token in range(1, len(parse.tokens) + 1))
    graph = tuple(sorted(nodes.values(), key=lambda node: node.head))
    return replace(with_candidates(parse, by_token), scene_graph=graph)


def with_candidates(parse: JointParse, candidates: tuple[tuple[Alignment, ...], ...]) -> JointParse:
    alignments = tuple(ranked[0] if ranked else Alignment() for ranked in candidates)
    return replace(parse, candidates=candidates, alignments=alignments)
