import shlex
import signal
import subprocess
import sys
import time
from dataclasses import replace
from itertools import islice, product

import pytest

import unsound
from slicecheck.corpus.casefile import dump_cases, read_cases
from slicecheck.corpus.filters import Filter
from slicecheck.corpus.profiles import load_profile
from slicecheck.corpus.selection import Selection
from slicecheck.running.oracle import Oracle
from slicecheck.running.runner import Setup
from slicecheck.tools.sweep.plan import SweepPlan
from slicecheck.tools.sweep.session import sweep
from sliceoracle.ops import OPS
from sliceoracle.ops.strided_slice import StridedSlice
from support import results

FAULTY = "slicecheck.strength.catalogue:Faulty"
QUICK = ("--jobs", 1, "--random-only", "--class", "valid", "--dtype", "float32")


def drawn(count, **plan):
    return [replace(case, id=f"c{i}") for i, case in enumerate(islice(SweepPlan(**plan).random(), count))]


def test_the_exhaustive_part_has_every_one_axis_range():
    found = {(case.shape, case.params) for case in SweepPlan(Filter(op=("strided_slice",))).exhaustive()}
    for n in range(5):
        bounds = range(-n - 1, n + 2)
        for begin, end, stride, *masks in product(bounds, bounds, (-3, -2, -1, 1, 2, 3), (0, 1), (0, 1)):
            assert ((n,), StridedSlice((begin,), (end,), (stride,), *masks)) in found
        for index in range(-n, n):
            assert ((n,), StridedSlice((index,), (0,), (1,), shrink_axis_mask=1)) in found


def test_random_cases_depend_only_on_the_seed():
    first, again, other = ([case.fingerprint for case in drawn(200, seed=seed)] for seed in (1, 1, 2))
    assert first == again != other


def test_random_cases_reach_every_feature_and_survive_a_case_file(write):
    cases = drawn(1500)
    wanted = {feature for op in OPS.values() for feature in op.FEATURES} - {"stray-mask-bits"}
    assert wanted | {"large", "explicit-values", "int64-indices"} <= {f for case in cases for f in case.features}
    saved = cases[:300]
    assert [c.fingerprint for c in read_cases(write("a.yaml", dump_cases(saved)), "a")] == [
        c.fingerprint for c in saved
    ]


def test_the_interpreter_has_an_answer_for_the_generated_cases():
    cases = drawn(500, filter=Filter(op=("strided_slice",), dtype=("float32",), max_rank=3))
    with Oracle(jobs=1) as oracle:
        assert not [
            case for case, t in zip(cases, oracle.ask(cases), strict=True) if t.golden.interpreter == "undefined"
        ]


def test_contexts_leave_a_seeds_plain_cases_and_a_released_profile_alone():
    mixed = list(islice(SweepPlan().random(models=True), 200))
    plain = [case.fingerprint for case in mixed if not case.context]
    assert 100 < len(plain) < 180
    assert plain == [case.fingerprint for case in drawn(len(plain))]
    assert not any(case.context for case in islice(SweepPlan(profile=load_profile("gpu")).random(models=True), 50))


@pytest.mark.slow
def test_a_sweep_finds_a_fault_that_needs_a_neighbour(write, tmp_path):
    adapter = """
    from slicecheck.adapters.runtimes.litert import LiteRT
    from sliceoracle.contexts.evaluation import CUTS

    class Folds(LiteRT):
        def prepare(self, model):
            graph = model.graph
            if any(graph.consumers(y) for node in graph.nodes if node.code in CUTS for y in node.outputs):
                raise ValueError("folded")
            return super().prepare(model)
    """
    plan = SweepPlan(Filter(klass=("valid",), dtype=("int8",), max_rank=4), count=40, random_only=True)
    text, status = sweep(plan, Setup(f"{write('folds.py', adapter)}:Folds", jobs=1), tmp_path / "found.yaml")
    found = Selection((str(tmp_path / "found.yaml"),)).load().entries
    assert status == 1 and all(case.context for case, _ in found)
    assert ", before " in text


def test_a_selection_narrows_both_parts():
    profile = load_profile("micro")
    plan = {"filter": Filter(op=("split",), dtype=("int8", "int64"), max_rank=2), "profile": profile}
    for cases in (SweepPlan(**plan).exhaustive(), drawn(50, **plan)):
        assert {(case.op, case.dtype) for case in cases} == {("split", "int8")}
        assert max(len(case.shape) for case in cases) == 2


def test_a_right_kernel_gives_no_finding(cli, tmp_path):
    run = cli("sweep", "reference", "--jobs", 1, "--op", "split_v", "--max-rank", 1, "--count", 100)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "exhaustive: finished" in run.stdout
    assert "random: 100 cases" in run.stdout
    assert "invalid: " in run.stdout
    assert not list(tmp_path.iterdir())


