// The page of a trace: what hangs, flame graphs with the outermost call on top, and the text.

function append(parent, tag, className, text) {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text ?? "";
  return element;
}

function flameGraph(root) {
  append(document.body, "h2", "", root.name);
  const graph = append(document.body, "div", "flame");
  const status = append(document.body, "p", "faint", "Choose a box to zoom in, and one above it to zoom out.");

  // Draws the last box of path. Those on the way to the focus take the whole width.
  function draw(parent, path, focus) {
    const node = path.at(-1);
    const group = append(parent, "div", "calls");
    const box = append(group, "button", node.children ? "" : "lock", node === root ? node.cost : node.name);
    box.title = `${node.name}: ${node.cost}, ${(100 * node.total / root.total).toFixed(1)}%`;
    box.onmouseenter = box.onfocus = () => { status.textContent = box.title; };
    box.onclick = () => show(path).focus();
    let focused = path.length === focus.length ? box : null;

    const row = append(group, "div", "callees");
    const next = focus[path.length];
    for (const child of next ? [next] : node.children ?? []) {
      if (!next && child.total < focus.at(-1).total / 2000) continue; // under a pixel
      const found = draw(row, [...path, child], focus);
      focused ??= found;
      row.lastChild.style.width = `${next ? 100 : 100 * child.total / node.total}%`;
    }
    return focused;
  }

  function show(focus) {
    graph.replaceChildren();
    return draw(graph, [root], focus);
  }
  show([root]);
}

const trace = JSON.parse(document.getElementById("data").textContent);
append(document.body, "h1", "", trace.title);
for (const hang of trace.hangs ?? []) {
  const heading = append(document.body, "h2", "");
  append(heading, "span", hang.kind === "Deadlock" ? "bad" : "caution", `${hang.kind}: `);
  heading.append(hang.summary);
  if (hang.detail) append(document.body, "pre", "message", hang.detail);
}
trace.graphs.forEach(flameGraph);
append(document.body, "h2", "", "Report");
append(document.body, "pre", "whole", trace.text);
