
// The timeline lists the items of a run: its steps, and then the call of each blocked
// thread. It opens on as much of the cause as fits on the screen, with a row for each
// gap. Only the threads that are listed get a lane, and if even those do not fit, each
// row names its thread. Only the rows in view exist, so a long run costs little to show.

const rowHeight = 22;
const headerHeight = 24;
const pageSteps = 20;
const fewestRows = 10;
const fewestOpening = 5; // rows of the first screen that are worth folding the cause into
const cellPadding = 12;

// objectsAt returns each lock's holders and each object's contents after an item.
function objectsAt(items, last) {
  const objects = new Map();
  const named = (name) => objects.get(name) ?? objects.set(name, {}).get(name);
  for (const item of items.slice(0, last + 1)) {
    for (const { object, state } of item.contents ?? []) named(object).state = state;
    if (!item.takes && !item.frees) continue;
    const holders = (named(item.object).holders ??= []);
    const held = item.frees ? holders.findLastIndex((taken) => taken.thread === item.thread) : -1;
    if (held >= 0) holders.splice(held, 1);
    if (item.takes) holders.push(item);
  }
  return objects;
}

// objectTable lists first the object of an item, and the locks of its thread.
function objectTable(run, items, current) {
  const { object, thread } = items[current];
  const near = ([name, { holders }]) => name === object || Boolean(holders?.some((taken) => taken.thread === thread));
  const objects = [...objectsAt(items, current < run.steps.length ? current : items.length - 1)].sort((a, b) => near(b) - near(a));
  const table = el("table");
  for (const [name, { holders, state }] of objects) {
    const held = holders?.map((taken) => `${run.threads[taken.thread]} since line ${taken.line}`).join(", ");
    const lock = held ? `held by ${held}` : holders ? "free" : "";
    table.append(el("tr", "", el("td", "", name), el("td", "", el("div", held ? "" : "faint", lock), state ?? "")));
  }
  return objects.length > 0 ? [el("h3", "", "Locks and contents after this step"), el("div", "objects", table)] : [];
}

function cell(className, text, left, width) {
  const node = Object.assign(el("span", className, text), { title: text });
  node.style.left = `${left}px`;
  node.style.setProperty("--room", `${width}px`);
  return node;
}

class Timeline {
  static #all = [];
  static #touched;

