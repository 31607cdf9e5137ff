"""One made-up corpus of any size, as each kind of input that a command takes. Each is made when it is first needed."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from filelock import FileLock

from benchmarks.generated_runs import CAPTIONS_A_PHOTO, DISTINCT, draw_photos, generate_run, predictions_with_gold
from vlparse_core.formats.jsonl import Record, to_record
from vlparse_core.store.dataset import Contents, write_dataset
from vlparse_core.store.drafts import writing_file
from vlparse_core.structure import JointParse, Pair


@dataclass(frozen=True)
class GeneratedFiles:
    """The inputs of one size.

    `work` keeps the files for the next call, and may be shared by several sizes and processes.
    """

    work: Path
    sentences: int

    def run(self) -> Path:
        return self._kept("run", lambda path: generate_run(path, self.sentences))

    def dataset(self) -> Path:
        return self._kept("dataset", self._write_dataset)

    def gold(self) -> Path:
        return self.dataset() / "gold" / "dev.jsonl"

    def parses(self) -> Path:
        """A shuffled `parses.jsonl`, with posteriors, 50 proposals and five candidates a word."""
        return self._kept("parses.jsonl", lambda path: self._write_lines(path, to_record))

    def spans(self) -> Path:
        """A grounder's shuffled lines, each with a phrase that is not in its caption, and so with a problem."""
        return self._kept("spans.jsonl", lambda path: self._write_lines(path, _as_spans))

    def trees(self) -> Path:
        """Shuffled trees alone, which make the smallest run, and so show growth the most."""
        return self._kept("trees.jsonl", lambda path: self._write_lines(path, _as_tree))

    def _kept(self, name: str, write: Callable[[Path], None]) -> Path:
        """The path of an input, which `write` makes if it is not there yet."""
        path = self.work.resolve() / f"{self.sentences}-{name}"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(f"{path.name}.lock")):
            if not path.exists():
                with FileLock(path.with_name("photos.lock")):
                    draw_photos(self._photos, -(-self.sentences // CAPTIONS_A_PHOTO))
                write(path)
        return path

    @cached_property
    def _photos(self) -> Path:
        return self.work.resolve() / ".photos"

    @cached_property
    def _distinct(self) -> list[tuple[JointParse, JointParse]]:
        return list(predictions_with_gold(min(self.sentences, DISTINCT), seed=0))

    def _named(self, numbers: Sequence[int]) -> Iterator[tuple[int, str, str]]:
        """Each sentence's place among the distinct ones, its id and its photo."""
        for number in numbers:
            photo, caption = divmod(number, CAPTIONS_A_PHOTO)
            yield number % DISTINCT, f"{photo}#{caption}", f"{self._photos}/{photo}.jpg"

    def _write_dataset(self, folder: Path) -> None:
        named = self._named(range(self.sentences))
        gold = [replace(self._distinct[place][1], id=name, image=image) for place, name, image in named]
        pairs = [Pair(parse.id, tokens=parse.tokens, image=parse.image) for parse in gold]
        write_dataset(folder, Contents({"dev": pairs}, {"dev": gold}))

    def _write_lines(self, path: Path, record_of: Callable[[JointParse], Record]) -> None:
        records = (record_of(parse) for parse, _ in self._distinct)
        rests = [json.dumps({key: value for key, value in one.items() if key != "id"})[1:] for one in records]
        with writing_file(path) as draft, draft.open("w", encoding="utf-8") as file:
            for place, name, image in self._named(random.Random(0).sample(range(self.sentences), self.sentences)):
                file.write(f"{json.dumps({'id': name, 'image': image})[:-1]}, {rests[place]}\n")


def _as_tree(parse: JointParse) -> Record:
    return {"tokens": parse.tokens, "tags": parse.tags, "heads": parse.heads}


def _as_spans(parse: JointParse) -> Record:
    spans: list[Record] = [
        {
            "token_range": [node.head, node.head],
            "boxes": [one.boxes[0] for one in parse.candidates_of(node.head)],
            "scores": [one.score for one in parse.candidates_of(node.head)],
        }
        for node in parse.scene_graph
        if node.box
    ]
    return {"tokens": parse.tokens, "spans": [*spans, {"phrase": "nothing", "boxes": []}]}
