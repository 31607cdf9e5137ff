"""A grounder's spans: where each lies among its caption's tokens, a ranking of boxes for each, and the parse they make.

A span is placed by its range, or by its phrase as a model decodes it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.formats.box_conventions import BoxConvention, BoxFrame, BoxNumbers
from vlparse_core.formats.grounder import GroundedCaption, GroundedSpan
from vlparse_core.formats.jsonl import with_aligned_boxes
from vlparse_core.interchange.entries import PlacedSpan
from vlparse_core.interchange.spelling import caption_letters, letter_ranges, letters, normalised
from vlparse_core.structure import Alignment, BoxedPhrase, JointParse, Node, NodeType
from vlparse_core.syntax.tokeniser import tokenise

# The special tokens of BERT, RoBERTa and CLIP, and the marks with which the last two show a word's ends.
_SPECIAL = re.compile(r"\[(?:CLS|SEP|PAD|UNK|MASK)\]|</?(?:s|w|pad|unk)>|<\|\w+\|>|Ġ(?=[A-Za-z])", re.IGNORECASE)
_PIECE = re.compile(r"(##)?([^\W_]+)")
_ACCENT = re.compile(r"[\u0300-\u036f]")
STARTS_AT_0 = "a `token_range` starts at 0. Give the first and the last token, counted from 1."
_SHORTEST_START = 3  # Letters that may stand for a longer word, so that "a" and "on" do not.
_MOST_SKIPPED = 2  # Words between two pieces.


class SpanPlaces(NamedTuple):
    """The runs of tokens, counted from 1, that a span may stand for.

    It `is_stated` by a range, `is_piece` if it lacks some of their letters, and `is_guess` if no `##` said so.
    """

    ranges: tuple[range, ...]
    is_stated: bool = False
    is_piece: bool = False
    is_guess: bool = False


class _Piece(NamedTuple):
    """The letters of one word piece.

    `is_inner` is WordPiece's `##`, which says that the letters do not start their word.
    """

    letters: str
    is_inner: bool


class _Match(NamedTuple):
    """The tokens that a phrase's pieces match.

    The fewer words were `skipped` and the fewer were `cut` short, the better.
    """

    skipped: int
    cut: int
    tokens: range


def places_of(span: GroundedSpan, caption: GroundedCaption, tokens: Sequence[str]) -> SpanPlaces:
    """The one place that a span's range states, or else every place where its phrase stands."""
    text = caption.text or " ".join(tokens)
    if span.token_range:
        first, last = span.token_range
        if not caption.tokens:
            raise VlparseError("A `token_range` needs the `tokens` that it counts. Give them, or use `char_range`.")
        if first == 0:
            raise VlparseError(STARTS_AT_0)
        if not 1 <= first <= last <= len(tokens):
            raise VlparseError(f"`token_range` {[first, last]} is not a first and last token from 1 to {len(tokens)}.")
        place, found = range(first, last + 1), " ".join(tokens[first - 1 : last])
    elif span.char_range:
        place, found = _at_characters(*span.char_range, text, tokens), text[slice(*span.char_range)]
    elif places := _occurrences(span.phrase or "", tokens):
        return places
    elif has_words(span.phrase):
        raise VlparseError(f"The phrase {span.phrase!r} is not in the caption. Give its words as they stand there.")
    else:
        raise VlparseError(f"The phrase {span.phrase!r} has no word. Give the span's words, or its range.")
    if has_words(span.phrase) and not _agrees(span.phrase or "", found, tokens[place.start - 1 : place.stop - 1]):
        raise VlparseError(f"The range of {span.phrase!r} holds {found!r}. Tokens count from 1, characters from 0.")
    return SpanPlaces((place,), is_stated=True)


def has_words(phrase: str | None) -> bool:
    """Whether a phrase has any letter or digit outside a model's special tokens."""
    return bool(_letters(_SPECIAL.sub(" ", phrase or "")))


def _letters(text: str) -> str:
    """The text's letters and digits.

    They are found word by word, so that whole captions do not fill the cache of `letters`.
    """
    return caption_letters(text.split())


def _agrees(phrase: str, found: str, tokens: Sequence[str]) -> bool:
    """Whether a phrase is the text that its range holds, or reaches from the first word of its tokens to the last."""
    if caption_letters(tokenise(found)) in (caption_letters(tokenise(phrase)), _letters(_SPECIAL.sub(" ", phrase))):
        return True
    words = [token for token in tokens if letters(token)]
    return bool((places := _occurrences(phrase, words)) and range(1, len(words) + 1) in places.ranges)


