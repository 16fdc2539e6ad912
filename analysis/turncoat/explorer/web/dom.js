// Builds elements. Strings always become text nodes, so markup in a log stays text.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false)
      node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) =>
  children.flat(Infinity).filter((child) => child instanceof Node || (child && typeof child === "string"));
const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);
const note = (...words) => present(words).length > 0 && h("p", { class: "tc-note" }, words);
const chip = (words, kind = "") => words && h("span", { class: `tc-chip ${kind}` }, words);
const spaced = (name) => String(name ?? "").replaceAll("_", " ");
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

function menu(label, options, chosen, onchoose) {
  const node = h(
    "select",
    { "aria-label": label, "data-key": label, onchange: () => onchoose?.(node.value) },
    options.map(([value, words]) => h("option", { value, selected: value === chosen }, words)),
  );
  return node;
}

/** The attributes that make any element work as a button, by mouse and by keyboard. */
function pressable(key, label, action) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  return { role: "button", tabindex: 0, "data-key": key, "aria-label": label, onclick: action, onkeydown };
}

/** Replaces the children. The keyboard stays on the element with the same `data-key`, or at least in the explorer. */
function redraw(node, ...children) {
  const focused = node.contains(document.activeElement) && document.activeElement !== node && document.activeElement;
  const scrolled = new Map(
    [...node.querySelectorAll("[data-scroll]")].map((box) => [box.dataset.scroll, box.scrollTop]),
  );
  node.replaceChildren(...present(children));
  for (const box of node.querySelectorAll("[data-scroll]")) box.scrollTop = scrolled.get(box.dataset.scroll) ?? 0;
  if (!focused) return;
  const twin =
    focused.dataset.key &&
    [...node.querySelectorAll("[data-key]")].find((other) => other.dataset.key === focused.dataset.key);
  (twin && !twin.disabled ? twin : node.closest(".tc"))?.focus({ preventScroll: true });
}

/** Text with the first of these phrases that it holds marked, in any case. */
function marked(text, ...phrases) {
  for (const phrase of phrases.filter(Boolean)) {
    const parts = text.split(new RegExp(`(${phrase.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")})`, "i"));
    if (parts.length > 1) return parts.map((part, index) => (index % 2 ? h("mark", {}, part) : part));
  }
  return text;
}

/** Scrolls the box alone: scrollIntoView would move the notebook too. */
function reveal(box, node) {
  if (!node) return;
  const outer = box.getBoundingClientRect(),
    inner = node.getBoundingClientRect();
  if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  box.scrollTop += inner.top - outer.top - Math.max(8, (outer.height - inner.height) / 2);
}

/** Scrolls up to a page further through a node that the box cuts off. Returns whether there was more to read. */
function readOn(box, node, direction) {
  if (!node) return false;
  const outer = box.getBoundingClientRect(),
    inner = node.getBoundingClientRect(),
    before = box.scrollTop;
  const rest = direction > 0 ? inner.bottom - outer.bottom : outer.top - inner.top;
  if (rest > 2 && inner.top < outer.bottom && inner.bottom > outer.top)
    box.scrollTop += direction * Math.min(rest + 1, 0.8 * outer.height);
  return box.scrollTop !== before;
}

/** A browser drops the focus when its holder is removed, hidden or disabled. The keys must go on working. */
function keepFocusIn(root) {
  let holder = null;
  root.addEventListener("focusin", (event) => (holder = event.target));
  root.addEventListener("focusout", (event) => event.relatedTarget && (holder = null));
  const check = () => {
    if (!holder || holder === root || ![holder, document.body].includes(document.activeElement)) return;
    const isShown = holder.getClientRects().length > 0 && getComputedStyle(holder).visibility === "visible";
    if (!isShown || holder.disabled) root.focus({ preventScroll: true });
  };
  new MutationObserver(check).observe(root, { subtree: true, childList: true, attributes: true });
}

const ruler = document.createElement("canvas").getContext("2d");

/** How much room the widest of these labels needs in a drawing. */
function widthOf(labels, font = "600 12px") {
  ruler.font = `${font} system-ui, "Segoe UI", "Liberation Sans", sans-serif`;
  return labels.reduce((most, label) => Math.max(most, ruler.measureText(label).width), 0);
}

/** A long label as a few short lines. */
const wrapped = (text) =>
  shortened(text, 60)
    .match(/.{1,18}$|.{8,17}[\s_/-]|.{1,18}/gsu)
    ?.map((line) => line.trim()) ?? [];
