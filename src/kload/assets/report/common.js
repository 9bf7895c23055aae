"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en-US").format;
const tokens = (bytes) => number(Math.floor((bytes + 2) / 4));
const two = (value) => String(value).padStart(2, "0");
const largest = (items, measure) => items.reduce((most, item) => Math.max(most, measure(item)), 1);

function day(seconds) {
  const date = new Date(seconds * 1000);
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

function clock(seconds) {
  return new Date(seconds * 1000).toTimeString().slice(0, 8);
}

// The only way that this page makes nodes. Strings become text, so no name can become markup.
function make(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter(Boolean));
  return node;
}

function segment(share, part, whole) {
  return make("i", { "data-share": share, style: `width:${(100 * part) / whole}%` });
}

// Fills `list` with the first rows, and returns a footer that counts them all and adds more.
function paged(list, items, row, { first, step, noun }) {
  const count = make("span", { role: "status", tabindex: -1 });
  const more = make("button", { type: "button" });
  const footer = make("div", { class: "pager" }, count, more);
  let shown = 0;
  function show(amount) {
    const next = items.slice(shown, shown + amount);
    list.append(...next.map((item, index) => row(item, shown + index)));
    shown += next.length;
    const left = items.length - shown;
    const all = `${number(items.length)} ${noun}${items.length === 1 ? "" : "s"}`;
    count.textContent = left ? `${number(shown)} of ${all}` : items.length ? all : "Nothing matches.";
    more.textContent = `Show ${Math.min(left, step)} more`;
    if (!left && document.activeElement === more) count.focus();
    more.hidden = !left;
  }
  more.addEventListener("click", () => show(step));
  show(first);
  return footer;
}

function wordsOf(input) {
  return input.value.toLowerCase().split(/\s+/).filter(Boolean);
}

function setUpTheme() {
  const root = document.documentElement;
  const isDark = () =>
    root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const name = () => (byId("theme").textContent = isDark() ? "Light" : "Dark");
  byId("theme").addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    name();
  });
  name();
}

setUpTheme();
document.addEventListener("keydown", (event) => {
  const filter = document.querySelector("input[type=search]");
  if (event.key === "/" && filter && !event.target.matches("input") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    filter.focus();
  }
});
