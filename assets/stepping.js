// Back, Next and the arrow keys. The browser counts the presses and tells the server in numbered messages, one at a
// time, so none is lost to a rerun. Where the server has sent slides ahead, a step is drawn before the server hears of it.
if (!window.vlparseStepping) {
  const BUTTONS = { ArrowLeft: ".st-key-step-back button", ArrowRight: ".st-key-step-next button" };
  const NUMBER = ".st-key-sentence input";
  const FIELDS = `input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable=true], [role=slider],
    [role=listbox], [role=menu], [data-testid=stRadio], [data-testid=stDataFrame]`;
  // What these do is settled on the server, so a click on one waits until the server is at the sentence on show.
  const WAITING = ".st-key-foot button, [data-testid=stDownloadButton] button, [data-testid=stTopNavLink]";
  const TEXT = ":is([data-testid=stMarkdownContainer], [data-testid=stCaptionContainer])";
  const NOTES = {
    counter: ".st-key-toolbar [data-testid=stCaptionContainer]",
    reasons: `.st-key-reasons ${TEXT}`,
    remarks: `.st-key-foot [data-testid=stCaptionContainer]`,
    heading: `.st-key-others summary ${TEXT}`,
    others: `.st-key-others [data-testid=stExpanderDetails] ${TEXT}`,
  };
  const PAUSE = 200; // Milliseconds without a press, after which the server is told.
  const IDLE = 600; // Milliseconds after a new picture, after which its neighbours are asked for.
  const PAINTING = 30; // Milliseconds that are left to a new slide, before the rerun takes the page's time.
  const PATIENCE = 3000; // Milliseconds without an answer, after which a press sends the message again.
  const RESERVE = 5; // With fewer slides left than this, the server is told at once.
  const KEPT = 30; // Slides on either side.

  let server = null; // Its last word: the `place` among `count`, and the last message that it has `heard`.
  let sent, unsent; // The message that awaits its answer, and the steps since. Steps of null only ask for slides.
  let heading = 1;
  let send, timer, retry, frame, waiting;
  let shown = null; // The slide on show, while that is not the server's.
  let slides = new Map(); // By place.

  const wrapped = (place) => ((place % server.count) + server.count) % server.count;
  const target = () => wrapped((server.place ?? 0) + (sent?.by ?? 0) + (unsent ?? 0));
  const isPending = () => sent !== undefined || unsent !== undefined;
  const hasSlides = () => server?.stamp !== undefined;

  function step(by, isHeld) {
    const isOutside = server?.place === null && (sent?.by ?? unsent ?? null) === null; // Either key then leads to the first.
    unsent = (unsent ?? 0) + (isOutside ? 0 : by);
    heading = by;
    if (sent && performance.now() - sent.at > PATIENCE) send({ ...sent, at: (sent.at = performance.now()) });
    if (hasSlides()) drawAhead(isHeld);
    tellSoon();
  }

  function tellSoon() {
    clearTimeout(timer);
    if (!hasSlides() || waiting) return tell();
    const ahead = Array.from({ length: RESERVE }, (_, index) => wrapped(target() + heading * index));
    const isStocked = ahead.every((place) => slides.has(place));
    timer = setTimeout(tell, isStocked ? PAUSE : shown?.place === target() ? PAINTING : 0);
  }

  function tell() {
    if (!server || sent || unsent === undefined) return;
    const held = { stamp: server.stamp, has: [...slides.keys()] };
    sent = { id: server.heard + 1, by: unsent, heading, ...held, at: performance.now() };
    unsent = undefined;
    send(sent);
  }

  // Shows the slide of the last press or, where the presses have outrun the slides, the nearest on the way to it.
  function drawAhead(isHeld) {
    const by = (sent?.by ?? 0) + (unsent ?? 0);
    const way = Array.from({ length: Math.abs(by) + 1 }, (_, back) => wrapped(target() - Math.sign(by) * back));
    const slide = slides.get(way.find((place) => slides.has(place)));
    if (!slide || !window.vlparsePicture?.view.isConnected) return false;
    shown = slide;
    if (!isHeld) writeUrl(); // Browsers allow fewer changes of the URL than a held key would make.
    keepAhead();
    return true;
  }

  // Until the server has caught up, its answers for earlier steps may put back their own texts, so this runs each frame.
  function keepAhead() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(keepAhead);
    document.body.dataset.ahead ??= "";
    window.vlparsePicture.draw(shown);
    const field = document.querySelector(NUMBER);
    if (field && field !== document.activeElement && field.value !== `${shown.number}`) field.value = shown.number;
    for (const [name, selector] of Object.entries(NOTES)) standIn(document.querySelector(selector), shown.notes[name]);
  }

  // Adds our own paragraph beside Streamlit's, which app.css then hides. A line is its bold start and the rest.
  function standIn(parent, lines = []) {
    const own = parent?.querySelector(".stand-in");
    if (!parent || own?.slide === shown) return;
    own?.remove();
    const made = Object.assign(document.createElement("p"), { className: "stand-in", slide: shown });
    for (const [bold, rest] of lines) {
      if (made.firstChild) made.append(document.createElement("br"));
      if (bold) made.append(Object.assign(document.createElement("strong"), { textContent: bold }), " ");
      made.append(rest);
    }
    parent.prepend(made);
  }

  // Leaves the page to the server again.
  function settle() {
    cancelAnimationFrame(frame);
    delete document.body.dataset.ahead;
    for (const own of document.querySelectorAll(".stand-in")) own.remove();
    const field = document.querySelector(NUMBER);
    if (shown && server && field && field !== document.activeElement) field.value = server.number;
    shown = null;
    const picture = window.vlparsePicture;
    if (picture?.view.isConnected) picture.draw(picture.data);
  }

  function forget() {
    for (const one of [timer, retry]) clearTimeout(one);
    sent = unsent = waiting = undefined;
    settle();
  }

  // The URL with the number of the slide on show. history.js passes Streamlit's through this, as they may be behind.
  function withShown(url, number = shown?.number) {
    const own = new URL(url, location.href);
    if (number && own.pathname === location.pathname) own.searchParams.set(server.key, number);
    return own;
  }

  // A browser ignores changes of the URL past some 200 in ten seconds, so this tries until one holds.
  function writeUrl() {
    clearTimeout(retry);
    const number = `${(shown ?? server).number}`;
    const isWritten = () => new URLSearchParams(location.search).get(server.key) === number;
    if (!isWritten()) history.replaceState({}, "", withShown(location.href, number));
    if (!isWritten()) retry = setTimeout(writeUrl, PAUSE);
  }

  // The server's word, which comes after all else that it draws for a step.
  function hear() {
    const channel = window.vlparseChannel;
    if (!channel) {
      server = null;
      return forget();
    }
    const was = server;
    ({ data: server, send } = channel);
    const isAnswer = sent && sent.id !== server.heard + 1;
    if (isAnswer) sent = undefined;
    if (was && was.key !== server.key) forget();
    if (was?.stamp !== server.stamp) slides = new Map();
    const own = window.vlparsePicture?.data;
    if (own?.stamp === server.stamp && own?.place === server.place && own.notes) slides.set(own.place, own);
    for (const slide of server.slides ?? []) slides.set(slide.place, slide);
    for (const place of slides.keys()) {
      if (Math.min(wrapped(place - target()), wrapped(target() - place)) > KEPT) slides.delete(place);
    }
    for (const [key, selector] of Object.entries(BUTTONS)) {
      for (const button of document.querySelectorAll(selector)) button.ariaKeyShortcuts = key;
    }

    if (!(isPending() && drawAhead(false))) {
      settle();
      writeUrl(); // An answer that crossed the browser's Back may have left its own number there.
    }
    if (isPending()) return tellSoon();
    clearTimeout(timer);
    const lacksNext = hasSlides() && server.count > 1 && !slides.has(wrapped((server.place ?? -1) + 1));
    if (lacksNext && !isAnswer) timer = setTimeout(() => ((unsent ??= null), tell()), IDLE);
    const click = waiting;
    waiting = undefined;
    if (click) setTimeout(() => [...document.querySelectorAll(WAITING)].find(click)?.click());
  }

  function onKey(event) {
    const [origin] = event.composedPath();
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
    const isStep = event.key in BUTTONS && isPlain && !origin.closest?.(FIELDS);
    if (!isStep || !document.querySelector(BUTTONS[event.key])) return;
    event.preventDefault();
    event.stopPropagation();
    step(event.key === "ArrowRight" ? 1 : -1, event.repeat);
  }

  function onClick(event) {
    const key = Object.keys(BUTTONS).find((name) => event.target.closest?.(BUTTONS[name]));
    const held = hasSlides() && isPending() && event.target.closest?.(WAITING);
    if (!key && !held) return;
    event.preventDefault();
    event.stopPropagation();
    if (key) return step(key === "ArrowRight" ? 1 : -1, false);
    waiting = (one) => one.textContent === held.textContent;
    tell();
  }

  // A number that is typed stands, so the steps before it are withdrawn. Streamlit sends the two together.
  function onNumber(event) {
    const field = event.target.closest?.(`.st-key-${server?.key} input`);
    if (!field) return;
    if (event.type === "input") return (field.isTyped = true);
    const isEntered = field.isTyped && (event.type === "focusout" || event.key === "Enter");
    if (!isEntered && !["ArrowUp", "ArrowDown"].includes(event.key)) return;
    field.isTyped = false;
    forget();
    send(null);
  }

  window.vlparseStepping = { hear, withShown };
  addEventListener("keydown", onKey, true);
  addEventListener("click", onClick, true);
  for (const name of ["input", "keydown", "focusout"]) addEventListener(name, onNumber, true);
  addEventListener("pointerdown", (event) => event.target.closest?.(Object.values(BUTTONS).join()) || tell(), true);
  addEventListener("popstate", forget);
  hear();
}
