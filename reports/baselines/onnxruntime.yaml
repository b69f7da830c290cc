# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: tf2onnx lacks these dtypes.
  outcome: refused
  dtype: [bfloat16, float8_e4m3fn, float8_e5m2, int4]
  class: valid

- reason: ONNX Runtime lacks complex tensors.
  outcome: refused
  dtype: complex64
  class: valid

- reason: The axis of a split must be a constant.
  outcome: refused
  op: [split, split_v]
  with: runtime-indices
  without: constant-axis
  except:
  - contexts/forms/mixed-split_v[packed-indices-float32]
  - contexts/forms/mixed-split_v[packed-indices-int8]

- reason: A scalar cannot be sliced.
  outcome: refused
  match:
  - slice/scalars/rank-0[*
  - strided_slice/scalars/no-entries[uint64-runtime]
  - strided_slice/scalars/no-entries[uint8-runtime]
  - strided_slice/scalars/no-entries[float64-runtime]

- reason: SPLIT_V's -1 is worked out only for constant sizes and a fixed length.
  outcome: refused
  op: split_v
  with: size-minus-one
  match: contexts/forms/*
  except:
  - contexts/forms/shared-indices[*
  - contexts/forms/shared-by-others[*
  - contexts/forms/resized[open-batch-split_v-float32]
  - contexts/forms/resized[open-batch-split_v-int8]

- reason: The axis of a split must be a scalar.
  outcome: refused
  with: vector-axis

- reason: A RESHAPE to a length that was sliced from another tensor's shape becomes a Flatten.
  outcome: wrong
  with: after-shape
  match:
  - contexts/views/shapes[batch-new-shape]
  - contexts/views/shapes[batch-resized]

- reason: A last ellipsis that stands for no axis is given one.
  outcome: refused
  with: empty-ellipsis
  match:
  - strided_slice/corners/*
  - strided_slice/ellipsis/covers-nothing[float32-r2a1-runtime]
  - strided_slice/ellipsis/after-a-shrink[uint64-7-runtime]
  - strided_slice/ellipsis/slots-ignored-at-the-end[*

- reason: The indices under a new axis are applied.
  outcome: refused
  with: new-axis
  match: strided_slice/new-axis/stride-zero-ignored[*

- reason: It does not check these illegal calls.
  outcome: accepted
  op: [slice, split, strided_slice]
  class: invalid
  without: [breaks-zero-stride, breaks-axis-range]
  except:
  - slice/invalid/int64-end-overflows
  - slice/invalid/too-many-entries[*
  - split/invalid/no-outputs[*
  - split/invalid/negative-count
  - split/invalid/more-outputs-than-indices[*
  - strided_slice/invalid/begin-longer-than-end[*
  - survivors/index-counts/begin-long
  - survivors/index-counts/size-short
  - survivors/index-counts/end-short
  - survivors/index-counts/strides-short

- reason: A run-time size of -1 overflows from begin 2 on.
  outcome: wrong
  op: slice
  with: [runtime-indices, size-minus-one]
  except:
  - slice/empty/minus-one-at-the-length[*
  - slice/empty/input-minus-one[*
  - slice/high-rank/rank-6-runtime-int64
  - slice/size-minus-one/from-zero[*
  - slice/size-minus-one/from-one[uint32-r5a1-cropped-runtime]
  - slice/size-minus-one/whole-axis-beside-a-cut[*
  - slice/size-minus-one/axis-of-one[float32-r4a3-unit-runtime]

- reason: offset is ignored.
  outcome: wrong
  with: offset
  without: [shrink, empty-output]
  except:
  - survivors/offset-masks/from-the-start[*
  - survivors/offset-masks/masked-begin[*

- reason: offset is ignored.
  outcome: wrong
  with: offset
  match:
  - strided_slice/offset/shrunk[float16-r5a4-cropped-runtime]
  - strided_slice/offset/shrunk[uint8-r5a0-cropped]
  - strided_slice/offset/shrunk[int16-r4a2-cropped]
  - strided_slice/offset/shrunk[int64-r5a1-cropped]
  - strided_slice/offset/zero[uint32-r4a0-cropped-runtime]
  - strided_slice/offset/zero[float64-r2a0-cropped]
  - strided_slice/offset/zero[int8-r5a3-cropped]
  - strided_slice/offset/zero[uint16-r4a3-cropped]
  - strided_slice/offset/zero[float32-r2a1-cropped]

- reason: A reversal from below the axis returns the first element.
  outcome: wrong
  with: [negative-stride, clamped-begin, empty-output, negative-begin]

- reason: The indices under an ellipsis are applied.
  outcome: wrong
  with: ellipsis
  match:
  - strided_slice/ellipsis/before-a-begin-mask[float32-5x7-runtime]
  - strided_slice/ellipsis/before-a-begin-mask[int16-5x2x3x4x7-runtime]
  - strided_slice/ellipsis/before-a-begin-mask[int64-5x3x7-runtime]
  - strided_slice/ellipsis/slots-ignored[*
  - strided_slice/ellipsis/slots-ignored-at-the-end[*
  - strided_slice/ellipsis/slots-ignored-alone[*
  - strided_slice/ellipsis/beats-a-shrink[uint32-5x2x3x4x7-runtime]
  - strided_slice/ellipsis/beats-a-shrink[uint64-5x2x3x7-runtime]
  - strided_slice/ellipsis/beats-a-shrink[int16-5x7-runtime]

- reason: Mask bits that a new axis overrides, or that have no entry, are applied.
  outcome: wrong
  match:
  - strided_slice/disputed/new-axis-bit-past-the-entries
  - strided_slice/new-axis/beats-a-shrink[*

- reason: With a stride, a new axis or run-time indices, begin_mask is ignored.
  outcome: wrong
  with: begin-mask
  match:
  - strided_slice/masks/begin[float64-r5a4-whole-runtime]
  - strided_slice/masks/begin[uint16-r4a0-whole-runtime]
  - strided_slice/masks/begin[bool-r1a0-unit-runtime]
  - strided_slice/masks/begin[string-r3a0-cropped-runtime]
  - strided_slice/masks/both[uint8-r1a0-whole-runtime]
  - strided_slice/masks/both[uint16-r5a1-cropped-runtime]
  - strided_slice/masks/both[int64-r3a1-cropped-runtime]
  - strided_slice/masks/begin-negative-with-a-stride[*
  - strided_slice/masks/huge-slots[*
  - strided_slice/masks/all-32-bits[string-r4a0-whole-runtime]
  - strided_slice/masks/all-32-bits[uint64-r5a1-whole-runtime]
  - strided_slice/masks/all-32-bits[int64-r4a3-whole-runtime]
  - strided_slice/masks/all-32-bits[int16-r5a0-whole-runtime]
  - strided_slice/masks/one-of-each[bool-r5a3-whole-runtime]
  - strided_slice/new-axis/before-a-begin-mask[*
  - survivors/rank-six/masks-on-every-axis[even-runtime-float32]
  - survivors/rank-six/masks-on-every-axis[odd-runtime-int8]
