// Draws the scatter plot, with the markers and the choice of scales of the static figures.

const INK = "#1f2933";
// matplotlib's markers as polygons: the corners, the first one's angle, and the width over the height.
const MARKERS = {
  o: [16, 0], s: [4, 45], D: [4, 0], "^": [3, -90], v: [3, 90], "<": [3, 180], ">": [3, 0],
  p: [5, -90], h: [6, -90], d: [4, 0, 0.6], "*": [5, -90],
};

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function markerPath(marker, x, y, radius) {
  const [corners, start, width = 1] = MARKERS[marker];
  const reach = radius * (corners <= 4 || marker === "*" ? 1.25 : 1);
  const turn = ((marker === "*" ? 2 : 1) * 360) / corners;
  const points = Array.from({ length: corners }, (_, corner) => {
    const angle = ((start + corner * turn) * Math.PI) / 180;
    return `${(x + width * reach * Math.cos(angle)).toFixed(1)} ${(y + reach * Math.sin(angle)).toFixed(1)}`;
  });
  return `M${points.join("L")}Z`;
}

const crossPath = (x, y, r) => `M${x - r} ${y - r}L${x + r} ${y + r}M${x - r} ${y + r}L${x + r} ${y - r}`;

// Maps values onto pixels, logarithmically where they span a factor of 4 or more, with ticks at least `gap` apart.
function scale(values, first, last, gap) {
  const least = values.reduce((a, b) => Math.min(a, b)), most = values.reduce((a, b) => Math.max(a, b));
  const log = least > 0 && most / least >= 4;
  const warp = log ? Math.log10 : Number;
  const margin = (warp(most) - warp(least)) * 0.05 || Math.abs(most) * 0.1 || 1;
  const low = warp(least) - margin, high = warp(most) + margin;
  const closest = ((high - low) * gap) / Math.abs(last - first), ticks = [];
  if (log) {
    const digits = closest < Math.log10(2) ? [1, 2, 5] : closest < Math.log10(3) ? [1, 3] : [1];
    for (let power = Math.floor(low); power <= high; power += Math.ceil(closest))
      for (const digit of digits) ticks.push(digit * 10 ** power);
  } else {
    const unit = 10 ** Math.floor(Math.log10(closest));
    const round = unit * [1, 2, 5, 10].find((digit) => unit * digit >= closest);
    const step = values.every(Number.isInteger) ? Math.max(1, round) : round;
    for (let count = Math.ceil(low / step); count * step <= high; count++) ticks.push(count * step + 0);
  }
  return {
    place: (value) => first + ((warp(value) - low) / (high - low)) * (last - first),
    ticks: ticks.filter((tick) => warp(tick) >= low && warp(tick) <= high && (tick >= 0 || least < 0)),
  };
}

// `points` have x, y, colour, marker, hollow, crossed and onFront. Gives each its place in pixels, as px and py.
function drawScatter(svg, points, xColumn, yColumn) {
  const { width, height } = svg.getBoundingClientRect(), top = 12, bottom = height - 50, right = width - 24;
  const title = { "text-anchor": "middle", class: "title" };
  svg.replaceChildren();
  if (!points.length)
    return svg.append(shape("text", { ...title, x: width / 2, y: height / 2 }, "No point passes these filters."));

  const words = (tick) => tick.toLocaleString("en", { maximumSignificantDigits: 8 });
  const up = scale(points.map((point) => point.y), bottom, top, 30);
  const left = 30 + 8.5 * Math.max(2, ...up.ticks.map((tick) => words(tick).length));
  const across = scale(points.map((point) => point.x), left, right, 75);
  const line = (d, stroke, thickness = 1) =>
    svg.append(shape("path", { d, stroke, fill: "none", "stroke-width": thickness }));
  for (const tick of across.ticks) {
    line(`M${across.place(tick)} ${top}V${bottom}`, "#e4e7eb");
    svg.append(shape("text", { x: across.place(tick), y: bottom + 18, "text-anchor": "middle" }, words(tick)));
  }
  for (const tick of up.ticks) {
    line(`M${left} ${up.place(tick)}H${right}`, "#e4e7eb");
    svg.append(shape("text", { x: left - 6, y: up.place(tick) + 4, "text-anchor": "end" }, words(tick)));
  }
  line(`M${left} ${top}V${bottom}H${right}`, "#616e7c");
  svg.append(shape("text", { ...title, x: (left + right) / 2, y: bottom + 42 }, xColumn.label));
  svg.append(shape("text", { ...title, x: -(top + bottom) / 2, y: 13, transform: "rotate(-90)" }, yColumn.label));

  for (const point of points) Object.assign(point, { px: across.place(point.x), py: up.place(point.y) });
  const front = points.filter((point) => point.onFront).sort((a, b) => sign(xColumn.name) * (a.x - b.x));
  const mark = ({ px, py, colour, marker, hollow, crossed, onFront }) => {
    const radius = onFront ? 7 : points.length > 300 ? 3.5 : 5;
    const look = { fill: hollow ? "white" : colour, stroke: hollow ? colour : "white", opacity: onFront ? 1 : 0.6 };
    const d = markerPath(marker, px, py, radius);
    const kind = onFront ? "mark front" : "mark";
    svg.append(shape("path", { d, ...look, "stroke-width": hollow ? 1.4 : 0.5, class: kind }));
    if (crossed) line(crossPath(px, py, radius), INK);
  };
  points.filter((point) => !point.onFront).forEach(mark);
  line(front.map(({ px, py }, place) => (place ? `H${px}V${py}` : `M${px} ${py}`)).join(""), INK, 1.5);
  front.forEach(mark);
}

// Rings one point that has been drawn, or none.
function ringPoint(svg, point) {
  svg.querySelector(".chosen")?.remove();
  const look = { r: 13, fill: "none", stroke: INK, "stroke-width": 2.5, class: "chosen" };
  if (point) svg.append(shape("circle", { cx: point.px, cy: point.py, ...look }));
}
