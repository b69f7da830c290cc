// Draws what the address asks for, and wires up the controls.
const drawn = {};

// Redrawing a part that has not changed would lose its focus, and the reader's place in it.
function redraw(part, key, action) {
  if (drawn[part] !== key) action();
  drawn[part] = key;
}

async function draw() {
  view = readAddress();
  if (!details && (view.q || view.case)) return loadDetails().then(draw);
  const run = chosenRun(), c = caseById.get(view.case);
  redraw("run", run, () => {
    if (runs.length > 1) drawComparison(run);
    for (const part of [drawVerdict, drawCauses, drawSupport]) part(run);
  });
  redraw("filters", `${run.n} ${causesRun().n}`, () => drawFilters(run));
  redraw("list", JSON.stringify([run.n, FILTERS.map((key) => view[key])]), () => drawList(run));
  redraw("case", c && `${run.n} ${c.n}`, () => (c ? drawCase(run, c) : dialog.close()));
  const unknown = unknowns();
  $("#unknown").hidden = !unknown.length;
  $("#unknown").textContent = `This report has no ${unknown.join(" and no ")}. The link may be from another run.`;
  if (unknown.length) $("#unknown").scrollIntoView();
}

// What the address names and the report lacks.
function unknowns() {
  const nouns = { run: "implementation", of: "implementation", passes: "implementation", fails: "implementation", op: "operator" };
  const has = ([key, value]) => {
    if (key === "case") return caseById.has(value);
    return nouns[key] === "implementation" ? runNamed(value) : key === "q" || form.elements[key].value === value;
  };
  return Object.entries(view).filter((pair) => !has(pair)).map(([key, value]) => `${nouns[key] ?? key} “${value}”`);
}

// A sandboxed page, as some CI services serve it, has no storage. The theme then lasts until a reload.
function stored(action) {
  try { return action(localStorage); } catch { return null; }
}

function switchTheme() {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
  stored((storage) => storage.setItem("slicecheck-theme", style.colorScheme));
}

async function main() {
  document.documentElement.style.colorScheme = stored((storage) => storage.getItem("slicecheck-theme")) ?? "";
  await loadIndex();
  form.addEventListener("input", readFilters);
  form.addEventListener("submit", (event) => event.preventDefault());
  $("#clear").addEventListener("click", () => go(unfiltered()));
  $("#more").addEventListener("click", showMore);
  $("#theme").addEventListener("click", switchTheme);
  $("#close").addEventListener("click", () => dialog.close());
  for (const button of document.querySelectorAll("[data-goto]")) {
    button.addEventListener("click", () => visit(document.getElementById(button.dataset.goto)));
  }
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || dialog.open || event.target.matches("input")) return;
    event.preventDefault();
    form.elements.q.focus();
  });
  dialog.addEventListener("close", () => !dialog.open && caseById.has(view.case) && leaveCase());
  addEventListener("popstate", draw);
  await draw();
  if (FILTERS.some((key) => view[key]) && $("#unknown").hidden) $("#cases").scrollIntoView();
  document.body.dataset.ready = "true";
}
main();
