// One document, with its findings in the margin.

function documentHead(doc) {
  const failure = ({ reason, remedy }) =>
    h("li", {}, h("b", {}, reason), " → ", remedy.map((part, at) => (at % 2 ? h("code", {}, part) : part)));
  return [
    h("nav", { id: "steps" }),
    h("div", { class: "heading" },
      h("div", {},
        h("h1", { tabindex: -1, lang: doc.lang || undefined }, doc.title || doc.path),
        h("p", { class: "facts" }, standing(doc), h("span", { class: "muted" }, doc.path)),
      ),
      // Without a total, the categories count only some of their viewpoints, and would flatter.
      doc.score !== null && h("div", { class: "scores" },
        doc.categories.map(([name, score]) => h("div", {}, h("b", {}, score), name)),
        h("div", { class: "total" }, h("b", {}, doc.score), say("score")),
      ),
    ),
    doc.failures.length > 0 && h("section", { class: "failures major" }, h("h2", {}, say("misses")), h("ul", {}, doc.failures.map(failure))),
  ];
}

function steps(doc) {
  const docs = shownDocuments();
  const at = docs.indexOf(doc);
  const step = (id, other) => other && h("a", { id, href: address({ document: other.path }) }, say(id));
  return [
    h("a", { id: "back", href: address({ document: "" }) }, say("back")),
    step("previous", docs[at - 1]),
    at >= 0 && h("span", { class: "muted" }, `${number(at + 1)} / ${number(docs.length)}`),
    step("next", docs[at + 1]),
  ].filter(Boolean);
}

function documentView(doc) {
  if (!doc.html && !doc.findings.length) return "";
  // The only markup that is parsed. prose.py made it, with all of the author's text escaped.
  const text = h("div");
  text.innerHTML = doc.html;
  if (!text.children.length) text.append(h("p"));

  const cards = new Map([...text.children].map((block) => [block, []]));
  for (const group of doc.groups) {
    const findings = shownFindings(doc, group.findings);
    if (!findings.length) continue;
    const target = text.querySelector(`[data-place="${group.place}"]`) ?? text.firstElementChild;
    let block = target;
    while (block.parentElement !== text) block = block.parentElement;
    cards.get(block).push(card(findings, target));
  }

  // Each block with findings starts a row, so a crowded margin pushes the text down and never drifts from it.
  const rows = [];
  for (const [block, beside] of cards) {
    if (beside.length || !rows.length) rows.push({ blocks: [], beside });
    rows.at(-1).blocks.push(block);
  }
  const hidden = doc.findings.filter((finding) => !finding.dismissed).length - shownFindings(doc).filter((finding) => !finding.dismissed).length;
  return h("article", { class: "panel sheet", lang: doc.lang || undefined },
    hidden > 0 && h("p", { class: "muted" }, say("filteredOut", hidden)),
    doc.frontmatter.trim() && h("details", {}, h("summary", { class: "muted" }, say("frontmatter")), h("pre", {}, doc.frontmatter)),
    rows.map(({ blocks: [first, ...rest], beside }) =>
      h("div", { class: "passage" }, h("div", { class: "prose" }, first), h("div", { class: "margin" }, beside), h("div", { class: "prose" }, rest)),
    ),
  );
}

function card(findings, target) {
  const look = tone(kind(findings[0]));
  const light = (on) => () => target.classList.toggle("lit", on);
  const element = h("div", { class: `card stop ${look}`, tabindex: 0, focus: light(true), blur: light(false), mouseenter: light(true), mouseleave: light(false) },
    findings.length > 1 && h("div", { class: "together" }, say("together", findings.length)),
    findings.map((finding) =>
      h("div", { class: "finding" },
        h("div", { class: "facts" }, badge(finding.severity), h("b", {}, finding.rule), h("span", { class: "muted" }, `${finding.id} · ${say("line", finding.line)}`)),
        h("p", {}, finding.message),
        finding.dismissed && h("p", { class: "muted" }, `${say("dismissed")}: ${finding.dismissed}`),
      ),
    ),
  );
  element.target = target;
  // The worst card of a place comes first, and colours it.
  if (!target.classList.contains("marked")) target.classList.add("marked", look);
  return element;
}

/** Moves each card down to the list item or table row that it is about. */
function alignCards() {
  const cards = [...document.querySelectorAll(".card")];
  for (const each of cards) each.style.removeProperty("--drop");
  for (const each of cards) {
    const drop = each.target.getBoundingClientRect().top - each.getBoundingClientRect().top;
    if (drop > 8) each.style.setProperty("--drop", `${drop - 4}px`);
  }
}
