"""The cache of parsed case files never changes what is loaded."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from slicecheck.corpus import cache, entries
from slicecheck.corpus.selection import Selection
from slicecheck.support.errors import InputError
from slicecheck.tools.regenerate import regenerate


@pytest.fixture
def cases(many, tmp_path, monkeypatch):
    monkeypatch.setenv("SLICECHECK_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(many, tmp_path / "cases")


def load(cases):
    return Selection((str(cases),)).load()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_an_unchanged_file_is_parsed_once(cases, monkeypatch):
    first = load(cases)
    monkeypatch.delattr(entries, "read_content")
    assert load(cases) == first


def test_other_code_parses_it_again(cases, monkeypatch, tmp_path):
    load(cases)
    monkeypatch.setattr(cache, "_code", lambda: b"a later release")
    load(cases)
    assert len(list((tmp_path / "cache").iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "old", "new", "problem"),
    [("many.yaml", "begin: [1]", "begin: [0]", "stale"), ("many.golden.json", '"valid"', '"vapid"', "damaged")],
)
def test_an_edit_of_the_same_size_is_seen(cases, name, old, new, problem):
    load(cases)
    edit(cases / name, old, new)
    with pytest.raises(InputError, match=problem):
        load(cases)


def test_regeneration_sees_drift_through_it(cases):
    edit(cases / "many.golden.json", '"cases": {\n', '"cases": {\n"gone": {},\n')
    load(cases)
    assert "many/gone: the golden has no case" in regenerate((str(cases),), "litert", 1, True, None)[0]


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"box", b"bax")]
)
def test_a_damaged_record_is_replaced(cases, tmp_path, damage):
    first = load(cases)
    (record,) = (tmp_path / "cache").iterdir()
    record.write_bytes(damaged := damage(record.read_bytes()))
    assert load(cases) == first and record.read_bytes() != damaged


def test_a_place_that_cannot_be_written_only_costs_time(cases, tmp_path):
    (tmp_path / "cache").write_text("a file, which not even root can write into")
    assert load(cases) == load(cases)


def test_several_runs_share_it(cases, tmp_path):
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(load, [cases] * 4)
    assert all(other == first for other in (*others, load(cases)))
    assert len(list((tmp_path / "cache").iterdir())) == 1
