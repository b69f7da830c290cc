"""STRIDED_SLICE: NumPy's basic indexing, encoded as three vectors and five masks."""

from sliceoracle.ops.strided_slice.params import StridedSlice
from sliceoracle.ops.strided_slice.rules import MASKS, MAX_ENTRIES

__all__ = ["MASKS", "MAX_ENTRIES", "StridedSlice"]
