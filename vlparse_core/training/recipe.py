"""What to train: a preset, changed by a config file and then by flags. Listing the presets imports no torch."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vlparse_core.errors import VlparseError, located
from vlparse_core.formats.text import read_text
from vlparse_core.models.config import (
    DETECTOR,
    GRAMMARS,
    INDUCED,
    MATCHERS,
    NO_MATCHING,
    NO_VECTORS,
    Cue,
    ModelConfig,
    Rules,
    is_file_name,
)
from vlparse_core.registry import Registry
from vlparse_core.structure.sentence import ENGLISH, TaggerName
from vlparse_core.vision.download import MINILM, MULTILINGUAL

if TYPE_CHECKING:
    from vlparse_core.store.dataset import Dataset


class Start(StrEnum):
    """What guides the first epoch of a model without the tree prior."""

    UNIFORM = "uniform"
    HARMONIC = "harmonic"
    RULES = "rules"


class PhotoUse(StrEnum):
    """Whether each caption is trained with its own photo or, as a control, with another's."""

    TRUE = "true"
    SHUFFLED = "shuffled"


@dataclass(frozen=True)
class TrainingConfig:
    """The settings that act in training alone."""

    epochs: int = 3
    batch_size: int = 32
    learning_rate: float = 4e-3
    matching_weight: float = 0.5  # λ in equation 6.
    words_alone: float = 0.3  # The share of steps whose encoder sees no photo, so that captions parse without one.
    held_out: float = 0.05
    longest: int = 40
    start: Start = Start.HARMONIC
    photo_use: PhotoUse = PhotoUse.TRUE
    seed: int = 0
    by_length: bool = field(default=False, repr=False)  # Off, since it costs accuracy in grounding.


_Config = TypeVar("_Config", ModelConfig, TrainingConfig)
_AT_LEAST = {"batch_size": 2, "longest": 1, "hidden": 2, "context": 1, "classes": 3}
_REGISTRIES: dict[str, Registry[Any]] = {"grammar": GRAMMARS, "matching": MATCHERS}
_UNSTAMPED = ("evidence", "evidence_weight")  # They change no weight, and a training from before them resumes.
MOST_CLASSES = 100
_SHARES = ("matching_weight", "words_alone", "held_out", "group_share")


@dataclass(frozen=True)
class Recipe:
    """All that decides a training but its data: the model's settings and the training's."""

    model: ModelConfig = field(default_factory=ModelConfig)
    training: TrainingConfig = field(default_factory=TrainingConfig)

    def __repr__(self) -> str:
        """The text that a training's stamp hashes. Stored stamps spell the grammar and the matcher as enums."""
        as_enums = re.sub(
            r"\b(grammar|matching)='(.*?)'",
            lambda found: f"{found[1]}=<{found[1].title()}.{found[2].upper()}: '{found[2]}'>",
            repr(self.model),
            count=2,
        )
        later = {one.name: one.default for one in fields(self.model) if not one.repr and one.name not in _UNSTAMPED}
        changed = "".join(f", {name}={own}" for name in later if (own := getattr(self.model, name)) != later[name])
        return f"Recipe(model={as_enums}{changed}, training={self.training!r})"

    def changed(self, **settings: Any) -> "Recipe":
        """This recipe with other settings, each a field of either config. None leaves a setting as it is.

        The settings of `GRAMMAR` suit one another alone. With another grammar, another language or no tree prior, those
        that are not given go back to the plain neural DMV's.
        """
        given = {name: value for name, value in settings.items() if value is not None}
        known = [one.name for config in (self.model, self.training) for one in fields(config)]
        if strangers := given.keys() - set(known):
            raise VlparseError(f"There is no setting {min(strangers)!r}. Choose from {', '.join(known)}.")
        if given.get("tree_prior") is False and self.training.start == Start.RULES:
            given.setdefault("start", Start.HARMONIC)
        is_other = given.get("grammar", self.model.grammar) != self.model.grammar or given.get("tree_prior") is False
        if self.model.rules == Rules.CHUNKS and (is_other or given.get("language", ENGLISH) != ENGLISH):
            given = {name: getattr(ModelConfig(), name) for name in GRAMMAR} | given
        return Recipe(_changed(self.model, given), _changed(self.training, given))

    def in_language(self, language: str) -> "Recipe":
        """This recipe for captions in a language. Outside English, English vectors give way to multilingual ones."""
        is_english = language != ENGLISH and self.model.vectors in (DETECTOR, MINILM)
        weights = {"learned_weight": 1.0} if is_english and self.model.vectors == DETECTOR else {}
        return self.changed(language=language, vectors=MULTILINGUAL if is_english else None, **weights)


def _changed(config: _Config, settings: Mapping[str, Any]) -> _Config:
    own = {one.name: one.type for one in fields(config) if one.name in settings}
    return replace(config, **{name: _checked(name, settings[name], kind) for name, kind in own.items()})


def _checked(name: str, value: Any, kind: Any) -> Any:
    if name in _REGISTRIES:
        return _REGISTRIES[name].checked(str(value))
    if issubclass(kind, StrEnum):
        if str(value).lower() not in list(kind):
            raise VlparseError(f"`{name}` cannot be {value!r}. Choose from {', '.join(kind)}.")
        return kind(str(value).lower())
    if type(value) not in ((int, float) if kind is float else (kind,)):
        wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "a text in quotes"}[kind]
        raise VlparseError(f"`{name}` must be {wanted}, not {value!r}.")
    least, most = _AT_LEAST.get(name, 0), 1 if name in _SHARES else None
    if kind in (int, float) and name != "seed" and not (isfinite(value) and least <= value <= (most or value)):
        raise VlparseError(f"`{name}` must be {f'from 0 to {most}' if most else f'{least} or more'}, not {value}.")
    if name == "hidden" and value % 2:
        raise VlparseError(f"`hidden` must be even, not {value}.")
    return kind(value)


