// Draws the Markdown of a reply. Only elements are made: HTML stays text, and no image is loaded.

import { el, piece } from "./dom.js";

const FENCE = /^ {0,3}(```|~~~)/;
const HEADING = /^ {0,3}#{1,6} +(.*)/;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,}) *$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( *)(?:[-*+]|(\d{1,9})[.)]) +/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ :|-]+$/;
const DEEPEST = 8;
// Each span has a longest length, so that a reply full of unclosed marks takes linear time.
const INLINE = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~])/,
    /`(?<code>[^`\n]{1,500})`/,
    /(?<image>!?)\[(?<label>[^[\]\n]{0,300})\]\((?<url>(?:[^\s()]|\([^\s()]{0,99}\)){1,999})\)/,
    /\*\*(?<strong>\S(?:.{0,500}?\S)??\*?)\*\*/,
    /(?<![\p{L}\p{N}])__(?<underscored>\S(?:.{0,500}?\S)??)__(?![\p{L}\p{N}])/u,
    /~~(?<s>\S(?:.{0,500}?\S)??)~~/,
    /(?<![\p{L}\p{N}])(?<mark>[*_])(?<em>[^\s*_](?:.{0,500}?\S)??)\k<mark>(?![\p{L}\p{N}])/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gu",
);

export function markdown(text, depth = 0) {
  const lines = text.split(/\r?\n/);
  const blocks = [];
  let at = 0;
  function takeWhile(test) {
    const start = at;
    while (at < lines.length && test(lines[at])) at++;
    return lines.slice(start, at);
  }
  const startsTable = () => lines[at].includes("|") && TABLE_RULE.test(lines[at + 1] ?? "");
  const startsBlock = (line) =>
    [FENCE, HEADING, RULE, QUOTE, ITEM].some((start) => start.test(line)) || startsTable();
  const inner = (own) => markdown(own.join("\n"), depth + 1);

  function list(first) {
    const [, indent, number] = first;
    const isSibling = (found) => found?.[1].length === indent.length && !found[2] === !number;
    const items = [];
    for (let found; isSibling((found = ITEM.exec(lines[at] ?? "")));) {
      const head = lines[at++].slice(found[0].length);
      const rest = takeWhile((line) => !line.trim() || line.search(/\S/) > indent.length);
      const margin = new RegExp(`^ {0,${found[0].length}}`);
      items.push(el("li", inner([head, ...rest.map((line) => line.replace(margin, ""))])));
    }
    return el(number ? "ol" : "ul", { start: number, dir: "auto" }, items);
  }

  function block(line) {
    if (depth > DEEPEST) return el("p", { dir: "auto" }, takeWhile(() => true).join("\n"));
    if (FENCE.test(line)) {
      const fence = FENCE.exec(lines[at++])[1];
      const code = takeWhile((own) => !own.trimStart().startsWith(fence));
      at++;
      return el("pre", code.join("\n"));
    }
    if (HEADING.test(line)) return paragraph("p.strong", HEADING.exec(lines[at++])[1]);
    if (RULE.test(line)) return ++at && el("hr");
    if (QUOTE.test(line)) {
      const quoted = takeWhile((own) => QUOTE.test(own));
      return el("blockquote", inner(quoted.map((own) => own.replace(QUOTE, ""))));
    }
    if (ITEM.test(line)) return list(ITEM.exec(line));
    if (startsTable()) return grid(takeWhile((own) => own.includes("|")));
    return paragraph("p", takeWhile((own) => own.trim() && !startsBlock(own)).join("\n"));
  }

  for (takeWhile(isBlank); at < lines.length; takeWhile(isBlank)) blocks.push(block(lines[at]));
  return blocks;
}

const isBlank = (line) => !line.trim();
const paragraph = (spec, text) => el(spec, { dir: "auto" }, inline(text));

function grid([head, , ...rows]) {
  const row = (tag, line) => {
    const cells = line.trim().replace(/^\||\|$/g, "");
    return el(
      "tr",
      cells.split(/(?<!\\)\|/).map((cell) => paragraph(tag, cell.trim())),
    );
  };
  const body = rows.map((line) => row("td", line));
  return el(".scroller", el("table", row("th", head), body));
}

function inline(text) {
  const nodes = [];
  let end = 0;
  for (const found of text.matchAll(INLINE)) {
    nodes.push(piece(text.slice(end, found.index)), span(found.groups));
    end = found.index + found[0].length;
  }
  return [...nodes, piece(text.slice(end))];
}

function span({ escaped, code, image, label, url, strong, underscored, s, em }) {
  if (escaped) return escaped;
  if (code) return el("code", code);
  if (url) return outLink(url, image ? `Image: ${label || url}` : label ? inline(label) : url);
  if (s) return el("s", inline(s));
  return em ? el("em", inline(em)) : el("strong", inline(strong ?? underscored));
}

// The agent chose the label, so the link also says where it leads. Other schemes are never links.
export function outLink(url, label) {
  const safe = /^(https?:\/\/|mailto:)/i.test(url) && URL.canParse(url);
  if (!safe) return [label, label !== url && el("span.muted", ` (${url.slice(0, 200)})`)];
  const { host } = new URL(url);
  const link = el("a", { href: url, title: url, target: "_blank", rel: "noreferrer" }, label);
  return [link, label !== url && host && el("span.muted", ` (${host})`)];
}
