// Sortable tables. Data reaches the page only as text nodes and attributes, never as markup.

const ROWS_AT_A_TIME = 200;
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Orders row numbers by a column. Empty cells come last either way.
function order(column, sign = 1) {
  const keys = column.numbers ?? column.texts;
  const compare = column.numbers ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
  const empty = (row) => column.texts[row] === "";
  return (a, b) => empty(a) - empty(b) || sign * compare(keys[a], keys[b]);
}

const definition = ({ heading, meaning }) => element("p", {}, element("strong", {}, `${heading}. `), meaning);

// A column that is `optional` gives way where its table would not fit.
function fit(frame) {
  frame.classList.remove("narrow");
  frame.classList.toggle("narrow", frame.scrollWidth > frame.clientWidth);
}
addEventListener("resize", () => document.querySelectorAll(".scroll").forEach(fit));

// `decorate(line, row)` may add to each line. With `onChoose(row)`, a click or the keyboard chooses one.
class Table {
  rows = [];
  lines = new Map();
  limit = ROWS_AT_A_TIME;
  sorting = "";  // a column's name, after a minus if the greatest comes first

  constructor(parent, columns, { decorate = () => {}, onChoose = null, onSort = () => {} } = {}) {
    Object.assign(this, { columns, decorate, onChoose, body: element("tbody") });
    this.headings = columns.map((column) => {
      const onclick = () => {
        this.sorting = this.sorting === column.name ? `-${column.name}` : column.name;
        this.draw();
        onSort();
      };
      const button = element("button", { onclick, title: column.meaning ?? "" }, column.heading);
      return element("th", { className: Table.look(column), scope: "col" }, button);
    });
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...this.headings)), this.body);
    this.frame = element("div", { className: "scroll" }, table);
    this.more = element("button", { className: "more", onclick: () => { this.limit *= 10; this.draw(); } });
    const terms = columns.filter((column) => column.meaning).map(definition);
    const summary = element("summary", {}, "What the columns mean");
    const glossary = element("details", { className: "terms", hidden: !terms.length }, summary, ...terms);
    parent.replaceChildren(this.frame, this.more, glossary);
  }

  static look(column) {
    return [column.numbers && "number", column.optional && "optional"].filter(Boolean).join(" ");
  }

  show(rows) {
    this.rows = rows;
    this.draw();
  }

  sorted() {
    const sign = this.sorting.startsWith("-") ? -1 : 1;
    const by = this.columns.find((column) => column.name === this.sorting.slice(sign < 0));
    this.headings.forEach((heading, place) => {
      heading.ariaSort = this.columns[place] !== by ? null : sign > 0 ? "ascending" : "descending";
    });
    return by ? [...this.rows].sort(order(by, sign)) : this.rows;
  }

  draw() {
    this.lines = new Map(this.sorted().slice(0, this.limit).map((row) => [row, this.line(row)]));
    this.body.replaceChildren();
    for (const line of this.lines.values()) this.body.append(line);
    this.more.hidden = this.rows.length <= this.limit;
    this.more.textContent = `Show more (${this.limit} of ${this.rows.length} shown)`;
    fit(this.frame);
    this.mark(this.marked);
  }

  line(row) {
    const cell = (column) => {
      const text = column.texts[row];
      return element("td", { className: Table.look(column) }, column.numbers ? text : element("span", {}, text));
    };
    const line = element("tr", {}, ...this.columns.map(cell));
    this.decorate(line, row);
    if (!this.onChoose) return line;
    const steps = { ArrowUp: () => line.previousSibling?.focus(), ArrowDown: () => line.nextSibling?.focus() };
    steps.Enter = steps[" "] = line.onclick = () => this.onChoose(row);
    line.onkeydown = (event) => {
      if (!steps[event.key]) return;
      event.preventDefault();
      steps[event.key]();
    };
    return line;
  }

  // Tab stops at one line, the marked or the first, and the arrow keys lead on from it.
  mark(marked) {
    this.marked = marked;
    const stop = this.lines.get(marked) ?? this.body.firstChild;
    for (const [row, line] of this.onChoose ? this.lines : [])
      Object.assign(line, { ariaCurrent: row === marked ? "true" : null, tabIndex: line === stop ? 0 : -1 });
  }

  // Scrolls the table, and not the page, to a row.
  reveal(row) {
    if (this.rows.includes(row) && !this.lines.has(row)) {
      this.limit = this.sorted().indexOf(row) + ROWS_AT_A_TIME;
      this.draw();
    }
    const line = this.lines.get(row)?.getBoundingClientRect(), frame = this.frame.getBoundingClientRect();
    if (line && (line.top < frame.top + this.headings[0].offsetHeight - 1 || line.bottom > frame.bottom + 1))
      this.frame.scrollTop += line.top - frame.top - frame.height / 2;
  }
}

for (const parent of document.querySelectorAll(".table")) {
  const columns = JSON.parse(parent.firstElementChild.textContent), points = parent.dataset.rows?.split(",");
  const onChoose = points && ((row) => visit(Number(points[row])));
  new Table(parent, columns, { onChoose }).show([...columns[0].texts.keys()]);
}
