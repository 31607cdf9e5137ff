import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core.syntax.node_types import type_caption
from vlparse_core.syntax.tagger import Tagger
from vlparse_core.syntax.tokeniser import tokenise


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("A man's dog doesn't run. It sits!", "A man 's dog does n't run . It sits !"),
        ("The girls’ “red” t-shirts, (3.5 m) away...", "The girls ’ “ red ” t-shirts , ( 3.5 m ) away ..."),
        ("A St. Bernard in the U.S. at 10:30", "A St. Bernard in the U.S. at 10:30"),
        ("A dog 's  ball\n.", "A dog 's ball ."),
        ("café👍🏽", "café 👍🏽"),
        ("🇫🇷🇩🇪🇮", "🇫🇷 🇩🇪 🇮"),
        ("\u202bכלב רץ\u200f.\u202c", "כלב רץ ."),
        ("A base\u00adball", "A baseball"),
        ("A man‘s ‘hat’", "A man ‘s ‘ hat ’"),
    ],
)
def test_tokens_follow_the_treebank(text, tokens):
    assert tokenise(text) == tuple(tokens.split())


@given(st.text("abnst'’.,-1 \"é😀"))
def test_tokens_keep_every_character(text):
    assert "".join(tokenise(text)) == text.replace(" ", "")


@pytest.mark.parametrize("recase", [str, str.lower, str.upper])
def test_the_tagger_reads_any_letter_case(recase):
    tokens = tokenise(recase("Two young dogs are running through the snow."))
    assert Tagger.load().tag(tokens) == ("CD", "JJ", "NNS", "VBP", "VBG", "IN", "DT", "NN", ".")


@pytest.mark.parametrize(
    ("tagged", "types", "phrases"),
    [
        ("a/DT black/JJ and/CC white/JJ dog/NN is/VBZ running/VBG", "-a-ao-r", ["a black and white dog"]),
        ("a/DT smiling/VBG girl/NN holding/VBG tennis/NN balls/NNS", "-aoroo", ["a smiling girl", "a tennis balls"]),
        ("men/NNS in/IN black/JJ in/IN front/NN of/IN it/PRP", "ororrro", ["a men", "a black", "a it"]),
        ("a/DT group/NN of/IN old/JJ men/NNS", "-orao", ["a group of old men", "a old men"]),
    ],
)
def test_node_types_and_phrases_come_from_tags(tagged, types, phrases):
    caption = type_caption(*zip(*(item.split("/") for item in tagged.split()), strict=True))
    assert "".join(caption.types.get(token, "-")[0] for token in range(1, len(caption.tokens) + 1)) == types
    assert [mention.phrase for mention in caption.mentions] == phrases
