"""The published schema of `vlparse.json` (Lou et al., 2022), and how a sentence in it is read as gold.

No real file could be checked, so the schema is held strictly. docs/formats.md says how spans and their `of` are read.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BeforeValidator, ConfigDict, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.json_file import JsonRow
from vlparse_core.formats.photo import Size
from vlparse_core.structure import Alignment, Box, BoxedPhrase, JointParse, Node, NodeType
from vlparse_core.structure.box import union
from vlparse_core.structure.scene_graph import NodeId
from vlparse_core.structure.sentence import NOUN_TAGS, PREPOSITION_TAGS, check_caption
from vlparse_core.structure.tree import check_tree

PIXEL_DECIMALS = 6

# A list, or one string with spaces between the items.
_LISTED = BeforeValidator(lambda value: value if isinstance(value, list) else str(value).split())
_Ids = Annotated[
    list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value] * (value != ""))
]


class _Strict(JsonRow):
    model_config = ConfigDict(extra="forbid")


class ImageRow(_Strict):
    """A photo's ids and its size in pixels."""

    coco_id: str | None = None
    vg_id: str | None = None
    height: PositiveFloat
    width: PositiveFloat


class PercentBox(_Strict):
    """An object's box in per cent of the photo's sides, with its label and its attributes between semicolons."""

    x: float
    y: float
    width: NonNegativeFloat
    height: NonNegativeFloat
    label: str
    attribute: str = ""

    @property
    def corners(self) -> Box:
        return Box(self.x, self.y, self.x + self.width, self.y + self.height)

    def in_pixels(self, size: Size) -> Box:
        sides = zip(self.corners, (*size, *size), strict=True)
        return Box(*(round(percent * side / 100, PIXEL_DECIMALS) for percent, side in sides))


class RelationshipRow(_Strict):
    """A relationship between two boxes, which are named by their ids."""

    subject: str = Field(alias="from")
    object: str = Field(alias="to")
    label: str


class SpanRow(_Strict):
    """The words of an object or a relationship, with the ids of what they are aligned to."""

    label: Annotated[Literal["object", "relationship"], BeforeValidator(lambda label: str(label).strip().lower())]
    start: NonNegativeInt
    end: NonNegativeInt
    text: str
    attribute_start: int = 0
    attribute_end: int = 0
    attribute_text: str = ""
    of: _Ids = Field(default_factory=list)
    alignment: _Ids = Field(default_factory=list)


class SentenceRow(_Strict):
    """A caption with its tags, heads and spans."""

    text: str
    pos: Annotated[list[str | None], _LISTED]
    dephead: Annotated[list[int | None], _LISTED]
    span: dict[str, SpanRow] = Field(default_factory=dict)


class PhotoRow(_Strict):
    """One photo with its scene graph and its sentences.

    Sentences are checked one at a time, so that a bad one costs no other.
    """

    image: ImageRow
    box: dict[str, PercentBox] = Field(default_factory=dict)
    relationship: dict[str, RelationshipRow] = Field(default_factory=dict)
    sentence: dict[str, Any]

    @property
    def size(self) -> Size:
        return Size(self.image.width, self.image.height)


Stretch = tuple[int, int, str]  # A span's or an attribute's start, end and text.
Tokens = tuple[int, ...]

_TOKENISATIONS = (re.compile(r"\S+"), re.compile(r"\w+(?:-\w+)*|['’]s\b|\S"))
# What to add to `start` and `end` for a range of tokens from 1: counted from 0 or from 1, without the end or with it.
_TOKEN_OFFSETS = ((1, 1), (1, 2), (0, 0), (0, 1))


def read_tree(sentence: SentenceRow) -> JointParse:
    """The sentence's tokens, tags and heads, without its spans."""
    tokens = tuple(word[0] for word in _words(sentence))
    check_caption(tokens)
    shift = -1 in sentence.dephead  # A root of -1 shows that the heads count from 0.
    heads = tuple(None if head is None else head + shift for head in sentence.dephead)
    tree = JointParse(tokens=tokens, tags=tuple(sentence.pos) if any(sentence.pos) else None, heads=heads)
    check_tree(heads)
    return tree


