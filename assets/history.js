// Streamlit adds to the browser's history for each parameter that the server changes, and for none that a widget does.
// This keeps one entry for each click or key that changes the URL, so that Back undoes one step.
if (!window.vlparseHistory) {
  window.vlparseHistory = true;
  const [push, replace] = [history.pushState.bind(history), history.replaceState.bind(history)];
  let hasActed = false;
  for (const name of ["pointerdown", "keydown", "click"]) {
    // A pointer's click belongs to its press, but a screen reader's comes alone.
    addEventListener(name, (event) => (hasActed ||= name !== "click" || event.detail === 0), true);
  }
  addEventListener("popstate", () => (hasActed = false));
  const settings = (url) => `${url.pathname} ${[...url.searchParams].sort().join(" ")}`;
  history.pushState = history.replaceState = (state, title, wanted = location.href) => {
    const url = new URL(window.vlparseStepping?.withShown(wanted) ?? wanted, location.href);
    if (url.href === location.href) return;
    const isNew = hasActed && settings(url) !== settings(new URL(location.href));
    try {
      (isNew ? push : replace)(state, title, url);
    } catch (error) {
      if (error.name !== "SecurityError") throw error; // Some browsers refuse very many changes, which others ignore.
    }
    hasActed &&= !isNew;
  };
}
