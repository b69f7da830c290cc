"""`slicecheck shrink`, on kernels whose fault is known."""

import subprocess
import sys
import textwrap

import numpy as np
import pytest
from click.testing import CliRunner

from slicecheck.commands.shrink import command
from slicecheck.corpus.selection import Selection, load_one
from slicecheck.results.reply import Reply
from slicecheck.results.result import result_of
from slicecheck.running.runner import Runner, Setup
from slicecheck.support.errors import InputError
from slicecheck.tools.shrink.confirm import reproduce, shows, try_script
from slicecheck.tools.shrink.repro import Seen, repro_files
from sliceoracle.call import Call, lower
from sliceoracle.ops.split_v import SplitV
from support import ROOT, make_corpus, require_program

CASES = """
cases:
  - {name: a, op: strided_slice, dtype: int16, shape: [6, 19, 4], index: "1:, 3:17:3, ::-1"}
  - {name: b, op: strided_slice, shape: [5], index: "::2"}
  - {name: box, op: slice, shape: [4], begin: [1], size: [2]}
  - {name: past-end, op: slice, shape: [5], begin: [3], size: [3], expect: invalid}
  - {name: sizes, op: split_v, shape: [3], axis: 0, size_splits: [1, 2], index_mode: runtime}
  - {name: relu, op: split, shape: [2, 80], axis: 1, num_splits: 2, context: [after-double, before-relu]}
  - {name: resized, op: slice, shape: [3, 4], begin: [1, 1], size: [-1, -1], context: resized-up}
"""
ADAPTERS = """
import numpy as np
import slicecheck

def run(call):  # rounds the length down
    p = call.params
    if p.ellipsis_mask or p.new_axis_mask or p.shrink_axis_mask:
        raise slicecheck.Unsupported("ranges only")
    y = call.input
    for i, (b, e, s) in enumerate(zip(p.begin, p.end, p.strides)):
        r = range(y.shape[i])[None if p.begin_mask >> i & 1 else b : None if p.end_mask >> i & 1 else e : s]
        y = y.take(list(r)[: (r.stop - r.start) // s], i)
    return [y]

class Limited:
    def __init__(self, max_rank: int = 9):
        self.max_rank = max_rank

    def run(self, call):
        if call.input.ndim > self.max_rank:
            raise slicecheck.Refused("the rank is too high")
        return run(call)

class Sulks:  # once it has refused
    hurt = False

    def run(self, call):
        (begin,), (size,) = call.params.begin, call.params.size
        if begin + size > call.input.size:
            self.hurt = True
            raise slicecheck.Refused("too long")
        return [call.input[begin : begin + size] + self.hurt]

class KeepsSizes:  # of the first call
    sizes = None

    def run(self, call):
        self.sizes = self.sizes or call.params.size_splits
        return np.split(call.input, np.cumsum(self.sizes)[:-1])

def grumbles(call):
    if call.params.size_splits == (1, 2):
        print("these sizes will not do")
        raise slicecheck.Refused("status 1")
    return []

class Runtime:
    def __init__(self, fault):
        self.fault = fault

    def prepare(self, model):
        from ai_edge_litert.interpreter import Interpreter, OpResolverType

        resolver = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        self.lite, self.first = Interpreter(model_content=model, experimental_op_resolver_type=resolver), None
        return self

    def invoke(self, inputs):
        lite = self.lite
        for tensor, value in zip(lite.get_input_details(), inputs):
            lite.resize_tensor_input(tensor["index"], value.shape)
        lite.allocate_tensors()
        for tensor, value in zip(lite.get_input_details(), inputs):
            lite.set_tensor(tensor["index"], value)
        lite.invoke()
        outputs = [lite.get_tensor(tensor["index"]) for tensor in lite.get_output_details()]
        self.first = self.first or outputs
        operators = {op["op_name"] for op in lite._get_ops_details()}
        if self.fault == "fuses" and {"SPLIT", "RELU"} <= operators:
            return [y + 1 for y in outputs]
        if self.fault == "keeps-shapes" and "SLICE" in operators:
            return [np.resize(y, old.shape) for y, old in zip(outputs, self.first)]
        return outputs
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = make_corpus(tmp_path_factory.mktemp("shrink"), CASES)
    (folder / "kernel.py").write_text(textwrap.dedent(ADAPTERS))
    return folder


@pytest.fixture
def shrink(project, tmp_path, monkeypatch):
    """The command, in this process. It returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(adapter, name, *flags):
        adapter = f"{project}/kernel.py{adapter}" if adapter.startswith(":") else adapter
        words = [adapter, f"small/{name}", "--cases", str(project / "small.yaml"), *flags]
        return CliRunner().invoke(command, words, catch_exceptions=False).output

    return run


@pytest.mark.slow
def test_it_writes_minimal_cases_that_can_be_used_together(shrink, project, tmp_path):
    said = shrink(":run", "a", "--out", "bug")
    assert "Minimal: x[0:1:2] on float32 [1]" in said and "repro.py was run, and shows the failure" in said
    assert (tmp_path / "bug/case.tflite").read_bytes()[4:8] == b"TFL3"
    hidden = "import runpy, sys; sys.modules['sliceoracle'] = None; runpy.run_path('bug/repro.py')"
    script = subprocess.run([sys.executable, "-c", hidden], capture_output=True, text=True)
    assert (script.returncode, script.stdout.splitlines()[-1]) == (1, "wrong")

    shrink(":run", "b", "--out", "other", "--seconds", "0")
    with Runner(Setup(f"{project}/kernel.py", jobs=1)) as runner:
        results = list(runner.run(Selection(("bug/case.yaml", "other/case.yaml")).load().entries))
    assert [result.outcome for result in results] == ["wrong", "wrong"] and results[0].id != results[1].id


