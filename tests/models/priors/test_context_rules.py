import pytest

from vlparse_core.models.priors.context_rules import favoured_arcs
from vlparse_core.syntax.node_types import type_caption


@pytest.mark.parametrize(
    ("caption", "arcs"),
    [
        ("dog/NN holds/VBZ bit/NN of/IN rope/NN in/IN snow/NN", "holds>dog holds>in in>snow"),
        ("cat/NN lies/VBZ next/JJ to/TO dog/NN", "lies>cat lies>next next>to to>dog"),
        ("a/DT man/NN in/IN a/DT hat/NN riding/VBG waves/NNS", "man>riding in>hat"),
        ("man/NN sits/VBZ reading/VBG", "sits>man sits>reading"),
        ("black/JJ and/CC white/JJ dog/NN runs/VBZ", "black>and black>white runs>dog"),
        ("a/DT boy/NN and/CC a/DT tall/JJ girl/NN", "boy>and boy>girl"),
        ("he/PRP rows/VBZ boats/NNS while/IN she/PRP swims/VBZ", "rows>he swims>while rows>swims swims>she"),
        ("bus/NN that/WDT is/VBZ red/JJ stops/VBZ", "is>that bus>is stops>bus"),
        ("dog/NN 's/POS ball/NN rolls/VBZ", "rolls>ball"),
        ("and/CC", ""),
    ],
)
def test_the_rules_name_these_arcs_and_no_others(caption, arcs):
    tokens, tags = zip(*(word.split("/") for word in caption.split()), strict=True)
    found = {f"{tokens[head - 1]}>{tokens[child - 1]}" for head, child, _ in favoured_arcs(type_caption(tokens, tags))}
    assert found == set(arcs.split())