def tokens_of_stretches(sentence: SentenceRow, stretches: Sequence[Stretch]) -> dict[Stretch, Tokens]:
    """The tokens of each stretch, by the one way of counting under which all of them spell their own text."""
    words = _words(sentence)

    def by_characters(start: int, end: int) -> Tokens:
        return tuple(token for token, word in enumerate(words, 1) if start <= word.start() and word.end() <= end)

    def by_tokens(start: int, end: int) -> Tokens:
        return tuple(range(start, end)) if 0 < start < end <= len(words) + 1 else ()

    def misfits(reading: Sequence[Tokens]) -> list[Stretch]:
        return [
            stretch
            for stretch, tokens in zip(stretches, reading, strict=True)
            if not tokens or _letters(stretch[2]) != _letters("".join(words[token - 1][0] for token in tokens))
        ]

    natural = tuple(by_characters(start, end) for start, end, _ in stretches)
    others = {
        tuple(by_characters(start, end + 1) for start, end, _ in stretches),
        *(tuple(by_tokens(start + a, end + b) for start, end, _ in stretches) for a, b in _TOKEN_OFFSETS),
    }
    fitting = [reading for reading in others if not misfits(reading)] if misfits(natural) else [natural]
    if len(fitting) != 1:
        start, end, text = misfits(natural)[0]
        cause = "could count tokens in several ways" if fitting else "do not fit the sentence's words"
        raise VlparseError(
            f"The offsets {cause}, as {start} to {end} for {text!r}. Count characters from 0, and leave out the end."
        )
    return dict(zip(stretches, fitting[0], strict=True))


def head_of(tree: JointParse, kind: NodeType, tokens: Tokens) -> int:
    """A span's head token: a relationship's last preposition, or else the last that hangs from outside, nouns first."""
    prepositions = [token for token in tokens if tree.tag(token) in PREPOSITION_TAGS]
    if kind == NodeType.RELATIONSHIP and prepositions:
        return prepositions[-1]
    return max(tokens, key=lambda token: (tree.heads[token - 1] not in tokens, tree.tag(token) in NOUN_TAGS, token))


def _words(sentence: SentenceRow) -> list[re.Match[str]]:
    """The words of the text, split at spaces or, if that gives too few, at punctuation as well."""
    for pattern in _TOKENISATIONS:
        words = list(pattern.finditer(sentence.text))
        if len(words) == len(sentence.pos) == len(sentence.dephead):
            return words
    raise VlparseError(
        f"`text` has {len(sentence.text.split())} tokens, `pos` {len(sentence.pos)} and `dephead` "
        f"{len(sentence.dephead)}. Put a space between tokens, and give a tag and a head for each."
    )


def _letters(text: str) -> str:
    return "".join(text.split()).casefold()


_Value = TypeVar("_Value")


def read_sentence(
    sentence: SentenceRow, boxes: Mapping[str, Box], relationships: Mapping[str, RelationshipRow]
) -> JointParse:
    """The sentence's gold. `boxes` and `relationships` are those of its photo, by id."""
    tree = read_tree(sentence)
    stretches = [one for span in sentence.span.values() for one in (_stretch(span), _attribute(span)) if one]
    spans = _Spans(tree, sentence.span, tokens_of_stretches(sentence, stretches), boxes, relationships)
    for key, span in sentence.span.items():
        with located(f"Span {key}"):
            spans.check(span)
    found = sorted(spans.nodes(), key=lambda node_and_boxes: node_and_boxes[0].head)
    aligned = {node.head: Alignment(node.type, own) for node, own in reversed(found) if own}
    graph = _numbered([node for node, _ in found if None not in node.arguments], len(tree.tokens))
    return replace(
        tree,
        alignments=tuple(aligned.get(token) for token in range(1, len(tree.tokens) + 1)),
        scene_graph=graph,
        boxed_phrases=tuple(spans.phrases()) or None,
    )


