// The picture to edit. It only reports what the pointer did: the server makes the edit and draws the result.
// Follows picture.js. Boxes are [x1, y1, x2, y2], in the photo's pixels.
const LEAST_DRAG = 5; // Screen pixels. Less is a click.
const GRIPS = { nw: [0, 1], n: [1], ne: [2, 1], e: [2], se: [2, 3], s: [3], sw: [0, 3], w: [0] }; // The edges moved.

function add(parent, name, attributes = {}) {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", name));
  return set(element, attributes);
}

function set(element, attributes) {
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

function pointOf(svg, event) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
}

// Follows the pointer from `down` until it lifts. Esc, or a picture drawn anew, gives the drag up.
function drag(svg, down, { move, drop, click, reset }) {
  const listening = new AbortController();
  const on = (name, listener) => window.addEventListener(name, listener, { signal: listening.signal });
  let moved = false;
  function end() {
    listening.abort();
    svg.classList.remove("dragging");
  }
  function giveUp() {
    end();
    reset();
  }
  on("pointermove", (event) => {
    if (!svg.isConnected) return giveUp();
    moved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) >= LEAST_DRAG;
    svg.classList.toggle("dragging", moved);
    if (moved) move(pointOf(svg, event));
  });
  on("pointerup", () => {
    end();
    if (svg.isConnected) (moved ? drop : click)();
  });
  on("pointercancel", giveUp);
  on("keydown", (event) => event.key === "Escape" && giveUp());
}

// A word that is dragged onto another takes it as its head.
function dragWord(svg, down, word, report) {
  const tokenOf = (mark) => (mark.dataset.name ? Number(mark.dataset.name.split("-")[1]) : 0);
  const token = tokenOf(word);
  const cellOf = (mark) => mark.querySelector(".halo").getBBox();
  const cell = cellOf(word);
  const layer = add(svg, "g", { class: "attaching" });
  const root = add(layer, "g", { class: "root" });
  const middle = svg.viewBox.baseVal.width / 2;
  add(root, "rect", { x: middle - 110, y: -5, width: 220, height: 22, rx: 11 });
  add(root, "text", { x: middle, y: 10 }).textContent = "Drop here to make it the root";
  const line = add(layer, "line", { x1: cell.x + cell.width / 2, y1: cell.y + 4 });
  const targets = [[root, root.firstChild], ...[...svg.querySelectorAll(".word")].map((w) => [w, w.firstChild])];
  let head = null;
  function aim(point) {
    const [found] = targets.find(([target, shape]) => target !== word && point && shape.isPointInFill(point)) ?? [];
    head = found ? tokenOf(found) : null;
    for (const [target] of targets) target.classList.toggle("target", target === found);
  }
  function reset() {
    aim(null);
    layer.remove();
  }
  drag(svg, down, {
    move(point) {
      set(line, { x2: point.x, y2: point.y });
      aim(point);
    },
    drop() {
      if (head !== null) report({ token, head });
      reset();
    },
    click() {
      reset();
      report({ token });
    },
    reset,
  });
}

