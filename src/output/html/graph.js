
// Versions run left to right. An edge that passes over a version is drawn as an arc.
function drawChannel(channel, toneOf, choose) {
  const longest = channel.entries.reduce((most, entry) => Math.max(most, entry.version.length), 0);
  const [step, level] = [Math.max(58, Math.min(longest, 24) * 6.5 + 10), 42];
  const x = at => step * (at + 0.5);
  const edge = (from, to, kind) => {
    const rise = Math.abs(to - from) === 1 && kind === "replaces" ? 0 : Math.min(76, 22 + 9 * Math.abs(to - from));
    return make("path", { class: kind, d: `M${x(from)} ${level}Q${(x(from) + x(to)) / 2} ${level - rise} ${x(to)} ${level}` });
  };
  const edges = channel.entries.flatMap((entry, at) => [
    ...(entry.replaces === null ? [] : [edge(entry.replaces, at, "replaces")]),
    ...entry.skips.map(from => edge(from, at, "skip")),
  ]);
  const nodes = channel.entries.map((entry, at) => {
    const tone = toneOf(entry.name);
    const label = [entry.name, tone, entry.head && "head", entry.range && `skips ${entry.range}`].filter(Boolean).join(", ");
    const node = make("g", { class: tone, role: "button", tabindex: at === channel.entries.length - 1 ? 0 : -1, "aria-label": label },
      make("title", {}, label),
      make("circle", { cx: x(at), cy: level, r: entry.head ? 11 : 8 }),
      make("text", { class: "mark", x: x(at), y: level + 4 }, { error: "×", warning: "!" }[tone]),
      make("text", { x: x(at), y: level + 26 }, entry.version.slice(0, 24)),
      make("text", { x: x(at), y: level + 39 }, [entry.head && "head", entry.range && "range"].filter(Boolean).join(", ")));
    node.dataset.bundle = entry.name;
    node.addEventListener("click", () => choose(entry.name));
    node.addEventListener("keydown", event => {
      const next = nodes[at + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
      if (next) next.focus();
      else if (event.key === "Enter" || event.key === " ") choose(entry.name);
      else return;
      event.preventDefault();
    });
    return node;
  });
  const frame = make("div", { class: "scroll" }, make("svg", { width: step * nodes.length, height: 88 }, edges, nodes));
  requestAnimationFrame(() => (frame.scrollLeft = frame.scrollWidth));
  return frame;
}
