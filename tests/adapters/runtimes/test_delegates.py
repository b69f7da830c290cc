"""XNNPACK, LiteRT's GPU accelerator, and a toy external delegate, all on the real runtime."""

import json
import subprocess
from pathlib import Path

import pytest

from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from support import make_corpus, require, require_program, results

CASES = """
op: slice
cases:
  - {name: box, shape: [4, 7], begin: [1, 2], size: [2, -1]}
  - {name: late, shape: [4, 7], begin: [1, 2], size: [2, -1], index_mode: runtime}
  - {name: past-end, shape: [5], begin: [3], size: [3], expect: invalid}
  - {name: int16, dtype: int16, shape: [4, 7], begin: [1, 2], size: [2, -1]}
  - {name: string, dtype: string, shape: [4], begin: [1], size: [2]}
  - {name: halves, op: split, shape: [3, 6], axis: -1, num_splits: 2}
  - {name: uneven, op: split, shape: [5], axis: 0, num_splits: 2, expect: invalid}
  - {name: uneven-v, op: split_v, shape: [5], axis: 0, size_splits: [1, 2], expect: invalid}
  - {name: uneven-late, op: split, shape: [5], axis: 0, num_splits: 2, index_mode: runtime, expect: invalid}
  - {name: backwards, op: strided_slice, shape: [6], index: "2:0"}
  - {name: below, op: strided_slice, shape: [3], index: "-4:-2:3"}
  - {name: reverse, op: strided_slice, shape: [6], index: "4:1:-1"}
  - {name: cpu-aborts, op: strided_slice, shape: [4], begin: [1], end: [2], strides: [2], end_mask: 1, offset: true,
     expect: disputed}
"""
IN_CONTEXT = """
shape: [4, 6]
cases:
  - {name: subject-taken, op: slice, begin: [1, 2], size: [2, 3], context: [before-sub, reversed-inputs]}
  - {name: neighbour-taken, op: split, axis: 1, num_splits: 2, context: after-slice}
"""
SWIFTSHADER = Path("/usr/lib/chromium/vk_swiftshader_icd.json")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("delegates"), CASES, "d")


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    library = tmp_path_factory.mktemp("toy") / "libtoy.so"
    source = Path(__file__).with_name("toy_delegate.c")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run([require_program("cc", "gcc"), *flags, source, "-o", library], check=True)
    return library


def run(corpus, adapter, *names, **options):
    entries = settings.selection(str(corpus), match=[f"d/{name}" for name in names]).load().entries
    with Runner(Setup(adapter, options, jobs=1)) as runner:
        return {result.id.removeprefix("d/"): result for result in runner.run(entries)}


def taken(found):
    """The outcomes of the cases that were not skipped."""
    return {name: result.outcome for name, result in found.items() if result.outcome != "skipped"}


def test_xnnpack_is_judged_only_on_what_it_takes(corpus):
    found = run(corpus, "xnnpack")
    assert taken(found) == {
        "box": "pass",
        "halves": "pass",
        "uneven": "pass",
        "past-end": "accepted",
        "backwards": "wrong",
    }
    assert "XNNPack" in found["uneven"].message
    assert found["backwards"].message == "output 0 has shape [4], not [0]"
    assert found["box"].shapes_checked


def test_a_correct_delegate_passes_what_it_takes(corpus, toy):
    found = run(corpus, "delegate", path=str(toy))
    # XNNPACK would take `halves`, and the CPU kernels refuse the three uneven splits.
    assert taken(found) == {"box": "pass", "late": "pass", "past-end": "pass"}
    assert "toy: the box is outside" in found["past-end"].message
    assert not found["box"].shapes_checked


@pytest.fixture(scope="module")
def in_context(tmp_path_factory):
    return make_corpus(tmp_path_factory.mktemp("in-context"), IN_CONTEXT, "d")


def test_a_delegate_gets_credit_only_for_the_operator_under_test(in_context, toy):
    assert taken(run(in_context, "delegate", path=str(toy), flags=0)) == {"subject-taken": "pass"}


def test_a_failure_stands_where_the_neighbours_stay_on_the_cpu(in_context, toy):
    found = run(in_context, "delegate", "subject-taken", path=str(toy), flags=0, fault="ignores-begin")
    assert taken(found) == {"subject-taken": "wrong"}


