"""The marks of the linked view: the gold's verdict on each, and which of them light up together.

A mark is named by its kind and its token, node or box number.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, field, replace

from vlparse_core.evaluation.alignments import is_grounded, is_scored, targets
from vlparse_core.evaluation.arcs import word_tokens
from vlparse_core.graphs.denials import unasserted
from vlparse_core.graphs.mentions import mentions
from vlparse_core.render.spans import ShownSpan, Verdict, shown_spans, span_boxes
from vlparse_core.render.svg import element, tooltip
from vlparse_core.render.tuples import TupleOverlay
from vlparse_core.render.view import AlignmentOrder, View, unboxed
from vlparse_core.structure import Box, JointParse, Node, NodeType
from vlparse_core.structure.alignment import HigherAlignment
from vlparse_core.structure.scene_graph import NodeId, given_triples


@dataclass(frozen=True)
class Overlay:
    """The gold's verdicts on one parse. The default has no verdict on anything.

    `missed_arcs` are gold heads by their children, and `missed_boxes` gold boxes with their words. `grounded` tells of
    each scored word whether its alignment is right.

    `BatchVerdicts` gives the dashboards the same verdicts, but takes milliseconds for one sentence, and a gallery has
    twelve. A test holds the two equal.
    """

    missed_arcs: dict[int, int] = field(default_factory=dict)
    missed_boxes: dict[Box, list[int]] = field(default_factory=dict)
    grounded: dict[int, bool] = field(default_factory=dict)

    @classmethod
    def of(cls, parse: JointParse, gold: JointParse | None) -> "Overlay":
        """Judge a parse. What it lacks altogether, its tree or its boxes, is shown as missed.

        A parse that has brackets or triples in place of a tree misses no arcs.
        """
        if gold is None:
            return cls()
        heads = {token: gold.heads[token - 1] for token in word_tokens(gold)}
        if not parse.has_tree and (parse.brackets is not None or given_triples(parse.scene_graph)):
            heads = {}
        arcs = {token: head for token, head in heads.items() if head is not None and head != parse.heads[token - 1]}
        scored = [token for token in range(1, len(gold.tokens) + 1) if is_scored(gold.alignment(token))]
        grounded = {token: is_grounded(gold.alignment(token), parse.alignment(token)) for token in scored}
        # An object's box is its own word's to miss. Other words answer only for boxes that no object has.
        objects = [token for token in scored if gold.alignment(token).type == NodeType.OBJECT]
        of_objects = {box for token in objects for box in targets(gold.alignment(token))}
        boxes = defaultdict(list)
        for token in (token for token in scored if not grounded[token]):
            for box in targets(gold.alignment(token)):
                if token in objects or box not in of_objects:
                    boxes[box].append(token)
        return cls(arcs, dict(boxes), grounded)

    def is_wrong(self, token: int) -> bool:
        """Whether the gold scores the word's alignment and finds it wrong."""
        return self.grounded.get(token) is False


FAINT = 0.25  # The opacity of what is beside the point.
ABSENT = "not in the photo"


def _denied_objects(parse: JointParse) -> set[NodeId]:
    """The ids of the objects that only a denial brings in.

    "Not on the sofa" takes a sofa for granted. A missing sofa is among them only if the denial is supported without it.
    """
    graph = parse.scene_graph
    denials = [node for node in graph if node.negated and not node.is_unsupported]
    needed = {name for node in graph for name in (node.subject, None if node in denials else node.object)}
    denied = {node.object for node in denials} - needed
    return unasserted(parse) | {node.id for node in graph if node.is_unsupported and node.id in denied}


