"""Where each sample stands, the gold that is ready, and each annotator's scores against it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from vlparse_core.annotation.refinement.gold import as_gold
from vlparse_core.annotation.refinement.voting import Vote, vote
from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.metrics import INSTANCES, metric
from vlparse_core.evaluation.rates import Rate
from vlparse_core.evaluation.scoring import evaluate
from vlparse_core.store.refinement import Answer, Refinement, Settlement
from vlparse_core.structure import JointParse
from vlparse_core.structure.alignment import head_alignments

_LISTED = 12


class Stage(StrEnum):
    """How far a sample has come on its way into the gold."""

    AGREED = "agreed"
    SETTLED = "settled"
    DISPUTED = "unsettled"
    WAITING = "too few answers"


@dataclass(frozen=True)
class SampleStatus:
    """The state of one sample. `answers` has each annotator's latest, and `counted` omits those who are left out."""

    sample: int
    answers: tuple[Answer, ...]
    counted: tuple[Answer, ...]
    settlement: Settlement | None
    is_waiting: bool

    @property
    def stage(self) -> Stage:
        if self.settlement:
            return Stage.SETTLED
        if self.is_waiting:
            return Stage.WAITING
        return Stage.DISPUTED if self.vote().disputes else Stage.AGREED

    @property
    def refined(self) -> JointParse | None:
        """The sample's settled or agreed parse, if it has one."""
        if self.settlement:
            return self.settlement.parse
        return self.vote().merged if self.stage == Stage.AGREED else None

    def vote(self, side: int = 0) -> Vote:
        """The majority of the counted answers. Where there is none, it follows the answer at index `side`."""
        return _vote(self.counted, side)

    def is_answered_by(self, name: str) -> bool:
        return any(answer.annotator == name for answer in self.answers)

    def is_for(self, name: str) -> bool:
        """Whether this person may settle it, or think again about their own settlement."""
        if self.settlement:
            return self.settlement.annotator == name
        return not self.is_answered_by(name) and self.stage == Stage.DISPUTED


@dataclass(frozen=True)
class AnnotatorScore:
    """One annotator's accuracy against the merged gold."""

    annotator: str
    is_left_out: bool
    answers: int
    scored: int  # The answers to samples that have gold.
    rates: dict[str, Rate]

    @property
    def title(self) -> str:
        return f"{self.annotator} (left out)" if self.is_left_out else self.annotator

    def cells(self) -> dict[str, str]:
        """The annotator's column of a table, with each rate beside its count."""
        rates = {metric(name).title: rate for name, rate in self.rates.items() if rate.count}
        counts = {"Samples answered": f"{self.answers:,}", "Samples scored": f"{self.scored:,}"}
        return counts | {
            title: f"{rate.percent:.1f}% ({rate.right:,} of {rate.count:,})" for title, rate in rates.items()
        }


def sample_statuses(
    refinement: Refinement, without: Collection[str] = (), needed: int | None = None
) -> list[SampleStatus]:
    """The state of every sample.

    `without` leaves out more annotators than the refinement does, and `needed` replaces its number of annotators.
    """
    left_out = refinement.left_out() | {_known(refinement, name) for name in without}
    answers, settlements = defaultdict(list), defaultdict(list)
    for answer in refinement.answers():
        answers[answer.sample].append(answer)
    for settlement in refinement.settlements():
        if settlement.annotator not in left_out:
            settlements[settlement.sample].append(settlement)
    return [
        _standing(sample, tuple(answers[sample]), settlements[sample], left_out, needed or refinement.annotators)
        for sample in range(1, len(refinement) + 1)
    ]


def by_stage(samples: Sequence[SampleStatus]) -> dict[Stage, list[int]]:
    """The numbers of the samples at each stage."""
    numbers: dict[Stage, list[int]] = {stage: [] for stage in Stage}
    for standing in samples:
        numbers[standing.stage].append(standing.sample)
    return numbers


def not_in_gold(samples: Sequence[SampleStatus]) -> list[str]:
    """A sentence for each cause that keeps samples out of the gold."""
    stages, sentences = by_stage(samples), []
    for stage in (Stage.DISPUTED, Stage.WAITING):
        if numbers := stages[stage]:
            more = f" and {len(numbers) - _LISTED:,} more" if len(numbers) > _LISTED else ""
            sentences.append(f"Not in the gold ({stage}): sample {', '.join(map(str, numbers[:_LISTED]))}{more}.")
    return sentences


def merged_gold(refinement: Refinement, samples: Sequence[SampleStatus]) -> dict[int, JointParse]:
    """The gold of the agreed and the settled samples, by sample, in the source's order."""
    refined = {standing.sample: parse for standing in samples if (parse := standing.refined)}
    return {number: as_gold(start, refined[number]) for number, start in refinement.samples(refined).items()}


def scores(samples: Sequence[SampleStatus], gold: dict[int, JointParse]) -> list[AnnotatorScore]:
    """The score of everyone who has answered, whether left out or not."""
    answers: dict[str, list[Answer]] = defaultdict(list)
    for standing in samples:
        for answer in standing.answers:
            answers[answer.annotator].append(answer)
    counted, found = {answer.annotator for standing in samples for answer in standing.counted}, []
    for name, own in sorted(answers.items()):
        scored = [answer for answer in own if answer.sample in gold]
        rates = evaluate([gold[one.sample] for one in scored], list(map(_as_prediction, scored))) if scored else {}
        # An annotator gives an object one box, and corrects words, not brackets or tuples.
        rates = {name: rate for name, rate in rates.items() if name != INSTANCES and not metric(name).family}
        found.append(AnnotatorScore(name, name not in counted, len(own), len(scored), rates))
    return found


def _standing(
    sample: int, answers: tuple[Answer, ...], settlements: Sequence[Settlement], left_out: set[str], needed: int
) -> SampleStatus:
    """The state of one sample.

    A settlement holds as long as every answer that counts is one that it judged. Its maker counts as one more.
    """
    counted = tuple(answer for answer in answers if answer.annotator not in left_out)
    for settlement in reversed(settlements):
        if len(counted) >= max(needed - 1, 1) and all(answer.serial in settlement.judged for answer in counted):
            return SampleStatus(sample, answers, counted, settlement, is_waiting=False)
    return SampleStatus(sample, answers, counted, None, is_waiting=len(counted) < needed)


@lru_cache(maxsize=20_000)
def _vote(answers: tuple[Answer, ...], side: int) -> Vote:
    """The vote, cached. A saved answer never changes, so a page votes again only on samples that have a new one."""
    return vote([answer.parse for answer in answers], side)


def _known(refinement: Refinement, typed: str) -> str:
    if (name := refinement.name_of(typed)) not in (names := refinement.names()):
        raise VlparseError(f"Nobody called {typed!r} has worked on {refinement.folder}, only: {', '.join(names)}.")
    return name


def _as_prediction(answer: Answer) -> JointParse:
    """The answer with the alignments that its graph implies. It has no id, so it is joined to its gold by order."""
    parse = answer.parse
    return replace(parse, id=None, alignments=head_alignments(parse.scene_graph, len(parse.tokens)))
