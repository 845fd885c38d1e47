// Colours one line of Gherkin. Its characters stay as they are, so that it can lie under a caret.

import { el } from "../../report/web/dom.js";

const verbatim = (spec, text) => el(spec, document.createTextNode(text));

// `keywords` are those of the file's language.
export function highlightedLine(line, keywords) {
  const start = line.search(/\S|$/);
  if (line[start] === "#") return verbatim("span.muted", line);
  if (line[start] === "@") return verbatim("span.tags", line);
  const typed = line.slice(start, start + 40).toLowerCase();
  const lengths = keywords
    .filter((word) => typed.startsWith(word.toLowerCase()))
    .map((word) => word.length);
  const end = start + Math.max(0, ...lengths);
  const rest = line.slice(end).split(/("[^"]*"|“[^”]*”)/);
  return [
    verbatim("span.gherkin-keyword", line.slice(0, end)),
    rest.map((part, index) => verbatim(index % 2 ? "span.quoted" : "span", part)),
  ];
}