class Marks:
    """Names the marks of what a view shows of one parse, and wraps each drawing with the names of its partners.

    A picture draws the `words` and the `nodes`, of which those in the `background` are faint.
    `side` tells the nodes and boxes of two parses in one picture apart. In the marks' own `parse`, an object that is
    denied or unsupported has no box. `moves` are its reattachments, by token. Its scene graph also holds the
    `missed_nodes`, which state the gold's tuples that it lacks.
    """

    def __init__(self, parse: JointParse, view: View | None = None, side: str = "") -> None:
        self.view, self._side, self._denied = view or View(), side, _denied_objects(parse)
        self._kept_boxes = {node.id: node.box for node in parse.scene_graph}
        self._of_denied = {
            node.id
            for node in parse.scene_graph
            if node.type != NodeType.OBJECT and not node.negated and not self._denied.isdisjoint(node.arguments)
        }
        in_negated = {name for node in parse.scene_graph if node.negated for name in node.arguments}
        self._denied_alone = self._denied - in_negated
        graph = (
            unboxed(node) if node.id in self._denied or node.is_unsupported else node for node in parse.scene_graph
        )
        self.tuples, self.spans = TupleOverlay.of(parse, self.view), shown_spans(parse, self.view)
        self.missed_nodes = set(self.tuples.missed)
        self.parse = parse = self.view.trimmed(replace(parse, scene_graph=(*graph, *self.tuples.missed)))
        self.marked = {*self.view.marked, *(at for a, b in self.view.marked_spans for at in range(a, b + 1))}
        self.moves = {
            one.token: one for one in parse.reattachments or () if one.words_head != parse.heads[one.token - 1]
        }
        self.words, self.nodes = range(1, len(parse.tokens) + 1), parse.scene_graph
        self.background: set[Node] = set()
        self.overlay = Overlay.of(parse, self.view.gold)
        order = self.view.order
        pairs = parse.first_order if order in (AlignmentOrder.FIRST, AlignmentOrder.ALL) else ()
        self._higher = pairs + (parse.second_order if order in (AlignmentOrder.SECOND, AlignmentOrder.ALL) else ())
        self.groups = () if order == AlignmentOrder.ALL else self._higher  # The pairs or triples that are numbered.
        self.objects_at: dict[Box, list[Node]] = defaultdict(list)  # Objects on the same region share one box.
        for node in parse.scene_graph:
            if node.box:
                self.objects_at[node.box].append(node)
        self._numbers = {node.id: number for number, node in enumerate(parse.scene_graph, 1)}
        self._nodes = {node.id: node for node in parse.scene_graph}
        self._nodes_of: dict[int | None, list[Node]] = defaultdict(list)
        for node in parse.scene_graph:
            for token in node.tokens:
                self._nodes_of[token].append(node)
        self._partners: dict[str, set[str]] = defaultdict(set)
        self.phrases_at: dict[Box, list[ShownSpan]] = defaultdict(list)  # The boxes that spans have and no object has.
        self._pair_up(parse)
        self._pair_up_spans(parse)

    @property
    def has_arcs(self) -> bool:
        return self.parse.has_tree or bool(self.overlay.missed_arcs)

    @property
    def drawn_spans(self) -> list[ShownSpan]:
        return [span for span in self.spans if span.first in self.words and span.last in self.words]

    def place(self, node: Node) -> int:
        """The token with which a node is drawn: its head or, if it has no words, that of the nearest node with some."""
        near = [node]
        for one in near:
            if one.head:
                return one.head
            around = [*self.arguments(one), *(other for other in self._nodes.values() if one.id in other.arguments)]
            near += [other for other in dict.fromkeys(around) if other not in near]
        return len(self.parse.tokens)

    def of_sentence(self, words: range, rows: int = 0) -> "Marks":
        """The marks of one sentence's words and nodes, under the same names.

        What other sentences say of its objects is its background, nearest first, up to `rows` nodes of each type.
        """
        said = (node for node in self.nodes if any(token in words for token in (self.place(node), *node.tokens)))
        own = {one for node in said for one in (node, *self.arguments(node))}
        shown, near = set(own), [node for node in self.nodes if not own.isdisjoint(self.arguments(node))]
        for node in sorted(near, key=lambda node: max(words[0] - self.place(node), self.place(node) - words[-1])):
            new = {node, *self.arguments(node)} - shown
            counts = Counter(one.type for one in shown | new)
            if all(counts[one.type] <= rows for one in new):
                shown |= new
        part = copy(self)
        part.words, part.nodes, part.background = words, tuple(filter(shown.__contains__, self.nodes)), shown - own
        return part

    def nodes_of(self, token: int) -> list[Node]:
        """The nodes that the token is part of."""
        return self._nodes_of[token]

    def linked_words(self, node: Node) -> list[int]:
        """The drawn words that have a link to the node: its head, and the last word of each further mention."""
        if not node.head:
            return []
        ends = (node.head if node.head in tokens else tokens[-1] for tokens in mentions(self.parse, node))
        return [token for token in ends if token in self.words]

    def is_denied(self, node: Node) -> bool:
        """Whether the node is negated, or is an object that only a denial brings in. Such an object has no box."""
        return node.negated or node.id in self._denied

    def is_struck(self, node: Node) -> bool:
        """Whether the node is drawn as unsupported.

        A denied object is rightly missing, and so is what describes it, as "red" does in "no red cars". Where no
        negated node speaks for it, as in "there is no cat", the object itself is struck out if it is there.
        """
        if node.id in self._denied_alone:
            return node.support is not None and not node.is_unsupported
        return node.is_unsupported and node.id not in self._denied and node.id not in self._of_denied

    def is_absent(self, node: Node) -> bool:
        """Whether the node is an object that the caption says is there, and that is not in the photo."""
        return node.type == NodeType.OBJECT and node.is_unsupported and self.is_struck(node)

    def is_word_struck(self, token: int) -> bool:
        """Whether the token has nodes, and all are drawn as unsupported."""
        return bool(nodes := self.nodes_of(token)) and all(map(self.is_struck, nodes))

    def support_text(self, node: Node) -> str:
        """What the photo says of the node, in a few words, or "" if its support is unknown."""
        if node.support is None:
            return ""
        support = f"support {min(node.support, 0.49) if node.is_unsupported else node.support:.2f}"
        if self.is_struck(node):
            return f"{self.fault(node)}, {support}"
        return f"rightly missing, {support}" if node.is_unsupported else support

    def fault(self, node: Node) -> str:
        """Why a node is struck out, in a few words."""
        return ABSENT if self.is_absent(node) else "unsupported" if node.is_unsupported else "there after all"

    def members(self, box: Box) -> list[Box]:
        """What is drawn for the objects on a box: each instance of a plural, or else the box itself.

        The rightmost comes first. It takes the label and the link, since it is nearest to the graph.
        """
        members = {member for node in self.objects_at[box] for member in node.instances or (box,)}
        return sorted(members, key=lambda member: (-member.x2, member))

    def verdict(self, node: Node) -> bool | None:
        """Whether the gold finds the node's tuple right or else its words rightly aligned, or None if it scores none.

        A word of several nodes has one alignment, which speaks for the node that has its boxes.
        """

        def kept(name: NodeId | None) -> Box | None:
            return None if name is None else self._kept_boxes[name]

        def speaks_for(token: int) -> bool:
            boxes = self.parse.alignment(token).boxes
            aligned = [one for one in self.nodes_of(token) if tuple(map(kept, one.arguments)) == boxes]
            return node in aligned or not aligned

        if self.tuples.is_right:
            return self.tuples.is_right.get(node.id)
        grounded = self.overlay.grounded
        verdicts = [grounded[token] for token in node.tokens if token in grounded and speaks_for(token)]
        return all(verdicts) if verdicts else None

    def node(self, node: Node) -> str:
        """The name of a node's mark."""
        return f"node-{self._numbers[node.id]}{self._side}"

    def box(self, box: Box) -> str:
        """The name of the mark of an object's or a phrase's box."""
        return f"box-{[*self.objects_at, *self.phrases_at].index(box) + 1}{self._side}"

    def span(self, span: ShownSpan) -> str:
        """The name of a span's mark."""
        return f"span-{span.first}-{span.last}{'-missed' * (span.verdict == Verdict.MISSED)}{self._side}"

    def missed_box(self, box: Box) -> str:
        """The name of the mark of a gold box that the parse missed."""
        return f"gold-{list(self.overlay.missed_boxes).index(box) + 1}{self._side}"

    def numbers(self, holds: Callable[[HigherAlignment], bool]) -> str:
        """The numbers of the pairs or triples that pass a test, as a label such as "1,3"."""
        return ",".join(str(number) for number, group in enumerate(self.groups, 1) if holds(group))

    def share_words_with(self, other: "Marks") -> None:
        """Make each word light its partners in the other parse too."""
        for token in range(1, len(self.parse.tokens) + 1):
            self._partners[f"word-{token}"] |= other.partners(f"word-{token}")

    def arguments(self, node: Node) -> list[Node]:
        return [self._nodes[argument] for argument in node.arguments if argument is not None]

    def tokens(self) -> dict[str, int]:
        """The token that each node and box stands for, by its mark's name."""
        boxes = {self.box(box): nodes[0].head for box, nodes in self.objects_at.items()}
        return boxes | {self.node(node): node.head for node in self._nodes.values()}

    def partners(self, name: str) -> set[str]:
        """The names of the marks that light up with this one."""
        return self._partners[name] - {name}

    def mark(self, name: str, description: str, *drawing: str, is_faint: bool = False) -> str:
        """Wrap a drawing as an SVG group that can be pointed at, with its tooltip and its partners."""
        return element(
            "g",
            tooltip(description),
            *drawing,
            class_=f"mark {name.partition('-')[0]}",
            data_name=name,
            data_partners=" ".join(sorted(self.partners(name))),
            tabindex=0 if name.startswith("word") else None,
            opacity=FAINT if is_faint else None,
        )

    def _pair_up(self, parse: JointParse) -> None:
        for token, head in enumerate(parse.heads, 1):
            self._partners[f"word-{token}"] = {f"arc-{token}"}
            # An arc that no alignment uses still leads to the nodes at its two ends.
            ends = [*self._nodes_of[token], *self._nodes_of[head]]
            self._partners[f"arc-{token}"] = self._around(ends) | {f"word-{end}" for end in (token, head) if end}

        for node in parse.scene_graph:
            # Zero order for an object; an attribute or a relationship brings in its objects and the arcs to them.
            lit = self._around([node, *(() if self.view.order == AlignmentOrder.ZERO else self.arguments(node))])
            lit |= {f"arc-{token}" for token in node.tokens if parse.heads[token - 1] in node.tokens}
            if node.type != NodeType.OBJECT:
                lit |= {f"arc-{arc}" for group in self._higher if node in group.nodes for arc in group.arcs}
            names = [self.node(node), *(f"word-{token}" for token in node.tokens)]
            for name in [*names, *([self.box(node.box)] if node.box else [])]:
                self._partners[name] |= lit

        for token, move in self.moves.items():
            ends_of_both = {f"word-{end}" for end in (token, move.words_head, parse.heads[token - 1]) if end}
            self._partners[f"unmoved-{token}"] = {f"arc-{token}", *ends_of_both}
            for name in (f"word-{token}", f"arc-{token}"):
                self._partners[name].add(f"unmoved-{token}")
        for token, head in self.overlay.missed_arcs.items():
            self._partners[f"missed-{token}"] = {f"arc-{token}", f"word-{token}", f"word-{head}"}
            for name in (f"word-{token}", f"arc-{token}"):
                self._partners[name].add(f"missed-{token}")
        for box, tokens in self.overlay.missed_boxes.items():
            own = self._around(node for node in parse.scene_graph if set(tokens) & set(node.tokens))
            self._partners[self.missed_box(box)] = own = own | {f"word-{token}" for token in tokens}
            for name in own:
                self._partners[name].add(self.missed_box(box))

    def _pair_up_spans(self, parse: JointParse) -> None:
        """A span lights its words, its boxes and any missed or wrong span that it crosses. A word lights its spans."""
        hidden = set(self._kept_boxes.values()) - self.objects_at.keys()
        for span in self.spans:
            name, words = self.span(span), {f"word-{token}" for token in span.tokens}
            boxes, are_own = span_boxes(parse, span) if span.verdict != Verdict.MISSED else ((), False)
            for box in boxes:
                if are_own and box not in self.objects_at and box not in hidden:
                    self.phrases_at[box].append(span)
            drawn = {self.box(box) for box in boxes if box in self.objects_at or box in self.phrases_at}
            rivals = (one for one in self.spans if {one.verdict, span.verdict} == {Verdict.WRONG, Verdict.MISSED})
            self._partners[name] = words | drawn | {self.span(one) for one in rivals if one.crosses(span)}
            for word in words:
                self._partners[word].add(name)
            for box_name in drawn if are_own else ():
                self._partners[box_name] |= {name, *words}

    def _around(self, nodes: Iterable[Node]) -> set[str]:
        """The names of the marks of these nodes, their words and their boxes."""
        names = set()
        for node in nodes:
            names |= {self.node(node), *(f"word-{token}" for token in node.tokens)}
            names |= {self.box(shown.box) for shown in (node, *self.arguments(node)) if shown.box}
        return names


def line(kind: str, ends: tuple[str, str], *drawing: str, is_faint: bool = False) -> str:
    """Wrap the drawing of a line between two marks, which is lit when both are."""
    return element("g", *drawing, class_=f"line {kind}", data_ends=" ".join(ends), opacity=FAINT if is_faint else None)
