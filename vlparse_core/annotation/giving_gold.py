"""Giving gold to a run or a dataset that exists. Each sentence finds its gold as `import` finds its prediction."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import pyarrow.compute as pc

from vlparse_core.annotation.gold_sources import GoldSource, earlier_source
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.batches import Pairing
from vlparse_core.evaluation.ragged import NONE
from vlparse_core.formats import jsonl
from vlparse_core.interchange.entries import Prediction, Spool, SpooledEntries
from vlparse_core.interchange.matching import match_captions
from vlparse_core.interchange.projection import project
from vlparse_core.interchange.spelling import id_key
from vlparse_core.progress import counted
from vlparse_core.store.dataset import Dataset
from vlparse_core.store.earlier_gold import (
    EarlierGold,
    GoldChange,
    GoldHolder,
    captions_hash,
    changing_gold,
    earlier_golds,
    gold_names,
    open_holder,
)
from vlparse_core.store.photo_links import PhotoLinks, image_of, path_exists
from vlparse_core.store.run import RUN, Run, is_built_in, write_parquet, write_run
from vlparse_core.structure import Failure, JointParse, Pair

_LATEST = re.compile(r"\s*Its latest gold, of [\d,]+ sentences?, is from .*", re.DOTALL)  # The end of a note.
_CAPTION_COLUMNS = ("id", "error", "image", "tokens", "sentences")
_TREE_FIELDS = ("heads", "relations", "head_posteriors", "sentences")
_GRAPH_FIELDS = ("scene_graph", "alignments", "boxed_phrases", "proposals", "rewriting")


@dataclass(frozen=True)
class GivenGold:
    """What came of giving gold to the `sentences` in `folder`.

    `kept` counts the unmatched sentences that keep their gold, and `strangers` the source's that matched none.
    `earlier` is the gold as it was, or None if nothing changed. `layers` counts the matched sentences by what became
    of the parts of their gold that the source lacks.
    """

    folder: Path
    source: GoldSource
    sentences: int
    matched: int
    retokenised: int
    strangers: int
    kept: int = 0
    earlier: EarlierGold | None = None
    layers: Counter[str] = field(default_factory=Counter)

    @property
    def summary(self) -> str:
        """The counts, in sentences for the user."""
        name, bare = self.folder.resolve().name, self.sentences - self.matched - self.kept
        remarks = {
            f"{self.matched:,} of the {counted(self.sentences, 'sentence')} of “{name}” matched, "
            f"and took gold from {self.source.title}.": True,
            f"Keeping the gold that they had: {self.kept:,}.": self.kept,
            **{f"Matched sentences that {fate}: {count:,}.": count for fate, count in self.layers.items()},
            f"With no gold, and so not scored: {bare:,}.": bare,
            f"Carried over from other tokens: {self.retokenised:,}.": self.retokenised,
            f"Sentences of the source that matched none: {self.strangers:,}.": self.strangers,
            **dict.fromkeys(self.source.remarks, True),
            "It had this gold already, so nothing changed.": not self.earlier,
        }
        return " ".join(remark for remark, applies in remarks.items() if applies)


def give_gold(
    folder: Path, source: GoldSource, *, only: bool = False, copy_to: Path | None = None, every: bool = False
) -> GivenGold:
    """Make the source the gold of the matching sentences of a run or a dataset, and keep what they had before.

    The other sentences keep their gold, and a matched one keeps the tree, the brackets or the graph and boxes that the
    source lacks, unless the source is to be the `only` gold. With `copy_to`, a copy of the run is made there and takes
    the gold, as a built-in run's must. With `every`, a source that has strangers is refused.
    """
    holder = open_holder(folder)
    _check_place(holder, copy_to)
    written = captions_hash(holder)
    new, given = _matched(holder, source)
    if every and given.strangers:
        raise VlparseError(
            f"{folder} has no caption for {counted(given.strangers, 'sentence')} of {source.title}. Merge into the "
            "dataset that the refinement was started from or into a file, or give the others with `vlparse gold`."
        )
    if copy_to and isinstance(holder, Run):
        _copy(holder, copy_to)
    with changing_gold(copy_to or folder) as change:
        if not copy_to and captions_hash(change.holder) != written:
            raise VlparseError(f"{folder} changed while it was being read. Give it the gold again.")
        draft = _draft_run_gold if isinstance(holder, Run) else _draft_dataset_gold
        files, kept = draft(change, new, only, given.layers)
        latest = f"Its latest gold, of {counted(given.matched, 'sentence')}, is from {source.title}."
        before = _LATEST.sub("", change.holder.note)
        note = " ".join(filter(None, (before, latest, "" if source.note in before else _LATEST.sub("", source.note))))
        earlier = change.commit(files, note, source.title)
    return replace(given, folder=copy_to or folder, kept=kept, earlier=earlier)


def restore_gold(folder: Path, number: int) -> str:
    """Put an earlier gold of a run or a dataset back, keep the present one, and say what was done."""
    with changing_gold(folder) as change:
        holder, golds = change.holder, {one.number: one for one in earlier_golds(change.holder)}
        if (earlier := golds.get(number)) is None:
            listed = "; ".join(one.title for one in golds.values()) or "none"
            raise VlparseError(f"{folder} has no earlier gold number {number}. It has {listed}.")
        if earlier.fits(holder) or not earlier.files:
            kept = change.put_back(earlier if earlier.fits(holder) else replace(earlier, note=holder.note))
            now = f"The gold that this replaces is kept as number {kept.number}." if kept else "Nothing changed."
            return f"“{folder.resolve().name}” is back at its earlier gold number {number}. {now}"
    return give_gold(folder, earlier_source(holder, earlier), only=True).summary  # Its sentences have been replaced.


def _check_place(holder: GoldHolder, copy_to: Path | None) -> None:
    if copy_to is None:
        if is_built_in(holder.folder):
            raise VlparseError(
                "A built-in run is never changed. Name a copy to take the gold, with --output runs/NAME."
            )
    elif isinstance(holder, Dataset):
        raise VlparseError("Only a run is copied. Leave out --output, since the dataset's earlier gold is kept.")
    elif RUN.holds(copy_to):
        raise VlparseError(f"{copy_to} is a run already. Give the gold to that one, or choose another name.")
    else:
        RUN.check_writable(copy_to)


def _copy(run: Run, folder: Path) -> None:
    about = {"checkpoint": dict(run.checkpoint), "note": run.note, "prediction": dict(run.prediction)}
    write_run(folder, run.parse_table.each(), run.gold_table.each() if run.has_gold else None, **about)


def _captions(holder: GoldHolder) -> Iterator[Pair]:
    """The sentences, in order. An input that a run failed on has only its id."""
    if isinstance(holder, Dataset):
        for split in holder.splits:
            yield from holder.each_pair(split)
    else:
        for one in holder.parse_table.each(columns=_CAPTION_COLUMNS):
            yield one.as_pair() if isinstance(one, JointParse) else Pair(one.id)


def _has_graph(parse: JointParse) -> bool:
    return bool(parse.scene_graph or parse.boxed_phrases or any(parse.alignments or ()))


def _says_something(parse: JointParse) -> bool:
    return parse.has_tree or _has_graph(parse) or parse.brackets is not None


def _matched(holder: GoldHolder, source: GoldSource) -> tuple[Spool[JointParse | None], GivenGold]:
    """Each sentence's gold over its own tokens, or None, and the counts.

    A failed input finds its gold by its id alone, so that it counts as wrong.
    """
    captions = Spool(_captions(holder))
    failed = {id_key(one.id) for one in captions if not one.tokens and one.id is not None}
    entries, of_failed = SpooledEntries(), dict[object, JointParse]()
    for number, parse in enumerate(source.parses, 1):
        if isinstance(parse, JointParse) and _says_something(parse):
            if failed and parse.id is not None and id_key(parse.id) in failed:
                of_failed[id_key(parse.id)] = parse.without_estimates()
            entries.append(Prediction(f"Its sentence {number}", parse.without_estimates()))
    if not len(entries):
        raise VlparseError(
            f"There is no tree, bracket or scene graph in {source.title}. {''.join(source.problems[:1])}"
        )
    matches = match_captions(captions, entries)
    if not matches.is_found.any():
        first = next((" ".join(one.tokens) for one in captions if one.tokens), "")
        raise VlparseError(
            f"No sentence of {holder.folder.resolve().name} is in {source.title}, so nothing was changed. "
            f"{matches.unmatched[0]} The first of those is {first!r}."
        )
    new, matched, retokenised = Spool[JointParse | None](), 0, 0
    for caption, match in zip(captions, matches.matches(), strict=True):
        gold = of_failed.get(id_key(caption.id))
        if match and caption.tokens:
            gold = project(match.parse, caption.tokens, caption.sentences)
            retokenised += len(caption.tokens) != len(match.parse.tokens)
        matched += gold is not None
        new.append(gold and replace(gold, id=caption.id, image=gold.image if path_exists(gold.image or "") else None))
    strangers = max(len(matches.unmatched) - len(of_failed), 0)
    return new, GivenGold(holder.folder, source, len(captions), matched, retokenised, strangers)


def _has_boxes(parse: JointParse) -> bool:
    return bool(parse.has_boxes or parse.boxed_phrases or any(node.box for node in parse.scene_graph))


def _laid_over(gold: JointParse, before: JointParse | Failure | None, layers: Counter[str]) -> JointParse:
    """A sentence's new gold with the layers of its old gold that it says nothing of, which `layers` counts."""
    if not isinstance(before, JointParse):
        return gold
    if len(before.tokens) == len(gold.tokens):
        if before.has_tree and not gold.has_tree:
            tree = {name: getattr(before, name) for name in _TREE_FIELDS}
            gold = replace(gold, tags=gold.tags or before.tags, **tree)
            layers["keep their gold tree, as the source has none"] += 1
        if before.brackets is not None and gold.brackets is None:
            gold = replace(gold, brackets=before.brackets)
            layers["keep their gold brackets, as the source has none"] += 1
        if _has_graph(before) and not _has_graph(gold):
            gold = replace(gold, **{name: getattr(before, name) for name in _GRAPH_FIELDS})
            layers["keep their gold graph and boxes, as the source has none"] += 1
    if _has_boxes(before) and not _has_boxes(gold):
        layers["had gold boxes and now have none"] += 1
    return gold


