import pytest
from hypothesis import given
from hypothesis import strategies as st

from vlparse_core import VlparseError
from vlparse_core.structure.sentence import by_sentence, check_sentences
from vlparse_core.syntax.analyser import checked_sentences
from vlparse_core.syntax.sentences import split_sentences, split_text
from vlparse_core.syntax.tokeniser import tokenise


def sentences(text):
    return [" ".join(one) for one in by_sentence(*split_text(text))]


@pytest.mark.parametrize(
    "marked",
    [
        "A dog runs. |A cat sits.",
        "A hut on a slope.|The moon is up.",
        "a dog runs. |a cat sits. |birds fly",
        "a hut on a slope.|the moon is up",
        "Look!!! |What a dog?! |so cute",
        "A dog waits... |The door opens.",
        "A dog sleeps. 😍🐶 |A cat watches!",
        'A sign says "Stop." |"Go" is on another.',
        "A man sits (he is old.) |(A dog does too.)",
        "Dr. Lee meets Prof. Kim on Elm St. |The sun is out.",
        "It was made in the U.S. |A flag hangs on it.",
        "A shirt with the letter B. |The boy wears it.",
        "The bus is number 12. |3 people wait for it.",
        "A cake. |$5 is its price.",
        "a red car\n|two blue bikes",
        "A kitchen\n\n|sunlight on the floor",
        "A dog runs\r\n|A cat sits",
        "狗在跑。|猫在睡觉。",
    ],
)
def test_a_text_is_split_at_the_bars(marked):
    found = [one.replace(" ", "") for one in sentences(marked.replace("|", ""))]
    assert found == "".join(marked.split()).split("|")


@pytest.mark.parametrize(
    "text",
    [
        "A dog runs. .",
        "A dog runs!!! 😍",
        "... a dog",
        "A book by J. K. Rowling on a desk.",
        "A portrait of John F. Kennedy.",
        "Mr. Smith stands on Mt. Fuji at 5 p.m. with a U.S. Navy cap.",
        "A 6 ft. tall man in a No. 7 shirt holds approx. 2.5 kg of figs.",
        'A sign that says "Stop!" stands by the road.',
        "A dog waits... and waits.",
        "A banner with www.ExampleShop.com and photo.jpg on it.",
        "Cups, plates, etc. on a shelf.",
        "1. A dog on a sofa.",
        "A dog runs across\nthe grass with\nMary.",
        "A dog runs.\n",
    ],
)
def test_one_sentence_stays_whole(text):
    assert split_text(text) == (tokenise(text), None)


def test_markdown_is_layout_and_gives_no_tokens():
    text = "## A park\nIt shows:\n\n* **Dog:** a *small* pug\n- red ball\n---\n2. A __tall__ tree. - It is 2 * 3 m."
    expected = ["A park", "It shows :", "Dog : a small pug", "red ball", "A tall tree .", "It is 2 * 3 m ."]
    assert sentences(text) == expected


def test_tokens_alone_are_split_by_their_marks():
    assert split_sentences(["Dogs", "run", ".", '"', "Cats", "sit", ".", '"', "Birds", "!"]) == (
        (1, 3),
        (4, 8),
        (9, 10),
    )


@given(st.lists(st.sampled_from([*".!?\"'()\n*-, 😍", "...", "Dog", "the", "A", "Dr.", "3", " "]), min_size=1))
def test_the_sentences_hold_every_token_once_and_each_has_a_word(parts):
    tokens, spans = split_text("".join(parts))
    if spans:
        check_sentences(spans, len(tokens))
        assert all(any(map(str.isalnum, "".join(one))) for one in by_sentence(tokens, spans))


def test_a_caption_may_have_1000_tokens_and_a_sentence_250():
    longest = "Dogs " * 249 + ". "
    assert len(checked_sentences(longest * 4)[1]) == 4
    with pytest.raises(VlparseError, match="has 1,001 tokens and the limit is 1,000"):
        checked_sentences(longest * 4 + "Cats")
    with pytest.raises(VlparseError, match="Sentence 2 has 251 tokens and the limit is 250"):
        checked_sentences("Hello. Big " + longest)
    with pytest.raises(VlparseError, match="The caption has 500 tokens and the limit is 250"):
        checked_sentences(tokenise(longest * 2))
