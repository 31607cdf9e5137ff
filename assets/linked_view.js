// Lights up a mark's partners. The SVG names them itself, so nothing goes back to the server.
const HINT = "Point at a word, arc, box or node to see its partners. Click to keep them lit.";
const SMALLEST_SCALE = 0.62; // Below this the words cannot be read, so the picture scrolls instead.

export default function ({ data, parentElement }) {
  const view = parentElement.querySelector(".view");
  const status = parentElement.querySelector(".status");
  view.innerHTML = data.svg; // Every text in it was escaped by vlparse_core.render.svg.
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
  let pinned = null;

  function light(mark) {
    const lit = new Set(mark ? [mark.dataset.name, ...mark.dataset.partners.split(" ")] : []);
    svg.classList.toggle("active", Boolean(mark));
    for (const other of marks) {
      other.classList.toggle("lit", lit.has(other.dataset.name));
      other.classList.toggle("pinned", other === pinned);
    }
    for (const line of lines) {
      line.classList.toggle("lit", line.dataset.ends.split(" ").every((end) => lit.has(end)));
    }
    status.textContent = mark ? mark.getAttribute("aria-label") : HINT;
  }

  function pin(mark) {
    pinned = mark === pinned ? null : mark;
    light(pinned);
  }

  const markOf = (event) => event.target.closest(".mark");
  for (const name of ["pointerover", "focusin"]) {
    svg.addEventListener(name, (event) => light(markOf(event) ?? pinned));
  }
  for (const name of ["pointerleave", "focusout"]) {
    svg.addEventListener(name, () => light(pinned));
  }
  svg.addEventListener("click", (event) => pin(markOf(event)));
  view.onkeydown = (event) => {
    if (event.key === "Enter") pin(markOf(event));
    if (event.key === "Escape") pin(null);
  };
  light(null);
}
