"use strict";
// Every string from a run reaches the page through h(), as a text node or an attribute.
const $ = (selector) => document.querySelector(selector);
const number = (n) => n.toLocaleString("en");
const dims = (shape) => `[${shape.join(", ")}]`;
const quote = (word) => `'${word.replaceAll("'", `'"'"'`)}'`;

function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value != null) element.setAttribute(key, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}
const fill = (element, ...children) => element.replaceChildren(...h("div", null, children).childNodes);

async function unpack(id) {
  const text = atob($(id).textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// From worst to best. Each has a sign and a word, so that nothing depends on colour.
const OUTCOMES = {
  wrong: ["✕", "bad"], crash: ["!", "bad"], timeout: ["…", "bad"], error: ["?", "bad"], refused: ["⊘", "warn"],
  accepted: ["△", "warn"], not_run: ["·", "none"], skipped: ["–", "none"], inconclusive: ["○", "none"],
  compiled: ["◇", "none"], disputed: ["≈", "good"], pass: ["✓", "good"],
};
const FAILURES = Object.keys(OUTCOMES).slice(0, 6);
const PAGE = 100, FIRST_CAUSES = 15;
const badge = (outcome, text = outcome.replace("_", " ")) =>
  h("span", { class: `badge ${OUTCOMES[outcome][1]}` }, `${OUTCOMES[outcome][0]} ${text}`);
const tone = ({ status, word }) => (status === 1 ? "bad" : word === "conforms" ? "good" : "warn");
const link = (id, text = id) => h("a", { class: "mono", href: `#${encodeURI(id)}` }, text);
const facts = (pairs) => h("dl", null, pairs.filter(([, v]) => v).map(([k, v]) => [h("dt", null, k), h("dd", null, v)]));
const countBy = (items) => items.reduce((map, item) => map.set(item, (map.get(item) ?? 0) + 1), new Map());
// A few skips do not hide that the rest works.
const worstOf = (counts) => [...FAILURES, "not_run", "pass", "disputed", "compiled", "inconclusive", "skipped"].find((outcome) => counts.has(outcome));

let cases, runs, run, details, shown = PAGE;
const form = $("form"), dialog = $("#case");

function drawComparison() {
  const ops = [...new Set(cases.map((c) => c.op))].sort();
  const share = (r, wanted) => {
    const outcomes = cases.filter((c) => wanted(c) && r.results[c.n]).map((c) => r.results[c.n][0]);
    const counts = countBy(outcomes), worst = worstOf(counts);
    const fine = (counts.get("pass") ?? 0) + (counts.get("disputed") ?? 0);
    return h("td", null, worst && badge(worst, `${number(fine)}/${number(outcomes.length)} pass`));
  };
  const row = (r) => h("tr", null,
    h("td", null, h("button", { type: "button", "aria-pressed": r === run, click: () => choose(r, true) }, r.name)),
    h("td", null, h("span", { class: `badge ${tone(r.verdict)}` }, r.verdict.word)),
    ops.map((op) => share(r, (c) => c.op === op && c.klass === "valid")),
    ["invalid", "disputed"].map((klass) => share(r, (c) => c.klass === klass)));
  const head = ["Implementation", "Verdict", ...ops.map((op) => op.toUpperCase()), "Invalid", "Disputed"];
  $("#compare").hidden = false;
  fill($("#compare"), h("h2", null, "Side by side"),
    h("p", { class: "muted" }, "Cases that pass, with the sign of the worst result. Choose an implementation for its details below."),
    h("div", { class: "scroll" }, h("table", null, h("tr", null, head.map((text) => h("th", null, text))), runs.map(row))));
}

function drawVerdict() {
  const { word, reasons, notes } = run.verdict;
  const tally = ([klass, row]) => h("div", { class: "tally" },
    h("b", null, `${number(Object.values(row).reduce((a, b) => a + b))} ${klass}`),
    h("div", { class: "bar", "aria-hidden": true },
      Object.entries(row).map(([o, n]) => h("span", { class: OUTCOMES[o][1], style: `flex:${Number(n)}` }))),
    Object.entries(row).map(([o, n]) => badge(o, `${number(n)} ${o.replace("_", " ")}`)));
  const options = Object.entries(run.options).map(([key, value]) => `${key}=${value}`).join(", ");
  $("#verdict").className = tone(run.verdict);
  fill($("#verdict"),
    h("div", null, h("h1", null, `${run.name}: `, h("span", null, word)), h("p", null, `${reasons.join("; ")}.`),
      facts([["Version", run.version || "not reported"], ["Options", options], ["Oracle", run.oracle],
        ["Selection", run.selection], ["Baseline", run.baseline.file]])),
    h("div", null, Object.entries(run.tallies).map(tally)),
    notes.map((note) => h("p", { class: "note" }, `Note: ${note}`)));
}

function drawCauses() {
  const item = (cause) => h("li", null,
    h("span", null, badge(cause.outcome)),
    h("div", null, h("b", null, cause.title), cause.known && h("small", null, " (in the baseline)"),
      h("p", null, link(cause.example, cause.call), h("span", { class: "muted" }, ` · ${cause.evidence}`)),
      cause.fault && h("p", null, "Matches the fault ", h("code", null, cause.fault[0]), `: ${cause.fault[1].replaceAll("`", "")}`)),
    h("button", { type: "button", title: "List these cases", click: () => filter({ cause: run.causes.indexOf(cause) }) }, cause.count));
  const weight = (c) => [c.known, c.class !== "valid", -c.failing];
  const bigger = (a, b) => weight(a).map((value, i) => value - weight(b)[i]).find(Boolean) ?? 0;
  const main = new Set([...run.causes].sort(bigger).slice(0, FIRST_CAUSES));
  const rest = run.causes.filter((cause) => !main.has(cause));
  fill($("#causes div"),
    run.causes.length ? h("ol", null, run.causes.filter((c) => main.has(c)).map(item)) : h("p", null, "No case failed."),
    rest.length > 0 && h("details", null,
      h("summary", null, `${rest.length} more causes, for ${number(rest.reduce((n, c) => n + c.failing, 0))} cases`),
      h("ol", null, rest.map(item))));
}

function drawSupport() {
  const valid = cases.filter((c) => c.klass === "valid" && run.results[c.n]);
  const cells = Map.groupBy(valid, (c) => `${c.op} ${c.dtype} ${c.rank}`), used = new Set();
  const cell = (op, dtype, rank) => {
    const members = cells.get(`${op} ${dtype} ${rank}`);
    if (!members) return h("td");
    const counts = countBy(members.map((c) => run.results[c.n][0]));
    const worst = worstOf(counts), n = counts.get(worst);
    const label = `${op} ${dtype} rank ${rank}: ${[...counts].map(([o, k]) => `${k} ${o}`).join(", ")}`;
    used.add(worst);
    const click = () => filter({ op, dtype, rank, class: "valid", outcome: worst });
    return h("td", null, h("button", { type: "button", class: OUTCOMES[worst][1], title: label, "aria-label": label, tabindex: -1, click },
      `${OUTCOMES[worst][0]} ${n < members.length ? `${n}/` : ""}${members.length}`));
  };
  const ranks = values("rank", valid);
  const table = (op) => h("div", { class: "scroll" }, h("table", { keydown: moveInGrid }, h("caption", null, op.toUpperCase()),
    h("thead", null, h("tr", null, h("th", null, "rank"), ranks.map((rank) => h("th", { scope: "col" }, rank)))),
    h("tbody", null, values("dtype", valid.filter((c) => c.op === op)).map((dtype) =>
      h("tr", null, h("th", { scope: "row" }, dtype), ranks.map((rank) => cell(op, dtype, rank)))))));
  const tables = values("op", valid).map(table).sort((a, b) => b.querySelectorAll("tr").length - a.querySelectorAll("tr").length);
  fill($(".grids"), tables);
  for (const grid of tables) grid.querySelector("button").tabIndex = 0;
  fill($(".legend"), Object.keys(OUTCOMES).filter((outcome) => used.has(outcome)).map((outcome) => badge(outcome)));
  $("#support").hidden = !valid.length;
}

// A grid is one tab stop; the arrow keys move within it.
function moveInGrid(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const from = event.target.closest("td");
  if (!step || !from) return;
  event.preventDefault();
  for (let [r, c] = [from.parentElement.rowIndex, from.cellIndex], to; (to = event.currentTarget.rows[(r += step[0])]?.cells[(c += step[1])]); ) {
    const button = to.querySelector("button");
    if (!button) continue;
    [event.target.tabIndex, button.tabIndex] = [-1, 0];
    return button.focus();
  }
}

const values = (key, among = cases) => [...new Set(among.map((c) => c[key]))].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

function drawFilters() {
  const present = new Set(run.results.map((result) => result?.[0]));
  const choices = {
    outcome: [["failing", "any failure"], ...(run.baseline.file ? [["new", "not as baselined"]] : []),
      ...(runs.length > 1 ? [["differs", "runs differ"]] : []), ...Object.keys(OUTCOMES).filter((o) => present.has(o))],
    class: values("klass"), op: values("op"), dtype: values("dtype"), rank: values("rank"),
    cause: run.causes.map((cause, i) => [i, cause.title]),
  };
  for (const [name, list] of Object.entries(choices)) {
    const options = [["", "all"], ...list].map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
    fill(form.elements[name], options.map(([value, text]) => h("option", { value }, text)));
  }
}

function filter(wanted) {
  for (const field of form.elements) if (field.name) field.value = wanted[field.name] ?? "";
  drawList();
  $("#cases").focus();
  $("#cases").scrollIntoView();
}

function drawList(count = PAGE) {
  const f = Object.fromEntries(new FormData(form)), words = f.q.toLowerCase().split(/\s+/).filter(Boolean);
  const byOutcome = (c, [outcome, , baseline]) => ({
    failing: () => FAILURES.includes(outcome),
    new: () => baseline !== "known" && (baseline || outcome === "skipped" || FAILURES.includes(outcome)),
    differs: () => runs.some((other) => other.results[c.n] && other.results[c.n][0] !== outcome),
  })[f.outcome]?.() ?? outcome === f.outcome;
  const order = Object.keys(OUTCOMES), badness = (c) => order.indexOf(run.results[c.n][0]);
  const found = cases.filter((c) => {
    const result = run.results[c.n];
    return result && (!f.class || c.klass === f.class) && (!f.op || c.op === f.op) && (!f.dtype || c.dtype === f.dtype)
      && (!f.rank || c.rank === f.rank) && (!f.cause || result[1] === Number(f.cause))
      && words.every((word) => c.text.includes(word)) && (!f.outcome || byOutcome(c, result));
  }).sort((a, b) => badness(a) - badness(b));
  const outcome = (result) => h("td", null, result && badge(result[0]), result?.[2] && h("small", null, ` ${result[2]}`));
  const head = [...runs.map((r) => (runs.length > 1 ? r.name : "Outcome")), "Case", "Input", "Call"];
  shown = count;
  fill($("#list"), h("thead", null, h("tr", null, head.map((text) => h("th", { scope: "col" }, text)))),
    h("tbody", null, found.slice(0, count).map((c) => h("tr", null, runs.map((r) => outcome(r.results[c.n])),
      h("td", null, link(c.id)), h("td", { class: "mono" }, `${c.dtype} ${dims(c.shape)}`), h("td", { class: "mono" }, c.notation)))));
  $("#count").textContent = `${number(found.length)} of ${number(run.results.filter(Boolean).length)} cases, the worst first`;
  $("#more").hidden = found.length <= count;
}

const MARKS = { s: "selected", r: "read instead", w: "wrong" };

function tensor(title, grid) {
  if (!grid) return null;
  const { shape, cells = [], columns, marks = "" } = grid, rows = [];
  const label = (row) => shape.slice(0, -1).reduceRight(([rest, index], n) => [Math.floor(rest / n), [rest % n, ...index]], [row, []])[1];
  for (let at = 0; at < cells.length; at += columns) {
    rows.push(h("tr", null, h("th", { scope: "row" }, shape.length > 1 && dims([...label(grid.row + at / columns), ":"])),
      cells.slice(at, at + columns).map((text, i) => h("td", { class: MARKS[marks[at + i]] && marks[at + i], title: MARKS[marks[at + i]] }, text))));
  }
  const part = cells.length < shape.reduce((a, b) => a * b, 1) ? ", excerpt" : "";
  const key = { s: "boxed: selected", r: "dashed: read instead", w: "double box: wrong" };
  const legend = Object.keys(key).filter((mark) => marks.includes(mark)).map((mark) => `; ${key[mark]}`).join("");
  return h("div", null, h("h3", null, title, h("small", null, ` ${dims(shape)}${part}${legend}`)),
    cells.length ? h("div", { class: "scroll" }, h("table", { class: "matrix" },
      shape.length > 0 && h("tr", null, h("th"), Array.from({ length: columns }, (_, i) => h("th", { scope: "col" }, grid.column + i))), rows))
      : h("p", { class: "muted" }, "no elements"));
}

function resultView(c, r, d) {
  const [outcome, cause, baseline, side] = r.results[c.n], failed = FAILURES.includes(outcome);
  const entry = r.baseline.entries?.[d?.entry];
  return h("article", null,
    h("p", null, runs.length > 1 && h("b", null, `${r.name} `), badge(outcome), " ", h("b", null, d?.symptom && d.text ? d.text : d?.message)),
    failed && !d && h("p", { class: "muted" }, "The details of this case are in results.json; they were left out here to keep the page small."),
    facts([["Rule", d && !d.symptom && d.text], ["Cause", r.causes[cause]?.title], ["Why this case", d?.why], ["Side", side],
      ["Baseline", baseline && `${baseline}${entry ? `: ${entry.reason}` : ""}`], ["After other cases", d?.unstable],
      ["Shapes", d?.unchecked && "not checked"], ["Confirmed", d?.confirmed && "on a fresh worker"]]),
    d && h("div", { class: "tensors" }, tensor("Input", d.input),
      h("div", { class: "tensors" }, tensor(`Expected output ${d.output}`, d.expected), tensor(`Actual output ${d.output}`, d.actual))),
    d?.log && [h("h3", null, "Printed meanwhile"), h("pre", { tabindex: 0 }, d.log)],
    (failed || r === run) && [h("h3", null, "Run it again"), h("pre", null, `${r.rerun} --match ${quote(c.id)} --out reports/again`,
      failed && r.shrink && `\n${r.shrink} ${quote(c.id)}`)]);
}

async function openCase() {
  let id = location.hash.slice(1);
  try { id = decodeURI(id); } catch { /* a stray % is just text */ }
  const c = cases.find((other) => other.id === id);
  if (!c) return dialog.close();
  const { params, results } = await (details ??= unpack("#details"));
  const [keys, features] = params[c.n] ?? [{}, []];
  const given = Object.entries(keys).map(([key, value]) => `${key}: ${JSON.stringify(value).replaceAll(",", ", ").replaceAll('"', "")}`);
  fill(dialog, h("button", { type: "button", click: () => dialog.close() }, "Close"), h("h2", { id: "case-title" }, c.id),
    facts([["Call", h("code", null, `${c.notation} on ${c.dtype} ${dims(c.shape)}`)], ["Class", c.klass],
      [c.op.toUpperCase(), h("code", null, given.join("; "))], ["Features", features.join(", ")]]),
    [run, ...runs.filter((r) => r !== run)].filter((r) => r.results[c.n]).map((r) => resultView(c, r, results[`${runs.indexOf(r)}:${c.n}`])));
  if (!dialog.open) dialog.showModal();
}

function choose(chosen, keepFocus) {
  run = chosen;
  if (runs.length > 1) drawComparison();
  if (keepFocus) $("#compare [aria-pressed=true]").focus();
  for (const draw of [drawVerdict, drawCauses, drawSupport, drawFilters, drawList]) draw();
}

async function main() {
  const index = await unpack("#index");
  runs = index.runs;
  cases = index.cases.map(([id, klass, op, dtype, shape, notation], n) => ({
    n, id, klass, op, dtype, shape, notation, rank: shape.length > 5 ? "6+" : String(shape.length),
    text: `${id} ${notation} ${dtype} ${dims(shape)}`.toLowerCase(),
  }));
  choose(runs.find((r) => r.verdict.status) ?? runs[0]);
  form.addEventListener("input", () => drawList());
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => setTimeout(drawList));
  $("#more").addEventListener("click", () => {
    drawList(shown + 5 * PAGE);
    $("#list tbody").rows[shown - 5 * PAGE]?.querySelector("a").focus();
  });
  for (const button of document.querySelectorAll("[data-goto]")) {
    const section = document.getElementById(button.dataset.goto);
    button.addEventListener("click", () => (section.focus(), section.scrollIntoView()));
  }
  $("#theme").addEventListener("click", () => {
    const { style } = document.documentElement;
    const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = dark ? "light" : "dark";
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || dialog.open || event.target.matches("input")) return;
    event.preventDefault();
    form.elements.q.focus();
  });
  dialog.addEventListener("close", () => dialog.open || history.replaceState(null, "", location.href.split("#")[0]));
  addEventListener("hashchange", openCase);
  await openCase();
  document.body.dataset.ready = "true";
}
main();
