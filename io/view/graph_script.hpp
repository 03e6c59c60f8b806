// Draws a frame's excerpt of a graph. Springs lay it out, and vertices keep their places from one
// frame to the next.
#pragma once

#include <string_view>

namespace qapx::io {

inline constexpr std::string_view kGraphScript = R"js("use strict";
const WIDTH = 900, HEIGHT = 600, MARGIN = 36, LABELS = 20, GREY = "#c4cad1";
const scene = document.getElementById("scene");
let nodes = new Map(), links = [], heat = 0, moving = false, drawn = "";

function add(parent, tag, attributes = {}) {
  return set(parent.appendChild(document.createElementNS(scene.namespaceURI, tag)), attributes);
}

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

// From pale yellow at 0 through green to dark blue at 1.
const ramp = (t) => `hsl(${50 + 170 * t} ${85 - 20 * t}% ${72 - 40 * t}%)`;

function groupColour(name) {
  let hash = 0;
  for (const letter of name) hash = (31 * hash + letter.codePointAt(0)) % 100003;
  return `hsl(${(205 + 137.5 * hash) % 360} 60% 55%)`;
}

// Each vertex's size from 0 to 1 and its colour, and the words for both.
function styleOf({yields, vertices}) {
  const values = vertices.map((v) => v.value).filter(Number.isFinite);
  const least = Math.min(...values), most = Math.max(...values);
  const share = (v) => most > least ? (v.value - least) / (most - least) : 0.5;
  const shade = (v, t) => Number.isFinite(v.value) ? ramp(t) : GREY;
  const greatestDegree = Math.max(1, ...vertices.map((v) => v.degree));
  const byDegree = (v) => Math.sqrt(v.degree / greatestDegree);
  const range = `${+least.toPrecision(3)} to ${+most.toPrecision(3)}`;
  if (yields === "scores") {
    return {size: (v) => Math.sqrt(share(v)), colour: (v) => shade(v, Math.sqrt(share(v))),
            words: `with the highest scores, ${range}. Higher is larger and darker.`};
  }
  if (yields === "distances") {
    return {size: (v) => Number.isFinite(v.value) ? (1 - share(v)) ** 2 : 0,
            colour: (v) => shade(v, 1 - share(v)),
            words: `nearest the source, at ${range}. Nearer is larger and darker; grey is unreached.`};
  }
  if (yields === "groups" || yields === "communities") {
    const group = yields === "groups" ? "component" : "community";
    return {size: byDegree, colour: (v) => groupColour(v.group),
            words: `of greatest degree, sized by it and coloured by ${group}.`};
  }
  return {size: byDegree, colour: (v) => shade(v, share(v)),
          words: "of greatest degree, sized by it." +
                 (values.length ? ` Darker is a greater value, from ${range}.` : "")};
}

// One step of Fruchterman and Reingold's layout. A hub's springs are weaker, so cores stay open.
function relax() {
  const all = [...nodes.values()];
  for (const a of all) {
    a.fx = -0.6 * a.x;
    a.fy = -1.1 * a.y;
    for (const b of all) {
      const dx = a.x - b.x, dy = a.y - b.y, push = 1 / (dx * dx + dy * dy + 0.01);
      a.fx += dx * push;
      a.fy += dy * push;
    }
  }
  for (const {from, to} of links) {
    const dx = to.x - from.x, dy = to.y - from.y;
    const pull = 0.6 * Math.hypot(dx, dy) / Math.sqrt(from.links * to.links);
    from.fx += dx * pull;
    from.fy += dy * pull;
    to.fx -= dx * pull;
    to.fy -= dy * pull;
  }
  for (const a of all) {
    const step = Math.min(0.05, heat / (Math.hypot(a.fx, a.fy) + 1e-9));
    a.x += a.fx * step;
    a.y += a.fy * step;
  }
  heat *= 0.98;
}

function place() {
  const all = [...nodes.values()];
  const fit = (values, length) => {
    const low = Math.min(...values), high = Math.max(...values);
    const scale = (length - 2 * MARGIN) / Math.max(high - low, 6);
    return (value) => length / 2 + (value - (low + high) / 2) * scale;
  };
  const x = fit(all.map((a) => a.x), WIDTH), y = fit(all.map((a) => a.y), HEIGHT);
  for (const a of all) {
    set(a.circle, {cx: x(a.x), cy: y(a.y)});
    if (a.text) set(a.text, {x: x(a.x), y: y(a.y) - a.radius - 3});
  }
  for (const {from, to, line} of links) {
    const dx = x(to.x) - x(from.x), dy = y(to.y) - y(from.y);
    const reach = Math.max(0, 1 - to.radius / (Math.hypot(dx, dy) + 1e-9));
    set(line, {x1: x(from.x), y1: y(from.y), x2: x(from.x) + dx * reach, y2: y(from.y) + dy * reach});
  }
}

function animate() {
  relax();
  place();
  moving = heat > 0.005;
  if (moving) requestAnimationFrame(animate);
}

function rebuild(excerpt, style) {
  scene.replaceChildren();
  const arrow = add(scene, "marker", {id: "arrow", viewBox: "0 0 8 6", refX: 8, refY: 3,
                                      markerWidth: 7, markerHeight: 5, orient: "auto"});
  add(arrow, "path", {d: "M0 0L8 3L0 6z", fill: "#59636e"});
  const lines = add(scene, "g", {stroke: "#59636e", "marker-end": excerpt.directed ? "url(#arrow)" : "none",
                                 opacity: Math.min(0.6, 6 / Math.sqrt(excerpt.arcs.length))});
  const circles = add(scene, "g", {stroke: "#fff"});
  const texts = add(scene, "g", {"font-size": 13, "text-anchor": "middle", stroke: "#fff",
                                 "stroke-width": 3, "paint-order": "stroke", "pointer-events": "none"});
  const list = excerpt.vertices.map((v, i) => {
    const {x, y} = nodes.get(v.id) ?? {x: Math.sqrt(i + 1) * Math.cos(2.4 * i),
                                       y: Math.sqrt(i + 1) * Math.sin(2.4 * i)};
    const radius = 4 + 13 * style.size(v);
    const circle = add(circles, "circle", {r: radius, fill: style.colour(v)});
    const value = v.group ?? (v.value === null ? "unreached" : v.value) ?? `degree ${v.degree}`;
    add(circle, "title").textContent = `${v.label}: ${value}`;
    const text = i < LABELS ? add(texts, "text") : null;
    if (text) text.textContent = v.label;
    return [v.id, {x, y, radius, circle, text, links: 0}];
  });
  nodes = new Map(list);
  links = excerpt.arcs.map(([source, target]) => {
    const from = list[source][1], to = list[target][1];
    ++from.links;
    ++to.links;
    return {from, to, line: add(lines, "line")};
  });
}

function draw({excerpt}) {
  const caption = document.getElementById("caption");
  if (!excerpt?.vertices.length) {
    caption.textContent = "The graph is drawn when there is a result.";
    return;
  }
  const content = JSON.stringify(excerpt);
  if (content === drawn) return;
  drawn = content;
  const style = styleOf(excerpt);
  const known = excerpt.vertices.filter((v) => nodes.has(v.id)).length;
  rebuild(excerpt, style);
  caption.textContent = (excerpt.batch ? `After batch ${excerpt.batch}: the` : "The") +
                        ` ${nodes.size} vertices ${style.words}`;
  if (2 * known < nodes.size) {
    for (heat = 2; heat > 0.005;) relax();
  } else {
    heat = 0.2;
  }
  if (moving) place();
  else animate();
}
)js";

}  // namespace qapx::io
