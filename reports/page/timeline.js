
// The timeline: a lane for each thread and a row for each step. Only the rows in
// view exist, so a long run costs no more to show than a short one.

const rowHeight = 24;
const headerHeight = 28;
const numberWidth = 64;
const pageSteps = 20;

// objectsAt returns each lock's holders and each object's contents after a step.
function objectsAt(run, last) {
  const objects = new Map();
  for (let i = 0; i <= last && i < run.steps.length; i++) {
    const step = run.steps[i];
    if (!step.takes && !step.frees && !step.state) continue;
    if (!objects.has(step.object)) objects.set(step.object, {});
    const object = objects.get(step.object);
    if (step.state) object.state = step.state;
    if (step.takes || step.frees) object.holders ??= [];
    if (step.frees) {
      const held = object.holders.findLastIndex((taken) => taken.thread === step.thread);
      if (held >= 0) object.holders.splice(held, 1);
    }
    if (step.takes) object.holders.push(step);
  }
  return objects;
}

function objectTable(run, last) {
  const table = el("table");
  for (const [name, { holders, state }] of objectsAt(run, last)) {
    const held = holders?.map((taken) => `${run.threads[taken.thread]} since line ${taken.line}`).join(", ");
    const lock = held ? `held by ${held}` : holders ? "free" : "";
    table.append(el("tr", "", el("td", "", name), el("td", "", el("div", held ? "" : "faint", lock), state ?? "")));
  }
  return table.rows.length > 0 ? [el("h3", "", "Locks and contents after this step"), el("div", "objects", table)] : [];
}

class Timeline {
  static active; // the one that the keys move

  constructor(run) {
    this.run = run;
    // A blocked thread gets a last row for the step that it cannot take.
    this.steps = run.steps.concat(run.waits.map((wait) => ({ ...wait, text: `blocked in ${wait.call}`, mark: "blocked" })));
    const widest = (texts) => texts.reduce((most, text) => Math.max(most, text.length), 0) * charWidth + 16;
    const [cell, name] = [widest(this.steps.map((step) => step.text)), Math.min(widest(run.threads), 200)];
    // A row has one step, which may run on over the lanes to its right.
    const room = Math.min(innerWidth, 1600) * 0.55 - numberWidth - cell;
    // When the lanes do not all fit, a step may be out of view, so each row also names its thread.
    this.crowded = (run.threads.length - 1) * name > room;
    const gutter = (this.gutter = Math.ceil(numberWidth + (this.crowded ? name : 0)));
    this.lane = Math.ceil(Math.max(name, Math.min(cell, room / Math.max(run.threads.length - 1, 1))));
    const width = `${gutter + (run.threads.length - 1) * this.lane + Math.max(cell, this.lane)}px`;

    this.headings = run.threads.map((thread) => Object.assign(el("div", "", thread), { title: thread }));
    for (const heading of this.headings) heading.style.width = `${this.lane}px`;
    const names = el("div", "names", el("div", "number", "step"), ...this.headings);
    this.rows = el("div", "rows");
    names.style.width = this.rows.style.width = width;
    this.rows.style.height = `${this.steps.length * rowHeight}px`;
    this.lanes = Object.assign(el("div", "lanes", names, this.rows), { tabIndex: 0, onscroll: () => this.drawRows() });
    this.lanes.style.setProperty("--lane", `${this.lane}px`);
    this.lanes.style.setProperty("--gutter", `${gutter}px`);

    this.slider = Object.assign(el("input"), { type: "range", min: 0, max: this.steps.length - 1, ariaLabel: "Step" });
    this.slider.oninput = () => this.choose(this.slider.valueAsNumber);
    this.position = el("span", "position");
    this.inspector = Object.assign(el("div", "inspector"), { ariaLive: "polite" });
    const button = (text, by) => Object.assign(el("button", "", text), { onclick: () => this.choose(this.current + by) });
    this.element = el("section", "",
      el("div", "controls", button("← Back", -1), button("Next →", 1), this.slider, this.position,
        el("span", "faint", "Arrow keys, Page Up, Page Down, Home, End")),
      el("div", "stepper", this.lanes, this.inspector));
    this.element.onpointerdown = () => (Timeline.active = this);
    this.element.addEventListener("focusin", () => (Timeline.active = this));
    this.current = Math.max(run.steps.length - 1, 0);
    new ResizeObserver(() => this.choose(this.current)).observe(this.lanes);
    Timeline.active ??= this;
  }

  choose(index) {
    const { run, lanes, gutter } = this;
    this.current = this.slider.value = Math.min(Math.max(index, 0), this.steps.length - 1);
    const step = this.steps[this.current];
    const reveal = (scroll, start, size, view) => Math.min(Math.max(scroll, start + size - view), start);
    const context = 3 * rowHeight;
    lanes.scrollTop = reveal(lanes.scrollTop, this.current * rowHeight - context, rowHeight + 2 * context, lanes.clientHeight - headerHeight);
    lanes.scrollLeft = reveal(lanes.scrollLeft, step.thread * this.lane, step.text.length * charWidth + 16, lanes.clientWidth - gutter);
    this.headings.forEach((heading, thread) => heading.classList.toggle("active", thread === step.thread));
    this.position.textContent = this.current < run.steps.length ? `Step ${this.current + 1} of ${run.steps.length}` : "At the end";
    this.inspector.replaceChildren(el("h3", "", `${run.threads[step.thread]}: ${step.text}`),
      ...sourceAround(step, 4), ...objectTable(run, this.current));
    this.drawRows();
  }

  drawRows() {
    const { run, lanes, gutter } = this;
    const first = Math.max(Math.floor(lanes.scrollTop / rowHeight) - pageSteps, 0);
    const end = Math.min(Math.ceil((lanes.scrollTop + lanes.clientHeight) / rowHeight) + pageSteps, this.steps.length);
    this.rows.replaceChildren(...this.steps.slice(first, end).map((step, offset) => {
      const i = first + offset;
      const cell = el("span", `step ${step.mark ?? ""}`, step.text);
      cell.style.left = `${gutter + step.thread * this.lane}px`;
      const number = el("span", "number", i < run.steps.length ? i + 1 : "—");
      if (this.crowded) number.prepend(el("span", "thread", run.threads[step.thread]));
      const row = el("div", "row", number, cell);
      row.classList.toggle("chosen", i === this.current);
      row.classList.toggle("later", i > this.current && i < run.steps.length);
      row.classList.toggle("repeats", i >= run.steps.length - run.cycle && i < run.steps.length);
      row.style.top = `${i * rowHeight}px`;
      row.onclick = () => this.choose(i);
      return row;
    }));
  }
}

addEventListener("keydown", (event) => {
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1, PageUp: -pageSteps, PageDown: pageSteps, Home: -Infinity, End: Infinity };
  const timeline = Timeline.active;
  if (!timeline || !(event.key in moves) || event.altKey || event.ctrlKey || event.metaKey) return;
  // The keys that scroll the page keep doing so until a timeline is clicked or tabbed to.
  if (!["ArrowLeft", "ArrowRight"].includes(event.key) && !timeline.element.contains(document.activeElement)) return;
  event.preventDefault();
  timeline.choose(timeline.current + moves[event.key]);
  timeline.element.scrollIntoView({ block: "nearest" });
});
