// One case: what it asks, and what each implementation did.
const dialog = $("#case");
const quote = (word) => `'${word.replaceAll("'", `'"'"'`)}'`;

function drawCase(run, c) {
  const given = Object.entries(c.params)
    .map(([key, value]) => `${key}: ${JSON.stringify(value).replaceAll(",", ", ").replaceAll('"', "")}`);
  const others = runs.filter((other) => other !== run && other.results[c.n]);
  fill($("#case > div"),
    h("h2", { id: "case-title" }, c.id),
    facts([
      ["Call", code(`${c.notation} on ${c.dtype} ${dims(c.shape)}`)],
      [c.op.toUpperCase(), code(given.join("; "))],
      ["Purpose", c.why],
      ["Expected", expectationOf(run, c)],
      ["Features", c.features.join(", ")],
    ]),
    modelView(c),
    c.klass === "disputed" && sidesView(c),
    run.results[c.n] ? h("article", null, h("p", null, headline(run, c)), resultView(run, c))
      : h("article", null, muted(`${run.label} was not run on this case.`)),
    others.map((other) => h("details", { open: others.length === 1 ? "" : null },
      h("summary", null, headline(other, c)), resultView(other, c))));
  if (!dialog.open) dialog.showModal();
  $("#close").focus();
  dialog.scrollTop = 0;
}

function expectationOf(run, c) {
  const { shapes = [], illegal } = c.expectation;
  if (c.klass === "invalid") return `A refusal, since the call is invalid${illegal ? `: ${illegal}` : ""}.`;
  if (c.klass === "disputed") {
    const allowed = run.disputed === "interpreter" ? "The interpreter's answer, where it is defined" : "Either side's answer, or a refusal";
    return `${allowed}. The case is disputed: TensorFlow's rules and the interpreter differ.`;
  }
  const outputs = shapes.length ? `${counted(shapes.length, "output")} of shape ${shapes.map(dims).join(", ")}` : "Outputs";
  return `${outputs}, equal to the interpreter's in every bit. The case is valid.`;
}

const SIDES = {
  rules: "It answers as TensorFlow's rules do, which is allowed.",
  interpreter: "It answers as the interpreter does, which is allowed.",
  refused: "It takes neither side and refuses, which is allowed.",
  undefined: "It takes neither side. The interpreter's answer is undefined, so any result is allowed.",
};

function sidesView(c) {
  const { rules, interpreter, illegal } = c.expectation;
  const answer = (text) => ({
    refuses: "a refusal",
    undefined: "undefined: it crashes, hangs or leaves output unwritten",
  })[text] ?? code(text);
  const side = (key, title, text, why) => {
    const takers = runs.filter((run) => run.results[c.n]?.side === key);
    return h("div", { class: takers.length ? "taken" : null, "data-side": key },
      h("h3", null, title), h("p", null, answer(text), why && `, since ${why}`),
      takers.length > 0 && h("p", null, tag("good", "✓ taken"), ` by ${takers.map(({ label }) => label).join(", ")}`));
  };
  return rules && h("div", { class: "sides" },
    side("rules", "TensorFlow's rules", rules, illegal), side("interpreter", "The interpreter", interpreter));
}

// What the outcome means for this case.
function meaning(c, result, { message, text }) {
  if (result.outcome === "disputed") return SIDES[result.side];
  if (result.outcome === "pass") return c.klass === "invalid" ? "It refuses the call, which is right." : "The outputs are right.";
  if (result.outcome === "compiled") return "The compiler took it. Nothing ran it, so this is not a pass.";
  if (result.outcome === "inconclusive") return "This shows nothing, since its control did not pass.";
  if (result.outcome === "skipped") return "The adapter does not claim this case. A skip is not a pass.";
  if (result.outcome === "refused") return "It refuses a call that it must answer.";
  if (result.outcome === "accepted") return "It answers a call that it must refuse.";
  return (result.outcome === "wrong" && text) || message?.split("\n")[0];
}

function headline(run, c) {
  const result = run.results[c.n];
  return [runs.length > 1 && h("b", null, `${run.label} `), badge(result.outcome), " ", standingTag(result), " ",
    h("span", { class: "meaning" }, meaning(c, result, detailOf(run, c)))];
}

