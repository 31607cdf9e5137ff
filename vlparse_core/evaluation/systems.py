"""Any number of systems on one gold: each metric's mean over a system's seeds, and its test against one system."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from vlparse_core.errors import VlparseError
from vlparse_core.evaluation.comparison import on_shared_sentences
from vlparse_core.evaluation.disagreements import self_f1
from vlparse_core.evaluation.metrics import BRACKETS, METRICS, SUPPORT_ERROR, metric
from vlparse_core.evaluation.phrases import PHRASE_METRICS, PROTOCOLS, depth_remarks, phrase_totals
from vlparse_core.evaluation.rates import TOO_FEW_PHOTOS, PhotoNumbers, Totals, paired_p_values
from vlparse_core.evaluation.scorecard import Coverage, coverage
from vlparse_core.evaluation.scoring import Scoring, side_by_side
from vlparse_core.evaluation.support import support_calibration

SELF_F1 = "self_f1"
PHRASE_TITLES = {
    f"{protocol}_{name}": f"{title}, {box.lower()}"
    for protocol, box in PROTOCOLS.items()
    for name, title in PHRASE_METRICS.items()
}


def metric_titles() -> dict[str, str]:
    """The title of each column that a table of systems can have, by its key."""
    own = {name: metric(name).short_title or metric(name).title for name in METRICS}
    return own | {SUPPORT_ERROR: "Support ECE", SELF_F1: "Self-F1"} | PHRASE_TITLES


@dataclass(frozen=True)
class Score:
    """One metric of one system, in percent, with a value for each seed. `p` is against the chosen system."""

    seeds: tuple[float, ...]
    p: float | None = None

    @property
    def mean(self) -> float:
        return fmean(self.seeds)

    @property
    def deviation(self) -> float | None:
        """The sample standard deviation, if there are several seeds."""
        return stdev(self.seeds) if len(self.seeds) > 1 else None


@dataclass(frozen=True)
class SystemTable:
    """Systems by metrics. `scores` has each metric's column, which lacks the systems that it does not measure.

    `seeds` has each system's number of runs. `warnings` say where the runs do not cover the same sentences.
    """

    seeds: dict[str, int]
    scores: dict[str, dict[str, Score]]
    against: str | None
    remarks: list[str]
    warnings: list[str]

    def best(self, name: str, digits: int) -> list[str]:
        """The systems with the best mean to so many decimals. Self-F1 has none, and nor has a column of one."""
        shown = {system: round(score.mean, digits) for system, score in self.scores[name].items()}
        if name == SELF_F1 or len(shown) < 2:
            return []
        best = (min if name == SUPPORT_ERROR else max)(shown.values())
        return [system for system, mean in shown.items() if mean == best]


def system_table(
    systems: Mapping[str, Mapping[str, Scoring]],
    metrics: Sequence[str] = (),
    against: str | None = None,
    phrases: bool = False,
    seed: int = 0,
) -> SystemTable:
    """Score systems, each given as its runs by their names, on the sentences for which all runs have gold.

    Without `metrics`, the table has those that measure any system and are no details.
    """
    labels = [(system, run) for system, runs in systems.items() for run in runs]
    scorings = side_by_side([systems[system][run] for system, run in labels])
    shared = on_shared_sentences([(run, scoring) for (_, run), scoring in zip(labels, scorings, strict=True)])
    runs: dict[str, list[_Outcome]] = {system: [] for system in systems}
    remarks, warnings = [], []
    for (system, run), scoring, (sentences, photos) in zip(labels, scorings, shared, strict=True):
        covered = coverage(sentences, photos.count, scoring.is_agreement)
        runs[system].append(_Outcome.of(scoring, photos, covered, phrases))
        remarks += [f"{run}: {one}" for one in (depth_remarks(scoring.depth(photos)) if phrases else ())]
        remarks += [f"{run}: the first whose words no gold has: {one}" for one in scoring.unmatched[:1]]
        if len(sentences) < len(scoring.with_gold):
            warnings.append(
                f"{run} has gold for {len(scoring.with_gold):,} sentences. "
                f"Only the {len(sentences):,} that all runs have are compared."
            )
        if covered.missing:
            warnings.append(
                f"{run} has no prediction for {covered.missing:,} of {covered.sentences:,} sentences, "
                "which count as wrong."
            )
    values = _values(runs)
    chosen = _chosen(values, metrics)
    p = _p_values(runs, chosen, against, seed)
    warnings += [TOO_FEW_PHOTOS] * (None in p.values())
    scores = {
        name: {system: Score(own, p.get((name, system))) for system, own in values[name].items()} for name in chosen
    }
    seeds = {system: len(own) for system, own in runs.items()}
    return SystemTable(seeds, scores, against, [covered.of_gold, *remarks], warnings)


@dataclass(frozen=True)
class _Outcome:
    """One run's percentage in each metric that measures it, and its totals in those that are shares."""

    scoring: Scoring
    totals: dict[str, Totals]
    percents: dict[str, float]

    @classmethod
    def of(cls, scoring: Scoring, photos: PhotoNumbers, covered: Coverage, phrases: bool) -> "_Outcome":
        totals = {name: own for name, own in scoring.totals(photos) if name not in covered.unmeasured}
        if phrases and scoring.depth(photos):
            has_proposals = bool(scoring.scored_sentences["has_proposals"].any())
            by_phrase = phrase_totals(scoring.phrases, photos, has_proposals, by_category=False)
            totals |= {f"{key.protocol}_{key.name}": own for key, own in by_phrase}
        totals = {name: own for name, own in totals.items() if own.scored.any()}
        percents = {name: own.rate().percent or 0.0 for name, own in totals.items()}
        supports = scoring.supports.where(photos.numbers[scoring.supports["sentence"]] < photos.count)
        found = support_calibration(supports)
        return cls(scoring, totals, percents | ({SUPPORT_ERROR: found.error} if found else {}))


