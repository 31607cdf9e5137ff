"""The rows of every table of results: what each trains, and what it is scored on."""

from dataclasses import dataclass, field, replace
from typing import Any

SUBSET = 1500  # Training photos, wherever models are compared.
RANDOM_VECTORS = "random-vectors.txt"
SEARCH_FEATURES = "selective-search-features"


@dataclass(frozen=True)
class Row:
    """Rows of one `name` share their checkpoint. `gold` is "boxes" or "scenes", for the paper's †."""

    title: str
    name: str
    preset: str
    settings: dict[str, Any] = field(default_factory=dict)
    photos: int = SUBSET
    seeds: int = 1
    gold: str = ""
    features: str = ""
    tags: bool = True

    def but(self, title: str, name: str, **settings: Any) -> "Row":
        return replace(self, title=title, name=f"{self.preset}-{name}", settings=self.settings | settings)

    def given(self, gold: str) -> "Row":
        return replace(self, title=f"{self.title} † {gold}", gold=gold)


def _row(title: str, preset: str) -> Row:
    return Row(title, preset, preset)


DEFAULT = Row("`default`", "true-photos", "default")  # The name under which `does_vision_help` finds it.
LABEL_FREE, PAPER, DMV = _row("`label-free`", "label-free"), _row("VLGAE, `paper`", "paper"), _row("DMV", "dmv")
D_NDMV, RANDOM, RIGHT = _row("D-NDMV", "d-ndmv"), _row("Random", "random"), _row("Right branching", "right")
UNTRAINED = PAPER.but("`paper`, untrained", "untrained", epochs=0)
SHUFFLED = PAPER.but("`paper`, shuffled photos", "shuffled", photo_use="shuffled")
_NO_RULES = {"rule_bonus": 0, "context_bonus": 0, "leaf_penalty": 0}
_UNTUNED = {"tree_prior": False, "box_prior": False, "learned_weight": 1, "pair_weight": 1}


def _knowledge(whole: Row) -> list[Row]:
    return [
        replace(whole, title="Nothing"),
        whole.but("The tree prior", "no-tree-prior", tree_prior=False),
        replace(whole.but("Tags, and the rules on them", "no-tags", **_NO_RULES), tags=False),
        whole.but("The box prior", "no-box-prior", box_prior=False),
        whole.but("Selection on dev", "untuned", **_UNTUNED, group_share=0, feedback=0, minimum_risk=False),
        whole.but("Training", "untrained", epochs=0, learned_weight=0, pair_weight=0),
    ]


TABLES = {
    "shipped": [replace(row, seeds=3) for row in (LABEL_FREE, DEFAULT)],
    "trees": [
        _row("Left branching", "left"),
        RIGHT,
        RANDOM,
        DMV,
        DMV.but("DMV, started from rules", "rules", start="rules"),
        D_NDMV,
        PAPER,
        PAPER.but("`paper`, harmonic start", "harmonic", start="harmonic"),
        UNTRAINED,
        SHUFFLED,
        DEFAULT,
    ],
    "label-free grounding": [
        RANDOM,
        _row("MAF", "maf"),
        PAPER,
        UNTRAINED,
        SHUFFLED,
        PAPER.given("boxes"),
        PAPER.given("scenes"),
        LABEL_FREE,
        LABEL_FREE.given("boxes"),
        LABEL_FREE.given("scenes"),
    ],
    "open-vocabulary grounding": [
        _row("The detector, zero-shot", "detector"),
        DEFAULT,
        DEFAULT.given("boxes"),
        DEFAULT.given("scenes"),
    ],
    "default without": [
        *_knowledge(DEFAULT),
        DEFAULT.but("The tree prior's context rules", "no-context", context_bonus=0),
        DEFAULT.but("Posterior weighting", "unweighted", posterior_weighting=False),
        DEFAULT.but("Joint decoding", "alone", joint_decoding=False),
        DEFAULT.but("Second-order parts", "first-order", second_order=False),
        DEFAULT.but("Groups for plurals", "no-groups", group_share=0),
    ],
    "label-free without": [
        *_knowledge(LABEL_FREE),
        LABEL_FREE.but("Pretrained phrase vectors", "random-vectors", vectors=RANDOM_VECTORS),
        replace(LABEL_FREE.but("The detector", "search", epochs=9), features=SEARCH_FEATURES, photos=500),
    ],
}
BY_LENGTH = (DMV, D_NDMV, PAPER, DEFAULT)
