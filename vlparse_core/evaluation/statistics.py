"""A split's statistics, as in Table 1 of Lou et al. (2022)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from vlparse_core.structure import JointParse, Pair, Scene


@dataclass(frozen=True)
class Instances:
    """The mean number of instances of each order, and of all three, `over` so many sentences or photos."""

    all: float
    zero: float
    first: float
    second: float
    over: int


@dataclass(frozen=True)
class Statistics:
    """The counts of one split.

    `trees` is a mean over sentences, taken from the layer `trees_from`, and `scene_graphs` one over photos.
    """

    photos: int
    sentences: int
    tokens: int
    gold: int
    silver: int
    trees: Instances | None
    trees_from: str | None
    scene_graphs: Instances | None


def split_statistics(
    pairs: Sequence[Pair], gold: Sequence[JointParse], silver: Sequence[JointParse], scenes: Sequence[Scene]
) -> Statistics:
    """Count a split. Instances in trees are the gold's or, where that has no nodes, the silver's, and never a mix."""
    layers = {"gold": gold, "silver": silver}
    layer = next((name for name, parses in layers.items() if any(parse.scene_graph for parse in parses)), None)
    # A bare tree says nothing of its instances, whereas an annotated sentence may truly have none.
    annotated = [parse for parse in layers.get(layer or "", ()) if parse.scene_graph or parse.alignments is not None]
    return Statistics(
        photos=len({pair.image for pair in pairs if pair.image} | {scene.image for scene in scenes}),
        sentences=len(pairs),
        tokens=sum(len(pair.tokens or ()) for pair in pairs),
        gold=len(gold),
        silver=len(silver),
        trees=_mean([_in_tree(one) for one in annotated]),
        trees_from=layer,
        scene_graphs=_mean([_in_scene(scene) for scene in scenes]),
    )


def statistics_table(splits: Mapping[str, Statistics]) -> list[dict[str, str]]:
    """The statistics as text, with a row for each figure and a column for each split, as in the paper."""
    columns = {split: _column(figures) for split, figures in splits.items()}
    labels = [label for label, _ in next(iter(columns.values()), [])]
    return [{"": label} | {split: own[row][1] for split, own in columns.items()} for row, label in enumerate(labels)]


def _column(figures: Statistics) -> list[tuple[str, str]]:
    def rows(title: str, instances: Instances | None, unit: str | None) -> list[tuple[str, str]]:
        labels = (title, "  zero order", "  first order", "  second order", "  mean over")
        if not instances:
            return [(label, "-") for label in labels]
        means = (instances.all, instances.zero, instances.first, instances.second)
        return list(zip(labels, [*(f"{mean:.1f}" for mean in means), f"{instances.over:,} {unit}"], strict=True))

    return [
        ("Photos", f"{figures.photos:,}"),
        ("Sentences", f"{figures.sentences:,}"),
        ("  with gold", f"{figures.gold:,}"),
        ("  with silver", f"{figures.silver:,}"),
        ("Tokens", f"{figures.tokens:,}"),
        *rows("Instances in a tree", figures.trees, figures.trees_from),
        *rows("Instances in a scene graph", figures.scene_graphs, "scenes"),
    ]


def _in_tree(parse: JointParse) -> tuple[int, int, int]:
    """The numbers of nodes, and of the pairs and triples that the tree connects."""
    return len(parse.scene_graph), len(parse.first_order), len(parse.second_order)


def _in_scene(scene: Scene) -> tuple[int, int, int]:
    """The numbers of nodes, pairs and triples in a photo's scene graph.

    An attribute makes a pair with its object. A relationship makes one with each of its two, and a triple.
    """
    attributes, relationships = sum(len(thing.attributes) for thing in scene.objects), len(scene.relationships)
    return len(scene.objects) + attributes + relationships, attributes + 2 * relationships, relationships


def _mean(counts: Sequence[tuple[int, int, int]]) -> Instances | None:
    if not counts:
        return None
    zero, first, second = map(fmean, zip(*counts, strict=True))
    return Instances(fmean(map(sum, counts)), zero, first, second, len(counts))
