// Reads what index.py and details.py wrote.
let cases, caseById, runs, details;

async function unpack(selector) {
  const text = atob($(selector).textContent), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

const at = (column, n) => column.distinct[column.places[n]];

async function loadIndex() {
  const index = await unpack("#index");
  cases = index.ids.map((id, n) => {
    const [klass, op, dtype, edition, why] = at(index.kinds, n), shape = at(index.shapes, n);
    return {
      n, id: id.toWellFormed(), klass, op, dtype, edition, why, shape,
      rank: shape.length > 5 ? "6+" : String(shape.length),
      notation: index.notations[n],
      params: index.params[n],
      features: at(index.features, n),
      sharedModel: at(index.models, n),
      expectation: at(index.expectations, n),
    };
  });
  caseById = new Map(cases.map((c) => [c.id, c]));
  runs = index.runs.map((run, n) => {
    const states = run.results.distinct.map((state) => state && resultOf(run, state));
    const causes = run.causes.map((cause, i) => ({ ...cause, number: i + 1 }));
    return { ...run, n, causes, label: labelOf(run, index.runs), results: run.results.places.map((i) => states[i]) };
  });
}

function resultOf(run, [outcome, cause, failsRun, standing, entryNumber, side, shapesChecked]) {
  const entry = run.baseline?.entries[entryNumber];
  const worse = standing === "known" && ["crash", "timeout"].includes(outcome) && ["wrong", "accepted"].includes(entry.outcome);
  return {
    outcome, cause, failsRun, entry, side, shapesChecked,
    standing: worse ? "worse" : standing,
    failed: FAILURES.includes(outcome),
    passed: PASSES.includes(outcome),
  };
}

// Runs of one adapter are told apart by what differs, or else by their order.
function labelOf(run, all) {
  const alike = all.filter((other) => other.name === run.name);
  if (alike.length === 1) return run.name.toWellFormed();
  const telling = ["options", "version"].find((key) => new Set(alike.map((other) => other[key])).size === alike.length);
  return `${run.name} (${telling ? run[telling] || "plain" : alike.indexOf(run) + 1})`.toWellFormed();
}

let loadingDetails;
const loadDetails = () => (loadingDetails ??= unpack("#details").then((loaded) => (details = loaded)));
const LEFT_OUT = -2;
const LAYERS = { words: "message", log: "log", excerpts: "tensors" };

function detailOf(run, c) {
  const place = (layer) => details.runs[run.n][layer][c.n];
  const [message, text, unstable, control, after, confirmed] = details.table[place("words")] ?? [];
  const [output, input, expected, actual, read, model] = details.table[place("excerpts")] ?? [];
  const leftOut = Object.keys(LAYERS).filter((layer) => place(layer) === LEFT_OUT).map((layer) => LAYERS[layer]);
  const log = details.table[place("log")];
  return { message, text, unstable, control, after, confirmed, log, output, input, expected, actual, read, model, leftOut };
}

// How a run did on some cases: the count of each outcome, the passes, and the outcome that stands for them all.
function score(run, some) {
  const counts = {};
  for (const c of some) {
    const outcome = run.results[c.n]?.outcome;
    if (outcome) counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  // A few skips do not hide that the rest works.
  const worst = [...FAILURES, "not_run", ...PASSES, "compiled", "inconclusive", "skipped"].find((outcome) => counts[outcome]);
  return { counts, worst, passes: sum(PASSES.map((outcome) => counts[outcome] ?? 0)), total: sum(Object.values(counts)) };
}

const sorted = (values) => [...new Set(values)].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
const distinct = (key, among = cases) => sorted(among.map((c) => c[key]));
