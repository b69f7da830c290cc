"""A refusal counts only if a legal call of the same kind is taken."""

from xml.etree import ElementTree

import pytest

import broken
import unsound
from slicecheck.corpus.controls import refusal_control
from slicecheck.corpus.selection import Selection
from slicecheck.running.oracle import Oracle
from support import make_corpus, results

LIMITED = f"{unsound.__file__}:Limited"


@pytest.fixture
def judge(cli, many):
    return lambda *flags: cli("run", LIMITED, "--cases", many, "--jobs", 1, "--out", "out", *flags)


def invalid(out):
    return {id: result["outcome"] for id, result in results(out).items() if result["class"] == "invalid"}


def test_a_refusal_of_the_dtype_is_inconclusive(judge, tmp_path):
    done = judge("--class=invalid", "--option=lacks=int8")
    assert done.returncode == 0 and "PARTIAL: 1 case inconclusive" in done.stdout
    assert invalid(tmp_path / "out") == {"many/uneven[float32]": "pass", "many/uneven[int8]": "inconclusive"}
    assert "no int8 kernel" in ElementTree.parse(tmp_path / "out/junit.xml").find(".//skipped").get("message")


def test_so_is_one_whose_control_is_wrong(judge, tmp_path):
    done = judge("--class=invalid", "--option=botches=split")
    assert done.returncode == 1 and "the run shows nothing" in done.stdout
    assert set(invalid(tmp_path / "out").values()) == {"inconclusive"}


def test_so_is_a_refusal_of_every_empty_input(cli, write, tmp_path):
    write(
        "kernel.py",
        """
        import slicecheck
        from slicecheck.adapters.reference import run as right

        def run(call):
            if not call.input.size:
                raise slicecheck.Refused("no empty tensors")
            return right(call)
        """,
    )
    cli("run", "kernel.py:run", "--match=survivors/skipped-checks/*", "--jobs=1", "--out=out")
    seen = {("/empty[" in id, outcome) for id, outcome in invalid(tmp_path / "out").items()}
    assert seen == {(True, "inconclusive"), (False, "pass")}


def test_it_never_makes_a_baseline_stale(judge, write, tmp_path):
    text = "edition: 1\nknown: [{reason: trusts, outcome: accepted, dtype: int8}]"
    known = write("known.yaml", text)
    assert judge("--class=invalid", "--option=lacks=int8", "--baseline", known).returncode == 0
    assert "BASELINE IS STALE" in judge("--class=invalid", "--baseline", known).stdout


def test_losing_a_control_is_a_regression(judge, cli, tmp_path):
    judge("--class=invalid")
    (tmp_path / "out").rename(tmp_path / "old")
    judge("--class=invalid", "--option=lacks=int8")
    assert (cli("diff", "old", "out").returncode, cli("diff", "out", "old").returncode) == (1, 0)


@pytest.mark.slow
def test_the_interpreter_agrees_with_every_control_of_the_corpus():
    cases = [entry.case for entry in Selection().load().entries if entry.golden.klass == "invalid"]
    controls = list({control.case.id: control for control in (refusal_control(c, "invalid") for c in cases)}.values())
    with Oracle(jobs=1) as oracle:
        assert [testimony.golden for testimony in oracle.ask([c.case for c in controls])] == [
            c.golden for c in controls
        ]
    for case in cases:
        control = refusal_control(case, "invalid").case
        assert (control.op, control.dtype, control.index_mode) == (case.op, case.dtype, case.index_mode)
        assert len(control.shape) == len(case.shape) or not case.shape
        assert bool(control.size) == bool(case.size)


def test_refusing_everything_does_not_pass_the_disputed_cases(cli, small):
    done = cli("run", f"{broken.__file__}:refuses", "--cases", small, "--class=disputed")
    assert done.returncode == 1 and "the run shows nothing" in done.stdout


def test_the_interpreter_is_not_inconclusive_on_a_type_that_it_lacks(cli):
    done = cli("run", "litert", "--class=disputed")
    assert done.returncode == 0 and "disputed" in done.stdout and "inconclusive" not in done.stdout, done.stdout


def test_refusing_a_type_that_the_interpreter_lacks_shows_nothing_by_itself(cli, tmp_path):
    case = "cases: [{name: wide, op: split, dtype: float64, shape: [4], axis: 0, num_splits: 2, expect: disputed}]"
    cases = make_corpus(tmp_path, case) / "small.yaml"
    done = cli("run", f"{broken.__file__}:refuses", "--cases", cases)
    assert done.returncode == 1 and "the run shows nothing" in done.stdout
    assert "Verdict: CONFORMS" in cli("run", "litert", "--cases", cases).stdout
