// Every view has an address after the #, so that it can be linked to and the back button works.

import { el, fill } from "./dom.js";
import { notice } from "./widgets.js";

let leaving = new AbortController();

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value);
  const search = given.length ? `?${new URLSearchParams(given)}` : "";
  return `#/${path.map(encodeURIComponent).join("/")}${search}`;
}

export function go(hash) {
  location.hash = hash;
}

// Aborts when the reader leaves the view that is being drawn.
export const viewSignal = () => leaving.signal;

// `viewOf(path, query)` gives the content of `main`. Once that is in the page, `main` gets "shown".
export function startRouter(main, viewOf) {
  history.scrollRestoration = "manual";
  const places = new Map();
  async function show() {
    leaving.abort();
    const { signal } = (leaving = new AbortController());
    const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
    const slow = setTimeout(() => signal.aborted || fill(main, el("p.loading", "Loading…")), 250);
    let content;
    try {
      const parts = path.split("/").filter(Boolean).map(decodeURIComponent);
      content = await viewOf(parts, Object.fromEntries(new URLSearchParams(query)));
    } catch (error) {
      content = notice("error", el("pre", error.message));
    }
    clearTimeout(slow);
    if (signal.aborted) return;
    fill(main, content);
    const place = places.get(location.hash);
    (main.contains(place?.focus ?? null) ? place.focus : main).focus({ preventScroll: true });
    scrollTo(0, place?.top ?? 0);
    main.dispatchEvent(new Event("shown", { bubbles: true }));
  }
  addEventListener("hashchange", (event) => {
    places.set(new URL(event.oldURL).hash, { top: scrollY, focus: document.activeElement });
    show();
  });
  show();
  return show;
}

export function whenShown(action) {
  addEventListener("shown", action, { once: true, signal: viewSignal() });
}
