"""What a caption's words say of where its objects lie: towards one another, and in the photo."""

from enum import Enum, auto

from vlparse_core.graphs.inflection import base_form


class Layout(Enum):
    """How a relationship's subject lies towards its object."""

    WEARS = auto()  # It holds the object as a body does a garment or a limb.
    AROUND = auto()
    INSIDE = auto()
    AMID = auto()  # "In" and "at", which may name a whole scene.
    ON = auto()
    HOLDS = auto()
    WITH = auto()
    NEAR = auto()
    ABOVE = auto()
    BELOW = auto()
    LEFT = auto()
    RIGHT = auto()
    IN_FRONT = auto()
    BEHIND = auto()


DIRECTED = (Layout.LEFT, Layout.RIGHT, Layout.ABOVE, Layout.BELOW)  # Those that boxes settle, whatever is in them.


class Extreme(Enum):
    """Which of several like things an attribute chooses."""

    LEFT = auto()
    RIGHT = auto()
    TOP = auto()
    BOTTOM = auto()
    MIDDLE = auto()
    FRONT = auto()
    BACK = auto()
    LARGEST = auto()
    SMALLEST = auto()
    TALLEST = auto()
    SHORTEST = auto()


_OPPOSED = ((Extreme.LEFT, Extreme.RIGHT), (Extreme.TOP, Extreme.BOTTOM), (Extreme.FRONT, Extreme.BACK))
OPPOSITES = dict(_OPPOSED) | {other: one for one, other in _OPPOSED}  # What "not on the left" chooses.
# A relationship's last words, with a verb in its base form. The longest that is listed counts.
_ENDINGS = {
    Layout.WEARS: "wear, don, sport, dress in, clad in",
    Layout.AROUND: "around, contain, enclose, encircle, surround, fill with",
    Layout.INSIDE: "inside, inside of, within, contain in, contain by, enclose by, encircle by, surround by",
    Layout.AMID: "in, into, at, through, across, along, among, amid, of, middle of",
    Layout.ON: "on, onto, upon, atop, top of, back of, ride",
    Layout.HOLDS: "hold, carry, grab, grip, clutch, hug, kiss, touch, bite, chew, eat, lick, overlap, cover, against, "
    "hold by, carry by, touch by, overlap by, cover by",
    Layout.WITH: "with, have, 's, '",
    Layout.NEAR: "near, beside, by, alongside, next to, close to, adjacent to",
    Layout.ABOVE: "above, over",
    Layout.BELOW: "below, under, beneath, underneath",
    Layout.LEFT: "left of, left side of",
    Layout.RIGHT: "right of, right side of",
    Layout.IN_FRONT: "front of",
    Layout.BEHIND: "behind",
}
_LAYOUTS = {ending: layout for layout, endings in _ENDINGS.items() for ending in endings.split(", ")}
# These end as a layout does, and say nothing of where their object is.
_UNPLACED = {"look at", "stare at", "smile at", "point at", "wave at", "bark at", "out of", "off of", "ahead of"}
_UNPLACED |= {"walk around", "run around", "look over", "take of"}
_ON_A_BODY = (Layout.AMID, Layout.WITH)
_EXTREMES = {
    word: extreme
    for extreme, words in {
        Extreme.LEFT: "left leftmost lefthand",
        Extreme.RIGHT: "right rightmost righthand",
        Extreme.TOP: "top topmost upper uppermost higher highest",
        Extreme.BOTTOM: "bottom bottommost lower lowermost lowest",
        Extreme.MIDDLE: "middle center centre central",
        Extreme.FRONT: "front frontmost foremost foreground nearer nearest closer closest",
        Extreme.BACK: "back rear rearmost background farther farthest furthest",
        Extreme.LARGEST: "larger largest bigger biggest",
        Extreme.SMALLEST: "smaller smallest tiniest littlest",
        Extreme.TALLEST: "taller tallest",
        Extreme.SHORTEST: "shorter shortest",
    }.items()
    for word in words.split()
}
# The words that may stand beside those, as in "on the far left side".
_FILLERS = frozenset({"at", "corner", "far", "from", "hand", "in", "most", "on", "side", "the", "to", "very"})


def layout_of(label: str, is_of_a_body: bool = False) -> Layout | None:
    """The layout that a relationship's label states, if any. A garment or a limb as its object `is_of_a_body`."""
    first, *rest = label.split() or [""]
    words = [first if first in _LAYOUTS else base_form(first), *rest]
    if " ".join(words) in _UNPLACED or " ".join(words[-2:]) in _UNPLACED:
        return None
    endings = (" ".join(words[start:]) for start in range(len(words)))
    layout = next((_LAYOUTS[ending] for ending in endings if ending in _LAYOUTS), None)
    return Layout.WEARS if is_of_a_body and layout in _ON_A_BODY and words[-1] != "of" else layout


def extremes_of(label: str) -> list[Extreme]:
    """The extremes that an attribute's label names: one for "largest", and two for "in the top left corner"."""
    words = [word for word in label.replace("-", " ").split() if word not in _FILLERS]
    return [_EXTREMES[word] for word in words] if all(word in _EXTREMES for word in words) else []
