// The picture of a case's model, from left to right. Its boxes come from results/sketch.py.
const LINE = 14, LETTER = 6.7, GAP = 44, SPACE = 10;

function modelView(c) {
  const own = runs.map((run) => detailOf(run, c).model).find((boxes) => boxes?.length);
  if (!own && !c.sharedModel) return null;
  const exact = own || c.sharedModel.of === c.id;
  return h("figure", null,
    h("figcaption", null, "The model",
      !exact && h("small", null, " as in ", caseLink(c.sharedModel.of), ". This case has the same context; its operator, indices and number of pieces may differ.")),
    h("div", { class: "scroll" }, picture(own ?? c.sharedModel.boxes, exact)));
}

// Gives each box a column, right of all that it reads. A line that skips a column gets an empty box there.
function arrange(given, withShapes) {
  const boxes = [];
  for (const { name, reads = [], shapes = [], subject } of given) {
    const sizes = withShapes ? [...new Set(shapes.map(dims))] : [];
    const lines = [name, ...(sizes.length > 3 ? [...sizes.slice(0, 2), "…"] : sizes), ...(subject ? ["under test"] : [])];
    const from = reads.map(([place, port]) => ({ box: boxes[place], port }));
    boxes.push({ lines, subject, from, ports: shapes.length, column: Math.max(-1, ...from.map(({ box }) => box.column)) + 1 });
  }
  for (const source of boxes.filter(({ from }) => !from.length)) {
    const readers = boxes.filter(({ from }) => from.some(({ box }) => box === source));
    if (readers.length) source.column = Math.min(...readers.map(({ column }) => column)) - 1;
  }
  // The loop also visits the boxes that it adds, so a long line is cut up step by step.
  for (const reader of boxes) {
    reader.from = reader.from.map((end) => {
      if (end.box.column === reader.column - 1) return end;
      boxes.push({ lines: [], from: [end], ports: 1, column: reader.column - 1 });
      return { box: boxes.at(-1), port: 0 };
    });
  }
  return boxes;
}

// Orders each column by the operands of the next, so that few lines cross, and gives each box its place.
function place(boxes) {
  const columns = [];
  for (let i = Math.max(...boxes.map(({ column }) => column)); i >= 0; i--) {
    const read = (columns[0] ?? []).flatMap(({ from }) => from.map(({ box }) => box));
    const own = boxes.filter(({ column }) => column === i), last = own.filter((box) => !read.includes(box));
    // A box that ends here stays below the others, unless it reads an earlier result of theirs.
    const first = last.filter(({ from: [end] }) => end && read.some(({ from }) => from.some((e) => e.box === end.box && e.port > end.port)));
    columns.unshift([...new Set([...first, ...read, ...last])]);
  }
  for (const box of boxes) box.height = Math.max(box.lines.length * LINE + 8, box.ports * 8, box.from.length * 8);
  const heightOf = (column) => sum(column.map(({ height }) => height + SPACE));
  const height = Math.max(...columns.map(heightOf));
  let x = 2;
  for (const column of columns) {
    const width = Math.max(...column.flatMap(({ lines }) => lines.map((line) => line.length)), 0) * LETTER + 16;
    let y = (height - heightOf(column) + SPACE) / 2;
    for (const box of column) {
      Object.assign(box, { x, y, width });
      y += box.height + SPACE;
    }
    x += width + GAP;
  }
  return { width: x - GAP + 12, height };
}

function picture(given, withShapes) {
  const boxes = arrange(given, withShapes), { width, height } = place(boxes);
  const level = (box, i, count) => box.y + (box.height * (i + 0.5)) / count;
  const wire = (reader, { box, port }, operand) => {
    const [x, y, end] = [box.x + box.width + 7, level(box, port, box.ports), level(reader, operand, reader.from.length)];
    const tip = reader.lines.length ? "m-5 -3l5 3l-5 3" : `h${reader.width}`;
    return h("path", { d: `M${x} ${y}C${x + GAP / 2} ${y} ${reader.x - GAP / 2} ${end} ${reader.x} ${end}${tip}` });
  };
  // Each result has a stub, so one that nobody reads shows too.
  const stubs = (box) => Array.from({ length: box.ports }, (_, port) =>
    h("path", { d: `M${box.x + box.width} ${level(box, port, box.ports)}h7` }));
  const frame = (box) => box.lines.length > 0 &&
    h("g", { class: box.subject ? "subject" : /^[a-z]/.test(box.lines[0]) ? "tensor" : null },
      h("rect", { x: box.x, y: box.y, width: box.width, height: box.height, rx: 5 }),
      box.lines.map((line, i) => h("text", {
        class: i ? null : "name", x: box.x + box.width / 2, y: box.y + box.height / 2 + (i - (box.lines.length - 1) / 2) * LINE + 4,
      }, line)));
  const told = given.filter(({ reads }) => reads).map(({ name, reads, subject }) =>
    `${name}${subject ? ", under test," : ""} reads ${reads.map(([from]) => given[from].name).join(" and ")}`);
  return h("svg", { width, height, role: "img", "aria-label": told.join("; ") },
    boxes.map((box) => [box.from.map((end, operand) => wire(box, end, operand)), stubs(box)]), boxes.map(frame));
}