@pytest.mark.slow
def test_litert_gpu_feeds_several_inputs_in_the_models_order(in_context):
    require(SWIFTSHADER.is_file(), "a software Vulkan driver: install Debian's chromium and libvulkan1")
    assert taken(run(in_context, "litert-gpu")) == {"subject-taken": "pass", "neighbour-taken": "pass"}


@pytest.mark.parametrize("flags", [0, 3], ids=["static-tensors-only", "needs-the-cpus-shapes"])
def test_the_cpus_refusal_is_not_the_delegates(corpus, toy, flags):
    found = run(corpus, "delegate", "box", "past-end", "uneven*", path=str(toy), flags=flags)
    assert taken(found) == {"box": "pass"}
    assert "Node number 0 (SLICE)" in found["past-end"].message


def test_a_delegate_that_takes_nothing_does_not_conform(corpus, toy, cli, tmp_path):
    options = ("--option", f"path={toy}", "--option", "fault=declines")
    assert cli("run", "delegate", *options, "--cases", corpus, "--out", "out").returncode == 1
    assert {result["outcome"] for result in results(tmp_path / "out").values()} == {"skipped"}


@pytest.mark.parametrize(
    ("fault", "flags", "name", "outcome", "reason"),
    [
        ("ignores-begin", 1, "box", "wrong", "values"),
        ("skips-first", 1, "box", "wrong", "unwritten"),
        ("flat", 1, "box", "wrong", "shape"),
        ("reads-once", 1, "late", "wrong", "values"),
        ("fails-prepare", 0, "box", "refused", ""),
        ("fails-prepare", 1, "box", "refused", ""),
        ("fails-invoke", 1, "box", "refused", ""),
        ("crashes", 1, "box", "crash", ""),
    ],
)
def test_a_broken_delegate_is_caught(corpus, toy, fault, flags, name, outcome, reason):
    result = run(corpus, "delegate", name, path=str(toy), fault=fault, flags=flags)[name]
    assert (result.outcome, result.reason) == (outcome, reason)


def test_options_come_from_pyproject(corpus, toy, cli, write, tmp_path):
    (tmp_path / "libtoy.so").write_bytes(toy.read_bytes())
    write("pyproject.toml", '[tool.slicecheck.options.delegate]\npath = "libtoy.so"\npowered = true\n')
    assert cli("run", "delegate", "--cases", corpus, "--match", "d/box", "--out", "out").returncode == 0
    assert json.loads((tmp_path / "out/results.json").read_text())["adapter"]["version"].startswith("libtoy.so sha256:")


def test_a_delegate_that_cannot_load_says_why(corpus, toy):
    for options, message in (
        ({"path": str(toy), "colour": "red"}, "did not create its delegate: toy: bad option"),
        ({"path": str(toy.with_name("absent.so"))}, "absent.so"),
        ({"path": "libm.so.6"}, "lacks tflite_plugin_create_delegate"),
    ):
        with pytest.raises(InputError, match=message):
            run(corpus, "delegate", **options)


def test_litert_gpu_finds_a_driver_and_is_judged_only_on_what_it_takes(corpus, cli, tmp_path):
    require(SWIFTSHADER.is_file(), "a software Vulkan driver: install Debian's chromium and libvulkan1")
    assert cli("run", "litert-gpu", "--cases", corpus, "--out", "out", "--jobs", 1).returncode == 1
    found = {id.removeprefix("d/"): result for id, result in results(tmp_path / "out").items()}
    outcomes = {name: result["outcome"] for name, result in found.items() if result["outcome"] != "skipped"}
    # `box` needs all 24 bits of a float32, and the binding has no int16 of its own.
    assert outcomes == {"box": "pass", "int16": "pass", "halves": "pass", "below": "wrong"}
    assert "Reverse slices are not supported" in found["reverse"]["message"]
    assert "Node number 0 (SLICE)" in found["past-end"]["message"]
    assert "sized at run time" in found["string"]["message"]
    assert found["box"]["shapes_checked"] is False
    assert json.loads((tmp_path / "out/results.json").read_text())["adapter"]["version"].endswith(" through Vulkan")


def test_litert_gpu_without_a_driver_says_what_to_install(corpus, cli, tmp_path):
    done = cli("run", "litert-gpu", "--cases", corpus, env={"VK_ICD_FILENAMES": str(tmp_path / "absent.json")})
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and "absent.json" in line and "libvulkan1 and chromium" in line
