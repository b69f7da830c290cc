// An excerpt of a tensor. Columns are its last axis, and rows all the others.
const MARKS = { s: "selected", t: "should have been read", r: "read instead", w: "wrong" };

function rowLabel(shape, row) {
  const index = [":"];
  for (const length of shape.slice(0, -1).reverse()) {
    index.unshift(row % length);
    row = Math.floor(row / length);
  }
  return dims(index);
}

function tensorView(title, excerpt) {
  if (!excerpt) return null;
  const { shape, cells = [], row, column, columns, marks = "" } = excerpt, rows = [];
  const cell = (text, mark) => h("td", { class: MARKS[mark] && mark, title: MARKS[mark] }, text);
  for (let start = 0; start < cells.length; start += columns) {
    rows.push(h("tr", null,
      h("th", { scope: "row" }, shape.length > 1 && rowLabel(shape, row + start / columns)),
      cells.slice(start, start + columns).map((text, i) => cell(text, marks[start + i]))));
  }
  const head = shape.length > 0 &&
    h("tr", null, h("td"), Array.from({ length: columns }, (_, i) => h("th", { scope: "col" }, column + i)));
  const part = cells.length < shape.reduce((a, b) => a * b, 1) ? ", excerpt" : "";
  const legend = Object.keys(MARKS).filter((mark) => marks.includes(mark));
  return h("figure", null,
    h("figcaption", null, title, h("small", null, ` ${dims(shape)}${part}`)),
    cells.length ? h("div", { class: "scroll" }, h("table", { class: "matrix" }, head, rows)) : muted("no elements"),
    legend.length > 0 && h("p", { class: "key" }, legend.map((mark) => h("span", { class: mark }, MARKS[mark]))));
}
