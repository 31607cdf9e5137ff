// Streamlit adds to the browser's history for each parameter that it changes. This keeps one entry for each click or
// key, so that Back undoes one step.
if (!window.vlparseHistory) {
  window.vlparseHistory = true;
  const push = history.pushState.bind(history);
  let hasActed = false;
  for (const name of ["pointerdown", "keydown"]) window.addEventListener(name, () => (hasActed = true), true);
  window.addEventListener("popstate", () => (hasActed = false));
  history.pushState = (...entry) => {
    if (hasActed) push(...entry);
    else history.replaceState(...entry);
    hasActed = false;
  };
}
