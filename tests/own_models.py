"""Outside models, as the files that a user would write."""

# Ten lines. Each word prefers the next as its head, and the last is the root.
CHAIN = """\
import numpy as np

class Chain:
    def parse(self, tokens, photo):
        if "boom" in tokens:
            return {"heads": 1 / 0}
        scores = np.zeros((len(tokens), len(tokens) + 1))
        for child in range(len(tokens)):
            scores[child, (child + 2) % (len(tokens) + 1)] = 4
        return {"arc_scores": scores}
"""
HEADS = """
class Heads:
    def parse(self, tokens, photo):
        return {"heads": range(len(tokens))}
"""


def marking(folder):
    """Writes `marks.py`, which leaves a file when it is imported, and returns the path of that marker."""
    marker = folder / "imported.marker"
    (folder / "marks.py").write_text(f"open({str(marker)!r}, 'a').write('x')\n{CHAIN}")
    return marker
