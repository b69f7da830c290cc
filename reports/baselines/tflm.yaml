# Known failures and skips. The first entry that takes a case says how it must fail.
# `--update-baseline` rewrites this file and keeps each `reason`, but no comments.
format: 1
cases: [builtin]
known:
- reason: The Python binding cannot pass these dtypes.
  outcome: skipped
  dtype: [bfloat16, float8_e4m3fn, float8_e5m2, int4, string, uint16]

- reason: Rank-6 SLICE aborts.
  outcome: crash
  op: slice
  dtype: [bool, float32, int16, int32, int8]
  min_rank: 6
  with: cuts-middle-axis

- reason: Rank-6 SLICE aborts.
  outcome: crash
  op: slice
  min_rank: 6
  match: slice/high-rank/rank-6-long-rows

- reason: The kernels lack these dtypes.
  outcome: refused
  dtype: [complex64, float16, float64, int64, uint32, uint64, uint8]
  class: valid

- reason: STRIDED_SLICE stops at rank 4.
  outcome: refused
  op: strided_slice
  min_rank: 5
  class: valid

- reason: Only SLICE takes run-time indices.
  outcome: refused
  op: [split, split_v, strided_slice]
  class: valid
  with: runtime-indices

- reason: An empty output is taken for a dynamic tensor.
  outcome: refused
  min_rank: 2
  class: valid
  with: empty-output

- reason: new_axis_mask is not implemented.
  outcome: refused
  class: valid
  with: new-axis

- reason: ellipsis_mask is not implemented.
  outcome: refused
  class: valid
  with: ellipsis
  without: empty-ellipsis

- reason: There must be one entry per axis.
  outcome: refused
  class: valid
  with: short-indices

- reason: The shape check ignores offset.
  outcome: refused
  class: valid
  with: offset
  except:
  - strided_slice/offset/shrunk[bool-r4a1-whole]
  - strided_slice/offset/shrunk[float32-r4a3-whole]

- reason: A stride near INT32_MAX crashes it or gives wrong data.
  outcome: crash
  op: strided_slice
  max_rank: 3
  with: [huge-stride, end-mask]
  except:
  - strided_slice/corners/extreme[float32-r2b]
  - strided_slice/corners/extreme[int8-r2b]
  - strided_slice/corners/extreme[int16-r2b]
  - strided_slice/corners/extreme[int32-r2b]

- reason: A stride near INT32_MAX crashes it or gives wrong data.
  outcome: crash
  op: strided_slice
  with: [huge-stride, cuts-last-axis]
  without: negative-stride
  except:
  - strided_slice/bool/huge-indices-stride-two-to-the-30
  - strided_slice/huge-indices/stride-two-to-the-30[float32-r3a2-cropped]
  - strided_slice/known-bugs/stride-int32-max

- reason: Vector lengths are not checked, so the result depends on stray memory.
  outcome: accepted
  flaky: true
  with: breaks-index-count

- reason: The kernels trust the converter, and check no bounds.
  outcome: accepted
  op: [slice, split, split_v]
  dtype: [float32, int8, int16, int32]
  class: invalid
  without: breaks-axis-range

- reason: Empty index vectors are not taken for constants.
  outcome: refused
  match: strided_slice/scalars/no-entries[*

- reason: The shape check rounds a length past 2^24.
  outcome: refused
  match: strided_slice/float-lengths/full-axis
