"""One system's figures, as `vlparse evaluate` and the Errors page show them, and what those figures rest on."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.agreement import worded
from vlparse_core.evaluation.arcs import totals_by_length
from vlparse_core.evaluation.calibration import Calibration
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.join import NO_GOLD
from vlparse_core.evaluation.metrics import BRACKETS, METRICS, TUPLES, headline_rates, metric
from vlparse_core.evaluation.phrases import PhraseMetric, phrase_totals
from vlparse_core.evaluation.rates import Rate, Totals, rates_with_intervals
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.evaluation.spans import baseline_totals, recall_by_label, totals_by_span_length
from vlparse_core.evaluation.support import support_calibration
from vlparse_core.evaluation.tuples import totals_by_type
from vlparse_core.progress import counted

_FEW_PHOTOS = 30


@dataclass(frozen=True)
class Coverage:
    """How much of the sentences the gold covers, and what the predictions lack.

    `words` are the gold's tokens without punctuation. `unscored` counts the predictions that have no gold.

    Among the `photos`, a sentence that names none counts as one of its own.
    """

    sentences: int
    photos: int
    words: int
    with_head: int
    with_alignment: int
    missing: int
    unscored: int
    has_trees: bool
    has_boxes: bool
    is_agreement: bool = False
    with_brackets: int = 0
    with_graph: int = 0

    @property
    def unmeasured(self) -> dict[str, str]:
        """The metrics that are 0 only because nothing of the kind was predicted, each with what it lacks."""
        trees = {name: "no trees" for name in METRICS if not self.has_trees and metric(name).needs_trees}
        return trees | {name: "no boxes" for name in METRICS if not self.has_boxes and metric(name).needs_boxes}

    @property
    def of_gold(self) -> str:
        """A remark for the user on how much gold there is."""
        photos = f" of {counted(self.photos, 'photo')}" if self.photos < self.sentences else ""
        rough = " From so small a sample, the intervals are too narrow." if 1 < self.photos < _FEW_PHOTOS else ""
        size, words = f"{counted(self.sentences, 'sentence')}{photos}", counted(self.words, "word")
        if self.is_agreement:
            return f"Reference trees: {size}, with {words}.{rough}"
        gives = f" Of {words}, it gives a head to {self.with_head:,} and an alignment to {self.with_alignment:,}."
        others = {"brackets": self.with_brackets, "a whole scene graph": self.with_graph}
        has = " and ".join(f"{what} for {count:,}" for what, count in others.items() if count)
        is_told = self.with_head or self.with_alignment or not has
        return f"Gold: {size}.{gives if is_told else f' It has {has}.'}{rough}"

    @property
    def of_predictions(self) -> list[str]:
        """Remarks for the user on what the predictions lack."""
        remarks = {
            f"{self.missing:,} of {self.sentences:,} sentences have no prediction, and count as wrong.": self.missing,
            f"Not scored, for want of gold: {counted(self.unscored, 'predicted sentence')}.": self.unscored,
            "The predictions have no trees, so DDA, UDA, attachment, First-AA and Second-AA measure nothing.": (
                self.with_head and not self.has_trees
            ),
            "The predictions have no boxes, so the alignment metrics measure nothing.": (
                self.with_alignment and not self.has_boxes
            ),
        }
        return [worded(remark, self.is_agreement) for remark, applies in remarks.items() if applies]


def coverage(sentences: Table, photos: int, is_agreement: bool, unscored: int = 0) -> Coverage:
    """The coverage of some rows of `Scoring.scored_sentences`, all of which have gold."""
    found = int(sentences["is_parsed"].sum())
    return Coverage(
        sentences=len(sentences),
        photos=photos,
        words=int(sentences["words"].sum()),
        with_head=int(sentences["with_head"].sum()),
        with_alignment=int(sentences["with_alignment"].sum()),
        missing=len(sentences) - found,
        unscored=unscored,
        # A system that failed on every sentence has earned its zeros.
        has_trees=not found or bool(sentences["has_tree"].any()),
        has_boxes=not found or bool(sentences["has_boxes"].any()),
        is_agreement=is_agreement,
        with_brackets=int(sentences["gold_gives_brackets"].sum()),
        with_graph=int(sentences["gold_has_graph"].sum()),
    )


@dataclass(frozen=True)
class Scorecard:
    """One system's figures with their intervals. `rates` has the registered metrics.

    `by_length` has DDA and UDA for each bin of gold arcs. `depth` is the most candidates ranked for a phrase.
    `support` is the calibration of the nodes' support, against gold that states it.

    Where brackets are scored, `by_label` and `by_span_length` have the recall of the gold's, and `baselines` each
    baseline's two metrics. Where tuples are, `by_type` has each node type's F1, precision and recall.
    """

    rates: dict[str, Rate]
    by_length: dict[str, dict[str, Rate]]
    phrases: list[tuple[PhraseMetric, Rate]]
    depth: int
    coverage: Coverage
    support: Calibration | None = None
    by_label: dict[str, Rate] = field(default_factory=dict)
    by_span_length: dict[str, Rate] = field(default_factory=dict)
    baselines: dict[str, dict[str, Rate]] = field(default_factory=dict)
    by_type: dict[str, dict[str, Rate]] = field(default_factory=dict)

    @property
    def measured(self) -> dict[str, Rate]:
        """The rates that have something to score, and predictions of that kind."""
        return {name: rate for name, rate in self.rates.items() if rate.count and name not in self.coverage.unmeasured}

    def worded(self, label: str) -> str:
        """One of our own labels, as it reads for what these figures were scored on."""
        return worded(label, self.coverage.is_agreement)

    def by_category(self, protocol: str) -> dict[str | None, dict[str, Rate]]:
        """The phrase metrics: of all phrases, under None, and then of each category, the commonest first."""
        rows: dict[str | None, dict[str, Rate]] = {}
        for key, rate in sorted(self.phrases, key=lambda item: (-item[1].count, item[0].category or "")):
            if key.protocol == protocol:
                rows.setdefault(key.category, {})[key.name] = rate
        return rows


def scorecard_of(scoring: Scoring, *, phrases: bool = False, seed: int = 0) -> Scorecard:
    """Add up a system's outcomes, and bootstrap their intervals with this seed."""
    if not len(scored := scoring.scored_sentences.take(scoring.with_gold)):
        raise VlparseError(NO_GOLD)
    photos, arcs = scoring.photos, scoring.arcs
    depth = scoring.depth(photos) if phrases else 0

    def totals() -> Iterator[tuple[Hashable, Totals]]:
        yield from scoring.totals(photos)
        for name, column in (("dda", "directed"), ("uda", "undirected")):
            for length, own in totals_by_length(photos, arcs["length"], arcs["sentence"], arcs[column]):
                yield (length, name), own
        if BRACKETS in scoring.families:
            yield from ((("label", label), own) for label, own in recall_by_label(scoring.tables["spans"], photos))
            yield from (
                (("span", length), own) for length, own in totals_by_span_length(scoring.tables["spans"], photos)
            )
            for name, mean, pooled in baseline_totals(scoring.tables, photos):
                yield from ((("baseline", name, "sentence_f1"), mean), (("baseline", name, "corpus_f1"), pooled))
        if TUPLES in scoring.families:
            yield from ((("type", *key), own) for key, own in totals_by_type(scoring.tables["tuples"], photos))
        if depth:
            yield from phrase_totals(scoring.phrases, photos, bool(scored["has_proposals"].any()))

    headline, by_length, by_phrase = {}, dict[str, dict[str, Rate]](), []
    recalls: dict[str, dict[str, Rate]] = {"label": {}, "span": {}}
    rows: dict[str, dict[str, dict[str, Rate]]] = {"baseline": {}, "type": {}}
    for key, rate in rates_with_intervals(totals(), seed).items():
        match key:
            case PhraseMetric():
                by_phrase.append((key, rate))
            case ("label" | "span" as table, str(name)):
                recalls[table][name] = rate
            case (str(table), str(row), str(name)):
                rows[table].setdefault(row, {})[name] = rate
            case (str(length), str(name)):
                by_length.setdefault(length, {})[name] = rate
            case str():
                headline[key] = rate
    unscored = int(scoring.scored_sentences["is_parsed"].sum() - scored["is_parsed"].sum())
    covered = coverage(scored, photos.count, scoring.is_agreement, unscored + len(scoring.unmatched))
    support = support_calibration(scoring.supports)
    by_label = dict(sorted(recalls["label"].items(), key=lambda item: -item[1].count))
    figures = (headline_rates(headline, scoring.families), by_length, by_phrase, depth, covered, support)
    return Scorecard(*figures, by_label, recalls["span"], rows["baseline"], rows["type"])


def check_measured(scoring: Scoring, card: Scorecard) -> None:
    """Refuse a scorecard on which no metric measures anything, and say what each side has."""
    if card.measured or card.phrases:
        return
    own, covered = scoring.scored_sentences.take(scoring.with_gold), card.coverage
    gold = {"heads": covered.with_head, "boxes": covered.with_alignment, "brackets": covered.with_brackets}
    gold["scene graphs"] = covered.with_graph
    names = {"heads": "has_tree", "boxes": "has_boxes", "brackets": "gives_brackets", "scene graphs": "has_graph"}
    predicted = {what: int(own[column].sum()) for what, column in names.items()}
    theirs, ours = (" and ".join(what for what in side if side[what]) or "only words" for side in (gold, predicted))
    is_partial = covered.with_alignment and predicted["scene graphs"] and not covered.with_graph
    partial = " The gold's scene graphs hold only what has a box, so their tuples are not scored." * bool(is_partial)
    raise VlparseError(
        f"There is nothing to score: the gold has {theirs}, and the predictions have {ours}.{partial} "
        "Give gold of the kind that was predicted."
    )
