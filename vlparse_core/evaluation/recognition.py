"""Precision, recall and F of a recogniser's decisions, as percentages."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from jaxtyping import Bool, Float

from vlparse_core.structure.grammar import COMPLETE_EM, Induction


@dataclass(frozen=True)
class Recognition:
    """The counts behind precision, recall and F: true and false queries that were accepted, and all true ones."""

    accepted_true: int
    accepted_false: int
    true: int

    @classmethod
    def of(cls, labels: Sequence[bool], accepted: Bool[np.ndarray, " query"]) -> "Recognition":
        is_true = np.array(labels)
        return cls(int((accepted & is_true).sum()), int((accepted & ~is_true).sum()), int(is_true.sum()))

    @property
    def precision(self) -> float:
        return 100 * self.accepted_true / max(self.accepted_true + self.accepted_false, 1)

    @property
    def recall(self) -> float:
        return 100 * self.accepted_true / max(self.true, 1)

    @property
    def f(self) -> float:
        return 200 * self.accepted_true / max(self.accepted_true + self.accepted_false + self.true, 1)


@dataclass(frozen=True)
class SweepRow:
    """One method's result. Only the paper's grammar has settings of induction."""

    method: str
    induction: Induction | None
    recognition: Recognition

    @property
    def extensions(self) -> list[str]:
        """What sets the row's grammar apart from those of the grid of S, k and t."""
        if not (one := self.induction):
            return []
        names = {
            f"{one.n_best} parses": one.n_best > 1,
            "across categories": one.across,
            "EM to completion": one.iterations == COMPLETE_EM,
        }
        return [name for name, applies in names.items() if applies]


@dataclass(frozen=True)
class Sweep:
    """The results of many recognisers on one draw of queries. A curve holds the precision at each recall."""

    name: str
    groundings: int
    descriptions: int
    true: int
    false: int
    rows: list[SweepRow]
    curves: dict[str, dict[int, float]]

    @property
    def summary(self) -> str:
        return (
            f"{self.name}: {self.groundings:,} groundings with {self.descriptions:,} training descriptions, "
            f"{self.true:,} true queries and {self.false:,} false."
        )

    def table(self) -> list[dict[str, str]]:
        """The rows as they are printed, each from column name to text."""
        rows = []
        for row in self.rows:
            method, one, scores = row.method, row.induction, row.recognition
            settings = [f"{value:g}" for value in (one.rounds, one.k, one.t)] if one else [""] * 3
            cells = [", ".join([method, *row.extensions]), *settings]
            cells += [f"{value:.1f}" for value in (scores.precision, scores.recall, scores.f)]
            rows.append(dict(zip(("Method", "S", "k", "t", "Precision", "Recall", "F"), cells, strict=True)))
        return rows


def precision_at(
    labels: Sequence[bool], scores: Float[np.ndarray, " query"], recalls: Sequence[int]
) -> dict[int, float]:
    """The precision at the highest threshold that gives each recall.

    A score of 0 is never accepted, so some recalls may be out of reach.
    """
    true = np.sort(scores[np.array(labels)])[::-1]
    thresholds = {recall: true[-(-recall * len(true) // 100) - 1] for recall in recalls}
    return {recall: Recognition.of(labels, scores >= cut).precision for recall, cut in thresholds.items() if cut}


def best_threshold(labels: Sequence[bool], scores: Float[np.ndarray, " query"]) -> float:
    """The score from which accepting gives the best F."""
    true, thresholds = np.sort(scores[np.array(labels)]), np.unique(scores[np.isfinite(scores)])
    right = len(true) - np.searchsorted(true, thresholds)
    accepted = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    return float(thresholds[np.argmax(right / (accepted + len(true)))])