def _draft_run_gold(
    change: GoldChange, new: Iterable[JointParse | None], only: bool, layers: Counter[str]
) -> tuple[dict[str, Path], int]:
    """Write a run's gold as a draft. Returns that by its name, and how many sentences keep the gold that they had."""
    assert isinstance(change.holder, Run)
    run = replace(change.holder, links=PhotoLinks())  # Gold names its photo as the run's own rows do.
    pairing = Pairing.of(run.gold_table if run.has_gold and not only else None, run.parse_table)
    old = run.gold_table.each(pairing.gold_rows[pairing.gold_rows != NONE]) if pairing.gold is not None else iter(())
    ids = pc.utf8_normalize(run.parse_table.ids()["id"].combine_chunks(), "NFD")
    is_by_id = pc.count_distinct(ids).as_py() == len(ids)
    if len(pairing) > len(run):  # The gold of sentences that the run lacks stays, and may have no ids.
        is_by_id &= not run.gold_table.ids()["id"].take(pairing.gold_rows[len(run) :]).null_count
    kept = 0

    def rows() -> Iterator[JointParse | Failure]:
        nonlocal kept
        for caption, gold, row in zip(_captions(run), new, pairing.gold_rows[: len(run)], strict=True):
            before = None if row == NONE else next(old)
            if isinstance(own := _laid_over(gold, before, layers) if gold else before, JointParse):
                kept += gold is None
                image = caption.image or (before and image_of(before)) or own.image
                yield replace(own, id=caption.id if is_by_id else None, image=image)
            elif not is_by_id:
                yield Failure(None, "It has no gold.")
        yield from old

    (name,) = gold_names(run)
    write_parquet(change.drafts / name, rows())
    return {name: change.drafts / name}, kept


def _draft_dataset_gold(
    change: GoldChange, new: Iterable[JointParse | None], only: bool, layers: Counter[str]
) -> tuple[dict[str, Path], int]:
    """Write the gold of each split that has a match as a draft. Returns what `_draft_run_gold` does."""
    assert isinstance(change.holder, Dataset)
    dataset, remaining = replace(change.holder, links=PhotoLinks()), iter(new)
    files, kept = {}, 0
    for split, name in zip(dataset.splits, gold_names(dataset), strict=True):
        pairs = dataset.pairs(split)
        own = zip(pairs, islice(remaining, len(pairs)), strict=True)
        given = {str(pair.id): replace(gold, image=pair.image) for pair, gold in own if gold}
        old = {} if only and given else {str(one.id): one for one in dataset.gold(split)}
        every = old | {key: _laid_over(gold, old.get(key), layers) for key, gold in given.items()}
        parses = [every[str(pair.id)] for pair in pairs if str(pair.id) in every]
        kept += len(parses) - len(given)
        if given:
            files[name] = change.drafts / Path(name).name
            jsonl.write_parses(files[name], parses)
    return files, kept