def _baseline(grammar: str, matching: str, vectors: str, **settings: Any) -> Recipe:
    plain = dict.fromkeys(("lexical", "tree_prior", "box_prior", "joint_decoding", "minimum_risk"), False)
    chosen = {"grammar": grammar, "matching": matching, "vectors": vectors}
    unweighted = dict.fromkeys(("context_bonus", "group_share", "feedback"), 0)
    return Recipe().changed(**plain | chosen | unweighted).changed(**settings)


# The grammar of `default` and `label-free`. The weights are set on dev, so that its posteriors are calibrated.
GRAMMAR: dict[str, Any] = {"grammar": "preferences", "rules": Rules.CHUNKS, "tagger": TaggerName.CAPTIONS}
GRAMMAR |= {"context_bonus": 4.7, "rule_bonus": 0.05, "leaf_penalty": 1.0, "length_penalty": 0.015}
LABEL_FREE: dict[str, Any] = {"vectors": MINILM, "learned_weight": 1.0, "pair_weight": 0.2}
# Its grounding is `label-free`'s, without the evidence and the feedback, which rest on tags.
_INDUCED = (
    Recipe()
    .changed(**LABEL_FREE, grammar=INDUCED, tree_prior=False, start=Start.UNIFORM, feedback=0)
    .changed(temperature=4.0, group_share=0.6, area_weight=1.0)
)
_BUILT_IN = {
    "default": Recipe().changed(**GRAMMAR, evidence=True),
    "label-free": Recipe().changed(**GRAMMAR, **LABEL_FREE, evidence=True),
    INDUCED: _INDUCED,
    "induced-words": _INDUCED.changed(cue=Cue.RARITY, matching=NO_MATCHING, vectors=NO_VECTORS),
    "context-rules": Recipe(),
    "paper": _baseline("neural", "paper", MINILM, start=Start.RULES),
    "d-ndmv": _baseline("neural", NO_MATCHING, MINILM, start=Start.RULES),
    "dmv": _baseline("table", NO_MATCHING, NO_VECTORS, epochs=30),
    "left": _baseline("left", NO_MATCHING, NO_VECTORS, epochs=0),
    "right": _baseline("right", NO_MATCHING, NO_VECTORS, epochs=0),
    "random": _baseline("random", "random", NO_VECTORS, epochs=0),
    "maf": _baseline("right", "maf", MINILM, matching_weight=1),
    # Each phrase takes the detector's best box. The untrained grammar's trees, which are the prior's, join the phrases.
    "detector": Recipe().changed(
        **dict.fromkeys(("box_prior", "second_order", "minimum_risk"), False),
        **dict.fromkeys(("learned_weight", "group_share", "feedback", "epochs"), 0),
    ),
}
PRESETS: Registry[Recipe] = Registry("model", "vlparse.models", _BUILT_IN, f"{__name__}:Recipe")


def usual_preset(dataset: "Dataset") -> str:
    """The preset for a dataset if none is named: `default`, unless no tags can be had for its language."""
    if dataset.language == ENGLISH or "train" not in dataset.splits:
        return "default"
    return "default" if any(pair.tags for pair in dataset.each_pair("train")) else INDUCED


def read_recipe(
    preset: str | None, config: Path | None, language: str, usual: str = "default", /, **flags: Any
) -> Recipe:
    """The recipe of a preset, a TOML file with a `model` and any settings, and flags, which have the last word.

    The preset is the `usual` one if neither names any.
    """
    with located(config or "Settings"):
        try:
            given = (
                {key.lower().replace("-", "_"): v for key, v in tomllib.loads(read_text(config)).items()}
                if config
                else {}
            )
        except tomllib.TOMLDecodeError as error:
            raise VlparseError(f"This is not TOML. {error}.") from error
        name = str(given.pop("model", usual))
        recipe = PRESETS[preset or name].in_language(language).changed(**given)
    recipe = recipe.changed(**flags)
    if (vectors := recipe.model.vectors) not in (DETECTOR, NO_VECTORS) and is_file_name(vectors):
        folder = config.parent if config and not flags.get("vectors") else Path()
        recipe = recipe.changed(vectors=str((folder / vectors).resolve()))
    _check_fit(recipe.model)
    return recipe


def _check_fit(model: ModelConfig) -> None:
    matcher = MATCHERS[model.matching]
    if model.vectors == NO_VECTORS and matcher and matcher.needs_vectors:
        raise VlparseError("A model that matches words to regions needs word vectors. Give --vectors.")
    if model.vectors == DETECTOR and not (matcher and matcher.reads_phrases):
        raise VlparseError("This model is label-free, so it cannot use the detector's vectors. Give other --vectors.")
    if GRAMMARS[model.grammar].needs_trees:
        raise VlparseError(
            f"The grammar {model.grammar!r} learns from trees, which `train` never reads. Choose another."
        )
    if not model.reads_tags and (model.evidence or model.feedback):
        raise VlparseError("`evidence` and `feedback` rest on tags, which this model lacks. Turn them off.")
    if model.induces_classes and not (model.temperature and model.classes <= MOST_CLASSES):
        raise VlparseError(
            f"The grammar {INDUCED!r} needs a `temperature` above 0, and at most {MOST_CLASSES} `classes`."
        )
    if GRAMMARS[model.grammar].learns_by_em and matcher:
        raise VlparseError('The tabular grammar learns by EM, from words alone. Set matching = "none".')
