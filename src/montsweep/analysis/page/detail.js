// All that the page knows of one point: why it has its figures, its neighbours, and the commands for it.

const COMPARED = ["latency_us", "cycles", "lut", "dsp", "bram"];
const runs = new Map(data.runs.map(([run, option, kernels]) => [run, { option, kernels }]));

// Each of these columns that the point has a value in, as "LUTs: 281".
function facts(row, names) {
  const known = [...new Set(names)].filter((name) => columns.has(name) && text(name, row));
  return known.map((name) => `${columns.get(name).heading}: ${text(name, row)}`);
}

function showDetail(row) {
  byId("detail").hidden = row === null;
  byId("commands").textContent = row === null ? "" : commands(row);
  if (row === null) return;
  const status = element("span", { className: `status ${text("status", row)}` }, text("status", row));
  byId("name").replaceChildren(text("point", row), runs.size > 1 ? ` in ${text("run", row)} ` : " ", status);
  const names = ["kernel", ...data.knobs, ...data.shown, ...data.derived];
  byId("facts").replaceChildren(...facts(row, names).map((fact) => element("span", {}, fact)));
  byId("account").replaceChildren(...data.accounts[row].map(([topic, at]) => part(data.topics[topic], data.texts[at])));
  showNeighbours(row);
  byId("about-commands").textContent = runs.get(text("run", row)).kernels.includes(text("kernel", row))
    ? "Run them in this page's folder."
    : "They will not work on these results, which have no sweep.json that says where this kernel is.";
}

function part({ title, meaning, verbatim, folded }, said) {
  const note = element("p", { className: "note", hidden: !meaning }, meaning);
  // A line with columns is not wrapped, so that they stay in line.
  const line = (words) => element("span", { className: /\S {2}/.test(words) ? "columns" : "" }, `${words}\n`);
  const body = element(verbatim ? "pre" : "p", { className: "said" }, ...said.split("\n").map(line));
  return element(folded ? "details" : "div", {}, element(folded ? "summary" : "h4", {}, title), note, body);
}

function commands(row) {
  const id = text("point", row), quoted = /^[\w.-]+$/.test(id) ? id : `'${id.replaceAll("'", "'\\''")}'`;
  const verbs = isMeasured(row) ? ["explain", "overlay"] : ["explain"];
  return verbs.map((verb) => `montsweep ${verb} ${quoted}${runs.get(text("run", row)).option}`).join("\n");
}

function difference(name, from, to) {
  const [before, after] = [number(name, from), number(name, to)];
  if (before === null || after === null) return text(name, to);
  if (before === after) return `${text(name, to)} (same)`;
  const step = (size) => size.toLocaleString("en", { signDisplay: "always", maximumSignificantDigits: 3 });
  return `${text(name, to)} (${before ? `${step(100 * (after / before - 1))} %` : step(after)})`.replace("-", "−");
}

function showNeighbours(row) {
  const near = neighboursOf(row), value = (name, at) => text(name, at) || "none";
  byId("about-neighbours").textContent = near.length
    ? "The points one knob away, with what each would gain (green) or cost (red)."
    : "These results have no point that is only one knob away.";
  const words = (heading, of) => ({ name: heading, heading, texts: near.map(of) });
  const isRival = (other) => data.job.every((name) => !columns.has(name) || text(name, other) === text(name, row));
  const note = ({ row: to }) => [text("Note", to), isRival(to) ? "" : "a different job"].filter(Boolean).join(", ");
  const change = ({ name, row: to }) => `${name}: ${value(name, row)} → ${value(name, to)}`;
  const figures = [...new Set([byId("y").value, byId("x").value, ...COMPARED])].filter((name) =>
    [row, ...near.map((each) => each.row)].some((at) => number(name, at)));
  const shown = [
    words("Point", (each) => text("point", each.row)),
    { ...words("Change", change), optional: true },
    ...figures.map((name) => ({
      ...columns.get(name),
      texts: near.map((each) => difference(name, row, each.row)),
      numbers: near.map((each) => number(name, each.row)),
    })),
    words("Note", note),
  ];
  const decorate = (line, place) => figures.forEach((name, column) => {
    const loss = sign(name) * ((number(name, near[place].row) ?? NaN) - (number(name, row) ?? NaN));
    if (loss) line.cells[2 + column].classList.add(loss < 0 ? "gain" : "cost");
  });
  byId("neighbours").hidden = !near.length;
  const onChoose = (place) => visit(near[place].row);
  new Table(byId("neighbours"), shown, { decorate, onChoose }).show([...near.keys()]);
}
