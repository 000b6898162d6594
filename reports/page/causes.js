
// causesView shows the steps that decide a bug, each with its source line and a link into the timeline.
function causesView(run, timeline) {
  if (run.causes.length === 0) return [];
  const row = ({ step, label, thread, text, place, code }) => el("tr", "",
    el("td", "faint", step ? timeline.link(step - 1, label) : label), el("td", "", el("b", "", thread), ` ${text}`),
    el("td", "", el("span", "faint", `${place}  `), code));
  return [el("h2", "", "What decides it"),
    ...run.causes.map(({ text, steps }) => el("div", "cause", el("p", "", text), el("table", "", ...steps.map(row))))];
}
