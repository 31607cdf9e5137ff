"""Errors in words: why each one is wrong, and what a set of them has in common."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from vlparse_core.evaluation.alignments import is_grounded
from vlparse_core.evaluation.slices.causes import Cause, argument_tokens, best_offer
from vlparse_core.evaluation.slices.conditions import where
from vlparse_core.evaluation.slices.filters import REVERSED_ARC, WRONG_HEAD, Filter, Selection
from vlparse_core.evaluation.slices.items import REVERSED, WRONG, Item, Unit, items_of
from vlparse_core.structure import JointParse
from vlparse_core.structure.sentence import PENN_TAGS


class Mistake(NamedTuple):
    """`kind` is one of a filter's kinds of error."""

    unit: str
    tokens: tuple[int, ...]
    kind: str
    reason: str

    @property
    def is_of_arc(self) -> bool:
        return self.kind in (WRONG_HEAD, REVERSED_ARC)


class Theme(NamedTuple):
    name: str
    errors: int
    filter: Filter


def mistakes(gold: JointParse, predicted: JointParse) -> list[Mistake]:
    """A parse with no tree, or no box, is not judged on those."""
    found = []
    for item in items_of(gold, predicted, predicted.has_tree, predicted.has_boxes):
        if item.unit == Unit.WORDS and item.arc in (WRONG, REVERSED):
            kind = REVERSED_ARC if item.arc == REVERSED else WRONG_HEAD
            found.append(Mistake(item.unit, item.tokens, kind, _of_arc(item, gold, predicted)))
        if item.cause:
            explain = _of_alignment if item.unit == Unit.WORDS else _of_group
            found.append(Mistake(item.unit, item.tokens, item.cause, explain(item, gold, predicted)))
    return found


def sides(wanted: Filter) -> tuple[bool, bool]:
    """Whether a filter asks about arcs, and whether about alignments. With no kind of error, it asks about both."""
    of_arcs = {WRONG_HEAD, REVERSED_ARC} & set(wanted.error)
    arcs = wanted.unit == Unit.WORDS and bool(of_arcs or not wanted.error)
    return arcs, bool(set(wanted.error) - of_arcs or not wanted.error)


def asked_for(found: Sequence[Mistake], selection: Selection, sentence: int) -> list[Mistake]:
    """Those of a sentence's mistakes that the filter picks."""
    matched = set(selection.items.tokens[selection.items.sentence == sentence])
    arcs, alignments = sides(selection.filter)
    own = [one for one in found if one.unit == selection.filter.unit and one.tokens in matched]
    return [one for one in own if (arcs if one.is_of_arc else alignments)]


def themes(selection: Selection, most: int = 5) -> list[Theme]:
    """The commonest kinds of error among the matches, each with the filter that keeps just those."""
    items, wanted = selection.items, selection.filter
    arcs, alignments = sides(wanted)
    found = [*(attachments(items, wanted) if arcs else ()), *(_failures(items, wanted) if alignments else ())]
    narrower = [theme for theme in found if theme.errors < len(items)]
    return sorted(narrower, key=lambda theme: -theme.errors)[:most]


def attachments(items: pd.DataFrame, within: Filter) -> Iterator[Theme]:
    """Wrong heads, by the tags of the word, its predicted head and its gold head."""
    wrong = items[items.arc.isin((WRONG, REVERSED))]
    for (tag, head, gold), count in wrong.groupby(["tag", "head_tag", "gold_head_tag"], observed=True).size().items():
        name = f"{tag} under {head}, not {gold}" if head != gold else f"{tag} under the wrong {head}"
        narrowed = within.narrowed(where(tag=tag, head_tag=head, gold_head_tag=gold))
        is_narrower = REVERSED_ARC in within.error and WRONG_HEAD not in within.error
        yield Theme(name, count, replace(narrowed, error=(REVERSED_ARC if is_narrower else WRONG_HEAD,)))


