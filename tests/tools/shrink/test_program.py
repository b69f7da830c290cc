"""The C program that `shrink` writes. The tests of the library adapter run it on faulty kernels."""

import subprocess

import numpy as np

from slicecheck.adapters import reference
from slicecheck.adapters.decoys import kernel_decoy
from slicecheck.tools.shrink.program import program_files
from sliceoracle.call import Call
from sliceoracle.dtypes import from_bytes
from sliceoracle.graph import Quantization
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split import Split
from sliceoracle.ops.split_v import SplitV
from sliceoracle.ops.strided_slice import StridedSlice
from support import ROOT, require_program

PACKAGE = ROOT / "conformance/slicecheck"


def test_the_program_passes_a_right_kernel_in_strict_c_and_cxx(tmp_path):
    """One case of each operator and of each way to write an array, on a kernel that asks for room."""
    source = (PACKAGE / "tools/scaffolds/c/kernel.c").read_text().replace("/*alignment*/ 0, /*padding*/ 0", "64, 24")
    (tmp_path / "kernel.c").write_text(source)
    library, include = tmp_path / "libkernel.so", f"-I{PACKAGE}/include"
    require_program("c++", "build-essential")
    subprocess.run(["cc", "-shared", "-fPIC", include, "kernel.c", "-o", library], cwd=tmp_path, check=True)
    calls = [
        Call(np.array([-(2**63), 2**63 - 1]), Slice((0,), (2,)), index_dtype="int64"),
        Call(np.array([2**64 - 1], np.uint64), Slice((1,), (0,))),
        Call(np.array([-0.0, 1e-45, 3.4e38, 0.1], np.float32), StridedSlice((3,), (0,), (-1,), end_mask=1)),
        Call(np.array(np.nan), StridedSlice((), (), ())),
        Call(from_bytes(b"\x21\x43", "int4", (4,)), SplitV(0, (3, -1)), "runtime"),
        Call(np.arange(4, dtype=np.int8).reshape(2, 2), Split(1, 2), "runtime", quantization=Quantization(0.5, -3)),
    ]
    for number, call in enumerate(calls):
        files = program_files(call, kernel_decoy(call), reference.run(call), "*/ /* ??/\n\\")
        (tmp_path / "repro.c").write_text(files["repro.c"])
        language = ["c++", "-xc++", "-std=c++11"] if number % 2 else ["cc", "-std=c99"]
        flags = ["-Wall", "-Wextra", "-Werror", "-pedantic", include]
        subprocess.run([*language, *flags, "repro.c", "-xnone", library], cwd=tmp_path, check=True)
        assert subprocess.run([tmp_path / "a.out"], capture_output=True).stdout == b"right\n"
