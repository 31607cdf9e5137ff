"""The rows of every table of results: what each trains, and what it is scored on."""

from dataclasses import dataclass, field, replace
from typing import Any

from vlparse_core.training.recipe import LABEL_FREE

SUBSET = 1500  # Training photos, wherever models are compared.
RANDOM_VECTORS = "random-vectors.txt"
SEARCH_FEATURES = "selective-search-features"


@dataclass(frozen=True)
class Row:
    """One row of a table: a model preset with changed settings, and how it is trained and scored.

    Rows of one `name` share their checkpoint. `gold` is "boxes" or "scenes", for the paper's †. `features` names a
    feature cache other than the dataset's own, and without `tags` the model gets no part-of-speech tags. A row that is
    `shipped` trains nothing, and scores the shipped checkpoint of its name.
    """

    title: str
    name: str
    preset: str
    settings: dict[str, Any] = field(default_factory=dict)
    photos: int = SUBSET
    gold: str = ""
    features: str = ""
    tags: bool = True
    shipped: bool = False

    def variant(self, title: str, name: str, **settings: Any) -> "Row":
        """A variant of this row that trains its own checkpoint, with these settings changed."""
        return replace(self, title=title, name=f"{self.name}-{name}", settings=self.settings | settings)

    def given_gold(self, gold: str) -> "Row":
        """This row's checkpoint, given the gold boxes or scene graphs at test time."""
        return replace(self, title=f"{self.title} † {gold}", gold=gold)


def _row(title: str, preset: str) -> Row:
    return Row(title, preset, preset)


SHIPPED = {name: Row(f"`{name}`", name, name, shipped=True) for name in ("label-free", "default", "supervised")}
# These two train the shipped checkpoints' grounding. The first has the name under which `does_vision_help` finds it.
CONTEXT_RULES = Row("`context-rules`", "true-photos", "context-rules")
NO_LABELS = Row("`context-rules`, label-free", "context-rules-label-free", "context-rules", LABEL_FREE)
PAPER, DMV = _row("VLGAE, `paper`", "paper"), _row("DMV", "dmv")
D_NDMV, RANDOM, RIGHT = _row("D-NDMV", "d-ndmv"), _row("Random", "random"), _row("Right branching", "right")
UNTRAINED = PAPER.variant("`paper`, untrained", "untrained", epochs=0)
SHUFFLED = PAPER.variant("`paper`, shuffled photos", "shuffled", photo_use="shuffled")
_NO_RULES = {"rule_bonus": 0, "context_bonus": 0, "leaf_penalty": 0}
_UNTUNED = {"tree_prior": False, "box_prior": False, "learned_weight": 1, "pair_weight": 1}


def _ablations(whole: Row) -> list[Row]:
    """The whole model's row, and then a row without each source of knowledge that both shipped models have."""
    return [
        replace(whole, title="Nothing"),
        whole.variant("The tree prior", "no-tree-prior", tree_prior=False),
        replace(whole.variant("Tags, and the rules on them", "no-tags", **_NO_RULES), tags=False),
        whole.variant("The box prior", "no-box-prior", box_prior=False),
        whole.variant("Selection on dev", "untuned", **_UNTUNED, group_share=0, feedback=0, minimum_risk=False),
        whole.variant("Training", "untrained", epochs=0, learned_weight=0, pair_weight=0),
    ]


TABLES = {
    "shipped": list(SHIPPED.values()),
    "trees": [
        _row("Left branching", "left"),
        RIGHT,
        RANDOM,
        DMV,
        DMV.variant("DMV, started from rules", "rules", start="rules"),
        D_NDMV,
        PAPER,
        PAPER.variant("`paper`, harmonic start", "harmonic", start="harmonic"),
        UNTRAINED,
        SHUFFLED,
        CONTEXT_RULES,
        SHIPPED["default"],
    ],
    "label-free grounding": [
        RANDOM,
        _row("MAF", "maf"),
        PAPER,
        UNTRAINED,
        SHUFFLED,
        PAPER.given_gold("boxes"),
        PAPER.given_gold("scenes"),
        NO_LABELS,
        NO_LABELS.given_gold("boxes"),
        NO_LABELS.given_gold("scenes"),
    ],
    "open-vocabulary grounding": [
        _row("The detector, zero-shot", "detector"),
        CONTEXT_RULES,
        CONTEXT_RULES.given_gold("boxes"),
        CONTEXT_RULES.given_gold("scenes"),
    ],
    "default without": [
        *_ablations(CONTEXT_RULES),
        CONTEXT_RULES.variant("The tree prior's context rules", "no-context", context_bonus=0),
        CONTEXT_RULES.variant("Posterior weighting", "unweighted", posterior_weighting=False),
        CONTEXT_RULES.variant("Joint decoding", "alone", joint_decoding=False),
        CONTEXT_RULES.variant("Second-order parts", "first-order", second_order=False),
        CONTEXT_RULES.variant("Groups for plurals", "no-groups", group_share=0),
    ],
    "label-free without": [
        *_ablations(NO_LABELS),
        NO_LABELS.variant("Pretrained phrase vectors", "random-vectors", vectors=RANDOM_VECTORS),
        replace(NO_LABELS.variant("The detector", "search", epochs=9), features=SEARCH_FEATURES, photos=500),
    ],
}
BY_LENGTH = (DMV, D_NDMV, PAPER, SHIPPED["default"])
