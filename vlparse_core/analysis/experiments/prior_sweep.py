"""Does vision help syntax where there are fewer rules? The same question at each strength of the written tree prior."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vlparse_core.analysis.experiments.does_vision_help import (
    NO_PHOTOS,
    SHUFFLED,
    VisionEffect,
    cell,
    does_vision_help,
)
from vlparse_core.analysis.experiments.experiment import Experiment
from vlparse_core.analysis.plots.plot import Mark, Plot
from vlparse_core.evaluation.rates import Rate
from vlparse_core.evaluation.reports import Row
from vlparse_core.inference.source import Source
from vlparse_core.progress import console
from vlparse_core.training.recipe import PRESETS, Recipe

STRENGTHS = (0, 0.25, 0.5, 1)
_WEIGHTS = ("context_bonus", "rule_bonus", "leaf_penalty", "length_penalty")


@dataclass(frozen=True)
class PriorSweep:
    """The effect of vision at each strength of the prior, where 0 is no prior and 1 is that of `default`."""

    effects: Mapping[float, VisionEffect]

    @property
    def rows(self) -> list[Row]:
        return [
            {"Prior": f"{strength:g}"}
            | {f"{name.capitalize()} photos": cell(own["dda"], ".1f") for name, own in effect.figures.items()}
            | {f"True less {name}": cell(own["dda"], "+.1f") for name, own in effect.gains.items()}
            for strength, effect in self.effects.items()
        ]

    @property
    def verdict(self) -> str:
        """The finding, in two sentences."""
        weakest = min(self.effects)
        shuffled, none = (self.effects[weakest].gains[name]["dda"].value for name in (SHUFFLED, NO_PHOTOS))
        helped = [f"{strength:g}" for strength, effect in self.effects.items() if effect.helps("dda")]
        where = f"at a strength of {' and '.join(helped)}" if helped else "at no strength"
        return (
            f"With no prior, true photos gain {shuffled:+.1f} points of DDA over shuffled ones and {none:+.1f} over "
            f"none. They measurably beat both {where}."
        )

    @property
    def plot(self) -> Plot:
        marks = [
            Mark(f"{name} photos", f"{strength:g}", mean.value, Rate(right, mean.count, mean.interval))
            for strength, effect in self.effects.items()
            for name, own in effect.figures.items()
            for mean in [own["dda"]]
            for right in [mean.value / 100 * mean.count]
        ]
        return Plot("DDA by the strength of the tree prior", "lines", "Strength of the tree prior", "DDA (%)", marks)

    @property
    def record(self) -> dict[str, Any]:
        """The object of `does-vision-help --sweep --json`."""
        return {"sweep": [{"strength": strength} | effect.record for strength, effect in self.effects.items()]}


def at_strength(recipe: Recipe, strength: float) -> Recipe:
    """The recipe under `default`'s tree prior, with all its weights times `strength`. At 0 no rule is left."""
    if not strength:
        return recipe.changed(tree_prior=False)
    full = PRESETS["default"].in_language(recipe.model.language).model
    weights = {name: strength * getattr(full, name) for name in _WEIGHTS}
    return recipe.changed(tree_prior=True, rules=full.rules, tagger=full.tagger, **weights)


def sweep_prior(experiment: Experiment, recipe: Recipe, source: Source, seeds: int) -> PriorSweep:
    """Train and score the recipe at each of `STRENGTHS`, under each condition and with so many seeds."""
    effects = {}
    for strength in STRENGTHS:
        console.print(f"Strength of the prior: {strength:g}.", style="bold")
        own = at_strength(recipe, strength)
        effects[strength] = does_vision_help(experiment, own, source, seeds, f"prior-{strength:g}-")
    return PriorSweep(effects)
