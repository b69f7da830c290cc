"""Reports for the browser tests, from results that are judged in this process."""

import functools
import random

import numpy as np
from msgspec.structs import replace

from slicecheck import Refused
from slicecheck.adapters.reference import run as reference
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from slicecheck.reporting import html
from slicecheck.reporting.summary import summarize
from slicecheck.results.controls import held_to
from slicecheck.results.detail import Control, History
from slicecheck.results.finding import Finding
from slicecheck.results.outcome import Outcome, Standing
from slicecheck.results.reply import RawTensor, Reply
from slicecheck.results.result import not_run, result_of
from slicecheck.results.run import AdapterRecord, BaselineRecord, EntryRecord, Run

CASES = """
why: A few plain calls.
op: strided_slice
cases:
  - {name: box, op: slice, shape: [4, 7], begin: [1, 2], size: [2, -1], matrix: {dtype: [float32, int8, int32]}}
  - {name: far, op: slice, shape: [20, 30], begin: [15, 20], size: [2, 3], why: A window far from the origin.}
  - {name: new-axis, index: "None, 1:3", matrix: {shape: [[4], [5], [6], [7], [8]]}}
  - {name: columns, shape: [4, 7], index: "1:, ::2", matrix: {dtype: [float32, int8]}}
  - {name: halves, op: split, shape: [3, 6], axis: -1, num_splits: 2, matrix: {dtype: [float32, int16]}}
  - {name: rows, op: split, shape: [4, 3], axis: 0, num_splits: 2, dtype: int16}
  - {name: thirds, op: split_v, shape: [2, 9], axis: 1, size_splits: [2, -1, 3], matrix: {dtype: [float32, int8]}}
  - {name: uneven, op: split, shape: [5], axis: 0, num_splits: 2, expect: invalid, matrix: {dtype: [float32, int16]}}
  - {name: lost-entry, shape: [4], index: "..., 1:3", expect: disputed, why: The ellipsis covers no axis.}
  - {name: shrink-past, shape: [4], index: "4", expect: disputed}
  - {name: fused, op: split, shape: [2, 6], axis: 1, num_splits: 3, context: [only-last, before-sub, swapped]}
  - {name: fused-too, op: split, shape: [2, 9], axis: 1, num_splits: 3, context: [only-last, before-sub, swapped]}
"""
BACKTRACE = """slicecheck: crashed in copy_rows (libkernel.so)
  #0 ? (libc.so.6+0x16e7c0)
  #1 copy_rows (libkernel.so+0x1185)"""


def outputs(arrays):
    return Reply("outputs", outputs=tuple(map(RawTensor.of, arrays)))


def right(case):
    try:
        return outputs(case.call().model.outputs if case.context else reference(case.call()))
    except Refused as refusal:
        return Reply("refused", str(refusal))


def buggy(case):
    call = case.call()
    if case.op == "slice":  # it ignores `begin`
        return outputs([call.input[tuple(map(slice, call.output_shapes[0]))]])
    if case.name.startswith("new-axis") and case.shape[0] < 6:
        return Reply("crash", "the process was killed by SIGSEGV", log=f"entering the fast path\n{BACKTRACE}\n")
    if case.name.startswith("new-axis"):
        return outputs([reference(call)[0][0]])
    if case.name == "fused-too":
        return outputs([np.negative(y) for y in call.model.outputs])
    if case.name == "rows":
        return Reply("timeout", "no answer in 30 s")
    return Reply("refused", "no kernel for this type") if case.dtype == "int16" else right(case)


