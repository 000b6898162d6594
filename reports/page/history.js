// Runs once porcupine has drawn its data. It knows clients only by their rows, and times
// only by their ranks.

data.Partitions[0].History.forEach((call, i) => {
  [call.OriginalStart, call.OriginalEnd] = page.times[i];
});

const drawing = document.querySelector("#canvas > svg");
const labels = drawing.querySelectorAll(":scope > g:first-child > text");
page.rows.forEach((name, i) => { labels[i].textContent = name; });

const overhang = Math.max(0, ...[...labels].map((label) => 12 - label.getBBox().x));
const [drawnWidth, drawnHeight] = ["width", "height"].map((side) => Number(drawing.getAttribute(side)));
drawing.setAttribute("viewBox", `${-overhang} 0 ${drawnWidth + overhang} ${drawnHeight}`);
drawing.setAttribute("width", drawnWidth + overhang);

// The legend explains the marks of an order, and only a failure has invalid ones.
const [validMark, invalidMark] = document.querySelectorAll("#legend rect");
validMark.nextElementSibling.textContent = "Takes effect";
invalidMark.nextElementSibling.textContent = "Cannot";
for (const mark of [validMark, invalidMark]) {
  if (!page.ordered || (mark === invalidMark && !drawing.querySelector(".linearization-invalid"))) {
    mark.nextElementSibling.remove();
    mark.remove();
  }
}
