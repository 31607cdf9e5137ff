import pytest

from vlparse_core.structure import JointParse


@pytest.fixture(scope="session")
def typed_tree():
    """Reads "a/DT/2/det dog/NN/0/root"."""

    def read(text, **fields):
        tokens, tags, heads, relations = zip(*(word.split("/") for word in text.split()), strict=True)
        return JointParse(tokens=tokens, tags=tags, heads=tuple(map(int, heads)), relations=relations, **fields)

    return read
