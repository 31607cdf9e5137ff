// Tells the server whose candidates the picture shows, which a click changes in the browser alone. It stands in the
// Export menu, and speaks only when that opens. Until the server has answered, the menu's buttons wait.
export default function ({ data, parentElement, setStateValue }) {
  const own = parentElement.host.closest("[data-testid=stElementContainer]");
  const menu = own.closest("[data-testid=stPopoverBody]") ?? own.parentElement;
  own.style.position = "absolute";
  const observer = new IntersectionObserver((entries) => {
    if (!entries.at(-1).isIntersecting) return;
    const picture = [...document.querySelectorAll(".st-key-linked_view *")].find((one) => one.shadowRoot)?.shadowRoot;
    const ranks = picture?.querySelector(".ranks:not([display=none])");
    const token = ranks ? Number(ranks.dataset.of.replace("word-", "")) : data.chosen;
    menu.style.pointerEvents = token === data.token ? "" : "none";
    if (token !== data.token) setStateValue("token", token);
  });
  observer.observe(own);
  return () => {
    observer.disconnect();
    menu.style.pointerEvents = "";
  };
}
