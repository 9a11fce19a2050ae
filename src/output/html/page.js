
function load() {
  const data = JSON.parse(byId("data").textContent);
  const strings = data.pop();
  const revive = value => {
    if (typeof value === "number" && value < 0) return strings[-value - 1];
    if (value && typeof value === "object") for (const key of Object.keys(value)) value[key] = revive(value[key]);
    return value;
  };
  const summary = revive(data).pop();
  for (const entry of data) {
    for (const fault of entry.faults) {
      fault.package = entry.name;
      fault.findings = fault.findings.map(([bundle, edition, head, isNew, message, help, effect, modes, places]) => ({
        bundle, edition, head, isNew, message, help, effect, modes, places,
        words: `${entry.name} ${fault.rule} ${bundle} ${message}`.toLowerCase(),
      }));
    }
  }
  return { summary, packages: data };
}

const { summary, packages } = load();

function fill(id, title, content) {
  byId(id).hidden = false;
  byId(id).querySelector("h2").textContent = title;
  byId(id).querySelector("div").replaceChildren(content);
}

function render() {
  const [words, rule] = [byId("search").value.toLowerCase().split(/\s+/).filter(Boolean), byId("rule").value];
  const [severities, isHeadsOnly] = [SEVERITIES.filter(severity => byId(severity).checked), byId("heads").checked];
  const isFound = text => words.every(word => text.includes(word));
  const isWanted = fault => (rule ? fault.rule === rule : severities.includes(fault.severity));
  const ranked = packages.map(entry => {
    const faults = narrowed(entry.faults.filter(isWanted), finding => (finding.head || !isHeadsOnly) && isFound(finding.words));
    const count = (severity, test) => faults.filter(fault => fault.severity === severity && fault.findings.some(test)).length;
    const rank = [finding => finding.head, () => true].flatMap(test => SEVERITIES.map(severity => count(severity, test)));
    return { ...entry, all: entry.faults, faults, rank };
  }).filter(entry => entry.faults.length || (!rule && !isHeadsOnly && isFound(entry.name.toLowerCase())));
  ranked.sort((left, right) => right.rank.map((count, at) => count - left.rank[at]).find(Boolean) ?? 0);
  if (summary.fixed) {
    const fresh = narrowed(ranked.flatMap(entry => entry.faults), finding => finding.isNew);
    fresh.sort((left, right) => SEVERITIES.indexOf(left.severity) - SEVERITIES.indexOf(right.severity));
    fill("new", `New since the baseline: ${fresh.length}`, paged(fresh, fault => drawFault(fault, true), 20));
    const fixed = summary.fixed.filter(entry => isWanted(entry) && isFound(Object.values(entry).join(" ").toLowerCase()));
    fill("fixed", `Fixed since the baseline: ${fixed.length}`, paged(fixed, entry => make("p", {}, badge("fixed", "clean"),
      make("b", {}, `${entry.bundle || entry.package} `), prose(entry.message), make("span", { class: "dim" }, ` · ${entry.rule}`)), 10));
  }
  fill("packages", `${counted(ranked.length, "package")}, worst channel heads first`, paged(ranked, drawPackage, 100));
}

byId("verdict").append(summary.passed ? badge("passed", "clean") : badge("failed", "error"));
byId("headline").textContent = summary.headline;
for (const id of ["problems", "skipped"]) {
  byId(id).hidden = !summary[id].length;
  for (const text of summary[id]) byId(id).querySelector("ul").append(make("li", {}, prose(text)));
}
for (const rule of [...new Set(packages.flatMap(entry => entry.faults.map(fault => fault.rule)))].sort()) {
  byId("rule").append(make("option", { title: summary.rules[rule] }, rule));
}
byId("filters").addEventListener("input", render);
byId("filters").addEventListener("submit", event => event.preventDefault());
document.addEventListener("keydown", event => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
render();
