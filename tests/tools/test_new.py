"""`slicecheck new`: each scaffold passes by the commands that it prints, and fails once its kernel is broken."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from slicecheck.support.errors import InputError
from slicecheck.tools import scaffolding
from support import ROOT, require_program, results

# The file, and a change to it that a careless author could make.
BREAKS = {
    "c": ("kernel.c", "b.start[axis] = (int32_t)begin;", ""),
    "cpp": ("kernel.hpp", "w.start[axis] = begin[axis];", ""),
    "python": ("kernel.py", "else begin + size", "else size"),
    "process": ("kernel.py", "else begin + size", "else size"),
    "serve": ("kernel.c", "b.start[axis] = (int32_t)begin;", ""),
    "runtime": ("adapter.py", 'get_tensor(tensor["index"])', 'get_tensor(tensor["index"])[::-1]'),
    "command": ("runner.py", ".tobytes()", ".T.tobytes()"),
}


def follow(printed, folder, *selection):
    """Runs the printed commands in a shell, on a selection of our own, and without the slow optimiser."""
    commands = "\n".join(line.strip() for line in printed.splitlines() if line.startswith("  "))
    script = f'slicecheck() {{ {shlex.quote(sys.executable)} -m slicecheck "$@"; }}\n'
    script += re.sub(r" --(shard|profile) \S+| -O\d -g", "", commands) + " " + shlex.join(map(str, selection))
    return subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("kind", [pytest.param(k, marks=pytest.mark.slow) if k == "cpp" else k for k in BREAKS])
@pytest.mark.slow
def test_a_scaffold_passes_until_it_is_broken(small, tmp_path, kind):
    if kind in ("c", "cpp", "serve"):
        require_program("c++", "build-essential")
    folder = tmp_path / "it's new"
    printed = scaffolding.write(kind, folder)
    few = ("--match", "*[float32]", "--match", "*runtime*", "--match", "*past-end") if kind == "command" else ()
    done = follow(printed, tmp_path, "--cases", small, *few, "--jobs", 1, "--out", "out")
    assert done.returncode == 0, done.stdout + done.stderr
    found = results(folder / "out").values()
    assert {result["op"] for result in found if result["outcome"] == "pass"} == {
        "slice",
        "strided_slice",
        "split",
        "split_v",
    }
    assert all(result["outcome"] in ("pass", "disputed") and result.get("shapes_checked", True) for result in found)

    name, right, wrong = BREAKS[kind]
    text = (folder / name).read_text()
    assert right in text
    (folder / name).write_text(text.replace(right, wrong))
    assert (
        follow(printed, tmp_path, "--cases", small, "--match", "*box[float32]", "--jobs", 1, "--out", "out").returncode
        == 1
    )
    assert [result["outcome"] for result in results(folder / "out").values()] == ["wrong"]


@pytest.mark.slow
def test_the_cpp_scaffold_suits_a_kernel_that_computes_no_shapes(small, tmp_path):
    require_program("c++", "build-essential")
    printed = scaffolding.write("cpp", tmp_path / "bare")
    adapter = tmp_path / "bare/adapter.cpp"
    adapter.write_text(re.sub(r".*// Prepare\n", "", adapter.read_text()))
    done = follow(printed, tmp_path, "--cases", small, "--class", "valid", "--jobs", 1, "--out", "out")
    assert done.returncode == 0 and "Shapes went unchecked" in done.stdout, done.stdout + done.stderr


def test_the_c_scaffold_is_a_kernel_and_the_header(cli, tmp_path):
    assert cli("new", "c").returncode == 0
    assert {path.name: path.read_bytes() for path in (tmp_path / "slicecheck-c").iterdir()} == {
        "kernel.c": (ROOT / "conformance/slicecheck/tools/scaffolds/c/kernel.c").read_bytes(),
        "slicecheck.h": (ROOT / "conformance/slicecheck/include/slicecheck.h").read_bytes(),
    }


def test_nothing_is_overwritten(write, tmp_path):
    write("kernel.py", "mine")
    with pytest.raises(InputError, match=r"kernel\.py: already there"):
        scaffolding.write("python", tmp_path)
    assert os.listdir(tmp_path) == ["kernel.py"] and (tmp_path / "kernel.py").read_text() == "mine"  # noqa: PTH208


def test_bad_arguments_are_explained(cli, write):
    write("file", "")
    for arguments, message in ((["rust"], "'python'"), (["c", "file"], "cannot write it")):
        done = cli("new", *arguments)
        assert done.returncode == 2 and message in done.stderr and "Traceback" not in done.stderr
