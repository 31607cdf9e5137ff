"""One annotator's work: what is left to do, and saving an answer or a settlement, with what that would lose."""

from collections.abc import Sequence

from vlparse_core.annotation.refinement.editable import check, gaps
from vlparse_core.annotation.refinement.merging import SampleStatus, sample_statuses
from vlparse_core.errors import VlparseError
from vlparse_core.store.refinement import Refinement
from vlparse_core.structure import JointParse


def to_answer(samples: Sequence[SampleStatus], name: str) -> list[int]:
    """The samples that have too few answers, and none from this person."""
    return [standing.sample for standing in samples if standing.is_waiting and not standing.is_answered_by(name)]


def to_settle(samples: Sequence[SampleStatus], name: str) -> list[int]:
    """The disagreements that are open, and in which this person has no part."""
    return [standing.sample for standing in samples if standing.is_for(name) and not standing.settlement]


def next_in_queue(queue: Sequence[int], sample: int) -> int:
    """The queue's next sample after this one, going round. With an empty queue it is this one."""
    return next((other for other in queue if other > sample), queue[0] if queue else sample)


def answer_warnings(refinement: Refinement, sample: int, name: str, parse: JointParse) -> list[str]:
    """What an annotator should know before this answer is saved: its gaps, and a settlement that it would undo."""
    standing, saved = sample_statuses(refinement)[sample - 1], refinement.answer(sample, name)
    if saved and saved.parse == parse:
        return []
    found = [gap.message for gap in gaps(parse, refinement.sample(sample))]
    if standing.settlement and refinement.name_of(name) not in refinement.left_out():
        found.append(f"{standing.settlement.annotator} has settled this sample. A new answer drops that settlement.")
    return found


def withdrawal_warnings(refinement: Refinement, sample: int, name: str) -> list[str]:
    """What an annotator should know before their answer is withdrawn: a settlement that would go with it."""
    settlement = sample_statuses(refinement)[sample - 1].settlement
    if settlement is None or sample_statuses(refinement, [name])[sample - 1].settlement:
        return []
    return [f"{settlement.annotator} has settled sample {sample}. Without your answer, that settlement is dropped."]


def save_answer(refinement: Refinement, sample: int, name: str, parse: JointParse) -> None:
    """Save an annotator's parse of a sample, if it passes the checks."""
    check(parse)
    saved = refinement.answer(sample, name)
    if saved is None or saved.parse != parse:  # The same answer again must not undo a settlement.
        refinement.add_answer(sample, name, parse)


def save_settlement(refinement: Refinement, seen: SampleStatus, name: str, parse: JointParse) -> None:
    """Save a third person's decision on a disputed sample, if it passes the checks.

    `seen` is the standing that they had before them, which somebody else may have changed since.
    """
    check(parse)
    name, now = refinement.name_of(name), sample_statuses(refinement)[seen.sample - 1]
    if now.is_answered_by(name):
        raise VlparseError(f"{name} answered this sample. Ask a third person to settle it.")
    if name in refinement.left_out():
        raise VlparseError(f"{name} is left out, so this settlement would not count. Take them back under Results.")
    if now.counted != seen.counted or not now.is_for(name):
        raise VlparseError(f"Sample {seen.sample} has had another answer or a settlement since it was opened.")
    if not (now.settlement and now.settlement.parse == parse):
        refinement.add_settlement(seen.sample, name, parse, [answer.serial for answer in seen.counted])
