# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: The C API has no type for these dtypes.
  outcome: skipped
  dtype: [float16, uint32]
  except:
  - strided_slice/clamping/down-to-one-below[float16-r6a3-cropped]
  - strided_slice/high-rank/*
  - strided_slice/huge-indices/bounds-past-16-bits[float16-r6a3-whole]
  - strided_slice/masks/begin[float16-r6a3-cropped]
  - strided_slice/masks/end-zero-with-a-stride[uint32-r6a3-cropped]
  - strided_slice/masks/huge-slots[uint32-r6a3-unit]
  - strided_slice/masks/all-32-bits[float16-r6a3-cropped]
  - strided_slice/negative-indices/begin[float16-r6a3-cropped]
  - strided_slice/shrink/with-end-mask[float16-r6a3-whole]
  - strided_slice/strides/two-divides[float16-r6a3-cropped]
  - strided_slice/strides/three-leaves-two[uint32-r6a3-whole]

- reason: The C API cannot describe a tensor above rank 6.
  outcome: skipped
  min_rank: 7

- reason: New axes take the output above rank 6, which the C API cannot describe.
  outcome: skipped
  with: new-axis
  match:
  - strided_slice/ellipsis/main-types-new-axis[float32-5x2x3x4x7]
  - strided_slice/ellipsis/main-types-new-axis[int8-5x2x3x4x7]
  - strided_slice/ellipsis/main-types-new-axis[uint8-5x2x3x4x7]
  - strided_slice/ellipsis/main-types-new-axis[int16-5x2x3x4x7]
  - strided_slice/ellipsis/main-types-new-axis[int32-5x2x3x4x7]
  - strided_slice/ellipsis/main-types-new-axis[int64-5x2x3x4x7]
  - strided_slice/high-rank/*
  - strided_slice/new-axis/two-after[uint64-r5a0-whole]
  - strided_slice/new-axis/two-after[float64-r5a4-unit]
  - strided_slice/new-axis/two-after[float8_e4m3fn-r5a2-cropped-runtime]
  - strided_slice/new-axis/two-after[bfloat16-r5a3-cropped]
  - strided_slice/new-axis/on-both-sides[float64-r5a0-unit]
  - strided_slice/new-axis/on-both-sides[bfloat16-r5a4-cropped]
  - strided_slice/new-axis/on-both-sides[float32-r5a2-whole]
  - strided_slice/new-axis/on-both-sides[complex64-r5a1-whole-runtime]
  - strided_slice/new-axis/more-than-eight-entries[*
  - strided_slice/new-axis/new-on-every-axis[float32-r5]
  - strided_slice/new-axis/new-on-every-axis[int8-r5]
  - strided_slice/new-axis/new-on-every-axis[uint8-r5]
  - strided_slice/new-axis/new-on-every-axis[int16-r5]
  - strided_slice/new-axis/new-on-every-axis[int32-r5]
  - strided_slice/new-axis/new-on-every-axis[int64-r5]

- reason: The loader or the kernels lack these dtypes.
  outcome: refused
  dtype: [bfloat16, bool, complex64, float64, float8_e4m3fn, float8_e5m2, int4, int8, string, uint16, uint64]
  class: valid

- reason: Only STRIDED_SLICE has an int16 kernel.
  outcome: refused
  op: [slice, split, split_v]
  dtype: int16
  class: valid

- reason: STRIDED_SLICE has no uint8 kernel.
  outcome: refused
  op: strided_slice
  dtype: uint8
  class: valid

- reason: SLICE has no int32 or int64 kernel.
  outcome: refused
  op: slice
  dtype: [int32, int64]
  class: valid

- reason: STRIDED_SLICE with constant indices stops at rank 5.
  outcome: refused
  op: strided_slice
  rank: 6
  class: valid
  without: runtime-indices

- reason: nnfw_run takes outputs of open length only once an input was resized, and these models have none that can be.
  outcome: refused
  op: split
  with: [runtime-indices, empty-input]

- reason: nnfw_run takes outputs of open length only once an input was resized, and these models have none that can be.
  outcome: refused
  match: contexts/forms/runtime-between[of-constant-split-float32]

- reason: One entry is read per axis, so short index vectors lead into stray memory.
  outcome: wrong
  flaky: true
  op: strided_slice
  with: short-indices

- reason: Vector lengths are not checked, so the result depends on stray memory.
  outcome: accepted
  flaky: true
  with: breaks-index-count

- reason: Run-time int64 indices are read as int32, which gives another shape or a refusal.
  outcome: wrong
  flaky: true
  op: slice
  dtype: [float32, uint8]
  class: valid
  with: [runtime-indices, int64-indices]

- reason: SPLIT_V does not work out the shapes of outputs of open length.
  outcome: refused
  match:
  - contexts/forms/resized-between[before-relu+resized-up-split_v-float32]
  - contexts/buffers/unread-at-run-time[split_v-last-float32]
  - contexts/buffers/unread-at-run-time[split_v-first-float32]
  - contexts/indices/first-is-constant[split_v-float32]

- reason: SPLIT_V does not work out the shapes of outputs of open length.
  outcome: wrong
  op: split_v
  class: valid
  with: runtime-indices

- reason: SPLIT_V succeeds and writes nothing.
  outcome: wrong
  op: split_v
  class: valid
  except:
  - split_v/empty/split-axis[*
  - split_v/empty/split-axis-one-output[*
  - split_v/empty/split-axis-with-minus-one[*
  - split_v/empty/axis-before[*
  - split_v/empty/axis-after[*
  - split_v/high-rank/rank-6-empty[float32]
  - split_v/large/past-24-bits-of-an-empty-input[*

- reason: SPLIT_V does not check its parameters.
  outcome: accepted
  op: split_v
  class: invalid

- reason: new_axis_mask is ignored.
  outcome: refused
  match:
  - contexts/views/new-axes[added-float32]
  - contexts/views/new-axes[image-float32]

- reason: new_axis_mask is ignored.
  outcome: wrong
  op: strided_slice
  with: new-axis

- reason: A shrunk axis with end_mask is copied to its end, past the output.
  outcome: wrong
  op: strided_slice
  with: [shrink, overlapping-masks]
  except:
  - strided_slice/disputed/*
  - strided_slice/shrink/with-begin-mask-at-zero[*

- reason: A stride near INT32_MAX crashes it.
  outcome: crash
  op: strided_slice
  class: valid
  with: [huge-stride, empty-ellipsis]
  match: strided_slice/corners/*

- reason: ellipsis_mask is ignored.
  outcome: wrong
  op: strided_slice
  with: ellipsis
  except:
  - strided_slice/corners/*
  - strided_slice/ellipsis/trailing[float32-7]
  - strided_slice/ellipsis/covers-nothing[*
  - strided_slice/ellipsis/slots-ignored-at-the-end[int16-7]
  - survivors/negative-indices/before-empty-ellipsis[float32]

- reason: offset is ignored.
  outcome: wrong
  op: strided_slice
  with: offset
  except:
  - strided_slice/disputed/offset-from-a-negative-begin-to-zero
  - strided_slice/offset/shrunk[float32-r4a3-whole]
  - strided_slice/offset/shrunk[int32-r5a2-whole]
  - strided_slice/offset/zero[int32-r5a1-whole]
  - strided_slice/offset/zero[int64-r1a0-whole]
  - strided_slice/offset/zero[int16-r3a1-unit]
  - survivors/offset-masks/from-the-start[float32]
  - survivors/offset-masks/masked-begin[float32]

- reason: A begin outside the axis is clamped onto an element, so an empty result is not empty.
  outcome: wrong
  op: strided_slice
  with: [clamped-begin, empty-output]
  except: strided_slice/empty/max-to-min[*

- reason: A stride near INT32_MAX crashes it.
  outcome: crash
  op: strided_slice
  class: valid
  with: huge-stride
  without: negative-stride
  except:
  - strided_slice/huge-indices/stride-two-to-the-30[*
  - strided_slice/known-bugs/stride-int32-max

- reason: STRIDED_SLICE does not check its parameters.
  outcome: accepted
  op: strided_slice
  class: invalid

- reason: STRIDED_SLICE takes int64 indices, and misreads them.
  outcome: wrong
  op: strided_slice
  with: int64-indices
  except:
  - strided_slice/disputed/int64-indices[int8-r2a1]
  - strided_slice/disputed/int64-indices[int32-r1a0]
  - strided_slice/disputed/int64-indices[uint8-r4a2]
  - strided_slice/disputed/int64-indices-negative[uint8-r2a1]
  - strided_slice/disputed/int64-indices-negative[int32-r1a0-runtime]
  - strided_slice/disputed/int64-indices-negative[int8-r2a1]

- reason: SLICE gives wrong data from rank 5.
  outcome: wrong
  op: slice
  min_rank: 5
  class: valid
  without: empty-output
  except:
  - slice/counters/run-of-4096[float32-r5a4-runtime]
  - slice/counters/run-past-4096[float32-r5a4]
  - slice/quantization/*
  - slice/scalars/one-element[float32-r5a4]
  - slice/values/*

- reason: From rank 5, SLICE can write to an empty output.
  outcome: wrong
  op: slice
  min_rank: 5
  class: valid
  match:
  - slice/empty/size-zero-at-the-length[float32-r5a0-unit]
  - slice/empty/input-minus-one[uint8-r5a2-cropped-runtime]
  - slice/empty/input-beside-a-cut[float32-r5a0-cropped]
  - survivors/rank-six/no-size[zero-r6a0]

- reason: SLICE misses a begin past the axis with size -1 and an end that overflows.
  outcome: accepted
  op: slice
  match:
  - slice/invalid/begin-past-the-length-with-minus-one[*
  - slice/invalid/end-overflows-int32[*

- reason: int64 indices are cut to 32 bits.
  outcome: accepted
  op: slice
  class: invalid
  with: int64-indices
  match:
  - slice/invalid/int64-*

- reason: STRIDED_SLICE can write to an empty output.
  outcome: wrong
  match:
  - strided_slice/empty/input[int32-r5a3-unit-runtime]
  - strided_slice/empty/input-beside-a-cut[int32-r4a2-unit]
  - strided_slice/empty/input-beside-a-cut[int64-r2a0-whole]
  - survivors/empty-ranges/unit-axis[before-r2a0-int64]

- reason: A length past 2^24 is rounded.
  outcome: wrong
  match: strided_slice/float-lengths/*

- reason: With run-time indices STRIDED_SLICE takes rank 6, and gets it wrong.
  outcome: wrong
  op: strided_slice
  rank: 6
  class: valid
  with: runtime-indices

- reason: STRIDED_SLICE does not work out its output's shape from indices that the model computes.
  outcome: wrong
  match:
  - contexts/forms/mixed-strided[extent-from-shape-float32]
  - contexts/forms/mixed-strided[packed-indices-float32]
  - contexts/forms/mixed-masks[:_:3_:-packed-indices-int32]
  - contexts/indices/computed-twice[strided-float32]

- reason: An uneven SPLIT is accepted if its axis comes at run time.
  outcome: accepted
  op: split
  with: [runtime-indices, breaks-uneven]

- reason: On an empty input, it does not check a window whose end overflows.
  outcome: accepted
  op: slice
  match: survivors/overflowing-ends/*
