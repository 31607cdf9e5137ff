"""The reasons for a sentence's errors, in words. The verdicts themselves are read from the run's tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from vlparse_core.analysis.filters.filter import REVERSED_ARC, WRONG_HEAD, Filter
from vlparse_core.analysis.filters.selection import Selection
from vlparse_core.analysis.run_tables import (
    LISTED_FIELDS,
    MEMBERS,
    REVERSED,
    WRONG,
    Analysis,
    Cause,
    Unit,
    names_of,
    tokens_of,
)
from vlparse_core.evaluation.alignments import is_grounded, targets
from vlparse_core.evaluation.columns import Table
from vlparse_core.evaluation.overlaps import INVENTED, MISSED
from vlparse_core.structure import JointParse, NodeType
from vlparse_core.structure.sentence import PENN_TAGS

_MOST_QUOTED = 8  # Words of a span.


class Mistake(NamedTuple):
    """One wrong arc, alignment, pair or triple, with its reason. `kind` is one of a filter's kinds of error.

    A span or a tuple that was missed or invented is one too, and has its `item`, as `names_of` gives it.
    """

    unit: str
    tokens: tuple[int, ...]
    kind: str
    reason: str
    item: str = ""

    @property
    def is_of_arc(self) -> bool:
        return self.kind in (WRONG_HEAD, REVERSED_ARC)


def mistakes(analysis: Analysis, sentence: int, gold: JointParse, predicted: JointParse) -> list[Mistake]:
    """All the mistakes of one sentence. A parse with no tree, or no box, is not judged on those."""
    units = list(MEMBERS) if predicted.has_tree and predicted.has_boxes else [Unit.WORDS]
    found = _of_members({unit: analysis.in_sentence(unit, sentence) for unit in units}, analysis, gold, predicted)
    found += [*_of_spans(analysis, sentence, gold), *_of_tuples(analysis, sentence)]
    return list(dict.fromkeys(found))  # Two nodes of one word may share a pair.


def picked_mistakes(selection: Selection, sentence: int, gold: JointParse, predicted: JointParse) -> list[Mistake]:
    """What `asked_for` keeps of `mistakes`. A filter of words is spared the reasons for the words that it leaves."""
    analysis = selection.analysis
    if selection.unit != Unit.WORDS:
        return asked_for(mistakes(analysis, sentence, gold, predicted), selection, sentence)
    words, matched = analysis.in_sentence(Unit.WORDS, sentence), selection.matches_in(sentence)
    words = words.take([row for row, tokens in enumerate(tokens_of(words, Unit.WORDS)) if tokens in matched])
    return asked_for(_of_members({Unit.WORDS: words}, analysis, gold, predicted), selection, sentence)


def _of_members(
    tables: Mapping[Unit, Table], analysis: Analysis, gold: JointParse, predicted: JointParse
) -> list[Mistake]:
    """The mistakes among these words, pairs and triples of one sentence."""
    found: list[Mistake] = []
    for unit, items in tables.items():
        verdicts = (map(items.names(name).__getitem__, items[name]) for name in ("arc", "cause"))
        for tokens, arc, cause, iou in zip(tokens_of(items, unit), *verdicts, items["iou"], strict=True):
            if unit == Unit.WORDS and arc in (WRONG, REVERSED) and predicted.has_tree:
                kind = REVERSED_ARC if arc == REVERSED else WRONG_HEAD
                reason = _of_arc(tokens[0], arc, gold, predicted, analysis.is_agreement)
                found.append(Mistake(unit.value, tokens, kind, reason))
            if cause and predicted.has_boxes:
                reason = (
                    _of_alignment(tokens[0], cause, iou, gold, predicted)
                    if unit == Unit.WORDS
                    else _of_group(tokens, cause, gold, found)
                )
                found.append(Mistake(unit.value, tokens, cause, reason))
    return found


def _wrong(analysis: Analysis, unit: Unit, sentence: int) -> Table:
    items = analysis.in_sentence(unit, sentence)
    return items.where(items.among("match", (MISSED, INVENTED)) & analysis.judges(unit))


def _of_spans(analysis: Analysis, sentence: int, gold: JointParse) -> Iterator[Mistake]:
    """The spans that were missed, and then those invented. Each names one of the other kind that crosses it."""
    wrong, labels = _wrong(analysis, Unit.SPANS, sentence), dict[tuple[str, tuple[int, ...], str], list[str]]()
    keys = zip(wrong.texts("match").to_pylist(), tokens_of(wrong, Unit.SPANS), names_of(wrong, Unit.SPANS), strict=True)
    for key, label in zip(keys, wrong.texts("label").to_pylist(), strict=True):
        labels.setdefault(key, []).extend([label] if label else [])

    def quoted(tokens: Sequence[int]) -> str:
        words = [gold.tokens[token - 1] for token in tokens]
        return f"“{' '.join(words if len(words) <= _MOST_QUOTED else [*words[:3], '…', *words[-3:]])}”"

    def cross(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
        left, right = sorted((one, other))
        return left[0] < right[0] <= left[-1] < right[-1]

    for (match, tokens, name), own in sorted(labels.items(), key=lambda item: item[0][0] != MISSED):
        has, lacks = ("gold", "run") if match == MISSED else ("run", "gold")
        crossing = min((own for kind, own, _ in labels if kind != match and cross(tokens, own)), key=len, default=())
        reason = f"The {has} has the {' and '.join(own) or 'span'} {quoted(tokens)}, and the {lacks} "
        reason += f"crosses it with {quoted(crossing)}." if crossing else "does not."
        yield Mistake(Unit.SPANS.value, tokens, f"{match} span", reason, name)


def _of_tuples(analysis: Analysis, sentence: int) -> Iterator[Mistake]:
    """The tuples that were missed, and then those that were invented."""
    wrong = _wrong(analysis, Unit.TUPLES, sentence)
    rows = list(zip(*(wrong.texts(name).to_pylist() for name in ("match", "tuple", "type")), strict=True))
    for (match, text, kind), name in sorted(
        zip(rows, names_of(wrong, Unit.TUPLES), strict=True), key=lambda one: one[0][0] != MISSED
    ):
        has, lacks, other = ("gold", "run", INVENTED) if match == MISSED else ("run", "gold", MISSED)
        is_reversed = (other, ", ".join(reversed(text.split(", "))), NodeType.RELATIONSHIP) in rows
        reason = f"The {has} has the {kind} ({text}), and the {lacks} {'reverses it' if is_reversed else 'does not'}."
        yield Mistake(Unit.TUPLES.value, (), f"{match} tuple", reason, name)


def asks_about(wanted: Filter) -> tuple[bool, bool]:
    """Whether a filter asks about arcs, and whether about alignments. With no kind of error, it asks about both."""
    if wanted.unit in LISTED_FIELDS:
        return False, False
    of_arcs = {WRONG_HEAD, REVERSED_ARC} & set(wanted.error)
    arcs = wanted.unit == Unit.WORDS and bool(of_arcs or not wanted.error)
    return arcs, bool(set(wanted.error) - of_arcs or not wanted.error)


def asked_for(found: Sequence[Mistake], selection: Selection, sentence: int) -> list[Mistake]:
    """Those of a sentence's mistakes that the filter picks."""
    if selection.unit in LISTED_FIELDS:
        names = names_of(selection.picked_in(sentence), selection.unit)
        return [one for one in found if one.item in names]
    matched = selection.matches_in(sentence)
    arcs, alignments = asks_about(selection.filter)
    own = [one for one in found if one.unit == selection.filter.unit and one.tokens in matched]
    return [one for one in own if (arcs if one.is_of_arc else alignments)]


