// Shows the linked view and lights up a mark's partners. The SVG names them itself, so the server is not asked.
const SMALLEST_SCALE = 0.55; // Below this the words cannot be read, so the picture scrolls instead.
const WHOLE_GRAPH_SCALE = 0.75; // A tall graph is all small labels, so it scrolls sooner.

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
    const written = parentElement.querySelectorAll(".text [data-name]"); // A paragraph's words, above the picture.
    for (const word of written) word.classList.toggle("lit", lit.has(word.dataset.name));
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

// Draws the markup, unless it is the picture on show but for its score. Then only the score is filled in, which leaves
// a lit mark, the focus and a drag as they are.
function drawOrFillIn(view, markup, data, draw) {
  const { svg: _, paragraph, ...settings } = data;
  const { content } = Object.assign(document.createElement("template"), { innerHTML: markup });
  const scored = [...content.querySelectorAll(".scored")];
  for (const group of scored) group.remove();
  const rest = JSON.stringify(settings) + content.firstElementChild.outerHTML;
  const shown = view.querySelectorAll(".scored");
  const isFilledIn = rest === view.rest && markup !== view.markup && shown.length === scored.length;
  Object.assign(view, { rest, markup });
  if (isFilledIn) shown.forEach((group, index) => group.replaceWith(scored[index]));
  else draw(markup);
}

// Calls `drawAnew` with the picture's markup. A paragraph gets its text and buttons above the picture, and `draw` is
// called again at each step. It opens at the sentence of the `wanted` token, and a rerun leaves it where it was.
function showSentences(parentElement, data, drawAnew, wanted = null, flagged = []) {
  const view = parentElement.querySelector(".view");
  const draw = (markup) => drawOrFillIn(view, markup, data, drawAnew);
  const focused = parentElement.activeElement?.dataset.step;
  parentElement.querySelector(".paragraph")?.remove();
  view.removeEventListener("keydown", view.onStepKey);
  view.style.removeProperty("--text");
  if (!data.paragraph) return draw(data.svg);

  const { slides, photos, words, sentences, wrong, struck } = data.paragraph;
  const marked = [...flagged, ...data.paragraph.marked];
  function child(parent, name, className, textContent = "") {
    return parent.appendChild(Object.assign(document.createElement(name), { className, textContent }));
  }
  const bar = child(view.parentNode, "div", "paragraph");
  view.before(bar);
  const text = Object.assign(child(bar, "div", "text"), { dir: "auto" });
  const spans = sentences.map(([first, last], index) => {
    const span = Object.assign(child(text, "span", "sentence"), { onclick: () => go(index) });
    for (let token = first; token <= last; token++) {
      if (token > first && !/^([.,;:!?)]+|['’]s|n['’]t)$/.test(words[token - 1])) span.append(" ");
      const word = child(span, "span", "", words[token - 1]);
      word.dataset.name = `word-${token}`;
      word.classList.toggle("marked", marked.includes(token));
      word.classList.toggle("wrong", wrong.includes(token));
      word.classList.toggle("struck", struck.includes(token));
    }
    text.append(" ");
    return span;
  });

  const steps = child(bar, "div", "steps");
  function button(step, label, title, onclick) {
    const made = Object.assign(child(steps, "button", step, label), { title, ariaLabel: title, onclick });
    made.dataset.step = step;
    if (step === focused) made.focus({ preventScroll: true });
    return made;
  }
  const count = sentences.length;
  const step = (by) => go(view.slide < count ? (view.slide + by + count) % count : by > 0 ? 0 : count - 1);
  button("previous", "‹", "Previous sentence", () => step(-1));
  const place = Object.assign(child(steps, "span", "place"), { ariaLive: "polite" });
  const next = button("next", "›", "Next sentence", () => step(1));
  const toggle = () => go(view.slide < count ? count : (view.sentence ?? 0));
  const whole = slides.length > count ? button("whole", "Whole graph", "Whole graph", toggle) : null;

  function go(index) {
    view.slide = index;
    if (index < count) view.sentence = index;
    spans.forEach((span, other) => span.classList.toggle("current", other === index));
    place.textContent = index < count ? `${index + 1} of ${count}` : `all ${count}`;
    whole?.setAttribute("aria-pressed", index === count);
    if (index < count) text.scrollTop = spans[index].offsetTop - (text.clientHeight - spans[index].offsetHeight) / 2;
    view.style.setProperty("--text", `${bar.offsetHeight + 6}px`);
    draw(slides[index].replace(/(<image href=.)#(\d+)/g, (_, start, photo) => start + photos[photo]));
    const svg = view.querySelector("svg");
    if (index === count) svg.style.minHeight = `${svg.getAttribute("height") * WHOLE_GRAPH_SCALE}px`;
  }
  function onKey(event) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    next.focus({ preventScroll: true }); // The word that had the focus is about to go.
    step(by);
  }
  bar.onkeydown = onKey;
  text.tabIndex = -1;
  view.addEventListener("keydown", (view.onStepKey = onKey));

  const token = wanted ?? data.paragraph.token;
  const caption = JSON.stringify([words, sentences, slides.length]);
  const stays = view.caption === caption && (!token || token === view.token);
  Object.assign(view, { caption, token });
  const opening = token ?? marked[0] ?? wrong[0] ?? 1;
  const isWhole = data.paragraph.opens_whole && !token && !marked.length; // A graph is all that such a parse has.
  go(stays ? view.slide : isWhole ? count : sentences.findIndex(([, last]) => opening <= last));
}
