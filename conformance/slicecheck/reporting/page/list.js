// The filters, and the cases that they let through.
const PAGE = 100, MORE = 500, SNIPPET = 160;
const form = $("form");
let found = [];

const KINDS_OF_OUTCOME = {
  failing: { text: "any failure", takes: (c, result) => result.failed },
  gating: { text: "fails the run", takes: (c, result) => result.failsRun },
  differs: {
    text: "runs differ",
    takes: (c, result) => runs.some((other) => other.results[c.n] && other.results[c.n].outcome !== result.outcome),
  },
};

// For each filter, its [value, text] pairs. One with none is hidden.
function choices(run) {
  const plain = (values) => values.map((value) => [value, named(value)]);
  const same = (values) => values.map((value) => [value, value]);
  const labels = runs.length > 1 ? same(runs.map(({ label }) => label)) : [];
  const kinds = Object.entries(KINDS_OF_OUTCOME).filter(([kind]) => kind !== "differs" || runs.length > 1);
  const outcomes = new Set(runs.flatMap(({ tallies }) => Object.values(tallies).flatMap(Object.keys)));
  const owner = causesRun(), prefix = owner === run ? "" : `${owner.label}: `;
  return {
    outcome: [...kinds.map(([kind, { text }]) => [kind, text]), ...plain(Object.keys(OUTCOMES).filter((o) => outcomes.has(o)))],
    class: same(distinct("klass")),
    op: same(distinct("op")),
    dtype: same(distinct("dtype")),
    rank: same(distinct("rank")),
    feature: same(sorted([...new Set(cases.map((c) => c.features))].flat())),
    cause: owner.causes.map((cause) => [String(cause.number), prefix + causeTitle(cause)]),
    baseline: runs.some(({ baseline }) => baseline) ? Object.entries(STANDINGS).map(([key, { text }]) => [key, text]) : [],
    passes: labels,
    fails: labels,
  };
}

function drawFilters(run) {
  for (const [name, pairs] of Object.entries(choices(run))) {
    fill(form.elements[name], [["", "any"], ...pairs].map(([value, text]) => h("option", { value }, text)));
    form.elements[name].parentElement.hidden = !pairs.length;
  }
}

function readFilters(event) {
  const { name, value } = event.target;
  go({ ...view, [name]: value, ...(name === "cause" && !value && { of: "" }) }, { typed: name === "q" });
}

const searchTerms = () => [...(view.q ?? "").toLowerCase().matchAll(/"([^"]+)"|\S+/g)].map(([word, phrase]) => phrase ?? word);

// The texts of a place in the details' table: a log, or the message, explanation and first outcome among the words.
const textsAt = (place) => [details.table[place] ?? []].flat().filter((value) => typeof value === "string");
const lowered = [];
const saysAt = (place, term) => place >= 0 && (lowered[place] ??= textsAt(place).join("\n").toLowerCase()).includes(term);
const nameOf = (c) => (c.name ??= `${c.id} ${c.notation} on ${c.dtype} ${dims(c.shape)}`.toLowerCase());

function select(run) {
  const terms = searchTerms(), { words, log } = details?.runs[run.n] ?? {};
  const [passes, fails, owner] = [runNamed(view.passes), runNamed(view.fails), causesRun()];
  const tests = Object.entries({
    class: (c) => c.klass === view.class,
    op: (c) => c.op === view.op,
    dtype: (c) => c.dtype === view.dtype,
    rank: (c) => c.rank === view.rank,
    feature: (c) => c.features.includes(view.feature),
    cause: (c) => owner.results[c.n]?.cause === Number(view.cause),
    baseline: (c, result) => result.standing === view.baseline,
    passes: (c) => passes?.results[c.n]?.passed,
    fails: (c) => fails?.results[c.n]?.failed,
    outcome: (c, result) => KINDS_OF_OUTCOME[view.outcome]?.takes?.(c, result) ?? result.outcome === view.outcome,
    q: (c) => terms.every((term) => nameOf(c).includes(term) || saysAt(words[c.n], term) || saysAt(log[c.n], term)),
  }).filter(([key]) => view[key]).map(([, test]) => test);
  const order = Object.keys(OUTCOMES);
  const badness = (c) => order.indexOf(run.results[c.n].outcome) - (run.results[c.n].failsRun ? order.length : 0);
  return cases
    .filter((c) => run.results[c.n] && tests.every((test) => test(c, run.results[c.n])))
    .sort((a, b) => badness(a) - badness(b));
}

