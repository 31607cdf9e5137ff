// The picture to look at: a click keeps a mark's partners lit. Follows picture.js.
const HINT = "Point at a word, arc, box or node to see its partners. Click to keep them lit.";

export default function ({ data, parentElement }) {
  let pinned = null;
  const { svg, light } = showPicture(parentElement, data.svg, HINT, () => pinned);

  function pin(mark) {
    pinned = mark === pinned ? null : mark;
    light(pinned);
  }

  svg.addEventListener("click", (event) => pin(markOf(event)));
  svg.parentElement.onkeydown = (event) => {
    if (event.key === "Enter") pin(markOf(event));
    if (event.key === "Escape") pin(null);
  };
}
