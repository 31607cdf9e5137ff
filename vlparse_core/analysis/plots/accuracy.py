"""Plots of where a run goes wrong: its arcs by length, direction and tags, and its alignments by type and cause."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np

from vlparse_core.analysis.error_groups import attachment_groups
from vlparse_core.analysis.filters.conditions import meets_conditions, where
from vlparse_core.analysis.filters.filter import LONGEST, WRONG_ALIGNMENT, WRONG_HEAD, Filter
from vlparse_core.analysis.plots.plot import Bin, Mark, Plot, accuracy_bars
from vlparse_core.analysis.run_tables import CAUSES, REVERSED, RIGHT, WRONG, Analysis, Unit
from vlparse_core.evaluation.alignments import IOU_THRESHOLD
from vlparse_core.evaluation.arcs import LENGTH_BINS, LONGEST_ARC, totals_by_length
from vlparse_core.evaluation.columns import NO_NAME, Table
from vlparse_core.evaluation.prepositions import HOSTS
from vlparse_core.evaluation.ragged import NONE, Indices
from vlparse_core.evaluation.rates import Totals, rates_with_intervals
from vlparse_core.structure import NodeType

Measure = Literal["recall", "precision"]
_SIDES: dict[Measure, tuple[str, str]] = {"recall": ("gold_", "gold"), "precision": ("", "predicted")}
MEASURES = tuple(_SIDES)
_DIRECTIONS = {"left": "child on the left", "right": "child on the right", "root": "root"}
_SENTENCE_LENGTHS = ((1, 5), (6, 10), (11, 15), (16, 20), (21, 30), (31, LONGEST))
_WRONG_HEADS = Filter(error=(WRONG_HEAD,))
_MOST_TAGS, _MOST_ATTACHMENTS = 10, 12


def by_arc_length(analysis: Analysis, measure: Measure, direction: str | None = None) -> Plot:
    """Recall by the gold arc's length, or precision by the predicted one's, as in Figure 4 of Lou et al. (2022)."""
    prefix, whose = _SIDES[measure]
    field, side = f"{prefix}length", where(**{f"{prefix}direction": direction}) if direction else ""
    bins = {
        name: (name, _WRONG_HEADS.narrowed(f"{field}{'>=' if length == LONGEST_ARC else '='}{length} {side}"))
        for length, name in enumerate(LENGTH_BINS)
    }
    words = analysis.words
    lengths = np.where(words.known("arc") & meets_conditions(words, side), words[field], NONE)
    totals = totals_by_length(analysis.photos, lengths, words["sentence"], words.among("arc", [RIGHT]))
    title = f"{measure.capitalize()} by arc length" + (f", {_DIRECTIONS[direction]}" if direction else "")
    return accuracy_bars(title, f"Length of the {whose} arc, in words", totals, bins, measure.capitalize())


def by_direction(analysis: Analysis) -> Plot:
    """The recall and precision of arcs, by the side of its head that the child is on."""
    words, bins, totals = analysis.words, dict[Hashable, Bin](), []
    for measure, (prefix, _) in _SIDES.items():
        field = f"{prefix}direction"
        bins |= {
            (measure, side): (f"{side} {measure}", _WRONG_HEADS.narrowed(where(**{field: side})))
            for side in _DIRECTIONS
        }
        by_code = _accuracy(analysis, words[field] * words.known("arc"))
        totals += [((measure, words.names(field)[code]), own) for code, own in by_code if code != NO_NAME]
    return accuracy_bars("Recall and precision by direction", "The child's side", totals, bins)


def by_sentence_length(analysis: Analysis) -> Plot:
    """DDA, by the number of words in the sentence."""
    bins = {
        number: (f"{low}+" if high == LONGEST else f"{low}–{high}", Filter(error=(WRONG_HEAD,), length=(low, high)))
        for number, (low, high) in enumerate(_SENTENCE_LENGTHS, 1)
    }
    lengths = analysis.sentences["length"]
    keys = np.digitize(lengths, [low for low, _ in _SENTENCE_LENGTHS]).astype(np.int8).repeat(lengths)
    totals = _accuracy(analysis, np.where(analysis.words.known("arc"), keys, NONE))
    return accuracy_bars("DDA by sentence length", "Words in the sentence", totals, bins, "DDA")


def by_host(analysis: Analysis, after_object: bool = False) -> Plot:
    """The attachment of prepositions, by what the gold hangs them from: of all, or of those after a verb's object."""
    words, among = analysis.words, where(gold_after_object="yes") if after_object else ""
    names = ("the object", "the verb") if after_object else ("a noun", "a verb", "anything else")
    bins = {
        host: (name, _WRONG_HEADS.narrowed(f"{where(gold_attachment=host)} {among}"))
        for host, name in zip(HOSTS, names, strict=False)
    }
    keys = words["gold_attachment"] * (words.known("arc") & meets_conditions(words, among))
    totals = ((words.names("gold_attachment")[code], own) for code, own in _accuracy(analysis, keys) if code != NO_NAME)
    title = "Prepositions straight after a verb's object" if after_object else "Attachment of prepositions"
    plot = accuracy_bars(title, "What the gold hangs it from", totals, bins)
    note = "The hard case, as in “rides a horse with a white mane”. It leaves out “of”." if after_object else ""
    return replace(plot, note=note, digits=1)


