# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: A float8 tensor crashes the converter.
  outcome: crash
  dtype: [float8_e4m3fn, float8_e5m2]

- reason: The binding cannot pass int4.
  outcome: skipped
  dtype: int4
  without: [runtime-indices, empty-output, begin-mask]

- reason: The binding cannot pass int4.
  outcome: skipped
  dtype: int4
  rank: 0

- reason: A huge stride pads the axis to gigabytes, more than the adapter allows.
  outcome: skipped
  match:
  - strided_slice/bool/huge-indices-stride-two-to-the-30
  - strided_slice/huge-indices/end-int32-max[int16-r5a3-cropped]
  - strided_slice/huge-indices/end-int32-max[bool-r4a1-cropped]
  - strided_slice/huge-indices/end-int32-max[int32-r2a1-whole]
  - strided_slice/huge-indices/end-int32-max[bfloat16-r1a0-cropped]
  - strided_slice/huge-indices/end-int32-max[int8-r1a0-whole]
  - strided_slice/huge-indices/end-int32-max[int64-r5a2-unit]
  - strided_slice/huge-indices/end-int32-max[uint64-r3a0-unit]
  - strided_slice/huge-indices/end-int32-max[float16-r5a1-cropped]
  - strided_slice/huge-indices/stride-two-to-the-30[int32-r3a1-whole]
  - strided_slice/huge-indices/stride-two-to-the-30[int8-r5a2-whole]
  - strided_slice/huge-indices/stride-two-to-the-30[bool-r5a3-unit]
  - strided_slice/huge-indices/stride-two-to-the-30[uint16-r2a0-cropped]
  - strided_slice/huge-indices/stride-two-to-the-30[uint64-r3a0-whole]
  - strided_slice/huge-indices/stride-two-to-the-30[bfloat16-r4a2-whole]
  - strided_slice/huge-indices/stride-two-to-the-30[float32-r3a2-cropped]
  - strided_slice/huge-indices/stride-two-to-the-30[uint8-r4a0-whole]
  - strided_slice/huge-indices/stride-two-to-the-30[int64-r6a3-whole]
  - strided_slice/known-bugs/stride-int32-max

- reason: TOSA lacks these dtypes.
  outcome: refused
  dtype: [complex64, float64, int4, string, uint32]
  class: valid
  without: wide-stride
  except:
  - slice/empty/input[float64-r5a1-unit-int64]
  - slice/empty/input[complex64-r1a0-whole]
  - slice/empty/input-minus-one[complex64-r4a1-whole-int64]
  - slice/empty/input-minus-one[float64-r1a0-unit-int64]
  - slice/fast-paths/identity[complex64-r4a3-whole]
  - slice/scalars/rank-0[complex64]
  - slice/scalars/one-element[complex64-r2a1]
  - slice/size-minus-one/from-zero[complex64-r5a4-whole]
  - strided_slice/empty/input[float64-r5a1-unit]
  - strided_slice/empty/input[complex64-r1a0-whole]
  - strided_slice/fast-paths/identity[complex64-r3a2-thin]
  - strided_slice/scalars/no-entries[complex64]
  - strided_slice/scalars/one-element[complex64-r3a2]
  - strided_slice/short-indices/no-entries[complex64-5x3x7]

- reason: TOSA lacks these dtypes.
  outcome: refused
  dtype: [complex64, float64, int4, string, uint32]
  max_rank: 5
  with: [wide-stride, negative-stride]
  except: strided_slice/disputed/unsupported-dtype[int4]

- reason: TOSA lacks these dtypes.
  outcome: refused
  dtype: uint32
  with: wide-stride

- reason: TOSA lacks these dtypes.
  outcome: refused
  dtype: [complex64, float64, int4, string, uint32]
  with: runtime-indices

