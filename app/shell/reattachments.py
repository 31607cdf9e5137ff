"""Why the photo changed a tree, in plain sentences."""

from collections import defaultdict
from math import ceil

from streamlit.delta_generator import DeltaGenerator

from vlparse_app.shell.widgets import plain
from vlparse_core.annotation.refinement.editable import word_name
from vlparse_core.render.reattachments import evidence
from vlparse_core.structure import JointParse

_MOST_REASONS = 3  # The others show on their arcs.
_LINE, _LINE_LENGTH = 23, 160  # In pixels, and in characters.


def explain(place: DeltaGenerator, parse: JointParse) -> int:
    """Say in this place which words the photo moved, and why. Returns the text's height in pixels."""
    by_reason = defaultdict(list)
    for move in parse.reattachments or ():
        word, before, after = (
            word_name(parse, one) for one in (move.token, move.words_head, parse.heads[move.token - 1])
        )
        by_reason[evidence(move)].append(f"{word} from {before} to {after}")
    lines = [f"The photo moved {' and '.join(moves)}: it {reason}." for reason, moves in by_reason.items()]
    if lines[_MOST_REASONS:]:
        lines[_MOST_REASONS:] = ["It moved more words too. Point at an arc with a camera to see why."]
    if lines:
        place.caption("  \n".join(f":material/photo_camera: {plain(line)}" for line in lines))
    return sum(_LINE * ceil(len(line) / _LINE_LENGTH) for line in lines) + 8 * bool(lines)