def _of_arc(token: int, verdict: str, gold: JointParse, predicted: JointParse, is_agreement: bool) -> str:
    head, wanted = predicted.heads[token - 1], gold.heads[token - 1]
    assert wanted is not None
    taken = "has no head" if head is None else f"hangs from {_quoted(gold, head)}"
    whose, belongs = ("reference", "and in the reference from") if is_agreement else ("gold", "but belongs under")
    reason = f"{_quoted(gold, token)} {taken}, {belongs} {_quoted(gold, wanted)}."
    if verdict == REVERSED:
        reason += f" The {whose} arc is there, turned round."
    if predicted.head_posteriors and (posterior := predicted.arc_posterior(token)) is not None:
        missed = predicted.head_posteriors[token - 1][wanted]
        reason += f" Posterior {posterior:.2f}, against {missed:.2f} for the {whose} head."
    return reason + _mistagged(gold, predicted, [token, wanted, head], is_agreement)


def _of_alignment(token: int, cause: str, iou: float, gold: JointParse, predicted: JointParse) -> str:
    word = _quoted(gold, token)
    truth, guess = gold.alignment(token), predicted.alignment(token)
    wanted, taken = (" and ".join(_quoted(gold, one) for one in _arguments(p, token)) for p in (gold, predicted))
    match cause:
        case Cause.NO_PROPOSAL:
            boxes = f"both gold boxes of {word}" if len(truth.boxes) == 2 and wanted else f"the gold box of {word}"
            best = min(max(map(target.iou, predicted.proposals or ())) for target in targets(truth))
            return f"No proposal covers {boxes}: the best reaches IoU {best:.2f}."
        case Cause.WRONG_TYPE:
            own = f"has the type {guess.type}" if guess.type else "is aligned to nothing"
            return f"{word} {own}, but its gold type is {truth.type}.{_mistagged(gold, predicted, [token])}"
        case Cause.SWAPPED:
            return f"{word} has the right two boxes, with subject and object swapped."
        case Cause.WRONG_TREE:
            return f"The tree ties {word} to {taken or 'other words'}, and the gold to {wanted}."
    ranked = predicted.candidates_of(token)
    rank = next((rank for rank, one in enumerate(ranked, 1) if is_grounded(truth, one)), None)
    reason = f"{word} has {'a' if len(guess.boxes) > 1 else 'the'} wrong box, at IoU {iou:.2f}."
    reason += f" It is tied to {taken}, and in the gold to {wanted}." if taken and wanted and taken != wanted else ""
    if rank:
        return f"{reason} Candidate {rank} is right."
    return f"{reason} None of its {len(ranked)} candidates is right." if len(ranked) > 1 else reason


