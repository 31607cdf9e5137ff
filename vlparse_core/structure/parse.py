"""The joint parse of a caption and its photo, with the phrases and rewrites that gold may add to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from vlparse_core.errors import VlparseError
from vlparse_core.structure.alignment import Alignment, HigherAlignment, first_order, second_order
from vlparse_core.structure.box import Box, check_corners
from vlparse_core.structure.constituent import Bracket, check_brackets, subtree_brackets
from vlparse_core.structure.pair import Pair
from vlparse_core.structure.scene_graph import Node, NodeType, check_scene_graph
from vlparse_core.structure.sentence import (
    PUNCTUATION_TAGS,
    Span,
    by_sentence,
    check_one_a_token,
    check_sentences,
    looks_like_punctuation,
)
from vlparse_core.structure.tree import ROOT, check_range, check_within, joined_posteriors


@dataclass(frozen=True)
class BoxedPhrase:
    """A phrase with a box for each instance: "two dogs" has two. `categories` are the entity's, such as `people`."""

    tokens: tuple[int, ...]
    head: int
    boxes: tuple[Box, ...]
    categories: tuple[str, ...] = ()


@dataclass(frozen=True)
class Rewrite:
    """What a rule made of a word: its node type, if any, and the `parent` token whose region it shares."""

    type: NodeType | None
    parent: int
    rule: str


@dataclass(frozen=True)
class Reattachment:
    """A token whose head the photo changed. The words alone hang it from `words_head`.

    The photo fits what the graph now `states`, such as "man wearing hat", `odds` times as well as what the words alone
    would state `instead`.
    """

    token: int
    words_head: int
    states: str
    instead: str
    odds: float


def check_reattachments(moves: Sequence[Reattachment], length: int) -> None:
    """Refuse reattachments that point outside a caption of `length` tokens."""
    if not all(1 <= one.token <= length and ROOT <= one.words_head <= length for one in moves):
        raise VlparseError(f"Each of reattachments must name two of the {length} tokens, or the root.")


