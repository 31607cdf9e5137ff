"""From a parse to a sentence of `vlparse.json`, with the boxes and relationships that its spans name."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count, groupby

from vlparse_core.formats.jsonl import Record
from vlparse_core.formats.vlparse_schema import Tokens, head_of
from vlparse_core.structure import Box, JointParse, Node, NodeType, SceneObject, SceneRelationship
from vlparse_core.structure.box import union
from vlparse_core.structure.scene_graph import NodeId, linked_nodes


@dataclass(frozen=True)
class GrowingScene:
    """A photo's boxes and relationships, which gain those that a caption needs and the scene lacks."""

    objects: dict[str, SceneObject] = field(default_factory=dict)
    relationships: list[SceneRelationship] = field(default_factory=list)

    def box_id(self, box: Box, label: str) -> str:
        """The id of the object with this box and the closest label, which is added if there is none."""
        if same := [thing for thing in self.objects.values() if thing.box == box]:
            return max(same, key=lambda thing: _shared_words(thing.label, label)).id
        name = next(str(number) for number in count(len(self.objects) + 1) if str(number) not in self.objects)
        self.objects[name] = SceneObject(name, label, box)
        return name

    def relationship_id(self, subject: Box, label: str, target: Box) -> str:
        """The id of the relationship between these boxes with the closest label, which is added if there is none."""
        same = [
            (number, known.label)
            for number, known in enumerate(self.relationships, 1)
            if (self.objects[known.subject].box, self.objects[known.object].box) == (subject, target)
        ]
        if same:
            return str(max(same, key=lambda known: _shared_words(known[1], label))[0])
        self.relationships.append(SceneRelationship(self.box_id(subject, ""), label, self.box_id(target, "")))
        return str(len(self.relationships))


def write_sentence(parse: JointParse, scene: GrowingScene) -> Record:
    """The parse as a sentence's record. `scene` gains the boxes and relationships that its spans need."""
    tokens = tuple("_".join(token.split()) for token in parse.tokens)
    parse = replace(parse, tokens=tokens, scene_graph=linked_nodes(parse.scene_graph))
    return {
        "text": " ".join(parse.tokens),
        "pos": list(parse.tags or [None] * len(parse.tokens)),
        "dephead": list(parse.heads),
        "span": _Writer(parse, scene).write(),
    }


def scored_boxes(parse: JointParse, token: int) -> tuple[NodeType | None, tuple[Box, ...]]:
    """A word's alignment as it is scored: a type with one box or two, or nothing."""
    aligned = parse.alignment(token)
    if not (aligned.type and aligned.boxes):
        return None, ()
    return aligned.type, aligned.boxes if aligned.type == NodeType.RELATIONSHIP else (union(aligned.boxes),)


