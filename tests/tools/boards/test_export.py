"""The export's folder and manifest, and the way back through output files."""

import io
import json
import os
import pickle
import shutil

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from hypothesis import given
from hypothesis import strategies as st

from boards_support import exported, judged, unusual
from slicecheck.support.errors import InputError
from slicecheck.tools.boards import export as exporting
from slicecheck.tools.boards.leftovers import leftovers
from slicecheck.tools.boards.manifest import folder_of, read_manifest
from slicecheck.tools.boards.npy import from_npy, to_npy
from sliceoracle.dtypes import DTYPES, to_bytes
from sliceoracle.inputs import generate
from support import make_corpus, results

LIKE = """
cases:
  - {name: even, op: split, shape: [4], axis: 0, num_splits: 2}
  - {name: odd, op: split, shape: [5], axis: 0, num_splits: 2, expect: invalid, matrix: {dtype: [float32, int8]}}
"""


def listed(folder):
    return {
        case["id"].removeprefix("small/"): case for case in json.loads((folder / "manifest.json").read_text())["cases"]
    }


def tree(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def answer_rightly(folder):
    for case in (case for case in listed(folder).values() if "folder" in case):
        home, names = folder / case["folder"], case["files"].get("expected") or case["files"].get("rules")
        for i, name in enumerate(names or ()):
            shutil.copy(home / name, (home / f"output{i}").with_suffix(name[-4:]))
        if not names:
            (home / "status.txt").write_text("refused: illegal\n")
    return folder


@pytest.mark.parametrize("kind", ["npy", "tflite", "c", "gtest"])
def test_an_export_is_reproducible_and_stands_alone(cases, cli, tmp_path, monkeypatch, kind):
    own = shutil.copytree(cases, tmp_path / "own")
    done = cli("export", "--format", kind, "--cases", "own", "--out", "a", env={"PYTHONHASHSEED": "1"})
    assert done.returncode == 0, done.stderr
    monkeypatch.chdir(tmp_path)
    assert tree(tmp_path / "a") == tree(exported("own", tmp_path / "b", kind))
    entries = {entry.case.id: entry for entry in exporting.Selection((str(own),)).load().entries}
    shutil.rmtree(own)
    items = [item for item in read_manifest(tmp_path / "a").items if not item.is_control]
    assert {item.entry.case.id: item.entry.golden for item in items} == {id: e.golden for id, e in entries.items()}
    assert [item.entry.case.id in done.stdout for item in items] == [bool(item.place.left_out) for item in items]


def test_a_harness_in_numpy_goes_through_the_gate(cases, cli, tmp_path):
    folder = exported(cases, tmp_path / "export", "npy", op="slice")
    for case in listed(folder).values():
        x, home = np.load(folder / case["folder"] / "input0.npy"), tmp_path / "outputs" / case["folder"]
        home.mkdir(parents=True)
        pairs = zip(case["params"]["begin"], case["params"]["size"], strict=True)
        np.save(home / "output0.npy", x[tuple(slice(b, None if s < 0 else b + s) for b, s in pairs)])
    command = ("import", "export", "outputs", "--out", "out")
    assert cli(*command).returncode == 1
    outcomes = {id: result["outcome"] for id, result in results(tmp_path / "out").items()}
    assert outcomes.pop("small/past-end") == "accepted" and set(outcomes.values()) == {"pass"}
    assert (tmp_path / "out" / "report.html").exists()
    cli(*command, "--baseline", "known.yaml", "--update-baseline")
    assert cli(*command, "--baseline", "known.yaml").returncode == 0
    (tmp_path / "outputs" / listed(folder)["large"]["folder"] / "output0.npy").unlink()
    assert cli(*command, "--baseline", "known.yaml").returncode == 3


def test_the_interpreter_passes_on_exported_models(cases, tmp_path):
    folder = exported(cases, tmp_path / "export", "tflite", dtype="float32,int8,int16", klass="valid,invalid")
    for case in listed(folder).values():
        home = folder / case["folder"]
        try:
            model = Interpreter(str(home / "model.tflite"), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
            model.allocate_tensors()
            for name, tensor in zip(case["files"]["input"], model.get_input_details(), strict=True):
                model.set_tensor(tensor["index"], np.fromfile(home / name, tensor["dtype"]).reshape(tensor["shape"]))
            model.invoke()
        except RuntimeError as error:
            (home / "status.txt").write_text(f"refused {error}")
            continue
        for i, tensor in enumerate(model.get_output_details()):
            model.get_tensor(tensor["index"]).tofile(home / f"output{i}.bin")
    found = judged(folder, folder)
    assert not unusual(found) and not found["row"].shapes_checked
    assert listed(folder)["naïve"]["files"]["decoy"] == [f"decoy{i}.bin" for i in range(4)]


def test_circle(cases, tmp_path):
    folder = exported(cases, tmp_path / "export", "tflite", circle=True, match="*/row")
    assert next(folder.rglob("model.circle")).read_bytes()[4:8] == b"CIR0"


@pytest.mark.parametrize(("kind", "left_out"), [("npy", {"nul": "skipped"}), ("tflite", {})])
def test_every_dtype_comes_back(cases, tmp_path, kind, left_out):
    folder = answer_rightly(exported(cases, tmp_path / "export", kind))
    assert unusual(judged(folder, folder)) == unusual(judged(folder, folder / "cases")) == left_out
    assert judged(folder, folder, disputed="interpreter")["lost-entry"].outcome == "wrong"


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "files", "outcome", "reason"),
    [
        ("poison", {"output0.bin": b"\2\xa5"}, "pass", ""),
        ("poison", {"output0.bin": b"\2\xa4"}, "wrong", "values"),
        ("poison", {"output0.bin": b"\2\xa5\0"}, "wrong", "shape"),
        ("poison", {"output0.bin": b""}, "wrong", "shape"),
        ("poison", {"output0.bin": b"\2\xa5", "output0.shape": b"[2]\r\n"}, "pass", ""),
        ("poison", {"output0.bin": b"\2\xa5", "output0.shape": b"1 2"}, "wrong", "shape"),
        ("poison", {"output0.bin": b"\2\xa5", "output0.shape": b"3"}, "wrong", "shape"),
        ("poison", {"output0.bin": b"\2\xa5", "output0.shape": b"two"}, "error", ""),
        ("poison", {"output0.bin": b"\2\xa5", "output1.bin": b""}, "wrong", "count"),
        ("poison", {"output1.bin": b"\2\xa5"}, "error", ""),
        ("poison", {"output0.bin": b"\2\xa5", "status.txt": b"Crashed: SIGSEGV\ntrace"}, "crash", ""),
        ("poison", {"status.txt": "timeout".encode("utf-16")}, "timeout", ""),
        ("poison", {"status.txt": b"unsupported"}, "skipped", ""),
        ("poison", {"status.txt": b"refused"}, "refused", ""),
        ("poison", {"output0.npy": saved(np.array([2, 165], np.int32))}, "wrong", "dtype"),
        ("poison", {"output0.npy": saved(np.array([2, 165], np.uint8))[:-1]}, "error", ""),
        ("poison", {"output0.npy": saved(np.array([2, 165], object))}, "error", ""),
        ("poison", {"output0.npy": pickle.dumps([2, 165])}, "error", ""),
        ("poison", {}, "not_run", ""),
        ("row", {"output0.bin": bytes(19)}, "wrong", "shape"),
        ("odd[string]", {"output0.bin": b"\xff" * 20}, "wrong", "shape"),
        ("past-end", {"status.txt": b""}, "error", ""),
        ("past-end", {"status.txt": b"crashed"}, "crash", ""),
        ("past-end", {"output0.bin": b"?"}, "accepted", ""),
    ],
)
def test_what_a_harness_can_leave(cases, tmp_path, name, files, outcome, reason):
    folder = exported(cases, tmp_path / "export", "tflite", match=f"small/{name}")
    for file, data in files.items():
        (folder / listed(folder)[name]["folder"] / file).write_bytes(data)
    result = judged(folder, folder)[name]
    assert (result.outcome, result.reason) == (outcome, reason)


