"""The parse that a parser returns. What draws it is imported on first use, since that brings pandas in."""

from dataclasses import dataclass, field, fields

from vlparse_core.formats.photo import PhotoSource, Pixels, read_photo
from vlparse_core.structure import JointParse


@dataclass(frozen=True, kw_only=True)
class DrawnParse(JointParse):
    """A joint parse with its photo, which draws itself in a notebook."""

    photo: PhotoSource | None = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, parse: JointParse, photo: PhotoSource | None) -> "DrawnParse":
        """The same parse, drawn on this photo."""
        return cls(**{one.name: getattr(parse, one.name) for one in fields(JointParse)}, photo=photo)

    def svg(self) -> str:
        """The linked view, as a stand-alone SVG."""
        from vlparse_core.render.linked_view import linked_view

        return linked_view(self, self._pixels())

    def _repr_svg_(self) -> str:
        return self.svg()

    def _repr_html_(self) -> str | None:
        """A frame that steps through a paragraph. A notebook shows the SVG of a caption that has one sentence."""
        from vlparse_core.render import svg
        from vlparse_core.render.linked_view import marks_of, slides

        if not self.sentences:
            return None
        page = slides(marks_of(self, None), self._pixels()).html()
        return svg.element("iframe", srcdoc=page, title="The linked view", style="width:100%;height:820px;border:0")

    def _pixels(self) -> Pixels | None:
        return None if self.photo is None else read_photo(self.photo)
