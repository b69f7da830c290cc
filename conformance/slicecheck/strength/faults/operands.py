"""Mistakes in reading the index operands: at run time, or as int64."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from slicecheck.strength.fault import ALL, SLICE, SLICES, SPLIT, SPLIT_V, SPLITS, STRIDED, Fault, from_rank
from slicecheck.strength.faults.ranges import ranges
from slicecheck.strength.kernels import Kernel, misread, refusing, right, when, windows
from sliceoracle.call import Call
from sliceoracle.dtypes import Array


def _at_run_time(kernel: Kernel) -> Kernel:
    return when(lambda call: call.index_mode == "runtime", kernel)


def _with_int64(kernel: Kernel) -> Kernel:
    return when(lambda call: call.index_dtype == "int64", kernel)


@dataclass
class _Caching:
    """Keeps the run-time indices of a node's first call, until a call comes that is plainly another node's."""

    notices_shapes: bool  # it reads them again if the outputs have other shapes
    node: object = None
    params: object = None

    def __call__(self, call: Call) -> list[Array]:
        if call.index_mode == "constant":
            return right(call)
        windows(call)
        shapes = call.output_shapes if self.notices_shapes else None
        node = call.op, call.dtype, call.input.shape, call.params.options(), shapes
        if node != self.node:
            self.node, self.params = node, call.params
        return right(replace(call, params=self.params))


def _as_int32(values: Sequence[int]) -> list[int]:
    return [half for value in values for half in (value, value >> 32)][: len(values)]


# fmt: off
FAULTS = [
    Fault("runtime-indices-refused", "The index operands must be constant.", ALL,
          _at_run_time(refusing(lambda *_: True))),
    Fault("runtime-begin-cached", "The window is worked out on the first invocation only.", SLICES,
          _Caching(notices_shapes=True)),
    Fault("runtime-sizes-cached", "The sizes are read on the first invocation only.", SPLIT_V,
          _Caching(notices_shapes=False)),
    Fault("runtime-axis-cached", "The axis is read on the first invocation only.", SPLIT,
          _Caching(notices_shapes=False), from_rank(2)),
    Fault("runtime-begin-read-early", "Begin is read while preparing, when its tensor still holds zeros.", SLICES,
          _at_run_time(misread(begin=lambda p, _: [0] * len(p.begin)))),
    Fault("runtime-axis-read-early", "The axis is read while preparing, when its tensor still holds 0.", SPLITS,
          _at_run_time(misread(axis=lambda *_: 0)), from_rank(2)),
    Fault("runtime-strides-assumed-one", "Strides that are not constant are taken to be 1.", STRIDED,
          _at_run_time(misread(strides=lambda p, _: [1] * len(p.strides)))),
    # The path for run-time indices repeats the index arithmetic. It runs before any switch on the dtype.
    Fault("runtime-indices-unwrapped", "Only constant indices are wrapped.", STRIDED,
          _at_run_time(ranges(lambda e: e.each(lambda i: max(i, 0)))), by_dtype=False),
    Fault("runtime-end-unclamped", "Only a constant end is clamped.", STRIDED,
          _at_run_time(ranges(lambda e: range(e.right.start, e.end, e.stride) if e.end and e.end > e.length else None)),
          by_dtype=False),
    Fault("runtime-masks-ignored", "begin_mask and end_mask are folded into constant indices only.", STRIDED,
          _at_run_time(misread(begin_mask=lambda *_: 0, end_mask=lambda *_: 0)), by_dtype=False),
    Fault("runtime-reverse-refused", "The direction of each loop is fixed while preparing.", STRIDED,
          _at_run_time(refusing(lambda p, _: min(p.strides, default=1) < 0)), by_dtype=False),
    Fault("runtime-shrink-ignored", "The output is resized at run time without shrink_axis_mask.", STRIDED,
          _at_run_time(misread(shrink_axis_mask=lambda *_: 0)), by_dtype=False),
    Fault("runtime-rest-unresolved", "Only a constant size of -1 is resolved.", SLICE + SPLIT_V,
          _at_run_time(refusing(lambda p, _: -1 in (p.size if p.OP == "slice" else p.size_splits))), by_dtype=False),
    Fault("runtime-axis-unwrapped", "Only a constant axis is wrapped.", SPLITS,
          _at_run_time(refusing(lambda p, _: p.axis < 0)), by_dtype=False),
    Fault("runtime-empty-output-refused", "An output cannot be resized to nothing at run time.", SLICES + SPLIT_V,
          _at_run_time(when(lambda call: any(0 in shape for shape in call.output_shapes), refusing(lambda *_: True))),
          by_dtype=False, by_rank=False),

    Fault("int64-indices-refused", "The index operands must be int32.", SLICE + SPLIT_V,
          _with_int64(refusing(lambda *_: True))),
    Fault("int64-begin-read-as-int32", "An int64 begin is read through an int32 pointer.", SLICE,
          _with_int64(misread(begin=lambda p, _: _as_int32(p.begin))), from_rank(2)),
    Fault("int64-size-read-as-int32", "An int64 size is read through an int32 pointer.", SLICE,
          _with_int64(misread(size=lambda p, _: _as_int32(p.size))), from_rank(2)),
    Fault("int64-sizes-read-as-int32", "int64 size_splits are read through an int32 pointer.", SPLIT_V,
          _with_int64(misread(size_splits=lambda p, _: _as_int32(p.size_splits)))),
    Fault("int64-rest-unresolved", "An int64 size is compared with a 32-bit -1.", SLICE + SPLIT_V,
          _with_int64(refusing(lambda p, _: -1 in (p.size if p.OP == "slice" else p.size_splits))), by_dtype=False),
    Fault("int64-only-constant", "int64 indices are narrowed while loading, so only constants work.", SLICE + SPLIT_V,
          _with_int64(_at_run_time(refusing(lambda *_: True))), by_dtype=False),
]
# fmt: on
