"""A kernel author's loop: claim a part, run it, and run again what failed."""

import json

import pytest

import broken
import unsound
from slicecheck.results.claim import claim
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from support import results

MOODY = f"{broken.__file__}:Moody"
TWO_BUGS = "--option=plan=split_v=wrong,slice.int8=crash"


def load(small, **flags):
    return settings.selection(str(small), **flags).load()


def names(corpus):
    return [entry.case.name for entry in corpus.entries]


def test_features_select(small):
    assert names(load(small, having="runtime-indices")) == ["columns[runtime]"]
    assert names(load(small, having=["quantized"], without="negative-stride", op="strided_slice,slice")) == [
        "box[int8]"
    ]
    with pytest.raises(InputError, match=r"--without: .*did you mean `ellipsis`"):
        load(small, without="elipsis")


def test_the_last_profile_counts_and_says_so(small, capsys):
    assert names(load(small, profile=["micro", "gpu"])) == names(load(small, profile="gpu"))
    assert "only the last --profile counts: gpu, not micro" in capsys.readouterr().err


def test_a_budget_lies_within_the_selection_and_is_dealt_to_shards(small):
    chosen = load(small, budget=4, dtype="float32")
    assert len(chosen.entries) == 4 and {entry.case.dtype for entry in chosen.entries} == {"float32"}
    assert chosen.selection.outside == 15
    halves = [names(load(small, budget=4, dtype="float32", shard=shard)) for shard in ("1/2", "2/2")]
    assert sorted(halves[0] + halves[1]) == sorted(names(chosen))
    assert len(load(small, budget=1000).entries) == 19


def test_the_claim_is_in_words(small, write):
    text = "include: [{op: [slice, split], dtype: [int8, float32], max_rank: 2}]\nexclude: [{class: invalid}]"
    profile = write("claim.yaml", text)
    said = claim(load(small, profile=profile, without="large").selection)
    assert (
        "(all cases of SLICE and SPLIT in int8 or float32 up to rank 2; except invalid cases; up to edition 1)" in said
    )
    assert said.endswith("of those, all cases without large. Not tested: 16 cases outside that selection.")
    assert claim(load(small).selection) == f"all cases of {small}."
    assert "Not tested: 18 cases" in claim(load(small, match="small/row").selection)


def test_every_view_states_the_claim(cli, small, tmp_path):
    done = cli("run", "reference", "--cases", small, "--dtype", "int16", "--out", "out")
    views = [(tmp_path / "out" / name).read_text() for name in ("summary.md", "junit.xml", "report.html")]
    assert all("in int16. Not tested: 18 cases" in view for view in (done.stdout, *views))


def test_a_model_that_is_partly_untested_does_not_conform(cli, write):
    write("model.yaml", "untested: 10\ncases: [{name: a, op: split, shape: [4], axis: 0, num_splits: 2}]")
    cli("regenerate", "model.yaml")
    done = cli("run", "reference", "--cases", "model.yaml")
    assert done.returncode == 0 and "PARTIAL: 10 operators of the model untested" in done.stdout


def test_a_rerun_shows_the_fixes_and_keeps_the_full_report(cli, small, tmp_path):
    cli("run", MOODY, "--cases", small, TWO_BUGS, "--no-experiments")
    (full,) = (tmp_path / "reports").iterdir()
    rerun, before = full.with_name(f"{full.name}-rerun"), (full / "results.json").read_bytes()
    assert cli("run", MOODY, "--failed", full, "--option=plan=slice.int8=crash", "--no-experiments").returncode == 1
    assert set(results(rerun)) == {"small/box[int8]", "small/thirds[float32]", "small/thirds[int8]"}
    assert (full / "results.json").read_bytes() == before
    done = cli("diff", full, rerun)
    assert done.returncode == 0 and "Fixes: 2" in done.stdout and "nothing of 16 other cases" in done.stdout
    assert "Only in the old run" not in done.stdout

    causes = json.loads(before)["causes"]
    for number, cause in enumerate(causes, 1):
        ids = settings.selection(failed=full, cause=number).rerun.ids
        assert cause["example"] in ids and len(ids) == cause["failing"]
    with pytest.raises(InputError, match="has 2 causes, so there is no cause 3"):
        settings.selection(failed=full, cause=3)
    with pytest.raises(InputError, match="the case files lack 3 cases"):
        settings.selection("builtin", failed=full).load()

    assert cli("run", MOODY, "--failed", rerun).returncode == 0  # from the folder that it writes to
    assert set(results(rerun)) == {"small/box[int8]"}
    with pytest.raises(InputError, match="nothing failed"):
        settings.selection(failed=rerun)


def test_a_rerun_does_not_pass_a_kernel_that_keeps_state(cli, many):
    kernel = f"{unsound.__file__}:Periodic", "--jobs=1", "--no-experiments"
    assert cli("run", *kernel, "--cases", many, "--out", "out").returncode == 1
    done = cli("run", *kernel, "--failed", "out")
    assert done.returncode == 1 and "the whole run is repeated" in done.stderr


def test_a_rerun_proves_no_fix_of_what_was_not_seen_to_fail_alone(cli, many, tmp_path):
    kernel = f"{unsound.__file__}:Limited", "--jobs=1"
    assert cli("run", *kernel, "--cases", many, "--option=botches=slice", "--out=first").returncode == 1
    shared = sum(r["outcome"] == "wrong" and not r.get("confirmed") for r in results(tmp_path / "first").values())
    done = cli("run", *kernel, "--failed=first", "--out=second")
    assert done.returncode == 0 and f"PARTIAL: {shared} cases had not been seen to fail alone" in done.stdout
    assert f"Of the fixes, {shared} had not been seen to fail alone" in cli("diff", "first", "second").stdout
    assert "CONFORMS" in cli("run", *kernel, "--cases", many, "--out=whole").stdout
    assert "Of the fixes" not in cli("diff", "first", "whole").stdout


def test_a_smaller_run_shows_no_fix_of_a_failure_that_needs_earlier_calls(cli, many, tmp_path):
    kernel = f"{unsound.__file__}:Periodic", "--jobs=1", "--cases", many
    cli("run", *kernel, "--out=whole")
    failure = next(id for id, result in results(tmp_path / "whole").items() if "after" in result)
    assert cli("run", *kernel, "--match", failure, "--out=alone").returncode == 0
    said = cli("diff", "whole", "alone").stdout
    assert "Fixes" not in said and f"Other changes: 1\n  {failure}: wrong -> pass" in said
    assert cli("run", *kernel, "--option=n=49", "--out=moved").returncode == 1
    assert "Fixes" not in cli("diff", "whole", "moved").stdout


def test_a_cause_needs_its_run():
    with pytest.raises(InputError, match="--cause needs --failed"):
        settings.selection(cause=1)


def test_a_rerun_demands_what_its_run_did(cli, small, tmp_path):
    flags = "reference", "--no-experiments", "--cases", small, "--class=disputed"
    assert cli("run", *flags, "--disputed=interpreter", "--out=strict").returncode == 1
    assert cli("run", *flags, "--failed=strict").returncode == 1
    assert cli("run", *flags, "--out=lax").returncode == 0
    assert "Fixes" not in cli("diff", "strict", "lax").stdout