// The selected word's box with its grips, the boxes on offer, and what the pointer does on the photo.
function editPhoto(svg, image, data, report, select) {
  const frame = image.getBBox();
  const [width, height] = data.photo;
  const scale = frame.width / width;
  const within = (value, least, most) => Math.min(Math.max(value, least), most);
  const clipped = (box) => box.map((edge, index) => within(edge, 0, index % 2 ? height : width));
  const inPixels = ({ x, y }) => [(x - frame.x) / scale, (y - frame.y) / scale];
  function placed(box) {
    const [x1, y1, x2, y2] = clipped(box).map((edge) => edge * scale);
    return { x: frame.x + x1, y: frame.y + y1, width: x2 - x1, height: y2 - y1 };
  }

  const layer = add(svg, "g", { class: "boxing" });
  const offers = data.offers.map((box) => add(layer, "rect", { class: "offer", ...placed(box) }));
  data.rivals.forEach(({ name, box }, index) => {
    const { x, y, height: tall } = placed(box);
    add(layer, "rect", { class: "rival", ...placed(box) });
    const down = tall < 70 ? 20 + 16 * index : -7 - 16 * index; // A small box has no room for names.
    add(layer, "text", { x: x + 6, y: y + tall + down }).textContent = name;
  });
  const outline = add(layer, "rect", { class: "own" });
  const grips = Object.keys(GRIPS).map((name) => add(layer, "rect", { class: `grip ${name}`, width: 11, height: 11 }));
  function show(box) {
    for (const part of [outline, ...grips]) part.style.display = box ? "" : "none";
    if (!box) return;
    const at = placed(box);
    set(outline, at);
    Object.values(GRIPS).forEach((edges, index) => {
      const share = (first, last) => (edges.includes(first) ? 0 : edges.includes(last) ? 1 : 0.5);
      set(grips[index], { x: at.x + share(0, 2) * at.width - 5.5, y: at.y + share(1, 3) * at.height - 5.5 });
    });
  }
  show(data.box);

  const inside = ([x, y], [x1, y1, x2, y2]) => x1 <= x && x <= x2 && y1 <= y && y <= y2;
  const onPhoto = (point) => inside(point, [0, 0, width, height]);
  // Of the boxes around the pointer, the one whose centre is nearest: each can be reached, however they overlap.
  function offerAt(point) {
    const far = ([x1, y1, x2, y2]) => Math.hypot((x1 + x2) / 2 - point[0], (y1 + y2) / 2 - point[1]);
    return data.offers.filter((box) => inside(point, box)).sort((one, other) => far(one) - far(other))[0];
  }
  svg.addEventListener("pointermove", (event) => {
    const point = inPixels(pointOf(svg, event));
    const offer = offerAt(point);
    offers.forEach((shape, index) => shape.classList.toggle("target", data.offers[index] === offer));
    const moves = data.box && inside(point, data.box) && !event.shiftKey;
    svg.dataset.cursor = !onPhoto(point) ? "" : offer ? "pick" : moves ? "move" : "draw";
  });

  function dragged(start, point, grip, moves) {
    let box = [...start, ...point];
    if (grip) box = data.box.map((edge, index) => (grip.includes(index) ? point[index % 2] : edge));
    else if (moves) {
      const old = clipped(data.box);
      const by = [0, 1].map((axis) => within(point[axis] - start[axis], -old[axis], data.photo[axis] - old[axis + 2]));
      box = old.map((edge, index) => edge + by[index % 2]);
    }
    const [x1, y1, x2, y2] = clipped(box).map((edge) => Math.round(10 * edge) / 10);
    return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
  }

  return function press(down, mark) {
    const start = inPixels(pointOf(svg, down));
    const grip = !down.shiftKey && Object.values(GRIPS)[grips.indexOf(down.target)];
    if (!grip && !onPhoto(start)) return false;
    const moves = data.box && inside(start, data.box) && !down.shiftKey;
    let box = null;
    drag(svg, down, {
      move: (point) => show((box = dragged(start, inPixels(point), grip, moves))),
      drop() {
        const isFlat = Math.min(box[2] - box[0], box[3] - box[1]) * scale < 3;
        return isFlat ? show(data.box) : report({ token: data.selected, box });
      },
      click: () => (offerAt(start) ? report({ token: data.selected, box: offerAt(start) }) : grip || select(mark)),
      reset: () => show(data.box),
    });
    return true;
  };
}

export default function ({ data, parentElement, setTriggerValue }) {
  const draw = (markup) => editSentence(parentElement, markup, data, setTriggerValue);
  showSentences(parentElement, data, draw, data.selected, data.flagged);
}

function editSentence(parentElement, markup, data, setTriggerValue) {
  const focused = parentElement.activeElement?.dataset.name;
  const { svg } = showPicture(parentElement, markup, data.hint);
  if (data.around) svg.style.setProperty("--around", `${data.around}px`);
  const word = (token) => svg.querySelector(`[data-name="word-${token}"]`);
  word(data.selected)?.classList.add("selected");
  for (const token of data.flagged) word(token)?.classList.add("flagged");
  svg.classList.toggle("under-a-notice", data.above === undefined && data.flagged.length > 0);
  svg.style.setProperty("--above", `${data.above ?? 0}px`);
  svg.classList.toggle("picking", data.offers.length > 0);
  if (focused && data.selected) word(data.selected)?.focus({ preventScroll: true, focusVisible: false });
  // It stays on other pages too, since the edits do.
  window.onbeforeunload = data.unsaved ? (event) => event.preventDefault() : null;

  const report = (change) => setTriggerValue("change", { content_key: data.content_key, ...change });
  function select(mark) {
    const name = mark?.dataset.name;
    report({ token: name ? (data.tokens[name] ?? Number(name.split("-")[1])) : null });
  }
  const image = svg.querySelector("image");
  const pressPhoto = image && data.draws ? editPhoto(svg, image, data, report, select) : () => false;
  svg.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    const mark = markOf(event);
    if (mark?.classList.contains("word")) dragWord(svg, event, mark, report);
    else if (!pressPhoto(event, mark)) select(mark);
  });
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.parentElement.onkeydown = (event) => {
    if (event.key === "Enter" && markOf(event)) select(markOf(event));
    if (event.key === "Escape" && !svg.classList.contains("dragging")) select(null);
  };
}
