# Known failures and skips. The first entry that takes a case says how it must fail.
# `--update-baseline` rewrites this file and keeps each `reason`, but no comments.
format: 1
cases: [builtin]
known:
- reason: The Python binding cannot pass these dtypes.
  outcome: skipped
  dtype: [float16, uint32, uint8]

- reason: The Python binding cannot pass an empty input.
  outcome: skipped
  with: empty-input

- reason: The Python binding cannot describe a tensor above rank 6.
  outcome: skipped
  min_rank: 7

- reason: New axes take the output above rank 6, which the Python binding cannot describe.
  outcome: skipped
  op: strided_slice
  rank: 5
  with: [new-axis, end-mask]
  without: [wide-stride, shrink, ellipsis]

- reason: New axes take the output above rank 6, which the Python binding cannot describe.
  outcome: skipped
  op: strided_slice
  dtype: [float32, int32, int64, int8]
  rank: 5
  with: [new-axis, whole-input]
  without: runtime-indices

- reason: New axes take the output above rank 6, which the Python binding cannot describe.
  outcome: skipped
  op: strided_slice
  dtype: [bfloat16, complex64, float32, float8_e5m2, int32, int8, uint64]
  with: [new-axis, end-mask, cuts-first-axis]
  without: [wide-stride, negative-end]
  except:
  - strided_slice/combinations/*
  - strided_slice/new-axis/on-both-sides[*
  - strided_slice/new-axis/between-a-shrink-and-a-range[*
  - strided_slice/new-axis/new-on-every-axis[*

- reason: New axes take the output above rank 6, which the Python binding cannot describe.
  outcome: skipped
  op: strided_slice
  with: new-axis
  match:
  - strided_slice/ellipsis/main-types-new-axis[int16-5x2x3x4x7]
  - strided_slice/new-axis/two-after[uint64-r5a0-whole]
  - strided_slice/new-axis/two-after[float64-r5a4-unit]
  - strided_slice/new-axis/two-after[float8_e4m3fn-r5a2-cropped-runtime]
  - strided_slice/new-axis/two-after[bfloat16-r5a3-cropped]
  - strided_slice/new-axis/more-than-eight-entries[*

- reason: There are no entries, and the Python binding cannot pass an empty index input.
  outcome: skipped
  rank: 0
  with: [runtime-indices, scalar-output]

- reason: There are no entries, and the Python binding cannot pass an empty index input.
  outcome: skipped
  op: strided_slice
  with: runtime-indices
  match: strided_slice/short-indices/no-entries[*

- reason: The loader or the kernels lack these dtypes.
  outcome: refused
  dtype: [bfloat16, bool, complex64, float64, float8_e4m3fn, float8_e5m2, int4, int8, string, uint16, uint64]
  class: valid

- reason: int16 without quantization crashes it.
  outcome: crash
  dtype: int16
  with: unquantized

- reason: Only STRIDED_SLICE has an int16 kernel.
  outcome: refused
  op: [slice, split, split_v]
  dtype: int16
  class: valid

- reason: SLICE has no int32 or int64 kernel.
  outcome: refused
  op: slice
  dtype: [int32, int64]
  class: valid

- reason: One entry is read per axis, so short index vectors lead into stray memory.
  outcome: wrong
  flaky: true
  op: strided_slice
  with: short-indices

- reason: Vector lengths are not checked, so the result depends on stray memory.
  outcome: accepted
  flaky: true
  with: breaks-index-count

- reason: begin + size overflows, and what follows depends on the free memory.
  outcome: accepted
  flaky: true
  match: slice/invalid/*overflows*

- reason: STRIDED_SLICE stops at rank 5.
  outcome: refused
  op: strided_slice
  rank: 6
  class: valid
  except:
  - strided_slice/reverse/four-leaves-three[int64-r6a3-whole-runtime]
  - strided_slice/strides/two-leaves-one[int16-r6a3-whole-runtime]
  - survivors/rank-six/masks-on-every-axis[even-runtime-float32]

- reason: SPLIT_V succeeds and writes nothing.
  outcome: wrong
  op: split_v
  dtype: [float32, int32, int64]
  except: split_v/values/zeros[*

- reason: new_axis_mask is ignored.
  outcome: wrong
  op: strided_slice
  with: new-axis

- reason: A shrunk axis with end_mask is copied to its end, past the output. Whether that crashes depends on the heap.
  outcome: crash
  flaky: true
  op: strided_slice
  with: [shrink, overlapping-masks]

- reason: STRIDED_SLICE crashes with run-time indices.
  outcome: crash
  op: strided_slice
  with: runtime-indices
  except:
  - strided_slice/empty/end-zero[float32-r5a1-unit-runtime]
  - strided_slice/empty/backwards[int16-r5a2-unit-runtime]
  - strided_slice/empty/backwards-by-less-than-the-stride[int16-r3a1-unit-runtime]
  - strided_slice/empty/end-below-the-axis[int64-r3a1-cropped-runtime]
  - strided_slice/empty/down-backwards[int16-r2a0-whole-runtime]
  - strided_slice/empty/down-to-minus-one[*
  - strided_slice/empty/max-to-min[float32-r2a0-whole-runtime]
  - strided_slice/empty/beside-a-shrink[*

- reason: ellipsis_mask is ignored.
  outcome: wrong
  op: strided_slice
  min_rank: 2
  with: ellipsis
  except:
  - strided_slice/corners/extreme[int16-r4a]
  - strided_slice/ellipsis/covers-nothing[*

- reason: ellipsis_mask is ignored.
  outcome: wrong
  op: strided_slice
  with: ellipsis
  match:
  - strided_slice/disputed/entry-after-an-empty-ellipsis
  - strided_slice/ellipsis/alone[int16-7]

- reason: offset is ignored.
  outcome: wrong
  op: strided_slice
  with: offset
  except:
  - strided_slice/disputed/*
  - strided_slice/offset/shrunk[float32-r4a3-whole]
  - strided_slice/offset/shrunk[int32-r5a2-whole]
  - strided_slice/offset/zero[int32-r5a1-whole]
  - strided_slice/offset/zero[int64-r1a0-whole]
  - strided_slice/offset/zero[int16-r3a1-unit]

- reason: A begin outside the axis is clamped onto an element, so an empty result is not empty.
  outcome: wrong
  op: strided_slice
  with: [clamped-begin, empty-output]
  except: strided_slice/empty/max-to-min[*

- reason: Run-time int64 indices are misread, which leads into stray memory.
  outcome: crash
  flaky: true
  op: slice
  dtype: float32
  with: [runtime-indices, int64-indices]

- reason: SLICE gives wrong data from rank 5.
  outcome: wrong
  op: slice
  min_rank: 5
  class: valid
  without: empty-output
  except:
  - slice/counters/outer-product-past-8-bits[float32-r5a2-runtime-int64]
  - slice/counters/run-of-4096[float32-r5a4-runtime]
  - slice/counters/run-past-4096[float32-r5a4]
  - slice/scalars/one-element[float32-r5a4]
  - slice/values/extremes[float32-r5a4]

- reason: An empty SLICE at rank 6 crashes.
  outcome: crash
  op: slice
  min_rank: 5
  match: survivors/rank-six/no-size[zero-r6a0]

- reason: A stride near INT32_MAX crashes it.
  outcome: crash
  op: strided_slice
  with: [huge-stride, cuts-first-axis]
  without: negative-stride
  except:
  - strided_slice/huge-indices/stride-two-to-the-30[float32-r3a2-cropped]
  - strided_slice/known-bugs/stride-int32-max

- reason: STRIDED_SLICE does not check its parameters.
  outcome: accepted
  op: strided_slice
  class: invalid
  except:
  - strided_slice/invalid/zero-stride[int8-r3a1]
  - strided_slice/invalid/zero-stride-on-a-masked-axis[int8-r1a0]
  - strided_slice/invalid/zero-stride-on-an-empty-range[int8-r3a1]
  - strided_slice/invalid/zero-stride-on-a-shrunk-axis[int8-r2a1]
  - strided_slice/invalid/zero-stride-on-the-first-axis[int8-r3a0]

- reason: STRIDED_SLICE takes int64 indices, and misreads them.
  outcome: wrong
  op: strided_slice
  dtype: [float32, int16, int64]
  with: int64-indices

- reason: int64 indices are cut to 32 bits.
  outcome: accepted
  op: slice
  match:
  - slice/invalid/int64-begin-past-32-bits[float32-r3a1]
  - slice/invalid/int64-size-past-32-bits[float32-r5a3]
