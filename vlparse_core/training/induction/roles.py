"""Which word classes are objects, attributes and relationships.

The classes fall into three groups that best explain their order, of which the objects are to have much content and
seldom be neighbours. Of the other two, the relationships more often stand between objects. Content then tells
attributes from function words, and predicates from links. No step prefers left to right.

References:
    Dik (1997), for the principle that a relator stands between the two things that it relates.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Bool, Float, Int

from vlparse_core.syntax.word_classes import Role, WordClasses
from vlparse_core.training.induction.clustering import log_likelihood

_OBJECTS, _GROUPS, _STARTS = 0, 3, 30
# All of these were chosen on dev. In nats: what two objects lose for being neighbours, and what an object word gains
# for each standard deviation of its class's content.
_NEIGHBOURS_COST, _CONTENT_GAIN = 2.0, 0.8
_ATTRIBUTE, _PREDICATE = 0.7, 1.0  # The share of its group's mean content from which a class has such a role.
_OMISSIBLE = 0.45


def roles(classes: WordClasses, captions: Sequence[Sequence[str]], content: Mapping[str, float]) -> tuple[Role, ...]:
    """Each class's role, given the content of words."""
    count = len(classes.members)
    text = np.array([count, *(one for caption in captions for one in (*classes.classify(caption), count))])
    of_word = text[text != count]
    scores = _means(np.array([content.get(word, np.nan) for caption in captions for word in caption]), of_word, count)
    standard = (scores - scores[of_word].mean()) / max(scores[of_word].std(), 1e-9)
    group = _groups(np.array(classes.pairs, float), standard)
    between = _means(_is_between(text, np.append(group == _OBJECTS, False)), group[of_word], _GROUPS)
    is_relationship = group == 1 + between[1:].argmax()
    scores -= scores.min()
    typical = _means(scores[of_word], group[of_word], _GROUPS)[group]
    conditions = {
        Role.OBJECT: group == _OBJECTS,
        Role.ATTRIBUTE: ~is_relationship & (scores >= _ATTRIBUTE * typical),
        Role.FUNCTION: ~is_relationship,
        Role.PARTICLE: _omissibility(text, count) > _OMISSIBLE,
        Role.PREDICATE: scores >= _PREDICATE * typical,
    }
    return tuple(next((role for role, holds in conditions.items() if holds[one]), Role.LINK) for one in range(count))


def _groups(
    pairs: Float[np.ndarray, "before after"], content: Float[np.ndarray, "classes"]
) -> Int[np.ndarray, "classes"]:
    """Each class's group, by hill climbing from random starts."""
    count, generator = len(content), np.random.default_rng(0)
    bonus = _CONTENT_GAIN * content * pairs.sum(1)[:count]

    def value(groups: Int[np.ndarray, "choice classes"]) -> Float[np.ndarray, "choice"]:
        member = np.eye(_GROUPS + 1)[np.pad(groups, ((0, 0), (0, 1)), constant_values=_GROUPS)]
        grouped = member.mT @ pairs @ member
        return (
            log_likelihood(grouped) - _NEIGHBOURS_COST * grouped[:, _OBJECTS, _OBJECTS] + (groups == _OBJECTS) @ bonus
        )

    is_moved, onto = np.eye(count, dtype=bool).repeat(_GROUPS, 0), np.tile(np.arange(_GROUPS), count)[:, None]
    found = generator.integers(_GROUPS, size=(_STARTS, count))
    for groups in found:
        while True:
            choices = np.vstack([groups, np.where(is_moved, onto, groups)])
            if not (best := value(choices).round(3).argmax()):
                break
            groups[:] = choices[best]
    return found[value(found).argmax()]


def _means(values: np.ndarray, labels: np.ndarray, count: int) -> Float[np.ndarray, "label"]:
    """The mean of the values that are known under each label, and 0 where none is."""
    known = ~np.isnan(values)
    return np.bincount(labels[known], values[known], count) / np.bincount(labels[known], minlength=count).clip(1)


def _is_between(text: np.ndarray, is_object: Bool[np.ndarray, "class_or_edge"]) -> Float[np.ndarray, "word"]:
    """1 for each word whose caption has an object on either side of it, and else 0."""
    is_edge, seen = text == len(is_object) - 1, is_object[text].cumsum()
    at_edges, caption = seen[is_edge], is_edge.cumsum()[~is_edge]
    return ((seen[~is_edge] > at_edges[caption - 1]) & (seen[~is_edge] < at_edges[caption])).astype(float)


def _omissibility(text: np.ndarray, count: int) -> Float[np.ndarray, "classes"]:
    """How well each class can be left out, from 0 to 1: how far its neighbours are those that meet without it.

    References:
        Mareček and Žabokrtský (2012), for reducibility.
    """
    triples, pairs = np.zeros((count + 1,) * 3), np.zeros((count + 1,) * 2)
    np.add.at(triples, (text[:-2], text[1:-1], text[2:]), 1)
    np.add.at(pairs, (text[:-1], text[1:]), 1)
    shared = np.zeros(count + 1)
    for three, two in ((triples, pairs), (triples.T, pairs.T)):
        without = two / two.sum(1, keepdims=True).clip(1)
        shared += np.minimum(three, three.sum(2, keepdims=True) * without[:, None]).sum((0, 2))
    return (shared / (2 * triples.sum((0, 2)).clip(1)))[:count]
