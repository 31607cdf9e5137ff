// Stands in a tab that is not drawn yet, and asks the server for it: at once if the tab is chosen, and otherwise when
// it is the first that waits and neither the user nor the page has stirred for a while.
const IDLE = 500; // Milliseconds.
const STIRS = ["pointerdown", "keydown", "wheel"];

export default function ({ data, parentElement, setStateValue }) {
  let stirred = performance.now();
  let asked = -Infinity;
  const stir = () => (stirred = performance.now());

  function look() {
    if (!document.querySelector('[data-test-script-state="notRunning"]')) return stir();
    const isChosen = getComputedStyle(parentElement).visibility === "visible" && document.querySelector(".st-key-tab");
    const isNext = document.querySelector("[data-to-draw]") === parentElement && performance.now() - stirred > IDLE;
    if ((isChosen || isNext) && performance.now() - asked > 4 * IDLE) setStateValue("wanted", (asked = performance.now()));
  }

  parentElement.toggleAttribute("data-to-draw", !data.is_slow);
  const timer = setInterval(look, 40);
  for (const name of STIRS) addEventListener(name, stir, true);
  return () => {
    clearInterval(timer);
    for (const name of STIRS) removeEventListener(name, stir, true);
  };
}
