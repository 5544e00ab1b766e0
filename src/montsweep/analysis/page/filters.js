// The form that chooses the axes and narrows the points down, and its place in the page's address.

const FIELDS = ["search", "group", "x", "y", "max-lut", "max-dsp", "limited", "bound", "limit"];
const SWITCHES = ["sound", "front-only"];
const boxes = [];

function buildFilters() {
  data.groups.forEach((group, place) => byId("group").add(new Option(group.title, place)));
  byId("group-choice").hidden = data.groups.length < 2;
  for (const [menu, start] of [["x", "lut"], ["y", "latency_us"], ["limited", "area"]])
    for (const name of data.figures)
      byId(menu).add(new Option(columns.get(name).label, name, name === start, name === start));
  for (const name of data.filters) {
    const rows = everyRow.filter(isMeasured).sort(order(columns.get(name)));
    const labels = [...new Set(rows.map((row) => text(name, row)))].map((value) => {
      boxes.push(element("input", { type: "checkbox", value, defaultChecked: true }));
      boxes.at(-1).dataset.column = name;
      return element("label", {}, boxes.at(-1), value || "none");
    });
    byId("choices").append(element("fieldset", {}, element("legend", {}, name), ...labels));
  }
}

const sought = () => byId("search").value.trim().toLowerCase();
const isAbout = (box, row) => text(box.dataset.column, row) === box.value;

// As in `montsweep best`, a point that lacks a limited figure does not keep to the limit.
function filtered(rows) {
  const refused = boxes.filter((box) => !box.checked), name = sought(), sound = byId("sound").checked;
  const limits = [
    ["lut", byId("max-lut").valueAsNumber, 1],
    ["dsp", byId("max-dsp").valueAsNumber, 1],
    [byId("limited").value, byId("limit").valueAsNumber, byId("bound").value === "max" ? 1 : -1],
  ].filter(([, limit]) => !Number.isNaN(limit));
  return rows.filter((row) =>
    !refused.some((box) => isAbout(box, row)) &&
    limits.every(([figure, limit, side]) => side * ((number(figure, row) ?? NaN) - limit) <= 0) &&
    isNamed(row, name) &&
    !(sound && (missesClock(row) || isTooLarge(row))));
}

// Moves on to another set of points, if only that has any that pass.
function followFilters() {
  const passing = data.groups.map((group) => filtered(group.rows).length), most = Math.max(...passing);
  if (!passing[byId("group").value] && most > 0) byId("group").value = passing.indexOf(most);
}

// Goes to a set of points, and ticks its values of any knob for which none of them is ticked.
function enterGroup(place) {
  byId("group").value = place;
  for (const name of data.filters) {
    const its = boxes.filter((box) => box.dataset.column === name)
      .filter((box) => data.groups[place].rows.some((row) => isAbout(box, row)));
    if (!its.some((box) => box.checked)) its.forEach((box) => { box.checked = true; });
  }
}

function startOf(field) {
  const options = [...(field.options ?? [])];
  return (options.find((option) => option.defaultSelected) ?? options[0])?.value ?? "";
}

// Whatever is off its default. A set of points goes by its title, which a later run keeps.
function writeFilters() {
  const view = new URLSearchParams();
  for (const id of FIELDS) if (byId(id).value !== startOf(byId(id))) view.set(id, byId(id).value);
  if (view.has("group")) view.set("group", data.groups[view.get("group")].title);
  for (const id of SWITCHES) if (byId(id).checked) view.set(id, "1");
  for (const box of boxes) if (!box.checked) view.append(`not.${box.dataset.column}`, box.value);
  return view;
}

function readFilters(view) {
  for (const [id, field] of FIELDS.map((id) => [id, byId(id)])) {
    const given = view.get(id) ?? "";
    field.value = id === "group" ? data.groups.findIndex((group) => group.title === given) : given;
    field.value ||= startOf(field);  // A menu has no value if it lacks the one given.
  }
  for (const id of SWITCHES) byId(id).checked = view.has(id);
  for (const box of boxes) box.checked = !view.getAll(`not.${box.dataset.column}`).includes(box.value);
}
