// Cards of sentences. A click opens one.
export default function ({ data, parentElement, setTriggerValue }) {
  function add(parent, name, className, text = "") {
    return parent.appendChild(Object.assign(document.createElement(name), { className, textContent: text }));
  }

  const view = parentElement.querySelector(".view");
  view.replaceChildren();
  for (const { number, svg, words, figures, reasons } of data.cards) {
    const card = add(view, "button", "card");
    card.innerHTML = svg; // Every text in it was escaped by vlparse_core.render.svg.
    add(card, "span", "figures", figures);
    const caption = add(card, "span", "caption");
    for (const [word, isMarked] of words) {
      if (caption.firstChild) caption.append(/^[.,;:!?]$/.test(word) ? "" : " ");
      add(caption, isMarked ? "mark" : "span", "", word);
    }
    for (const reason of reasons) add(card, "span", "reason", reason);
    card.onclick = () => setTriggerValue("open", number);
  }
}