def test_a_refusal_of_the_dtype_is_no_check_of_the_bounds(cases, tmp_path):
    folder = exported(cases, tmp_path / "export", "npy", klass="invalid")
    for case in listed(folder).values():
        (folder / case["folder"] / "status.txt").write_text("refused: no float32 kernel")
    assert unusual(judged(folder, folder)) == {"uneven": "inconclusive", "past-end": "inconclusive"}


def test_without_controls_a_valid_case_like_it_stands_in(tmp_path, monkeypatch):
    """As in the exports of release 0.1."""
    monkeypatch.setattr(exporting, "with_their_controls", exporting.in_order)
    own = make_corpus(tmp_path, LIKE)
    folder = answer_rightly(exported(own, tmp_path / "export", "npy"))
    assert unusual(judged(folder, folder)) == {"odd[int8]": "inconclusive"}
    (folder / listed(folder)["even"]["folder"] / "status.txt").write_text("unsupported")
    assert judged(folder, folder)["odd[float32]"].outcome == "inconclusive"


def test_only_an_empty_case_stands_in_for_an_empty_one(tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "with_their_controls", exporting.in_order)
    text = """
cases:
  - {name: full, op: split, shape: [2, 4], axis: 1, num_splits: 2}
  - {name: empty, op: split, dtype: int8, shape: [0, 4], axis: 1, num_splits: 2}
  - {name: odd, op: split, shape: [0, 5], axis: 1, num_splits: 2, expect: invalid, matrix: {dtype: [float32, int8]}}
"""
    folder = answer_rightly(exported(make_corpus(tmp_path, text), tmp_path / "export", "npy"))
    assert unusual(judged(folder, folder)) == {"odd[float32]": "inconclusive"}


