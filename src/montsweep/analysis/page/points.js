// The report's points. A point is a row number, which holds in every column.

const data = JSON.parse(byId("data").textContent);
const columns = new Map(data.columns.map((column) => [column.name, column]));
const everyRow = [...columns.get("point").texts.keys()];
const text = (name, row) => columns.get(name).texts[row];
const number = (name, row) => columns.get(name)?.numbers?.[row] ?? null;
const groupOf = new Map(data.groups.flatMap((group, place) => group.rows.map((row) => [row, place])));
const isMeasured = (row) => groupOf.has(row);
const missesClock = (row) => text("Note", row).includes("misses its clock");
const isTooLarge = (row) => text("Note", row).includes("does not fit");

// What turns a figure into a cost, of which less is better.
const sign = (name) => (data.moreIsBetter.includes(name) ? -1 : 1);

// The rows that no other beats in both figures. Equal points are all kept.
function frontOf(rows, x, y) {
  const [costX, costY] = [x, y].map((name) => (row) => number(name, row) * sign(name));
  const front = [];
  for (const row of [...rows].sort((a, b) => costX(a) - costX(b) || costY(a) - costY(b))) {
    const last = front.at(-1);
    const ties = () => costY(row) === costY(last) && costX(row) === costX(last);
    if (last === undefined || costY(row) < costY(last) || ties()) front.push(row);
  }
  return new Set(front);
}

// An id is found by any piece of it, or by its parts in any order.
function isNamed(row, sought) {
  const id = text("point", row).toLowerCase(), parts = id.split("-");
  return id.includes(sought) || sought.split(/[-\s]+/).every((part) => parts.includes(part));
}

// The points that differ in one knob, or in their kernel or run alone. Of a long range, the nearest few on each side.
function neighboursOf(row, eachSide = 4) {
  const names = [...data.knobs, "kernel", "run"], found = new Map(names.map((name) => [name, [row]]));
  for (const other of everyRow) {
    const differing = names.filter((name) => text(name, other) !== text(name, row));
    if (differing.length === 1) found.get(differing[0]).push(other);
  }
  return [...found].flatMap(([name, rows]) => {
    const place = rows.sort(order(columns.get(name))).indexOf(row);
    const near = rows.slice(Math.max(0, place - eachSide), place + eachSide + 1);
    return near.filter((other) => other !== row).map((other) => ({ name, row: other }));
  });
}
