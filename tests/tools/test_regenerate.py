import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slicecheck.corpus.describe import describe
from slicecheck.corpus.selection import Selection
from slicecheck.support.errors import InputError
from slicecheck.tools.regenerate import regenerate
from support import damaged, make_corpus, require_module


@pytest.fixture
def folder(small, tmp_path):
    return shutil.copytree(small, tmp_path / "cases")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_missing_and_stale_goldens_name_the_command(cli, folder):
    edit(folder / "small.yaml", '"2:0"', '"3:0"')
    done = cli("run", "reference", "--cases", "cases")
    assert done.returncode == 2
    assert "small/nothing is stale; run `slicecheck regenerate cases/small.yaml`" in done.stderr
    (folder / "small.golden.json").unlink()
    assert "goldens are missing; run `slicecheck regenerate" in cli("list", "--cases", "cases").stderr
    assert cli("regenerate", "cases/small.yaml").returncode == 0
    assert "small/nothing" in cli("list", "--cases", "cases", "--op", "strided_slice").stdout.split()


def test_a_new_version_alone_is_no_drift(cli, folder):
    edit(folder / "small.golden.json", '"engine": "litert ', '"engine": "litert 0.')
    before = snapshot(folder)
    done = cli("regenerate", "cases", "--check")
    assert done.returncode == 0
    assert "the stored goldens are from litert 0." in done.stdout
    assert snapshot(folder) == before


def test_a_new_version_is_written_although_the_cache_has_the_same_goldens(cli, folder):
    before = snapshot(folder)
    edit(folder / "small.golden.json", '"engine": "litert ', '"engine": "litert 0.')
    assert cli("list", "--cases", "cases").returncode == cli("regenerate", "cases").returncode == 0
    assert snapshot(folder) == before


def test_check_lists_what_stops_gating_first(cli, folder):
    path = folder / "small.golden.json"
    stored = json.loads(path.read_text())
    cases = stored["cases"]
    cases["row"]["outputs"][0]["values"][0] = 77.0
    cases["lost-entry"] = {
        "call": cases["lost-entry"]["call"],
        "class": "valid",
        "outputs": cases["lost-entry"]["rules"],
    }
    path.write_text(json.dumps(stored))
    before = snapshot(folder)
    done = cli("regenerate", "cases", "--check")
    lines = done.stdout.splitlines()
    assert done.returncode == 1
    assert lines[0].startswith("engine: litert 2.")
    assert lines[1] == "small/lost-entry (stops gating)"
    assert lines[2].startswith("  old: valid, shape [2]: ") and "interpreter: shape [4]: " in lines[3]
    assert lines[4] == "small/row" and "shape [5]: 77.0 " in lines[5] and "77.0 " not in lines[6]
    assert snapshot(folder) == before


def test_a_wrong_expect_writes_nothing_but_candidates(cli, folder, tmp_path):
    edit(folder / "small.yaml", "size: [3], expect: invalid", "size: [2], expect: invalid")
    before = snapshot(folder)
    done = cli("regenerate", "cases")
    assert done.returncode == 1
    assert "small/past-end: `expect` is invalid, but it is valid" in done.stdout
    assert cli("regenerate", "cases", "--out", "review").returncode == 1
    assert snapshot(folder) == before
    assert json.loads((tmp_path / "review/small.golden.json").read_text())["cases"]["past-end"]["class"] == "valid"


@pytest.mark.slow
def test_candidates_replace_only_their_own_earlier_output(folder, tmp_path):
    review = tmp_path / "review"

    def again(source=folder, out=review):
        return regenerate((str(source),), "litert", 1, False, out)[1]

    assert again() == 0
    edit(folder / "small.yaml", '"2:0"', '"3:0"')
    assert again() == 0 and '"3:0"' in (review / "small.yaml").read_text()
    other = shutil.copytree(folder, tmp_path / "other")
    edit(other / "small.yaml", '"3:0"', '"4:0"')
    before = snapshot(review), snapshot(other)
    with pytest.raises(InputError, match="belongs to the regeneration of"):
        again(other)
    with pytest.raises(InputError, match="this command did not write it"):
        again(out=other)
    with pytest.raises(InputError, match="holds these very cases"):
        again(other, other)
    assert (snapshot(review), snapshot(other)) == before
    edit(review / "small.yaml", '"3:0"', '"5:0"')
    with pytest.raises(InputError, match="it was edited since"):
        again()


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_every_golden_whole(folder, monkeypatch, fault):
    shutil.copy(folder / "small.yaml", folder / "second.yaml")
    edit(folder / "small.yaml", '"2:0"', '"3:0"')
    before, real, written = snapshot(folder), Path.write_bytes, []

    def failing(path, data):
        written.append(real(path, data[:50]))
        if len(written) == 2:
            raise fault

    monkeypatch.setattr(Path, "write_bytes", failing)
    with pytest.raises((InputError, KeyboardInterrupt)):
        regenerate((str(folder),), "litert", 1, False, None)
    assert snapshot(folder) == before


def test_goldens_keep_every_bit(tmp_path):
    text = 'op: slice\ncases: [{name: a, shape: [3], begin: [0], size: [3], values: [-0.0, "bits(0x7fa00001)", 1e-45]}]'
    ((_, golden),) = Selection((str(make_corpus(tmp_path, text)),)).load().entries
    assert golden.rules[0].data == bytes.fromhex("00000080 0100a07f 01000000")


def test_show_gives_parameters_notation_input_and_output(cli, small):
    text = cli("show", "small/box[int32]", "--cases", small).stdout
    for part in ("size             [2, -1]", "x[1:3, 2:]", "input [4, 7]", "expected output 0 [2, 5]", "0000010 "):
        assert part in text
    assert "2 does not divide the axis length 5" in cli("show", "small/uneven", "--cases", small).stdout


@settings(max_examples=200)
@given(st.data())
@pytest.mark.slow
def test_damaged_goldens_are_read_or_refused(small, tmp_path_factory, data):
    folder = shutil.copytree(small, tmp_path_factory.getbasetemp() / "fuzz-goldens", dirs_exist_ok=True)
    path = folder / "small.golden.json"
    path.write_text(json.dumps(data.draw(damaged(json.loads(path.read_text())))))
    try:
        assert all(map(describe, Selection((str(folder),)).load().entries))
    except InputError as error:
        assert "slicecheck" in str(error)  # the command that mends it


def test_tensorflow_gives_the_same_goldens(cli):
    require_module("tensorflow", 'pip install ".[tensorflow]"')
    done = cli("regenerate", "--check", "--engine", "tensorflow")
    assert done.returncode == 0, done.stdout
    assert done.stdout.startswith("engine: tensorflow 2.")