class _Writer:
    """Turns one parse's nodes into spans."""

    def __init__(self, parse: JointParse, scene: GrowingScene) -> None:
        self.parse, self.scene = parse, scene
        self.by_id: dict[NodeId | None, Node] = {node.id: node for node in parse.scene_graph}
        self.by_id |= {node.id: node for node in self._nodeless_words()}
        # On reading, a word that heads several nodes is aligned as the first, so the one that it agrees with leads.
        self.nodes = sorted(self.by_id.values(), key=lambda node: (node.head, not self._agrees(node)))
        self.keys: dict[NodeId | None, str] = {node.id: str(number) for number, node in enumerate(self.nodes, 1)}

    def write(self) -> Record:
        inline = self._inline_attributes()
        objects = {
            node.id: self._object(node, inline.get(node.id)) for node in self.nodes if node.type == NodeType.OBJECT
        }
        spans: Record = {}
        for node in self.nodes:
            if node.type == NodeType.OBJECT:
                pieces = objects[node.id]
            elif node.type == NodeType.RELATIONSHIP:
                pieces = self._relationship(node)
            elif node.of is not None and node not in inline.values():
                carrier = objects[node.of][0] | {"of": self.keys[node.of], "alignment": []}
                pieces = [carrier | self._stretch(run, "attribute_") for run in self._runs(node)]
            else:
                continue
            key = self.keys[node.id]
            spans[key] = pieces[0]
            spans |= {f"{key}.{n}": piece | {"of": key, "alignment": []} for n, piece in enumerate(pieces[1:], 1)}
        return spans

    def _nodeless_words(self) -> Iterator[Node]:
        """A node for each aligned word that heads none of its type, since only a span can be aligned."""
        headed = {(node.type, node.head) for node in self.parse.scene_graph}
        objects = [node for node in self.parse.scene_graph if node.type == NodeType.OBJECT]
        for wanted in NodeType:
            for token, word in enumerate(self.parse.tokens, 1):
                kind, boxes = scored_boxes(self.parse, token)
                if kind != wanted or (kind, token) in headed:
                    continue
                node = Node(f"word {token}", wanted, word.lower(), (token,), token)
                if kind == NodeType.OBJECT:
                    objects.append(node := replace(node, box=boxes[0]))
                elif kind == NodeType.ATTRIBUTE:
                    owners = {abs(thing.head - token): thing.id for thing in objects if thing.box == boxes[0]}
                    node = replace(node, of=owners[min(owners)] if owners else None)
                yield node

    def _graph_boxes(self, node: Node) -> tuple[Box, ...]:
        things = [self.by_id.get(name) for name in node.arguments] or [node]
        boxes = tuple(thing.box for thing in things if thing and thing.box)
        return boxes if len(boxes) == len(things) else ()

    def _agrees(self, node: Node) -> bool:
        """Whether a node has the type and the boxes of its head word's alignment."""
        return scored_boxes(self.parse, node.head) == (node.type, self._graph_boxes(node))

    def _boxes(self, node: Node) -> tuple[Box, ...]:
        """The boxes that a node's span is aligned to.

        Where the head word's alignment is at odds with every node that it heads, that alignment counts.
        """
        kind, boxes = scored_boxes(self.parse, node.head)
        is_at_odds = not any(self._agrees(other) for other in self.nodes if other.head == node.head)
        return boxes if kind == node.type and is_at_odds else self._graph_boxes(node)

    def _inline_attributes(self) -> dict[NodeId | None, Node]:
        """For each object, the first attribute that its own span can hold."""
        heads = Counter(node.head for node in self.nodes)
        return {
            node.of: node
            for node in reversed(self.nodes)
            if node.type == NodeType.ATTRIBUTE and node.of is not None
            if heads[node.head] == 1 and len(self._runs(node)) == 1
            if not _tokens(node) & _tokens(self.by_id[node.of])
        }

    def _object(self, node: Node, attribute: Node | None) -> list[Record]:
        inside = _tokens(attribute) if attribute else set()
        runs = self._runs(node, around=inside)
        boxes = self._boxes(node)
        for phrase in self.parse.boxed_phrases or ():  # "Two dogs" keeps a box for each.
            if phrase.head == node.head and (union(phrase.boxes),) == boxes:
                boxes = phrase.boxes
        pieces = [self._span(node, run) | self._stretch((), "attribute_") for run in runs]
        pieces[0] |= self._stretch(tuple(sorted(inside)), "attribute_")
        pieces[0]["alignment"] = [self.scene.box_id(box, node.label) for box in boxes]
        return pieces

    def _relationship(self, node: Node) -> list[Record]:
        pieces = [self._span(node, run) for run in self._runs(node)]
        if node.subject is not None:
            pieces[0]["of"] = [self.keys[name] for name in node.arguments]
        if boxes := self._boxes(node):
            for box, name in zip(boxes, node.arguments, strict=True):
                self.scene.box_id(box, self.by_id[name].label if name is not None else "")
            pieces[0]["alignment"] = [self.scene.relationship_id(boxes[0], node.label, boxes[1])]
        return pieces

    def _runs(self, node: Node, around: set[int] | None = None) -> list[Tokens]:
        """Unbroken stretches of the node's tokens, first the one from which a reader will find its head.

        A stretch may pass over the words `around`, which the reader takes out again.
        """
        own = _tokens(node)
        runs = _unbroken(own | {token for token in around or () if min(own) < token < max(own)})
        first = next(run for run in runs if node.head in run)
        if head_of(self.parse, node.type, tuple(token for token in first if token in own)) != node.head:
            first = (node.head,)
        return [first, *_unbroken(own - set(first))]

    def _span(self, node: Node, run: Tokens) -> Record:
        return {"label": node.type.value, **self._stretch(run), "of": None, "alignment": []}

    def _stretch(self, run: Tokens, prefix: str = "") -> Record:
        start = sum(len(word) + 1 for word in self.parse.tokens[: run[0] - 1]) if run else 0
        text = " ".join(self.parse.tokens[token - 1] for token in run)
        return {f"{prefix}start": start, f"{prefix}end": start + len(text), f"{prefix}text": text}


def _tokens(node: Node) -> set[int]:
    return {node.head, *node.tokens}


def _unbroken(tokens: set[int]) -> list[Tokens]:
    groups = groupby(enumerate(sorted(tokens)), key=lambda numbered: numbered[1] - numbered[0])
    return [tuple(token for _, token in group) for _, group in groups]


def _shared_words(one: str, other: str) -> tuple[bool, int]:
    return one == other, len(set(one.lower().split()) & set(other.lower().split()))
