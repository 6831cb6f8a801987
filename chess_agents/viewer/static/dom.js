// Building elements. Strings only ever become text nodes, so no name or remark can be markup.

function dress(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child !== false && child != null && child !== "") fragment.append(child);
  }
  element.replaceChildren(fragment);
  return element;
}

// html("a.move", {href}, "e4"): a tag with its classes, optional attributes, then children.
function builder(create) {
  return (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
    const element = dress(create(tag), attributes, rest);
    element.classList.add(...classes.filter(Boolean));
    return element;
  };
}

export const html = builder((tag) => document.createElement(tag));
export const svg = builder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

export function card(title, ...children) {
  return html("section.card", { "aria-label": title }, html("h2", title), children);
}

// Columns are headings; one that ends in ">" holds figures.
export function table(label, columns, rows) {
  const kind = (place) => (columns[place]?.endsWith(">") ? ".figure" : "");
  const head = columns.map((name, at) => html(`th${kind(at)}`, { scope: "col" }, name.replace(/>$/, "")));
  const body = rows.map((cells) => html("tr", cells.map((cell, at) => html(`td${kind(at)}`, cell))));
  const grid = html("table", html("thead", html("tr", head)), html("tbody", body));
  return html("div.scrolls", { role: "group", "aria-label": label, tabindex: 0 }, grid);
}

export function named(name, ...marks) {
  return [html("bdi", name), marks.flat().filter(Boolean).map((mark) => [" ", html("span.mark", mark)])];
}

// Redraws only when the data differ, so that a live page keeps its focus and selection.
export function onChange(draw) {
  let last;
  return (data) => {
    const text = JSON.stringify(data);
    if (text !== last) draw(data);
    last = text;
  };
}
