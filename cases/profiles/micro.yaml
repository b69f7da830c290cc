why: What TFLite Micro's kernels are meant to handle. They trust the converter, so only valid cases count, and
  the input and the outputs together fit in 384 KB.
include:
  - op: slice
    dtype: [float32, int8, int16, int32, bool]
    max_rank: 5
    max_elements: 32767
    class: valid
  - op: strided_slice
    why: The kernel reads one entry for each axis, once, and ignores ellipsis_mask, new_axis_mask and offset.
    dtype: [float32, int8, int16, int32, bool]
    min_rank: 1
    max_rank: 4
    max_elements: 32767
    class: valid
    without: [runtime-indices, ellipsis, new-axis, short-indices, offset]
  - op: [split, split_v]
    why: The axis must be a constant.
    dtype: [float32, int8, int16, int32]
    max_elements: 32767
    class: valid
    without: runtime-indices
  - why: With one byte to an element, tensors that pass 16-bit counters still fit.
    op: [slice, strided_slice, split, split_v]
    dtype: [int8]
    min_rank: 1
    max_rank: 4
    max_elements: 131072
    class: valid
    without: [runtime-indices, ellipsis, new-axis, short-indices, offset]
exclude:
  - why: The interpreter takes an output of rank 2 or more with a length of 0 for a dynamic tensor, which it lacks.
    min_rank: 2
    with: empty-output
