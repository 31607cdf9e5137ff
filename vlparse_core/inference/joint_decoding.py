"""Boxes for all of a caption's objects together, by sum-product over its scene graph."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float


class Link(NamedTuple):
    """A relationship's log score for each pair of its two objects' boxes."""

    subject: int
    object: int
    scores: Float[np.ndarray, "subject object"]


def box_marginals(
    scores: Mapping[int, Float[np.ndarray, "box"]], links: Sequence[Link]
) -> dict[int, Float[np.ndarray, "box"]]:
    """Each object's distribution over the boxes. It is exact, since a graph read off a tree is nearly always a forest.

    Links between the same two objects add up, and one that would close a cycle with those before it is left out.
    Takes O(objects · boxes²) time.
    """
    order, tables = _rooted(scores, links)
    parents = {node: (parent, _relative(table)) for node, (parent, table) in tables.items()}
    marginals = {node: _normalised(_relative(own)) for node, own in scores.items()}
    upwards = {}
    for node in reversed(order):
        if node in parents:
            parent, weights = parents[node]
            upwards[node] = weights @ marginals[node]
            marginals[parent] = _normalised(marginals[parent] * upwards[node])
    for node in order:
        if node in parents:
            parent, weights = parents[node]
            marginals[node] = _normalised(marginals[node] * ((marginals[parent] / upwards[node]) @ weights))
    return marginals


def log_partition(scores: Mapping[int, Float[np.ndarray, "box"]], links: Sequence[Link]) -> float:
    """The log of the total weight of all choices of boxes, over the same links as `box_marginals` keeps."""
    order, parents = _rooted(scores, links)
    totals, total = {node: own.astype(np.float64) for node, own in scores.items()}, 0.0
    for node in reversed(order):
        weights = np.exp(totals[node] - (most := totals[node].max()))
        if node in parents:
            parent, table = parents[node]
            totals[parent] += np.log(np.exp(table) @ weights) + most
        else:
            total += np.log(weights.sum()) + most
    return float(total)


def _rooted(objects: Iterable[int], links: Sequence[Link]) -> tuple[list[int], dict[int, tuple[int, np.ndarray]]]:
    """The objects with parents before children, and each child's parent with their link's scores as [parent, child]."""
    neighbours = _forest(links)
    order: list[int] = []
    parents: dict[int, tuple[int, np.ndarray]] = {}
    for root in objects:
        waiting = [] if root in parents else [root]
        while waiting:
            order.append(node := waiting.pop())
            for far, table in neighbours[node].items():
                if far != root and far not in parents:
                    parents[far] = node, table
                    waiting.append(far)
    return order, parents


def _forest(links: Sequence[Link]) -> dict[int, dict[int, np.ndarray]]:
    """Each object's neighbours with their scores as [object, neighbour], by the links that close no cycle."""
    neighbours: dict[int, dict[int, np.ndarray]] = defaultdict(dict)
    trees: dict[int, set[int]] = {}
    for one, other, scores in links:
        small, large = sorted((trees.setdefault(end, {end}) for end in (one, other)), key=len)
        if other in neighbours[one]:
            scores = scores + neighbours[one][other]
        elif small is large:
            continue
        else:
            large |= small
            trees |= dict.fromkeys(small, large)
        neighbours[one][other], neighbours[other][one] = scores, scores.T
    return neighbours


def _relative(scores: np.ndarray) -> np.ndarray:
    """The scores as weights up to 1 that are never 0, so that a message can be divided out again."""
    return np.exp(np.maximum(scores - scores.max(), -60)).astype(np.float64)


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()