@dataclass(frozen=True)
class _Spans:
    """One sentence's spans, read as nodes. Until the graph is numbered, a node's id is its span's."""

    tree: JointParse
    spans: Mapping[str, SpanRow]
    tokens: Mapping[Stretch, Tokens]
    boxes: Mapping[str, Box]
    relationships: Mapping[str, RelationshipRow]

    def check(self, span: SpanRow) -> None:
        """Refuse a span that names what is not there, or what it may not name."""
        is_object = span.label == NodeType.OBJECT
        if is_object:
            _look_up(span.alignment, self.boxes, "alignment", "box")
        else:
            _look_up(span.alignment, self.relationships, "alignment", "relationship")
        named = _look_up(span.of, self.spans, "of", "span")
        if not span.attribute_text and span.attribute_end > max(span.attribute_start, 0):
            raise VlparseError("It has an attribute's offsets but no `attribute_text`.")
        if span.attribute_text and not is_object:
            raise VlparseError("A relationship cannot have an attribute.")
        if named and not self._may_name(span, named):
            raise VlparseError(
                "`of` must name a relationship's subject and object spans, or else the one span that this one "
                "continues, which alone has the `alignment`."
            )

    def _may_name(self, span: SpanRow, named: list[SpanRow]) -> bool:
        if len(named) == 2:
            return span.label == NodeType.RELATIONSHIP and all(map(_starts_an_object, named))
        if len(named) > 2 or span.alignment or named[0].label != span.label:
            return False
        if not _continues(named[0]):
            return True
        beyond = self.spans.get(named[0].of[0])  # Only a further attribute may be continued in its turn.
        return bool(span.attribute_text and named[0].attribute_text and beyond and _starts_an_object(beyond))

    def nodes(self) -> Iterator[tuple[Node, tuple[Box, ...]]]:
        """Each node with the boxes of its alignment. A relationship may lack its subject or object."""
        objects = {key: self._object(key) for key, span in self.spans.items() if _starts_an_object(span)}
        for key, span in self.spans.items():
            if span.label == NodeType.RELATIONSHIP and not _continues(span):
                yield self._relationship(key, objects)
            elif owner := objects.get(span.of[0] if span.of else key):
                boxes = (owner.box,) if owner.box else ()
                if key in objects:
                    yield owner, boxes
                if attribute := _attribute(span):
                    pieces = [_attribute(piece) for piece in self._pieces(key)] if span.of else []
                    node = self._node(f"{key} attribute", NodeType.ATTRIBUTE, self.tokens[attribute], pieces)
                    yield replace(node, of=owner.id), boxes

    def phrases(self) -> Iterator[BoxedPhrase]:
        for key, span in self.spans.items():
            if _starts_an_object(span) and span.alignment:
                node = self._object(key)
                yield BoxedPhrase(node.tokens, node.head, self._boxes_of(key))

    def _object(self, key: str) -> Node:
        span, boxes = self.spans[key], self._boxes_of(key)
        whole, attribute = self.tokens[_stretch(span)], _attribute(span)
        own = tuple(token for token in whole if not attribute or token not in self.tokens[attribute]) or whole
        pieces = [_stretch(piece) for piece in self._pieces(key) if not piece.attribute_text]
        return replace(self._node(key, NodeType.OBJECT, own, pieces), box=union(boxes) if boxes else None)

    def _relationship(self, key: str, objects: Mapping[str, Node]) -> tuple[Node, tuple[Box, ...]]:
        span = self.spans[key]
        node = self._node(key, NodeType.RELATIONSHIP, self.tokens[_stretch(span)], map(_stretch, self._pieces(key)))
        rows = [self.relationships[name] for name in span.alignment]
        sides = [[self.boxes[row.subject] for row in rows], [self.boxes[row.object] for row in rows]]

        def nearest(side: list[Box], avoiding: str | None = None) -> str | None:
            sharing = [name for name in objects if name != avoiding and set(side) & set(self._boxes_of(name))]
            return min(sharing, key=lambda name: abs(objects[name].head - node.head), default=None)

        subject = span.of[0] if span.of else nearest(sides[0])
        target = span.of[1] if span.of else nearest(sides[1], avoiding=subject)
        return replace(node, subject=subject, object=target), tuple(union(side) for side in sides if side)

    def _node(self, key: str, kind: NodeType, first: Tokens, pieces: Iterable[Stretch | None]) -> Node:
        tokens = tuple(sorted({*first, *(token for piece in pieces if piece for token in self.tokens[piece])}))
        label = " ".join(self.tree.tokens[token - 1].lower() for token in tokens)
        return Node(key, kind, label, tokens, head_of(self.tree, kind, first))

    def _pieces(self, key: str) -> list[SpanRow]:
        """The spans that continue this one."""
        return [span for span in self.spans.values() if span.of == [key]]

    def _boxes_of(self, key: str) -> tuple[Box, ...]:
        return tuple(self.boxes[name] for name in self.spans[key].alignment)


def _stretch(span: SpanRow) -> Stretch:
    return span.start, span.end, span.text


def _attribute(span: SpanRow) -> Stretch | None:
    return (span.attribute_start, span.attribute_end, span.attribute_text) if span.attribute_text else None


def _continues(span: SpanRow) -> bool:
    return len(span.of) == 1


def _starts_an_object(span: SpanRow) -> bool:
    return span.label == NodeType.OBJECT and not span.of


def _look_up(ids: list[str], known: Mapping[str, _Value], field: str, kind: str) -> list[_Value]:
    if missing := [name for name in ids if name not in known]:
        raise VlparseError(f"`{field}` holds {missing[0]!r}, which is the id of no {kind}.")
    return [known[name] for name in ids]


def _numbered(nodes: list[Node], length: int) -> tuple[Node, ...]:
    """The nodes with their head tokens as ids, as the parser's have.

    One that shares its head takes a number past the last token.
    """
    spare, ids = count(length + 1), dict[NodeId | None, int]()
    for node in nodes:
        ids[node.id] = next(spare) if node.head in ids.values() else node.head
    return tuple(
        replace(node, id=ids[node.id], of=ids.get(node.of), subject=ids.get(node.subject), object=ids.get(node.object))
        for node in nodes
    )