def _failures(items: pd.DataFrame, within: Filter) -> Iterator[Theme]:
    """By cause and type or, once the matches all share those, by word."""
    by_cause = items.groupby(["cause", "type"], observed=True).size()
    for (cause, kind), count in by_cause.items():
        narrowed = replace(within, error=(cause,), type=(kind,))
        if len(by_cause) > 1:
            yield Theme(f"{cause}, {kind}", count, narrowed)
        else:
            words = items.word[items.cause.notna()].astype(str).str.casefold().value_counts()
            yield from (Theme(f"{cause}, “{w}”", n, narrowed.narrowed(where(word=w))) for w, n in words.items())


def _of_arc(item: Item, gold: JointParse, predicted: JointParse) -> str:
    assert item.gold_head is not None
    taken = "has no head" if item.head is None else f"hangs from {_quoted(gold, item.head)}"
    reason = f"{_quoted(gold, item.token)} {taken}, but belongs under {_quoted(gold, item.gold_head)}."
    if item.arc == REVERSED:
        reason += " The gold arc is there, turned round."
    if predicted.head_posteriors and item.posterior is not None:
        missed = predicted.head_posteriors[item.token - 1][item.gold_head]
        reason += f" Posterior {item.posterior:.2f}, against {missed:.2f} for the gold head."
    return reason + _mistagged(gold, predicted, [item.token, item.gold_head, item.head])


def _of_alignment(item: Item, gold: JointParse, predicted: JointParse) -> str:
    token, word = item.token, _quoted(gold, item.token)
    truth, guess = gold.alignment(token), predicted.alignment(token)
    wanted, taken = (" and ".join(_quoted(gold, one) for one in argument_tokens(p, token)) for p in (gold, predicted))
    match item.cause:
        case Cause.NO_PROPOSAL:
            boxes = f"both gold boxes of {word}" if len(truth.boxes) == 2 and wanted else f"the gold box of {word}"
            return f"No proposal covers {boxes}: the best reaches IoU {best_offer(gold, predicted, token):.2f}."
        case Cause.WRONG_TYPE:
            own = f"has the type {guess.type}" if guess.type else "is aligned to nothing"
            return f"{word} {own}, but its gold type is {truth.type}.{_mistagged(gold, predicted, [token])}"
        case Cause.SWAPPED:
            return f"{word} has the right two boxes, with subject and object swapped."
        case Cause.WRONG_TREE:
            return f"The tree ties {word} to {taken or 'other words'}, and the gold to {wanted}."
    ranked = predicted.candidates_of(token)
    rank = next((rank for rank, one in enumerate(ranked, 1) if is_grounded(truth, one)), None)
    reason = f"{word} has {'a' if len(guess.boxes) > 1 else 'the'} wrong box, at IoU {item.iou:.2f}."
    reason += f" It is tied to {taken}, and in the gold to {wanted}." if taken and wanted and taken != wanted else ""
    if rank:
        return f"{reason} Candidate {rank} is right."
    return f"{reason} None of its {len(ranked)} candidates is right." if len(ranked) > 1 else reason


def _of_group(item: Item, gold: JointParse, predicted: JointParse) -> str:
    name = " – ".join(gold.tokens[token - 1] for token in item.tokens)
    failed = [token for token in item.tokens if not is_grounded(gold.alignment(token), predicted.alignment(token))]
    if not failed:
        return f"“{name}” has the right boxes, but the tree does not join its words."
    return f"“{name}” fails with {' and '.join(_quoted(gold, token) for token in failed)}."


def _mistagged(gold: JointParse, predicted: JointParse, tokens: Sequence[int | None]) -> str:
    """Only Penn tags are compared, since the gold may have another set."""
    tags = {token: (predicted.tag(token), gold.tag(token)) for token in tokens if token}
    wrong = {token: both for token, both in tags.items() if both[0] != both[1] and PENN_TAGS.issuperset(both)}
    return "".join(f" {_quoted(gold, token)} is tagged {own}, not {right}." for token, (own, right) in wrong.items())


def _quoted(parse: JointParse, token: int) -> str:
    """A word that the caption has twice goes with its number."""
    if not token:
        return "the root"
    word = parse.tokens[token - 1]
    return f"“{word}”" + (f" (word {token})" if parse.tokens.count(word) > 1 else "")