def dated(folder, times):
    """Sets when the answer of each case was written."""
    for case, time in zip(listed(folder).values(), times, strict=False):
        for path in (folder / case["folder"]).glob("[os]*"):
            os.utime(path, (time, time))


@pytest.mark.parametrize(
    ("times", "stale"),
    [
        ([100, 101, 10], ["box[int32]"]),  # the second run died in its third case
        ([100, 10, 11], ["box[int8]", "box[int32]"]),
        ([10, 11, 500], []),  # one run, which was resumed
        ([20, 11, 10], []),  # copied, in the order of a directory
        ([100, 11, 10], ["box[int8]", "box[int32]"]),  # parallel workers, of which the second run's died
        ([101, 100, 10], ["box[int32]"]),
        ([10.2, 10, 10.1], []),
    ],
)
def test_outputs_that_an_earlier_run_left_do_not_count(cases, tmp_path, times, stale):
    folder = answer_rightly(exported(cases, tmp_path / "export", "npy", match="*/box*"))
    dated(folder, times)
    assert unusual(judged(folder, folder)) == dict.fromkeys(stale, "not_run")


@pytest.mark.parametrize(
    ("times", "stale"),
    [
        ([102, 101, 11, 100, 10], {2, 4}),  # the second run crashed on two cases
        ([100, 500, 10, 300, 11], set()),  # one run, whose cases are all slow
        ([10, 500, 12, 11, 13], set()),  # one run, with one slow case
    ],
)
def test_parallel_workers_are_judged_by_their_pauses(tmp_path, times, stale):
    folders = [tmp_path / str(number) for number in range(len(times))]
    for folder, time in zip(folders, times, strict=True):
        folder.mkdir()
        (folder / "output0.npy").touch()
        os.utime(folder / "output0.npy", (time, time))
    assert {int(folder.name) for folder in leftovers(tmp_path, folders).stale} == stale


