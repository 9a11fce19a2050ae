
function drawFinding(finding) {
  const [help, ...yaml] = finding.help.split("\n\n");
  const fact = (name, text) => text && make("p", {}, make("b", {}, `${name}: `), prose(text));
  const places = finding.places.flatMap(([path, line, before, marked, after, label]) => [
    make("p", { class: "dim" }, `${path}:${line}`, label && make("b", {}, " · ", prose(label))),
    before + marked + after && make("pre", {}, before, make("mark", {}, marked), after),
  ]);
  return [...places, fact("Modes", finding.modes), fact("Effect", finding.effect), fact("Fix", help),
    yaml.length && make("pre", {}, yaml.join("\n\n"))];
}

function drawFault(fault, namesPackage) {
  const newest = fault.findings.at(-1);
  const editions = fault.findings.map(finding => finding.edition);
  const where = editions.length > 1 ? `${editions.at(-1)} and ${editions.length - 1} more` : editions[0];
  const summary = [badge(fault.severity, fault.severity), fault.findings.some(finding => finding.head) && badge("head"),
    namesPackage && make("b", {}, `${fault.package} `), ...prose(newest.message),
    make("span", { class: "dim" }, ` · ${fault.rule} · ${where}`)];
  return folded({ class: `fault ${fault.severity}` }, summary, () =>
    [...drawFinding(newest), editions.length > 1 && make("p", { class: "dim" }, `In ${editions.join(", ")}`)]);
}

function drawPermissions({ modes, rows }) {
  const row = (tag, cells) => make("tr", {}, cells.map(cell => make(tag, {}, cell || "–")));
  return make("div", { class: "scroll", tabindex: 0 },
    make("table", {}, row("th", ["Account", "Resource", "Verbs", ...modes]), rows.map(cells => row("td", cells))));
}

// The faults, cut down to the findings that pass a test.
const narrowed = (faults, test) =>
  faults.map(fault => ({ ...fault, findings: fault.findings.filter(finding => test(finding, fault)) }))
    .filter(fault => fault.findings.length);

function drawPackageBody({ outline, faults, all }) {
  const { channels = [], bundles = {}, tables = [] } = outline ?? {};
  const tones = new Map(SEVERITIES.slice(0, 2).reverse().flatMap(severity =>
    all.filter(fault => fault.severity === severity).flatMap(fault => fault.findings.map(({ bundle }) => [bundle, severity]))));
  const [graphs, detail] = [make("div"), make("div")];
  let chosen = null;
  const choose = name => {
    chosen = name === chosen ? null : name;
    for (const node of graphs.querySelectorAll("g")) node.setAttribute("aria-pressed", node.dataset.bundle === chosen);
    const shown = narrowed(faults, finding => !chosen || finding.bundle === chosen);
    const granted = chosen ?? channels[0]?.entries.at(-1)?.name ?? Object.keys(bundles)[0];
    detail.replaceChildren(
      make("h3", {}, `${counted(shown.length, "fault")} ${chosen ? `in ${chosen}` : "in all versions"}`),
      paged(shown, fault => drawFault(fault), 50),
      Object.hasOwn(bundles, granted) ? folded({}, `Permissions of ${granted}`, () => drawPermissions(tables[bundles[granted]])) : "");
  };
  graphs.append(paged(channels, channel => make("div", {}, make("h3", {}, `Channel ${channel.name}`),
    drawChannel(channel, name => tones.get(name) ?? "clean", choose)), 4));
  choose(null);
  const legend = "Solid edges replace and dashed ones skip. × is an error and ! a warning. Choose a version to see only it.";
  return [graphs, channels.length && make("p", { class: "dim" }, legend), detail];
}

function drawPackage(entry) {
  const inHeads = SEVERITIES.map((severity, at) => entry.rank[at] > 0 && badge(`${counted(entry.rank[at], severity)} in heads`, severity));
  const summary = [make("span", { class: "name" }, entry.name), ...inHeads, !entry.rank.slice(0, 3).some(Boolean) && badge("none in heads", "clean"),
    make("span", { class: "dim" }, `${counted(entry.faults.length, "fault")} in ${counted(entry.size, "bundle")}`)];
  return folded({ class: "package" }, summary, () => drawPackageBody(entry));
}