function baselineView(run, c, { standing, entry, outcome, failsRun }) {
  if (standing === "new") {
    return `The case is of edition ${c.edition}, and the baseline of edition ${run.baseline.edition}. It gates only after --update-baseline.`;
  }
  if (!entry) return run.baseline && failsRun && "It is not listed, so it fails the run.";
  const verdict = {
    known: `It is listed as ${entry.outcome}.`,
    worse: `It is listed as ${entry.outcome}, and is now a ${outcome}. The entry allows that unless it has \`exact: true\`.`,
    changed: `It is listed as ${entry.outcome}, which does not allow ${outcome}. That fails the run.`,
    fixed: `It is listed as ${entry.outcome}, but no longer fails. Run with --update-baseline.`,
  }[standing];
  return [prose(verdict ?? ""), h("div", null, code(`${run.baseline.file}:${entry.line}`), ` ${entry.reason}`)];
}

function controlView(c, result, { outcome, call }) {
  let role = "A legal call of the same kind. A refusal counts only if this passes.";
  if (c.params.context) {
    if (result.outcome === "inconclusive") role = "The neighbours without the operator. A failure counts only if they pass.";
    else role = outcome === "pass" ? "The operator passes alone, so this needs its context." : "The operator alone, without its context.";
  }
  return [role, h("div", null, badge(outcome), " ", code(call))];
}

function historyView({ calls, last, alone }) {
  return [
    `It fails only after ${counted(calls, "other call")}, so the implementation keeps state or races.`,
    alone && [" Alone on a fresh worker: ", badge(alone)],
    last.length > 0 && [h("div", null, "The latest of those calls, in order:"), h("ol", null, last.map((id) => h("li", null, caseLink(id))))],
  ];
}

function resultView(run, c) {
  const result = run.results[c.n], detail = detailOf(run, c), cause = run.causes[result.cause - 1];
  const { message, control, after, unstable, leftOut } = detail;
  const backtrace = detail.log?.match(/^slicecheck: crashed in .*(\n +#\d+ .*)*/m)?.[0];
  const printed = (backtrace ? detail.log.replace(backtrace, "") : detail.log)?.trim();
  const block = (title, text) => text && [h("h3", null, title), h("pre", { tabindex: 0 }, text)];
  return [
    facts([
      ["Message", message !== meaning(c, result, detail) && message && h("span", { class: "lines" }, message)],
      ["Cause", cause && listLink(null, { run: runs.length > 1 && run.label, cause: cause.number }, causeTitle(cause))],
      ["Control", control && controlView(c, result, control)],
      ["Earlier calls", after && historyView(after)],
      ["At first", unstable && `${unstable}. That was after other cases, and is not held against it.`],
      ["Baseline", baselineView(run, c, result)],
      ["Shapes", !result.shapesChecked && "Not checked: the runtime does not report its own."],
      ["Confirmed", detail.confirmed && "It also fails on a worker that has run nothing else."],
    ]),
    leftOut.length > 0 && muted(`Left out to keep the page small: this case's ${leftOut.join(", ")}. results.json has everything.`),
    block("Backtrace", backtrace),
    h("div", { class: "tensors" },
      tensorView(c.params.context ? "The operator's input" : "Input", detail.input), tensorView("Input, where it read", detail.read)),
    h("div", { class: "tensors" },
      tensorView(`Expected output ${detail.output}`, detail.expected), tensorView(`Actual output ${detail.output}`, detail.actual)),
    block("Printed meanwhile", printed),
    commandsView(run.commands, quote(c.id), result, after),
  ];
}

function commandsView(commands, id, result, after) {
  const command = (name, rest) => commands[name] && h("pre", { "data-command": name }, `${commands[name]} ${rest}`);
  // A failure that needs earlier calls does not show alone.
  const alone = result.failed && !after;
  return h("div", { class: "commands" }, h("h3", null, "Commands"), facts([
    ["Run it again", after ? command("whole", "--out reports/again") : command("run", `--match ${id} --out reports/again`)],
    ["Export it again", command("export", `--match ${id} --out reports/again`)],
    ["Debug it", alone && command("debug", id)],
    ["Make it minimal", alone && command("shrink", id)],
    ["Print its values", command("show", id)],
  ]));
}
