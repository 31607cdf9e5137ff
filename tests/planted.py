"""The 300 built-in sentences of the corpus of shapes, predicted perfectly but for ten errors.

sentence  word         error
1         6 triangle   wrong box: the circle's, at IoU 0.20
2         12 sits      under “circle”, not “surrounded”: gold length 6, predicted 2, posterior 0.95
3         2 triangle   the root, not under “is”: reversed, gold length 8, posterior 0.6
3         10 is        under “triangle”, not the root: predicted length 8, posterior 0.6
4         2 small      wrong type
5         5 above      swapped arguments
6         2 square     no proposal
7         7 green      under “star”, not “circle”: gold length 1, predicted 3, posterior 0.8; and so on the star's box
10        14 sits      under “square”, not “placed”: gold length 8, predicted 2, posterior 0.995
"""

from dataclasses import replace
from functools import cache

from vlparse_core.store.predictions import synthetic_runs
from vlparse_core.store.run import Run
from vlparse_core.structure import Alignment, Box, NodeType

WRONG_HEADS = {(2, 12), (3, 2), (3, 10), (7, 7), (10, 14)}
CAUSES = {
    "wrong box": (1, 6),
    "wrong type": (4, 2),
    "swapped arguments": (5, 5),
    "no proposal": (6, 2),
    "wrong tree": (7, 7),
}
CORNER = Box(0, 0, 9, 9)


@cache
def gold():
    return Run.open(synthetic_runs()["sample:synthetic-shipped"]).gold()


@cache
def perfect():
    return [_perfect(one) for one in gold()]


@cache
def planted():
    parses = dict(enumerate(perfect(), 1))

    def attach(number, token, head, posterior):
        parse = parses[number]
        row = [0.0] * (len(parse.tokens) + 1)
        row[head], row[parse.heads[token - 1]] = posterior, 1 - posterior
        heads, rows = _with(parse.heads, token, head), _with(parse.head_posteriors, token, tuple(row))
        parses[number] = replace(parse, heads=heads, head_posteriors=rows)

    def align(number, token, score, node=None, **changes):
        parse = parses[number]
        alignments = _with(parse.alignments, token, replace(parse.alignment(token), score=score, **changes))
        graph = tuple(replace(one, **node or {}) if one.head == token else one for one in parse.scene_graph)
        parses[number] = replace(parse, alignments=alignments, scene_graph=graph)

    def boxes(number, token):
        return parses[number].alignment(token).boxes

    attach(2, 12, 10, 0.95)
    third = parses[3]
    rows = _with(third.head_posteriors, 2, (0.6, *[0.0] * 9, 0.4, 0.0, 0.0))
    rows = _with(rows, 10, (0.4, 0.0, 0.6, *[0.0] * 10))
    parses[3] = replace(third, heads=_with(_with(third.heads, 2, 0), 10, 2), head_posteriors=rows)
    attach(7, 7, 4, 0.8)
    attach(10, 14, 12, 0.995)
    align(1, 6, 0.7, {"box": boxes(1, 3)[0]}, boxes=boxes(1, 3))
    align(4, 2, 0.5, type=NodeType.OBJECT)
    align(5, 5, 0.3, boxes=boxes(5, 5)[::-1])
    parses[6] = replace(parses[6], proposals=(CORNER,))
    align(6, 2, 0.1, {"box": CORNER}, boxes=(CORNER,))
    align(7, 7, 0.1, {"of": 4}, boxes=boxes(7, 4))
    return list(parses.values())


def places(items):
    """Each item's sentence and token, counted from 1."""
    return set(zip((items["sentence"] + 1).tolist(), items["token"].tolist(), strict=True))


def _perfect(parse):
    alignments = tuple(replace(one, score=0.9) if one else Alignment() for one in parse.alignments)
    columns = range(len(parse.tokens) + 1)
    return replace(
        parse,
        head_posteriors=tuple(tuple(float(column == head) for column in columns) for head in parse.heads),
        alignments=alignments,
        proposals=tuple(dict.fromkeys(box for one in alignments for box in one.boxes)),
        candidates=tuple(
            (one, replace(one, boxes=(CORNER,) * len(one.boxes), score=0.05)) * bool(one.boxes) for one in alignments
        ),
        boxed_phrases=None,
    )


def _with(values, token, value):
    return (*values[: token - 1], value, *values[token:])
