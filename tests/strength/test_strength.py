import re
from dataclasses import replace

import pytest

from slicecheck.adapters.host import answer
from slicecheck.corpus.case import Case
from slicecheck.corpus.profiles import load_profile
from slicecheck.corpus.selection import Selection
from slicecheck.strength import kernels
from slicecheck.strength.catalogue import FAULTS, find
from slicecheck.strength.fault import ALL, RANKS, Fault, Variant
from slicecheck.strength.score import score, summary, trials
from sliceoracle.ops import OPS, StridedSlice
from support import results

FAULTY = "slicecheck.strength.catalogue:Faulty"


@pytest.fixture(scope="module")
def bundled():
    return [entry for entry in Selection().load().entries if not entry.case.context]


@pytest.fixture(scope="module")
def by_op(bundled):
    return trials(entry for entry in bundled if entry.case.size <= 4096)


def test_the_catalogue_is_named_and_explained():
    assert len({fault.name for fault in FAULTS}) == len(FAULTS) >= 120
    for fault in FAULTS:
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", fault.name)
        assert fault.why.endswith(".")
        assert any(list(fault.variants(op)) for op in fault.ops), fault.name


@pytest.mark.slow
def test_the_bundled_corpus_leaves_no_survivor(bundled):
    """This also shows that each fault can show wherever it says so."""
    result = score(bundled, FAULTS)
    assert not result.survivors, summary(result, {fault.name: fault.why for fault in FAULTS}, len(bundled))


@pytest.mark.slow
def test_no_fault_shows_at_a_rank_that_it_does_not_declare(by_op):
    for fault in FAULTS:
        for op in fault.ops if fault.by_rank else ():
            outside = [trial for trial in by_op[op] if trial.rank in RANKS and trial.rank not in fault.ranks]
            assert not [trial.case.id for trial in outside[:200] if trial.catches(fault)], fault.name


def test_faults_are_confined_to_every_dtype_that_has_a_valid_case(bundled):
    valid = {(case.op, case.dtype) for case, golden in bundled if golden.klass == "valid"}
    assert valid == {(op, dtype) for op in OPS for dtype in OPS[op].DTYPES}


def test_a_kernel_without_a_fault_survives(by_op):
    """Else a catch could be the work of a builder, not of the fault that it was given."""
    builders = {
        "misread": kernels.misread(),
        "per_axis": kernels.per_axis(lambda axis: axis.at(axis.right.start)),
        "copied": kernels.copied(lambda copy: True, lambda copy: copy.runs()[:, :1] + range(copy.run)),
        "converted": kernels.converted(lambda y, call: y),
        "unchecked": kernels.unchecked("no such rule", lambda *_: True),
    }
    for name, kernel in builders.items():
        fault = Fault(name, "", ALL, kernel)
        assert not [trial.case.id for op in ALL for trial in by_op[op][:400] if trial.catches(fault)], name


def test_each_fault_passes_some_valid_case(by_op):
    for fault in FAULTS:
        for op in fault.ops if fault.name != "path-missing" else ():
            valid = (t for t in by_op[op] if t.golden.klass == "valid" and t.case.dtype in fault.dtypes)
            if list(fault.variants(op)):
                assert not all(trial.catches(fault) for trial in valid), (fault.name, op)


@pytest.mark.parametrize("begin", [-(2**63), 2**63 - 1, 1])
@pytest.mark.parametrize(("end", "stride"), [(2**63 - 1, 2**63 - 1), (2**63 - 1, 1), (-(2**63), -1)])
@pytest.mark.parametrize("offset", [False, True])
def test_no_fault_breaks_on_the_widest_indices(begin, end, stride, offset):
    params = StridedSlice((begin, 0), (end, 2), (stride, 1), offset=offset)
    call = Case("", (5, 3), "float32", params, index_dtype="int64")
    assert {answer(fault.run, call).kind for fault in FAULTS} == {"outputs", "refused"}


def test_a_broken_fault_is_not_counted_as_caught(small):
    broken = Fault("broken", "", ALL, lambda call: 1 / 0)
    with pytest.raises(RuntimeError, match="the fault broken broke"):
        score(Selection((str(small),)).load().entries, [broken])


@pytest.mark.slow
def test_smoke_is_small_and_catches_every_unconfined_fault_of_its_edition(bundled):
    profile = load_profile("smoke")
    chosen = [entry for entry in bundled if profile.accepts(entry.case, entry.golden.klass)]
    assert len(profile.include[0].match) == len(chosen) <= 300
    unconfined = [replace(fault, by_dtype=False, by_rank=False) for fault in FAULTS if fault.edition == 1]
    assert len(unconfined) == 415 and not score(chosen, unconfined).survivors
    assert {(case.op, case.dtype) for case, _ in chosen} >= {
        (op, dtype) for op in ALL for dtype in ("float32", "int8", "int64")
    }


def test_survivors_are_listed_by_dtype_and_rank(cli, small):
    # The only SLICE cases with a size of -1 have rank 2, in float32, int8 and int32.
    chosen = ["--fault", "rest-ignores-begin", "--dtype", "int8,int16", "--max-rank", "3"]
    run = cli("strength", "--cases", small, *chosen)
    assert run.returncode == 1
    assert run.stdout.splitlines() == [
        "rest-ignores-begin (slice) survives only in int16; rank 1 3",
        "unconfined: caught 1 of 1",
        "confined to a dtype or a rank: caught 2 of 5",
        "6 faulty kernels from 1 fault, on 5 cases: 3 survive",
    ]


def test_a_fault_must_be_caught_in_each_operator(small):
    result = score(Selection((str(small),)).load().entries, [find("negative-axis-refused")])
    assert Variant("negative-axis-refused", "split") not in result.survivors
    assert Variant("negative-axis-refused", "split_v") in result.survivors


def test_a_fault_runs_as_an_adapter_and_fails_the_same_cases(cli, small, tmp_path):
    options = ["--option", "fault=offset-not-advanced", "--option", "dtype=int8", "--option", "rank=2"]
    assert cli("run", FAULTY, *options, "--cases", small, "--out", "out", "--jobs", 1).returncode == 1
    failed = {id for id, result in results(tmp_path / "out").items() if result["outcome"] == "wrong"}
    fault, entries = find("offset-not-advanced"), Selection((str(small),)).load().entries
    caught = {t.case.id for op in ALL for t in trials(entries)[op] if t.case.dtype == "int8" and t.catches(fault)}
    assert failed == caught == {"small/thirds[int8]"}


def test_bad_requests_are_named(cli, small):
    run = cli("strength", "--fault", "size-taken-for-ends")
    assert (run.returncode, "did you mean `size-taken-for-end`" in run.stderr) == (2, True)
    run = cli("strength", "--cases", small, "--fault", "size-taken-for-end", "--op", "split")
    assert (run.returncode, "no fault" in run.stderr) == (2, True)


@pytest.mark.parametrize(("name", "count"), [("smoke", 300), ("micro", 3347), ("gpu", 850)])
def test_a_released_profile_gains_no_case(bundled, name, count):
    """tests/released shows that it loses none."""
    profile = load_profile(name)
    assert profile.edition == 1
    assert sum(e.case.edition == 1 and profile.accepts(e.case, e.golden.klass) for e in bundled) == count
