"""The settings that define a model, stored in its checkpoint. Their defaults are the `default` model's."""

from dataclasses import dataclass
from enum import StrEnum

from vlparse_core.structure.sentence import ENGLISH

# `vectors` is one of these, a model on the Hugging Face hub, or the path of a GloVe text file.
DETECTOR, NO_VECTORS = "detector", "none"


class Grammar(StrEnum):
    NEURAL = "neural"
    TABLE = "table"
    LEFT = "left"
    RIGHT = "right"
    RANDOM = "random"


class Matching(StrEnum):
    PHRASES = "phrases"
    PAPER = "paper"
    MAF = "maf"
    RANDOM = "random"
    NONE = "none"


@dataclass(frozen=True)
class ModelConfig:
    grammar: Grammar = Grammar.NEURAL
    matching: Matching = Matching.PHRASES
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
    group_share: float = 0.4  # A plural takes the boxes with this share of the best one's probability. 0 for one box.
    minimum_risk: bool = True
    feedback: float = 0.5  # The weight of the grounding in a preposition's choice of head.

    @property
    def reads_words(self) -> bool:
        """Whether every word has a pretrained vector, which the encoder reads too. Otherwise phrases have them."""
        return self.matching != Matching.PHRASES and self.vectors != NO_VECTORS

    @property
    def sees(self) -> bool:
        return self.matching != Matching.NONE
