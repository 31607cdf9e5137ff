import numpy as np
import pytest

from vlparse_core.vision.colours import BASIC_COLOURS, ColourMap

# As CSS has them, so none is one of the shades.
CSS = {"black": "000000", "white": "fffafa", "red": "ff0000", "green": "008000", "blue": "0000ff", "yellow": "ffff00"}
CSS |= {"orange": "ff8c00", "pink": "ffb6c1", "purple": "800080", "brown": "8b4513", "gray": "696969"}


def filled(name, height=10, width=10):
    return np.full((height, width, 3), list(bytes.fromhex(CSS[name])), np.uint8)


@pytest.mark.parametrize("name", BASIC_COLOURS)
def test_a_plain_colour_gets_its_name(name):
    shares = ColourMap(filled(name)).shares(np.array([[0, 0, 1, 1]]))[:, 0]
    assert (BASIC_COLOURS[shares.argmax()], shares.sum()) == (name, pytest.approx(1, abs=1e-4))


def test_a_box_has_the_shares_of_its_own_pixels_however_small_it_is():
    colours = ColourMap(np.hstack([filled("red", 8, 10), filled("blue", 8, 10)]))
    boxes = np.array([[0, 0, 0.5, 1], [0.5, 0, 1, 1], [0, 0, 1, 1], [1, 1, 1, 1], [0, 0, 0, 0]])
    assert colours.shares(boxes)[BASIC_COLOURS.index("red")] == pytest.approx([1, 0, 0.5, 0, 1], abs=0.06)