def head_tags(analysis: Analysis) -> Plot:
    """A heat map of the gold head's tag against the predicted head's.

    It has the wrong heads alone, since the right ones would drown them. The diagonal is another word of the same tag.
    """
    words, photos = analysis.words, analysis.photos
    wrong = words.where(words.among("arc", (WRONG, REVERSED)) & words.known("head_tag"))
    rows, columns = (
        [tag for (tag,), _ in wrong.commonest([name], _MOST_TAGS)] for name in ("gold_head_tag", "head_tag")
    )

    def cells() -> Iterator[tuple[tuple[str, str], Totals]]:
        for row in rows:
            scored = photos.counts(words["sentence"][words.known("arc") & words.among("gold_head_tag", [row])])
            own = wrong.where(wrong.among("gold_head_tag", [row]))
            for column in columns:
                if len(taken := own["sentence"][own.among("head_tag", [column])]):
                    yield (row, column), Totals(photos.counts(taken), scored)

    marks = [
        Mark(row, column, rate.right, rate, _WRONG_HEADS.narrowed(where(gold_head_tag=row, head_tag=column)))
        for (row, column), rate in rates_with_intervals(cells()).items()
    ]
    return Plot(
        "Gold against predicted head tags",
        "cells",
        "Tag of the predicted head",
        "Wrong heads",
        marks,
        f"Wrong heads only, for the {_MOST_TAGS} commonest tags. A cell's share is of all arcs with that gold head.",
        rows="Tag of the gold head",
        places=columns,
    )


def wrong_attachments(analysis: Analysis) -> Plot:
    """The commonest wrong attachments, as shares of all wrong heads."""
    wrong = analysis.words.where(analysis.words.among("arc", (WRONG, REVERSED)))
    found, sentences = list(attachment_groups(wrong, _WRONG_HEADS, _MOST_ATTACHMENTS)), wrong["sentence"]
    rates = rates_with_intervals(
        (group, analysis.photos.totals(sentences, meets_conditions(wrong, group.filter.where))) for group in found
    )
    marks = [Mark("Wrong heads", group.name, rate.percent or 0, rate, group.filter) for group, rate in rates.items()]
    return Plot("The commonest wrong attachments", "ranking", "Attachment", "Share of wrong heads (%)", marks, digits=1)


def _accuracy(analysis: Analysis, keys: Indices) -> Iterator[tuple[int, Totals]]:
    """The totals of right heads, by each word's key."""
    words = analysis.words
    return analysis.photos.totals_by(keys, words["sentence"], words.among("arc", [RIGHT]))


