"""The settings that define a model, stored in its checkpoint."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ModelConfig:
    hidden: int = 64
    context: int = 8  # Narrow, or the decoder could read the tags that it has to generate from it.
    # The tree prior, in nats. See `tree_prior`.
    rule_bonus: float = 2.0
    leaf_penalty: float = 6.0
    length_penalty: float = 0.15
    # The box prior: weights of a region's confidence and of the log of its share of the photo.
    confidence_weight: float = 0.25  # Low, since the detector's logit for the phrase already holds most of it.
    area_weight: float = 0.5
    # The learned score's weight in parsing. It is trained to tell photos apart, for which a part of an object will do.
    learned_weight: float = 0.25

    def with_priors(self, *, tree: bool, box: bool) -> "ModelConfig":
        config = self if tree else replace(self, rule_bonus=0.0, leaf_penalty=0.0, length_penalty=0.0)
        return config if box else replace(config, confidence_weight=0.0, area_weight=0.0)
