"""From a sentence of `vlparse.json` to gold. docs/formats.md says how spans and their `of` are read."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.vlparse_schema import RelationshipRow, SentenceRow, SpanRow
from vlparse_core.formats.vlparse_words import Stretch, Tokens, head_of, read_tree, tokens_of_stretches
from vlparse_core.structure import Alignment, Box, BoxedPhrase, JointParse, Node, NodeType
from vlparse_core.structure.box import union
from vlparse_core.structure.scene_graph import NodeId

_Value = TypeVar("_Value")


def read_sentence(
    sentence: SentenceRow, boxes: Mapping[str, Box], relationships: Mapping[str, RelationshipRow]
) -> JointParse:
    """The sentence's gold. `boxes` and `relationships` are those of its photo, by id."""
    tree = read_tree(sentence)
    stretches = [
        stretch
        for span in sentence.span.values()
        for stretch in (_own_stretch(span), _attribute_stretch(span))
        if stretch
    ]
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
                if attribute := _attribute_stretch(span):
                    pieces = [_attribute_stretch(piece) for piece in self._pieces(key)] if span.of else []
                    node = self._node(f"{key} attribute", NodeType.ATTRIBUTE, self.tokens[attribute], pieces)
                    yield replace(node, of=owner.id), boxes

    def phrases(self) -> Iterator[BoxedPhrase]:
        for key, span in self.spans.items():
            if _starts_an_object(span) and span.alignment:
                node = self._object(key)
                yield BoxedPhrase(node.tokens, node.head, self._boxes_of(key))

    def _object(self, key: str) -> Node:
        span, boxes = self.spans[key], self._boxes_of(key)
        whole, attribute = self.tokens[_own_stretch(span)], _attribute_stretch(span)
        own = tuple(token for token in whole if not attribute or token not in self.tokens[attribute]) or whole
        pieces = [_own_stretch(piece) for piece in self._pieces(key) if not piece.attribute_text]
        return replace(self._node(key, NodeType.OBJECT, own, pieces), box=union(boxes) if boxes else None)

    def _relationship(self, key: str, objects: Mapping[str, Node]) -> tuple[Node, tuple[Box, ...]]:
        span = self.spans[key]
        node = self._node(
            key, NodeType.RELATIONSHIP, self.tokens[_own_stretch(span)], map(_own_stretch, self._pieces(key))
        )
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


def _own_stretch(span: SpanRow) -> Stretch:
    return span.start, span.end, span.text


def _attribute_stretch(span: SpanRow) -> Stretch | None:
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
