"""The aligner's first choice against expected links: `python benchmarks/gqa.py GQA_FOLDER LINKS [SPACY_MODEL]`."""

import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from vlparse_core.annotation.aligner import align
from vlparse_core.annotation.word_vectors import WordVectors
from vlparse_core.formats.gqa import read_gqa_scenes
from vlparse_core.formats.text import numbered_lines
from vlparse_core.graphs.reader import rewrite
from vlparse_core.structure import NodeType, Scene
from vlparse_core.syntax.spacy_trees import spacy_trees

_LINK = re.compile(r"\[(.*)\]")


def expected(link: str, scene: Scene) -> tuple[NodeType, tuple[object, ...]]:
    """The node type and boxes that a link names: `ID` an object, `@ID` its attribute, and `ID>ID` a relationship."""
    kind = NodeType.ATTRIBUTE if "@" in link else NodeType.RELATIONSHIP if ">" in link else NodeType.OBJECT
    boxes = {thing.id: thing.box for thing in scene.objects}
    return kind, tuple(boxes[name] for name in link.lstrip("@").split(">"))


def labels_alone(scene: Scene) -> Scene:
    """The scene without its attributes and relationships."""
    return replace(scene, objects=tuple(replace(thing, attributes=()) for thing in scene.objects), relationships=())


def read_gqa(path: Path) -> dict[str, Scene]:
    """Each photo's scene by its id. Any fault in the file is an error."""
    problems: list[str] = []
    raw = read_gqa_scenes(path, problems)
    if faults := problems + [problem for one in raw.values() for problem in one.problems]:
        raise ValueError(faults[0])
    return {photo: one.scene for photo, one in raw.items()}


def main(folder: str, links: str, model: str = "en_core_web_sm") -> None:
    scenes = {name: scene for path in Path(folder).glob("*sceneGraphs.json") for name, scene in read_gqa(path).items()}
    lines = [line.split() for _, line in numbered_lines(Path(links)) if line[0] != "#"]
    trees = list(spacy_trees(model, ([_LINK.sub("", word) for word in words] for _, *words in lines)))
    similarity = WordVectors().similarity
    for name, shown in (("whole", lambda scene: scene), ("labels-alone", labels_alone)):
        right, count = Counter[str](), Counter[str]()
        for (photo, *words), tree in zip(lines, trees, strict=True):
            parse = align(rewrite(tree), shown(scenes[photo]), similarity)
            for word, ranked in zip(words, parse.candidates or (), strict=True):
                if link := _LINK.search(word):
                    kind, boxes = expected(link[1], scenes[photo])
                    count[kind] += 1
                    if ranked and (ranked[0].type, ranked[0].boxes) == (kind, boxes):
                        right[kind] += 1
                    elif name == "whole":
                        labels = {thing.box: thing.label for thing in scenes[photo].objects}
                        taken = " > ".join(labels[box] for box in ranked[0].boxes) if ranked else "nothing"
                        print(f"missed {photo} {word}, took {taken}", file=sys.stderr)
        print(name, f"{right.total()}/{count.total()}", *(f"{kind} {right[kind]}/{count[kind]}" for kind in NodeType))


if __name__ == "__main__":
    main(*sys.argv[1:])
