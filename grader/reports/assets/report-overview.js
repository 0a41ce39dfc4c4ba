// The totals, and the heat map of documents by viewpoint.

const FIRST_ROWS = 100;
let showsAllRows = false;

function overviewHead() {
  const docs = DATA.documents;
  const findings = docs.flatMap((doc) => doc.findings).filter((finding) => !finding.dismissed);
  const scores = docs.map((doc) => doc.score).filter((score) => score !== null);
  const mean = scores.length ? Math.round(scores.reduce((sum, score) => sum + score) / scores.length) : null;
  const gates = tally(docs, ["meets", "misses"], gate);
  const statuses = tally(docs, STATUSES, (doc) => doc.status);
  const made = new Date(DATA.made).toLocaleString(language, { dateStyle: "long", timeStyle: "short" });
  return [
    h("div", { class: "heading" }, h("h1", { tabindex: -1 }, say("heading")), h("span", { class: "muted" }, say("made", made))),
    h("div", { class: "tiles" },
      tile("gate", gates[0][1], docs.length, gates),
      mean === null
        ? tile("meanScore", "–", null, [], say("noScore"))
        : tile("meanScore", mean, 100, [["note", mean], ["neutral", 100 - mean]], say("scored", scores.length, docs.length)),
      tile("findings", findings.length, null, tally(findings, SEVERITIES, kind)),
      tile("upToDate", statuses[0][1], docs.length, statuses),
    ),
  ];
}

function tile(name, figure, outOf, parts, caption) {
  const present = parts.filter(([, count]) => count);
  return h("section", { class: "panel" },
    h("h2", {}, say(name)),
    h("div", { class: "figure" }, number(figure), outOf !== null && h("small", {}, ` / ${number(outOf)}`)),
    h("div", { class: "bar" }, present.map(([key, count]) => h("span", { class: tone(key), style: `flex: ${count} 0 3px` }))),
    h("div", { class: "legend" },
      caption ?? present.map(([key, count]) => h("span", {}, h("i", { class: `dot ${tone(key)}` }), `${say(key)} ${number(count)}`)),
    ),
  );
}

function overview() {
  const docs = shownDocuments();
  const rows = showsAllRows ? docs : docs.slice(0, FIRST_ROWS);
  const key = (look, name) => h("span", {}, h("i", { class: `cell ${look}` }), say(name));
  return h("section", { class: "panel" },
    h("div", { class: "heading" },
      h("h2", {}, say("worstFirst"), " ", h("span", { id: "matching", class: "muted", role: "status" }, say("matching", docs.length, DATA.documents.length))),
      h("div", { class: "legend" }, SEVERITIES.map((name) => key(name, name)), key("good", "clean"), key("outdated", "outdated")),
    ),
    docs.length ? h("div", { class: "scroller" }, heatMap(rows)) : h("p", { class: "muted" }, say("nothing")),
    rows.length < docs.length && h("button", { id: "all", type: "button", click: showAllRows }, say("showAll", docs.length)),
  );
}

/** The column headings can stick to the top only where the table needn't scroll sideways. */
function fitHeatMap() {
  const scroller = document.querySelector(".scroller");
  scroller?.classList.toggle("fits", scroller.firstElementChild.offsetWidth <= scroller.clientWidth);
  const sticks = getComputedStyle(byId("filters")).position === "sticky";
  scroller?.style.setProperty("--filters-height", `${sticks ? byId("filters").offsetHeight : 0}px`);
}

function showAllRows() {
  showsAllRows = true;
  drawView();
  document.querySelectorAll(".stop")[FIRST_ROWS].focus();
}

function heatMap(docs) {
  const column = ([rule, summary]) =>
    h("th", { scope: "col", class: "rule", title: summary },
      h("a", { href: address({ viewpoint: state.viewpoint === rule ? "" : rule }), "aria-current": state.viewpoint === rule, tabindex: -1 }, rule),
    );
  return h("table", { class: "heat" },
    h("thead", {}, h("tr", {}, ["document", "verdict", "score"].map((name) => h("th", { scope: "col", class: name }, say(name))), DATA.rules.map(column))),
    h("tbody", {}, docs.map(heatRow)),
  );
}

function heatRow(doc) {
  const findings = shownFindings(doc);
  return h("tr", {},
    h("th", { scope: "row" },
      h("a", { class: "stop", href: address({ document: doc.path }), "data-path": doc.path, lang: doc.lang || undefined, title: doc.path },
        h("b", {}, doc.title || doc.path), doc.title && h("small", {}, doc.path),
      ),
    ),
    h("td", { class: "verdict" }, standing(doc)),
    h("td", { class: "score" }, doc.score ?? "–"),
    DATA.rules.map(([rule]) => h("td", { class: "rule" }, heatCell(doc, rule, findings.filter((finding) => finding.rule === rule)))),
  );
}

function standing(doc) {
  const hasVerdict = doc.verdict && (doc.verdict !== "incomplete" || doc.status === "current");
  return [hasVerdict && badge(doc.verdict), " ", doc.status !== "current" && badge(doc.status)];
}

function heatCell(doc, rule, findings) {
  const outdated = doc.outdated.has(rule) ? "outdated" : "";
  const why = outdated && `${say("outdated")}: ${doc.outdated.get(rule)}`;
  if (findings.length) {
    const counts = tally(findings, [...SEVERITIES, "dismissed"], kind).filter(([, count]) => count);
    const label = [`${rule}:`, ...counts.map(([key, count]) => `${say(key)} ${count}`), why].join(" ").trim();
    const href = address({ document: doc.path, viewpoint: rule });
    return h("a", { class: `cell ${tone(counts[0][0])} ${outdated}`, href, title: label, "aria-label": label, tabindex: -1 }, findings.length);
  }
  const hidden = doc.findings.filter((finding) => finding.rule === rule && !finding.dismissed).length;
  const [look, label] =
    outdated ? [outdated, why]
    : hidden ? ["neutral", say("filteredOut", hidden)]
    : doc.graded.includes(rule) ? ["good", say("clean")]
    : ["absent", say(doc.status === "error" ? "error" : "notApplied")];
  return h("span", { class: `cell ${look}`, role: "img", title: `${rule}: ${label}` });
}
