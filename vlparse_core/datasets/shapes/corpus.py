"""The corpus as a dataset folder, which holds its own photos."""

import random
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from vlparse_core.datasets.shapes.captions import write_captions
from vlparse_core.datasets.shapes.facts import facts
from vlparse_core.datasets.shapes.picture import Shape, arrange, draw
from vlparse_core.errors import VlparseError
from vlparse_core.progress import track
from vlparse_core.store.dataset import DATASET, Contents, Dataset, writing_dataset
from vlparse_core.structure import JointParse, Pair, Scene, SceneObject, SceneRelationship

NOTE = "Synthetic: drawn shapes with generated captions and exact gold. Its figures say nothing of real photos."
PHOTOS = "synthetic-photos"
_SPLITS = ("train", "train", "train", "dev", "test")  # Photos are dealt to these in turn.
FEWEST_PHOTOS, MOST_PHOTOS = len(_SPLITS), 10_000


def write_corpus(folder: Path, photos: int, seed: int) -> Contents:
    """Draw and write the corpus, and return its contents.

    A photo depends on the seed and its number alone, so a larger corpus begins with the smaller one.
    """
    if not FEWEST_PHOTOS <= photos <= MOST_PHOTOS:
        raise VlparseError(f"--photos is {photos:,}. Give a number from {FEWEST_PHOTOS} to {MOST_PHOTOS:,}.")
    DATASET.check_writable(folder)
    drawn = _drawn_photos(folder)
    gold: dict[str, list[JointParse]] = {split: [] for split in _SPLITS}
    scenes: dict[str, list[Scene]] = {split: [] for split in _SPLITS}
    pictures = {}
    for number in track(range(photos), "Writing captions"):
        rng, split, name = random.Random(f"{seed} {number}"), _SPLITS[number % len(_SPLITS)], f"shapes-{number:04}"
        shapes = pictures[f"{name}.png"] = arrange(rng)
        image = str(folder.resolve() / PHOTOS / f"{name}.png")
        gold[split] += write_captions(shapes, rng, name, image)
        scenes[split].append(_scene(shapes, image))
    pairs = {split: [Pair(one.id, tokens=one.tokens, image=one.image) for one in gold[split]] for split in gold}
    contents = Contents(pairs, gold, scenes=scenes, note=NOTE)

    with writing_dataset(folder, contents, drawn) as draft:  # The dataset and its photos are replaced in one step.
        (draft / PHOTOS).mkdir()
        for name, shapes in track(pictures.items(), "Drawing"):
            draw(shapes).save(draft / PHOTOS / name, optimize=True)
    return contents


def _drawn_photos(folder: Path) -> set[str]:
    """The photos of an earlier corpus in the folder, by their names in it. Any other dataset there is refused."""
    if not DATASET.holds(folder):
        return set()
    if (earlier := Dataset.open(folder)).note != NOTE:
        raise VlparseError(f"{folder} is a dataset of other photos, and would be lost. Choose another place.")
    return {f"{PHOTOS}/{PureWindowsPath(image).name}" for image in earlier.stored_photos()}


def _scene(shapes: Sequence[Shape], image: str) -> Scene:
    """The picture's scene graph. A shape's id is its colour, which no other in the picture has."""
    objects = (SceneObject(shape.colour, shape.kind, shape.box, (shape.size, shape.colour)) for shape in shapes)
    relationships = (SceneRelationship(one.colour, where.value, other.colour) for one, where, other in facts(shapes))
    return Scene(image, tuple(objects), tuple(relationships))
