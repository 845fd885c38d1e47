// The steps that fit what is being typed, in a menu under its line.

import { el, fill } from "../../report/web/dom.js";
import { post } from "./api.js";

export function addCompletionMenu(box) {
  const { input } = box;
  const menu = el(".card.completions", {
    id: "completions",
    role: "listbox",
    "aria-label": "Steps that fit",
    hidden: true,
    // Firefox would make a list that scrolls a stop for Tab.
    tabindex: -1,
    // A click must leave the focus in the text.
    onmousedown: (event) => event.preventDefault(),
  });
  let offers = [];
  let chosen = -1;
  let asked = 0;
  let asking = Promise.resolve();

  function close() {
    asked++;
    menu.hidden = true;
    input.removeAttribute("aria-activedescendant");
  }

  // One request at a time, for the latest key: a quick typist's would pile up and delay the check.
  function ask() {
    const { typed, after } = box.caret;
    const mine = ++asked;
    if (after.trim() || !typed.trim()) return close();
    return (asking = asking.then(() => mine === asked && offer(mine)));
  }

  async function offer(mine) {
    const { start, typed } = box.caret;
    const found = await post(["complete"], { typed, above: box.text.slice(0, start) }).catch(
      // The check of the same keystroke shows why.
      () => [],
    );
    if (mine !== asked) return;
    [offers, chosen] = [found, -1];
    if (!offers.length) return close();
    standUnderCaret();
    fill(
      menu,
      offers.map(option),
      el("p.muted.wide-only", "Tab takes the first. ↑ ↓ and Enter choose."),
    );
    menu.hidden = false;
    menu.scrollTop = 0;
    menu.dataset.typed = typed;
    menu.scrollIntoView({ block: "nearest" });
  }

  function standUnderCaret() {
    const line = box.lineNode(box.caret.line);
    menu.style.top = `${line.offsetTop + line.offsetHeight + 2}px`;
  }

  const option = ({ example, summary }, index) =>
    el(
      "",
      { role: "option", id: `completion-${index}`, onclick: () => take(index) },
      el("code", example),
      summary && el("p.muted", summary),
    );

  function choose(index) {
    chosen = (index + offers.length) % offers.length;
    offers.forEach((_, at) => (menu.children[at].ariaSelected = String(at === chosen)));
    input.setAttribute("aria-activedescendant", `completion-${chosen}`);
    menu.children[chosen].scrollIntoView({ block: "nearest" });
  }

  async function take(index) {
    // A quick typist is ahead of the menu, whose offers would then undo the last keys.
    const isBehind = () => menu.hidden || menu.dataset.typed !== box.caret.typed;
    if (isBehind()) {
      await ask();
      if (isBehind() || index > 0) return;
    }
    const { line } = offers[index];
    box.fillLine(line);
    // After a keyword the menu goes on to its steps.
    if (!line.endsWith(" ")) close();
  }

  function onkeydown(event) {
    if (event.isComposing || event.shiftKey || event.altKey || event.metaKey) return;
    const whenOpen = {
      ArrowDown: () => choose(chosen + 1),
      ArrowUp: () => choose(Math.max(chosen, 0) - 1),
      Tab: () => take(Math.max(chosen, 0)),
      Escape: close,
      Enter: chosen >= 0 && (() => take(chosen)),
    };
    const action = event.ctrlKey
      ? event.key === " " && ask
      : (!menu.hidden && whenOpen[event.key]) || (event.key === "Enter" && (() => box.breakLine()));
    if (action) {
      event.preventDefault();
      action();
    } else if (/^(Arrow|Page|Home|End)/.test(event.key)) close();
  }

  input.setAttribute("aria-controls", menu.id);
  input.setAttribute("aria-autocomplete", "list");
  input.addEventListener("keydown", onkeydown);
  input.addEventListener("input", ask);
  input.addEventListener("blur", close);
  input.addEventListener("click", close);
  new ResizeObserver(standUnderCaret).observe(input);
  box.node.append(menu);
}
