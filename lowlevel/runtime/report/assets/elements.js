// Small parts of the page. A string always becomes a text node, never markup.

/** `el("td.number", {title}, ...children)`; the properties are optional, and empty children are left out. */
function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  if (rest[0]?.constructor === Object) {
    const { style, ...properties } = rest.shift();
    Object.assign(element, properties);
    Object.assign(element.style, style);
  }
  return fill(element, rest);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const numbers = new Intl.NumberFormat("en");
const number = (value) => numbers.format(value);
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const amount = ({ files, rows }) => (rows === null ? "" : `${count(rows, "row")} in `) + count(files, "file");
const briefAmount = ({ files, rows }) => (rows === null ? count(files, "file") : count(rows, "row"));

function bytes(size) {
  const power = Math.min(5, Math.floor(Math.log10(Math.max(size, 1)) / 3));
  return `${Number((size / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB", "PB"][power]}`;
}

function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  return seconds < 120 ? `${seconds.toFixed(1)} s` : `${Math.round(seconds / 60)} min`;
}

const moment = (seconds) => `${new Date(seconds * 1000).toISOString().slice(0, 19).replace("T", " ")} UTC`;

const STATES = { failing: "would fail", stale: "stale", waiting: "stale upstream", fresh: "up to date" };

const badge = (word) => el(`span.badge.${word}`, word);
const stateLabel = (state, text = STATES[state]) => el(`span.state.${state}`, text);
const link = (node) => el("a.name", { href: node.href, title: node.name }, node.name);
const button = (text, onclick, properties = {}) => el("button", { type: "button", onclick, ...properties }, text);
const card = (id, title, aside, ...body) => el("section", { id }, el("div.heading", el("h2", title), aside), body);

/** Draws one page of items at a time, so that the page is as quick with 10,000 as with ten. */
function paged(items, size, draw) {
  const box = el("div");
  function show(start) {
    const end = Math.min(start + size, items.length);
    const last = Math.floor((items.length - 1) / size) * size;
    const turn = (text, to) => button(text, () => show(to), { disabled: to < 0 || to > last || to === start });
    const place = el("span.quiet", `${number(start + 1)}–${number(end)} of ${number(items.length)}`);
    const turns = [turn("First", 0), turn("Previous", start - size), turn("Next", start + size), turn("Last", last)];
    fill(box, draw(items.slice(start, end)), items.length > size && el("div.pager", place, turns));
  }
  show(0);
  return box;
}

function pagedTable(headers, items, size, cells) {
  const head = () =>
    el(
      "thead",
      el(
        "tr",
        headers.map((header) => el("th", header)),
      ),
    );
  const row = (item) =>
    el(
      "tr",
      cells(item).map((cell) => el("td", cell)),
    );
  return paged(items, size, (page) => el("div.wide", el("table", head(), el("tbody", page.map(row)))));
}