@pytest.mark.parametrize(
    ("created", "times", "stale", "doubtful"),
    [
        ([0, 0.1, 0.2, 0.3, 0.4], [6, 3.1, 6.2, 0.3, 6.4], {1, 3}, set()),  # from two earlier runs
        ([0, 0.1, 0.2, 0.3, 0.4], [0, 3.1, 3.2, 0.3, 3.4], {0, 3}, set()),  # the first case is one of them
        ([0, 0.1, 0.2, 0.3, 0.4], [0, 3.4, 3.3, 3.2, 3.1], {0}, set()),
        ([0, 0.1, 0.2, 0.3, 0.4], [3, 0.1, 0.2, 0.3, 0.4], {1, 2, 3, 4}, set()),  # it died in its second case
        ([3, 0.1, 3.2, 3.3, 3.4], None, {1}, set()),  # it writes new files, and missed one
        ([3, 0.1, 0.2, 0.3, 0.4], None, set(), {1, 2, 3, 4}),  # it died, or one of its threads was slow
        ([0, 0.1, 0.2, 0.3, 0.4], [3, 6.1, 6.2, 6.3, 6.4], set(), {0}),  # it missed one, or its second was slow
        ([0, 0.1, 0.2, 0.3, 0.4], [3, 3.1, 3.2, 3.3, 3.4], set(), set()),  # a whole second run
        ([0, 2, 4, 6, 20], None, set(), set()),  # one slow run
        ([0, 0.1, 2.1, 4.1, 6.1], [0.1, 2.1, 4.1, 6.1, 8.1], set(), set()),  # it opens each file before the call
    ],
)
def test_a_short_pause_needs_more_signs_of_a_second_run(tmp_path, created, times, stale, doubtful):
    folders = [tmp_path / str(number) for number in range(len(created))]
    for folder, first, last in zip(folders, created, times or created, strict=True):
        folder.mkdir()
        (folder / "output0.npy").touch()
        os.utime(folder / "output0.npy", (last, last))
        os.utime(folder, (first, first))
    assert [{int(folder.name) for folder in found} for found in leftovers(tmp_path, folders)] == [stale, doubtful]


def test_files_that_may_be_old_make_the_verdict_partial(cases, cli, tmp_path):
    folder = answer_rightly(exported(cases, tmp_path / "export", "npy", match="*/box*"))
    dated(folder, [12, 10, 10.1])
    done = cli("import", folder, folder)
    assert done.returncode == 0 and "PARTIAL: by their times, the files of 2 cases may be" in done.stdout


def test_a_listed_mark_of_a_crash_counts_until_it_is_removed(cases, tmp_path):
    folder = answer_rightly(exported(cases, tmp_path / "export", "npy", match="*/box*"))
    places = [case["folder"] for case in listed(folder).values()]
    (folder / "written.txt").write_text("".join(f"{at}/status.txt\n{at}/output0.npy\n" for at in places))
    (folder / places[1] / "status.txt").write_text("crashed")
    assert unusual(judged(folder, folder)) == {"box[int8]": "crash"}


@pytest.mark.parametrize("form", ["{}", "./{}", "/data/local/tmp/out/{}\r", "C:/out/{}"])
def test_a_list_of_the_files_tells_runs_apart_whatever_their_times(cases, tmp_path, form):
    folder = answer_rightly(exported(cases, tmp_path / "export", "npy", match="*/box*"))
    files = [f"{case['folder']}/output0.npy" for case in listed(folder).values()]

    def after_listing(names):
        text = "".join(f"{form.format(name)}\n" for name in names)
        (folder / "written.txt").write_text(text.replace("/", "\\") if "C:" in form else text, "utf-8-sig")
        return unusual(judged(folder, folder))

    dated(folder, [100, 11, 10])
    assert after_listing(files) == {}
    dated(folder, [10, 10, 10])  # as after a copy
    assert after_listing(files[:2]) == {"box[int32]": "not_run"}
    assert after_listing([*files, files[1].replace("output0", "output1")]) == {"box[int8]": "not_run"}
    assert list(after_listing([]).values()) == ["not_run"] * 3


def test_an_earlier_refusal_does_not_hide_that_a_call_was_accepted(cases, tmp_path):
    folder = answer_rightly(exported(cases, tmp_path / "export", "npy", match="*/past-end"))
    dated(folder, [10, 10, 10])
    np.save(folder / listed(folder)["past-end"]["folder"] / "output0.npy", np.zeros(3, np.float32))
    assert unusual(judged(folder, folder)) == {"past-end": "not_run"}


