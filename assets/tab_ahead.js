// Stands in a tab that is not drawn yet, and asks the server for it: at once if the tab is chosen, and otherwise when
// it is the first that waits and neither the user nor the page has stirred for a while.
const IDLE = 700; // Milliseconds.
const LOOK = 40; // Milliseconds between two looks. One that comes late finds the browser busy.
const DRAWING = 2000; // Milliseconds that a tab's plots are given. Any that are late are drawn when it is chosen.
const STIRS = ["pointerdown", "keydown", "wheel"];

export default function ({ data, parentElement, setStateValue }) {
  const tab = parentElement.closest("[class*=st-key-tab-]");
  let stirred = performance.now();
  let looked = stirred;
  let asked = -Infinity;
  const stir = () => (stirred = performance.now());

  function look() {
    const [before, now] = [looked, (looked = performance.now())];
    if (!document.querySelector('[data-test-script-state="notRunning"]')) return stir();
    if (now - before > 2 * LOOK || document.querySelector("[data-testid=stSkeleton]")) stir();
    const isChosen = tab.classList.contains(`st-key-tab-${tab.closest(".st-key-tabs")?.dataset.chosen}`);
    const isNext = document.querySelector("[data-to-draw]") === parentElement && now - stirred > IDLE;
    if (!(isChosen || isNext) || now - asked < 3 * IDLE) return;
    tab.toggleAttribute("data-drawing", true);
    setStateValue("wanted", (asked = now));
  }

  parentElement.toggleAttribute("data-to-draw", !data.is_slow);
  const timer = setInterval(look, LOOK);
  for (const name of STIRS) addEventListener(name, stir, true);
  return () => {
    clearInterval(timer);
    setTimeout(() => tab.removeAttribute("data-drawing"), DRAWING);
    for (const name of STIRS) removeEventListener(name, stir, true);
  };
}
