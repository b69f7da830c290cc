# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: The front end takes no quantized slices or splits.
  outcome: refused
  with: quantized
  except:
  - slice/quantization/accumulators[int4]
  - strided_slice/disputed/*

- reason: The front end lacks these dtypes.
  outcome: refused
  dtype: [bfloat16, float64, float8_e4m3fn, float8_e5m2, int4, string, uint16]
  class: valid

- reason: The indices must be constants.
  outcome: refused
  with: runtime-indices
  except:
  - contexts/forms/mixed-split_v[constant-axis-float32]
  - contexts/forms/mixed-split_v[packed-indices-float32]
  - contexts/forms/runtime-sizes[1_3-float32]
  - contexts/forms/runtime-sizes[1_3-int32]
  - strided_slice/disputed/*

- reason: A constant input is not found.
  outcome: refused
  with: of-constant

- reason: SPLIT_V's -1 is taken for a length, and sizes of 0 are not taken.
  outcome: refused
  op: split_v
  class: valid
  with: minus-one-not-last

- reason: SPLIT_V's -1 is taken for a length, and sizes of 0 are not taken.
  outcome: refused
  op: split_v
  with: empty-output
  except:
  - split_v/empty/split-axis-one-output[*
  - split_v/empty/axis-before[*
  - split_v/empty/last-size-zero[*
  - split_v/high-rank/*
  - split_v/large/*
  - split_v/size-minus-one/*
  - survivors/as-many-as-long/last-axis[two-float32]
  - survivors/as-many-as-long/last-axis[two-int32]
  - survivors/as-many-as-long/last-axis[two-int64]
  - survivors/as-many-as-long/outer-axis[middle-int64]

- reason: A complex tensor has one more axis, which masks do not allow for.
  outcome: refused
  dtype: complex64
  with: end-mask
  without: empty-output

- reason: A complex tensor has one more axis, which masks do not allow for.
  outcome: refused
  dtype: complex64
  with: shrink
  without: scalar-output

- reason: A complex tensor has one more axis, which masks do not allow for.
  outcome: refused
  dtype: complex64
  match:
  - slice/scalars/rank-0[complex64]
  - strided_slice/ellipsis/*
  - strided_slice/empty/end-zero[complex64-r5a3-cropped]
  - strided_slice/empty/backwards[complex64-r4a2-cropped]
  - strided_slice/empty/backwards-by-less-than-the-stride[complex64-r3a0-cropped]
  - strided_slice/empty/down-to-past-the-axis[complex64-r5a4-whole]
  - strided_slice/empty/down-to-minus-one[complex64-r4a2-whole]
  - strided_slice/empty/max-to-min[complex64-r4a1-unit]
  - strided_slice/masks/*
  - strided_slice/new-axis/*
  - strided_slice/offset/shorter-than-begin[complex64-r1a0-cropped]
  - strided_slice/offset/zero[complex64-r3a2-cropped]
  - strided_slice/short-indices/only-a-new-axis[complex64-5x2x3x7]
  - strided_slice/short-indices/as-many-entries-as-axes[complex64-r3a1]

- reason: offset is ignored.
  outcome: refused
  with: offset
  match:
  - strided_slice/offset/shorter-than-begin[*
  - strided_slice/offset/zero[*

- reason: The axis of a split must be a scalar.
  outcome: refused
  with: vector-axis

- reason: It keeps the model's lengths, though the input is given others.
  outcome: refused
  match:
  - contexts/forms/resized[resized-down-strided-last-float32]
  - contexts/forms/resized-between[after-add+before-add+resized-down-strided-last-float32]
  - contexts/forms/other-rank[strided-float32]

- reason: Empty outputs fail to compile.
  outcome: refused
  with: [empty-output, backwards-range]
  without: offset

- reason: Empty outputs fail to compile.
  outcome: refused
  with: empty-output
  match:
  - split/empty/split-axis[*
  - split/empty/main-types[*

- reason: It does not check these illegal calls.
  outcome: accepted
  class: invalid
  without: [breaks-index-count, breaks-axis-range]
  except:
  - slice/invalid/end-overflows-int32[*
  - slice/invalid/int64-end-overflows
  - split/invalid/no-outputs[*
  - split/invalid/negative-count
  - split/invalid/more-outputs-than-indices[*
  - split_v/invalid/others-exceed-the-axis[*
  - split_v/invalid/two-minus-ones[*
  - split_v/invalid/negative-size[*
  - split_v/invalid/int64-sum-past-32-bits[*
  - split_v/invalid/int64-size-past-32-bits[*
  - strided_slice/invalid/zero-stride[*
  - strided_slice/invalid/zero-stride-on-a-masked-axis[*
  - strided_slice/invalid/zero-stride-on-an-empty-range[*
  - strided_slice/invalid/zero-stride-on-the-first-axis[*
  - survivors/skipped-checks/empty[strided-zero-stride-r2a0-float32]
  - survivors/skipped-checks/empty[strided-zero-stride-r5a1-float32]
  - survivors/skipped-checks/empty[sizes-two-minus-ones-r3a1-float32]
  - survivors/skipped-checks/empty[sizes-two-minus-ones-r4a2-float32]
  - survivors/overflowing-ends/*

- reason: offset is ignored.
  outcome: wrong
  with: offset
  except:
  - strided_slice/disputed/offset-from-a-negative-begin-to-zero
  - strided_slice/offset/shrunk[bool-r4a1-whole]
  - strided_slice/offset/shrunk[uint64-r2a0-whole]
  - strided_slice/offset/shrunk[uint32-r3a2-whole]
  - strided_slice/offset/shrunk[float32-r4a3-whole]
  - strided_slice/offset/shrunk[int32-r5a2-whole]
  - survivors/offset-masks/from-the-start[float32]
  - survivors/offset-masks/masked-begin[float32]

- reason: A complex tensor has one more axis, which masks do not allow for.
  outcome: wrong
  dtype: complex64
  match:
  - strided_slice/empty/end-below-the-axis[complex64-r1a0-whole]
  - strided_slice/empty/down-from-below-the-axis[complex64-r3a0-whole]
  - strided_slice/empty/input[complex64-r1a0-whole]
  - strided_slice/empty/input-reversed[complex64-r3a0-unit]
  - strided_slice/empty/input-beside-a-cut[complex64-r3a0-unit]
  - strided_slice/float-lengths/*

- reason: It keeps the model's lengths, though the input is given others.
  outcome: wrong
  match:
  - contexts/forms/resized[resized-up-slice-float32]
  - contexts/forms/resized[resized-up-strided-float32]
  - contexts/forms/resized[resized-up-strided-last-float32]
  - contexts/forms/resized[open-batch-slice-float32]
  - contexts/forms/resized[open-batch-strided-float32]
  - contexts/forms/resized[open-batch-strided-last-float32]
  - contexts/forms/resized-between[before-relu+resized-up-strided-float32]
  - contexts/known-bugs/resized[float32]