def _values(runs: Mapping[str, Sequence[_Outcome]]) -> dict[str, dict[str, tuple[float, ...]]]:
    """Each metric's value in each seed, for the systems all of whose seeds it measures."""
    values: dict[str, dict[str, tuple[float, ...]]] = {name: {} for name in metric_titles()}
    for system, seeds in runs.items():
        for name, column in values.items():
            if all(name in one.percents for one in seeds):
                column[system] = tuple(one.percents[name] for one in seeds)
        has_brackets = all(BRACKETS in one.scoring.families for one in seeds)
        if has_brackets and (alike := self_f1([one.scoring for one in seeds])) is not None:
            values[SELF_F1][system] = (alike,)
    return {name: column for name, column in values.items() if column}


def _chosen(measured: Collection[str], asked: Sequence[str]) -> list[str]:
    if not measured:
        raise VlparseError("No metric measures any of these systems. Give gold of the kind that they predict.")
    if lacking := [name for name in asked if name not in measured]:
        raise VlparseError(
            f"The metric {lacking[0]!r} measures none of these systems. They have {', '.join(measured)}."
        )
    details = {SUPPORT_ERROR, *(name for name in METRICS if metric(name).is_detail)}
    return list(dict.fromkeys(asked)) or [name for name in measured if name not in details] or list(measured)


def _p_values(
    runs: Mapping[str, Sequence[_Outcome]], metrics: Sequence[str], against: str | None, seed: int
) -> dict[tuple[str, str], float | None]:
    """The p-value of each other system's mean against that of `against`, by metric and system."""
    if against is None:
        return {}
    totals = {
        (name, system): [one.totals[name] for one in seeds]
        for name in metrics
        for system, seeds in runs.items()
        if all(name in one.totals for one in (*seeds, *runs[against]))
    }
    return paired_p_values(totals, {key: (key[0], against) for key in totals if key[1] != against}, seed)
