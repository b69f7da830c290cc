// A grid for each operator, by dtype and rank.
function drawSupport(run) {
  const valid = cases.filter((c) => c.klass === "valid" && run.results[c.n]);
  const cells = Map.groupBy(valid, (c) => `${c.op} ${c.dtype} ${c.rank}`), used = new Set();
  const cell = (op, dtype, rank) => {
    const members = cells.get(`${op} ${dtype} ${rank}`);
    if (!members) return h("td");
    const { counts, worst, passes, total } = score(run, members), { sign, tone } = OUTCOMES[worst];
    const label = `${op} ${dtype} rank ${rank}: ${number(passes)} of ${number(total)} pass (${tallied(counts)})`;
    used.add(worst);
    return h("td", null, listLink({ class: tone, title: label, "aria-label": label, tabindex: -1 },
      { class: "valid", op, dtype, rank }, `${sign} ${passes}/${total}`));
  };
  const ranks = distinct("rank", valid);
  const grid = ({ op, dtypes }) => h("div", { class: "scroll" }, h("table", { keydown: moveInGrid },
    h("caption", null, op.toUpperCase()),
    h("thead", null, h("tr", null, h("th", null, "rank"), ranks.map((rank) => h("th", { scope: "col" }, rank)))),
    h("tbody", null, dtypes.map((dtype) =>
      h("tr", null, h("th", { scope: "row" }, dtype), ranks.map((rank) => cell(op, dtype, rank)))))));
  const grids = distinct("op", valid)
    .map((op) => ({ op, dtypes: distinct("dtype", valid.filter((c) => c.op === op)) }))
    .sort((a, b) => b.dtypes.length - a.dtypes.length)
    .map(grid);
  for (const each of grids) each.querySelector("a").tabIndex = 0;
  fill($(".grids"), grids);
  fill($(".legend"), Object.keys(OUTCOMES).filter((outcome) => used.has(outcome)).map((outcome) => badge(outcome)));
  $("#support").hidden = $("[data-goto=support]").hidden = !valid.length;
}

// A grid is one tab stop; the arrow keys move within it.
function moveInGrid(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  let cell = event.target.closest("td");
  do cell = event.currentTarget.rows[cell.parentElement.rowIndex + step[0]]?.cells[cell.cellIndex + step[1]];
  while (cell && !cell.querySelector("a"));
  if (!cell) return;
  event.target.tabIndex = -1;
  cell.firstChild.tabIndex = 0;
  cell.firstChild.focus();
}
