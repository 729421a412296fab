// Building and updating elements. Data only ever becomes text nodes, so it is never markup.
"use strict";

const byId = (id) => document.getElementById(id);

function populate(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (value == null) continue;
    // The content security policy forbids style attributes, but not the CSSOM.
    if (key === "style") Object.assign(node.style, value);
    else if (key.startsWith("on")) node[key] = value;
    else node.setAttribute(key, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

/** Flattens a list of children, and drops those that a condition left out. */
function present(children, list = []) {
  for (const child of children) {
    if (Array.isArray(child)) present(child, list);
    else if (child != null && child !== false) list.push(child);
  }
  return list;
}

/** Makes an element: `el("td.number", { title }, "12")`. */
function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".").filter(Boolean);
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  return populate(node, attributes, children);
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return populate(node, attributes, children);
}

/** A user's name, isolated so that right-to-left text cannot reorder what is around it. */
const nameTag = (text) => el("bdi.name", { title: text }, text);

/**
 * Sets the children of `parent`, reusing nodes so that focus and a click under way survive. Rows,
 * which all have `data-row`, keep their nodes as they move, so that what aims at one never gets another.
 */
function patch(parent, ...children) {
  const wanted = present(children).map((c) => (c instanceof Node ? c : new Text(c)));
  if (wanted[0]?.hasAttribute?.("data-row")) return patchRows(parent, wanted);
  const held = childrenOf(parent);
  wanted.forEach((fresh, index) => {
    const old = held[index];
    if (!old) parent.append(fresh);
    else if (old.nodeName !== fresh.nodeName) old.replaceWith(fresh);
    else if (old instanceof Element) patchElement(old, fresh);
    else if (old.data !== fresh.data) old.data = fresh.data;
  });
  for (const old of held.slice(wanted.length)) old.remove();
}

/** Several times as fast as reading `childNodes`. */
function childrenOf(parent) {
  const children = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

function patchRows(parent, wanted) {
  const held = new Map([...parent.children].map((old) => [old.dataset.row, old]));
  const keys = new Set(wanted.map((fresh) => fresh.dataset.row));
  for (const [key, old] of held) if (!keys.has(key)) old.remove();
  let next = parent.firstChild;
  for (const fresh of wanted) {
    const old = held.get(fresh.dataset.row);
    if (old) patchElement(old, fresh);
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? fresh, next);
  }
}

/** As `patch`, for children that may move. The focus stays with what has its `data-key`. */
function patchKeyed(parent, ...children) {
  const key = parent.contains(document.activeElement) ? document.activeElement.dataset.key : null;
  patch(parent, ...children);
  if (key == null || document.activeElement.dataset.key === key) return;
  const heir = [...parent.querySelectorAll("[data-key]")].find((node) => node.dataset.key === key);
  if (heir) heir.focus({ preventScroll: true });
  else document.activeElement.blur();
}

const hasKeyboardFocus = (root) => root.querySelector(":focus-visible") != null;

/** The rows of a table, which keep their places while somebody is aiming at one. */
class SteadyRows {
  #keys = [];

  constructor(root, keyOf) {
    Object.assign(this, { root, keyOf });
  }

  /** Returns `[key, item]` pairs. A row that is held has no item once that has gone. */
  arrange(items) {
    const isFocused = hasKeyboardFocus(this.root);
    const rows = new Map();
    if (isFocused || this.root.matches(":hover")) for (const key of this.#keys) rows.set(key, undefined);
    for (const item of items) rows.set(this.keyOf(item), item);
    const arranged = [...rows].filter(([, item]) => item || isFocused);
    this.#keys = arranged.map(([key]) => key);
    return arranged;
  }
}

/** A button that shows more of a list, if there is more. */
const moreButton = (hidden, onclick) =>
  hidden > 0 && el("button.more", { onclick }, `Show more (${whole(hidden)} left)`);

function patchElement(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const name of fresh.getAttributeNames()) {
    const value = fresh.getAttribute(name);
    if (old.getAttribute(name) === value) continue;
    if (name === "style") old.style.cssText = fresh.style.cssText;
    else old.setAttribute(name, value);
  }
  if (old.onclick !== fresh.onclick) old.onclick = fresh.onclick;
  patch(old, childrenOf(fresh));
}

/** One of a row of buttons, of which one is pressed. */
function choice(pressed, onclick, ...label) {
  return el("button", { type: "button", "aria-pressed": pressed, onclick }, label);
}

/** A headline figure, which with `onclick` leads to the thing that it describes. */
function answerTile({ title, value, unit, note, tone = "", extra, onclick }) {
  return el(
    `${onclick ? "button" : "div"}.card.answer.${tone}`,
    { onclick },
    el("span.caption", null, title),
    el("span.figure", null, el("b", null, value), el("span.unit", null, unit)),
    extra,
    el("span.note", null, note),
  );
}

function showTip(pointer, ...lines) {
  const tip = byId("tip");
  patch(tip, present(lines).map((line) => el("div", null, line)));
  tip.hidden = false;
  const place = (at, size, room) => Math.max(4, at + size + 24 > room ? at - size - 14 : at + 14);
  tip.style.left = `${place(pointer.clientX, tip.offsetWidth, innerWidth)}px`;
  tip.style.top = `${place(pointer.clientY, tip.offsetHeight, innerHeight)}px`;
}

function hideTip() {
  byId("tip").hidden = true;
}

/** Sizes a canvas for the screen's density, and returns a clear context in CSS pixels. */
function prepareCanvas(canvas, width, height) {
  const ratio = devicePixelRatio;
  const [across, down] = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== across) canvas.width = across;
  if (canvas.height !== down) canvas.height = down;
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, width, height);
  return context;
}
