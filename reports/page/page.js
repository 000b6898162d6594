
// The page. Text from the report enters the document only through el and svg,
// as text nodes, so none of it is ever read as markup.

const report = JSON.parse(document.getElementById("data").textContent);

function el(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function sourceLines(file) {
  return Object.hasOwn(report.sources, file) ? report.sources[file] : [];
}

function sourceBlock(file, from, to, isChosen) {
  const block = el("pre", "source");
  sourceLines(file).slice(from - 1, to).forEach((text, i) => {
    block.append(el("div", isChosen(from + i) ? "chosen" : "", el("span", "faint", String(from + i).padStart(4) + "  "), text));
  });
  return block;
}

function sourceAround({ file, line }, context) {
  if (!line) return [];
  const place = el("p", "faint", `${file}:${line}`);
  if (sourceLines(file).length === 0) return [place];
  return [place, sourceBlock(file, Math.max(line - context, 1), line + context, (number) => number === line)];
}

function waitTable(run) {
  const table = el("table");
  for (const wait of run.waits) {
    const code = sourceLines(wait.file)[wait.line - 1] ?? "";
    table.append(el("tr", "", el("td", wait.inCycle ? "bug" : "", run.threads[wait.thread]),
      el("td", "", ...wait.holds.map((hold) => el("div", "", hold)), el("div", "", wait.text), el("div", "code", code.trim()))));
  }
  return el("div", "waits", table);
}

function runView(run, titled) {
  const view = el("section");
  if (titled && run.title) view.append(el("h2", "bug", run.title));
  view.append(...run.needs.map((need) => el("p", "need", need)));
  if (run.replay) view.append(el("p", "", "Replay it: ", el("code", "command", run.replay)));
  if (run.waits.length > 0) view.append(el("h2", "", "Who waits for whom"), el("div", "deadlock", waitGraph(run), waitTable(run)));
  if (run.steps.length + run.waits.length > 0) {
    view.append(el("h2", "", "Steps"));
    if (run.cycle > 0) view.append(el("p", "need", `From step ${run.steps.length - run.cycle + 1} on, the steps repeat for ever.`));
    view.append(new Timeline(run).element);
  }
  if (run.output) view.append(el("h2", "", "Output"), el("pre", "", run.output));
  return view;
}

function unreachedView(places) {
  return [...Map.groupBy(places, (place) => place.file)].filter(([file]) => sourceLines(file).length > 0).flatMap(([file, inFile]) => {
    const lines = new Set(inFile.map((place) => place.line));
    const block = sourceBlock(file, 1, Infinity, (number) => lines.has(number));
    requestAnimationFrame(() => {
      const first = block.querySelector(".chosen");
      if (first) block.scrollTop = first.offsetTop - block.offsetTop - 60;
    });
    return [el("h3", "", `Unreached lines of ${file}`), block];
  });
}

function testView(test) {
  const view = el("div", "", el("h1", "", el("span", test.verdict, test.answer), `: ${test.detail}`));
  if (test.effort) view.append(el("p", "faint", test.effort));
  if (test.diagnostics) view.append(el("pre", "", test.diagnostics));
  for (const run of test.runs ?? []) view.append(runView(run, test.runs.length > 1));
  if (test.outcomes) view.append(el("h2", "", "Outcomes"));
  for (const { exit, stdout } of test.outcomes ?? []) view.append(el("h3", "", `Exit status ${exit}`), el("pre", "", stdout || "(no output)"));
  for (const { heading, items } of test.lists ?? []) {
    view.append(el("h2", "", heading), el("ul", "", ...items.map((item) => el("li", "", item))));
  }
  view.append(...unreachedView(test.unreached ?? []));
  return view;
}

// A test's view is built when it is first opened: a suite may have thousands.
function foldedTestView(test, open) {
  const details = el("details", "", el("summary", "", el("span", test.verdict, test.answer), ` ${test.name}`));
  details.addEventListener("toggle", () => {
    Timeline.active = undefined;
    details.append(testView(test));
  }, { once: true });
  details.open = open;
  return details;
}

const single = report.tests.length === 1;
document.body.append(el("p", "faint", single ? `pepcheck · ${report.tests[0].name}` : "pepcheck"));
if (!single) document.body.append(el("h1", "", el("span", report.verdict, report.verdict), `: ${report.summary}`));
if (report.diagnostics) document.body.append(el("pre", "", report.diagnostics));
const firstProblem = report.tests.find((test) => test.verdict !== "verified");
for (const test of report.tests) document.body.append(single ? testView(test) : foldedTestView(test, test === firstProblem));
