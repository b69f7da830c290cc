"""`slicecheck shrink`, on kernels whose fault is known."""

import subprocess
import sys

from support import make_corpus


def test_shrink_writes_a_minimal_case_a_model_and_a_script(cli, write, tmp_path):
    make_corpus(
        tmp_path, 'cases: [{name: a, op: strided_slice, dtype: int16, shape: [6, 19, 4], index: "1:, 3:17:3, ::-1"}]'
    )
    write(
        "kernel.py",
        """
        import slicecheck

        def run(call):  # rounds the length down
            p = call.params
            if p.ellipsis_mask or p.new_axis_mask or p.shrink_axis_mask:
                raise slicecheck.Unsupported("ranges only")
            y = call.input
            for i, (b, e, s) in enumerate(zip(p.begin, p.end, p.strides)):
                r = range(y.shape[i])[None if p.begin_mask >> i & 1 else b : None if p.end_mask >> i & 1 else e : s]
                y = y.take(list(r)[: (r.stop - r.start) // s], i)
            return [y]
        """,
    )
    done = cli("shrink", "kernel.py:run", "small/a", "--cases", "small.yaml", "--out", "bug")
    assert done.returncode == 0, done.stderr
    assert "Minimal: x[0:1:2] on float32 [1]" in done.stdout and "and shows the failure" in done.stdout
    assert (tmp_path / "bug/case.tflite").read_bytes()[4:8] == b"TFL3"
    assert cli("run", "kernel.py:run", "--cases", "bug/case.yaml").returncode == 1
    hidden = "import runpy, sys; sys.modules['sliceoracle'] = None; runpy.run_path('bug/repro.py')"
    script = subprocess.run([sys.executable, "-c", hidden], cwd=tmp_path, capture_output=True, text=True)
    assert (script.returncode, script.stdout.splitlines()[-1]) == (1, "wrong")
    assert "does not fail on reference" in cli("shrink", "reference", "small/a", "--cases", "small.yaml").stderr
