import pytest

from benchmarks import factual
from vlparse_core.graphs.facts import facts
from vlparse_core.graphs.inflection import base_form, singular
from vlparse_core.graphs.reader import rewrite
from vlparse_core.structure import Failure, JointParse


def rewritten(parsed):
    tokens, tags, heads = zip(*(item.split("/") for item in parsed.split()), strict=True)
    return rewrite(JointParse(tokens=tokens, tags=tags, heads=tuple(map(int, heads))))


@pytest.mark.parametrize(
    ("parsed", "expected"),
    [
        ("a/DT/2 dog/NN/0", "dog"),
        ("two/CD/2 carts/NNS/0 pulled/VBN/2 by/IN/3 horses/NNS/4", "carts,is,2; horses,pull,carts"),
        ("cars/NNS/0 parked/VBN/1 by/IN/2 trees/NNS/3", "cars,park by,trees"),
        ("cats/NNS/0 lying/VBG/1 beneath/IN/2 beds/NNS/3", "cats,lay under,beds"),
        ("men/NNS/0 in/IN/1 hats/NNS/2", "men,wear,hats"),
        ("men/NNS/3 's/POS/1 hats/NNS/0", "men,have,hats"),
        ("group/NN/0 of/IN/1 men/NNS/2", "men,is,group of"),
        ("logos/NNS/0 on/IN/1 the/DT/4 side/NN/2 of/IN/4 vans/NNS/5", "logos,on side of,vans"),
        ("plates/NNS/0 with/IN/1 food/NN/2 on/IN/3 them/PRP/4", "food,on,plates"),
        ("hills/NNS/0 in/IN/1 the/DT/4 background/NN/2", "hills,in,background"),
        ("men/NNS/3 never/RB/3 ride/VBP/0 cows/NNS/3", "men,not ride,cows"),
        ("skies/NNS/2 are/VBP/0 not/RB/2 red/JJ/2", "skies,is,not red"),
    ],
)
def test_facts_have_factuals_wording(parsed, expected):
    assert [",".join(fact) for fact in facts(rewritten(parsed))] == expected.split("; ")


def test_a_verb_gets_its_base_form():
    pairs = """
        sitting:sit riding:ride holds:hold carries:carry carried:carry watches:watch eating:eat covered:cover
        worn:wear filled:fill grazing:graze leaning:lean balancing:balance tied:tie decorated:decorate passing:pass
        skiing:ski playing:play opening:open swinging:swing bring:bring feed:feed juggling:juggle mixing:mix"""
    forms, bases = zip(*(pair.split(":") for pair in pairs.split()), strict=True)
    assert tuple(map(base_form, forms)) == bases


def test_a_noun_gets_its_singular():
    nouns = ["dogs", "benches", "puppies", "women", "glass", "bus"]
    assert list(map(singular, nouns)) == ["dog", "bench", "puppy", "woman", "glass", "bus"]


def test_ties_forgive_wording_and_direction_where_tuples_do_not():
    parse = rewritten("tennis/NN/2 balls/NNS/0 under/IN/2 beds/NNS/3")
    assert factual.score([parse], ["( bed , above , ball )"]) == (0, 0, 100)
    assert factual.score([parse, Failure(1, "")], ["( tennis balls , under , beds )"] * 2) == (50, 50, 50)
