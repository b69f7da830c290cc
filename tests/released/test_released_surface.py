"""Every id, flag and name of the first release is still there. More may be added."""

import gzip
import hashlib
import json
import re
from pathlib import Path

import pytest
from released_support import FIXTURES, all_right, assert_status, run_pytest

import slicecheck

CASES = Path(__file__).resolve().parents[2] / "cases"
SURFACE = json.loads((FIXTURES / "surface.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def corpus():
    """Each released case's id, golden's digest and profiles."""
    lines = gzip.decompress((FIXTURES / "corpus.tsv.gz").read_bytes()).decode().splitlines()
    assert len(lines) == 11_569
    return [line.split("\t") for line in lines]


def digest(golden):
    fields = [golden.get(key) for key in ("call", "class", "outputs", "rules", "interpreter")]
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()[:6]


def missing_flags(flags, done):
    assert_status(done, 0)
    # Only where a flag is defined: another flag's help may mention it.
    return set(flags) - set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", done.stdout, re.MULTILINE))


def test_every_golden_is_unchanged(corpus):
    now = {}
    for path in CASES.rglob("*.golden.json"):
        stem = path.relative_to(CASES).as_posix().removesuffix(".golden.json")
        for name, golden in json.loads(path.read_text(encoding="utf-8"))["cases"].items():
            now[f"{stem}/{name}"] = digest(golden)
    assert [case for case, _, _ in corpus if case not in now] == []
    assert [case for case, released, _ in corpus if now[case] != released] == []


@pytest.mark.parametrize("profile", SURFACE["profiles"])
def test_a_bundled_profile_keeps_its_cases(cli, corpus, profile):
    done = cli("list", "--profile", profile)
    assert_status(done, 0)
    released = {case for case, _, profiles in corpus if profile in profiles.split(",")}
    assert released
    assert sorted(released - set(done.stdout.splitlines())) == []


@pytest.mark.parametrize("command", SURFACE["commands"])
def test_a_command_keeps_its_flags(cli, command):
    assert not missing_flags(SURFACE["commands"][command], cli(command, "--help"))


def test_pytest_keeps_its_flags(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    assert not missing_flags(SURFACE["pytest_flags"], run_pytest(tmp_path, "-p", "slicecheck.pytest_plugin", "--help"))


@pytest.mark.parametrize("adapter", SURFACE["adapters"])
def test_a_bundled_adapter_keeps_its_name_and_options(cli, adapter):
    """Options are checked in order before a runtime starts, so the error must be about the last one."""
    if adapter == "delegate":  # it hands unknown options on to the library
        options = ["max_workers=1", "path=./not_there.so"]
    else:
        options = [*(f"{option}=1" for option in SURFACE["adapters"][adapter]), "not_there=1"]
    done = cli("run", adapter, "--cases", FIXTURES / "cases", "--jobs", 1, *(f"--option={o}" for o in options))
    assert_status(done, 2)
    assert "not_there" in done.stderr
    for option in SURFACE["adapters"][adapter]:
        assert f"unknown option `{option}`" not in done.stderr


def test_a_filter_takes_every_feature(cli, tmp_path):
    filters = [{key: feature} for feature in SURFACE["features"] for key in ("with", "without")]
    (tmp_path / "all.yaml").write_text(json.dumps({"why": "Every feature.", "include": filters}), encoding="utf-8")
    done = cli("list", "--cases", FIXTURES / "cases", "--profile", "all.yaml")
    assert_status(done, 0)
    assert set(done.stdout.split()) == set(all_right())


@pytest.mark.parametrize("name", SURFACE["names"])
def test_a_public_name_is_still_exported(name):
    assert name in slicecheck.__all__
    assert callable(getattr(slicecheck, name))
