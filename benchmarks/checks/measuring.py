"""Runs a parser on each check's data. Features are kept and parses are not, so a figure is never out of date."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.checks import verdicts
from benchmarks.checks.figures import Figure, Versus, share_right, versus
from benchmarks.checks.verdicts import Parse
from vlparse_core import Parser
from vlparse_core.analysis.experiments.experiment import with_shuffled_photos
from vlparse_core.datasets.flickr import import_flickr
from vlparse_core.datasets.shapes.corpus import write_corpus
from vlparse_core.formats.text import read_text
from vlparse_core.inference.batch import parse_source
from vlparse_core.inference.source import Source
from vlparse_core.progress import track
from vlparse_core.store.dataset import DATASET, Dataset, write_dataset
from vlparse_core.store.run import write_run
from vlparse_core.structure import Box, Pair

SHAPES = 200  # Pictures, of which a fifth are the test split.
GALLERY, RANKS = 100, (1, 5)  # The photos among which a caption's own is sought, and the ranks of recall.
_PRESENCE_NOTE = "Things that are in the photo, and likely ones that are not. The gold's support is from COCO's boxes."


@dataclass(frozen=True)
class Checks:
    """Measures one parser. `data` holds the corpora, and `work` all that is made from them.

    `split` is that of Flickr and of the shapes. Each check takes only its first `photos` photos, if that is given.
    `features` is a feature cache to use in place of those in `work`.
    """

    parser: Parser
    data: Path
    work: Path
    split: str = "test"
    photos: int | None = None
    features: Path | None = None

    def attachments(self) -> dict[str, Figure]:
        """How often a garment has the right owner, and no other."""
        lines = self.lines("attachments")
        pairs = pairs_of(lines)

        def right(given: Sequence[Pair]) -> Figure:
            parsed = zip(self.parses(given), lines, strict=True)
            owned = [verdicts.has_right_owner(p, one["thing"], one["belongs_to"], one["not_to"]) for p, one in parsed]
            return share_right(_photos(pairs), owned)

        return {"With photos": right(pairs), "With no photo": right(_without_photos(pairs))}

    def shapes(self) -> dict[str, Figure]:
        """How often an ambiguous caption of shapes gets the reading that is true of its picture."""
        corpus = write_corpus(self.work / "ambiguous-shapes", SHAPES, seed=0, ambiguous=True)
        kept = self._first(_photos(corpus.pairs[self.split]))
        gold = [one for one in corpus.gold[self.split] if one.image in kept]
        pairs = [Pair(one.id, tokens=one.tokens, image=one.image) for one in gold]

        def right(given: Iterable[Any]) -> Figure:
            return share_right(_photos(pairs), list(map(verdicts.has_right_reading, self.parses(given), gold)))

        return {
            "With true photos": right(pairs),
            "With shuffled photos": right(with_shuffled_photos(Source(pairs, None, None), seed=0).pairs),
            "With no photo": right(_without_photos(pairs)),
        }

    def presence(self, is_kept: bool = True) -> dict[str, Figure]:
        """How well support tells the things of a photo from absent ones. A run that `is_kept` is `runs/presence`."""
        lines = self.lines("presence")
        gold = [verdicts.presence_gold(one["id"], one["image"], one["text"], one["present"]) for one in lines]
        source = self._source(Pair(one.id, tokens=one.tokens, image=one.image) for one in gold)
        parses = list(parse_source(self.parser, source, score=False))
        about = {"checkpoint": self.parser.checkpoint, "note": _PRESENCE_NOTE, "prediction": source.record}
        if is_kept:
            write_run(self.work / "runs" / "presence", parses, gold, **about)
        return verdicts.presence_figures(gold, parses)

    def contrasts(self) -> dict[str, Versus]:
        """How often a true caption beats its false near copy: in all, and for each kind of change."""
        lines = self.lines("contrasts")
        pairs = list({Pair(text=one[side], image=one["image"]): None for one in lines for side in ("true", "false")})
        parses = dict(zip(pairs, self.parses(pairs, score=True), strict=True))
        cosines = self.cosines(pairs)
        has_scores = any(verdicts.score_of(parse) is not None for parse in parses.values())

        def right(own: Sequence[dict[str, Any]]) -> Versus:
            both = [[Pair(text=one[side], image=one["image"]) for side in ("true", "false")] for one in own]
            by_score = [verdicts.scores_higher(parses[true], parses[false]) for true, false in both]
            by_cosine = [cosines[true] > cosines[false] for true, false in both]
            return versus([one["image"] for one in own], by_score if has_scores else None, by_cosine)

        kinds = sorted({one["kind"] for one in lines})
        return {"All": right(lines)} | {kind: right([one for one in lines if one["kind"] == kind]) for kind in kinds}

    def sides(self) -> dict[str, Figure]:
        """How often "the left dog" or the like gets its box."""
        pairs = pairs_of(lines := self.lines("sides"))
        parsed = zip(self.parses(pairs), lines, strict=True)
        found = [verdicts.has_right_box(parse, one["thing"], Box(*one["box"])) for parse, one in parsed]
        return {"The right box, at an IoU of 0.5": share_right(_photos(pairs), found)}

    def instances(self) -> dict[str, Figure]:
        """How well a plural's instances match the boxes of Flickr's phrases that have several."""
        pairs = {pair.id: pair for pair in self._flickr.pairs(self.split, self.photos)}
        gold = [
            one
            for one in self._flickr.gold(self.split)
            if one.id in pairs and any(len(phrase.boxes) > 1 for phrase in one.boxed_phrases or ())
        ]
        parses = self.parses([pairs[one.id] for one in gold], features=self._flickr.features)
        return {"F1 of `instances`, over gold and predicted boxes": verdicts.instances_f1(gold, parses)}

    def retrieval(self) -> dict[str, Versus]:
        """How often the first caption of a Flickr photo finds that photo among the others."""
        firsts: dict[str | None, Pair] = {}
        for pair in self._flickr.pairs(self.split, min(self.photos or GALLERY, GALLERY)):
            firsts.setdefault(pair.image, pair)
        photos = _photos(pairs := list(firsts.values()))
        parses = self.parses(pairs, score=True, features=self._flickr.features)
        cosines = self.parser.cosines.of(photos, [pair.text or " ".join(pair.tokens or ()) for pair in pairs]).T
        by_cosine = [int((row >= row[own]).sum()) for own, row in enumerate(cosines)]
        scored = pairs if any(verdicts.score_of(parse) is not None for parse in parses) else []
        by_score = [self._rank(pair, own, photos) for own, pair in enumerate(track(scored, "Ranking photos"))]
        return {
            f"Recall at {k}": versus(photos, [n <= k for n in by_score] or None, [n <= k for n in by_cosine])
            for k in RANKS
        }

    def grounding(self, photos: int) -> dict[str, Figure]:
        """The alignments of each type on Flickr's first photos, and how many of the gold's objects are supported."""
        pairs = {pair.id: pair for pair in self._flickr.pairs(self.split, min(self.photos or photos, photos))}
        gold = [one for one in self._flickr.gold(self.split) if one.id in pairs]
        parses = self.parses([pairs[one.id] for one in gold], features=self._flickr.features)
        return verdicts.grounding_figures(gold, parses)

    def _rank(self, pair: Pair, own: int, photos: Sequence[str]) -> int:
        """The rank of the caption's photo. No photo can give it more than it would score with every node supported."""
        caption = pair.tokens or pair.text or ""
        parse = self.parser.parse(photos[own], caption, score=False)
        nodes = tuple(node if node.support is None else replace(node, support=1.0) for node in parse.scene_graph)
        return verdicts.rank_of_photo(
            own,
            self.parser.cosines.of(photos, [parse])[:, 0].tolist(),
            lambda photo: self.parser.parse(photos[photo], caption).score or 0,
            lambda photo: self.parser.scored(replace(parse, scene_graph=nodes, photo=photos[photo])).score or 0,
            worst=max(RANKS),
        )

    def cosines(self, pairs: Sequence[Pair]) -> dict[Pair, float]:
        """SigLIP's cosine of each pair's text and photo."""
        photos = {photo: row for row, photo in enumerate(dict.fromkeys(_photos(pairs)))}
        cosines = self.parser.cosines.of(list(photos), [pair.text or "" for pair in pairs])
        return {pair: float(cosines[photos[str(pair.image)], column]) for column, pair in enumerate(pairs)}

    def lines(self, name: str) -> list[dict[str, Any]]:
        """The lines of one of the checks' files, with the whole path of each photo."""
        folder = self.data / "checks"
        lines = [json.loads(line) for line in read_text(folder / f"{name}.jsonl").splitlines() if line.strip()]
        kept = self._first(line["image"] for line in lines)
        return [line | {"image": str((folder / line["image"]).resolve())} for line in lines if line["image"] in kept]

    def _first(self, photos: Iterable[str]) -> set[str]:
        return set(list(dict.fromkeys(photos))[: self.photos])

    def _source(self, pairs: Iterable[Pair], features: Path | None = None) -> Source:
        return Source(list(pairs), None, self.features or features or self.work / "features")

    def parses(self, pairs: Iterable[Pair], score: bool = False, features: Path | None = None) -> list[Parse]:
        """The pairs' parses, through the feature cache."""
        return list(parse_source(self.parser, self._source(pairs, features), score=score))

    @cached_property
    def _flickr(self) -> Dataset:
        """The dataset, in the place where `benchmarks.tables` keeps it, so that the two can share its features."""
        if not DATASET.holds(folder := self.work / "flickr"):
            write_dataset(folder, import_flickr(self.data / "flickr"))
        return Dataset.open(folder)


def pairs_of(lines: Iterable[dict[str, Any]]) -> list[Pair]:
    return [Pair(line["id"], text=line["text"], image=line["image"]) for line in lines]


def _photos(pairs: Iterable[Pair]) -> list[str]:
    return [str(pair.image) for pair in pairs]


def _without_photos(pairs: Iterable[Pair]) -> list[Pair]:
    return [replace(pair, image=None) for pair in pairs]
