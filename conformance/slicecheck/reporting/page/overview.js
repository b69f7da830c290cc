// The top of the page: implementations side by side, and the verdict on one.
function drawComparison(chosen) {
  const columns = [
    ...distinct("op").map((op) => [op.toUpperCase(), { op, class: "valid" }]),
    ["Invalid", { class: "invalid" }],
    ["Disputed", { class: "disputed" }],
  ].map(([title, filters]) => {
    const members = cases.filter((c) => c.klass === filters.class && (!filters.op || c.op === filters.op));
    return { title, filters, members };
  }).filter(({ members }) => members.length);
  const cell = (run, { title, filters, members }) => {
    const { counts, worst, passes, total } = score(run, members);
    return h("td", { "data-title": worst && title }, worst &&
      listLink({ title: tallied(counts) }, { run: run.label, ...filters }, badge(worst, `${number(passes)}/${number(total)}`)));
  };
  const switchTo = (run) => {
    const owner = causesRun();
    return { ...view, run: run.label, of: view.cause && owner !== run ? owner.label : "" };
  };
  const row = (run) => h("tr", null,
    h("th", { scope: "row" },
      link({ "aria-current": run === chosen }, () => switchTo(run), () => $("#compare [aria-current=true]").focus(), run.label)),
    h("td", null, tag(verdictTone(run.verdict), run.verdict.word)),
    columns.map((column) => cell(run, column)));
  const head = ["Implementation", "Verdict", ...columns.map(({ title }) => title)];
  $("#compare").hidden = false;
  fill($("#compare table"),
    h("thead", null, h("tr", null, head.map((text) => h("th", { scope: "col" }, text)))),
    h("tbody", null, runs.map(row)));
}

function drawVerdict(run) {
  const { word, reasons, notes, claim } = run.verdict;
  const tally = ([klass, row]) => h("div", { class: "tally" },
    h("b", null, `${number(sum(Object.values(row)))} ${klass}`),
    h("div", { class: "bar", "aria-hidden": true },
      Object.entries(row).map(([outcome, n]) => h("span", { class: OUTCOMES[outcome].tone, style: `flex:${Number(n)}` }))),
    Object.entries(row).map(([outcome, n]) =>
      listLink(null, { class: klass, outcome }, badge(outcome, `${number(n)} ${named(outcome)}`))));
  const standings = Map.groupBy(run.results, (result) => result?.standing);
  const baseline = run.baseline && [
    `${run.baseline.file}, for edition ${run.baseline.edition}`,
    h("div", null, Object.entries(STANDINGS).map(([standing, { tone, text }]) => standings.has(standing) &&
      listLink(null, { baseline: standing }, tag(tone, `${number(standings.get(standing).length)} ${text}`)))),
  ];
  $("#verdict").className = verdictTone(run.verdict);
  fill($("#verdict"),
    h("div", null,
      h("h1", null, `${run.label}: `, h("span", null, word)),
      reasons.map((reason) => h("p", { class: "reason" }, prose(`${reason}.`))),
      facts([["Claim", prose(claim)], ["Version", run.version || "not reported"], ["Options", run.options],
        ["Oracle", run.oracle], ["Selection", run.selection], ["Baseline", baseline]])),
    h("div", null, Object.entries(run.tallies).map(tally)),
    notes.map((note) => h("p", { class: "note" }, "Note: ", prose(note))));
}

// What a baseline says of a result.
const STANDINGS = {
  known: { tone: "none", text: "known" },
  worse: { tone: "warn", text: "known, now a crash or hang" },
  changed: { tone: "bad", text: "changed" },
  fixed: { tone: "warn", text: "fixed" },
  new: { tone: "info", text: "new in the corpus" },
};