@pytest.mark.slow
def test_it_replaces_only_its_own_unchanged_files(shrink, tmp_path):
    quick = ("--out", "bug", "--seconds", "0")
    shrink(":run", "b", *quick)
    shrink(":run", "b", *quick)
    with pytest.raises(InputError, match="belongs to the shrink of small/b"):
        shrink(":run", "a", *quick)
    (tmp_path / "bug/repro.py").write_text("# mine")
    before = {path: path.read_bytes() for path in (tmp_path / "bug").iterdir()}
    with pytest.raises(InputError, match=r"repro\.py is in the way: it was edited"):
        shrink(":run", "b", *quick)
    assert before == {path: path.read_bytes() for path in (tmp_path / "bug").iterdir()}


@pytest.mark.parametrize(
    ("adapter", "name", "message"),
    [
        (":Sulks", "box", "does not fail on .* by itself.*only after other calls"),
        (":Sulks", "past-end", "only after 1 other call.*no single call can show"),
        (":run", "relu", "needs a whole model"),
    ],
)
def test_it_says_why_there_is_nothing_to_shrink(shrink, tmp_path, adapter, name, message):
    with pytest.raises(InputError, match=message):
        shrink(adapter, name)
    assert not (tmp_path / "reports").exists()


def test_a_script_gets_converted_options_and_its_own_mistake_is_no_refusal(project):
    entry = load_one("small/a", (str(project / "small.yaml"),))
    setup = Setup(f"{project}/kernel.py:Limited", {"max_rank": "2"}, jobs=1)
    with Runner(setup) as runner:
        result = runner.result(entry)
        files, seen, confirmed = reproduce(entry, result, setup, runner)
    assert confirmed and seen.message == "the rank is too high"
    mistaken = try_script(files | {"repro.py": files["repro.py"].replace("'max_rank': 2", "'max_rank': '2'")}, setup)
    assert mistaken.exception == "TypeError" and not shows(mistaken, result)
    assert not shows(Seen("refused", "no such dtype", "no such dtype", "Refused"), result)
    assert not shows(Seen("refused", result.message, result.message, "KeyError"), result)


def test_a_vague_refusal_needs_the_same_reason_in_the_log(project):

    entry = load_one("small/a", (str(project / "small.yaml"),))
    result = result_of(entry, Reply("refused", "failed to allocate", log="no kernel for this type here\n"))
    for log, same in (("no kernel for this type here", True), ("the arena is too small", False)):
        assert shows(Seen("refused", result.message, f"{log}\n{result.message}", "RuntimeError"), result) == same


def test_a_script_runs_under_the_adapters_python(tmp_path):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\necho refused: Marker: from the other one\n")
    python.chmod(0o755)
    assert try_script({"repro.py": ""}, Setup("any", python=str(python))).exception == "Marker"


def test_long_index_arrays_keep_their_own_files():
    call = Call(np.arange(140, dtype=np.float32), SplitV(0, (1, 3) * 35), "runtime")
    graph = lower(call, reshape=True)
    first, judged = graph.invocations
    run = "def run():\n    return [feeds[0][1], feeds[1][1]]"
    files = repro_files(call, run, graph, [first.inputs[1], judged.inputs[1]])
    assert first.inputs[1].tolist() != judged.inputs[1].tolist()
    assert try_script(files, Setup("any")).outcome == "pass"


@pytest.mark.parametrize(("name", "fault"), [("relu", "fuses"), ("resized", "keeps-shapes")])
@pytest.mark.slow
def test_a_case_in_a_context_gets_its_whole_model(shrink, tmp_path, name, fault):
    said = shrink(":Runtime", name, "--option", f"fault={fault}", "--out", "bug", "--seconds", "0")
    assert "repro.py was run, and shows the failure" in said
    (entry,) = Selection(("bug/case.yaml",)).load().entries
    assert (tmp_path / "bug/case.tflite").stat().st_size and entry.case.context


def test_a_c_library_also_gets_a_c_program(shrink, tmp_path):
    package = ROOT / "conformance/slicecheck"
    right = package / "tools/scaffolds/c/kernel.c"
    (tmp_path / "wrong.c").write_text(right.read_text().replace("b.start[axis] = (int32_t)begin;", ""))
    cc = require_program("cc", "gcc")
    subprocess.run([cc, "-shared", "-fPIC", f"-I{package}/include", "wrong.c", "-o", "libk.so"], check=True)
    assert "repro.c was run, and shows the failure" in shrink("./libk.so", "box", "--out", "bug", "--seconds", "0")
    for kernel, status in (("wrong.c", 1), (right, 0)):
        subprocess.run([cc, "-Ibug", "bug/repro.c", kernel], check=True)
        assert subprocess.run(["./a.out"]).returncode == status


@pytest.mark.parametrize(("adapter", "outcome"), [("KeepsSizes", "wrong"), ("grumbles", "refused")])
def test_the_script_of_a_kernel_with_run_time_indices_shows_its_failure(project, adapter, outcome):
    entry = load_one("small/sizes", (str(project / "small.yaml"),))
    setup = Setup(f"{project}/kernel.py:{adapter}", jobs=1)
    with Runner(setup) as runner:
        result = runner.result(entry)
        assert result.outcome == outcome
        assert reproduce(entry, result, setup, runner).confirmed
