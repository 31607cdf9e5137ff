// The picture to look at: a click keeps a mark's partners lit, and shows a word's candidates. Follows picture.js.
const HINT = "Point at a word, arc, span, box or node to see its partners. Click to keep them lit.";

export default function show({ data, parentElement }) {
  const view = parentElement.querySelector(".view");
  function draw(slide) {
    if (slide.id && slide.id === view.drawn) return;
    view.drawn = slide.id;
    showSentences(parentElement, slide, (markup) => showSentence(parentElement, markup, slide));
  }
  if (data.id) window.vlparsePicture = { data, view, draw }; // stepping.js draws its neighbours in its place.
  else if (window.vlparsePicture?.view === view) window.vlparsePicture = null;
  if (!data.id || !("ahead" in document.body.dataset)) draw(data);
}

function showSentence(parentElement, markup, data) {
  let pinned = null;
  const { svg, light } = showPicture(parentElement, markup, data.hint ?? HINT, () => pinned);
  if (data.around) svg.style.setProperty("--around", `${data.around}px`);
  if (data.least_scale) svg.style.minHeight = `${svg.getAttribute("height") * data.least_scale}px`;
  const ranks = [...svg.querySelectorAll(".ranks")];
  const chosen = ranks.find((group) => !group.hasAttribute("display"));

  function pin(mark) {
    pinned = mark === pinned ? null : mark;
    light(pinned);
    const shown = pinned ? ranks.find((group) => group.dataset.of === pinned.dataset.name) : chosen;
    for (const group of ranks) group.setAttribute("display", group === shown ? "inline" : "none");
  }

  svg.addEventListener("click", (event) => pin(markOf(event)));
  svg.parentElement.onkeydown = (event) => {
    if (event.key === "Enter") pin(markOf(event));
    if (event.key === "Escape") pin(null);
  };
}
