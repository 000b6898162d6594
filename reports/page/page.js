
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
  const lines = sourceLines(file).slice(from - 1, to);
  const indent = lines.reduce((least, text) => (text.trim() ? Math.min(least, text.search(/\S/)) : least), Infinity);
  const block = el("pre", "source");
  lines.forEach((text, i) => {
    const line = el("div", isChosen(from + i) ? "chosen" : "", el("span", "faint", String(from + i).padStart(4) + "  "), text.slice(indent));
    line.style.setProperty("--hang", `${8 + Math.min(Math.max(text.search(/\S/) - indent, 0), 16)}ch`);
    block.append(line);
  });
  return block;
}

function sourceAround({ file, line }, context) {
  if (!line) return [];
  const place = el("p", "place faint", `${file}:${line}`);
  if (sourceLines(file).length === 0) return [place];
  return [place, sourceBlock(file, Math.max(line - context, 1), line + context, (number) => number === line)];
}

function waitTable(run, timeline) {
  const table = el("table");
  run.waits.forEach((wait, i) => {
    const code = sourceLines(wait.file)[wait.line - 1] ?? "";
    table.append(el("tr", "", el("td", wait.inCycle ? "bad" : "", timeline.link(run.steps.length + i, run.threads[wait.thread])),
      el("td", "", ...wait.holds.map((hold) => el("div", "", hold)), el("div", "", wait.text), el("div", "code", code.trim()))));
  });
  return el("div", "waits", table);
}

function replayView(command) {
  return el("p", "", "Replay it: ", el("code", "command", command));
}

// folded builds its contents when it is first opened: a suite may have thousands.
function folded(summary, open, contents) {
  const details = el("details", "", el("summary", "", ...summary));
  details.addEventListener("toggle", () => details.append(...contents()), { once: true });
  details.addEventListener("toggle", () => details.open && Timeline.activateIn(details));
  details.open = open;
  return details;
}

function runView(run, titled) {
  const view = el("section");
  const timeline = run.steps.length + run.waits.length > 0 ? new Timeline(run) : undefined;
  const note = (text, step) => el("p", "need", text, ...(step ? [" ", timeline.link(step - 1, `Go to step ${step}`)] : []));
  if (titled && run.title) view.append(el("h2", "bad", run.title));
  const notes = run.notes.map(({ text, step }) => note(text, step));
  view.append(...notes.slice(0, run.faults));
  if (run.waits.length > 0) view.append(el("h2", "", "Who waits for whom"), el("div", "deadlock", waitGraph(run), waitTable(run, timeline)));
  view.append(...causesView(run, timeline), ...notes.slice(run.faults));
  if (run.cycle > 0) view.append(note(`The last ${run.cycle === 1 ? "step repeats" : `${run.cycle} steps repeat`} for ever.`, run.steps.length - run.cycle + 1));
  if (timeline) view.append(timeline.element);
  if (run.replay) view.append(replayView(run.replay));
  if (run.output) view.append(el("h2", "", "Output"), el("pre", "", run.output));
  return view;
}

function unreachedView(places) {
  return [...Map.groupBy(places, (place) => place.file)].filter(([file]) => sourceLines(file).length > 0).flatMap(([file, inFile]) => {
    const lines = new Set(inFile.map((place) => place.line));
    const block = sourceBlock(file, 1, Infinity, (number) => lines.has(number));
    requestAnimationFrame(() => {
      const first = block.querySelector(".chosen");
      if (first) block.scrollTop = first.offsetTop - 60;
    });
    return [el("h3", "", `Unreached lines of ${file}`), block];
  });
}

function coverageView() {
  if (!report.coverage) return [];
  const { totals, gaps, unreached } = report.coverage;
  return [el("h2", "", "Coverage"), el("p", "", `The runs reached ${totals}.${gaps.length > 0 ? " No run reached:" : ""}`),
    el("ul", "", ...gaps.slice(0, 200).map((gap) => el("li", "", gap))), ...unreachedView(unreached)];
}

function headline(tag, { tone, answer, detail }) {
  return el(tag, "answer", el("span", tone, answer), `: ${detail}`);
}

function list(heading, items) {
  return items.length > 0 ? [el("h2", "", heading), el("ul", "", ...items.map((item) => el("li", "", item)))] : [];
}

function testView(test) {
  const runs = (test.runs ?? []).map((run) => runView(run, test.runs.length > 1));
  if (test.remark) runs.push(el("p", "faint", test.remark));
  const body = [];
  if (test.outcomes) body.push(el("h2", "", test.outcomesHeading));
  for (const { exit, stdout } of test.outcomes ?? []) body.push(el("div", "", el("h3", "", `Exit status ${exit}`), el("pre", "", stdout || "(no output)")));
  for (const { heading, items } of test.lists ?? []) body.push(...list(heading, items));
  const view = el("div");
  for (const part of withDiagnostics(test, runs, body.concat(report.single ? coverageView() : []))) view.append(part);
  return view;
}

function foldedTestView(test, open) {
  const summary = [el("span", test.tone, test.answer), ` ${test.name} `, el("span", "faint", `${test.file}:${test.line}`), test.brief ? ` · ${test.brief}` : ""];
  return folded(summary, open, () => [headline("h2", test), testView(test)]);
}

// suiteView lists failures first, and among tests of one tone those with a warning about a run.
function suiteView() {
  const warned = (test) => test.diagnostics.some(({ ofRun }) => ofRun);
  const rank = (test) => 2 * ["bad", "caution", "good"].indexOf(test.tone) - warned(test);
  const tests = el("div");
  report.tests.toSorted((a, b) => rank(a) - rank(b))
    .forEach((test, i) => tests.append(foldedTestView(test, i === 0 && (test.tone !== "good" || warned(test)))));
  return withDiagnostics(report, [tests], [...list("Assumed by one test or more", report.assumed), ...coverageView()]);
}

document.body.append(el("p", "subject faint", report.single ? `pepcheck · ${report.tests[0].name}` : "pepcheck"), headline("h1", report),
  ...(report.single ? [testView(report.tests[0])] : suiteView()));
