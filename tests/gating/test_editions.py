"""A corpus can grow without turning anyone's CI red."""

import pytest
import yaml

import unsound
from support import make_corpus, results

OLD = """
op: slice
cases:
  - {name: a, shape: [4], begin: [1], size: [2]}
  - {name: b, op: split, shape: [4], axis: 0, num_splits: 2}
"""
NEW = """\
  - {name: fails, edition: 2, op: split_v, shape: [4], axis: 0, size_splits: [1, 3]}
  - {name: passes, edition: 2, op: split, dtype: int8, shape: [4], axis: 0, num_splits: 2}
"""


@pytest.fixture
def judge(cli, tmp_path):
    (tmp_path / "cases").mkdir()
    make_corpus(tmp_path / "cases", OLD + NEW)
    return lambda *flags: cli("run", f"{unsound.__file__}:Limited", "--cases=cases", "--jobs=1", "--out=out", *flags)


def test_newer_cases_are_reported_and_gate_only_after_an_update(judge, write, tmp_path):
    known = write("known.yaml", "known: []")
    done = judge("--baseline", known, "--option=botches=split_v")
    assert done.returncode == 0 and "1 new case failed" in done.stdout and "CONFORMS" not in done.stdout
    assert {id for id, r in results(tmp_path / "out").items() if r.get("baseline") == "new"} == {
        "small/fails",
        "small/passes",
    }
    assert judge("--baseline", known, "--update-baseline").returncode == 0
    assert yaml.safe_load(known.read_text())["edition"] == 2
    assert judge("--baseline", known, "--option=botches=split_v").returncode == 1


def test_a_newer_case_that_passes_makes_no_entry_stale(judge, write):
    known = write("known.yaml", "known: [{reason: no int8, outcome: refused, dtype: int8}]")
    assert judge("--baseline", known).returncode == 0
    write("known.yaml", "edition: 2\n" + known.read_text())
    assert "BASELINE IS STALE" in judge("--baseline", known).stdout


def test_without_a_baseline_every_edition_gates_unless_one_is_pinned(judge):
    assert [judge("--option=botches=split_v", *flags).returncode for flags in ([], ["--edition=1"])] == [1, 0]


@pytest.mark.parametrize(
    ("text", "flags", "count"),
    [("", [], 2), ("edition: 2", [], 4), ("edition: latest", [], 4), ("", ["--edition=2"], 4)],
)
def test_a_profile_claims_the_edition_that_it_names(judge, write, tmp_path, text, flags, count):
    judge("--profile", write("mine.yaml", f"why: all\n{text}"), *flags)
    assert len(results(tmp_path / "out")) == count
