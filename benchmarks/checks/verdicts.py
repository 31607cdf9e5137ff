"""What counts as right in each check. A caption that could not be parsed is always wrong."""

from collections.abc import Callable, Sequence

import numpy as np

from benchmarks.checks.figures import Figure, area_under_curve, resampled, share_right
from vlparse_core.evaluation.alignments import IOU_THRESHOLD
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.metrics import INSTANCES, SUPPORT
from vlparse_core.evaluation.ragged import Indices
from vlparse_core.evaluation.scorecard import scorecard_of
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.evaluation.support import support_calibration
from vlparse_core.formats.parse_table import ListedParses
from vlparse_core.structure import Box, Failure, JointParse, Node, NodeType

Parse = JointParse | Failure


def objects_named(parse: Parse, name: str) -> list[Node]:
    """The objects that hold a name's last word, such as "bear" of "teddy bear"."""
    if isinstance(parse, Failure):
        return []
    tokens = {token for token, word in enumerate(parse.tokens, 1) if word.lower() == name.lower().split()[-1]}
    return [node for node in parse.scene_graph if node.type == NodeType.OBJECT and tokens & set(node.tokens)]


def has_right_owner(parse: Parse, thing: str, owner: str, other: str) -> bool:
    """Whether the thing is the object of a relationship whose subject is its owner, and of none with the other."""
    if isinstance(parse, Failure):
        return False
    things, owners, others = ({node.id for node in objects_named(parse, name)} for name in (thing, owner, other))
    subjects = {node.subject for node in parse.scene_graph if node.object in things and not node.negated}
    return bool(subjects & owners) and not subjects & others


def has_right_reading(parse: Parse, gold: JointParse) -> bool:
    """Whether the last shape of an ambiguous caption is related to the same one of the first two as in the gold."""
    first, second, last = (node for node in gold.scene_graph if node.type == NodeType.OBJECT)
    is_first = any(node.arguments == (first.id, last.id) for node in gold.scene_graph)
    owner, other = (first, second) if is_first else (second, first)
    return has_right_owner(parse, last.label, owner.label, other.label)


def has_right_box(parse: Parse, thing: str, box: Box) -> bool:
    """Whether the thing's box overlaps this one by the IoU threshold."""
    return any(node.box and node.box.iou(box) >= IOU_THRESHOLD for node in objects_named(parse, thing)[:1])


def scores_higher(true: Parse, false: Parse) -> bool:
    """Whether both captions have a score, and the true one's is strictly higher."""
    higher, lower = score_of(true), score_of(false)
    return higher is not None and lower is not None and higher > lower


def score_of(parse: Parse) -> float | None:
    return parse.score if isinstance(parse, JointParse) else None


def presence_gold(name: str, image: str, text: str, is_present: bool) -> JointParse:
    """The gold of a phrase such as "a teddy bear": no tree, and one object whose support is 1 or 0."""
    tokens = tuple(text.split())
    thing = Node(len(tokens), NodeType.OBJECT, tokens[-1], (len(tokens),), len(tokens), support=float(is_present))
    return JointParse(id=name, image=image, tokens=tokens, heads=(None,) * len(tokens), scene_graph=(thing,))


def presence_figures(gold: Sequence[JointParse], parses: Sequence[Parse]) -> dict[str, Figure]:
    """The figures of the objects' support. One that has none is wrong for the accuracy, and left out of the rest."""
    scoring = _scoring(gold, parses)
    known = scoring.supports.where(scoring.supports.known("support"))
    photos = [str(number) for number in scoring.photos.numbers[known["sentence"]]]

    def error(rows: Indices) -> float | None:
        calibration = support_calibration(known.take(rows))
        return calibration.error if calibration else None

    return {
        "Accuracy at a support of 0.5": Figure.of(scorecard_of(scoring).rates.get(SUPPORT)),
        "AUC": resampled(photos, lambda rows: area_under_curve(known["support"][rows], known["is_shown"][rows])),
        "Calibration error": resampled(photos, error),
    }


def instances_f1(gold: Sequence[JointParse], parses: Sequence[Parse]) -> Figure:
    """The F1 of `evaluate`, whose items are the gold's boxes and the predicted ones together."""
    return Figure.of(scorecard_of(_scoring(gold, parses)).rates.get(INSTANCES))


def grounding_figures(gold: Sequence[JointParse], parses: Sequence[Parse]) -> dict[str, Figure]:
    """The accuracy of each type's alignments, and the share of the gold's boxed objects that count as shown."""
    rates = scorecard_of(_scoring(gold, parses)).rates
    shown = [
        (str(truth.image), not node.is_unsupported)
        for truth, parse in zip(gold, parses, strict=True)
        if isinstance(parse, JointParse)
        for node in parse.scene_graph
        if node.type == NodeType.OBJECT and node.support is not None and truth.alignment(node.head).boxes
    ]
    supported = share_right([photo for photo, _ in shown], [one for _, one in shown]) if shown else Figure()
    return {kind.value: Figure.of(rates.get(kind.value)) for kind in NodeType} | {"objects supported": supported}


def rank_of_photo(
    own: int, cosines: Sequence[float], score: Callable[[int], float], ceiling: Callable[[int], float], worst: int
) -> int:
    """The rank of a caption's own photo by `score`, from 1, or `worst` + 1 if it lies past that. Ties count against it.

    A score needs a parse, and its `ceiling` only the cosine, with which it rises. So the photos are tried from the
    highest cosine down, until one's ceiling is out of reach. Should any score pass its ceiling, all are tried.
    """
    to_beat, rank = score(own), 1
    is_bounded = to_beat <= ceiling(own)
    for photo in np.argsort(cosines)[::-1].tolist():
        if rank > worst or (is_bounded and ceiling(photo) < to_beat):
            break
        if photo != own:
            rank += (found := score(photo)) >= to_beat
            is_bounded &= found <= ceiling(photo)
    return rank


def _scoring(gold: Sequence[JointParse], parses: Sequence[Parse]) -> Scoring:
    return Scoring.of(Pairing.of(ListedParses(gold), ListedParses(parses)))
