"use strict";

// The wait-for graph. Threads stand on an ellipse, those of a cycle side by side
// in its order. An arrow leads from each blocked thread to the threads that keep
// it waiting, or to the object itself when no one thread does.

const charWidth = 7.9; // of the page's monospace font
const nodeHeight = 30;
const maxNodeText = 22;
const maxLabelledEdges = 16;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function shortened(text) {
  const letters = [...text];
  return letters.length > maxNodeText ? letters.slice(0, maxNodeText - 1).join("") + "…" : text;
}

function graphOf(run) {
  const waitOf = new Map(run.waits.map((wait) => [run.threads[wait.thread], wait]));
  const nodes = new Map();
  const edges = [];
  const nodeFor = (kind, name) => {
    const key = kind + name;
    if (!nodes.has(key)) {
      const text = shortened(name);
      const wait = kind === "thread" ? waitOf.get(name) : undefined;
      nodes.set(key, { kind, name, text, wait, cycle: Boolean(wait?.inCycle), width: text.length * charWidth + 24 });
    }
    return nodes.get(key);
  };
  // Depth first, so that a thread stands beside the one it waits for.
  const pending = run.waits.map((wait) => run.threads[wait.thread]).reverse();
  const visited = new Set();
  while (pending.length > 0) {
    const name = pending.pop();
    if (visited.has(name)) continue;
    visited.add(name);
    const from = nodeFor("thread", name);
    if (!from.wait) continue;
    for (const holder of from.wait.for) {
      const to = nodeFor("thread", holder);
      edges.push({ from, to, label: from.wait.call, cycle: from.cycle && to.cycle });
      pending.push(holder);
    }
    if (from.wait.for.length === 0 && from.wait.object) {
      edges.push({ from, to: nodeFor("object", from.wait.object), label: from.wait.call, cycle: false });
    }
  }
  return { nodes: [...nodes.values()], edges };
}

// border returns where the line from a node's centre towards a point leaves its box.
function border(node, towards) {
  const [dx, dy] = [towards.x - node.x, towards.y - node.y];
  const scale = 1 / Math.max(Math.abs(dx) / (node.width / 2 + 3), Math.abs(dy) / (nodeHeight / 2 + 3));
  return { x: node.x + dx * scale, y: node.y + dy * scale };
}

function drawEdge({ from, to, label, cycle }, labelled) {
  let start, control, end;
  if (from === to) {
    start = { x: from.x - 14, y: from.y - nodeHeight / 2 };
    end = { x: from.x + 14, y: start.y - 2 };
    control = { x: from.x, y: start.y - 70 };
  } else {
    // Each edge bends to its left, so two that oppose each other stay apart.
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const bend = labelled ? 0.22 : 0.1;
    control = { x: (from.x + to.x) / 2 + dy * bend, y: (from.y + to.y) / 2 - dx * bend };
    [start, end] = [border(from, control), border(to, control)];
  }
  const angle = (Math.atan2(end.y - control.y, end.x - control.x) * 180) / Math.PI;
  const group = svg("g", { class: cycle ? "cycle" : "" },
    svg("title", {}, `${from.name} ${from.wait.text}`),
    svg("path", { class: "edge", d: `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}` }),
    svg("path", { class: "head", d: "M1 0L-10 5L-10 -5Z", transform: `translate(${end.x} ${end.y}) rotate(${angle})` }));
  if (labelled) {
    const middle = (axis) => (start[axis] + 2 * control[axis] + end[axis]) / 4;
    group.append(svg("text", { class: "label", x: middle("x"), y: middle("y") - (from === to ? 12 : 0) }, shortened(label)));
  }
  return group;
}

function drawNode(node) {
  const box = { x: node.x - node.width / 2, y: node.y - nodeHeight / 2, width: node.width, height: nodeHeight };
  return svg("g", { class: node.cycle ? "node cycle" : "node" },
    svg("title", {}, node.name),
    svg("rect", { ...box, rx: node.kind === "thread" ? nodeHeight / 2 : 2 }),
    svg("text", { x: node.x, y: node.y }, node.text));
}

// placeNodes puts half of the nodes on the way down the right of an ellipse and
// half on the way up its left, at equal heights apart, so that no two boxes meet.
function placeNodes(nodes, labelled) {
  const widest = Math.max(...nodes.map((node) => node.width));
  const rows = Math.ceil(nodes.length / 2);
  const pitch = labelled ? 150 : nodeHeight + 16;
  const inner = widest / 2 + (labelled ? 150 : 30);
  const bulge = rows > 2 ? rows * (labelled ? 20 : 12) : 0;
  nodes.forEach((node, i) => {
    const right = i < rows;
    const row = right ? i : 2 * rows - 1 - i;
    const height = rows > 1 ? (2 * row) / (rows - 1) - 1 : 0;
    node.x = (right ? 1 : -1) * (inner + bulge * (1 - height * height));
    node.y = row * pitch;
  });
  if (nodes.length === 3) Object.assign(nodes[0], { x: 0 });
  const reach = inner + bulge + widest / 2 + (labelled ? 60 : 10);
  return { x: -reach, y: -70, width: 2 * reach, height: (rows - 1) * pitch + 130 };
}

function waitGraph(run) {
  const { nodes, edges } = graphOf(run);
  const labelled = edges.length <= maxLabelledEdges;
  const box = placeNodes(nodes, labelled);
  return svg("svg", {
    class: "graph", role: "img", "aria-label": "Which thread waits for which",
    width: box.width, height: box.height, viewBox: `${box.x} ${box.y} ${box.width} ${box.height}`,
  }, ...edges.map((edge) => drawEdge(edge, labelled)), ...nodes.map(drawNode));
}
