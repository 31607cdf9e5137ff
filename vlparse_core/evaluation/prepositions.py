"""The gold's prepositional phrases: which word attaches each, and whether to a noun or to a verb.

In ClearNLP's and Stanford's conventions the preposition heads its phrase. In Universal Dependencies the noun does, and
the preposition's relation is `case`. Either way, that word is the phrase's top, and its gold head is the phrase's host.
"""

from dataclasses import dataclass

import numpy as np

from vlparse_core.evaluation.batches import FlatParses
from vlparse_core.evaluation.ragged import NONE, Indices, Mask, at, first_of, mask_of, passing
from vlparse_core.structure.alignment import ANY_PREPOSITION_TAGS, ANY_VERB_TAGS
from vlparse_core.structure.sentence import NOUN_TAGS

HOSTS = ("noun", "verb", "other")
_NOUN, _VERB, _OTHER = range(len(HOSTS))
_NOMINAL_TAGS = NOUN_TAGS | {"PRP", "NOUN", "PROPN", "PRON"}


@dataclass(frozen=True)
class PrepositionalPhrases:
    """The gold's prepositional phrases, as arrays over a batch's tokens in which each phrase stands at its top word.

    `host` is an index into `HOSTS`, and NONE at any other token. `follows_object` marks the hard case: a preposition
    other than "of" stands straight after a verb's direct object, and the host is that object or that verb.
    """

    host: Indices
    follows_object: Mask

    @classmethod
    def of(cls, gold: FlatParses) -> "PrepositionalPhrases":
        size, has_parent = len(gold.layout), gold.parents != NONE
        is_preposition, is_case = passing(gold.tags, ANY_PREPOSITION_TAGS.__contains__), _has_relation(gold, "case")
        markers = np.flatnonzero(is_preposition & is_case & has_parent)
        preposition = first_of(gold.parents[markers], markers, size)
        # A conjunct or a predicate takes a preposition too, but its head is not what the preposition speaks of.
        modifies = np.where(preposition == NONE, ~_has_relation(gold, "conj"), _has_relation(gold, "nmod", "obl"))
        heading = np.flatnonzero(is_preposition & ~is_case & mask_of(gold.parents[has_parent], size))
        preposition[heading] = heading

        is_noun, is_verb = (passing(gold.tags, tags.__contains__) for tags in (_NOMINAL_TAGS, ANY_VERB_TAGS))
        is_under_noun, is_under_verb = (at(own, gold.parents, False) for own in (is_noun, is_verb))
        is_top = (preposition != NONE) & (gold.heads != NONE)
        host = np.select([~is_top, modifies & is_under_noun, modifies & is_under_verb], [NONE, _NOUN, _VERB], _OTHER)

        tops = np.flatnonzero((host == _NOUN) | (host == _VERB))
        tops = tops[~passing(gold.tokens.take(preposition[tops]), lambda word: word.lower() == "of")]
        is_object = is_noun & is_under_verb & _has_relation(gold, "dobj", "obj")
        return cls(host, mask_of(tops[_follow_objects(gold, preposition[tops], gold.parents[tops], is_object)], size))


def _has_relation(gold: FlatParses, *names: str) -> Mask:
    """Whether each token's relation is one of these, or a subtype such as `obl:agent`."""
    return passing(gold.by_token("relations"), lambda relation: relation.lower().partition(":")[0] in names)


def _follow_objects(gold: FlatParses, prepositions: Indices, hosts: Indices, is_object: Mask) -> Mask:
    """Whether the word before each preposition lies in the phrase of an object that is the host or hangs from it."""
    found = np.zeros(len(prepositions), bool)
    climbing = np.flatnonzero((gold.layout.token[prepositions] > 1) & gold.is_word[prepositions - 1])
    words = prepositions[climbing] - 1
    for _ in range(gold.layout.counts.max(initial=0)):  # Bounded, so that a cycle ends too.
        if not len(climbing):
            break
        parents = gold.parents[words]
        found[climbing] |= is_object[words] & ((words == hosts[climbing]) | (parents == hosts[climbing]))
        goes_on = (parents != NONE) & (parents < prepositions[climbing])
        climbing, words = climbing[goes_on], parents[goes_on]
    return found
