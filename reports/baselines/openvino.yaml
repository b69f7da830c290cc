# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: Strings fail to compile.
  outcome: refused
  dtype: string
  class: valid

- reason: It lacks these dtypes.
  outcome: refused
  dtype: [bfloat16, complex64, float8_e4m3fn, float8_e5m2]
  class: valid

- reason: SLICE takes no scalar.
  outcome: refused
  op: slice
  rank: 0

- reason: SPLIT takes no axis of shape [1].
  outcome: refused
  op: split
  with: vector-axis

- reason: With run-time indices, some calls get no compiled executor.
  outcome: refused
  with: runtime-indices
  match:
  - strided_slice/ellipsis/alone[*
  - strided_slice/ellipsis/before-a-shrink[*
  - strided_slice/ellipsis/after-a-shrink[*
  - strided_slice/ellipsis/between-shrinks[*
  - strided_slice/ellipsis/slots-ignored-alone[*
  - strided_slice/ellipsis/beats-a-new-axis[*
  - strided_slice/ellipsis/before-a-new-axis[bool-7-runtime]
  - strided_slice/ellipsis/after-a-new-axis[*
  - strided_slice/ellipsis/after-new-axes-and-before-a-shrink[*
  - strided_slice/new-axis/before-a-shrink[uint16-r1a0-cropped-runtime]
  - strided_slice/offset/shrunk[int8-r1a0-whole-runtime]
  - strided_slice/scalars/*
  - strided_slice/short-indices/one-shrink[*
  - strided_slice/short-indices/only-a-new-axis[*
  - strided_slice/short-indices/no-entries[*
  - strided_slice/shrink/last[int64-r1a0-unit-runtime]
  - strided_slice/shrink/minus-one[int16-r1a0-whole-runtime]
  - strided_slice/shrink/minus-length[*
  - strided_slice/shrink/end-before-begin[int64-r1a0-cropped-runtime]
  - strided_slice/shrink/end-equal-to-begin[int32-r1a0-cropped-runtime]
  - strided_slice/shrink/with-a-stride[uint16-r1a0-cropped-runtime]

- reason: With run-time indices, a new axis is left out of the expected shape.
  outcome: refused
  with: [runtime-indices, new-axis, ellipsis]

- reason: It does not check these illegal calls.
  outcome: accepted
  op: slice
  class: invalid
  without: breaks-index-count

- reason: It does not check these illegal calls.
  outcome: accepted
  class: invalid
  match:
  - slice/invalid/no-entries
  - split_v/invalid/others-exceed-the-axis[*
  - strided_slice/invalid/zero-stride-on-a-shrunk-axis[*
  - survivors/index-counts/size-short

- reason: offset is ignored.
  outcome: wrong
  with: offset
  without: [empty-output, shrink]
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

- reason: float64 passes through float32.
  outcome: wrong
  dtype: float64
  without: empty-output
  except:
  - slice/values/zeros[float64-r3a2]
  - strided_slice/values/zeros[float64-r5a4]
  - survivors/values-by-path/one-slice[float64-1]
  - survivors/values-by-path/one-strided[float64-1:2]

- reason: 64-bit integers pass through int32.
  outcome: wrong
  dtype: [int64, uint64]
  without: [empty-input, backwards-range]
  except:
  - slice/empty/*
  - slice/values/zeros[*
  - split/values/zeros[int64-r2a1]
  - split_v/values/zeros[int64-r2a1]
  - strided_slice/corners/empty[*
  - strided_slice/disputed/shrink-below-the-axis[int64-r5a3]
  - strided_slice/empty/*
  - strided_slice/new-axis/between-a-shrink-and-a-range[uint64-r4a1-cropped]
  - strided_slice/new-axis/after-a-shrink[int64-r5a1-cropped]
  - strided_slice/offset/zero[*
  - strided_slice/values/zeros[*
  - survivors/*

- reason: A shrink beside a new axis reads the wrong elements, and can write past the output.
  outcome: crash
  with: [shrink, new-axis]
  match:
  - strided_slice/combinations/rank-4[2_::-1_None_1::-1-int16-runtime]
  - strided_slice/new-axis/between-a-shrink-and-a-range[float16-r4a0-cropped]
  - strided_slice/new-axis/between-a-shrink-and-a-range[uint64-r4a1-cropped]
  - strided_slice/new-axis/between-a-shrink-and-a-range[uint16-r5a2-cropped]
  - strided_slice/new-axis/after-a-shrink[int16-r5a2-cropped]
  - strided_slice/new-axis/after-a-shrink[float32-r5a0-cropped-runtime]
  - strided_slice/new-axis/after-a-shrink[int64-r5a1-cropped]
  - strided_slice/new-axis/after-a-shrink[uint32-r5a2-cropped]
  - survivors/rank-six/shrink-and-strides[*
  - survivors/thin-corners/shrink-and-new-axis[shrink-first-float32]
  - survivors/thin-corners/shrink-and-new-axis[shrink-first-int8]
  - survivors/thin-corners/shrink-and-new-axis[new-first-float32]
  - survivors/thin-corners/shrink-and-new-axis[new-first-int8]

- reason: A length past 2^24 is rounded.
  outcome: wrong
  with: [large, wide-stride]
  except: strided_slice/large/*

- reason: Quantized int32 is lost in a float32 FakeQuantize.
  outcome: wrong
  dtype: int32
  with: quantized

- reason: A slice of a CONCATENATION is replaced by that one's operand, whatever else it does.
  outcome: wrong
  op: strided_slice
  dtype: float32
  with: [after-concat, beside-rest]
  except:
  - contexts/pieces/like-a-split[after-concat+beside-rest+before-relu-strided-c-float32]
  - contexts/pieces/not-a-split[h-reversed-float32]
  - contexts/pieces/not-a-split[w-cut-h-float32]
  - contexts/pieces/not-a-split[dropped-float32]

- reason: Mask bits that have no entry are applied.
  outcome: wrong
  with: [stray-mask-bits, short-indices]
  except:
  - strided_slice/short-indices/mask-bits-on-missing-entries[uint8-5x3x7-runtime]
  - strided_slice/short-indices/mask-bits-on-missing-entries[uint32-5x2x3x7-runtime]

- reason: Mask bits that have no entry are applied.
  outcome: refused
  with: stray-mask-bits
  except:
  - strided_slice/corners/*
  - strided_slice/masks/*

- reason: An ellipsis that stands for no axis reads the wrong elements, or crashes.
  outcome: wrong
  class: disputed
  with: empty-ellipsis

- reason: Stride INT32_MIN crashes.
  outcome: crash
  class: disputed
  with: huge-stride

- reason: 16-bit floats pass through float32, which changes a signalling NaN.
  outcome: wrong
  dtype: float16
  with: explicit-values
  except:
  - slice/values/zeros[float16-r3a2]
  - strided_slice/values/zeros[float16-r3a2]
  - survivors/values-by-path/one-slice[float16-1]
  - survivors/values-by-path/one-slice[float16-2]
  - survivors/values-by-path/one-slice[float16-3]
  - survivors/values-by-path/one-strided[float16-1:2]
  - survivors/values-by-path/one-strided[float16-2]
  - survivors/values-by-path/one-strided[float16-3:4]

- reason: A stride of 0 at run time divides by zero.
  outcome: crash
  op: strided_slice
  with: [runtime-indices, breaks-zero-stride]

- reason: 64-bit integers pass through int32.
  outcome: wrong
  op: [slice, split, split_v, strided_slice]
  dtype: int64
  with: explicit-values
  except:
  - survivors/values-by-path/one-slice[int64-2]
  - survivors/values-by-path/one-strided[int64-2]
  - slice/values/zeros[int64-r4a3]
  - split/values/zeros[int64-r2a1]
  - split_v/values/zeros[int64-r2a1]
  - strided_slice/values/zeros[int64-r4a3]

- reason: 64-bit integers pass through int32.
  outcome: wrong
  dtype: int64
  match: survivors/as-many-as-long/*
