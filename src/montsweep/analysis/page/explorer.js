// Ties the filters, the scatter plot, the table and the chosen point together, and keeps the address in step.

const looks = new Map(data.styles.map(([kernel, colour, marker]) => [kernel, { colour, marker }]));
let points = [], onFront = new Set(), chosen = null;

const link = (words, onclick) => element("button", { className: "link", onclick }, words);
const knobColumns = data.knobs.map((name) => ({ ...columns.get(name), optional: true }));
const table = new Table(
  byId("points"),
  [columns.get("point"), columns.get("Note"), ...knobColumns, ...data.shown.map((name) => columns.get(name))],
  { decorate: (line, row) => line.classList.toggle("front", onFront.has(row)), onChoose: choose, onSort: writeAddress },
);

function buildLegend() {
  const key = (name, d, look) => {
    const sample = shape("svg", { viewBox: "-8 -8 16 16" }, shape("path", { d, ...look }));
    byId("legend").append(element("span", {}, sample, ` ${name}`));
  };
  for (const [kernel, { colour, marker }] of looks) key(kernel, markerPath(marker, 0, 0, 5.5), { fill: colour });
  key("Pareto front", "M-8 0H8", { stroke: INK, "stroke-width": 1.5 });
  key("misses its clock", markerPath("o", 0, 0, 5), { fill: "none", stroke: INK });
  key("does not fit", crossPath(0, 0, 5), { stroke: INK });
}

function update() {
  const group = data.groups[byId("group").value] ?? { rows: [], about: [] };
  const [x, y] = [byId("x").value, byId("y").value];
  const plottable = (row) => number(x, row) !== null && number(y, row) !== null;
  let rows = filtered(group.rows);
  onFront = frontOf(rows.filter(plottable), x, y);
  if (byId("front-only").checked) rows = rows.filter((row) => onFront.has(row));
  if (y) rows.sort(order(columns.get(y), sign(y)));
  points = rows.filter(plottable).map((row) => ({
    row, x: number(x, row), y: number(y, row), onFront: onFront.has(row), ...looks.get(text("kernel", row)),
    hollow: missesClock(row), crossed: isTooLarge(row),
  }));
  const unmeasured = sought() ? data.unmeasured.filter((row) => isNamed(row, sought())) : [];
  table.show([...unmeasured, ...rows]);
  byId("provenance").textContent = group.about.filter(Boolean).join(". ");
  byId("axes").textContent = [y, x].map((name) => columns.get(name)).filter((column) => column?.meaning)
    .map((column) => `${column.heading}: ${column.meaning}`).join(" ");
  describeSelection(group, rows, unmeasured);
  plot();
}

function describeSelection(group, rows, unmeasured) {
  const words = [`${rows.length} of ${group.rows.length} points; ${onFront.size} on the front, in bold.`];
  if (unmeasured.length) words.push(` Also found: ${unmeasured.length} with no figures.`);
  const best = rows.find((row) => !isTooLarge(row));
  if (best !== undefined) words.push(" The best that fits is ", link(text("point", best), () => choose(best)), ".");
  const others = data.groups.map((other, place) => [other, place, filtered(other.rows).length])
    .filter(([other, , count]) => other !== group && count).slice(0, 8);
  others.forEach(([other, place, count], at) => {
    const go = () => { enterGroup(place); update(); choose(null); };
    words.push(at ? "; " : " These do not compete with them: ", link(`${other.title} (${count})`, go));
  });
  byId("selection").replaceChildren(...words);
}

function plot() {
  drawScatter(byId("scatter"), points, ...["x", "y"].map((axis) => columns.get(byId(axis).value)));
  ringPoint(byId("scatter"), points.find((point) => point.row === chosen));
}

// Marks a point, or none, in the plot and the table, and says all about it.
function choose(row) {
  chosen = row;
  ringPoint(byId("scatter"), points.find((point) => point.row === row));
  table.mark(row);
  table.reveal(row);
  showDetail(row);
  byId("chosen").replaceChildren();
  if (row !== null) {
    const summary = facts(row, [byId("y").value, byId("x").value, "dsp", "Note"]).join(" · ");
    const why = link("Why?", () => goTo(byId("detail")));
    byId("chosen").append(element("strong", {}, text("point", row)), ` ${summary} `, why);
  }
  writeAddress();
}

