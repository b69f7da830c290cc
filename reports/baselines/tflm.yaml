# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: The Python binding cannot pass these dtypes.
  outcome: skipped
  dtype: [bfloat16, float8_e4m3fn, float8_e5m2, int4, string, uint16]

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
  except:
  - contexts/forms/mixed-split_v[constant-axis-float32]
  - contexts/forms/mixed-split_v[constant-axis-int8]
  - contexts/forms/mixed-split_v[packed-indices-float32]
  - contexts/forms/mixed-split_v[packed-indices-int8]
  - contexts/forms/runtime-sizes[*

- reason: An empty output is taken for a dynamic tensor.
  outcome: refused
  min_rank: 2
  class: valid
  with: empty-output

- reason: SLICE aborts above rank 5.
  outcome: crash
  op: slice
  min_rank: 6

- reason: new_axis_mask is not implemented.
  outcome: refused
  class: valid
  with: new-axis

- reason: ellipsis_mask is not implemented.
  outcome: refused
  class: valid
  with: ellipsis
  without: empty-ellipsis

- reason: Empty index vectors are not taken for constants.
  outcome: refused
  match: strided_slice/scalars/no-entries[*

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
  - survivors/offset-masks/from-the-start[*

- reason: A stride near INT32_MAX crashes it or gives wrong data.
  outcome: crash
  op: strided_slice
  class: valid
  with: huge-stride
  without: negative-stride
  except:
  - strided_slice/bool/huge-indices-stride-two-to-the-30
  - strided_slice/huge-indices/stride-int32-max[bool-r3a0-whole]
  - strided_slice/huge-indices/stride-two-to-the-30[*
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

- reason: The shape check rounds a length past 2^24.
  outcome: refused
  match: strided_slice/float-lengths/full-axis

- reason: A stride near INT32_MAX crashes it or gives wrong data.
  outcome: wrong
  with: huge-stride
  match: strided_slice/corners/extreme[*-r3a]
