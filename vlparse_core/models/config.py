"""The registries of grammars and matchers, and the settings that define a model, which its checkpoint stores.

The settings' defaults are the `context-rules` model's, and stand for those that an older checkpoint lacks. Nothing
here imports torch.
"""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from vlparse_core.registry import Registry
from vlparse_core.structure.sentence import ENGLISH, TaggerName

if TYPE_CHECKING:
    from vlparse_core.models.grammars.grammar import DependencyGrammar
    from vlparse_core.models.matchers.matcher import Matcher

# `vectors` is one of these, a model on the Hugging Face hub, or the path of a GloVe text file.
DETECTOR, NO_VECTORS = "detector", "none"
NO_MATCHING = "none"
INDUCED = "induced"  # The grammar that makes its own word classes.


class Rules(StrEnum):
    """Which rules of the tree prior look past an arc's two words: `context_rules` or `chunk_rules`."""

    CONTEXT = "context"
    CHUNKS = "chunks"


class Cue(StrEnum):
    """What tells the grammar `induced` which words have content: their photos or, from words alone, their rarity."""

    PHOTOS = "photos"
    RARITY = "rarity"


GRAMMARS: "Registry[type[DependencyGrammar]]" = Registry(
    "grammar",
    "vlparse.grammars",
    {
        "neural": "vlparse_core.models.grammars.dmv:NeuralDMV",
        "preferences": "vlparse_core.models.grammars.preferences:PreferenceDMV",
        "table": "vlparse_core.models.grammars.dmv:TabularDMV",
        INDUCED: "vlparse_core.models.grammars.induced:InducedDMV",
        "biaffine": "vlparse_core.models.grammars.biaffine:BiaffineParser",
        "left": "vlparse_core.models.grammars.fixed_trees:LeftBranching",
        "right": "vlparse_core.models.grammars.fixed_trees:RightBranching",
        "random": "vlparse_core.models.grammars.fixed_trees:RandomTrees",
    },
    "vlparse_core.models.grammars.grammar:DependencyGrammar",
)
MATCHERS: "Registry[type[Matcher] | None]" = Registry(
    "matcher",
    "vlparse.matchers",
    {
        "phrases": "vlparse_core.models.matchers.phrases:PhraseMatcher",
        "paper": "vlparse_core.models.matchers.paper:PaperMatcher",
        "maf": "vlparse_core.models.matchers.baselines:MAF",
        "random": "vlparse_core.models.matchers.baselines:RandomMatcher",
        NO_MATCHING: None,
    },
    "vlparse_core.models.matchers.matcher:Matcher",
)


def is_file_name(vectors: str) -> bool:
    """Whether the setting `vectors` names a file, and not a model on the hub."""
    is_hub_name = re.fullmatch(r"[\w.-]+/[\w.-]+", vectors)
    return not is_hub_name or vectors.lower().endswith((".txt", ".vec")) or Path(vectors).is_file()


@dataclass(frozen=True)
class ModelConfig:
    """A model's settings. `grammar` and `matching` are names in their registries."""

    grammar: str = "neural"
    matching: str = "phrases"
    vectors: str = DETECTOR
    language: str = ENGLISH
    hidden: int = 64
    context: int = 8  # Narrow, or the decoder could read the tags that it has to generate from it.
    lexical: bool = True
    # The tree prior, in nats. See `tree_prior`.
    tree_prior: bool = True
    rule_bonus: float = 2.0
    context_bonus: float = 9.0
    leaf_penalty: float = 6.0
    length_penalty: float = 0.15
    # The box prior: weights of a region's confidence, of its log share of the photo, and of related boxes' overlap.
    box_prior: bool = True
    confidence_weight: float = 0.25  # Low, since the detector's logit for the phrase already holds most of it.
    area_weight: float = 0.5
    overlap_weight: float = 1.0
    same_penalty: float = 1.0  # For two related objects on one region.
    posterior_weighting: bool = True
    second_order: bool = True
    # The rest act in parsing alone, but for `joint_decoding`: without it, every word is trained to match by itself.
    joint_decoding: bool = True
    learned_weight: float = 0.25  # Low, as it is trained to tell photos apart, for which a part of an object will do.
    pair_weight: float = 0.5  # The same, for a relationship's learned score.
    # A plural (without tags, any object) takes the boxes with this share of the best one's probability. 0 for one.
    group_share: float = 0.4
    minimum_risk: bool = True
    feedback: float = 0.5  # The weight of the grounding in a preposition's choice of head.
    # `Recipe` names the settings below only where they differ from these, so that stored stamps still match.
    tagger: TaggerName = field(default=TaggerName.GENERAL, repr=False)
    rules: Rules = field(default=Rules.CONTEXT, repr=False)
    # In the grammar `preferences`, the weights of the DMV's log probabilities and of the lexical preferences'.
    symbol_weight: float = field(default=0.12, repr=False)
    preference_weight: float = field(default=0.15, repr=False)
    # The grammars `biaffine` and `induced` divide their scores by `temperature`. The first also adds `object_bonus` to
    # an object's preposition.
    temperature: float = field(default=1.0, repr=False)
    object_bonus: float = field(default=0.0, repr=False)
    # Whether joint decoding weighs the photo's evidence: it counts instances, reads places, and reranks the trees.
    evidence: bool = field(default=False, repr=False)
    evidence_weight: float = field(
        default=3.0, repr=False
    )  # The weight of a scene graph's log fit in its tree's score.
    # The grammar `induced`: the most word classes and, in nats, the unit of its bias and an arc's cost a word.
    classes: int = field(default=32, repr=False)
    cue: Cue = field(default=Cue.PHOTOS, repr=False)
    role_penalty: float = field(default=3.0, repr=False)
    distance_penalty: float = field(default=0.7, repr=False)

    @property
    def induces_classes(self) -> bool:
        return self.grammar == INDUCED

    @property
    def reads_tags(self) -> bool:
        """Whether the model needs tags, and with them the written rules and word lists that rest on tags."""
        return self.tree_prior or not self.induces_classes

    @property
    def learns_from_photos(self) -> bool:
        """Whether training needs the photos' regions."""
        return self.sees or (self.induces_classes and self.cue == Cue.PHOTOS)

    @cached_property
    def reads_words(self) -> bool:
        """Whether every word has a pretrained vector, which the encoder reads too. Otherwise phrases have them."""
        matcher = MATCHERS[self.matching]
        return self.vectors != NO_VECTORS and not (matcher and matcher.reads_phrases)

    @property
    def reads_patches(self) -> bool:
        """Whether a phrase looks at every patch of the detector, and not only at the regions."""
        return self.evidence and self.joint_decoding and self.vectors == DETECTOR and self.matching == "phrases"

    @property
    def gives_support(self) -> bool:
        """Whether nodes get a support and pairs a score. Only the detector's own logits compare between photos."""
        return self.reads_patches

    @property
    def sees(self) -> bool:
        """Whether the model reads photos."""
        return self.matching != NO_MATCHING
