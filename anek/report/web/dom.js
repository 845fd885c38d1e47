// Builds elements. Every string becomes a text node or an attribute, never markup.

export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  return dress(document.createElement(tag || "div"), classes, children);
}

export function svg(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

// A piece of a longer text, whose direction its parent settles.
export const piece = (text) => document.createTextNode(printable(text));

export function fill(node, ...children) {
  node.replaceChildren();
  return dress(node, [], children);
}

function dress(node, classes, children) {
  node.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child === null || child === undefined || child === false || child === "") continue;
    if (child instanceof Node) node.append(child);
    else if (typeof child === "object") setAttributes(node, child);
    else node.append(...inOrder(node, String(child)));
  }
  return node;
}

function setAttributes(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === undefined || value === false) continue;
    if (name === "style") Object.entries(value).forEach((pair) => node.style.setProperty(...pair));
    else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value === true ? "" : value);
  }
}

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u202a-\u202c\u2066-\u2069]/;

// Arabic or Hebrew is set apart from the words around it, and so is each quotation inside it.
function inOrder(node, text) {
  const takesElements = node instanceof HTMLElement && !node.matches("option, textarea");
  if (!takesElements || !RIGHT_TO_LEFT.test(text)) return [piece(text)];
  const quoted = (part) => [part[0], el("bdi", piece(part.slice(1, -1))), part.at(-1)];
  const parts = text
    .split(/(["“][^"“”]+["”])/)
    .flatMap((part, index) => (index % 2 ? quoted(part) : piece(part)));
  return node.hasAttribute("dir") ? parts : [el("bdi", parts)];
}

// Controls and overrides of text direction are spelled out, as in the terminal.
function printable(text) {
  return text.replace(/\r(?!\n)|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e]/g, (found) => {
    const code = found.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}
