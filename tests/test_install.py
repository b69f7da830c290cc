"""The product as users install it: in an environment of its own, with no TensorFlow and no compiler."""

import json
import subprocess
import sys

import pytest

from support import ROOT, require

CASE = 'cases: [{name: a, op: strided_slice, shape: [4], index: "::-1"}]'


@pytest.mark.slow
def test_a_wheel_and_a_git_install_run_from_anywhere(tmp_path, write):
    require((ROOT / ".git").exists(), "a git clone")
    programs, work = tmp_path / "venv/bin", write("work/mine.yaml", CASE).parent
    subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)

    def pip(*args):
        subprocess.run([programs / "pip", "--quiet", *args, "--constraint", ROOT / "constraints.txt"], check=True)

    def run(*command, status=0):
        done = subprocess.run(command, cwd=work, env={"PATH": str(programs)}, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def installed():
        files = (path for path in programs.parent.glob("lib/*/site-packages/slice*/**/*") if path.is_file())
        return {path: path.stat().st_mtime_ns for path in files if path.suffix != ".pyc"}

    pip("wheel", "--no-deps", "--wheel-dir", tmp_path / "dist", ROOT)
    pip("install", "--only-binary", ":all:", *(tmp_path / "dist").glob("*.whl"))
    before = installed()
    sources = {
        path.relative_to(ROOT / "conformance") for path in (ROOT / "conformance").rglob("*.*") if path.suffix != ".pyc"
    }
    assert [name for name in sources if not any(str(path).endswith(str(name)) for path in before)] == []
    run("python", "-c", "import conformance", status=1)
    assert "CONFORMS" in run("slicecheck", "run", "litert", "--profile", "smoke")
    assert json.loads((work / "reports/litert/results.json").read_text())["complete"]
    assert " passed" in run("pytest", "-q", "--slicecheck", "reference", "--slicecheck-match", "*/known-bugs/*")
    assert 'pip install ".[tensorflow]"' in run(
        "slicecheck", "run", "tensorflow", "--match", "*/known-bugs/*", status=2
    )
    listed = {line.split()[0]: line for line in run("slicecheck", "adapters").splitlines()}
    assert "not usable" in listed["onert"] and "[onert]" in listed["onert"] and "not usable" not in listed["litert"]
    assert "part of this installation" in run("slicecheck", "regenerate", status=2)
    run("slicecheck", "regenerate", "mine.yaml")
    run("slicecheck", "new", "c", "kernel")
    assert installed() == before

    pip("install", "--no-deps", "--force-reinstall", f"git+{ROOT.as_uri()}")
    assert "CONFORMS" in run(
        "slicecheck", "run", "reference", "--cases", "mine.yaml", "--cases", "builtin", "--max-rank", "0"
    )
