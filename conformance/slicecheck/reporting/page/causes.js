// The causes of a run's failures.
const FIRST_CAUSES = 15;

function causeView(cause, title) {
  return h("div", { class: "cause" },
    h("span", null, badge(cause.outcome)),
    h("div", null,
      h("h3", null, title, " ", cause.known && tag("none", "in the baseline")),
      h("p", null, caseLink(cause.example, cause.call), h("span", { class: "muted" }, ` · ${cause.evidence}`)),
      cause.fault && h("p", null, "Matches the fault ", code(cause.fault[0]), ": ", prose(cause.fault[1]))),
    h("b", null, counted(cause.failing, "case")));
}

const causeTitle = (cause) => `${cause.number}. ${cause.title}`;

function drawCauses(run) {
  const item = (cause) => h("li", null, causeView(cause, listLink(null, { cause: cause.number }, causeTitle(cause))));
  const rest = run.causes.slice(FIRST_CAUSES);
  fill($("#causes > div"),
    run.causes.length ? h("ol", null, run.causes.slice(0, FIRST_CAUSES).map(item)) : h("p", null, "No case failed."),
    rest.length > 0 && h("details", null,
      h("summary", null, `${counted(rest.length, "more cause")}, for ${counted(sum(rest.map((c) => c.failing)), "case")}`),
      h("ol", null, rest.map(item))));
}
