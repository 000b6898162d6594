"use strict";

// The wait-for graph. Threads stand in two columns, down the right and up the left,
// those of a cycle side by side in its order. An arrow leads from each blocked thread
// to the threads that keep it waiting, or to the object itself when no one thread does.

const lineHeight = 16;
const maxNodes = 6;
const maxNodeLines = 3;

// textWidth measures text in the page's monospace font, where not all letters are one column.
const textWidth = (() => {
  const context = document.createElement("canvas").getContext("2d");
  context.font = getComputedStyle(document.documentElement).getPropertyValue("--mono");
  return (text) => context.measureText(text).width;
})();

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// byWords breaks text after spaces and slashes only, so a line may be too wide.
function byWords(text, width) {
  const lines = [];
  for (const word of text.split(/(?<=[ /])/)) {
    if (lines.length > 0 && textWidth((lines.at(-1) + word).trimEnd()) <= width) lines.push(lines.pop() + word);
    else lines.push(word);
  }
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}

// wrapped breaks text into lines, between words if that is enough. Of too many it drops the middle: names differ at their ends.
function wrapped(text, width, most) {
  const whole = byWords(text, width);
  if (whole.length <= most && whole.every((line) => textWidth(line) <= width)) return whole;
  const letters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const lines = [];
  while (letters.length > 0 && lines.length < most) {
    let line = letters.shift();
    if (lines.length === most - 1 && textWidth(line + letters.join("")) > width) {
      line = "";
      while (textWidth(`…${letters.at(-1)}${line}`) <= width && letters.length > 0) line = letters.pop() + line;
      return [...lines, `…${line}`];
    }
    while (letters.length > 0 && textWidth(line + letters[0]) <= width) line += letters.shift();
    lines.push(line);
  }
  return lines;
}

function graphOf(run) {
  const waitOf = new Map(run.waits.map((wait) => [run.threads[wait.thread], wait]));
  const nodes = new Map();
  const edges = [];
  const nodeFor = (kind, name) => {
    const wait = kind === "thread" ? waitOf.get(name) : undefined;
    if (!nodes.has(kind + name)) nodes.set(kind + name, { kind, name, wait, cycle: Boolean(wait?.inCycle) });
    return nodes.get(kind + name);
  };
  // Depth first, so that a thread stands beside the one it waits for.
  const pending = [...waitOf.keys()].reverse();
  const visited = new Set();
  while (pending.length > 0) {
    const name = pending.pop();
    if (visited.has(name)) continue;
    visited.add(name);
    const from = nodeFor("thread", name);
    if (!from.wait) continue;
    for (const holder of from.wait.for) {
      edges.push({ from, to: nodeFor("thread", holder) });
      pending.push(holder);
    }
    if (from.wait.for.length === 0 && from.wait.object) edges.push({ from, to: nodeFor("object", from.wait.object) });
  }
  return { nodes: [...nodes.values()], edges };
}

// condensed leaves out of a large graph the objects, which the calls name anyway, and the
// threads beside a cycle that have no arrow. Then it makes one node of all that come after the first few.
function condensed({ nodes, edges }) {
  if (nodes.length > maxNodes) [nodes, edges] = [nodes.filter((node) => node.kind === "thread"), edges.filter((edge) => edge.to.kind === "thread")];
  if (nodes.some((node) => node.cycle)) nodes = nodes.filter((node) => node.cycle || edges.some(({ from, to }) => from === node || to === node));
  if (nodes.length <= maxNodes) return { nodes, edges };
  const rest = new Set(nodes.slice(maxNodes - 1));
  const others = { kind: "thread", name: `${rest.size} more`, cycle: [...rest].some((node) => node.cycle) };
  const kept = [];
  for (const edge of edges) {
    const [from, to] = [edge.from, edge.to].map((node) => (rest.has(node) ? others : node));
    if ((from !== others || to !== others) && !kept.some((e) => e.from === from && e.to === to)) kept.push({ from, to });
  }
  return { nodes: [...nodes.slice(0, maxNodes - 1), others], edges: kept };
}

