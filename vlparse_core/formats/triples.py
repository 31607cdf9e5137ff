"""Triples as the nodes of a scene graph, each with its words in the caption where they occur.

A triple is `(subject, relation, object)`, `(object, "is", attribute)` or `(object,)`. Its words become labels as they
are, so that `structure.scene_graph.given_triples` has the triples back.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from vlparse_core.errors import VlparseError
from vlparse_core.formats.text import folded
from vlparse_core.graphs.inflection import base_form, singular
from vlparse_core.structure import Node, NodeType
from vlparse_core.structure.scene_graph import IS, NO_WORD

Words = tuple[str, ...]
_Place = tuple[int, ...]  # Tokens, counted from 1.

MAX_TRIPLES, MAX_LABEL = 1000, 200  # The second counts characters.
_MARK = re.compile(r"(?<!\S)(?:v|p|pv):")  # FACTUAL's marks of a verb, a preposition and a passive verb.
_MENTION = re.compile(r"(?<=\D):(\d{1,3})$")  # FACTUAL's "men:1" are other men than "men".
_WORD = re.compile(r"[^\W_]+")
_NUMBERS = """
    one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
    nineteen twenty"""
_SPELLINGS = {name: str(number) for number, name in enumerate(_NUMBERS.split(), 1)}
_SPELLINGS |= {"grey": "gray", "wooden": "wood", "lie": "lay", "towards": "toward"}
_LINKING = re.compile("a|an|the|of|to|in|on|at|with|by|for|from|up|down|and|not|s")
_MOST_BETWEEN = 3  # Other words among those of one label.
_TRIPLES = 'Write each as [subject, relation, object], [object, "is", attribute] or [object].'


def checked_triples(stated: object) -> list[Words]:
    """The triples in a JSON list. A number is a word too, and `[object, attribute]` is short for one with "is"."""
    if not isinstance(stated, list | tuple):
        raise VlparseError(f"`triples` must be a list. {_TRIPLES}")
    if len(stated) > MAX_TRIPLES:
        raise VlparseError(f"There are {len(stated):,} triples and the limit is {MAX_TRIPLES:,}. Split the caption.")
    triples: list[Words] = []
    for number, parts in enumerate(stated, 1):
        is_list = isinstance(parts, list | tuple) and 1 <= len(parts) <= 3
        if not (is_list and all(type(part) in (str, int, float) and str(part).strip() for part in parts)):
            raise VlparseError(f"Triple {number} is {str(parts)[:80]}. {_TRIPLES}")
        words = tuple(map(str, parts))
        if max(map(len, words)) > MAX_LABEL:
            raise VlparseError(f"A part of triple {number} has over {MAX_LABEL} characters, which is the limit.")
        triples.append((words[0], IS, words[1]) if len(words) == 2 else words)
    return triples


def graph_of(triples: Sequence[Words], tokens: Sequence[str]) -> tuple[Node, ...]:
    """The scene graph that the triples state. A node whose words the caption lacks has no tokens, and head 0."""
    caption = _Caption(tokens)
    names = dict.fromkeys(name for triple in triples for name in (triple[:1] if IS in triple[1:2] else triple[::2]))
    places = caption.object_places(names)
    things = {
        name: caption.node(number, NodeType.OBJECT, name, places[name][0]) for number, name in enumerate(names, 1)
    }
    nodes = list(things.values())
    for number, (subject, *rest) in enumerate(triples, 1):
        owner, new = things[subject], len(nodes) + 1
        if not rest and owner.triple is None:
            things[subject] = nodes[int(owner.id) - 1] = replace(owner, triple=number)
        elif not rest:
            nodes.append(replace(owner, id=new, triple=number))
        elif rest[0] == IS:
            node = caption.node(new, NodeType.ATTRIBUTE, rest[1], caption.attribute_place(rest[1], places[subject]))
            nodes.append(replace(node, of=owner.id, triple=number))
        else:
            place = caption.relationship_place(rest[0], places[subject], places[rest[1]])
            node = caption.node(new, NodeType.RELATIONSHIP, rest[0], place)
            nodes.append(replace(node, subject=owner.id, object=things[rest[1]].id, triple=number))
    return tuple(nodes)


def _words(label: str) -> list[str]:
    return _WORD.findall(folded(_MENTION.sub("", _MARK.sub("", label.strip()))))


@lru_cache(maxsize=2**15)
def _stems(word: str) -> frozenset[str]:
    """The forms by which a word is known. Two words are the same if they share one."""
    forms = {word, singular(word), base_form(word)}
    return frozenset(forms | {_SPELLINGS[form] for form in forms if form in _SPELLINGS})


def _gap(place: _Place, others: Iterable[_Place]) -> float:
    """How far a place is from the nearest of the others. Of two equally far, the one that comes before is nearer."""
    gaps = (max(other[0] - place[-1] - 0.5, place[0] - other[-1], 0) for other in others if other)
    return min(gaps, default=0)


class _Caption:
    """A caption's words, in which labels are looked up. A token such as "t-shirt" has two words."""

    def __init__(self, tokens: Sequence[str]) -> None:
        found = [(token, word) for token, text in enumerate(tokens, 1) for word in _WORD.findall(folded(text))]
        self._tokens, self._words = [token for token, _ in found], [word for _, word in found]
        self._is_linking = {token: bool(_LINKING.fullmatch(folded(text))) for token, text in enumerate(tokens, 1)}
        self._by_stem: dict[str, list[int]] = defaultdict(list)
        for index, word in enumerate(self._words):
            for stem in _stems(word):
                self._by_stem[stem].append(index)
        self._taken: set[int] = set()  # The objects' tokens.

    def node(self, number: int, kind: NodeType, label: str, place: _Place) -> Node:
        """The node over these tokens. Its head is the last of them, but "group" in "group of"."""
        heads = [token for token in place if kind == NodeType.RELATIONSHIP or not self._is_linking[token]] or place
        return Node(number, kind, label, place, heads[-1] if heads else NO_WORD)

    def object_places(self, names: Iterable[str]) -> dict[str, list[_Place]]:
        """Each object's mentions, with its own first. Longer names choose first, so "tree" is not in "tree trunk"."""
        options = {name: list(self._places(_words(name), is_noun=True)) for name in names}

        def turn(name: str) -> tuple[int, int, bool]:
            mention = _MENTION.search(name.strip())
            is_inflected = not set(self._words).issuperset(_words(name))
            return -max(map(len, options[name]), default=0), int(mention[1]) if mention else 0, is_inflected

        for name in sorted(options, key=turn):
            options[name] = sorted(options[name], key=lambda place: not self._taken.isdisjoint(place)) or [()]
            self._taken.update(options[name][0])
        return options

    def attribute_place(self, label: str, owner: Sequence[_Place]) -> _Place:
        """The attribute's words that lie nearest to a mention of its object."""
        return self._best(self._places(_words(label)), [owner[:1], owner], [])

    def relationship_place(self, label: str, subject: Sequence[_Place], target: Sequence[_Place]) -> _Place:
        """The relationship's words that lie nearest to its two objects. Of "park on", "on" may stand between them."""
        words = _words(label)
        places = list(self._places(words))
        if not places and len(words) == 2 and subject[0] and target[0]:
            places = [one for one in self._places(words[1:]) if subject[0][-1] < one[0] < target[0][0]]
        return self._best(places, [subject], target)

    def _best(self, places: Iterable[_Place], owners: list[Sequence[_Place]], target: Sequence[_Place]) -> _Place:
        def rank(place: _Place) -> tuple[object, ...]:
            gaps = [_gap(place, mentions) + 2 * _gap(place, target) for mentions in reversed(owners)]
            return self._taken.issuperset(place), -len(place), *gaps

        return min(places, key=rank, default=())

    def _indices(self, word: str) -> list[int]:
        """Where a word stands among the caption's, as it is spelt and then in its other forms."""
        found = {index for stem in _stems(word) for index in self._by_stem.get(stem, ())}
        return sorted(found, key=lambda index: (self._words[index] != word, index))

    def _places(self, words: Sequence[str], is_noun: bool = False) -> Iterator[_Place]:
        """The places that hold the most of a label's words, in any order and close together.

        Each has the label's main word, which is a noun's last and otherwise the first that is not a linking word.
        """
        if not words:
            return
        content = [word for word in words if not _LINKING.fullmatch(word)] or list(words)
        rest = list(words)
        rest.remove(main := content[-1 if is_noun else 0])
        groups = [self._around(index, rest, words.index(main)) for index in self._indices(main)]
        if not any(len(group) == len(words) for group in groups):
            groups = self._respaced("".join(words)) or groups
        if not groups and len(content) > 1 and not is_noun:  # "Stand next to" is in "a cat next to a dog".
            yield from self._places(words[words.index(main) + 1 :])
        ranked = sorted(groups, key=lambda group: (-len(group), max(group) - min(group)))
        for _, best in groupby(ranked, len):
            yield from (tuple(sorted({self._tokens[index] for index in group})) for group in best)
            return

    def _around(self, main: int, others: Sequence[str], before: int) -> list[int]:
        """The main word, and those of the others that stand near it. The first `before` of them should precede it."""
        group, reach = [main], len(others) + _MOST_BETWEEN
        nearby = sorted(
            range(max(main - reach, 0), min(main + reach + 1, len(self._words))), key=lambda i: abs(i - main)
        )
        for number, word in enumerate(others):
            same = [i for i in nearby if i not in group and not _stems(word).isdisjoint(_stems(self._words[i]))]
            in_order = [index for index in same if (index < main) == (number < before)]
            group += (in_order or ([] if _LINKING.fullmatch(word) else same))[:1]
        return group

    def _respaced(self, letters: str) -> list[list[int]]:
        """The places that spell a label with other spaces, as "skate board" and "skateboard" do each other."""
        pairs = enumerate(map(str.__add__, self._words, self._words[1:]))
        joined = [
            [index, index + 1] for index, both in pairs if both[:3] == letters[:3] and _stems(both) & _stems(letters)
        ]
        return [[index] for index in self._indices(letters)] or joined
