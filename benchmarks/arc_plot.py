"""Figure 4 as an SVG: DDA against the length of the gold arc, a line for each model."""

from collections.abc import Mapping
from html import escape

_STYLES = (("#E69F00", "2 4"), ("#009E73", "8 4"), ("#CC79A7", "none"), ("#0072B2", "none"))
_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 16, 440, 260


def arc_plot(lines: Mapping[str, Mapping[str, float]]) -> str:
    """Each line has a percentage for each length."""
    lengths = list(next(iter(lines.values())))
    across = {length: _LEFT + _WIDTH * place / max(len(lengths) - 1, 1) for place, length in enumerate(lengths)}

    def down(percent: float) -> float:
        return round(_TOP + _HEIGHT * (1 - percent / 100), 1)

    def text(x: float, y: float, words: object, anchor: str = "middle") -> str:
        return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(str(words))}</text>'

    marks = [text(_LEFT + _WIDTH / 2, down(0) + 42, "Length of the gold arc, in words")]
    marks.append(f'<g transform="rotate(-90)">{text(-down(50), 18, "DDA, %")}</g>')
    marks += [text(x, down(0) + 20, length) for length, x in across.items()]
    for percent in range(0, 101, 20):
        marks.append(f'<path d="M{_LEFT} {down(percent)}h{_WIDTH}" stroke="#ddd"/>')
        marks.append(text(_LEFT - 8, down(percent) + 4, percent, "end"))
    for place, ((name, percents), (colour, dashes)) in enumerate(
        zip(reversed(list(lines.items())), reversed(_STYLES), strict=True)
    ):
        points = " ".join(f"{across[length]:.0f},{down(percent)}" for length, percent in percents.items())
        key = f"{_LEFT + _WIDTH + 20},{_TOP + 10 + 24 * place} {_LEFT + _WIDTH + 50},{_TOP + 10 + 24 * place}"
        style = f'fill="none" stroke="{colour}" stroke-width="2.5" stroke-dasharray="{dashes}"'
        marks += [f'<polyline points="{line}" {style}/>' for line in (points, key)]
        marks.append(text(_LEFT + _WIDTH + 58, _TOP + 14 + 24 * place, name, "start"))
    frame = '<svg xmlns="http://www.w3.org/2000/svg" width="680" height="330" font-family="sans-serif" font-size="13">'
    return "\n".join([frame, '<rect width="100%" height="100%" fill="white"/>', *marks, "</svg>\n"])