// border returns where the line from a node's centre towards a point leaves its box.
function border(node, towards) {
  const [dx, dy] = [towards.x - node.x, towards.y - node.y];
  const scale = 1 / Math.max(Math.abs(dx) / (node.width / 2 + 2), Math.abs(dy) / (node.height / 2 + 2));
  return { x: node.x + dx * scale, y: node.y + dy * scale };
}

function drawEdge({ from, to }, edges) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  // Two edges that oppose each other keep apart, and one that would cross a box goes between the columns.
  const apart = edges.some((edge) => edge.from === to && edge.to === from) ? 7 / Math.hypot(dx, dy) : 0;
  const aside = ({ x, y }) => ({ x: x + dy * apart, y: y - dx * apart });
  let control = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 };
  let start, end;
  if (from === to || (dx === 0 && Math.abs(from.row - to.row) > 1)) {
    const inner = (node, offset) => ({ x: node.x - Math.sign(node.x) * (node.width / 2 + 2), y: node.y + offset });
    const corner = (node) => Math.sign(dy) * (node.height / 2 - 3); // clear of the edges that cross between the columns
    [start, end] = from === to ? [inner(from, 8), inner(to, -8)] : [inner(from, corner(from)), inner(to, -corner(to))];
    control = { x: start.x - Math.sign(from.x) * 70, y: control.y };
  } else {
    [start, end] = [aside(border(from, to)), aside(border(to, from))];
    control = { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 };
  }
  const angle = (Math.atan2(end.y - control.y, end.x - control.x) * 180) / Math.PI;
  return svg("g", { class: from.cycle && to.cycle ? "cycle" : "" },
    svg("title", {}, `${from.name} ${from.wait?.text ?? ""}`),
    svg("path", { class: "edge", d: `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}` }),
    svg("path", { class: "head", d: "M1 0L-9 4.5L-9 -4.5Z", transform: `translate(${end.x} ${end.y}) rotate(${angle})` }));
}

function drawNode(node) {
  const box = { x: node.x - node.width / 2, y: node.y - node.height / 2, width: node.width, height: node.height };
  return svg("g", { class: node.cycle ? "node cycle" : "node" },
    svg("title", {}, node.name),
    svg("rect", { ...box, rx: node.kind === "thread" ? 12 : 2 }),
    ...node.lines.map(({ text, kind }, i) => svg("text", { class: kind, x: node.x, y: node.y + (i - (node.lines.length - 1) / 2) * lineHeight }, text)));
}

// placeNodes sizes each node for its name and its call, and returns the box around them all.
function placeNodes(nodes, room) {
  const [across, down, padding] = [56, 28, 16];
  const textRoom = Math.min((room - across) / 2 - padding - 4, 230);
  const rows = Math.ceil(nodes.length / 2);
  for (const node of nodes) {
    const lines = (kind, text, most) => wrapped(text, textRoom, most).map((text) => ({ kind, text }));
    node.lines = [...lines("name", node.name, rows > 2 ? maxNodeLines - 1 : maxNodeLines), ...lines("call", node.wait?.call ?? "", 1)];
    node.width = Math.max(...node.lines.map(({ text }) => textWidth(text))) + padding;
    node.height = node.lines.length * lineHeight + 10;
  }
  const [width, height] = [Math.max(...nodes.map((node) => node.width)), Math.max(...nodes.map((node) => node.height))];
  nodes.forEach((node, i) => {
    node.row = i === 0 ? 0 : i <= rows ? i - 1 : 2 * rows - i;
    node.x = ((i === 0 || i > rows ? -1 : 1) * (width + across)) / 2;
    node.y = node.row * (height + down);
  });
  return { x: -width - across / 2 - 2, y: -height / 2 - 2, width: 2 * width + across + 4, height: rows * (height + down) - down + 4 };
}

function waitGraph(run) {
  const { nodes, edges } = condensed(graphOf(run));
  const box = placeNodes(nodes, document.documentElement.clientWidth - 24);
  return svg("svg", {
    class: "graph", role: "img", "aria-label": "Which thread waits for which",
    width: box.width, height: box.height, viewBox: `${box.x} ${box.y} ${box.width} ${box.height}`,
  }, ...edges.map((edge) => drawEdge(edge, edges)), ...nodes.map(drawNode));
}