class Reports:
    """Each page is written once, when it is first asked for."""

    def __init__(self, folder):
        self.folder, self.corpus = folder, Selection((str(folder),)).load()

    def run(self, name, kernel, **changes):
        """`changes` has the fields to replace for each case's name."""
        results = {entry.case.name: result_of(entry, kernel(entry.case)) for entry in self.corpus.entries}
        for dtype in ("float32", "int16"):
            if results[f"uneven[{dtype}]"].outcome == Outcome.PASS:
                results[f"uneven[{dtype}]"] = held_to(results[f"uneven[{dtype}]"], results[f"halves[{dtype}]"])
        changed = [replace(result, **changes.get(key, {})) for key, result in results.items()]
        return Run(AdapterRecord(name, "1.2"), self.corpus.oracle, self.corpus.selection, changed)

    def write(self, name, runs):
        path = self.folder / f"{name}.html"
        path.write_text(html.render([summarize(run) for run in runs]), encoding="utf-8", errors="replace")
        return path

    def path(self, name):
        path = self.folder / f"{name}.html"
        return path if path.exists() else self.write(name, getattr(self, name)())

    @functools.cached_property
    def bad(self):
        return self.run("buggy", buggy, **{"fused-too": {"control": Control("the split", Outcome.PASS)}})

    def plain(self):
        return [self.bad]

    def explained(self):
        """With what experiments would have found."""
        slices, halves = (
            [r for r in self.bad.results if r.id.startswith(ids)] for ids in (("t/box", "t/far"), "t/halves[int16]")
        )
        begin = Finding(
            tuple(result.id for result in slices),
            replace(slices[0], id="experiment/1", notation="x[1:2]", shape=(2,)),
            Filter(op=("slice",), having=("nonzero-begin",)),
            immaterial=("any dtype",),
            fitting={Outcome.WRONG: 4, Outcome.SKIPPED: 2},
            nearby="x[0:1] on float32 [2]",
            also=("x[<b>1</b>:3] on int8 [4]: crash", "x[2:3] on int8 [3]: refused"),
        )
        int16 = Finding((halves[0].id,), halves[0], Filter(op=("split",), dtype=("int16",)), whole=True)
        results = [result for result in self.bad.results if result.id != "t/rows"]
        return [replace(self.bad, results=results, findings=(begin, int16))]

    def patterned(self):
        """With enough outputs of one pattern for a cause to name it."""
        (far,) = (result for result in self.bad.results if result.id == "t/far")
        return [replace(self.bad, results=[replace(far, id=f"t/far[{n}]") for n in range(4)])]

    def baselined(self):
        def listed(standing, entry):
            return {"baseline": standing, "entry": entry}

        after = History(49, ("t/columns[float32]", "t/halves[float32]"), Outcome.PASS)
        changes = {
            "box[float32]": listed(Standing.KNOWN, 0),
            "new-axis[4]": listed(Standing.KNOWN, 0),
            "columns[int8]": listed(Standing.FIXED, 0),
            "rows": listed(Standing.CHANGED, 1),
            "fused-too": {"baseline": Standing.NEW, "edition": 2},
            "box[int8]": {"after": after},
        }
        entries = EntryRecord("begin is ignored", Outcome.WRONG, 3), EntryRecord("no int16", Outcome.REFUSED, 7)
        return [replace(self.run("buggy", buggy, **changes), baseline=BaselineRecord("known.yaml", entries))]

    def incomplete(self):
        run = self.run("cut-short", right)
        return [replace(run, results=run.results[:8] + [not_run(entry) for entry in self.corpus.entries[8:]])]

    def compiler(self):
        return [self.run("compiler", lambda case: right(case) if case.expect == "invalid" else Reply("compiled"))]

    def dozen(self):
        def without(dtype):
            return lambda case: Reply("unsupported", "not yet") if case.dtype == dtype else right(case)

        names = ["litert-gpu", "tflm", "kernels/hexagon/adapter.py:Hexagon", "./build/libkernel.so", "tvm", "tosa"]
        partial = [self.run(name, without(["int8", "int32"][i % 2])) for i, name in enumerate(names)]
        good = self.run("good", right)
        twins = [replace(good, adapter=AdapterRecord("litert", options={"kernels": k})) for k in ("ref", "fast")]
        return [
            good,
            self.bad,
            *partial,
            *twins,
            *self.compiler(),
            replace(good, adapter=AdapterRecord("few"), results=good.results[:3]),
        ]

    def trimmed(self):
        """So many logs, each unlike any other, that they cannot all be kept."""
        noise, failure = random.Random(0), self.bad.results[0]
        many = [replace(failure, id=f"t/{i:04}", log=noise.randbytes(3000).hex()) for i in range(1200)]
        return [replace(self.bad, results=many)]


def ready(page):
    page.wait_for_selector("body[data-ready]", state="attached")
    return page


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)


def lists(page, *names):
    expect(page.locator("#list a")).to_have_text([f"t/{name}" for name in names])


def fact(page, name):
    return page.locator(f"dialog dt:text-is('{name}') + dd").first


def open_case(page, name):
    page.evaluate("name => { location.hash = name }", f"t/{name}")
    expect(page.locator("dialog[open] h2")).to_have_text(f"t/{name}")
    return page.locator("dialog").inner_text()