def test_int4s_spare_nibble_is_no_element(cases, tmp_path):
    folder = answer_rightly(exported(cases, tmp_path / "export", "tflite", match="*/nibbles"))
    path = next(folder.rglob("output0.bin"))
    first, last = path.read_bytes()
    for change, outcome in ((0xF0, "pass"), (0x01, "wrong")):
        path.write_bytes(bytes([first, last ^ change]))
        assert judged(folder, folder)["nibbles"].outcome == outcome


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(), (0, 2), (3, 5)])
def test_npy_forms(dtype, shape):
    array = generate(dtype, shape, b"salt")
    plain = np.load(io.BytesIO(to_npy(array)), allow_pickle=False)
    assert plain.shape == shape and plain.dtype.kind in "biufcS"
    for form in (plain, plain.copy("F"), plain.astype(plain.dtype.newbyteorder(">"))):
        assert to_bytes(from_npy(saved(form), dtype)) == to_bytes(array)


def test_npy_does_not_cut_an_int4_down_to_the_right_value():
    assert from_npy(saved(np.array([17], np.int8)), "int4").dtype == np.int8


@given(st.lists(st.tuples(st.integers(0, 139), st.sampled_from(b"\0\xff9-(),' OSVU<{e")), max_size=4))
def test_a_damaged_npy_is_only_ever_a_value_error(changes):
    data = bytearray(saved(np.zeros((1, 3), np.float32)))
    for at, byte in changes:
        data[at] = byte
    try:
        array = from_npy(bytes(data), "float32")
    except ValueError:
        assert changes
    else:
        assert array.nbytes <= len(data)


def test_the_outputs_of_another_export_are_refused(cases, tmp_path):
    one = answer_rightly(exported(cases, tmp_path / "one", "npy", op="slice"))
    other = exported(cases, tmp_path / "other", "npy", op="split")
    for source, message in ((one, "another export"), (one / "cases", "no case folder"), (one / "x", "cannot read")):
        with pytest.raises(InputError, match=message):
            judged(other, source)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"shape":[3,5]', '"shape":[3,6]', "was changed"), ('"format": 1', '"format": 2', "upgrade"), ("]}", "", "not a")],
)
def test_a_changed_manifest_is_refused(cases, tmp_path, old, new, message):
    path = exported(cases, tmp_path / "export", "npy", match="*/row") / "manifest.json"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        read_manifest(path)


@given(st.text("a./\\:*\0\n é~%"))
def test_no_name_leaves_the_folder(name):
    case = type("Case", (), {"id": f"../../{name}/..", "fingerprint": "0123456789ab"})
    first, last = folder_of(7, case).split("/")
    assert first == "cases" and last.replace("-", "").replace("_", "").isalnum() and last.isascii() and len(last) < 64


def test_an_export_replaces_only_an_export(cases, tmp_path):
    out = exported(cases, tmp_path / "out", "npy")
    exported(cases, out, "c")
    assert tree(out) == tree(exported(cases, tmp_path / "fresh", "c"))
    answer_rightly(exported(cases, out, "tflite"))
    (tmp_path / "fresh" / "main.c").write_text("mine")
    for folder in (out, tmp_path / "fresh", tmp_path / "fresh" / "main.c", tmp_path):
        before = tree(tmp_path)
        with pytest.raises(InputError, match="give --out a"):
            exported(cases, folder, "npy")
        assert tree(tmp_path) == before


@pytest.mark.parametrize(("error", "seen"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError(28, "full"), InputError)])
def test_a_failed_export_leaves_things_as_they_were(cases, tmp_path, monkeypatch, error, seen):
    def fail(*_):
        raise error

    exported(cases, tmp_path / "old", "c")
    before = tree(tmp_path)
    monkeypatch.setattr(exporting.Manifest, "dump", fail)
    for out in ("old", "new/deep"):
        with pytest.raises(seen):
            exported(cases, tmp_path / out, "npy")
    assert tree(tmp_path) == before


def test_two_exports_do_not_share_a_folder(cases, tmp_path):
    with exporting.staged(tmp_path / "out"), pytest.raises(InputError, match="another export"):
        exported(cases, tmp_path / "out", "npy")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--format npy --flash 64K", "--flash goes with --format c"),
        ("--format c --ram lots", "such as 65536, 64K or 2M"),
        ("--format c --ram 1K", "it fits no image"),
    ],
)
def test_bad_usage(cases, cli, tmp_path, flags, message):
    done = cli("export", "--cases", cases, "--out", "out", *flags.split())
    assert done.returncode == 2 and message in done.stderr and not (tmp_path / "out").exists()
