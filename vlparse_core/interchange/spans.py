"""A grounder's spans: from detections to a ranking for each phrase, and from those to a parse without a tree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from vlparse_core.formats.box_conventions import BoxConvention, BoxFrame, BoxNumbers
from vlparse_core.formats.grounder import GroundedSpan
from vlparse_core.interchange.phrases import SpanPlaces
from vlparse_core.interchange.prediction import PlacedSpan
from vlparse_core.interchange.spelling import letters
from vlparse_core.structure import Alignment, JointParse, Node, NodeType

KEPT_BOXES = 10
_SAME_THING = 0.5  # The IoU from which two detections of a phrase are of one thing.
_ARTICLES = frozenset({"a", "an", "the"})
_WORDS_BEFORE_A_PIECE = 2


class Detection(NamedTuple):
    """A span as it was written, with the places in its caption that it may stand for."""

    span: GroundedSpan
    places: SpanPlaces

    @property
    def scored(self) -> list[tuple[BoxNumbers, float | None]]:
        return list(zip(self.span.boxes, self.span.scores or [None] * len(self.span.boxes), strict=True))

    @property
    def best_score(self) -> float:
        return max(self.span.scores or [0])


def placed_spans(
    detections: Sequence[Detection], tokens: Sequence[str], convention: BoxConvention
) -> tuple[tuple[PlacedSpan, ...], list[str]]:
    """A span for each place, with the boxes of all its detections ranked by score, and a warning for each guess."""
    stated = {one.places.ranges[0] for one in detections if one.places.is_stated}
    by_phrase: dict[tuple[range, ...], list[int]] = defaultdict(list)
    for number, one in enumerate(detections):
        by_phrase[tuple(place for place in one.places.ranges if place not in stated) or one.places.ranges].append(
            number
        )
    taken: dict[int, Sequence[range]] = {}
    warnings = []
    for places, numbers in by_phrase.items():
        phrase = f"{_text(places[0], tokens)!r} stands {len(places)} times"
        if len(places) == 1 or len(numbers) <= len(places):
            taken |= {number: [places[turn % len(places)]] for turn, number in enumerate(numbers)}
            warnings += [f"{phrase} and was taken from the left. Give its range."] * (len(numbers) < len(places))
        else:
            taken |= _by_order(detections, numbers, places) or _by_score(detections, numbers, places, convention)
            warnings.append(f"{phrase}, and its {len(numbers)} detections were shared among them. Give their ranges.")
    whole = {place for number, places in taken.items() if not detections[number].places.is_piece for place in places}
    pooled: dict[range, list[tuple[BoxNumbers, float | None]]] = defaultdict(list)
    for number, one in enumerate(detections):
        for place in taken[number]:
            pooled[_same_phrase(place, one.places, whole, tokens)] += one.scored
        if one.places.is_guess:
            warnings.append(f"{one.span.phrase!r} was taken for {_text(taken[number][0], tokens)!r}.")
    ranked = {place: sorted(scored, key=lambda box: -(box[1] or 0)) for place, scored in pooled.items()}
    spans = tuple(PlacedSpan(place, tuple(ranking[:KEPT_BOXES])) for place, ranking in ranked.items())
    return spans, list(dict.fromkeys(warnings))


def _text(place: range, tokens: Sequence[str]) -> str:
    return " ".join(tokens[token - 1] for token in place)


def _by_order(
    detections: Sequence[Detection], numbers: Sequence[int], places: Sequence[range]
) -> dict[int, Sequence[range]]:
    """The places of a repeated phrase's detections, if the line follows its caption with a run of them for each place.

    A run ends at another phrase, or at another spelling such as "A man" before "a man". Otherwise there are none.
    """
    runs = groupby(enumerate(numbers), lambda one: (one[1] - one[0], detections[one[1]].span.phrase))
    by_place = [[number for _, number in run] for _, run in runs]
    if len(by_place) != len(places):
        return {}
    taken = {number: place for run, place in zip(by_place, places, strict=True) for number in run}
    known = {number: one.places.ranges[0] for number, one in enumerate(detections) if len(one.places.ranges) == 1}
    starts = [place.start for _, place in sorted((known | taken).items())]
    return {number: [place] for number, place in taken.items()} if starts == sorted(starts) else {}


def _by_score(
    detections: Sequence[Detection], numbers: Sequence[int], places: Sequence[range], convention: BoxConvention
) -> dict[int, Sequence[range]]:
    """The places of a repeated phrase's detections, where the best-scored things take them in the line's order.

    Detections that overlap are of one thing. Any further thing is a candidate for every place.
    """
    boxed = [number for number in numbers if detections[number].span.boxes]
    best = {n: convention.corners(max(detections[n].scored, key=lambda box: box[1] or 0)[0]) for n in boxed}
    things: list[list[int]] = []
    for number in sorted(boxed, key=lambda number: -detections[number].best_score):
        same = next((thing for thing in things if best[thing[0]].iou(best[number]) >= _SAME_THING), None)
        if same is None:
            things.append([number])
        else:
            same.append(number)
    leading = zip(sorted(things[: len(places)], key=min), places, strict=False)
    return dict.fromkeys(numbers, places) | {number: [place] for thing, place in leading for number in thing}


def _same_phrase(place: range, found: SpanPlaces, whole: set[range], tokens: Sequence[str]) -> range:
    """The longer span of the line that a phrase is another detection of, or else its own place.

    That span ends in the same word, and only adds an article or, to a piece of a word, a word or two.
    """
    if found.is_stated:
        return place
    for more in range(1, _WORDS_BEFORE_A_PIECE + 1) if found.is_piece and place not in whole else ():
        if (longer := range(place.start - more, place.stop)) in whole:
            place = longer
            break
    longer = range(place.start - 1, place.stop)
    return longer if longer in whole and letters(tokens[longer.start - 1]) in _ARTICLES else place


def with_spans(
    parse: JointParse, spans: Sequence[PlacedSpan], convention: BoxConvention, frame: BoxFrame
) -> JointParse:
    """The parse in which every word of a span is an object with the span's boxes.

    Where spans overlap, the shorter has the word.
    """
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
    """The parse with these candidates, and with each token aligned to its first."""
    alignments = tuple(ranked[0] if ranked else Alignment() for ranked in candidates)
    return replace(parse, candidates=candidates, alignments=alignments)
