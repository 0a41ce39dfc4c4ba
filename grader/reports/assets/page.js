"use strict";

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);

/** Builds an element. Strings become text nodes, so they are never read as markup. Empty children are left out. */
function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Reads a preference, after saving `value` if given. A sandboxed preview has no storage, and forgets. */
function preference(name, value) {
  try {
    if (value) localStorage.setItem(`grade-${name}`, value);
    return localStorage.getItem(`grade-${name}`);
  } catch {
    return value;
  }
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  byId("theme").setAttribute("aria-pressed", theme === "dark");
}

setTheme(preference("theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"));
byId("theme").addEventListener("click", () =>
  setTheme(preference("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark")),
);
