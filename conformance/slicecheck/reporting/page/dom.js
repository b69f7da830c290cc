// Elements and words. Every string from a run reaches the page through h(), as a text node or an attribute.
const $ = (selector) => document.querySelector(selector);
const number = (n) => n.toLocaleString("en");
const counted = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
const dims = (shape) => `[${shape.join(", ")}]`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function h(tag, properties, ...children) {
  const element = ["svg", "g", "path", "rect", "text"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value != null) element.setAttribute(key, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const fill = (element, ...children) => element.replaceChildren(...h("div", null, children).childNodes);
const code = (text) => text && h("code", null, text);
const muted = (...children) => h("p", { class: "muted" }, children);
const tag = (tone, text) => h("span", { class: `badge ${tone}` }, text);
const facts = (pairs) =>
  h("dl", null, pairs.filter(([, value]) => value).map(([key, value]) => [h("dt", null, key), h("dd", null, value)]));
// Our own sentences put names between backticks.
const prose = (text) => text.split("`").map((part, i) => (i % 2 ? code(part) : part));

// From worst to best. Each has a sign and a word, so that nothing depends on colour.
const OUTCOMES = {
  wrong: { sign: "✕", tone: "bad" },
  crash: { sign: "!", tone: "bad" },
  timeout: { sign: "…", tone: "bad" },
  error: { sign: "?", tone: "bad" },
  refused: { sign: "⊘", tone: "warn" },
  accepted: { sign: "△", tone: "warn" },
  not_run: { sign: "·", tone: "none" },
  inconclusive: { sign: "○", tone: "none" },
  skipped: { sign: "–", tone: "none" },
  compiled: { sign: "◇", tone: "info" },
  disputed: { sign: "≈", tone: "good" },
  pass: { sign: "✓", tone: "good" },
};
const FAILURES = Object.keys(OUTCOMES).slice(0, 6);
const PASSES = ["pass", "disputed"];
const named = (outcome) => outcome.replace("_", " ");
const badge = (outcome, text = named(outcome)) => tag(OUTCOMES[outcome].tone, `${OUTCOMES[outcome].sign} ${text}`);
const verdictTone = ({ status, word }) => (status === 1 ? "bad" : word === "conforms" ? "good" : "warn");
const tallied = (counts) => Object.entries(counts).map(([outcome, n]) => `${number(n)} ${named(outcome)}`).join(", ");
