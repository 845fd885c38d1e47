// The list of trials, with its search and filters.

import { el, fill } from "./dom.js";
import { ORDERS, chosenGroups, listedRows, matchingRows } from "./filters.js";
import { counted, duration, number, spaced } from "./format.js";
import { onKeys } from "./keys.js";
import { viewSignal, whenShown } from "./router.js";
import { VirtualList } from "./virtual_list.js";
import { emptyState, select, statusIcon, statusWord } from "./widgets.js";

export function trialRow(row, who, href) {
  return el(
    href ? "a.trial-row" : ".trial-row",
    { href },
    statusIcon(row.status),
    el("span.name", row.title),
    el("span.who", who),
    el("span.why", row.reason || row.feature),
    el(
      "span.time",
      row.slowest_ms !== null && [{ title: "The slowest reply" }, duration(row.slowest_ms)],
    ),
  );
}

export async function trialListView(run, query) {
  const signal = viewSignal();
  const list = new VirtualList("Trials", (row) =>
    trialRow(row, run.who(row), run.link(["trials", row.id], query)),
  );
  const statuses = el(".segments", { role: "group", "aria-label": "Status" });
  const count = el("p.count", { role: "status" });
  const empty = emptyState(
    "No trial matches. ",
    el("a", { href: run.link(["trials"]) }, "Clear the filters"),
  );
  let rows;

  async function refresh() {
    const asked = query;
    // The first search of a large run has every trial to unpack.
    if (query.q) fill(count, "Searching…");
    const matching = await matchingRows(run, asked);
    if (asked !== query) return;
    rows = listedRows(matching, query);
    const hadFocus = statuses.contains(document.activeElement);
    fill(statuses, statusButtons(run, matching, query, change));
    if (hadFocus) statuses.querySelector("[aria-pressed=true]").focus();
    fill(
      count,
      `${number(rows.length)} of ${counted(run.rows.length, "trial")}`,
      narrowedBy(run, query),
    );
    empty.hidden = rows.length > 0;
    list.show(rows);
  }

  function change(filters) {
    query = { ...query, ...filters };
    if (!signal.aborted) history.replaceState(null, "", run.link(["trials"], query));
    refresh();
  }

  const search = searchBox(
    query,
    (q) => change({ q }),
    () => list.step(1),
  );
  const [down, up] = [() => list.step(1), () => list.step(-1)];
  onKeys({ j: down, ArrowDown: down, k: up, ArrowUp: up, "/": () => search.select() }, signal);
  await refresh();
  signal.throwIfAborted();
  whenShown(() => {
    if (run.wantsSearch) search.focus();
    else list.focus(rows.indexOf(run.lastOpened));
    run.wantsSearch = run.lastOpened = null;
  });
  const filters = el(".filters", filterMenus(run, query, change));
  return [el(".toolbar", search, statuses), filters, count, list.node, empty];
}

function searchBox(query, onSearch, onLeave) {
  const box = el("input.search", {
    type: "search",
    value: query.q,
    placeholder: "Search what was said, checks and names",
    "aria-label": "Search",
    oninput: () => onSearch(box.value),
    onkeydown(event) {
      if (event.key === "Escape" && !box.value) box.blur();
      if (event.key !== "Enter" && event.key !== "ArrowDown") return;
      event.preventDefault();
      onLeave();
    },
  });
  return box;
}

function statusButtons(run, matching, query, change) {
  const byStatus = Map.groupBy(matching, (row) => row.status);
  const button = (status, label, count) => {
    const pressed = String((query.status ?? "") === status);
    const attributes = {
      type: "button",
      "aria-pressed": pressed,
      onclick: () => change({ status }),
    };
    return el("button", attributes, label, " ", el("span.tally", number(count)));
  };
  const present = ["failed", "error", "skipped", "passed"].filter(
    (status) => status === query.status || run.rows.some((row) => row.status === status),
  );
  return [
    button("", "All", matching.length),
    present.map((status) => button(status, statusWord(status), byStatus.get(status)?.length ?? 0)),
  ];
}

function filterMenus(run, query, change) {
  const distinct = (valuesOf) => [...new Set(run.rows.flatMap(valuesOf))].sort();
  const menus = [
    ["persona", "Persona", run.personas, 2],
    ["agent", "Agent", run.agents, 2],
    ["feature", "Feature", distinct((row) => row.feature), 2],
    ["tag", "Tag", distinct((row) => row.tags), 1],
    ["label", "Failure label", distinct((row) => row.labels), 1, spaced],
  ];
  const menu = ([name, label, values, fewest, word = String]) => {
    const options = [
      ["", `Any ${label.toLowerCase()}`],
      ...values.map((value) => [value, word(value)]),
    ];
    const useful = values.length >= fewest || query[name];
    return useful && select(label, options, query[name], (value) => change({ [name]: value }));
  };
  return [menus.map(menu), select("Order", ORDERS, query.order, (order) => change({ order }))];
}

// The filters that only a link from the summary can set.
function narrowedBy(run, query) {
  const chosen = {
    ...chosenGroups(run, query),
    drafts: { title: "Without drafts" },
    scenario_id: run.byScenario.get(query.scenario_id)?.[0],
  };
  return Object.entries(chosen).map(([filter, one]) => {
    const without = {
      href: run.link(["trials"], { ...query, [filter]: "" }),
      title: "Remove this filter",
    };
    return query[filter] && el("a.chip", without, el("span", one?.title ?? query[filter]), "×");
  });
}
