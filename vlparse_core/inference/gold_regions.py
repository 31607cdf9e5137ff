"""The paper's †: a photo's gold boxes, or its whole gold scene graph, in place of the detector's proposals."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.join import match_to_gold
from vlparse_core.inference.source import Source
from vlparse_core.structure import Box, Failure, JointParse, NodeType, Pair, Scene
from vlparse_core.structure.box import union


@dataclass
class _Graph:
    boxes: set[Box] = field(default_factory=set)
    relationships: set[tuple[Box, Box]] = field(default_factory=set)


def with_gold_regions(source: Source, relationships: bool, scenes: Sequence[Scene] = ()) -> Source:
    """The source with each photo's boxes given, from its scene and all its captions' gold, where it has any."""
    graphs: dict[str | None, _Graph] = defaultdict(_Graph)
    for scene in scenes:
        boxes = {thing.id: thing.box for thing in scene.objects}
        graphs[scene.image].boxes |= set(boxes.values())
        graphs[scene.image].relationships |= {(boxes[one.subject], boxes[one.object]) for one in scene.relationships}
    golds = list(source.gold or ())
    for gold, pair in zip(golds, match_to_gold(golds, list(source.pairs)) if golds else [], strict=True):
        if isinstance(gold, JointParse) and isinstance(pair, Pair) and pair.image:
            for truth in (one for one in gold.alignments or () if one and one.type and one.boxes):
                is_pair = truth.type == NodeType.RELATIONSHIP
                graphs[pair.image].boxes |= set(truth.boxes) if is_pair else {union(truth.boxes)}
                graphs[pair.image].relationships |= {(truth.boxes[0], truth.boxes[1])} if is_pair else set()
    if not graphs:
        raise VlparseError("The gold has no boxes for these photos. Leave out --gold-boxes and --gold-scenes.")

    def given(pair: Pair | Failure) -> Pair | Failure:
        if not isinstance(pair, Pair) or pair.image not in graphs:
            return pair
        # Sorted by place, as the order of mention would give the answer away.
        boxes = sorted(box for box in graphs[pair.image].boxes if box.is_proper)
        stated = [pair for pair in sorted(graphs[pair.image].relationships) if all(box.is_proper for box in pair)]
        indices = tuple((boxes.index(subject), boxes.index(target)) for subject, target in stated)
        return replace(pair, boxes=tuple(boxes), relationships=indices if relationships and boxes else None)

    pairs = list(map(given, source.pairs))
    by_photo = {
        str(one.image): one.boxes for one in pairs if isinstance(one, Pair) and one.image in graphs and one.boxes
    }
    note = f"Given the gold {'scene graphs' if relationships else 'boxes'}. {source.note}".strip()
    return replace(source, pairs=pairs, note=note, gold_boxes=by_photo)