  // active is the timeline that the keys move: the last one used, while it is open.
  static get active() {
    return [Timeline.#touched, ...Timeline.#all].find((timeline) => timeline && !timeline.element.closest("details:not([open])"));
  }

  static activateIn(element) {
    Timeline.#touched = Timeline.#all.find((timeline) => element.contains(timeline.element)) ?? Timeline.#touched;
  }

  constructor(run) {
    this.run = run;
    this.items = run.steps.concat(run.waits.map((wait) => ({ ...wait, text: `blocked in ${wait.call}`, mark: "blocked" })));
    this.inLoop = new Uint8Array(this.items.length);
    for (const { first, end } of run.loops) this.inLoop.fill(1, first, end);
    this.loops = new Map(run.loops.map((loop) => [loop.first, loop]));
    this.current = run.cause[0];
    this.query = "";

    this.names = el("div", "names");
    this.body = el("div", "rows");
    this.lanes = Object.assign(el("div", "lanes", this.names, this.body), { tabIndex: 0, onscroll: () => this.drawRows() });
    this.slider = Object.assign(el("input"), { type: "range", min: 0, max: this.items.length - 1, ariaLabel: "Step" });
    this.slider.oninput = () => this.choose(this.slider.valueAsNumber);
    this.search = Object.assign(el("input"), { type: "search", placeholder: "Search steps", ariaLabel: "Search steps" });
    this.search.oninput = () => this.find(this.search.value);
    this.search.addEventListener("keydown", (event) => event.key === "Enter" && this.move(event.shiftKey ? -1 : 1));
    this.folding = Object.assign(el("button", "folding"), { onclick: () => this.toggleFolds() });
    this.position = el("span", "position");
    this.inspector = Object.assign(el("div", "inspector"), { ariaLive: "polite" });
    const button = (text, by) => Object.assign(el("button", "", text), { onclick: () => this.move(by) });
    const ruler = el("div"); // changes only in width
    this.element = el("section", "", ruler,
      el("div", "controls", el("h2", "", "Steps"), button("← Back", -1), button("Next →", 1), this.slider, this.position, this.search, this.folding),
      el("div", "stepper", this.lanes, this.inspector));
    for (const type of ["pointerdown", "focusin"]) this.element.addEventListener(type, () => (Timeline.#touched = this));
    Timeline.#all.push(this);
    new ResizeObserver(() => this.resize()).observe(ruler);
  }

  // link returns a link that chooses an item.
  link(item, text) {
    return Object.assign(el("a", "", text), {
      href: "#",
      onclick: (event) => {
        event.preventDefault();
        this.choose(item);
        this.lanes.focus({ preventScroll: true });
        this.element.scrollIntoView({ block: "nearest" });
      },
    });
  }

  // resize takes the rest of the first screen, or most of a screen if the timeline starts further down.
  resize() {
    if (this.element.clientWidth === 0 || this.element.clientWidth === this.width) return;
    this.width = this.element.clientWidth;
    this.choose(this.current, false); // fills the controls, whose height counts
    const rowsIn = (height) => Math.floor((height - headerHeight - 8) / rowHeight);
    const left = rowsIn(innerHeight - this.lanes.getBoundingClientRect().top - scrollY);
    this.room = left >= fewestRows ? left : Math.max(rowsIn(innerHeight * 0.55), fewestRows);
    const stacked = this.inspector.offsetLeft === this.lanes.offsetLeft; // on a phone, where one scrolls anyway
    this.opening = left >= fewestOpening && !stacked ? left : this.room;
    this.lanes.style.maxHeight = `${this.room * rowHeight + headerHeight + 2}px`;
    if (!this.shown) this.showCause();
    this.layOut();
    this.choose(this.current);
  }

  // showCause shows all but the middle rounds of loops or, if that is too much, what fits of the cause.
  showCause() {
    this.shown = this.inLoop.map((looped) => 1 - looped);
    const { cause } = this.run;
    const fits = () => this.rowsOfShown().length <= this.opening;
    for (const item of cause) this.shown[item] = 1;
    if (fits()) return;
    this.shown.fill(0);
    for (const item of cause) {
      this.shown[item] = 1;
      if (!fits() && item !== cause[0]) {
        this.shown[item] = 0;
        break;
      }
    }
  }

  // rowsOfShown returns a row for each item that is shown, and for each gap of more than one.
  rowsOfShown() {
    const rows = [];
    for (let first = 0, end; first < this.items.length; first = end) {
      end = this.shown[first] ? first + 1 : this.shown.indexOf(1, first);
      if (end < 0) end = this.items.length;
      rows.push({ first, end });
    }
    return rows;
  }

  matches(index) {
    const item = this.items[index];
    const contents = (item.contents ?? []).map(({ state }) => state);
    const text = [index + 1, this.run.threads[item.thread], item.text, `${item.file}:${item.line}`, ...contents].join(" ").toLowerCase();
    return this.query.split(/\s+/).every((word) => text.includes(word));
  }

  // find lists only the items that have all the words of a query.
  find(query) {
    this.query = query.trim().toLowerCase();
    this.layOut();
    this.choose(this.query ? this.rows[0]?.first ?? this.current : this.current, !this.query);
  }

  toggleFolds() {
    if (this.shown.includes(0)) this.shown.fill(1);
    else this.showCause();
    this.search.value = "";
    this.find("");
  }

  // unfold shows a gap, but not yet the middle rounds of its loops unless it has nothing else.
  unfold({ first, end }) {
    const all = !this.inLoop.subarray(first, end).includes(0);
    for (let i = first; i < end; i++) this.shown[i] = all || !this.inLoop[i];
    this.layOut();
    this.drawRows();
  }

  layOut() {
    const { run, items } = this;
    this.rows = this.query ? [...items.keys()].filter((i) => this.matches(i)).map((first) => ({ first, end: first + 1 })) : this.rowsOfShown();
    this.body.style.height = `${this.rows.length * rowHeight}px`;
    this.folding.textContent = this.shown.includes(0) ? "Show all" : "Fold";
    this.folding.hidden = items.length <= this.opening && run.loops.length === 0;

    const longest = new Map(); // the text of each listed thread
    for (const { first, end } of this.rows) {
      const { thread, text } = items[first];
      if (end === first + 1 && text.length >= (longest.get(thread)?.length ?? 0)) longest.set(thread, text);
    }
    const threads = [...longest.keys()].sort((a, b) => a - b);
    const name = threads.reduce((most, thread) => Math.max(most, textWidth(run.threads[thread])), textWidth("thread")) + cellPadding + 2;
    this.gutter = Math.ceil(textWidth(String(run.steps.length).padStart(4))) + cellPadding + 2;
    const room = this.lanes.clientWidth - this.gutter;
    // A row has one step, which may run on over the lanes to its right.
    const lane = threads.reduce((most, thread, k) => Math.min(most, k > 0 ? (room - textWidth(longest.get(thread)) - cellPadding - 2) / k : most), room / threads.length);
    this.laneOf = threads.length > 0 && lane >= Math.max(name, 80) ? new Map(threads.map((thread, k) => [thread, k])) : undefined;
    this.lane = Math.floor(this.laneOf ? lane : Math.min(name, room * 0.4));
    this.lanes.style.setProperty("--lane", `${this.lane}px`);
    this.lanes.style.setProperty("--lanes", `${this.lane * threads.length}px`);
    this.lanes.style.setProperty("--gutter", `${this.gutter}px`);
    this.headings = new Map(threads.map((thread, k) => [thread, cell("", run.threads[thread], this.gutter + k * this.lane, this.lane)]));
    const heading = this.rows.length > 0 ? "thread" : "No step matches";
    this.names.replaceChildren(cell("number", "step", 0, this.gutter), ...(this.laneOf ? this.headings.values() : [cell("", heading, this.gutter, room)]));
  }

  // move goes through every item, or through those that a search has found.
  move(by) {
    const clamped = (index, count) => Math.min(Math.max(index, 0), count - 1);
    if (!this.query) this.choose(clamped(this.current + by, this.items.length));
    else if (this.rows.length > 0) this.choose(this.rows[clamped(this.rowOf(this.current) + by, this.rows.length)].first);
  }

  rowOf(item) {
    return this.rows.findIndex(({ first, end }) => first === item && end === item + 1);
  }

  choose(index, reveal = true) {
    const { run, lanes } = this;
    const item = this.items[index];
    this.current = this.slider.value = index;
    this.position.textContent = index < run.steps.length ? `Step ${index + 1} of ${run.steps.length}` : "At the end";
    this.inspector.replaceChildren(el("h3", "", `${run.threads[item.thread]}: ${item.text}`), ...sourceAround(item, 3), ...objectTable(run, this.items, index));
    if (!this.rows) return;
    if (reveal && this.rowOf(index) < 0) {
      this.query = this.search.value = "";
      this.shown[index] = 1;
      this.layOut();
    }
    const [top, context] = [this.rowOf(index) * rowHeight, 2 * rowHeight];
    lanes.scrollTop = Math.min(Math.max(lanes.scrollTop, top + rowHeight + context + headerHeight - lanes.clientHeight), top - context);
    this.headings.forEach((heading, thread) => heading.classList.toggle("active", thread === item.thread));
    this.drawRows();
  }

  drawRows() {
    const from = Math.max(Math.floor(this.lanes.scrollTop / rowHeight) - pageSteps, 0);
    this.body.replaceChildren(...this.rows.slice(from, from + this.room + 2 * pageSteps).map((row, offset) => {
      const node = row.end > row.first + 1 ? this.gapRow(row) : this.itemRow(row.first, this.rows[from + offset - 1]);
      node.style.top = `${(from + offset) * rowHeight}px`;
      return node;
    }));
  }

  gapRow(gap) {
    const loop = this.loops.get(gap.first);
    const steps = Math.max(Math.min(gap.end, this.run.steps.length) - gap.first, 0);
    const counted = (n, noun) => (n > 0 ? [`${n.toLocaleString("en")} ${noun}${n > 1 ? "s" : ""}`] : []);
    const text = loop?.end === gap.end ? loop.text : [...counted(steps, "step"), ...counted(gap.end - gap.first - steps, "blocked thread")].join(" and ");
    const row = el("div", "row gap", cell("number", "+", 0, this.gutter), cell("", text, this.gutter, this.lanes.clientWidth - this.gutter));
    return Object.assign(row, { role: "button", onclick: () => this.unfold(gap) });
  }

  itemRow(index, above) {
    const { run, gutter, lane, laneOf } = this;
    const item = this.items[index];
    const isStep = index < run.steps.length;
    const left = gutter + lane * (laneOf ? laneOf.get(item.thread) : 1);
    const row = el("div", laneOf ? "row laned" : "row", cell("number", isStep ? String(index + 1) : "—", 0, gutter),
      ...(laneOf ? [] : [cell("thread", wrapped(run.threads[item.thread], lane - cellPadding, 1)[0], gutter, lane)]), cell(`step ${item.mark ?? ""}`, item.text, left, this.lanes.clientWidth - left));
    row.classList.toggle("chosen", index === this.current);
    row.classList.toggle("later", isStep && index > this.current);
    row.classList.toggle("repeats", isStep && index >= run.steps.length - run.cycle);
    row.classList.toggle("same", above?.first === index - 1 && this.items[index - 1].thread === item.thread);
    return Object.assign(row, { onclick: () => this.choose(index) });
  }
}

addEventListener("keydown", (event) => {
  const moves = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1, PageUp: -pageSteps, PageDown: pageSteps, Home: -Infinity, End: Infinity };
  const timeline = Timeline.active;
  if (!timeline?.rows || event.altKey || event.ctrlKey || event.metaKey || event.target === timeline.search) return;
  // The keys that scroll the page keep doing so until a timeline is clicked or tabbed to.
  const moving = event.key in moves && (["ArrowLeft", "ArrowRight"].includes(event.key) || timeline.element.contains(document.activeElement));
  if (!moving && event.key !== "/") return;
  event.preventDefault();
  if (moving) timeline.move(moves[event.key]);
  else timeline.search.focus();
  timeline.element.scrollIntoView({ block: "nearest" });
});
