"""The registry of metrics, which `evaluate`, `compare` and the pages all list.

An installed package adds a metric by naming a `Count` function in the entry-point group `vlparse.metrics`:

    def root(gold, predicted):
        return gold.heads.index(0) == predicted.heads.index(0), 1

The entry point's name is the metric's key in JSON. It is the label too, unless the function has a `title` attribute.
"""

import hashlib
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from vlparse_core.errors import SetupError
from vlparse_core.evaluation.alignments import TYPES
from vlparse_core.evaluation.batches import FlatParses, ParseBatch
from vlparse_core.evaluation.columns import BatchRows, Table, coded_column
from vlparse_core.evaluation.overlaps import pooled_f1, sentence_scores
from vlparse_core.evaluation.prepositions import HOSTS
from vlparse_core.evaluation.rates import PhotoNumbers, Rate, Totals
from vlparse_core.formats.parse_table import from_table
from vlparse_core.registry import Registry
from vlparse_core.structure import JointParse
from vlparse_core.structure.scene_graph import SUPPORTED

# From a gold parse and the predicted one: how many of the sentence's items are right, and how many it has.
Count = Callable[[JointParse, JointParse], tuple[int, int]]
ALIGNMENT_KINDS = (*TYPES, "first", "second")  # What the codes in the column `kind` of `scored_alignments` stand for.
SUPPORT, SUPPORT_ERROR, INSTANCES = "support_accuracy", "support_calibration_error", "instances_f1"
BRACKETS, TUPLES = "brackets", "tuples"  # The families of metrics that need the same of the gold and the predictions.
_OTHER_KEYS = ("intervals", "by_length", "phrases", "lenient", SUPPORT_ERROR, BRACKETS, TUPLES)  # Also in `--json`.


@dataclass(frozen=True)
class Metric:
    """A share of right items. `totals` adds them up for each photo, from the tables of a `Scoring`.

    Predictions that lack what it needs score 0, so it is shown as unmeasured. `short_title` is for a narrow tile,
    and a metric that `is_detail` gets none. One of a `family` is listed only where that is among `Scoring.families`.
    One that `is_mean` averages the sentences' scores, and so has no whole number of right items.
    """

    title: str
    totals: Callable[[Mapping[str, Table], PhotoNumbers], Totals]
    needs_trees: bool = False
    needs_boxes: bool = False
    short_title: str = ""
    is_detail: bool = False
    family: str = ""
    is_mean: bool = False


def _arc_totals(column: str, tables: Mapping[str, Table], photos: PhotoNumbers) -> Totals:
    return photos.totals(tables["scored_arcs"]["sentence"], tables["scored_arcs"][column])


def _of_alignments(title: str, *kinds: str, short_title: str = "", needs_trees: bool = False) -> Metric:
    def totals(tables: Mapping[str, Table], photos: PhotoNumbers) -> Totals:
        scored = tables["scored_alignments"]
        own = scored.where(np.any([scored["kind"] == ALIGNMENT_KINDS.index(kind) for kind in kinds], 0))
        return photos.totals(own["sentence"], own["right"])

    return Metric(title, totals, needs_trees, True, short_title)


def _of_prepositions(title: str, *hosts: str, after_object: bool = False, short_title: str = "") -> Metric:
    def totals(tables: Mapping[str, Table], photos: PhotoNumbers) -> Totals:
        scored = tables["scored_prepositions"]
        own = scored.where(scored.among("host", hosts) & (scored["follows_object"] | (not after_object)))
        return photos.totals(own["sentence"], own["right"])

    return Metric(title, totals, needs_trees=True, short_title=short_title, is_detail=not short_title)


def _support_totals(tables: Mapping[str, Table], photos: PhotoNumbers) -> Totals:
    """A gold node with no predicted support is wrong, unless none has any, and then nothing is scored."""
    scored = tables["scored_supports"]
    own = scored if scored.known("support").any() else scored.take([])
    return photos.totals(own["sentence"], own.known("support") & ((own["support"] >= SUPPORTED) == own["is_shown"]))


def _pooled_totals(table: str, tables: Mapping[str, Table], photos: PhotoNumbers) -> Totals:
    return pooled_f1(photos, *(tables[table][name] for name in ("sentence", "matched", "wanted", "offered")))


def _mean_totals(table: str, tables: Mapping[str, Table], photos: PhotoNumbers) -> Totals:
    return photos.means(tables[table]["sentence"], sentence_scores(tables[table]))


def _set_match_totals(tables: Mapping[str, Table], photos: PhotoNumbers) -> Totals:
    return photos.totals(tables["scored_graphs"]["sentence"], sentence_scores(tables["scored_graphs"]) == 1)


def _counted_totals(name: str, tables: Mapping[str, Table], photos: PhotoNumbers) -> Totals:
    own = tables["counts"].where(tables["counts"].among("metric", [name]))
    return Totals(*(photos.sums(own["sentence"], own[column]) for column in ("right", "total")))


