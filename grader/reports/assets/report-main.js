// Filters, keys and the choice of view.

const openDocument = () => DATA.documents.find((doc) => doc.path === state.document);
const fill = (id, ...children) => byId(id).replaceChildren(...h("div", {}, children).childNodes);

function filter(changes) {
  history.replaceState(null, "", address(changes));
  showsAllRows = false;
  readAddress();
  drawView();
}

function filterBar() {
  const toggle = (key) => {
    const kinds = new Set(chosenKinds());
    if (!kinds.delete(key)) kinds.add(key);
    filter({ severity: [...kinds].join(",") });
  };
  const findings = (openDocument() ? [openDocument()] : DATA.documents).flatMap((doc) => doc.findings);
  const chip = ([key, count]) =>
    h("button", { type: "button", class: `chip ${tone(key)}`, "data-kind": key, click: () => toggle(key) },
      h("i", { class: "dot" }), say(key), " ", h("span", { class: "muted" }, number(count)),
    );
  const choice = (id, all, options) =>
    h("select", { id, "aria-label": say(id), hidden: id === "status" && openDocument() ? "" : undefined, change: (event) => filter({ [id]: event.target.value }) },
      [["", say(all)], ...options].map(([value, label]) => h("option", { value }, label)),
    );
  const clear = () => {
    filter(Object.fromEntries(FILTERS.map((name) => [name, ""])));
    byId("search").focus();
  };
  return [
    h("input", { id: "search", type: "search", placeholder: say("search"), "aria-label": say("search"), input: (event) => filter({ search: event.target.value }) }),
    tally(findings, [...SEVERITIES, "dismissed"], kind).map(chip),
    choice("viewpoint", "allViewpoints", DATA.rules.map(([rule]) => [rule, rule])),
    choice("status", "allStatuses", ["misses", "meets", ...STATUSES].map((key) => [key, say(key)])),
    h("button", { id: "clear", type: "button", click: clear }, say("clear")),
    openDocument() && findings.length > 0 && [
      h("button", { type: "button", "aria-label": say("previousFinding"), title: say("previousFinding"), click: () => move(-1) }, "↑"),
      h("button", { id: "down", type: "button", click: () => move(1) }, `↓ ${say("nextFinding")}`),
    ],
  ];
}

function drawView() {
  for (const id of ["search", "viewpoint", "status"]) {
    // Setting an equal value would break off a word that an input method is composing.
    if (byId(id).value !== (state[id] ?? "")) byId(id).value = state[id] ?? "";
  }
  for (const chip of document.querySelectorAll(".chip")) chip.setAttribute("aria-pressed", chosenKinds().includes(chip.dataset.kind));
  byId("clear").hidden = !FILTERS.some((name) => state[name]);
  const doc = openDocument();
  if (doc) fill("steps", steps(doc));
  fill("view", doc ? documentView(doc) : overview());
  layOut();
}

function layOut() {
  fitHeatMap();
  alignCards();
}

function drawPage() {
  const doc = openDocument();
  const hint = (name, ...keys) => h("span", {}, keys.map((key) => [h("kbd", {}, key), " "]), say(name));
  document.documentElement.lang = language;
  byId("language").textContent = say("otherLanguage");
  document.querySelector("[data-text=dark]").textContent = say("dark");
  fill("head", doc ? documentHead(doc) : overviewHead());
  fill("filters", filterBar());
  fill("keys", hint("keyMove", "j", "k"), doc ? [hint("keyDocument", "n", "p"), hint("keyBack", "Esc")] : hint("keyOpen", "Enter"), hint("keySearch", "/"));
  drawView();
}

let lastStop;

function move(by) {
  const stops = [...document.querySelectorAll(".stop")];
  const stop = stops[Math.max(stops.indexOf(lastStop) + by, 0)] ?? byId("all");
  stop?.focus({ preventScroll: true });
  stop?.scrollIntoView({ block: "center" });
}

const KEYS = new Map(
  Object.entries({
    j: () => move(1),
    k: () => move(-1),
    n: () => byId("next")?.click(),
    p: () => byId("previous")?.click(),
    Escape: () => byId("back")?.click(),
    "/": () => byId("search").focus(),
  }),
);

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target.matches("input, select")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key !== "Enter" || event.target.id !== "search") return;
    move(1);
  } else if (KEYS.has(event.key)) KEYS.get(event.key)();
  else return;
  event.preventDefault();
});

addEventListener("hashchange", () => {
  const left = state.document;
  readAddress();
  drawPage();
  if (state.document === left) return;
  const row = [...document.querySelectorAll("[data-path]")].find((link) => link.dataset.path === left);
  scrollTo(0, 0);
  (row ?? document.querySelector("h1")).focus();
});
addEventListener("resize", layOut);
addEventListener("focusin", ({ target }) => {
  if (target.matches(".stop")) lastStop = target;
});
byId("language").addEventListener("click", () => {
  language = preference("language", language === "ja" ? "en" : "ja");
  drawPage();
});

readAddress();
drawPage();
