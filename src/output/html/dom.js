"use strict";
const SEVERITIES = ["error", "warning", "note"];

// Children that are strings become text nodes, so nothing from a bundle is ever parsed as markup.
function make(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "g", "circle", "path", "text", "title"].includes(tag);
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const byId = id => document.getElementById(id);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const badge = (text, tone = "") => make("span", { class: `badge ${tone}` }, text);
const prose = text => text.split("`").map((part, at) => (at % 2 ? make("code", {}, part) : part));

// The body is built when it is first opened, which keeps a whole catalog quick.
function folded(attributes, summary, body) {
  const details = make("details", attributes, make("summary", {}, summary));
  details.addEventListener("toggle", () => details.append(make("div", {}, body())), { once: true });
  return details;
}

function paged(items, render, size) {
  const list = make("div");
  const show = from => {
    const rows = items.slice(from, from + size).map(render);
    list.append(...rows);
    if (from + size < items.length) {
      const more = list.appendChild(make("button", { type: "button" }, `Show more (${items.length - from - size} left)`));
      more.addEventListener("click", () => {
        more.remove();
        show(from + size)[0].querySelector("summary")?.focus();
      });
    }
    return rows;
  };
  show(0);
  return list;
}
