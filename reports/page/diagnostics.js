
// Errors and warnings. The source is marked in place, so that a long line can wrap.

function messageView({ label, text, place, before, marked, after, fix }, tone) {
  const message = el("p", "message", el("span", tone, `${label}:`), ` ${text}`);
  if (!place) return [message];
  return [message, el("pre", "quote", el("div", "faint", place), before, el("mark", "", marked), after,
    ...(fix ? [el("div", "", el("span", "faint", "Try: "), el("span", "good", fix))] : []))];
}

function diagnosticView({ tone, messages, run, replay }, open) {
  const view = el("div", `diagnostic ${tone}-edge`, ...messages.flatMap((message, i) => messageView(message, i === 0 ? tone : "faint")));
  if (run) view.append(folded(["A run that shows it"], open, () => [runView(run, false)]));
  if (replay) view.append(replayView(replay));
  return view;
}

// diagnosticsView opens the first run, unless the page has another to show.
function diagnosticsView(heading, diagnostics, leads) {
  if (diagnostics.length === 0) return [];
  const first = leads && diagnostics.find(({ run }) => run);
  const view = el("div", "diagnostics");
  for (const diagnostic of diagnostics) view.append(diagnosticView(diagnostic, diagnostic === first));
  return heading ? [el("h2", "", heading), view] : [view];
}

// withDiagnostics puts errors first, since they are the answer. A warning about a run comes
// after any bug and before the grounds of the verdict, and static warnings come last.
function withDiagnostics({ verdict, diagnostics }, runs, grounds) {
  if (verdict === "rejected") return [...diagnosticsView("", diagnostics, true), ...runs, ...grounds];
  const ofRuns = diagnosticsView("Warnings about runs", diagnostics.filter(({ ofRun }) => ofRun), runs.length === 0);
  return [...(verdict === "bug" ? [...runs, ...ofRuns] : [...ofRuns, ...runs]), ...grounds,
    ...diagnosticsView("Warnings", diagnostics.filter(({ ofRun }) => !ofRun), false)];
}