// The line that the search found, if the row would not show it.
function snippet(run, c) {
  const term = searchTerms().find((each) => !nameOf(c).includes(each));
  if (!term) return null;
  const { words, log } = details.runs[run.n];
  const lines = [...textsAt(words[c.n]), ...textsAt(log[c.n])].flatMap((text) => text.split("\n"));
  const line = lines.find((text) => text.toLowerCase().includes(term)) ?? "", start = line.toLowerCase().indexOf(term);
  const end = start + term.length;
  return h("div", { class: "muted snippet" },
    line.slice(Math.max(0, start - SNIPPET), start), h("mark", null, line.slice(start, end)), line.slice(end, end + SNIPPET));
}

const standingTag = ({ standing }) => standing && tag(STANDINGS[standing].tone, STANDINGS[standing].text);

function caseRow(run, c) {
  const result = run.results[c.n];
  const other = ({ label, results }) => {
    const outcome = results[c.n]?.outcome;
    if (!outcome) return h("td", { class: "other" });
    const { sign, tone } = OUTCOMES[outcome], title = `${label}: ${named(outcome)}`;
    return h("td", { class: "other" }, h("span", { class: `badge ${tone}`, role: "img", "aria-label": title, title, "data-title": label }, sign));
  };
  return h("tr", null,
    h("td", { class: "outcome" }, badge(result.outcome), " ", standingTag(result)),
    h("td", { class: "name" }, caseLink(c.id), h("div", { class: "mono" }, `${c.notation} on ${c.dtype} ${dims(c.shape)}`), snippet(run, c)),
    runs.length > 1 && runs.map(other));
}

function drawList(run) {
  for (const field of form.elements) if (field.name && field.value !== (view[field.name] ?? "")) field.value = view[field.name] ?? "";
  const cause = chosenCause(), owner = causesRun();
  fill($("#chosen"), cause && causeView(cause, `${owner === run ? "" : `${owner.label}: `}${causeTitle(cause)}`));
  found = select(run);
  fill($("#list"), found.length > 0 && [
    h("thead", null, h("tr", null,
      h("th", { scope: "col" }, runs.length > 1 ? run.label : "Outcome"), h("th", { scope: "col" }, "Case"),
      runs.length > 1 && runs.map(({ label }) => h("th", { scope: "col", class: "other" }, h("span", { title: label }, label))))),
    h("tbody", null, found.slice(0, PAGE).map((c) => caseRow(run, c))),
  ]);
  $("#more").hidden = found.length <= PAGE;
  $("#count").textContent = countOf(run);
}

function countOf(run) {
  const total = counted(run.results.filter(Boolean).length, "case");
  const filtered = FILTERS.some((key) => key !== "q" && view[key]);
  const asked = view.q ? `“${view.q}”${filtered ? " and these filters" : ""}` : "these filters";
  const count = found.length ? `${number(found.length)} of ${total}, the worst first.` : `No case matches ${asked}.`;
  const { words, log } = view.q ? details.runs[run.n] : { words: [] };
  const unsearched = words.filter((place, n) => place === LEFT_OUT || log[n] === LEFT_OUT).length;
  if (!unsearched) return count;
  return `${count} Not searched: the message or log of ${counted(unsearched, "case")}, which only results.json has.`;
}

function showMore() {
  const body = $("#list tbody"), shown = body.rows.length;
  body.append(...found.slice(shown, shown + MORE).map((c) => caseRow(chosenRun(), c)));
  body.rows[shown].querySelector("a").focus();
  $("#more").hidden = found.length <= shown + MORE;
}
