// The view is all that the reader has chosen. It lives in the address, as `#?KEY=VALUE&...`, or `#ID` for a case alone.
const FILTERS = ["q", "outcome", "class", "op", "dtype", "rank", "feature", "cause", "of", "baseline", "passes", "fails"];
let view = {};

function readAddress() {
  const hash = location.hash.slice(1);
  // Read as a parameter, a stray % is just text.
  const pairs = new URLSearchParams(hash.startsWith("?") ? hash : `case=${hash.replace(/[&+]/g, encodeURIComponent)}`);
  return Object.fromEntries([...pairs].filter(([key, value]) => value && ["run", ...FILTERS, "case"].includes(key)));
}

function addressOf(wanted) {
  const pairs = Object.entries(wanted).filter(([, value]) => value);
  if (pairs.length === 1 && wanted.case && !wanted.case.startsWith("?")) return `#${encodeURI(wanted.case)}`;
  return `#${pairs.length ? "?" : ""}${new URLSearchParams(pairs)}`;
}

const runNamed = (label) => runs.find((run) => run.label === label);
const chosenRun = () => runNamed(view.run) ?? runs.find((run) => run.verdict.status) ?? runs[0];
const unfiltered = () => ({ run: runNamed(view.run)?.label });
// A cause belongs to one run, which `of` names once the reader has switched to another.
const causesRun = () => runNamed(view.of) ?? chosenRun();
const chosenCause = () => causesRun().causes[Number(view.cause) - 1];

// One step of the browser's history. Its state says how many cases were opened since the list, and if it was typed.
function go(wanted, { typed = false } = {}) {
  const address = addressOf(wanted), opened = history.state?.opened;
  if (address !== addressOf(view)) {
    const state = { typed, opened: wanted.case && (view.case ? opened && opened + 1 : 1) };
    history[typed && history.state?.typed ? "replaceState" : "pushState"](state, "", address);
  }
  return draw();
}

// Closing undoes the opening, so that "back" then leads to the view before the list.
function leaveCase() {
  if (history.state?.opened) return history.go(-history.state.opened);
  history.replaceState(null, "", addressOf({ ...view, case: "" }));
  draw();
}

// A link to `wanted()`, which a plain click follows without the browser's help.
function link(properties, wanted, arrived, ...children) {
  const click = async (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    await go(wanted());
    arrived?.();
  };
  return h("a", { ...properties, href: addressOf(wanted()), click }, children);
}

const caseLink = (id, text = id) =>
  caseById.has(id) ? link({ class: "mono" }, () => ({ ...view, case: id }), null, text) : code(text);
const listLink = (properties, filters, ...children) =>
  link(properties, () => ({ ...unfiltered(), ...filters }), () => visit($("#cases")), children);

function visit(section) {
  section.focus({ preventScroll: true });
  section.scrollIntoView();
}
