"""Experiments through real workers: what they add to a run, and what they may never do to it."""

import json
import math
import textwrap

import pytest
from msgspec.structs import replace

from slicecheck.corpus.selection import Selection
from slicecheck.reporting.summary import summarize
from slicecheck.results.merge import merge
from slicecheck.results.run import Run
from slicecheck.running.runner import Setup
from slicecheck.session import whole_run
from slicecheck.session.gate import Gate
from support import make_corpus

KERNEL = """
    import os, time
    from slicecheck.adapters.reference import run as right

    class Kernel:
        def __init__(self, on_small=""):
            self.on_small = on_small

        def run(self, call):
            if call.input.size < 3 and self.on_small:  # no case is so small
                time.sleep(600) if self.on_small == "hang" else os.abort()
            return [y[..., ::-1] for y in right(call)] if call.op == "split_v" else right(call)
"""


@pytest.fixture(scope="module")
def setup(tmp_path_factory):
    path = tmp_path_factory.mktemp("kernel") / "kernel.py"
    path.write_text(textwrap.dedent(KERNEL))
    return lambda **given: Setup(f"{path}:Kernel", jobs=1, **given)


@pytest.fixture(scope="module")
def without(small, setup):
    return whole_run.run_selection(Selection((str(small),)), setup(experiments=False))


@pytest.fixture(autouse=True)
def _time_enough(monkeypatch):
    monkeypatch.setattr(whole_run, "LEAST_SECONDS", 300)


def outcomes(run):
    return [replace(result, seconds=0) for result in run.results]


def test_findings_are_stored_and_change_no_result(small, setup, without, tmp_path):
    run = whole_run.run_selection(Selection((str(small),)), setup())
    assert outcomes(run) == outcomes(without) and not without.findings
    text, status = Gate(out=tmp_path).finish(run)
    assert status == 1 and "  1. SPLIT_V: wrong values, 2 of 2\n       Minimal: tf.split(x, [2], axis=0) on" in text
    assert "Minimal" not in Gate(out=tmp_path / "guessed").finish(without)[0]
    (cause,) = json.loads((tmp_path / "results.json").read_text())["causes"]
    assert cause["cases"] == ["small/thirds[float32]", "small/thirds[int8]"] and cause["needs"] == "any dtype"
    assert Gate(out=tmp_path).finish(Run.load(tmp_path)) == (text, 1)
    assert "1. SPLIT&#95;V: wrong values" in (tmp_path / "summary.md").read_text()

    shard = replace(run, selection=replace(run.selection, shard=(1, 1)))
    assert [cause.finding for cause in summarize(merge([shard])[0]).causes] == [None]


def test_a_front_without_workers_gets_findings_too(small, setup, without):
    entries = Selection((str(small),)).load().entries
    assert whole_run.with_findings(without, entries, setup(), 0).findings
    for run, given in (
        (replace(without, missing_shards=("1/2",)), setup()),
        (without, setup(experiments=False)),
        (without, Setup("gone.py:run")),
    ):
        assert whole_run.with_findings(run, entries, given, 0) == run


@pytest.mark.parametrize("on_small", ["hang", "crash"])
@pytest.mark.slow
def test_an_experiment_that_hangs_or_crashes_costs_no_result(small, setup, without, monkeypatch, on_small):
    monkeypatch.setattr(whole_run, "LEAST_SECONDS", 0.5)
    run = whole_run.run_selection(Selection((str(small),)), setup(options={"on_small": on_small}, timeout=600))
    assert outcomes(run) == outcomes(without) and len(summarize(run).causes) == 1


def test_a_fault_in_the_experiments_costs_no_result(small, setup, without, monkeypatch, capsys):
    monkeypatch.setattr(whole_run, "investigate", lambda *_, **__: 1 / 0)
    assert whole_run.with_findings(without, Selection((str(small),)).load().entries, setup(), 0) == without
    assert "causes are guessed: ZeroDivisionError" in capsys.readouterr().err


@pytest.mark.slow
def test_a_hang_is_shrunk_under_a_shorter_limit(write, tmp_path):
    kernel = """
        import time
        from slicecheck.adapters.reference import run as right

        def run(call):
            time.sleep(600 * (call.params.strides[0] < 0))
            return right(call)
    """
    text = "op: strided_slice\nshape: [3]\ncases: [{name: up, index: '0:2'}, {name: down, index: '2:0:-1'}]"
    cases = make_corpus(tmp_path, text)
    given = Setup(f"{write('kernel.py', kernel)}:run", jobs=1, timeout=2.5, max_timeouts=2)
    run = whole_run.run_selection(Selection((str(cases),)), given)
    (cause,), (up, _) = summarize(run).causes, run.results
    assert cause.title == "STRIDED_SLICE on the first axis with negative stride: timeout"
    assert cause.example.shape < (3,)
    assert cause.example.message == f"no answer within {min(2.5, max(1, math.ceil(2 * up.seconds)))} s"
