// The causes of a run's failures, and what it does not implement.
const FIRST_CAUSES = 10; // of each group
const NOT_RUN = ["skipped", "inconclusive", "not_run"];

const causeTitle = (cause) => `${cause.number}. ${cause.title}`;

// What "4 of 117" means.
function shareOf({ failing, fitting }) {
  const outcomes = Object.keys(OUTCOMES).filter((outcome) => fitting[outcome]);
  const part = (ran) => Object.fromEntries(outcomes.filter((o) => NOT_RUN.includes(o) !== ran).map((o) => [o, fitting[o]]));
  const ran = sum(Object.values(part(true))), idle = tallied(part(false));
  if (ran < failing) return `It explains ${counted(failing, "case")}.`;
  const share = ran === failing ? "every case that fits" : `${number(failing)} of the ${number(ran)} cases that fit`;
  return `It explains ${share} this description and ran (${tallied(part(true))}).${idle && ` Left aside: ${idle}.`}`;
}

// The lines of `report` are the terminal's. Those that name a case become a link.
function causeView(cause, title) {
  const line = ([label, text]) => {
    if (["Example", "Case"].includes(label)) return [label, caseLink(cause.example, text)];
    if (["Minimal", "Passes"].includes(label)) return [label, code(text)];
    return [label, label === "Fault" ? prose(text) : text];
  };
  return h("div", { class: "cause" },
    h("span", null, badge(cause.outcome)),
    h("div", null,
      h("h3", null, title, " ", cause.known && tag("none", "in the baseline")),
      facts([...cause.report.map(line), ["Share", shareOf(cause)]])),
    h("b", null, cause.count));
}

// The first few causes, and the rest on request.
function causeList(causes, first) {
  const list = (some) => some.length > 0 &&
    h("ol", null, some.map((cause) => h("li", null, causeView(cause, listLink(null, { cause: cause.number }, causeTitle(cause))))));
  const rest = causes.slice(first);
  const summary = `${counted(rest.length, first ? "more cause" : "cause")}, for ${counted(sum(rest.map((c) => c.failing)), "case")}`;
  return [list(causes.slice(0, first)), rest.length > 0 && h("details", null, h("summary", null, summary), list(rest))];
}

function drawCauses(run) {
  const { bugs = [], gaps = [], known = [] } =
    Object.groupBy(run.causes, (cause) => (cause.notImplemented ? "gaps" : cause.known ? "known" : "bugs"));
  const group = (id, title, ...children) => h("div", { id }, h("h2", null, title), children);
  fill($("#causes"),
    group("bugs", run.baseline ? "Causes of new failures" : "Causes",
      !bugs.length && h("p", null, run.causes.length ? "None but those below." : "No case failed."),
      causeList(bugs, FIRST_CAUSES)),
    run.notImplemented.length + gaps.length > 0 && group("gaps", "Not implemented",
      muted("Every valid case of these kinds is refused or skipped."),
      h("ul", null, run.notImplemented.map((text) => h("li", null, text))),
      causeList(gaps, 0)),
    known.length > 0 && group("known", "Known to the baseline", causeList(known, FIRST_CAUSES)));
}
