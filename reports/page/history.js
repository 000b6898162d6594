// Runs once porcupine has drawn its data. It knows clients only by their rows, and times
// only by their ranks.

data.Partitions[0].History.forEach((call, i) => {
  [call.OriginalStart, call.OriginalEnd] = page.times[i];
});

const drawing = document.querySelector("#canvas > svg");
const labels = drawing.querySelectorAll(":scope > g:first-child > text");
page.rows.forEach((name, i) => { labels[i].textContent = name; });

// The names move to a drawing of their own, which stays in view while the calls scroll.
function strip(left, right, height, parts) {
  const part = drawing.cloneNode();
  part.setAttribute("viewBox", `${left} 0 ${right - left} ${height}`);
  part.setAttribute("width", right - left);
  part.setAttribute("height", height);
  part.append(...parts);
  return part;
}

const canvas = document.getElementById("canvas");
const [drawnWidth, drawnHeight] = ["width", "height"].map((side) => Number(drawing.getAttribute(side)));
const boxes = [...labels].map((label) => label.getBBox());
const namesEnd = Math.max(...boxes.map(({ x, width }) => x + width)) + 4;
const names = strip(Math.min(...boxes.map(({ x }) => x)) - 8, namesEnd, drawnHeight, labels);
drawing.setAttribute("viewBox", `${namesEnd} 0 ${drawnWidth - namesEnd} ${drawnHeight}`);
drawing.setAttribute("width", drawnWidth - namesEnd);
const calls = Object.assign(document.createElement("div"), { id: "calls" });
const nameColumn = Object.assign(document.createElement("div"), { id: "clients" });
calls.append(drawing);
nameColumn.append(names);
canvas.prepend(nameColumn, calls);
nameColumn.scrollLeft = nameColumn.scrollWidth; // names end at the calls, and differ at their ends

// The page opens on the call that fits no order.
const fault = drawing.querySelector(".client-annotation-rect")?.getBoundingClientRect();
const view = calls.getBoundingClientRect();
if (fault?.right > view.right) calls.scrollLeft = fault.left - view.left - Math.max((view.width - fault.width) / 2, 4);

// The legend is cut into parts that can wrap. It explains the marks of an order, and only a failure has invalid ones.
const legend = document.querySelector("#legend svg");
const [validMark, invalidMark] = legend.querySelectorAll("rect");
const explained = (mark, text) => [mark, Object.assign(mark.nextElementSibling, { textContent: text })];
const failed = drawing.querySelector(".linearization-invalid");
invalidMark.classList.add("invalid");
legend.replaceWith(
  strip(0, 215, 20, [...legend.children].slice(0, 5)),
  ...(page.ordered ? [strip(300, 400, 20, explained(validMark, "Takes effect"))] : []),
  ...(page.ordered && failed ? [strip(400, 470, 20, explained(invalidMark, "Cannot"))] : []),
  ...(failed ? [strip(520, 660, 20, [legend.querySelector("#jump-link")])] : []));
