"""The `gles` adapter, with the bundled shader and with broken ones, on a real EGL driver."""

import ctypes.util
import shlex

import pytest

from slicecheck.running.runner import Runner, Setup
from slicecheck.session import settings
from slicecheck.support.errors import InputError
from support import ROOT, make_corpus, require, require_module, results

SOURCE = (ROOT / "conformance/slicecheck/adapters/shaders/slice.comp").read_text()
CASES = """
op: strided_slice
cases:
  - {name: box, shape: [3, 4, 5, 11], index: "1:, ::-2, 1:4, 9:0:-2"}
  - {name: pieces, op: split_v, shape: [2, 9], axis: 1, size_splits: [2, 0, -1]}
  - {name: tall, shape: [140000, 1, 1], index: "::-1"}
  - {name: poison, shape: [3], index: "1:", values: [1, -2.8735182454018313e-16, 3]}
  - {name: int8, dtype: int8, shape: [4], index: "1:"}
  - {name: rank5, shape: [2, 2, 2, 2, 2], index: "1:"}
  - {name: empty, shape: [4], index: "2:0"}
  - {name: illegal, op: slice, shape: [5], begin: [3], size: [3], expect: invalid}
"""
STORE = "dst[place(dst_size, to)] = value;"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    require_module("moderngl", 'pip install ".[gles]"')
    require(ctypes.util.find_library("EGL"), "EGL: install Debian's libegl1, libegl-mesa0, libgl1 and libgl1-mesa-dri")
    return make_corpus(tmp_path_factory.mktemp("gles"), CASES, "g")


@pytest.fixture
def run(corpus, tmp_path):
    """Runs the bundled shader after some replacements in its source."""

    def run(pattern, *edits):
        source = SOURCE
        for old, new in edits:
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "edited.comp").write_text(source)
        entries = settings.selection(str(corpus), match=f"g/{pattern}").load().entries
        with Runner(Setup("gles", {"shader": str(tmp_path / "edited.comp")}, jobs=1)) as runner:
            return {result.id.removeprefix("g/"): result for result in runner.run(entries)}

    return run


def test_the_scaffold_is_the_bundled_shader_and_passes_the_gpu_profile(corpus, cli, tmp_path):
    done = cli("new", "shader", "mine")
    assert done.returncode == 0 and (tmp_path / "mine/slice.comp").read_text() == SOURCE
    (command,) = (line for line in done.stdout.splitlines() if "slicecheck run" in line)
    assert "--profile gpu" in command
    done = cli(*shlex.split(command)[1:], "--out", tmp_path / "out", cwd=tmp_path / "mine")
    found = results(tmp_path / "out").values()
    assert done.returncode == 0, done.stdout
    assert len(found) > 500 and {result["outcome"] for result in found} == {"pass"}


def test_what_a_shader_never_sees_is_skipped(corpus, cli, tmp_path):
    assert cli("run", "gles", "--cases", corpus, "--out", "out").returncode == 0
    found = results(tmp_path / "out")
    assert {id: result["outcome"] for id, result in found.items()} == {
        **{f"g/{name}": "pass" for name in ("box", "pieces", "tall", "poison")},
        **{f"g/{name}": "skipped" for name in ("int8", "rank5", "empty", "illegal")},
    }
    assert found["g/box"]["shapes_checked"] is False


def test_another_correct_shader_passes(run):
    found = run(
        "*",
        ("layout(local_size_x = 4, local_size_y = 2, local_size_z = 4)", "#define N 3\nlayout(local_size_x = N)"),
        ("#version 310 es", "/* A licence.\n */\n# version 310 es"),
        (" + grid_offset", ""),
        ("uvec4(0)", "uvec4(7)"),  # the spare lanes are free
        ("uvec4", "vec4"),
    )
    assert [found[name].outcome for name in ("box", "pieces", "poison")] == ["pass"] * 3
    # It is not blamed for a grid that it cannot be given. 65535 is the least that a driver allows.
    assert found["tall"].outcome == "pass" or "grid_offset" in found["tall"].message


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ([("[from.w % 4]", "[lane]")], "values"),
        ([("start + stride", "start + abs(stride)")], "values"),
        ([("at.x * groups(size) + ", "")], "unwritten"),
        ([("uvec4", "vec4"), ("= value;", "= vec4(unpackHalf2x16(packHalf2x16(value.xy)), value.zw);")], "values"),
        ([(STORE, f"if (to.w + 4 <= dst_size.w) {STORE}")], "unwritten"),
        ([(STORE, "dst[place(dst_size, to)].xyz = value.xyz;")], "unwritten"),
        ([("if (any(greaterThanEqual(to, dst_size))) return;", "")], "out-of-bounds"),
        ([("readonly ", ""), (STORE, f"{STORE} src[0].x = 0u;")], "input-changed"),
    ],
    ids=["lane", "negative-stride", "batch", "half", "partial-group", "last-lane", "no-bounds-check", "input"],
)
def test_a_broken_shader_is_caught(run, edits, reason):
    result = run("box", *edits)["box"]
    assert (result.outcome, result.reason) == ("wrong", reason)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("uvec4(0);", "nonsense;"), r"edited\.comp does not compile: .*nonsense"),
        (("start", "begin"), "nothing sets the uniform `begin`"),
        (("ivec3 grid_offset", "int grid_offset"), "declare `grid_offset` as `uniform highp ivec3 grid_offset;`"),
        (("binding = 1", "binding = 2"), "`Destination` has binding 2"),
        (("#version 310 es", "#version 450"), "is not GLSL ES"),
        (("#version 310 es", "// #version 310 es\n#version 430 core"), "is not GLSL ES"),
        (("uvec4(0);", "ivec4(0);"), "does not compile"),  # only desktop GLSL converts this
    ],
    ids=[
        "syntax",
        "unknown-uniform",
        "uniform-type",
        "binding",
        "desktop",
        "desktop-with-comment",
        "desktop-conversion",
    ],
)
def test_a_shader_that_cannot_run_is_refused_with_the_cause(run, edit, message):
    with pytest.raises(InputError, match=message):
        run("box", edit)


def test_without_a_driver_it_says_what_to_install(corpus, cli, tmp_path):
    done = cli("run", "gles", "--cases", corpus, env={"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "absent.json")})
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2 and "no usable EGL device" in line and "libgl1-mesa-dri" in line