@dataclass(frozen=True, kw_only=True)
class JointParse:
    """A caption's tree, its scene graph and their alignments. The fields are the keys of `parses.jsonl`.

    A text of several `sentences` has each one's first and last token there, and a root for each in `heads`.
    A parse with `brackets` and no tree has None for every head. Empty `brackets` are a flat tree.
    """

    id: str | int | None = None
    tokens: tuple[str, ...]
    tags: tuple[str | None, ...] | None = None
    heads: tuple[int | None, ...]
    relations: tuple[str | None, ...] | None = None
    head_posteriors: tuple[tuple[float, ...], ...] | None = None
    alignments: tuple[Alignment | None, ...] | None = None
    scene_graph: tuple[Node, ...] = ()
    image: str | None = None
    proposals: tuple[Box, ...] | None = None
    candidates: tuple[tuple[Alignment, ...], ...] | None = None
    lemmas: tuple[str | None, ...] | None = None
    rewriting: tuple[Rewrite, ...] | None = None
    boxed_phrases: tuple[BoxedPhrase, ...] | None = None
    sentences: tuple[Span, ...] | None = None
    score: float | None = None
    reattachments: tuple[Reattachment, ...] | None = None
    brackets: tuple[Bracket, ...] | None = None

    def __post_init__(self) -> None:
        check_one_a_token(
            self.tokens,
            tags=self.tags,
            heads=self.heads,
            relations=self.relations,
            head_posteriors=self.head_posteriors,
            alignments=self.alignments,
            candidates=self.candidates,
            lemmas=self.lemmas,
            rewriting=self.rewriting,
        )
        if any(len(row) != len(self.tokens) + 1 for row in self.head_posteriors or ()):
            raise VlparseError("Each row of head_posteriors needs a column for the root and one for each token.")
        check_range(self.heads)
        if self.sentences is not None:
            check_sentences(self.sentences, len(self.tokens))
            check_within(self.heads, self.sentences)
            for first, last in self.sentences:
                if any(
                    any(row[1:first]) or any(row[last + 1 :]) for row in (self.head_posteriors or ())[first - 1 : last]
                ):
                    raise VlparseError("A head in another sentence must have 0 in head_posteriors.")
            if len(self.sentences) < 2:
                object.__setattr__(self, "sentences", None)
        if self.score is not None and not 0 <= self.score <= 1:
            raise VlparseError("The `score` must lie from 0 to 1.")
        check_reattachments(self.reattachments or (), len(self.tokens))
        check_brackets(self.brackets or (), len(self.tokens))
        check_corners(self.proposals or ())
        check_scene_graph(self.scene_graph, len(self.tokens))
        if not all(0 <= said.parent <= len(self.tokens) for said in self.rewriting or ()):
            raise VlparseError(f"Each parent in rewriting must be one of the {len(self.tokens)} tokens.")
        for phrase in self.boxed_phrases or ():
            check_corners(phrase.boxes)
            if not (phrase.boxes and all(1 <= token <= len(self.tokens) for token in (phrase.head, *phrase.tokens))):
                raise VlparseError(f"Each of boxed_phrases needs a box, and tokens from 1 to {len(self.tokens)}.")

    @property
    def sentence_spans(self) -> tuple[Span, ...]:
        """Each sentence's first and last token, also where there is only one."""
        return self.sentences or ((1, len(self.tokens)),)

    @property
    def sentence_posteriors(self) -> list[tuple[float, ...]]:
        """The rows of `head_posteriors`, with the root's column and those of the token's own sentence alone."""
        rows = self.head_posteriors or ()
        return [(row[ROOT], *row[a : b + 1]) for a, b in self.sentence_spans for row in rows[a - 1 : b]]

    def with_sentence_posteriors(self, rows: Sequence[Sequence[float]]) -> Self:
        """The parse with the `head_posteriors` of these `sentence_posteriors`."""
        return replace(self, head_posteriors=joined_posteriors(by_sentence(rows, self.sentences)))

    @property
    def first_order(self) -> tuple[HigherAlignment, ...]:
        """The object-attribute, subject-relationship and relationship-object pairs that the tree joins."""
        return first_order(self.heads, self.scene_graph, self.tags)

    @property
    def second_order(self) -> tuple[HigherAlignment, ...]:
        """The subject-relationship-object triples that the tree connects."""
        return second_order(self.heads, self.scene_graph, self.tags)

    @property
    def has_tree(self) -> bool:
        """Whether any token's head is known."""
        return any(head is not None for head in self.heads)

    @property
    def constituents(self) -> tuple[Bracket, ...] | None:
        """The parse's own brackets, or else those that its subtrees imply. With neither brackets nor a tree, None."""
        return subtree_brackets(self.heads) if self.brackets is None and self.has_tree else self.brackets

    @property
    def has_boxes(self) -> bool:
        return any(one and one.boxes for one in self.alignments or ())

    @property
    def has_support(self) -> bool:
        return any(node.support is not None for node in self.scene_graph)

    @property
    def has_estimates(self) -> bool:
        """Whether a model has weighed the parse against its photo. Gold may state a support too, but only 1 or 0."""
        is_certain = not (self.head_posteriors and self.has_support) and all(
            node.support in (None, 0, 1) and node.cost is None for node in self.scene_graph
        )
        return self.score is not None or bool(self.reattachments) or not is_certain

    def without_estimates(self) -> Self:
        """The parse without a model's score, reattachments, support and costs, which gold must not take over."""
        if not self.has_estimates:
            return self
        nodes = tuple(replace(node, support=None, cost=None) for node in self.scene_graph)
        return replace(self, scene_graph=nodes, score=None, reattachments=None)

    def as_pair(self) -> Pair:
        """The caption to parse again: its id, photo, tokens and sentences, and nothing that a parser predicts."""
        return Pair(self.id, tokens=self.tokens, image=self.image, sentences=self.sentences)

    def sentence(self, span: Span) -> Self:
        """The parse of one sentence, with its tokens counted from 1. What leads out of it is left out.

        So is the `score`, which is the whole text's.
        """
        first, last = span
        if span == (1, len(self.tokens)):
            return self
        own = {ROOT: ROOT} | {token: token - first + 1 for token in range(first, last + 1)}

        def renumbered(tokens: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(own[token] for token in tokens if token in own)

        columns: dict[str, Any] = {
            name: column[first - 1 : last]
            for name in ("tokens", "tags", "relations", "alignments", "candidates", "lemmas")
            if (column := getattr(self, name))
        }
        nodes = [
            replace(node, tokens=tokens, head=own.get(node.head, tokens[-1]))
            for node in self.scene_graph
            if (tokens := renumbered(node.tokens))
        ]
        ids = {node.id for node in nodes}
        rows = (self.head_posteriors or ())[first - 1 : last]
        phrases = [one for one in self.boxed_phrases or () if one.head in own]
        moves = [one for one in self.reattachments or () if one.token in own and one.words_head in own]
        return replace(
            self,
            **columns,
            heads=tuple(None if head is None else own.get(head) for head in self.heads[first - 1 : last]),
            head_posteriors=tuple((row[ROOT], *row[first : last + 1]) for row in rows) or None,
            scene_graph=tuple(node for node in nodes if ids.issuperset(node.arguments)),
            rewriting=None,
            boxed_phrases=tuple(replace(one, tokens=renumbered(one.tokens), head=own[one.head]) for one in phrases)
            or None,
            sentences=None,
            score=None,
            brackets=self.brackets
            and tuple(Bracket(own[a], own[b], label) for a, b, label in self.brackets if first <= a and b <= last),
            reattachments=tuple(replace(one, token=own[one.token], words_head=own[one.words_head]) for one in moves)
            or None,
        )

    def tag(self, token: int) -> str | None:
        return self.tags[token - 1] if self.tags and token else None

    def alignment(self, token: int) -> Alignment:
        return (self.alignments[token - 1] if self.alignments and token else None) or Alignment()

    def candidates_of(self, token: int) -> tuple[Alignment, ...]:
        return self.candidates[token - 1] if self.candidates and token else ()

    def arc_posterior(self, token: int) -> float | None:
        """The posterior of the arc from the token's head."""
        head = self.heads[token - 1]
        return self.head_posteriors[token - 1][head] if self.head_posteriors and head is not None else None

    def is_punctuation(self, token: int) -> bool:
        """Whether a token is punctuation: by its relation, failing that by its tag, and else by its characters."""
        if self.relations and (relation := self.relations[token - 1]):
            return relation.lower() == "punct"
        if tag := self.tag(token):
            return tag.upper() in PUNCTUATION_TAGS
        return looks_like_punctuation(self.tokens[token - 1])
