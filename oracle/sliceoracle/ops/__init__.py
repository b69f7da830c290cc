"""The operators, one module each."""

from sliceoracle.ops.base import Params
from sliceoracle.ops.slice import Slice
from sliceoracle.ops.split import Split
from sliceoracle.ops.split_v import SplitV
from sliceoracle.ops.strided_slice import StridedSlice

__all__ = ["OPS", "Slice", "Split", "SplitV", "StridedSlice"]

OPS: dict[str, type[Params]] = {op.OP: op for op in (Slice, StridedSlice, Split, SplitV)}
