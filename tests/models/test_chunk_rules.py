import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vlparse_core.models.batch import batch_captions
from vlparse_core.models.positions import Positions
from vlparse_core.models.priors.chunk_rules import rule_arcs
from vlparse_core.models.vlgae import VLGAE
from vlparse_core.structure.sentence import PENN_TAGS
from vlparse_core.syntax.node_types import type_caption
from vlparse_core.training.recipe import PRESETS

CONFIG = PRESETS["default"].model
# Each word is written with its tag and its head, counted from 1. Punctuation has no head.
TREES = [
    "a/DT/2 boy/NN/3 kicks/VBZ/0 a/DT/5 ball/NN/3 and/CC/3 a/DT/8 girl/NN/9 eats/VBZ/3 figs/NNS/9",
    "a/DT/2 man/NN/6 and/CC/2 a/DT/5 woman/NN/2 ride/VBP/0 horses/NNS/6",
    "he/PRP/2 holds/VBZ/0 a/DT/4 cup/NN/2 and/CC/4 a/DT/7 fork/NN/4 and/CC/2 she/PRP/10 waves/VBZ/2",
    "the/DT/2 woman/NN/4 's/POS/2 dog/NN/5 barks/VBZ/0",
    "Behind/IN/4 the/DT/3 fence/NN/1 stands/VBZ/0 a/DT/6 giraffe/NN/4",
    "In/IN/6 the/DT/3 park/NN/1 ,/, dogs/NNS/6 play/VBP/0",
    "the/DT/2 cat/NN/5 is/VBZ/5 not/RB/5 sleeping/VBG/0",
    "a/DT/2 man/NN/6 who/WP/4 wears/VBZ/2 boots/NNS/4 sings/VBZ/0",
    "the/DT/2 ball/NN/6 the/DT/4 dog/NN/5 holds/VBZ/2 is/VBZ/0 red/JJ/6",
    "a/DT/2 girl/NN/3 smiles/VBZ/0 while/IN/6 she/PRP/6 reads/VBZ/3",
    "goats/NNS/0 on/IN/1 snow/NN/4 covered/VBN/5 hills/NNS/2",
    "a/DT/6 light/JJ/3 blue/JJ/6 and/CC/3 white/JJ/3 boat/NN/0",
    "What/WP/5 is/VBZ/5 the/DT/4 boy/NN/5 holding/VBG/0 ?/.",
    "a/DT/2 cat/NN/3 sits/VBZ/0 next/RB/3 to/IN/4 a/DT/7 lamp/NN/5",
    "men/NNS/6 wearing/VBG/1 hats/NNS/2 with/IN/3 bells/NNS/4 dance/VBP/0",
    "a/DT/2 lake/NN/3 gleams/VBZ/0 ,/, its/PRP$/6 surface/NN/3 calm/JJ/6",
]


def typed(text):
    words = [word.split("/") for word in text.split()]
    return type_caption([word[0] for word in words], [word[1] for word in words]), words


@pytest.fixture(scope="module")
def untrained():
    return VLGAE(CONFIG, [], None, 0).eval()


@pytest.mark.parametrize("text", TREES)
def test_the_rules_alone_settle_what_grammar_settles(untrained, cpu, text):
    caption, words = typed(text)
    best = untrained.trees(batch_captions([caption], {}, CONFIG, cpu)).argmax[0].tolist()
    heads = Positions(caption.tags).token_heads(best)
    assert [head for head, word in zip(heads, words, strict=True) if word[2:]] == [int(w[2]) for w in words if w[2:]]


def test_the_rules_leave_a_preposition_after_an_object_open(untrained, cpu):
    caption, _ = typed("men/NNS ride/VBP horses/NNS with/IN manes/NNS")
    _, _, verb, noun, *_ = untrained.trees(batch_captions([caption], {}, CONFIG, cpu)).marginals[0, 3].tolist()
    assert min(verb, noun) > 0.35
    assert rule_arcs(caption).links == {4: (4, 5)}


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["x", "is", "to", "with", "of", "what", "how", "its", "all", "does", "light", "as"]),
            st.sampled_from(sorted(PENN_TAGS)) | st.sampled_from(["NN", "IN", "CC", "VBZ", "VBG", "JJ", "RB", ","]),
        ),
        min_size=1,
        max_size=12,
    )
)
def test_any_tags_give_arcs_between_the_captions_tokens(words):
    favoured, _ = rule_arcs(type_caption(*zip(*words, strict=True)))
    assert all(0 <= head <= len(words) and 1 <= child <= len(words) and share > 0 for head, child, share in favoured)