ATTACHMENT = "attachment"
_ATTACHMENTS = {
    ATTACHMENT: _of_prepositions("Prepositional attachment", *HOSTS),
    "noun_attachment": _of_prepositions("Prepositions of nouns", "noun", short_title="Noun PPs"),
    "verb_attachment": _of_prepositions("Prepositions of verbs", "verb", short_title="Verb PPs"),
    "noun_after_object": _of_prepositions("After an object, of the noun", "noun", after_object=True),
    "verb_after_object": _of_prepositions("After an object, of the verb", "verb", after_object=True),
}
_OF_SOME_GOLD = {  # Each is listed only where it has something to score.
    **_ATTACHMENTS,
    SUPPORT: Metric("Support, accuracy at 0.5", _support_totals, is_detail=True),
    INSTANCES: Metric("Instances, F1", partial(_pooled_totals, "scored_instances"), needs_boxes=True, is_detail=True),
}
METRICS = Registry[Metric | Count](
    "metric",
    "vlparse.metrics",
    {
        "dda": Metric("DDA", partial(_arc_totals, "directed"), needs_trees=True),
        "uda": Metric("UDA", partial(_arc_totals, "undirected"), needs_trees=True),
        "all": _of_alignments("Zero-AA, all", *TYPES, short_title="Zero-AA"),
        **{kind: _of_alignments(f"Zero-AA, {kind}s", kind, short_title=f"{kind.capitalize()}s") for kind in TYPES},
        "first": _of_alignments("First-AA", "first", needs_trees=True),
        "second": _of_alignments("Second-AA", "second", needs_trees=True),
        **_OF_SOME_GOLD,
        "sentence_f1": Metric("Sentence F1", partial(_mean_totals, "scored_brackets"), family=BRACKETS, is_mean=True),
        "corpus_f1": Metric("Corpus F1", partial(_pooled_totals, "scored_brackets"), family=BRACKETS),
        "tuple_f1": Metric("Tuple F1", partial(_mean_totals, "scored_graphs"), family=TUPLES, is_mean=True),
        "set_match": Metric("Set match", _set_match_totals, family=TUPLES),
    },
    "collections.abc:Callable",
)


def metric(name: str) -> Metric:
    """The registered metric of this name, with a `Count` function wrapped as one."""
    if name in _OTHER_KEYS:
        raise SetupError(f"No metric can be called {name!r}, which --json has as another key. Rename or uninstall it.")
    if isinstance(found := METRICS[name], Metric):
        return found
    return Metric(getattr(found, "title", name), partial(_counted_totals, name))


def count_functions() -> dict[str, Count]:
    """The metrics that are plain functions, and so need whole parses, by name."""
    return {name: found for name, found in METRICS.items() if not isinstance(found, Metric)}


def headline_rates(scored: Mapping[str, Rate], families: Collection[str] = ()) -> dict[str, Rate]:
    """A rate for every metric, even with nothing to score.

    Those of boxes are left out unless the gold has any, and those of prepositions, support and instances unless
    they have something to score. Those of a family are there if it is among `families`.
    """
    rates = {name: scored.get(name, Rate(0, 0)) for name in METRICS if metric(name).family in ("", *families)}
    has_boxes = any(rate.count and metric(name).needs_boxes for name, rate in rates.items() if name != INSTANCES)
    return {
        name: rate
        for name, rate in rates.items()
        if (rate.count if name in _OF_SOME_GOLD else has_boxes or not metric(name).needs_boxes)
    }


def metrics_stamp() -> list[str]:
    """Lines that change whenever a metric is added, removed, upgraded or edited. No metric's module is run.

    A metric may call other modules, so all of its package counts or, for a lone module, all those beside it.
    """
    lines = []
    for entry in METRICS.plugins():
        lines.append(f"{entry.name} = {entry.value} {entry.dist.version if entry.dist else ''}")
        with suppress(ImportError, OSError):  # Loading it will say what is wrong.
            if spec := find_spec(entry.module.partition(".")[0]):
                inside = [one for top in spec.submodule_search_locations or () for one in Path(top).rglob("*.py")]
                sources = sorted(inside or Path(spec.origin or "").parent.glob("*.py"))
                lines[-1] += " " + hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
    return [*METRICS, *sorted(lines)]


def count_rows(batch: ParseBatch) -> BatchRows:
    """The table `counts`, with a row for each `Count` function and gold sentence, if there is any such function."""
    if not (functions := count_functions()):
        return {}
    rows = []
    for place in np.flatnonzero(batch.gold.is_parsed).tolist():
        gold, predicted = (_parse_at(side, place) for side in (batch.gold, batch.predicted))
        for code, (name, count) in enumerate(functions.items()):
            rows.append((code, batch.first + place, *_counted(name, count, gold, predicted, batch.gold_rows[place])))
    codes, sentences, right, total = np.array(rows, int).reshape(-1, 4).T
    return {
        "counts": {
            "metric": coded_column(codes, list(functions)),
            "sentence": sentences,
            "right": right,
            "total": total,
        }
    }


def _parse_at(side: FlatParses, place: int) -> Any:
    return from_table(side.table.slice(place, 1))[0] if side.is_parsed[place] else None


def _counted(name: str, count: Count, gold: JointParse, predicted: JointParse | None, row: int) -> tuple[int, int]:
    """Call an outside function. A missing or failed prediction has as many items as a perfect one, and none right."""
    try:
        right, total = count(gold, predicted or gold)
        if not (0 <= right <= total < 2**31 and (int(right), int(total)) == (right, total)):
            raise ValueError(f"It gave {right} right of {total}, where whole numbers with right ≤ total are needed")
    except Exception as error:
        sentence = row + 1 if gold.id is None else gold.id
        raise SetupError(f"The metric {name!r} failed on sentence {sentence}: {error!r}.") from error
    return int(right) if predicted else 0, int(total)
