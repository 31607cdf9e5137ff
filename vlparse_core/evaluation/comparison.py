"""Two systems on the same gold, by the paired bootstrap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.arcs import arc_table
from vlparse_core.evaluation.bootstrap import Difference, paired_differences, photo_numbers
from vlparse_core.evaluation.coverage import coverage
from vlparse_core.evaluation.join import Joined
from vlparse_core.evaluation.metrics import TITLES, headline_outcomes
from vlparse_core.evaluation.phrases import PhraseMetric, depth_remarks, phrase_outcomes, ranking_depth
from vlparse_core.structure import JointParse

_MEND = "`vlparse compare A B --gold FILE` scores both on one."


@dataclass(frozen=True)
class Comparison:
    """Only the metrics that measure something of both systems. `remarks` say what the figures rest on."""

    differences: dict[str, Difference]
    phrases: dict[PhraseMetric, Difference]
    remarks: list[str]


def compare(a: Sequence[Joined], b: Sequence[Joined], *, phrases: bool = False, seed: int = 0) -> Comparison:
    """Where the two golds hold different sentences, those in both are compared."""
    shared_a, shared_b = _shared(a, b)
    either = [(gold, one or other) for (gold, one), (_, other) in zip(shared_a, shared_b, strict=True)]
    photos, sides = photo_numbers(either), {"A": shared_a, "B": shared_b}
    remarks, unmeasured = [coverage(either).of_gold], set[str]()
    if len(either) < max(len(a), len(b)):
        remarks.append(f"A has gold for {len(a):,} sentences and B for {len(b):,}. Only those in both are compared.")
    for name, side in sides.items():
        covered = coverage(side)
        unmeasured |= covered.unmeasured.keys()
        own = covered.of_predictions + (depth_remarks(ranking_depth(side)) if phrases else [])
        remarks += [f"{name}: {remark}" for remark in own]

    outcomes_a, outcomes_b = (headline_outcomes(side, arc_table(side)) for side in sides.values())
    found = paired_differences(outcomes_a, outcomes_b, photos, seed)
    by_phrase = {}
    if phrases and all(map(ranking_depth, sides.values())):
        overall_a, overall_b = (
            (one for one in phrase_outcomes(side) if one[1].category is None) for side in sides.values()
        )
        by_phrase = paired_differences(overall_a, overall_b, photos, seed)
    differences = {name: found[name] for name in TITLES if name in found.keys() - unmeasured}
    lack = [] if differences or by_phrase else ["No metric measures both systems, so there is nothing to compare."]
    return Comparison(differences, by_phrase, lack + remarks)


def _shared(a: Sequence[Joined], b: Sequence[Joined]) -> tuple[list[Joined], list[Joined]]:
    by_name_a, by_name_b = _by_name(a), _by_name(b)
    if not (names := [name for name in by_name_a if name in by_name_b]):
        raise VlparseError(f"The two runs' golds have no sentence in common. {_MEND}")
    for name in names:
        if _scored_part(by_name_a[name][0]) != _scored_part(by_name_b[name][0]):
            raise VlparseError(f"The two runs have different gold for sentence {name}. {_MEND}")
    return [by_name_a[name] for name in names], [by_name_b[name] for name in names]


def _by_name(joined: Sequence[Joined]) -> dict[str, Joined]:
    """By id or, unless every sentence has its own, by number."""
    by_id = {str(gold.id): (gold, predicted) for gold, predicted in joined if gold.id is not None}
    return by_id if len(by_id) == len(joined) else {str(number): one for number, one in enumerate(joined, 1)}


def _scored_part(gold: JointParse) -> JointParse:
    """Gold is the same though its photos have moved, or it has lost what no metric reads."""
    return replace(
        gold, id=None, image=None, lemmas=None, rewriting=None, proposals=None, candidates=None, head_posteriors=None
    )
