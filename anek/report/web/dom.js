// Builds elements. Every string becomes a text node or an attribute, never markup.

export function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  return dress(document.createElement(tag || "div"), classes, children);
}

export function svg(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  return dress(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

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
    else node.append(printable(String(child)));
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

// Controls and overrides of text direction are spelled out, as in the terminal.
function printable(text) {
  return text.replace(
    /\r(?!\n)|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    (found) => {
      const code = found.charCodeAt(0).toString(16);
      return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
    },
  );
}
