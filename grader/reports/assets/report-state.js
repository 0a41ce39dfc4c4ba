// What is shown. It all lives in the address, so that Back works and a view can be shared.

const SEVERITIES = ["blocker", "major", "minor", "note"];
const STATUSES = ["current", "stale", "ungraded", "inconsistent", "error"];
const FILTERS = ["severity", "viewpoint", "status", "search"];
const TONES = {
  pass: "good", current: "good", meets: "good", "needs-work": "major", misses: "major", stale: "minor",
  fail: "blocker", error: "blocker", inconsistent: "major", incomplete: "neutral", ungraded: "neutral", dismissed: "neutral",
};

let state = {};
let language = preference("language") ?? (navigator.language.startsWith("ja") ? "ja" : "en");

const number = (value) => value.toLocaleString("en");
const say = (key, ...values) =>
  DATA.words[language][key].replace(/\{(\d)\}/g, (_, at) => number(values[at]));
const tone = (key) => TONES[key] ?? key;
const badge = (key) => h("span", { class: `badge ${tone(key)}` }, say(key));
const kind = (finding) => (finding.dismissed ? "dismissed" : finding.severity);
const gate = (doc) => (doc.failures.length ? "misses" : "meets");
/** Folds case and full-width letters. */
const searchable = (text) => text.normalize("NFKC").toLowerCase();

for (const doc of DATA.documents) {
  doc.findings = doc.groups.flatMap((group) => group.findings);
  doc.outdated = new Map(doc.outdated);
  doc.words = searchable(`${doc.path} ${doc.title}`);
  for (const finding of doc.findings) finding.words = searchable(`${finding.id} ${finding.message}`);
}

function readAddress() {
  state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

function address(changes) {
  return `#${new URLSearchParams(Object.entries({ ...state, ...changes }).filter(([, value]) => value))}`;
}

const chosenKinds = () => state.severity?.split(",") ?? [];

function shownFindings(doc, findings = doc.findings) {
  const kinds = chosenKinds();
  const search = searchable(state.search ?? "");
  return findings.filter(
    (finding) =>
      (kinds.length ? kinds.includes(kind(finding)) : !finding.dismissed) &&
      (!state.viewpoint || finding.rule === state.viewpoint) &&
      (doc.words.includes(search) || finding.words.includes(search)),
  );
}

function shownDocuments() {
  const search = searchable(state.search ?? "");
  const needsFinding = (doc) => state.severity || state.viewpoint || !doc.words.includes(search);
  return DATA.documents.filter(
    (doc) =>
      (!state.status || [doc.status, gate(doc)].includes(state.status)) &&
      (!needsFinding(doc) || shownFindings(doc).length),
  );
}

/** How many items have each of `keys`, as pairs. */
const tally = (items, keys, keyOf) => keys.map((key) => [key, items.filter((item) => keyOf(item) === key).length]);
