const ROLES = ["expect", "allow", "reject"];
const marks = JSON.parse(preference(`marks-${DATA.id}`) ?? "{}");

/** A case's labels with its marks applied, or undefined if it has no marks. */
function markedCase({ spec, findings }, caseNumber) {
  const marked = findings.map((finding, number) => ({ ...finding, mark: marks[`${caseNumber}.${number}`] }));
  if (!marked.some((finding) => finding.mark)) return undefined;
  const labels = ROLES.flatMap((role) => spec[role].map((label) => ({ role, label })));
  const matched = (finding) => Number.isInteger(finding.label);
  const labelOf = ({ quote, occurrence, message }) => ({ quote, occurrence, problem: message });

  // A label that findings matched goes only if none of them is marked right.
  labels.forEach((entry, index) => {
    const said = marked.filter((finding) => finding.label === index).map((finding) => finding.mark);
    if (said.includes("right")) entry.role = "expect";
    else if (said.includes("wrong") && entry.role === "allow") entry.role = "reject";
  });
  // Runs word one problem differently, so a line gets one new label: expected once, however often it was marked.
  const add = (role, finding) => {
    const rivals = role === "reject" ? ["reject"] : ["expect", "allow"];
    const taken = labels.some((entry) => entry.line === finding.line && rivals.includes(entry.role));
    if (!taken && finding.quote) labels.push({ role, line: finding.line, label: labelOf(finding) });
  };
  for (const finding of marked) if (finding.mark === "right" && !matched(finding)) add("expect", finding);
  for (const finding of marked) {
    if (finding.mark === "wrong" && labels[finding.label]?.role !== "reject") add("reject", finding);
    // Where there were no labels, what nobody has marked must not come to count as a false alarm.
    else if (!finding.mark && !finding.outcome) add("allow", finding);
  }
  const byRole = ROLES.map((role) => [role, labels.filter((entry) => entry.role === role).map((entry) => entry.label)]);
  return { ...spec, ...Object.fromEntries(byRole) };
}

/** JSON's strings are YAML's too, once the characters that YAML won't take as they are have been escaped. */
const scalar = (value) =>
  JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

function yaml(object) {
  return Object.entries(object).flatMap(([key, value]) => {
    if (!value || value.length === 0) return [];
    if (typeof value[0] !== "object") return [`${key}: ${scalar(value)}`];
    return [`${key}:`, ...value.flatMap((item) => yaml(item).map((line, at) => `  ${at ? " " : "-"} ${line}`))];
  });
}

function showMarks() {
  for (const button of document.querySelectorAll(".finding button")) {
    const { case: caseNumber, finding } = button.parentElement.dataset;
    button.setAttribute("aria-pressed", marks[`${caseNumber}.${finding}`] === button.value);
  }
  const count = Object.keys(marks).length;
  byId("marked").textContent = `${count} marked`;
  byId("export").disabled = !count;
}

if (DATA.cases.length) {
  document.addEventListener("click", ({ target }) => {
    if (!target.matches(".finding button")) return;
    const key = `${target.parentElement.dataset.case}.${target.parentElement.dataset.finding}`;
    if (marks[key] === target.value) delete marks[key];
    else marks[key] = target.value;
    preference(`marks-${DATA.id}`, JSON.stringify(marks));
    showMarks();
  });
  byId("export").addEventListener("click", () => {
    const suite = { labels: "marked on the page of grade eval", cases: DATA.cases.map(markedCase).filter(Boolean) };
    const file = new Blob([`${yaml(suite).join("\n")}\n`], { type: "application/yaml" });
    h("a", { href: URL.createObjectURL(file), download: "marked.yaml" }).click();
  });
  showMarks();
}
