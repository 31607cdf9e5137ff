// A double click on a button whose key starts with "once-" is one click. See app/shell/single_clicks.py.
if (!window.guardsSingleClicks) {
  window.guardsSingleClicks = true;
  const REST = 500; // Milliseconds in which such buttons take no pointer, since two taps do not count as a double click.
  const isGuarded = (event) => event.target.closest?.('[class*="st-key-once-"] button');
  let timer;
  const drop = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onClick = (event) => {
    if (!isGuarded(event)) return;
    if (event.detail > 1) return drop(event);
    document.body.classList.add("just-clicked");
    clearTimeout(timer);
    timer = setTimeout(() => document.body.classList.remove("just-clicked"), REST);
  };
  window.addEventListener("click", onClick, true);
  window.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && isGuarded(event) && drop(event), true);
}