def test_findings_reproduce_with_the_printed_command(cli, tmp_path, write):
    earlier = write("reports/sweep/findings.yaml", "an earlier sweep")
    run = cli("sweep", FAULTY, "--option", "fault=reverse-keeps-order", *QUICK, "--count", 200)
    assert run.returncode == 1, run.stdout + run.stderr
    assert earlier.read_text() == "an earlier sweep"
    command = shlex.split(run.stdout.splitlines()[-1])
    assert command[-1].endswith("findings-2.yaml")
    assert cli(*command[1:], "--out", "out", "--jobs", 1).returncode == 1
    found = results(tmp_path / "out").values()
    assert {result["outcome"] for result in found} == {"wrong"}
    assert all("negative-stride" in result["features"] for result in found)
    assert cli("regenerate", command[-1], "--check", "--jobs", 1).returncode == 0


def test_a_spent_budget_is_not_called_finished(cli):
    run = cli("sweep", "reference", "--jobs", 1, "--op", "split", "--seconds", 0.001)
    assert "exhaustive: NOT finished, 0 of" in run.stdout
    assert run.returncode == 3


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
@pytest.mark.slow
def test_an_interrupt_keeps_the_findings(write, tmp_path):
    adapter = """
    import pathlib, time
    from slicecheck.adapters.reference import run as right

    class Stalls:
        max_workers = 1

        def run(self, call):
            if call.input.shape == (3, 3, 3):
                pathlib.Path("stalled").touch()
                time.sleep(600)
            return right(call)[::-1] if call.params.num_splits == 2 else right(call)
    """
    write("stalls.py", adapter)
    command = ["sweep", "stalls.py:Stalls", "--op", "split", "--timeout", "600", "--out", "found.yaml"]
    process = subprocess.Popen(
        [sys.executable, "-m", "slicecheck", *command],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    try:
        while process.poll() is None and not (tmp_path / "stalled").exists():
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=120)[0].decode()
    finally:
        process.kill()
    assert process.returncode == 1
    assert "interrupted" in output
    assert read_cases(tmp_path / "found.yaml", "found")


def test_a_skip_is_no_pass_and_can_be_forbidden(cli, write):
    kernel = """
        import slicecheck
        from slicecheck.adapters.reference import run as reference

        def run(call):
            if call.op == "split":
                raise slicecheck.Unsupported("not yet")
            return reference(call)
    """
    flags = write("skips.py", kernel), *QUICK, "--count", 40
    run = cli("sweep", *flags)
    assert run.returncode == 0 and run.stdout.endswith("gave no answer to judge, which is not a pass\n")
    run = cli("sweep", *flags, "--forbid-skips")
    assert run.returncode == 1 and "skipped: split float32" in run.stdout
    again = cli(*shlex.split(run.stdout.splitlines()[-1])[1:])
    assert again.returncode == 1 and "although the profile `full` claims them" in again.stdout


def test_an_adapter_that_skips_everything_does_not_pass(cli, write):
    write("skips.py", "import slicecheck\ndef run(call):\n    raise slicecheck.Unsupported('no')\n")
    run = cli("sweep", "skips.py", *QUICK, "--count", 20)
    assert (run.returncode, "no valid case passed" in run.stdout) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--out", "mine.yaml"], "exist already"),
        (["--out", "mine.yaml/below.yaml"], "cannot write it"),
        (["--out", "found.txt"], "ends in .yaml"),
        (["--seconds", "nan"], "positive number"),
    ],
)
def test_bad_requests_are_refused_before_the_sweep(cli, write, arguments, message):
    mine = write("mine.yaml", "mine")
    run = cli("sweep", "reference", *arguments)
    assert (run.returncode, message in run.stderr, mine.read_text()) == (2, True, "mine")


def test_a_decoy_keeps_to_the_sweeps_selection(cli, write):
    kernel = """
        from slicecheck.adapters.reference import run as reference

        def run(call):
            assert max(map(abs, call.params.strides), default=1) == 1
            return [] if BROKEN and call.index_mode == "runtime" else reference(call)
    """
    flags = *QUICK, "--op=strided_slice", "--count=60", "--with=runtime-indices"
    flags += tuple(f"--without={name}" for name in ("wide-stride", "ellipsis", "new-axis", "shrink"))
    assert cli("sweep", write("narrow.py", kernel.replace("BROKEN", "False")), *flags).returncode == 0
    found = cli("sweep", write("narrow.py", kernel.replace("BROKEN", "True")), *flags)
    assert found.returncode == 1
    write("narrow.py", kernel.replace("BROKEN", "False"))
    assert cli(*shlex.split(found.stdout.splitlines()[-1])[1:]).returncode == 0


def test_no_command_is_offered_for_what_passes_alone(cli):
    found = cli("sweep", f"{unsound.__file__}:Periodic", *QUICK, "--count=120")
    assert found.returncode == 1 and found.stdout.endswith("to see that again, repeat this sweep.\n")
