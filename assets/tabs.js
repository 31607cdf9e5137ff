// Names the dashboard's chosen tab on the tabs' container, for the style of app/errors/tabs_ahead.py to show it.
// A style could find it alone, with :has(), but that makes every change of the page several times as slow.
if (!window.vlparseTabs) {
  window.vlparseTabs = true;
  const pickers = document.getElementsByClassName("st-key-tab");
  let checked;

  function show(radio) {
    radio?.closest(".st-key-tabs")?.setAttribute("data-chosen", radio.textContent);
  }

  function follow() {
    const radio = pickers[0]?.querySelector("[aria-checked=true]");
    if (radio !== checked) show((checked = radio));
  }

  // Streamlit hears of a click only once the tab is painted, since its answer to one takes longer than that.
  function onPress(event) {
    const radio = event.isTrusted && event.target.closest?.(".st-key-tabs .st-key-tab [role=radio]");
    if (!radio) return;
    event.stopPropagation();
    if (event.type !== "click") return;
    show(radio);
    requestAnimationFrame(() => setTimeout(() => radio.click(), 10));
  }

  for (const name of ["pointerdown", "mousedown", "click"]) addEventListener(name, onPress, true);
  new MutationObserver(follow).observe(document, { subtree: true, childList: true, attributeFilter: ["aria-checked"] });
  follow();
}
