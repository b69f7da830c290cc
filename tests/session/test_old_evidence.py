"""What an earlier run left must never pass for a later one's."""

import pytest

from support import results

GOOD = "from slicecheck.adapters.reference import run"


@pytest.fixture
def shard(cli, small, write):
    write("kernel.py", GOOD)
    return lambda i, *flags: cli("run", "kernel.py:run", "--cases", small, f"--shard={i}/2", f"--out=s{i}", *flags)


@pytest.mark.parametrize(
    ("source", "flags"),
    [("def run(call:", []), (GOOD, ["--dtype=flaot"]), (GOOD, ["--no-such-flag"]), (GOOD, ["--baseline=gone.yaml"])],
)
def test_shards_that_did_not_run_do_not_merge(shard, cli, write, tmp_path, source, flags):
    assert [shard(i).returncode for i in (1, 2)] == [0, 0]
    assert cli("report", "s1", "s2", "--out=all").returncode == 0
    write("kernel.py", source)
    assert [shard(i, *flags).returncode for i in (1, 2)] == [2, 2]
    done = cli("report", "s1", "s2", "--out=all")
    assert done.returncode == 2 and "its last run did not finish" in done.stderr
    for folder in ("s1", "all"):  # nothing is lost, and nothing that CI picks up is left
        assert {path.suffix for path in (tmp_path / folder).iterdir()} == {".old"}


@pytest.mark.parametrize("changed", ["kernel.py", "imported.py"])
def test_shards_of_two_versions_of_an_adapter_do_not_merge(shard, cli, write, changed):
    write("imported.py", GOOD)
    write("kernel.py", "from imported import run")
    shard(1)
    write(changed, GOOD + "\n# changed")
    shard(2)
    assert "differ in the adapter's source" in cli("report", "s1", "s2").stderr


def test_an_earlier_merge_among_the_shards_is_not_a_run(shard, cli, write, tmp_path):
    assert [shard(i).returncode for i in (1, 2)] == [0, 0] and cli("report", "s1", "s2", "--out=s3").returncode == 0
    write("kernel.py", "def run(call): return [call.input]")
    assert [shard(i, "--no-experiments").returncode for i in (1, 2)] == [1, 1]
    assert cli("report", "s1", "s2", "s3", "--out=s3").returncode == 1
    assert results(tmp_path / "s3")["small/row"]["outcome"] == "wrong"


def test_help_and_a_report_in_place_leave_the_results(shard, cli, tmp_path):
    shard(1)
    shard(1, "--help")
    assert cli("report", "s1", "--out=s1").returncode == 3
    assert len(results(tmp_path / "s1")) == 10


def test_a_comparison_does_not_leave_an_older_run_beside_it(shard, cli, small, tmp_path):
    for name in ("a", "b", "both"):
        cli("run", "kernel.py:run", "--cases", small, "--out", name)
    assert cli("report", "a", "b", "--out=both").returncode == 0
    assert not (tmp_path / "both/results.json").exists()


def test_a_shard_of_skips_leaves_the_verdict_to_the_merged_run(cli, small, write):
    source = """
        import slicecheck
        from slicecheck.adapters.reference import run as right

        def run(call):
            if call.dtype != "int16":
                raise slicecheck.Unsupported("only int16")
            return right(call)
    """
    write("kernel.py", source)
    for flags, merged in (([], 0), (["--dtype=float32"], 1)):
        for i in (1, 2):
            assert (
                cli("run", "kernel.py:run", "--cases", small, f"--shard={i}/2", f"--out=s{i}", *flags).returncode == 0
            )
        assert cli("report", "s1", "s2").returncode == merged
