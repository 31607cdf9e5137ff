"""Carry a parse over to another tokenisation of its caption. No gold is read: the two lists of tokens decide all."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from vlparse_core.errors import VlparseError
from vlparse_core.interchange.spelling import letter_ranges, letters, normalised
from vlparse_core.structure import ROOT, BoxedPhrase, Bracket, JointParse, Node, Reattachment
from vlparse_core.structure.sentence import PUNCTUATION_TAGS, Span, looks_like_punctuation
from vlparse_core.structure.tree import Heads, ancestors

_CLITIC_TAGS = {"'s": "POS", "n't": "RB", "'re": "VBP", "'ve": "VBP", "'m": "VBP", "'ll": "MD", "'d": "MD"}
_MARK_TAGS = {"-": "HYPH", "!": ".", "?": ".", ";": ":", "(": "-LRB-", ")": "-RRB-", '"': "''", "'": "''"}


class _Word(NamedTuple):
    head: int | None
    relation: str | None
    tag: str | None
    lemma: str | None


def as_tree(parse: JointParse) -> JointParse:
    """The parse with one root in each sentence, and no cycle.

    A cycle is cut at its first token, and further roots hang from their sentence's first that is a word.
    """
    heads, relations = _without_cycles(parse.heads), list(parse.relations or [None] * len(parse.heads))
    for first, last in parse.sentence_spans:
        roots = [token for token in range(first, last + 1) if heads[token - 1] == ROOT]
        roots.sort(key=lambda token: (not letters(parse.tokens[token - 1]), parse.heads[token - 1] != ROOT))
        for token in roots[1:]:
            heads[token - 1], relations[token - 1] = roots[0], "punct" if parse.is_punctuation(token) else "dep"
        if roots and parse.heads[roots[0] - 1] != ROOT:
            relations[roots[0] - 1] = "root"
    moves = tuple(one for one in parse.reattachments or () if heads[one.token - 1] == parse.heads[one.token - 1])
    return replace(
        parse, heads=tuple(heads), relations=tuple(relations) if parse.relations else None, reattachments=moves or None
    )


def project(parse: JointParse, tokens: Sequence[str], sentences: Sequence[Span] | None = None) -> JointParse:
    """The parse over a caption's `tokens`, which must have the same letters as its own.

    Over the same tokens every head stays, so that it scores as its file does, and it takes the caption's `sentences`
    if it has none and they fit it. Over others, the result is a tree for each of those.
    """
    if tuple(tokens) != parse.tokens and list(map(normalised, tokens)) != list(map(normalised, parse.tokens)):
        if not sentences:
            return as_tree(_Projection(as_tree(replace(parse, sentences=None)), tuple(tokens)).result())
        forest = replace(parse, heads=tuple(_without_cycles(parse.heads)))
        return as_tree(_cut_into(_Projection(forest, tuple(tokens)).result(), sentences))
    parse = parse if tuple(tokens) == parse.tokens else replace(parse, tokens=tuple(tokens))
    if sentences and not parse.sentences:
        with suppress(VlparseError):
            return replace(parse, sentences=tuple(sentences))
    return parse


def _without_cycles(given: Heads) -> list[int | None]:
    heads = list(given)
    for token in range(1, len(heads) + 1):
        if token in ancestors(heads, token):
            heads[token - 1] = ROOT
    return heads


def _cut_into(parse: JointParse, sentences: Sequence[Span]) -> JointParse:
    """The parse with these sentences. A token whose head lies in another becomes a root."""
    heads = [
        ROOT if head and not first <= head <= last else head
        for first, last in sentences
        for head in parse.heads[first - 1 : last]
    ]
    return replace(parse, heads=tuple(heads), sentences=tuple(sentences))


def _token_links(source: Sequence[str], target: Sequence[str]) -> list[list[int]]:
    """For each target token, the source tokens that it shares letters with, or the same mark in the same place."""
    ranges = letter_ranges(source)
    owners = [token for token, span in enumerate(ranges, 1) for _ in span]
    marks: dict[tuple[int, str], deque[int]] = defaultdict(deque)
    for token, span in enumerate(ranges, 1):
        if not span:
            marks[span.start, normalised(source[token - 1])].append(token)
    links = []
    for text, span in zip(target, letter_ranges(target), strict=True):
        if span:
            links.append(sorted({owners[letter] for letter in span}))
        elif same := marks[span.start, normalised(text)]:
            links.append([same.popleft()])
        else:  # A mark within a source token, as a hyphen is, or one that the source dropped.
            is_within = 0 < span.start < len(owners) and owners[span.start - 1] == owners[span.start]
            links.append([owners[span.start]] if is_within else [])
    return links


@dataclass(frozen=True)
class _Projection:
    """A parse on its way to other tokens.

    Each target token copies one source token, its donor. Of those that share a donor, one heads the others.
    """

    parse: JointParse
    tokens: tuple[str, ...]

    def result(self) -> JointParse:
        parse = self.parse
        heads, relations, tags, lemmas = zip(*map(self._word, range(1, len(self.tokens) + 1)), strict=True)
        aligned = [self._aligned_donor(token) for token in range(1, len(self.tokens) + 1)]
        return JointParse(
            id=parse.id,
            image=parse.image,
            tokens=self.tokens,
            heads=heads,
            relations=parse.relations and relations,
            tags=parse.tags and tags,
            lemmas=parse.lemmas and lemmas,
            alignments=parse.alignments and tuple(parse.alignments[s - 1] if s else None for s in aligned),
            candidates=parse.candidates and tuple(parse.candidates[s - 1] if s else () for s in aligned),
            scene_graph=tuple(map(self._node, parse.scene_graph)),
            proposals=parse.proposals,
            score=parse.score,
            brackets=parse.brackets and tuple(self._brackets()),
            boxed_phrases=tuple(self._phrases()) or None,
            reattachments=tuple(self._reattachments(heads)) or None,
        )

    def _reattachments(self, heads: Heads) -> Iterator[Reattachment]:
        """Those that are still a choice between two heads, as they are not where their words have merged."""
        places = self._carriers | {ROOT: ROOT}
        for one in self.parse.reattachments or ():
            token, other = places.get(one.token), places.get(one.words_head)
            if token and self._donors[token] == one.token and other not in (None, token, heads[token - 1]):
                yield replace(one, token=token, words_head=places[one.words_head])

    @cached_property
    def _links(self) -> dict[int, list[int]]:
        return dict(enumerate(_token_links(self.parse.tokens, self.tokens), 1))

    @cached_property
    def _donors(self) -> dict[int, int]:
        """The source token that each target token copies.

        Of several it is the highest in the tree, so that every projected arc leads upwards.
        """
        return {token: min(sources, key=self._rank) for token, sources in self._links.items() if sources}

    def _rank(self, source: int) -> tuple[int, bool, int]:
        depth = len(list(ancestors(self.parse.heads, source)))
        return depth, normalised(self.parse.tokens[source - 1]) in _CLITIC_TAGS, -source

    @cached_property
    def _pieces(self) -> dict[int, list[int]]:
        """The target tokens that copy each source token."""
        pieces = defaultdict(list)
        for token, donor in self._donors.items():
            pieces[donor].append(token)
        return dict(pieces)

    @cached_property
    def _carriers(self) -> dict[int, int]:
        """The target token that stands for each source token: of "t - shirt 's", the last word but for clitics."""
        mains = {
            donor: max(pieces, key=lambda token: (self._is_word(token), token))
            for donor, pieces in self._pieces.items()
        }
        merged = {source: mains[self._donors[token]] for token, sources in self._links.items() for source in sources}
        return merged | mains

    @cached_property
    def _root(self) -> int | None:
        """The first token with nothing above it, if any head is known."""
        return next((token for token in self._donors if self._is_main(token) and self._head(token) == ROOT), None)

    def _is_word(self, token: int) -> bool:
        return bool(letters(text := self.tokens[token - 1])) and normalised(text) not in _CLITIC_TAGS

    def _is_main(self, token: int) -> bool:
        """Whether a target token is the one that stands for its donor."""
        return token in self._donors and self._carriers[self._donors[token]] == token

    def _head(self, token: int) -> int | None:
        """The nearest ancestor that has a place among the target tokens."""
        above = [self._donors[token], *ancestors(self.parse.heads, self._donors[token])]
        kept = (self._carriers[source] for source in above[1:] if source in self._carriers)
        return next(kept, self.parse.heads[above[-1] - 1])

    def _word(self, token: int) -> _Word:
        parse, text, donor = self.parse, self.tokens[token - 1], self._donors.get(token)
        if donor and self._is_main(token):
            is_whole = letters(text) == letters(parse.tokens[donor - 1])
            lemma = parse.lemmas[donor - 1] if parse.lemmas and is_whole else text.lower()
            relation = parse.relations[donor - 1] if parse.relations else None
            return _Word(self._head(token), relation, parse.tag(donor), lemma)
        head = self._carriers[donor] if donor else self._root
        head = None if donor and parse.heads[donor - 1] is None else head
        if donor and self._is_word(token):
            return _Word(head, "compound", parse.tag(donor), text.lower())
        return _Word(head, *_minor_labels(normalised(text)), text.lower())

    def _aligned_donor(self, token: int) -> int | None:
        """The source token whose alignment a token takes.

        That is its donor or, if that has none, another of its merged parts.
        """
        if not self._links[token] or not (self._is_word(token) or self._is_main(token)):
            return None
        return min(self._links[token], key=lambda source: (not self.parse.alignment(source).type, self._rank(source)))

    def _over(self, own: Collection[int]) -> tuple[int, ...]:
        """The target tokens that share something with these source tokens."""
        return tuple(sorted({token for source in own for token in self._targets.get(source, ())}))

    @cached_property
    def _targets(self) -> dict[int, list[int]]:
        targets = defaultdict(list)
        for token, sources in self._links.items():
            for source in sources:
                targets[source].append(token)
        return targets

    def _brackets(self) -> Iterator[Bracket]:
        """The brackets that still hold a token. One over the whole caption takes in any marks at its ends."""
        for first, last, label in self.parse.brackets or ():
            if (first, last) == (1, len(self.parse.tokens)):
                yield Bracket(1, len(self.tokens), label)
            elif tokens := self._over(range(first, last + 1)):
                # A target token that reaches past the bracket, as "t-shirt" past "shirt", is in it if it heads there.
                own = [token for token in tokens if first <= self._donors[token] <= last]
                yield from [Bracket(own[0], own[-1], label)] if own else []

    def _phrases(self) -> Iterator[BoxedPhrase]:
        for phrase in self.parse.boxed_phrases or ():
            if tokens := self._over(phrase.tokens):
                yield replace(phrase, tokens=tokens, head=self._carriers.get(phrase.head, tokens[-1]))

    def _node(self, node: Node) -> Node:
        if not node.head:
            return node
        tokens = self._over(node.tokens)
        return replace(node, tokens=tokens, head=self._carriers.get(node.head) or (tokens or (self._root or 1,))[-1])


def _minor_labels(text: str) -> tuple[str, str]:
    """The relation and Penn tag of a clitic or a mark."""
    if text in _CLITIC_TAGS or not looks_like_punctuation(text):
        return "dep", _CLITIC_TAGS.get(text, "CC" if text == "&" else "SYM")
    return "punct", text if text in PUNCTUATION_TAGS - _MARK_TAGS.keys() else _MARK_TAGS.get(text, ":")