function goTo(part) {
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
  part.scrollIntoView();
}

// Chooses a point from outside the plot. The filters give way if they hide it.
function visit(row) {
  if (isMeasured(row) && !table.rows.includes(row)) {
    const axes = { x: byId("x").value, y: byId("y").value };
    if (!filtered([row]).length || byId("front-only").checked) readFilters(new URLSearchParams(axes));
    byId("group").value = groupOf.get(row);
    update();
  }
  choose(row);
  goTo(byId("detail"));
}

// The point under the pointer, if any. One on the front wins over those that it covers.
function pointAt(event) {
  const frame = byId("scatter").getBoundingClientRect(), reach = event.pointerType === "mouse" ? 12 : 24;
  const [x, y] = [event.clientX - frame.left, event.clientY - frame.top];
  const distance = (point) => Math.hypot(point.px - x, point.py - y) - 2 * point.onFront;
  return points.filter((point) => distance(point) < reach).sort((a, b) => distance(a) - distance(b))[0];
}

function showTip(event) {
  const point = pointAt(event), tip = byId("tip");
  tip.hidden = !point;
  if (!point) return;
  const names = [...data.knobs, ...data.shown, byId("x").value, byId("y").value, "Note"];
  tip.textContent = [text("point", point.row), ...facts(point.row, names)].join("\n");
  const beside = (at, room, size) => Math.max(4, Math.min(at > room / 2 ? at - size - 14 : at + 14, room - size - 4));
  const { clientWidth, clientHeight } = document.documentElement;
  tip.style.left = `${beside(event.clientX, clientWidth, tip.offsetWidth)}px`;
  tip.style.top = `${beside(event.clientY, clientHeight, tip.offsetHeight)}px`;
}

function hideTip() {
  byId("tip").hidden = true;
}

function writeAddress() {
  const view = writeFilters();
  if (table.sorting) view.set("sort", table.sorting);
  if (chosen !== null) view.set("point", text("point", chosen));
  if (chosen !== null && runs.size > 1) view.set("run", text("run", chosen));
  try {
    history.replaceState(null, "", String(view) ? `#${view}` : location.pathname + location.search);
  } catch {
    // A viewer that shows the page in a sandbox gives it no address.
  }
}

function readAddress() {
  const view = new URLSearchParams(location.hash.slice(1));
  readFilters(view);
  table.sorting = view.get("sort") ?? "";
  const named = everyRow.filter((row) => text("point", row) === view.get("point"));
  const row = named.find((each) => text("run", each) === view.get("run")) ?? named[0] ?? null;
  if (isMeasured(row)) byId("group").value = groupOf.get(row);
  update();
  choose(row);
}

// An axis keeps the chosen point, and a filter lets go of it. A search for a whole id chooses that point.
function onInput({ target }) {
  if (target.id === "group") enterGroup(target.value);
  else if (target.id !== "x" && target.id !== "y") followFilters();
  update();
  const named = target.id === "search" ? table.rows.find((row) => text("point", row).toLowerCase() === sought()) : null;
  choose(target.id === "x" || target.id === "y" ? chosen : (named ?? null));
}

buildFilters();
buildLegend();
Object.assign(byId("filters"), {
  oninput: onInput,
  onsubmit: () => false,
  onreset: (event) => {
    event.preventDefault();
    readFilters(new URLSearchParams());
    table.sorting = "";
    update();
    choose(null);
  },
});
Object.assign(byId("scatter"), {
  onpointermove: (event) => event.pointerType === "mouse" && showTip(event),
  onpointerleave: (event) => event.pointerType === "mouse" && hideTip(),
  onpointerup: (event) => { showTip(event); choose(pointAt(event)?.row ?? null); },
});
addEventListener("pointerdown", hideTip);
addEventListener("scroll", hideTip);
addEventListener("resize", plot);
addEventListener("hashchange", readAddress);
// The address holds the view, so a link within the page only scrolls.
for (const anchor of document.querySelectorAll("nav a"))
  anchor.onclick = () => { goTo(byId(anchor.hash.slice(1))); return false; };

const opened = location.hash.slice(1);
readAddress();
if (opened) addEventListener("load", () => byId(opened.includes("=") ? "explore" : opened)?.scrollIntoView());