_WRONG_ALIGNMENTS = Filter(error=(WRONG_ALIGNMENT,))
_KINDS = {kind.value: replace(_WRONG_ALIGNMENTS, type=(kind.value,)) for kind in NodeType} | {
    "first order": replace(_WRONG_ALIGNMENTS, unit=Unit.PAIRS.value),
    "second order": replace(_WRONG_ALIGNMENTS, unit=Unit.TRIPLES.value),
}
_THRESHOLDS = tuple(tenth / 10 for tenth in range(1, 10))
_SIZES = (0, 32, 64, 128, 256)


def by_order(analysis: Analysis) -> Plot:
    """The accuracy of each node type's alignments, and of pairs and triples."""
    totals = (
        (kind, analysis.photos.totals(items["sentence"], items.among("alignment", [RIGHT])))
        for kind, items in _kinds(analysis)
    )
    x_title, bins = "Zero order, by type; then pairs and triples", {kind: (kind, own) for kind, own in _KINDS.items()}
    return accuracy_bars("Accuracy by node type and order", x_title, totals, bins)


def by_threshold(analysis: Analysis) -> Plot:
    """The accuracy of each kind of alignment at IoU thresholds from 0.1 to 0.9."""
    rates = rates_with_intervals(
        ((kind, least), analysis.photos.totals(items["sentence"], items["iou"] >= least))
        for kind, items in _kinds(analysis)
        for least in _THRESHOLDS
    )
    marks = []
    for (kind, least), rate in rates.items():
        found = replace(_KINDS[kind], error=(), where=f"iou{'<' if rate.right < rate.count else '>='}{least}")
        marks.append(Mark(kind, str(least), rate.percent or 0, rate, found))
    note = f"Every other figure uses {IOU_THRESHOLD}."
    return Plot("Accuracy against the IoU threshold", "lines", "IoU threshold", "Right (%)", marks, note)


def by_box_size(analysis: Analysis) -> Plot:
    """The accuracy of objects, by the size of their gold box."""
    errors = _KINDS[NodeType.OBJECT.value]
    bins = {
        number: (f"{low}–{high}", errors.narrowed(f"box_size>={low} box_size<{high}"))
        for number, (low, high) in enumerate(pairwise(_SIZES), 1)
    }
    bins[len(_SIZES)] = (f"{_SIZES[-1]}+", errors.narrowed(f"box_size>={_SIZES[-1]}"))
    objects = _scored(analysis, errors)
    keys, is_right = np.digitize(objects["box_size"], _SIZES), objects.among("alignment", [RIGHT])
    totals = analysis.photos.totals_by(keys, objects["sentence"], is_right)
    return accuracy_bars("Objects by box size", "Square root of the gold box's area, in pixels", totals, bins)


def by_cause(analysis: Analysis) -> Plot:
    """The share of each kind of alignment that fails for each cause."""
    rates = rates_with_intervals(
        ((kind, cause), analysis.photos.totals(items["sentence"], holds))
        for kind, items in _kinds(analysis)
        for cause in CAUSES
        if (holds := items.among("cause", [cause])).any()
    )
    marks = [
        Mark(kind, cause, rate.percent or 0, rate, replace(_KINDS[kind], error=(cause,)))
        for (kind, cause), rate in rates.items()
    ]
    note = "Each failure has the first of these causes that applies."
    return Plot("Why a grounding failed", "bars", "Cause", "Share of those scored (%)", marks, note, places=[*CAUSES])


def _kinds(analysis: Analysis) -> Iterator[tuple[str, Table]]:
    return ((kind, _scored(analysis, errors)) for kind, errors in _KINDS.items())


def _scored(analysis: Analysis, errors: Filter) -> Table:
    items = analysis.items(Unit(errors.unit))
    return items.where(items.known("alignment") & items.among("type", errors.type)) if errors.type else items
