"""The `gles` adapter with a shader for each call, on a real EGL driver."""

import ctypes.util
import re
from pathlib import Path

import pytest

from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from slicecheck.tools.shrink.confirm import reproduce
from support import make_corpus, require, require_module

GENERATOR = f"{Path(__file__).with_name('generator.py')}:generate"
CASES = """
op: strided_slice
cases:
  - {name: backwards, shape: [4, 5, 6], index: "3:0:-1, 1:4, :"}
  - {name: forwards, shape: [2, 4, 5, 11], index: "1:, ::2, 1:4, 1:10:2"}
  - {name: at-run-time, shape: [9], index: "2:5", index_mode: runtime}
  - {name: halves, op: split, shape: [3, 10], axis: -1, num_splits: 2}
  - {name: unclaimed, op: slice, shape: [5], begin: [1], size: [3]}
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    require_module("moderngl", 'pip install ".[gles]"')
    require(ctypes.util.find_library("EGL"), "EGL: install Debian's libegl1, libegl-mesa0, libgl1 and libgl1-mesa-dri")
    return make_corpus(tmp_path_factory.mktemp("generated"), CASES, "g")


@pytest.fixture
def run(corpus, monkeypatch):
    def run(fault, pattern="*"):
        monkeypatch.setenv("FAULT", fault)
        entries = settings.selection(str(corpus), match=f"g/{pattern}").load().entries
        with Runner(Setup("gles", {"generator": GENERATOR}, jobs=1)) as runner:
            return {result.id.removeprefix("g/"): result for result in runner.run(entries)}

    return run


def unusual(found):
    assert found.pop("unclaimed").outcome == "skipped" and len(found) == 4
    return {name: result.outcome for name, result in found.items() if result.outcome != "pass"}


def test_a_right_generator_passes(run):
    assert unusual(run("")) == {}


def test_a_negative_stride_that_starts_from_end_is_wrong(run):
    assert unusual(run("from-end")) == {"backwards": "wrong"}


def test_a_shader_that_does_not_compile_fails_only_its_case(run):
    found = run("undeclared")
    assert unusual(found) == {"backwards": "error"}
    assert re.search(r"does not compile: .*`last' undeclared", found["backwards"].message)
    assert re.search(r"13 +ivec4 from = ivec4\(begin\[0\], last\[1\]", found["backwards"].log)


@pytest.mark.parametrize(
    ("fault", "case", "outcome", "message"),
    [
        ("caches", "at-run-time", "wrong", "wrong values"),
        ("no-bounds", "backwards", "wrong", "the shader wrote to vec4"),
        ("small-grid", "forwards", "wrong", "were not written"),
        ("one-less", "halves", "wrong", "shaders for 1 output, not 2"),
        ("desktop", "forwards", "error", "is not GLSL ES"),
        ("unset", "forwards", "error", "nothing sets the uniform `begin`"),
        ("scalar", "forwards", "error", "the uniform `begin` cannot hold 1"),
        ("nothing", "forwards", "error", "must return (source, uniforms, grid)"),
    ],
)
def test_another_fault_is_named(run, fault, case, outcome, message):
    result = run(fault, case)[case]
    assert result.outcome == outcome and message in result.message, result.message


@pytest.mark.parametrize("fault", ["from-end", "undeclared", "small-grid"])
def test_the_script_holds_the_generated_shader(corpus, monkeypatch, fault):
    monkeypatch.setenv("FAULT", fault)
    (entry,) = settings.selection(str(corpus), match="g/backwards").load().entries
    setup = Setup("gles", {"generator": GENERATOR}, jobs=1)
    with Runner(setup) as runner:
        files, seen, confirmed = reproduce(entry, runner.result(entry), setup, runner)
    assert confirmed and "#version 310 es" in files["repro.py"], seen.printed


@pytest.mark.parametrize(
    ("options", "message"),
    [({"generator": "gone.py:generate"}, "there is no file gone.py"), ({"generator": "a", "shader": "b"}, "not both")],
)
def test_bad_options_are_explained(corpus, options, message):
    with pytest.raises(InputError, match=message):
        Runner(Setup("gles", options, jobs=1))
