"""Counts what is untidy in a run's linked views, and times their drawing: `python -m benchmarks.pictures RUN`."""

import re
import time
from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import typer
from jaxtyping import Float
from scipy.spatial import KDTree

from vlparse_core.analysis.open_run import OpenRun
from vlparse_core.render.linked_view import linked_view
from vlparse_core.render.photo_cache import read_reduced
from vlparse_core.render.view import View
from vlparse_core.store.run import Run
from vlparse_core.structure import Box, JointParse

Points = Float[np.ndarray, "point 2"]
_NEAR, _BUNDLE = 3, 16  # Two lines that stay so near for so long cannot be told apart.


class Line(NamedTuple):
    """The names of the two marks that a line joins, and points along it, about a pixel apart."""

    ends: set[str]
    points: Points

    def enters(self, box: Box) -> bool:
        return bool(((self.points > (box.x1 + 1, box.y1 + 1)) & (self.points < (box.x2 - 1, box.y2 - 1))).all(1).any())


def untidiness(svg: str) -> Counter[str]:
    """How often each fault occurs in a linked view of one sentence, and how many links and labels it has."""
    picture = ElementTree.fromstring(svg)
    links, edges = list(_lines(picture, "link")), list(_lines(picture, "edge"))
    of_words = [link for link in links if any(end.startswith("word") for end in link.ends)]
    of_boxes = [link for link in links if any(end.startswith("box") for end in link.ends)]
    found = Counter({"word links": len(of_words)})
    for one, other in combinations(of_words, 2):
        if not one.ends & other.ends:
            distances, _ = KDTree(one.points).query(other.points, distance_upper_bound=_NEAR)
            found["pairs of links that meet"] += int(distances.min() < 1)
            found["pairs of links in a bundle"] += int((distances < _NEAR).sum() > _BUNDLE)

    labels, outlines = [], []
    for mark in picture.iterfind(".//*[@data-name]"):
        name, shape = mark.attrib["data-name"], mark.find(".//{*}rect")
        if shape is not None and name.startswith("node"):
            box = _rectangle(shape)
            found["lines behind a node"] += sum(name not in one.ends and one.enters(box) for one in links + edges)
        elif shape is not None and name.startswith(("box", "gold")):
            labels += [_rectangle(shape)] * (mark.find("{*}text") is not None)
            outlines += [_outline(_rectangle(one)) for one in mark.iterfind("{*}rect[@class]")]
    found["labels"] = len(labels)
    found["labels on a box's edge"] = sum(any(one.enters(label) for one in outlines) for label in labels)
    found["labels under a link"] = sum(any(one.enters(label) for one in of_boxes) for label in labels)
    return found


def _rectangle(shape: Element) -> Box:
    x, y, width, height = (float(shape.attrib[key]) for key in ("x", "y", "width", "height"))
    return Box(x, y, x + width, y + height)


def _outline(box: Box) -> Line:
    x1, y1, x2, y2 = box
    return Line(set(), _points(f"M {x1},{y1} L {x2},{y1} L {x2},{y2} L {x1},{y2} L {x1},{y1}"))


def _lines(picture: Element, kind: str) -> Iterator[Line]:
    for group in picture.iterfind(f".//*[@class='line {kind}']"):
        paths = [path.attrib["d"] for path in group.iterfind("{*}path[@stroke]")]
        yield Line(set(group.attrib["data-ends"].split()), _points(paths[-1]))


def _points(path: str) -> Points:
    """Points along a path of lines and Bézier curves, by de Casteljau's algorithm."""
    pieces: list[Points] = []
    for command, numbers in re.findall(r"([MLQC]) ([^A-Z]+)", path):
        given = np.array([point.split(",") for point in numbers.split()], float)
        if command == "M":
            pieces.append(given)
            continue
        controls = np.concatenate([pieces[-1][-1:], given])[:, None]
        shares = np.linspace(0, 1, 2 + int(np.linalg.norm(np.diff(controls, axis=0), axis=2).sum()))[:, None]
        while len(controls) > 1:
            controls = (1 - shares) * controls[:-1] + shares * controls[1:]
        pieces.append(controls[0])
    return np.concatenate(pieces)


def main(run: Path, sentences: int = 300, gold: bool = False) -> None:
    """Print the counts over so many of the run's sentences, evenly spaced."""
    opened, found, seconds = OpenRun.of(Run.open(run)), Counter[str](), []
    numbers = np.unique(np.linspace(0, len(opened.stored) - 1, sentences).astype(int)).tolist()
    for one in opened.sentences(numbers, gold):
        if isinstance(one.parse, JointParse) and not one.parse.sentences:
            drawn = (one.parse, read_reduced(one.image) if one.image else None, View(gold=one.gold, candidates=3))
            found.update(untidiness(linked_view(*drawn)))
            start = time.process_time()
            linked_view(*drawn)  # Its JPEG is kept by now.
            seconds.append(time.process_time() - start)
    for name, count in found.items():
        print(f"{name:28}{count:6,}")
    print(f"{len(seconds)} pictures, each in {1000 * np.mean(seconds):.1f} ms of processor time")


if __name__ == "__main__":
    typer.run(main)