def _of_group(tokens: Sequence[int], cause: str, gold: JointParse, found: Sequence[Mistake]) -> str:
    """The reason for a wrong pair or triple. `found` already has the mistakes of the sentence's words."""
    name = " – ".join(gold.tokens[token - 1] for token in tokens)
    if cause == Cause.WRONG_NEGATION:
        return f"“{name}” has the right boxes and arcs, but is negated in only one of the run and the gold."
    ungrounded = {one.tokens for one in found if not one.is_of_arc}
    failed = [token for token in tokens if (token,) in ungrounded]
    if not failed:
        return f"“{name}” has the right boxes, but the tree does not join its words."
    return f"“{name}” fails with {' and '.join(_quoted(gold, token) for token in failed)}."


def _arguments(parse: JointParse, token: int) -> tuple[int, ...]:
    """The head words of the objects that are the arguments of the token's attribute or relationship."""
    heads = {node.id: node.head for node in parse.scene_graph}
    nodes = sorted((node for node in parse.scene_graph if token in node.tokens), key=lambda node: node.head != token)
    return tuple(heads[argument] for argument in nodes[0].arguments if argument is not None) if nodes else ()


def _mistagged(
    gold: JointParse, predicted: JointParse, tokens: Sequence[int | None], is_agreement: bool = False
) -> str:
    """A remark on each of these tokens that has a wrong tag. Only Penn tags are compared, as gold may have others."""
    tags = {token: (predicted.tag(token), gold.tag(token)) for token in tokens if token}
    wrong = {token: both for token, both in tags.items() if both[0] != both[1] and PENN_TAGS.issuperset(both)}
    but = "and in the reference" if is_agreement else "not"
    return "".join(f" {_quoted(gold, token)} is tagged {own}, {but} {right}." for token, (own, right) in wrong.items())


def _quoted(parse: JointParse, token: int) -> str:
    """A word in quotation marks, with its number if the caption has it twice."""
    if not token:
        return "the root"
    word = parse.tokens[token - 1]
    return f"“{word}”" + (f" (word {token})" if parse.tokens.count(word) > 1 else "")