def _at_characters(start: int, end: int, text: str, tokens: Sequence[str]) -> range:
    """The tokens that the characters lie in, whole even where the range cuts one."""
    if _letters(text) != caption_letters(tokens):
        raise VlparseError("`text` and `tokens` are not the same caption. Give one of them.")
    first, last = len(_letters(text[:start])), len(_letters(text[:end]))
    inside = [t for t, own in enumerate(letter_ranges(tokens), 1) if own and own.start < last and first < own.stop]
    if not (0 <= start < end <= len(text) and inside):
        raise VlparseError(f"`char_range` {[start, end]} holds no word of a caption of {len(text)} characters.")
    return range(inside[0], inside[-1] + 1)


def _occurrences(phrase: str, tokens: Sequence[str]) -> SpanPlaces | None:
    """Where a phrase stands as whole words or, failing that, as pieces. Without `##`, "man" is not in "woman"."""
    bare = _SPECIAL.sub(" ", phrase)
    whole = _as_words(_letters(phrase), tokens) or _as_words(_letters(bare), tokens)
    if whole and "##" not in bare:
        return SpanPlaces(whole)
    pieces = _pieces(bare)
    words = [(token, piece.letters) for token, text in enumerate(tokens, 1) for piece in _pieces(text)]
    matches = [match for first in range(len(words)) if pieces and (match := _as_pieces(pieces, words, first))]
    if not matches:  # The `##` may be the caption's own, or the caption may have the word in two.
        return SpanPlaces(whole) if whole else None
    best = min(match[:2] for match in matches)
    ranges = tuple(dict.fromkeys(match.tokens for match in matches if match[:2] == best))
    return SpanPlaces(ranges, is_piece=ranges != whole, is_guess=any(best))


def _as_words(wanted: str, tokens: Sequence[str]) -> tuple[range, ...]:
    """Each run of whole tokens that spells the wanted letters."""
    whole = caption_letters(tokens)
    words = [(token, own) for token, own in enumerate(letter_ranges(tokens), 1) if own]
    ending_at = {own.stop: token for token, own in words}
    return tuple(
        range(token, last + 1)
        for token, own in words
        if wanted and whole.startswith(wanted, own.start) and (last := ending_at.get(own.start + len(wanted)))
    )


def _pieces(text: str) -> list[_Piece]:
    """The text cut at its spaces and marks, as BERT cuts it, so that "t-shirt" has two pieces."""
    unaccented = _ACCENT.sub("", " ".join(map(normalised, text.split())))
    return [_Piece(own, bool(mark)) for mark, own in _PIECE.findall(unaccented)]


def _as_pieces(pieces: Sequence[_Piece], words: Sequence[tuple[int, str]], first: int) -> _Match | None:
    """The match that starts at the word `first`, if there is one. `words` have their tokens' numbers."""
    ends: dict[int, int] = {}  # How far the pieces reach into each word.
    for number, piece in enumerate(pieces):
        last = max(ends, default=first)
        options = range(last + (not piece.is_inner), min(last + 2 + _MOST_SKIPPED, len(words))) if ends else [first]
        after = pieces[number + 1 : number + 2]
        may_cut = len(piece.letters) >= _SHORTEST_START or (after[0].is_inner if after else number > 0)
        if not (found := next(_fits(piece, may_cut, words, options, ends), None)):
            return None
        ends[found[0]] = found[1]
    last, cut = max(ends), sum(end < len(words[word][1]) for word, end in ends.items())
    return _Match(last + 1 - first - len(ends), cut, range(words[first][0], words[last][0] + 1))


def _fits(
    piece: _Piece, may_cut: bool, words: Sequence[tuple[int, str]], options: Sequence[int], ends: dict[int, int]
) -> Iterator[tuple[int, int]]:
    """Each of the words in `options` that the piece fits, with how far into it the piece reaches."""
    for word in options:
        text = words[word][1]
        if piece.is_inner:
            start = text.find(piece.letters, ends.get(word, 1))
        else:
            start = 0 if text == piece.letters or (may_cut and text.startswith(piece.letters)) else -1
        if start >= 0:
            yield word, start + len(piece.letters)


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
        unclaimed = tuple(place for place in one.places.ranges if place not in stated)
        by_phrase[unclaimed or one.places.ranges].append(number)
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

    Where spans overlap, the shorter has the word. Each span is an object too, unless the parse has a graph.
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
    things, parse = sorted(nodes.values(), key=lambda node: node.head), with_candidates(parse, by_token)
    phrases = tuple(BoxedPhrase(node.tokens, node.head, (node.box,)) for node in things if node.box)
    return replace(
        parse, scene_graph=with_aligned_boxes(parse.scene_graph or things, parse), boxed_phrases=phrases or None
    )


def with_candidates(parse: JointParse, candidates: tuple[tuple[Alignment, ...], ...]) -> JointParse:
    """The parse with these candidates, and with each token aligned to its first."""
    alignments = tuple(ranked[0] if ranked else Alignment() for ranked in candidates)
    return replace(parse, candidates=candidates, alignments=alignments)
