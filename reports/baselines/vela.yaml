# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: It lacks these dtypes, and does not leave them to the CPU.
  outcome: refused
  dtype: [float8_e4m3fn, float8_e5m2]
  class: valid
  except: strided_slice/short-indices/no-entries[float8_e4m3fn-5x7]

- reason: It cannot compile an operator that it adds for bool.
  outcome: refused
  dtype: bool
  class: valid
  except:
  - slice/scalars/rank-0[bool]
  - strided_slice/scalars/no-entries[bool]
  - strided_slice/short-indices/no-entries[bool-5x3x7]

- reason: SPLIT with a run-time axis stops it at a null pointer.
  outcome: refused
  op: [split, split_v]
  with: runtime-indices
  except:
  - contexts/forms/mixed-split_v[constant-size-splits-float32]
  - contexts/forms/mixed-split_v[constant-size-splits-int8]

- reason: An empty index vector is taken for a damaged constant.
  outcome: refused
  with: scalar-output
  without: [shrink, runtime-indices]

- reason: An empty index vector is taken for a damaged constant.
  outcome: refused
  with: [short-indices, whole-input]
  except:
  - strided_slice/combinations/*
  - strided_slice/short-indices/only-a-new-axis[*
  - strided_slice/short-indices/no-entries[uint64-5x2x3x7-runtime]
  - strided_slice/short-indices/no-entries[int32-7-runtime]

- reason: SPLIT on axis -rank is taken for out of range.
  outcome: refused
  op: split
  max_rank: 1
  class: valid
  with: negative-axis

- reason: SPLIT on axis -rank is taken for out of range.
  outcome: refused
  op: split
  class: valid
  with: [negative-axis, cuts-first-axis]

- reason: int64 sizes are read as int32.
  outcome: refused
  op: split_v
  with: int64-indices
  match:
  - split_v/size-minus-one/first[*
  - split_v/size-minus-one/first-of-two[uint8-r4a3-whole-int64]

- reason: A split of an empty axis is refused as out of bounds.
  outcome: refused
  with: empty-input
  match:
  - split/empty/split-axis[*
  - split/empty/split-axis-one-output[*
  - split/empty/main-types[*

- reason: Stride 0 divides by zero.
  outcome: crash
  min_rank: 2
  with: [breaks-zero-stride, quantized]
  except:
  - strided_slice/invalid/zero-stride[uint8-r2a1]
  - strided_slice/invalid/zero-stride[int16-r2a1]
  - strided_slice/invalid/zero-stride-on-a-shrunk-axis[int8-r2a1]
  - survivors/*

- reason: It does not check these illegal calls.
  outcome: accepted
  op: [slice, split_v, strided_slice]
  class: invalid
  with: quantized
  except:
  - split_v/invalid/no-outputs[*
  - split_v/invalid/two-minus-ones[*
  - strided_slice/invalid/zero-stride[*
  - strided_slice/invalid/zero-stride-on-a-masked-axis[int8-r1a0]
  - strided_slice/invalid/zero-stride-on-an-empty-range[int16-r1a0]
  - strided_slice/invalid/zero-stride-on-a-shrunk-axis[int8-r2a1]
  - strided_slice/invalid/zero-stride-on-the-first-axis[uint8-r1a0]
  - survivors/skipped-checks/runtime[*
  - survivors/skipped-checks/empty[strided-zero-stride-r3a1-int8]
  - survivors/skipped-checks/empty[strided-zero-stride-r4a2-int8]

- reason: Empty inputs and outputs crash it.
  outcome: crash
  with: [empty-output, quantized, size-minus-one]
  without: runtime-indices
  except:
  - slice/empty/beside-minus-one[int16-r5a0-cropped]
  - slice/empty/beside-minus-one[uint8-r5a0-whole-int64]

- reason: Empty inputs and outputs crash it.
  outcome: crash
  with: [empty-output, quantized]
  without: negative-stride
  except:
  - contexts/pieces/empty-piece[skip-second+before-relu-int8]
  - slice/empty/size-zero[int16-r5a0-whole-runtime-int64]
  - slice/empty/size-zero-at-the-length[int16-r2a1-unit-runtime]
  - slice/empty/input[uint8-r4a0-whole-runtime-int64]
  - slice/empty/input-minus-one[uint8-r5a2-cropped-runtime]
  - slice/empty/input-beside-a-cut[int8-r5a2-whole-runtime-int64]
  - slice/empty/beside-minus-one[*
  - split/empty/axis-before[uint8-r5a0]
  - split_v/empty/axis-before[uint8-r5a0]
  - split_v/empty/first-size-zero[int16-r5a1-whole]
  - split_v/empty/middle-size-zero[uint8-r5a0-whole]
  - split_v/empty/last-size-zero[int16-r5a1-whole]
  - split_v/empty/all-but-one-zero[uint8-r5a0-whole]
  - strided_slice/corners/empty[int8-r1a]
  - strided_slice/corners/empty[int8-r1b]
  - strided_slice/corners/empty[int8-r1c]
  - strided_slice/corners/empty[int8-r1g]
  - strided_slice/corners/empty[int8-r2d]
  - strided_slice/corners/empty[uint8-r1a]
  - strided_slice/corners/empty[uint8-r1b]
  - strided_slice/corners/empty[uint8-r1c]
  - strided_slice/corners/empty[uint8-r1g]
  - strided_slice/corners/empty[uint8-r2d]
  - strided_slice/corners/empty[int16-r1a]
  - strided_slice/corners/empty[int16-r1b]
  - strided_slice/corners/empty[int16-r1c]
  - strided_slice/corners/empty[int16-r1g]
  - strided_slice/corners/empty[int16-r2d]
  - strided_slice/empty/begin-equals-end[uint8-r5a2-unit-runtime]
  - strided_slice/empty/begin-equals-end[int8-r1a0-cropped]
  - strided_slice/empty/zero-to-zero[*
  - strided_slice/empty/end-zero[int16-r1a0-unit]
  - strided_slice/empty/end-zero[uint8-r3a2-whole-runtime]
  - strided_slice/empty/backwards[*
  - strided_slice/empty/backwards-by-less-than-the-stride[int16-r3a1-unit-runtime]
  - strided_slice/empty/backwards-by-less-than-the-stride[int8-r3a2-whole-runtime]
  - strided_slice/empty/equal-with-a-stride[int16-r4a0-cropped]
  - strided_slice/empty/equal-with-a-stride[uint8-r2a1-cropped-runtime]
  - strided_slice/empty/begin-at-the-length[*
  - strided_slice/empty/begin-past-the-length[*
  - strided_slice/empty/end-below-the-axis[*
  - strided_slice/empty/max-to-min[int16-r1a0-whole]
  - strided_slice/empty/input[uint8-r2a0-unit-runtime]
  - strided_slice/empty/input-with-bounds[int16-r1a0-whole]
  - strided_slice/empty/input-beside-a-cut[uint8-r2a0-cropped-runtime]
  - strided_slice/empty/main-types[int8-r1a0]
  - strided_slice/empty/main-types[uint8-r1a0]
  - strided_slice/empty/main-types[int16-r1a0]
  - strided_slice/float-lengths/*
  - strided_slice/high-rank/rank-6-empty[int8]
  - strided_slice/offset/zero[uint8-r4a1-whole-runtime]
  - survivors/empty-ranges/unit-axis[*
  - survivors/rank-six/*
  - survivors/thin-corners/*

- reason: New axes in long index vectors damage its memory.
  outcome: crash
  dtype: [int16, int32, int64, int8, uint8]
  with: new-axis
  match:
  - strided_slice/combinations/rank-5[*
  - strided_slice/new-axis/after-a-range[int8-r5a0-unit]
  - strided_slice/new-axis/before-a-shrink[int16-r5a1-whole]
  - strided_slice/new-axis/after-a-shrink[int8-r5a4-whole]
  - strided_slice/new-axis/after-a-shrink[int16-r5a2-cropped]
  - strided_slice/new-axis/after-a-shrink[int64-r5a1-cropped]
  - strided_slice/new-axis/before-a-begin-mask[uint8-r5a2-cropped]
  - strided_slice/new-axis/before-a-begin-mask[int32-r5a1-unit]
  - strided_slice/new-axis/before-an-end-mask[int16-r5a2-unit]
  - strided_slice/new-axis/own-mask-bits-ignored[int64-r5a1-whole]
  - strided_slice/new-axis/own-mask-bits-ignored[int32-r5a2-cropped]
  - strided_slice/new-axis/beats-a-shrink[int8-r5a3-cropped]
  - strided_slice/new-axis/more-than-eight-entries[uint8-r2a1-cropped]
  - strided_slice/new-axis/more-than-eight-entries[int64-r5a4-unit]
  - strided_slice/new-axis/more-than-eight-entries[int16-r1a0-unit]
  - strided_slice/new-axis/more-than-eight-entries[int8-r4a0-cropped]
  - strided_slice/new-axis/new-on-every-axis[int8-r5]
  - strided_slice/new-axis/new-on-every-axis[uint8-r5]
  - strided_slice/new-axis/new-on-every-axis[int16-r5]
  - strided_slice/new-axis/new-on-every-axis[int32-r5]
  - strided_slice/new-axis/new-on-every-axis[int64-r5]
  - strided_slice/new-axis/stride-zero-ignored[int64-r5a3]
  - strided_slice/new-axis/stride-zero-ignored[int16-r3a1]
  - survivors/rank-six/shrink-and-strides[*

- reason: With offset, an end below its begin crashes it.
  outcome: crash
  with: [offset, quantized]
  match: strided_slice/offset/shorter-than-begin[*

- reason: Vela leaves these to the CPU.
  outcome: skipped
  dtype: [bfloat16, complex128, complex64, float16, float32, float64, int4, int64, string, uint16, uint32, uint64]
  except: split/disputed/bool-or-float16[*

- reason: Vela leaves these to the CPU.
  outcome: skipped
  with: runtime-indices

- reason: Vela leaves these to the CPU.
  outcome: skipped
  with: negative-stride
  except: contexts/views/shapes[backwards-new-shape]

- reason: Vela leaves these to the CPU.
  outcome: skipped
  with: ellipsis
  without: quantized

- reason: Vela leaves these to the CPU.
  outcome: skipped
  with: [ellipsis, wide-stride]
  except: strided_slice/ellipsis/every-kind-of-entry[int8-5x3x7]

- reason: Vela leaves these to the CPU.
  outcome: skipped
  with: unquantized

- reason: Vela leaves these to the CPU.
  outcome: skipped
  max_rank: 5
  with: [wide-stride, cuts-last-axis]
  without: negative-end
  except:
  - contexts/pieces/not-a-split[rows-stride-int8]
  - contexts/views/shapes[backwards-new-shape]
  - strided_slice/combinations/rank-3[:6:2_1_-1-int16]
  - strided_slice/corners/shrink[int8-r3]
  - strided_slice/corners/shrink[uint8-r3]
  - strided_slice/corners/shrink[int16-r3]
  - strided_slice/ellipsis/every-kind-of-entry[int8-5x3x7]
  - strided_slice/masks/huge-slots[int8-r3a0-cropped]
  - strided_slice/offset/with-a-stride[uint8-r5a2-cropped]
  - strided_slice/shrink/with-a-stride[int16-r3a1-cropped]
  - strided_slice/shrink/after-a-strided-axis[int16-r3a0-cropped]
  - strided_slice/shrink/after-a-strided-axis[int8-r4a2-cropped]
  - strided_slice/strides/two-over-the-whole-axis[int16-r3a1-cropped]
  - strided_slice/strides/three-leaves-one[uint8-r4a1-cropped]
  - strided_slice/strides/three-leaves-two[uint8-r4a1-cropped]
  - strided_slice/strides/four[int8-r4a1-cropped]
  - strided_slice/strides/eight[int8-r4a1-cropped]
  - strided_slice/strides/longer-than-the-range[int8-r5a3-cropped]
  - strided_slice/strides/equal-to-the-length[int8-r5a2-cropped]

- reason: Vela leaves these to the CPU.
  outcome: skipped
  with: wide-stride
  without: [quantized, after-shape]

- reason: Vela leaves these to the CPU.
  outcome: skipped
  with: wide-stride
  match:
  - contexts/forms/resized[open-batch-strided-int8]
  - strided_slice/clamping/begin-below-with-a-stride[int16-r4a0-unit]
  - strided_slice/combinations/rank-5[:_::2_:5_1:7-uint8]
  - strided_slice/corners/empty[*
  - strided_slice/empty/*
  - strided_slice/fast-paths/strided-axis-of-one[*
  - strided_slice/float-lengths/*
  - strided_slice/huge-indices/stride-two-to-the-30[uint8-r4a0-whole]
  - strided_slice/masks/end-zero-with-a-stride[uint8-r5a1-unit]
  - strided_slice/masks/huge-slots[uint8-r4a0-unit]
  - strided_slice/negative-indices/both-with-a-stride[int16-r2a1-unit]
  - strided_slice/short-indices/one-stride[int16-5x2x3x4x7]
  - strided_slice/short-indices/main-types[int8-5x2x3x7]
  - strided_slice/short-indices/main-types[int8-5x2x3x4x7]
  - strided_slice/short-indices/main-types[uint8-5x2x3x7]
  - strided_slice/short-indices/main-types[uint8-5x2x3x4x7]
  - strided_slice/short-indices/main-types[int16-5x2x3x7]
  - strided_slice/short-indices/main-types[int16-5x2x3x4x7]
  - strided_slice/shrink/after-a-strided-axis[uint8-r5a1-whole]
  - strided_slice/strides/three-leaves-one[int16-r4a0-unit]
  - strided_slice/strides/eight[int16-r5a0-unit]
  - survivors/rank-six/each-axis[up-r6a2-int8]
  - survivors/thin-corners/*

- reason: Vela leaves these to the CPU.
  outcome: skipped
  dtype: int32
  with: large

- reason: Vela leaves these to the CPU.
  outcome: skipped
  dtype: int32
  without: before-new-shape

- reason: Vela leaves these to the CPU.
  outcome: skipped
  with: [scalar-output, quantized]

- reason: Vela leaves these to the CPU.
  outcome: skipped
  match:
  - contexts/forms/resized-between[after-add+before-add+resized-down-slice-fixed-int8]
  - contexts/views/shapes[split_v-resized]
  - slice/empty/*
  - split/empty/axis-before[uint8-r5a0]
  - split/invalid/no-outputs[*
  - split_v/empty/axis-before[uint8-r5a0]
  - strided_slice/corners/empty[int8-r1a]
  - strided_slice/corners/empty[uint8-r1a]
  - strided_slice/corners/empty[int16-r1a]
  - strided_slice/disputed/shrink-below-the-axis[int8-r1a0]
  - strided_slice/empty/begin-equals-end[int8-r1a0-cropped]
  - strided_slice/empty/end-zero[int16-r1a0-unit]
  - strided_slice/empty/max-to-min[int16-r1a0-whole]
  - strided_slice/empty/main-types[*
  - strided_slice/high-rank/rank-6-empty[int8]
  - strided_slice/invalid/*
  - strided_slice/new-axis/slots-ignored[*
  - strided_slice/new-axis/stride-zero-ignored[*
  - strided_slice/scalars/new-axis[*
  - strided_slice/scalars/new-axes[*
  - survivors/rank-six/empty[end-zero-r6a0-int8]
  - survivors/thin-corners/length-minus-one[*

- reason: Vela leaves these to the CPU.
  outcome: skipped
  op: strided_slice
  match:
  - survivors/long-outer-axes/stride[r4a0-int8]
  - survivors/long-outer-axes/stride[r5a0-int8]
  - survivors/long-outer-axes/stride[r5a1-int8]
  - survivors/skipped-checks/*