- reason: TOSA lacks these dtypes.
  outcome: refused
  dtype: [complex64, float64, int4, string, uint32]
  match:
  - strided_slice/combinations/rank-2[-9::2_...-string]
  - strided_slice/ellipsis/*
  - strided_slice/empty/backwards-by-less-than-the-stride[*
  - strided_slice/empty/equal-with-a-stride[*
  - strided_slice/empty/input-with-bounds[*
  - strided_slice/fast-paths/even-rows-strided-inside[*
  - strided_slice/fast-paths/same-entry-twice[float64-r3a1-whole]
  - strided_slice/fast-paths/last-axis-of-one[*
  - strided_slice/float-lengths/empty-input[float64-r5a3]
  - strided_slice/huge-indices/stride-past-16-bits-down[string-r6a3-unit]
  - strided_slice/masks/begin-negative-with-a-stride[float64-r5a4-whole]
  - strided_slice/negative-indices/both-with-a-stride[float64-r5a4-unit]
  - strided_slice/new-axis/*
  - strided_slice/offset/with-a-stride[float64-r4a1-unit]
  - strided_slice/reverse/*
  - strided_slice/row-lengths/stride-2-takes-8[string-r4a3]
  - strided_slice/row-lengths/stride-2-takes-16[string-r1a0]
  - strided_slice/row-lengths/stride-2-takes-64[*
  - strided_slice/row-lengths/stride-4-takes-32[string-r1a0]
  - strided_slice/shrink/*
  - strided_slice/strides/two-divides[*
  - strided_slice/strides/two-leaves-one[float64-r3a1-cropped]
  - strided_slice/strides/three-divides[*
  - strided_slice/strides/three-leaves-two[float64-r2a0-whole]
  - strided_slice/strides/longer-than-the-range[float64-r5a0-whole]
  - strided_slice/strides/equal-to-the-length[*
  - strided_slice/strides/seven-divides[*
  - strided_slice/strides/forty-one-divides[*
  - survivors/values-by-path/*

- reason: SPLIT_V takes no int64 sizes.
  outcome: refused
  op: split_v
  with: int64-indices

- reason: The converter takes no more entries than the input has axes.
  outcome: refused
  op: strided_slice
  with: new-axis
  without: [ellipsis, short-indices]

- reason: The converter takes no more entries than the input has axes.
  outcome: refused
  op: strided_slice
  class: valid
  with: empty-ellipsis

- reason: The converter takes no more entries than the input has axes.
  outcome: refused
  op: strided_slice
  max_rank: 4
  with: [new-axis, ellipsis]
  match:
  - strided_slice/combinations/rank-2[*
  - strided_slice/ellipsis/before-a-new-axis[int64-7]
  - strided_slice/ellipsis/before-a-new-axis[bool-7-runtime]
  - strided_slice/ellipsis/before-a-new-axis[uint64-7]
  - strided_slice/ellipsis/after-a-new-axis[uint8-7]
  - strided_slice/ellipsis/after-a-new-axis[int32-7]
  - strided_slice/ellipsis/after-a-new-axis[int64-7-runtime]
  - strided_slice/ellipsis/new-axis-then-a-range[uint8-5x7]
  - strided_slice/ellipsis/new-axis-then-a-range[uint64-5x7]
  - strided_slice/ellipsis/range-then-a-new-axis[int8-5x7]
  - strided_slice/ellipsis/range-then-a-new-axis[float16-5x7-runtime]
  - strided_slice/ellipsis/range-then-a-new-axis[uint16-5x7]
  - strided_slice/ellipsis/after-new-axes-and-before-a-shrink[uint16-5x7]
  - strided_slice/ellipsis/after-new-axes-and-before-a-shrink[uint64-5x3x7]
  - strided_slice/ellipsis/after-new-axes-and-before-a-shrink[bool-5x7]
  - strided_slice/ellipsis/after-new-axes-and-before-a-shrink[int64-5x3x7]
  - strided_slice/ellipsis/after-new-axes-and-before-a-shrink[uint8-5x7-runtime]
  - strided_slice/ellipsis/after-new-axes-and-before-a-shrink[int32-5x7]
  - strided_slice/ellipsis/every-kind-of-entry[*
  - strided_slice/ellipsis/main-types-new-axis[float32-7]
  - strided_slice/ellipsis/main-types-new-axis[float32-5x7]
  - strided_slice/ellipsis/main-types-new-axis[int8-7]
  - strided_slice/ellipsis/main-types-new-axis[int8-5x7]
  - strided_slice/ellipsis/main-types-new-axis[uint8-7]
  - strided_slice/ellipsis/main-types-new-axis[uint8-5x7]
  - strided_slice/ellipsis/main-types-new-axis[int16-7]
  - strided_slice/ellipsis/main-types-new-axis[int16-5x7]
  - strided_slice/ellipsis/main-types-new-axis[int32-7]
  - strided_slice/ellipsis/main-types-new-axis[int32-5x7]
  - strided_slice/ellipsis/main-types-new-axis[int64-7]
  - strided_slice/ellipsis/main-types-new-axis[int64-5x7]

- reason: uint8 outputs after the first, or that are the input itself, get the wrong type.
  outcome: refused
  op: split
  dtype: [uint16, uint8]
  without: [empty-input, one-output]
  except: split/disputed/unsupported-dtype[uint16]

- reason: uint8 outputs after the first, or that are the input itself, get the wrong type.
  outcome: refused
  op: split_v
  dtype: [uint16, uint8]
  without: [empty-output, one-output]
  except: split_v/disputed/unsupported-dtype[uint16]

- reason: uint8 outputs after the first, or that are the input itself, get the wrong type.
  outcome: refused
  dtype: [uint16, uint8]
  match:
  - slice/fast-paths/identity[*
  - slice/scalars/*
  - slice/size-minus-one/axis-of-one[uint16-r3a1-whole-int64]
  - slice/size-minus-one/whole-on-every-axis[*
  - split_v/empty/first-size-zero[uint8-r5a2-whole-runtime]
  - split_v/size-minus-one/leaves-nothing[uint8-r4a3-thin-runtime]
  - split_v/size-minus-one/leaves-nothing[uint8-r5a4-whole-runtime]
  - strided_slice/fast-paths/identity[*
  - strided_slice/scalars/no-entries[uint16]
  - strided_slice/short-indices/no-entries[*
  - survivors/values-by-path/whole-slice[*

- reason: Run-time indices are not converted.
  outcome: refused
  class: valid
  with: runtime-indices
  without: extent-from-shape
  except:
  - contexts/forms/mixed-masks[:_:3_:-packed-indices-int32]
  - slice/scalars/rank-0[int64-runtime]

- reason: TOSA has no empty tensors.
  outcome: refused
  with: empty-output
  without: [one-output, negative-stride]
  except:
  - contexts/*
  - slice/empty/input[float64-r5a1-unit-int64]
  - slice/empty/input[int8-r5a2-whole]
  - slice/empty/input[bfloat16-r1a0-whole-int64]
  - slice/empty/input[complex64-r1a0-whole]
  - slice/empty/input[int64-r5a4-unit]
  - slice/empty/input[int32-r5a1-whole]
  - slice/empty/input-minus-one[complex64-r4a1-whole-int64]
  - slice/empty/input-minus-one[uint64-r4a0-whole]
  - slice/empty/input-minus-one[float16-r4a2-unit]
  - slice/empty/input-minus-one[int16-r3a1-whole]
  - slice/empty/input-minus-one[float64-r1a0-unit-int64]
  - slice/empty/input-minus-one[int64-r2a0-whole]
  - slice/empty/input-minus-one[float32-r3a2-whole]
  - split/empty/split-axis[int32-r5a3-whole]
  - split/empty/split-axis[int8-r3a2-whole]
  - split/empty/split-axis[int16-r5a0-whole]
  - split/empty/split-axis[int64-r4a3-thin]
  - split/empty/split-axis[int16-r4a0-whole]
  - split/empty/split-axis[float32-r5a1-whole]
  - split/empty/split-axis[int8-r2a1-thin]
  - split/empty/split-axis[int64-r3a1-whole]
  - split/empty/split-axis[int32-r3a0-whole]
  - split/empty/main-types[float32-r1a0]
  - split/empty/main-types[float32-r2a1]
  - split/empty/main-types[float32-r3a1]
  - split/empty/main-types[float32-r4a2]
  - split/empty/main-types[float32-r5a3]
  - split/empty/main-types[int8-r1a0]
  - split/empty/main-types[int8-r2a1]
  - split/empty/main-types[int8-r3a1]
  - split/empty/main-types[int8-r4a2]
  - split/empty/main-types[int8-r5a3]
  - split/empty/main-types[int16-r1a0]
  - split/empty/main-types[int16-r2a1]
  - split/empty/main-types[int16-r3a1]
  - split/empty/main-types[int16-r4a2]
  - split/empty/main-types[int16-r5a3]
  - split/empty/main-types[int32-r1a0]
  - split/empty/main-types[int32-r2a1]
  - split/empty/main-types[int32-r3a1]
  - split/empty/main-types[int32-r4a2]
  - split/empty/main-types[int32-r5a3]
  - split/empty/main-types[int64-r1a0]
  - split/empty/main-types[int64-r2a1]
  - split/empty/main-types[int64-r3a1]
  - split/empty/main-types[int64-r4a2]
  - split/empty/main-types[int64-r5a3]
  - split_v/empty/split-axis[int32-r5a3-whole]
  - split_v/empty/split-axis[int8-r3a2-whole]
  - split_v/empty/split-axis[int16-r5a0-whole]
  - split_v/empty/split-axis[int16-r4a0-whole]
  - split_v/empty/split-axis[float32-r5a1-whole]
  - split_v/empty/split-axis[int8-r2a1-thin]
  - split_v/empty/split-axis[int64-r3a1-whole]
  - split_v/empty/split-axis[int32-r3a0-whole]
  - split_v/size-minus-one/leaves-nothing[int32-r2a0-whole]
  - split_v/size-minus-one/leaves-nothing[float32-r5a0-whole]
  - split_v/size-minus-one/leaves-nothing[int16-r4a1-whole]
  - split_v/size-minus-one/leaves-nothing[float32-r3a2-thin]
  - split_v/size-minus-one/leaves-nothing[int8-r5a3-whole]
  - split_v/size-minus-one/leaves-nothing[int16-r4a0-whole]
  - split_v/size-minus-one/leaves-nothing[int32-r3a1-thin]
  - split_v/size-minus-one/leaves-nothing[float32-r6a3-whole]
  - strided_slice/disputed/offset-from-a-negative-begin-to-zero
  - strided_slice/empty/backwards-by-less-than-the-stride[int64-r4a3-unit]
  - strided_slice/empty/backwards-by-less-than-the-stride[uint64-r4a0-whole]
  - strided_slice/empty/backwards-by-less-than-the-stride[bool-r1a0-cropped]
  - strided_slice/empty/backwards-by-less-than-the-stride[int32-r4a2-whole]
  - strided_slice/empty/backwards-by-less-than-the-stride[float32-r2a1-whole]
  - strided_slice/empty/input[float64-r5a1-unit]
  - strided_slice/empty/input[int8-r5a2-whole]
  - strided_slice/empty/input[bfloat16-r1a0-whole]
  - strided_slice/empty/input[complex64-r1a0-whole]
  - strided_slice/empty/input[int16-r3a0-whole]
  - strided_slice/empty/input[float32-r5a4-unit]
  - strided_slice/float-lengths/empty-input[complex64-r3a1]
  - strided_slice/float-lengths/empty-input[string-r5a3]
  - survivors/thin-corners/length-minus-one[3:2-float32]
  - survivors/thin-corners/length-minus-one[3:2-int8]
  - survivors/thin-corners/length-minus-one[3:2-int16]
  - survivors/thin-corners/length-minus-one[3:2-int32]
  - survivors/as-many-as-long/outer-axis[inferred-int32]

- reason: TOSA has no empty tensors.
  outcome: refused
  with: [empty-output, begin-mask, negative-stride]

- reason: TOSA has no empty tensors.
  outcome: refused
  match:
  - split/empty/split-axis-one-output[uint8-r2a1]
  - split/large/past-24-bits-of-an-empty-input[uint8-r2a0]
  - split_v/empty/split-axis-one-output[uint8-r2a1]
  - strided_slice/corners/empty[float32-r4b]
  - strided_slice/corners/empty[int8-r4b]
  - strided_slice/corners/empty[uint8-r1d]
  - strided_slice/corners/empty[uint8-r1e]
  - strided_slice/corners/empty[uint8-r1f]
  - strided_slice/corners/empty[uint8-r2c]
  - strided_slice/corners/empty[uint8-r3b]
  - strided_slice/corners/empty[uint8-r4b]
  - strided_slice/corners/empty[int16-r4b]
  - strided_slice/corners/empty[int32-r4b]
  - strided_slice/corners/empty[int64-r4b]
  - strided_slice/empty/down-backwards[uint8-r1a0-cropped]
  - strided_slice/empty/down-backwards[uint16-r4a2-unit]
  - strided_slice/empty/down-to-past-the-axis[uint8-r1a0-cropped]
  - strided_slice/empty/down-to-past-the-axis[uint16-r1a0-cropped]
  - strided_slice/empty/down-equal[*
  - strided_slice/empty/down-to-minus-one[uint16-r5a3-whole]
  - strided_slice/empty/down-to-minus-one[uint8-r5a1-cropped]
  - strided_slice/empty/down-from-below-the-axis[uint8-r4a1-whole]
  - survivors/empty-ranges/*

- reason: Ellipses and new axes are not converted.
  outcome: refused
  class: valid
  with: ellipsis

- reason: Ellipses and new axes are not converted.
  outcome: refused
  class: valid
  with: new-axis

- reason: Each stride adds an axis, and the reference model stops at rank 6.
  outcome: refused
  min_rank: 4
  match:
  - contexts/feature-maps/common[before-add-strided-steps-float32]
  - contexts/feature-maps/common[before-add-strided-steps-int8]
  - contexts/feature-maps/common[before-sub-strided-steps-float32]
  - contexts/feature-maps/common[before-sub-strided-steps-int8]
  - contexts/feature-maps/common[before-sub+swapped-strided-steps-float32]
  - contexts/feature-maps/common[before-sub+swapped-strided-steps-int8]
  - contexts/feature-maps/common[before-mul-strided-steps-float32]
  - contexts/feature-maps/common[before-mul-strided-steps-int8]
  - contexts/feature-maps/common[before-relu-strided-steps-float32]
  - contexts/feature-maps/common[before-relu-strided-steps-int8]
  - contexts/feature-maps/common[before-logistic-strided-steps-float32]
  - contexts/feature-maps/common[before-logistic-strided-steps-int8]
  - contexts/feature-maps/common[before-conv-1x1-strided-steps-float32]
  - contexts/feature-maps/common[before-conv-1x1-strided-steps-int8]
  - contexts/feature-maps/common[before-conv-same-strided-steps-float32]
  - contexts/feature-maps/common[before-conv-same-strided-steps-int8]
  - contexts/feature-maps/common[before-concat-strided-steps-float32]
  - contexts/feature-maps/common[before-concat-strided-steps-int8]
  - contexts/feature-maps/common[before-reshape-strided-steps-float32]
  - contexts/feature-maps/common[before-reshape-strided-steps-int8]
  - contexts/feature-maps/common[after-add-strided-steps-float32]
  - contexts/feature-maps/common[after-add-strided-steps-int8]
  - contexts/feature-maps/common[after-conv-1x1-strided-steps-float32]
  - contexts/feature-maps/common[after-conv-1x1-strided-steps-int8]
  - contexts/feature-maps/common[after-concat-strided-steps-float32]
  - contexts/feature-maps/common[after-concat-strided-steps-int8]
  - contexts/feature-maps/strides[*
  - contexts/feature-maps/folded-strides[strided-steps-float32]
  - contexts/feature-maps/folded-strides[strided-steps-int8]
  - contexts/feature-maps/folded-strides[strided-steps-int32]
  - slice/high-rank/rank-7[*
  - slice/high-rank/rank-8[*
  - split/high-rank/ranks-7-to-9[*
  - split_v/high-rank/ranks-7-to-9[*
  - strided_slice/fast-paths/same-entry-twice[float16-r5a3-whole]
  - strided_slice/fast-paths/same-entry-twice[float32-r5a3-whole]
  - strided_slice/fast-paths/same-entry-twice[bool-r5a3-whole]
  - strided_slice/high-rank/rank-6[float16]
  - strided_slice/high-rank/rank-6[int32]
  - strided_slice/high-rank/rank-6[uint16]
  - strided_slice/high-rank/rank-6[bool]
  - strided_slice/high-rank/rank-6[int8]
  - strided_slice/high-rank/rank-6[int64]
  - strided_slice/high-rank/rank-6[uint64]
  - strided_slice/high-rank/rank-6[bfloat16]
  - strided_slice/high-rank/rank-6[int16]
  - strided_slice/high-rank/rank-6[uint8]
  - strided_slice/high-rank/rank-6[float32]
  - strided_slice/high-rank/rank-7[*
  - strided_slice/high-rank/rank-9[*
  - strided_slice/huge-indices/stride-past-16-bits[uint16-r6a3-cropped]
  - strided_slice/masks/begin-negative-with-a-stride[uint16-r6a3-whole]
  - strided_slice/negative-indices/both-with-a-stride[int64-r6a3-cropped]
  - strided_slice/reverse/alternating-on-every-axis[float32-r5]
  - strided_slice/reverse/alternating-on-every-axis[int8-r5]
  - strided_slice/reverse/alternating-on-every-axis[int16-r5]
  - strided_slice/reverse/alternating-on-every-axis[int32-r5]
  - strided_slice/reverse/alternating-on-every-axis[int64-r5]
  - strided_slice/strides/two-divides[float16-r6a3-cropped]
  - strided_slice/strides/three-divides[int16-r6a3-unit]
  - strided_slice/strides/four[uint16-r6a3-whole]
  - strided_slice/strides/seven-divides[uint8-r6a3-unit]
  - strided_slice/strides/forty-one-divides[int32-r6a3]
  - strided_slice/strides/strided-on-every-axis[*
  - survivors/rank-six/each-axis[up-r6a0-float32]
  - survivors/rank-six/each-axis[up-r6a1-int32]
  - survivors/rank-six/each-axis[up-r6a2-int8]
  - survivors/rank-six/each-axis[up-r6a3-int8]
  - survivors/rank-six/each-axis[up-r6a4-float32]
  - survivors/rank-six/each-axis[up-r6a5-int32]

- reason: SPLIT_V's -1 takes no account of the sizes after it.
  outcome: refused
  op: split_v
  with: [minus-one-not-last, negative-axis]
  except:
  - contexts/views/from-the-end[before-slice-split_v-int8]
  - contexts/views/from-the-end[before-conv-same-split_v-float32]
  - split_v/large/*
  - split_v/size-minus-one/middle[*

- reason: offset is ignored.
  outcome: refused
  with: [offset, negative-stride]
  except: survivors/*

- reason: offset is ignored.
  outcome: refused
  with: offset
  match:
  - strided_slice/high-rank/rank-6-offset
  - strided_slice/offset/interior[uint8-r2a1-cropped]
  - strided_slice/offset/interior[uint16-r2a0-whole]
  - strided_slice/offset/shorter-than-begin[*
  - strided_slice/offset/with-a-stride[uint8-r5a2-cropped]
  - strided_slice/offset/negative-begin[uint16-r5a2-cropped]
  - strided_slice/offset/negative-begin[uint8-r1a0-whole]
  - strided_slice/offset/shrunk[uint8-r5a0-cropped]
  - strided_slice/offset/on-every-axis[uint8-r1]
  - strided_slice/offset/on-every-axis[uint8-r2]
  - strided_slice/offset/on-every-axis[uint8-r3]
  - strided_slice/offset/on-every-axis[uint8-r4]
  - strided_slice/offset/on-every-axis[uint8-r5]

- reason: Negative strides are converted wrongly, or not at all.
  outcome: refused
  with: negative-stride
  without: [end-mask, empty-output, begin-mask]
  except: strided_slice/disputed/*

- reason: Negative strides are converted wrongly, or not at all.
  outcome: refused
  with: [negative-stride, wide-stride, begin-mask]
  without: in-context
  except:
  - strided_slice/combinations/rank-3[-3::-1_:2:-1_3::2-float16]
  - strided_slice/combinations/rank-4[-3::-1_:_:-1:2_:4:-1-int32]
  - strided_slice/combinations/rank-4[1::-1_:6:2_:3-float16]
  - strided_slice/disputed/*
  - strided_slice/high-rank/rank-6[*
  - survivors/loop-fields/*

- reason: Negative strides are converted wrongly, or not at all.
  outcome: refused
  with: negative-stride
  match:
  - contexts/feature-maps/mirrored[before-mul-:_:_4::-1_:-int8]
  - contexts/feature-maps/mirrored[before-conv-1x1-:_:_4::-1_:-float32]
  - contexts/pieces/not-a-split[h-reversed-float32]
  - contexts/pieces/not-a-split[h-reversed-int8]
  - contexts/pieces/strides-beside-rest[beside-rest+before-rejoin-:_:_:_3::-1-int8]
  - contexts/views/shapes[backwards-output]
  - contexts/views/shapes[backwards-pack]
  - contexts/views/shapes[backwards-mul]
  - strided_slice/combinations/rank-2[6:-10:-1_:-float32]
  - strided_slice/combinations/rank-3[-4::-1_-4_0-uint16]
  - strided_slice/combinations/rank-4[:_:_:_5:3:-1-bool]
  - strided_slice/combinations/rank-4[3::-3_-3_2:_6:4:-1-uint8]
  - strided_slice/combinations/rank-4[:0:-1_:_-4_:-int32]
  - strided_slice/combinations/rank-4[3:-4:-2_1:_-3_-6-bfloat16]
  - strided_slice/combinations/rank-5[2:-5:-1_-3:-1_:_:_:-uint64]
  - strided_slice/combinations/rank-5[-3::-1_5:0:-1_1_:_1-float32]
  - strided_slice/fast-paths/whole-rows-reversed[*
  - strided_slice/large/far-begin-and-long-stride-down[*
  - strided_slice/masks/begin-down[uint16-r2a0-whole]
  - strided_slice/masks/begin-down[uint8-r5a3-cropped]
  - strided_slice/masks/end-down[uint8-r4a2-whole]
  - strided_slice/masks/end-down[uint16-r2a0-whole]
  - strided_slice/masks/lopsided-down[float32-r4]
  - strided_slice/masks/lopsided-down[int8-r4]
  - strided_slice/masks/lopsided-down[uint8-r1]
  - strided_slice/masks/lopsided-down[uint8-r2]
  - strided_slice/masks/lopsided-down[uint8-r3]
  - strided_slice/masks/lopsided-down[uint8-r4]
  - strided_slice/masks/lopsided-down[uint8-r5]
  - strided_slice/masks/lopsided-down[int16-r4]
  - strided_slice/masks/lopsided-down[int32-r4]
  - strided_slice/masks/lopsided-down[int64-r4]
  - strided_slice/reverse/down-to-zero[uint16-r4a2-whole]
  - strided_slice/reverse/from-the-last[uint8-r4a0-cropped]
  - strided_slice/reverse/from-the-last[uint16-r4a1-unit]
  - strided_slice/reverse/only-element-zero[uint8-r6a3-unit]
  - strided_slice/reverse/alternating-on-every-axis[uint8-r1]
  - strided_slice/reverse/alternating-on-every-axis[uint8-r2]
  - strided_slice/reverse/alternating-on-every-axis[uint8-r3]
  - strided_slice/reverse/alternating-on-every-axis[uint8-r4]
  - strided_slice/reverse/alternating-on-every-axis[uint8-r5]
  - strided_slice/shrink/before-a-reversed-axis[uint8-r5a3-cropped]
  - strided_slice/shrink/before-a-reversed-axis[uint16-r5a1-whole]

- reason: Indices outside the axis are not clamped.
  outcome: refused
  match:
  - strided_slice/clamping/end-one-past[*
  - strided_slice/clamping/end-far-past[uint16-r5a3-unit]
  - strided_slice/clamping/end-far-past[uint8-r4a3-cropped]
  - strided_slice/clamping/begin-one-below[*
  - strided_slice/clamping/begin-far-below[*
  - strided_slice/clamping/begin-below-with-a-stride[uint8-r1a0-whole]
  - strided_slice/clamping/begin-below-with-a-stride[uint16-r5a4-whole]
  - strided_slice/clamping/clamped-up-on-every-axis[uint8-r1]
  - strided_slice/clamping/clamped-up-on-every-axis[uint8-r2]
  - strided_slice/clamping/clamped-up-on-every-axis[uint8-r3]
  - strided_slice/clamping/clamped-up-on-every-axis[uint8-r4]
  - strided_slice/clamping/clamped-up-on-every-axis[uint8-r5]
  - strided_slice/combinations/rank-1[-24:13-uint64]
  - strided_slice/combinations/rank-2[-12:-float16]
  - strided_slice/combinations/rank-5[:_::2_:5_1:7-uint8]
  - strided_slice/fast-paths/identity-by-clamping[*
  - strided_slice/huge-indices/end-int32-max[*
  - strided_slice/huge-indices/end-int32-max-with-a-stride[uint8-r6a3-cropped]
  - strided_slice/huge-indices/end-int32-max-with-a-stride[bfloat16-r2a1-cropped]
  - strided_slice/huge-indices/end-int32-max-with-a-stride[uint16-r3a0-whole]
  - strided_slice/huge-indices/end-int32-max-with-a-stride[uint64-r4a2-whole]
  - strided_slice/huge-indices/end-int32-max-with-a-stride[int32-r5a3-whole]
  - strided_slice/huge-indices/end-int32-max-with-a-stride[float32-r3a2-cropped]
  - strided_slice/huge-indices/end-int32-max-with-a-stride[bool-r5a2-whole]
  - strided_slice/huge-indices/begin-int32-min[*
  - strided_slice/huge-indices/bounds-past-16-bits[*

- reason: Mask bits that have no entry are applied.
  outcome: refused
  with: stray-mask-bits
  match:
  - strided_slice/short-indices/mask-bits-on-missing-entries[uint16-5x7]
  - strided_slice/short-indices/mask-bits-on-missing-entries[int8-5x2x3x4x7]
  - strided_slice/short-indices/mask-bits-on-missing-entries[int16-5x7]
  - survivors/stray-bits/ellipsis-sign-bit

- reason: The axis of SPLIT_V must be a scalar.
  outcome: refused
  op: split_v
  with: vector-axis

- reason: After a CONCATENATION, a size of -1 gives a slice out of bounds.
  outcome: refused
  with: after-concat
  match: contexts/views/sequences[after-concat-r3-split_v-int8]

- reason: It lacks quantized int64.
  outcome: refused
  dtype: int64
  with: quantized

- reason: A stride on strings or complex numbers crashes the converter.
  outcome: crash
  dtype: [complex64, string]
  with: wide-stride

- reason: Stride 0 divides by zero.
  outcome: crash
  with: breaks-zero-stride
  except: strided_slice/invalid/zero-stride-on-a-shrunk-axis[*

- reason: It does not check these illegal calls.
  outcome: accepted
  class: invalid
  match:
  - slice/invalid/int64-begin-past-32-bits[*
  - slice/invalid/int64-size-past-32-bits[int32-r5a3]
  - slice/invalid/int64-size-past-32-bits[int16-r3a1]
  - slice/invalid/int64-size-past-32-bits[int64-r4a2]
  - slice/invalid/int64-size-past-32-bits[int8-r2a1]
  - slice/invalid/int64-size-past-32-bits[float32-r5a3]
  - slice/invalid/int64-end-overflows
  - slice/invalid/no-entries
  - strided_slice/invalid/zero-stride-on-a-shrunk-axis[*
  - survivors/index-counts/end-short
  - survivors/index-counts/end-long
  - survivors/index-counts/strides-short
  - survivors/past-end/whole-length-from-one

- reason: Folding an operator on a quantized constant crashes the converter.
  outcome: crash
  op: slice
  dtype: int8
  with: of-constant
  except: contexts/feature-maps/folded-constant[of-constant+after-transpose+before-add-slice-box-int8]

- reason: SPLIT_V's -1 takes no account of the sizes after it.
  outcome: wrong
  op: split_v
  dtype: [bfloat16, bool, float16, float32, int16, int32, int64, int8, uint64]
  class: [disputed, valid]
  with: minus-one-not-last

- reason: uint16 values are clamped to 32767.
  outcome: wrong
  dtype: uint16
  class: valid
  without: [scalar-output, huge-stride]
  except:
  - slice/values/zeros[uint16-r1a0]
  - slice/windows/last-element[uint16-r1a0-unit]
  - strided_slice/ranges/one-element[uint16-r4a2-unit]
  - strided_slice/shrink/interior[uint16-r2a1-whole]
  - strided_slice/shrink/negative[uint16-r2a1-cropped]
  - strided_slice/strides/first-and-last[uint16-r3a1-cropped]
  - strided_slice/values/zeros[uint16-r1a0]

- reason: uint16 values are clamped to 32767.
  outcome: wrong
  dtype: uint16
  match:
  - strided_slice/shrink/shrunk-on-every-axis[uint16-r1]
  - strided_slice/shrink/shrunk-on-every-axis[uint16-r2]
  - strided_slice/shrink/shrunk-on-every-axis[uint16-r3]

- reason: The reference model keeps no payload of a 16-bit NaN.
  outcome: wrong
  dtype: [bfloat16, float16]
  with: explicit-values
  except:
  - survivors/values-by-path/one-slice[float16-1]
  - survivors/values-by-path/one-slice[float16-2]
  - survivors/values-by-path/one-slice[float16-3]
  - survivors/values-by-path/one-slice[bfloat16-1]
  - survivors/values-by-path/one-slice[bfloat16-2]
  - survivors/values-by-path/one-slice[bfloat16-3]
  - survivors/values-by-path/one-strided[float16-1:2]
  - survivors/values-by-path/one-strided[float16-2]
  - survivors/values-by-path/one-strided[float16-3:4]
  - survivors/values-by-path/one-strided[bfloat16-1:2]
  - survivors/values-by-path/one-strided[bfloat16-2]
  - survivors/values-by-path/one-strided[bfloat16-3:4]
  - slice/values/zeros[*
  - strided_slice/values/zeros[*

- reason: The float64 zero that pads a strided axis cannot be serialized.
  outcome: crash
  dtype: float64
  with: wide-stride

- reason: offset is ignored.
  outcome: wrong
  with: offset
  except:
  - strided_slice/disputed/offset-from-a-negative-begin-to-zero
  - strided_slice/offset/shrunk[bool-r4a1-whole]
  - strided_slice/offset/shrunk[uint64-r2a0-whole]
  - strided_slice/offset/shrunk[float32-r4a3-whole]
  - strided_slice/offset/shrunk[int32-r5a2-whole]
  - survivors/offset-masks/from-the-start[*
  - survivors/offset-masks/masked-begin[*

- reason: A huge stride overflows.
  outcome: crash
  with: huge-stride
  except: strided_slice/disputed/stride-int32-min

- reason: Negative strides are converted wrongly.
  outcome: wrong
  class: valid
  with: negative-stride
  without: begin-mask
  except: survivors/long-outer-axes/*

- reason: Negative strides are converted wrongly.
  outcome: wrong
  with: negative-stride
  match:
  - contexts/feature-maps/mirrored[after-reverse-:_:_4::-1_:-float32]
  - contexts/pieces/strides-beside-rest[beside-rest-:_:_:_3::-1-int8]
  - strided_slice/combinations/*
  - strided_slice/masks/*
  - strided_slice/reverse/from-the-last[*
  - strided_slice/shrink/*

- reason: Mask bits that have no entry are applied.
  outcome: wrong
  with: [stray-mask-bits, short-indices]

- reason: Indices outside the axis are not clamped, and the reference model crashes on the result.
  outcome: crash
  match:
  - strided_slice/clamping/*
  - strided_slice/combinations/rank-3[-7:4:3_:7_-9:10:2-bool]
  - strided_slice/combinations/rank-4[-7:_-3_:2_0:-int8]
  - strided_slice/combinations/rank-5[:_1_-4:8_:4:3_4::2-int64]
  - strided_slice/disputed/shrink-below-the-axis[*
  - strided_slice/known-bugs/clamped-begin-with-a-stride

- reason: An empty range with a stride crashes the reference model.
  outcome: crash
  class: valid
  with: [empty-output, backwards-range]

- reason: Negative strides are converted wrongly, or not at all.
  outcome: refused
  op: strided_slice
  class: valid
  with: [negative-begin, negative-stride]
