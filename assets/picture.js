// Shows the linked view and lights up a mark's partners. The SVG names them itself, so the server is not asked.
const SMALLEST_SCALE = 0.55; // Below this the words cannot be read, so the picture scrolls instead.

const markOf = (event) => event.target.closest(".mark");

// `resting` gives the mark that stays lit while the pointer is on no other.
function showPicture(parentElement, markup, hint, resting = () => null) {
  const view = parentElement.querySelector(".view");
  const status = parentElement.querySelector(".status");
  view.innerHTML = markup; // Every text in it was escaped by vlparse_core.render.svg.
  const svg = view.querySelector("svg");
  svg.style.minWidth = `${svg.getAttribute("width") * SMALLEST_SCALE}px`;
  if (svg.getAttribute("height") * SMALLEST_SCALE > 420) {
    svg.style.minHeight = `${svg.getAttribute("height") * SMALLEST_SCALE}px`;
  }
  const marks = [...svg.querySelectorAll(".mark")];
  const lines = [...svg.querySelectorAll(".line")];
  for (const mark of marks) {
    // The status line shows the description at once, where the browser's tooltip would come late and cover the view.
    const title = mark.querySelector("title");
    mark.setAttribute("aria-label", title.textContent);
    title.remove();
  }

  function light(mark) {
    const lit = new Set(mark ? [mark.dataset.name, ...mark.dataset.partners.split(" ")] : []);
    svg.classList.toggle("active", Boolean(mark));
    for (const other of marks) {
      other.classList.toggle("lit", lit.has(other.dataset.name));
      other.classList.toggle("pinned", other === resting());
    }
    for (const line of lines) {
      line.classList.toggle("lit", line.dataset.ends.split(" ").every((end) => lit.has(end)));
    }
    status.textContent = mark ? mark.getAttribute("aria-label") : hint;
  }

  for (const name of ["pointerover", "focusin"]) {
    svg.addEventListener(name, (event) => light(markOf(event) ?? resting()));
  }
  for (const name of ["pointerleave", "focusout"]) {
    svg.addEventListener(name, () => light(resting()));
  }
  light(null);
  return { svg, light };
}
