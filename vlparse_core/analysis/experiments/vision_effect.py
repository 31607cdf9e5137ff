"""What true photos add to the trees, over shuffled photos and over none."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from vlparse_core.evaluation.arcs import ATTACHMENT, attachment_outcomes
from vlparse_core.evaluation.bootstrap import Mean, over_seeds
from vlparse_core.evaluation.flat.batch import Pairing
from vlparse_core.evaluation.flat.verdicts import BatchVerdicts
from vlparse_core.evaluation.metrics import metric
from vlparse_core.evaluation.outcomes import PhotoNumbers, Totals
from vlparse_core.evaluation.scoring import Scoring
from vlparse_core.evaluation.tables import Row, interval_text

TRUE, SHUFFLED, NO_PHOTOS = CONDITIONS = ("true", "shuffled", "no")
_TITLES = {name: metric(name).title for name in ("dda", "uda")} | {ATTACHMENT: "Prepositional attachment"}


@dataclass(frozen=True)
class VisionEffect:
    """The experiment's figures, by condition and then by metric. A gain is true photos' figure less a condition's."""

    figures: dict[str, dict[str, Mean]]
    gains: dict[str, dict[str, Mean]]

    def helps(self, key: str) -> bool:
        """Whether true photos beat both other conditions on this metric, each with an interval above 0."""
        return all((gain[key].interval or (0, 0))[0] > 0 for gain in self.gains.values())

    @property
    def verdict(self) -> str:
        """The finding, in one sentence."""
        findings = [
            f"{'raise' if self.helps(key) else 'do not measurably raise'} {name}"
            for key, name in (("dda", "DDA"), (ATTACHMENT, "prepositional attachment"))
            if key in self.figures[TRUE]
        ]
        return f"True photos {', and '.join(findings)}, over both shuffled photos and none."

    @property
    def rows(self) -> list[Row]:
        levels = [(f"{name.capitalize()} photos", means, ".1f") for name, means in self.figures.items()]
        gains = [(f"True less {name} photos", means, "+.2f") for name, means in self.gains.items()]
        return [
            {"Condition": title} | {_TITLES[key]: _cell(mean, style) for key, mean in means.items()}
            for title, means, style in levels + gains
        ]

    @property
    def record(self) -> dict[str, Any]:
        """The object of `does-vision-help --json`."""

        def plain(table: dict[str, dict[str, Mean]]) -> dict[str, Any]:
            return {
                name: {key: {"mean": mean.value, **asdict(mean)} for key, mean in means.items()}
                for name, means in table.items()
            }

        helps = {key: self.helps(key) for key in self.figures[TRUE]}
        return {"figures": plain(self.figures), "gains": plain(self.gains), "helps": helps}


def vision_effect(runs: Mapping[str, Sequence[Pairing]]) -> VisionEffect:
    """Compare the conditions. Each has a run for each seed, and all runs have the same captions in the same order."""
    photos = Scoring.of(runs[TRUE][0]).photos
    totals = {name: [_totals(run, photos) for run in own] for name, own in runs.items()}
    return VisionEffect(
        {name: over_seeds(own) for name, own in totals.items()},
        {name: over_seeds(totals[TRUE], less=totals[name]) for name in (SHUFFLED, NO_PHOTOS)},
    )


def _totals(run: Pairing, photos: PhotoNumbers) -> dict[str, Totals]:
    totals = {name: own for name, own in Scoring.of(run).totals(photos) if name in _TITLES}
    outcomes = [attachment_outcomes(BatchVerdicts(batch)) for batch in run.batches(())]
    return totals | {ATTACHMENT: photos.totals(*map(np.concatenate, zip(*outcomes, strict=True)))}


def _cell(mean: Mean, style: str) -> str:
    return f"{mean.value:{style}}" + (f" ({interval_text(mean.interval, style)})" if mean.interval else "")
