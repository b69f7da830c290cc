"""Files that the first release stored still open, and mean what they meant."""

import pytest
from released_support import FIXTURES, all_right, assert_status, copy_fixtures, outcomes, read_run


@pytest.fixture(autouse=True)
def _fixtures(tmp_path):
    copy_fixtures(tmp_path)


def assert_kept(old, new, where="results.json"):
    """All that `old` holds is in `new`, which may have more keys at any depth."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{where} has lost {key}"
            assert_kept(value, new[key], f"{where}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for index, value in enumerate(old):
            assert_kept(value, new[index], f"{where}[{index}]")
    else:
        assert new == old, where


def by_id(run):
    return {result["id"]: result for result in run["results"]}


def test_goldens_have_not_drifted(cli):
    assert_status(cli("regenerate", "cases", "--check", "--jobs", 1), 0)


def test_a_profile_takes_the_same_cases(cli):
    done = cli("list", "--cases", "cases", "--profile", "profile.yaml")
    assert_status(done, 0)
    names = "columns[constant] masks offset nothing box[float32] box[int8] values halves[float32]"
    assert done.stdout.split() == [f"mine/{name}" for name in names.split()]


def test_a_baseline_still_gates_a_new_run(cli, tmp_path):
    gate = ("--cases", "cases", "--baseline", "known.yaml", "--jobs", 1)
    assert_status(cli("run", "programs/adapters.py:buggy", *gate, "--out", "same"), 0)
    assert read_run(tmp_path / "same")["verdict"] == "as baselined"
    assert outcomes(tmp_path / "same") == outcomes(FIXTURES / "results/baselined")
    assert_status(cli("diff", "results/baselined", "same"), 0)

    assert_status(cli("run", "programs/adapters.py:run", *gate, "--out", "mended"), 1)
    assert read_run(tmp_path / "mended")["verdict"] == "baseline is stale"
    assert_status(cli("diff", "mended", "results/plain"), 1)


@pytest.mark.parametrize(
    ("given", "same_as", "status"),
    [
        (["results/plain"], "plain", 1),
        (["results/baselined"], "baselined", 0),
        (["results/shard-1", "results/shard-2"], "plain", 1),
        (["results/plain", "--baseline", "known.yaml"], "baselined", 0),
    ],
    ids=["plain", "baselined", "shards", "gated-later"],
)
def test_report_loses_nothing_of_stored_results(cli, tmp_path, given, same_as, status):
    assert_status(cli("report", *given, "--out", "again"), status)
    old, new = read_run(FIXTURES / "results" / same_as), read_run(tmp_path / "again")
    assert_kept(by_id(old), by_id(new))
    documented = "format verdict status complete adapter oracle selection disputed baseline tallies causes"
    assert_kept({key: old[key] for key in documented.split() if key in old}, new)
    for view in ("report.html", "junit.xml", "summary.md"):
        assert (tmp_path / "again" / view).stat().st_size


def test_a_missing_shard_is_still_noticed(cli):
    assert_status(cli("report", "results/shard-1", "--baseline", "known.yaml", "--out", "again"), 3)


def test_stored_results_of_a_kernel_that_keeps_state_still_fail(cli):
    assert_status(cli("report", "results/stateful", "--out", "again"), 1)


def test_a_serial_log_is_judged_as_before(cli, tmp_path):
    assert_status(cli("import", "exports/c", "exports/c/serial.log", "--out", "out"), 1)
    got = outcomes(tmp_path / "out")
    # No legal SPLIT passed on this target, so its refusal of an illegal one need not count as a pass.
    assert got.pop("mine/uneven") in ("pass", "inconclusive")
    expected = all_right({"halves[float32]": "wrong", "halves[int16]": "wrong", "words": "skipped"})
    del expected["mine/uneven"]
    assert got == expected
    assert_kept({"valid": {"pass": 15, "wrong": 2, "skipped": 1}}, read_run(tmp_path / "out")["tallies"])


def test_a_folder_of_outputs_is_judged_as_before(cli, tmp_path):
    assert_status(cli("import", "exports/npy", "exports/npy/outputs", "--out", "out"), 1)
    expected = {"mine/halves[float32]": "pass", "mine/halves[int16]": "wrong", "mine/uneven": "pass"}
    assert outcomes(tmp_path / "out") == expected
