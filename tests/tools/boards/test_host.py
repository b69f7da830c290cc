"""The `main` for a PC: its exit status is that of an import of its log."""

import subprocess

import pytest

from boards_support import FAULTS, HARMLESS, STRICT, C, exported, judged, unusual, with_fault
from slicecheck.tools.boards import export
from support import require_program


def built(folder, program, *flags):
    sources = [folder / "host/main.c", *folder.glob("*.c"), C / "faulty.c"]
    subprocess.run([require_program("gcc", "gcc"), *STRICT, *flags, "-I", folder, *sources, "-o", program], check=True)
    return program


@pytest.fixture(scope="module")
def check(folder, tmp_path_factory):
    return built(folder, tmp_path_factory.mktemp("host") / "check", "-std=c99", "-DTIMEOUT_SECONDS=2")


@pytest.mark.parametrize("fault", [*HARMLESS, *FAULTS, "wrong-on-first-control"])
def test_it_fails_the_cases_that_import_fails(check, read, fault):
    done = with_fault(fault, check)
    failed = {f"small/{id}".replace("ï", "_") for id, result in read(done.stdout.encode()).items() if result.failed}
    assert {line.split(": ")[1] for line in done.stderr.splitlines()[:-1]} == failed
    assert done.returncode == bool(failed) == (fault not in HARMLESS)


@pytest.mark.parametrize(("fault", "said"), [("traps", "Illegal|Trace"), ("exits", "status 0"), ("hangs", "hung")])
@pytest.mark.slow
def test_it_goes_on_after_a_death(check, read, fault, said):
    done = with_fault(fault, check)
    results = read(done.stdout.encode())
    assert done.returncode == 1 and done.stderr.startswith("crashed: small/box[int8]\n")
    assert unusual(results) == {"box[int8]": "crash", "odd[string]": "skipped", "nul": "skipped"}
    assert any(word in results["box[int8]"].log for word in said.split("|"))


def test_skips_show_nothing_and_break_a_claim(cases, tmp_path, write):
    profile = write("claim.yaml", "include: [{dtype: float32}]")
    claimed = built(exported(cases, tmp_path / "a", profile=str(profile)), tmp_path / "claimed")
    assert [with_fault("unsupported", claimed, *flags).returncode for flags in ([], ["--allow-skips"])] == [1, 0]
    out = exported(cases, tmp_path / "b", op="slice")
    done = with_fault("unsupported", built(out, tmp_path / "slices"))
    assert done.returncode == 1 and "no valid case passed" in done.stderr and "1 inconclusive" in done.stderr
    (tmp_path / "log").write_text(done.stdout)
    assert judged(out, tmp_path / "log")["past-end"].outcome == "inconclusive"


@pytest.mark.parametrize(("kind", "limit"), [("c", "HUGE_SOURCE"), ("gtest", "HUGE_TESTS")])
def test_a_huge_source_comes_with_a_warning(cases, tmp_path, monkeypatch, capsys, kind, limit):
    monkeypatch.setattr(export, limit, 50_000)
    for name, warned in (("row", False), ("large", True)):
        exported(cases, tmp_path / name, kind, match=f"*/{name}")
        assert ("Warning: writing a source file" in capsys.readouterr().out) == warned
