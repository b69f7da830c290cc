"""Many requests are in flight at once, and each answer, log and death must still go to its own case."""

import json

import pytest

from slicecheck.adapters.host import AdapterHost, Question
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.selection import Selection
from slicecheck.results.reply import Reply
from slicecheck.running.runner import Runner, Setup
from support import results

MARKS = """
import os, time
from slicecheck.adapters.reference import run as reference

class Marks:
    def __init__(self, size, how):
        self.size, self.how = size, how

    def run(self, call):
        if call.input.size == self.size and call.dtype == "int8":
            print("mine", flush=True)
            {"prints": lambda: None, "dies": os.abort, "hangs": lambda: time.sleep(60)}[self.how]()
        return reference(call)
"""


@pytest.fixture(scope="module")
def valid(many):
    return Selection((str(many),), filter=Filter(klass=("valid",))).load().entries


@pytest.mark.slow
@pytest.mark.parametrize(("how", "outcome"), [("prints", "pass"), ("dies", "crash"), ("hangs", "timeout")])
def test_one_case_deep_in_a_batch_gets_what_is_its_own(valid, write, how, outcome):
    marked = [e.case for e in valid if e.case.dtype == "int8" and e.case.op == "slice"][-8]
    options = {"size": marked.size, "how": how}
    with Runner(Setup(f"{write('marks.py', MARKS)}:Marks", options, jobs=1, timeout=2)) as runner:
        found = list(runner.run(valid))
    odd = [(r.id, r.outcome, r.log[:4], r.after) for r in found if r.log or r.outcome != "pass"]
    assert odd == [(marked.id, outcome, "mine", None)]


def test_looking_ahead_changes_no_model_and_no_input(valid, monkeypatch):
    host, seen = AdapterHost("litert", {}), []
    prepare = host._adapter.prepare

    def spy(model):
        seen.append((bytes(model), [x.tobytes() for run in model.graph.invocations for x in run.inputs]))
        return prepare(model)

    monkeypatch.setattr(host._adapter, "prepare", spy)
    questions = [Question(case.portable(), golden) for case, golden in valid]
    for batch in [], questions:
        host.look_ahead(batch)
        assert len(host._ready) == len(batch)
        assert {Reply(*host(question)[0]).kind for question in questions} == {"right"}
    assert seen[: len(valid)] == seen[len(valid) :]


def test_an_error_in_looking_ahead_goes_to_its_own_case(valid, monkeypatch):
    host, questions = AdapterHost("litert", {}), [Question(case.portable(), golden) for case, golden in valid[:3]]
    monkeypatch.setitem(vars(questions[1].case), "index_dtype", "int33")
    host.look_ahead(questions)
    assert [Reply(*host(question)[0]).kind for question in questions] == ["right", "error", "right"]


def test_fail_fast_does_not_wait_for_another_worker(cli, many, write, tmp_path):
    kernel = """
        import os, time

        def run(call):
            try:
                os.mkdir("first")
            except FileExistsError:
                return [call.input]
            time.sleep(20)
            open("finished", "w").close()
    """
    cli("run", write("kernel.py", kernel), "--cases", many, "--jobs=2", "--fail-fast", "--out=out")
    outcomes = [result["outcome"] for result in results(tmp_path / "out").values()]
    assert set(outcomes) == {"wrong", "not_run"} and not (tmp_path / "finished").exists()


def test_results_are_ascii_whatever_a_kernel_says(cli, small, write, tmp_path):
    write("kernel.py", "import slicecheck\ndef run(call): raise slicecheck.Refused('gr\\xf6\\xdfe')")
    cli("run", "kernel.py", "--cases", small, "--out=out")
    stored = json.loads((tmp_path / "out/results.json").read_text("ascii"))
    assert "gr\xf6\xdfe" in {result.get("message") for result in stored["results"]}


def test_fail_fast_lets_every_worker_close_its_adapter(cli, many, write, tmp_path):
    kernel = """
        import os, pathlib, time
        from slicecheck.adapters.reference import run as reference

        class Locks:
            def __init__(self):
                self.lock = pathlib.Path(f"{os.getpid()}.lock")
                self.lock.touch()

            def run(self, call):
                time.sleep(0.05)
                if pathlib.Path("both").exists() and call.dtype == "int8":
                    return []
                if len(list(pathlib.Path().glob("*.lock"))) > 1:
                    pathlib.Path("both").touch()
                return reference(call)

            def close(self):
                self.lock.unlink()
    """
    done = cli("run", f"{write('kernel.py', kernel)}:Locks", "--cases", many, "--jobs=2", "--fail-fast")
    assert done.returncode == 1 and not list(tmp_path.glob("*.lock"))


def test_fail_fast_stops_before_any_worker_pays_for_ml_dtypes(cli, write, tmp_path):
    kernel = """
        import pathlib

        def run(call):
            pathlib.Path(f"{call.dtype}.seen").touch()
            return []
    """
    selection = "--match=slice/*", "--class=valid", "--dtype=float32,bfloat16"
    assert cli("run", write("kernel.py", kernel), *selection, "--jobs=2", "--fail-fast").returncode == 1
    assert [path.stem for path in tmp_path.glob("*.seen")] == ["float32"]
