# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 8
cases: [builtin]
known:
- reason: SPLIT_V is not implemented.
  outcome: refused
  op: split_v
  except: split_v/disputed/*

- reason: new_axis_mask is not implemented.
  outcome: refused
  op: strided_slice
  with: new-axis
  without: empty-ellipsis

- reason: new_axis_mask is not implemented.
  outcome: refused
  op: strided_slice
  with: [overlapping-masks, whole-input]

- reason: The binding cannot pass these dtypes.
  outcome: skipped
  dtype: [bfloat16, complex128, complex64, float8_e4m3fn, float8_e5m2, int4, string]
  without: [runtime-indices, ellipsis, empty-output]
  except:
  - slice/scalars/rank-0[string-int64]
  - split_v/*
  - strided_slice/masks/huge-slots[*
  - strided_slice/offset/shorter-than-begin[*
  - strided_slice/offset/shrunk[*
  - strided_slice/shrink/end-before-begin[*

- reason: The binding cannot pass these dtypes.
  outcome: skipped
  dtype: [bfloat16, complex128, complex64, float8_e4m3fn, float8_e5m2, int4, string]
  with: [empty-output, end-mask]
  without: runtime-indices

- reason: The binding cannot pass these dtypes.
  outcome: skipped
  dtype: [bfloat16, complex128, complex64, float8_e4m3fn, float8_e5m2, int4, string]
  without: runtime-indices
  match:
  - slice/empty/minus-one-at-the-length[*
  - slice/empty/input-minus-one[*
  - strided_slice/ellipsis/slots-ignored[*
  - strided_slice/ellipsis/slots-ignored-alone[*
  - strided_slice/ellipsis/beats-a-shrink[*
  - strided_slice/empty/begin-past-the-length[*
  - strided_slice/empty/end-below-the-axis[*
  - strided_slice/empty/down-backwards[*
  - strided_slice/empty/down-to-past-the-axis[*
  - strided_slice/empty/down-to-minus-one[*
  - strided_slice/empty/max-to-min[*
  - strided_slice/empty/input-with-bounds[*

- reason: The binding cannot pass an empty tensor.
  outcome: skipped
  with: empty-input
  without: [nonzero-begin, runtime-indices, int64-indices]
  except: slice/empty/input[*

- reason: The binding cannot pass an empty tensor.
  outcome: skipped
  dtype: [bool, float32, float64, int16, int32, int64, int8, uint16]
  with: empty-input
  match:
  - slice/empty/input-minus-one[*
  - split/*

- reason: Every input becomes float32, which cannot hold these values.
  outcome: skipped
  dtype: [float64, int32, int64, uint32, uint64]
  without: [runtime-indices, empty-output, ellipsis]
  except:
  - contexts/*
  - slice/scalars/rank-0[uint64-int64]
  - slice/values/zeros[*
  - split/values/zeros[*
  - split_v/*
  - strided_slice/combinations/rank-2[:6_:0:-1-uint32]
  - strided_slice/combinations/rank-4[:0:-1_:_-4_:-int32]
  - strided_slice/masks/huge-slots[*
  - strided_slice/offset/shorter-than-begin[*
  - strided_slice/offset/shrunk[*
  - strided_slice/shrink/end-before-begin[*
  - strided_slice/values/zeros[*
  - survivors/rank-six/masks-on-every-axis[odd-constant-int32]

- reason: Every input becomes float32, which cannot hold these values.
  outcome: skipped
  op: split
  dtype: [float64, int32, int64, uint32, uint64]
  with: runtime-indices

- reason: Every input becomes float32, which cannot hold these values.
  outcome: skipped
  dtype: [float64, int32, int64, uint32, uint64]
  without: runtime-indices
  match:
  - slice/empty/minus-one-at-the-length[*
  - slice/empty/at-the-length-on-every-axis[int32-r1]
  - slice/empty/at-the-length-on-every-axis[int64-r1]
  - strided_slice/corners/empty[int32-r1b]
  - strided_slice/corners/empty[int32-r1c]
  - strided_slice/corners/empty[int32-r1d]
  - strided_slice/corners/empty[int32-r1e]
  - strided_slice/corners/empty[int32-r1f]
  - strided_slice/corners/empty[int32-r2b]
  - strided_slice/corners/empty[int32-r2c]
  - strided_slice/corners/empty[int32-r3b]
  - strided_slice/corners/empty[int64-r1b]
  - strided_slice/corners/empty[int64-r1c]
  - strided_slice/corners/empty[int64-r1d]
  - strided_slice/corners/empty[int64-r1e]
  - strided_slice/corners/empty[int64-r1f]
  - strided_slice/corners/empty[int64-r2b]
  - strided_slice/corners/empty[int64-r2c]
  - strided_slice/corners/empty[int64-r3b]
  - strided_slice/ellipsis/slots-ignored[*
  - strided_slice/ellipsis/slots-ignored-alone[*
  - strided_slice/ellipsis/beats-a-shrink[*
  - strided_slice/empty/begin-at-the-length[*
  - strided_slice/empty/begin-past-the-length[*
  - strided_slice/empty/end-below-the-axis[*
  - strided_slice/empty/down-backwards[*
  - strided_slice/empty/down-to-past-the-axis[*
  - strided_slice/empty/down-to-minus-one[*
  - strided_slice/empty/down-from-below-the-axis[*
  - strided_slice/empty/max-to-min[*
  - strided_slice/empty/main-types[*
  - survivors/empty-ranges/reverse-from-last-to-last[end-past-axis-r5a2-int32]
  - survivors/empty-ranges/unit-axis[after-r3a2-int64]
  - survivors/empty-ranges/unit-axis[after-r4a0-int32]
  - survivors/thin-corners/length-minus-one[2:3:-1-int32]

- reason: An NCHW input leaves an output of another rank in an order that is not defined.
  outcome: skipped
  op: [split, strided_slice]
  rank: 4
  match:
  - survivors/shrunk-unit-axes/minus-one[r4a0-float32]
  - contexts/forms/shared-across-ranks[*
  - contexts/views/one-index[*
  - strided_slice/combinations/rank-4[3::-3_-3_2:_6:4:-1-uint8]
  - strided_slice/combinations/rank-4[-7:_-3_:2_0:-int8]
  - strided_slice/combinations/rank-4[1:4_3_:3:2_0:-2-float32]
  - strided_slice/corners/shrink[*
  - strided_slice/counters/shrink-past-8-bits[bool-r4a2]
  - strided_slice/large/far-shrink[*
  - strided_slice/short-indices/one-shrink[*
  - strided_slice/short-indices/shrink-then-a-range[float32-5x2x3x7]
  - strided_slice/short-indices/shrink-then-a-range[uint16-5x2x3x7]
  - strided_slice/shrink/first[int16-r4a1-whole]
  - strided_slice/shrink/last[float16-r4a2-whole]
  - strided_slice/shrink/negative[float16-r4a1-whole]
  - strided_slice/shrink/end-further-on[uint8-r4a0-cropped]
  - strided_slice/shrink/axis-of-one[float32-r4a1-cropped]
  - strided_slice/shrink/two-axes[int8-r4a0-whole]
  - strided_slice/shrink/two-axes[int16-r4a1-cropped]
  - strided_slice/shrink/beside-a-kept-axis-of-one[int16-r4a0-whole]
  - strided_slice/shrink/beside-a-kept-axis-of-one[int8-r4a0-whole]
  - strided_slice/shrink/shrunk-or-masked-on-every-axis[*

- reason: The indices must be constants.
  outcome: refused
  with: runtime-indices
  except: strided_slice/disputed/*

- reason: The indices must be int32 vectors, and not empty.
  outcome: refused
  rank: 0
  with: int64-indices

- reason: The input cannot be a constant.
  outcome: refused
  with: of-constant

- reason: A scalar cannot be sliced.
  outcome: refused
  rank: 0
  class: valid

- reason: 'Shrinking at a negative index makes a negative length: a refusal, a crash or stray data.'
  outcome: crash
  flaky: true
  op: strided_slice
  with: [shrink, negative-begin]
  match:
  - contexts/*
  - strided_slice/combinations/rank-3[-1_4::-1_-1-float32]
  - strided_slice/combinations/rank-3[:6:2_1_-1-int16]
  - strided_slice/combinations/rank-4[1_2_-1-float32]
  - strided_slice/combinations/rank-5[:-5:-2_-6:_4:1:-2_-2_-1-bool]
  - strided_slice/combinations/rank-5[-4:-2_-2_:2:-1_3_:-float32]
  - strided_slice/combinations/rank-5[:_-1_3:6:2_:_:-8:-1-uint16]
  - strided_slice/high-rank/*
  - strided_slice/known-bugs/shrink-minus-one
  - strided_slice/models/*
  - strided_slice/shrink/minus-one[*
  - strided_slice/shrink/end-equal-to-begin[*
  - strided_slice/shrink/shrunk-on-every-axis[*
  - survivors/*

- reason: The last axis cannot be shrunk.
  outcome: refused
  with: [shrink, begin-mask]
  without: [cuts-first-axis, cuts-middle-axis]

- reason: The last axis cannot be shrunk.
  outcome: refused
  with: shrink
  match:
  - contexts/views/dropped-after-layout[*
  - strided_slice/bool/shrink-first
  - strided_slice/bool/shrink-with-begin-mask-at-zero
  - strided_slice/bool/shrink-axis-of-one
  - strided_slice/bool/shrink-beside-a-kept-axis-of-one
  - strided_slice/bool/one-element
  - strided_slice/combinations/rank-3[-4::-1_-4_0-uint16]
  - strided_slice/combinations/rank-5[-3::-1_5:0:-1_1_:_1-float32]
  - strided_slice/large/far-shrink[int8-r2a1]
  - strided_slice/shrink/interior[bool-r5a4-whole]
  - strided_slice/shrink/interior[uint16-r2a1-whole]
  - strided_slice/shrink/interior[int8-r3a2-whole]
  - strided_slice/shrink/first[float32-r5a4-whole]
  - strided_slice/shrink/negative[uint16-r2a1-cropped]
  - strided_slice/shrink/negative[bool-r4a3-whole]
  - strided_slice/shrink/minus-length[float32-r4a3-cropped]
  - strided_slice/shrink/end-further-on[uint16-r5a4-whole]
  - strided_slice/shrink/end-further-on[bool-r4a3-cropped]
  - strided_slice/shrink/with-a-stride[uint8-r2a1-cropped]
  - strided_slice/shrink/with-a-stride[int8-r4a3-whole]
  - strided_slice/shrink/with-end-mask[bool-r5a4-cropped]
  - strided_slice/shrink/with-begin-mask-at-zero[float16-r4a3-cropped]
  - strided_slice/shrink/with-begin-mask-at-zero[uint16-r3a2-cropped]
  - strided_slice/shrink/axis-of-one[uint8-r2a1-cropped]
  - strided_slice/shrink/axis-of-one[bool-r3a2-whole]
  - strided_slice/shrink/axis-of-one[int16-r4a3-whole]
  - strided_slice/shrink/two-axes[float32-r2a0-whole]
  - strided_slice/shrink/two-axes[uint16-r5a3-whole]
  - strided_slice/shrink/two-axes[uint8-r4a2-whole]
  - strided_slice/shrink/after-a-strided-axis[float32-r3a1-cropped]
  - strided_slice/shrink/after-a-strided-axis[int8-r4a2-cropped]
  - strided_slice/shrink/beside-a-kept-axis-of-one[*
  - strided_slice/shrink/shrunk-or-masked-on-every-axis[float32-r3]
  - strided_slice/shrink/shrunk-or-masked-on-every-axis[int8-r3]
  - strided_slice/shrink/shrunk-or-masked-on-every-axis[uint8-r3]
  - strided_slice/shrink/shrunk-or-masked-on-every-axis[int16-r3]

- reason: SPLIT ignores its axis, and cuts axis 1.
  outcome: refused
  op: split
  min_rank: 5
  with: cuts-last-axis
  except:
  - split/axes/*
  - split/fast-paths/one-before[int8-r5a3-whole]
  - split/high-rank/ranks-7-to-9[int8-r8a7]
  - split/pieces/two-single-indices[int8-r5a4-whole]

- reason: SPLIT ignores its axis, and cuts axis 1.
  outcome: refused
  op: split
  min_rank: 4
  with: [cuts-middle-axis, many-outputs]

- reason: SPLIT ignores its axis, and cuts axis 1.
  outcome: refused
  op: split
  match:
  - contexts/feature-maps/common[before-add-split-n-float32]
  - contexts/feature-maps/common[before-add-split-w-float32]
  - contexts/feature-maps/common[before-sub-split-n-float32]
  - contexts/feature-maps/common[before-sub-split-w-float32]
  - contexts/feature-maps/common[before-sub+swapped-split-n-float32]
  - contexts/feature-maps/common[before-sub+swapped-split-w-float32]
  - contexts/feature-maps/common[before-mul-split-n-float32]
  - contexts/feature-maps/common[before-mul-split-w-float32]
  - contexts/feature-maps/common[before-relu-split-n-float32]
  - contexts/feature-maps/common[before-relu-split-w-float32]
  - contexts/feature-maps/common[before-logistic-split-n-float32]
  - contexts/feature-maps/common[before-logistic-split-w-float32]
  - contexts/feature-maps/common[before-conv-1x1-split-n-float32]
  - contexts/feature-maps/common[before-conv-1x1-split-w-float32]
  - contexts/feature-maps/common[before-conv-same-split-n-float32]
  - contexts/feature-maps/common[before-conv-same-split-w-float32]
  - contexts/feature-maps/common[before-concat-split-n-float32]
  - contexts/feature-maps/common[before-concat-split-n-int8]
  - contexts/feature-maps/common[before-concat-split-w-float32]
  - contexts/feature-maps/common[before-concat-split-w-int8]
  - contexts/feature-maps/common[after-add-split-n-float32]
  - contexts/feature-maps/common[after-add-split-w-float32]
  - contexts/feature-maps/common[after-conv-1x1-split-n-float32]
  - contexts/feature-maps/common[after-conv-1x1-split-w-float32]
  - contexts/feature-maps/common[after-concat-split-n-float32]
  - contexts/feature-maps/common[after-concat-split-n-int8]
  - contexts/feature-maps/common[after-concat-split-w-float32]
  - contexts/feature-maps/common[after-concat-split-w-int8]
  - contexts/feature-maps/common-rows[before-concat-split]
  - contexts/feature-maps/common-rows-of-a-batch[*
  - contexts/feature-maps/usual[before-add+swapped-split-h-float32]
  - contexts/feature-maps/usual[before-mul+swapped-split-h-float32]
  - contexts/feature-maps/usual[before-add+with-vector-split-h-float32]
  - contexts/feature-maps/usual[before-mul+with-scalar-split-h-float32]
  - contexts/feature-maps/usual[before-sub+with-smaller-split-h-float32]
  - contexts/feature-maps/usual[before-mul+with-itself-split-h-float32]
  - contexts/feature-maps/usual[before-conv-valid-split-h-float32]
  - contexts/feature-maps/usual[before-conv-strided-split-h-float32]
  - contexts/feature-maps/usual[before-depthwise-split-h-float32]
  - contexts/feature-maps/usual[before-max-pool-split-h-float32]
  - contexts/feature-maps/usual[before-average-pool-split-h-float32]
  - contexts/feature-maps/usual[before-pad-split-h-float32]
  - contexts/feature-maps/usual[before-concat+swapped-split-h-float32]
  - contexts/feature-maps/usual[before-concat+swapped-split-w-int8]
  - contexts/feature-maps/usual[before-concat-across-split-h-float32]
  - contexts/feature-maps/usual[before-concat-across-split-w-int8]
  - contexts/feature-maps/usual[before-slice-split-h-float32]
  - contexts/feature-maps/usual[before-slice-split-w-int8]
  - contexts/feature-maps/usual[before-strided-slice-split-h-float32]
  - contexts/feature-maps/usual[before-strided-slice-split-w-int8]
  - contexts/feature-maps/usual[before-mean-split-h-float32]
  - contexts/feature-maps/usual[after-conv-same-split-h-float32]
  - contexts/feature-maps/usual[after-relu-split-h-float32]
  - contexts/feature-maps/usual[after-reshape-split-w-int8]
  - contexts/feature-maps/usual[after-pad-split-h-float32]
  - contexts/feature-maps/usual[after-slice-split-h-float32]
  - contexts/feature-maps/usual[after-slice-split-w-int8]
  - contexts/feature-maps/usual[after-strided-slice-split-h-float32]
  - contexts/feature-maps/usual[after-strided-slice-split-w-int8]
  - contexts/feature-maps/usual[after-concat-uneven-split-h-float32]
  - contexts/feature-maps/usual[after-concat-uneven-split-w-int8]
  - contexts/feature-maps/usual[after-concat-across-split-h-float32]
  - contexts/feature-maps/usual[after-concat-across-split-w-int8]
  - contexts/feature-maps/broadcast[before-mul-split-w-float32]
  - contexts/feature-maps/broadcast[before-sub+swapped-split-w-float32]
  - contexts/feature-maps/within-a-part[split-w-float32]
  - contexts/feature-maps/beside-the-whole[*
  - contexts/feature-maps/between[after-concat+before-concat-split-h-int8]
  - contexts/known-bugs/activation[float32]
  - contexts/layouts/rows-of-packed[split-h-float32]
  - contexts/layouts/tiled[before-conv-strided-split-h-float32]
  - contexts/pieces/halves[before-add-split-h-float32]
  - contexts/pieces/halves[before-sub+swapped-split-h-float32]
  - contexts/pieces/halves[before-mul-split-h-float32]
  - contexts/pieces/gate[split-h]
  - contexts/pieces/unread[only-middle-split-h-float32]
  - contexts/pieces/unread[only-middle-split-h-int8]
  - contexts/pieces/unread[only-middle-split-w-float32]
  - contexts/pieces/unread[only-middle-split-w-int8]
  - contexts/pieces/unread[only-last-split-h-float32]
  - contexts/pieces/unread[only-last-split-h-int8]
  - contexts/pieces/unread[only-last-split-w-float32]
  - contexts/pieces/unread[only-last-split-w-int8]
  - contexts/pieces/unread[only-first-split-h-float32]
  - contexts/pieces/unread[only-first-split-h-int8]
  - contexts/pieces/unread[only-first-split-w-float32]
  - contexts/pieces/unread[only-first-split-w-int8]
  - contexts/pieces/one-is-read[only-last+before-conv-same-split-h-float32]
  - contexts/pieces/one-is-read[only-last+before-relu-split-h-float32]
  - contexts/pieces/one-is-read[only-first+before-mul-split-h-float32]
  - contexts/pieces/one-half[only-last+before-conv-1x1-split-n-float32]
  - contexts/pieces/one-half[only-last+before-conv-1x1-split-h-float32]
  - contexts/pieces/one-half[only-last+before-conv-1x1-split-w-float32]
  - contexts/pieces/one-half[only-last+before-sub+swapped-split-h-float32]
  - contexts/pieces/one-half[only-first+before-sub-split-h-float32]
  - contexts/pieces/rejoined[before-rejoin-reversed-split-h-float32]
  - contexts/pieces/rejoined[before-rejoin-reversed-split-h-int8]
  - contexts/pieces/rejoined[before-rejoin-reversed-split-w-float32]
  - contexts/pieces/rejoined[before-rejoin-reversed-split-w-int8]
  - contexts/pieces/halves-rejoined[before-rejoin-across-split-h-float32]
  - contexts/pieces/halves-rejoined[before-rejoin-across-split-h-int8]
  - contexts/pieces/halves-rejoined[before-rejoin-reversed-split-h-float32]
  - contexts/pieces/halves-rejoined[before-rejoin-reversed-split-h-int8]
  - contexts/views/matrices[before-sub+swapped-r3-split-float32]
  - contexts/views/matrices[after-transpose-r3-split-float32]
  - contexts/views/matrices[after-transpose-r3-split-int8]
  - contexts/views/matrices[before-logistic-r3-split-float32]
  - contexts/views/sequences[before-transpose-r3-split-float32]
  - contexts/views/sequences[before-reshape-r3-split-float32]
  - contexts/views/sequences[after-reshape-r3-split-int8]
  - contexts/views/sequences[after-concat-r3-split-int8]
  - contexts/views/sequences[after-bias-r3-split-float32]
  - contexts/views/sequences[after-pack-r3-split-int8]
  - contexts/views/integers[before-concat-r3-split]
  - split/axes/positive[float32-r2a0]
  - split/axes/positive[float32-r3a0]
  - split/axes/positive[float32-r4a0]
  - split/axes/positive[float32-r4a1]
  - split/axes/positive[float32-r5a0]
  - split/axes/positive[float32-r5a2]
  - split/axes/positive[float32-r5a3]
  - split/axes/positive[int8-r2a0]
  - split/axes/positive[int8-r3a0]
  - split/axes/positive[int8-r4a0]
  - split/axes/positive[int8-r4a1]
  - split/axes/positive[int8-r5a0]
  - split/axes/positive[int8-r5a2]
  - split/axes/positive[int8-r5a3]
  - split/axes/positive[uint8-r2a0]
  - split/axes/positive[uint8-r3a0]
  - split/axes/positive[uint8-r4a0]
  - split/axes/positive[uint8-r4a1]
  - split/axes/positive[uint8-r5a0]
  - split/axes/positive[uint8-r5a2]
  - split/axes/positive[uint8-r5a3]
  - split/axes/positive[int16-r2a0]
  - split/axes/positive[int16-r3a0]
  - split/axes/positive[int16-r4a0]
  - split/axes/positive[int16-r4a1]
  - split/axes/positive[int16-r5a0]
  - split/axes/positive[int16-r5a2]
  - split/axes/positive[int16-r5a3]
  - split/axes/negative[float32-r6a3-thin]
  - split/axes/negative[uint8-r5a2-thin]
  - split/axes/negative[uint8-r3a2-whole]
  - split/axes/negative[uint8-r4a0-thin]
  - split/axes/negative-main-types[float32-r4a2]
  - split/axes/negative-main-types[int8-r4a2]
  - split/axes/negative-main-types[uint8-r4a2]
  - split/axes/negative-main-types[int16-r4a2]
  - split/axes/first-of-a-square[int8-r5a3]
  - split/axes/second-of-a-square[uint8-r4a1]
  - split/channel-groups/across-partial-groups[2x4x6x1-0]
  - split/channel-groups/across-partial-groups[2x4x6x1-1]
  - split/channel-groups/across-partial-groups[2x4x6x1-2]
  - split/channel-groups/across-partial-groups[2x6x4x3-0]
  - split/channel-groups/across-partial-groups[2x6x4x3-1]
  - split/channel-groups/across-partial-groups[2x6x4x3-2]
  - split/channel-groups/across-partial-groups[4x2x6x5-0]
  - split/channel-groups/across-partial-groups[4x2x6x5-1]
  - split/channel-groups/across-partial-groups[4x2x6x5-2]
  - split/counters/pieces-of-256[float32-r3a2]
  - split/counters/pieces-past-8-bits[float32-r3a2]
  - split/counters/pieces-past-8-bits[int8-r3a2]
  - split/counters/pieces-past-8-bits[uint8-r3a2]
  - split/counters/pieces-past-8-bits[int16-r3a2]
  - split/counters/outer-pieces-past-8-bits[float32-r2a0]
  - split/counters/outer-pieces-past-8-bits[int8-r5a3]
  - split/counters/rows-past-8-bits[int16-r3a1]
  - split/counters/inner-axis-past-8-bits[float32-r5a3]
  - split/counters/inner-axis-past-8-bits[uint8-r4a2]
  - split/counters/outer-product-past-8-bits[float32-r4a0]
  - split/counters/outer-product-past-8-bits[int8-r5a1]
  - split/counters/outer-product-past-8-bits[uint8-r5a0]
  - split/counters/inner-product-past-8-bits[*
  - split/counters/pieces-past-4096[uint8-r3a2]
  - split/fast-paths/one-before[int8-r4a0-unit]
  - split/fast-paths/one-after[int16-r4a0-whole]
  - split/fast-paths/one-after[float32-r5a3-whole]
  - split/fast-paths/one-after[int8-r2a0-unit]
  - split/fast-paths/one-after[float32-r4a2-unit]
  - split/fast-paths/only-ones-around[int8-r3a2]
  - split/fast-paths/only-ones-around[uint8-r3a0]
  - split/fast-paths/only-ones-around[int16-r4a2]
  - split/fast-paths/only-ones-around[float32-r4a1]
  - split/fast-paths/only-ones-around[float32-r5a0]
  - split/fast-paths/only-ones-around[uint8-r5a2]
  - split/fast-paths/batch-of-one-then-rows[uint8-r5a1-whole]
  - split/fast-paths/batch-of-one-then-rows[float32-r4a0-unit]
  - split/fast-paths/rows-then-an-axis-of-one[int16-r4a0-whole]
  - split/fast-paths/rows-then-an-axis-of-one[uint8-r5a0-whole]
  - split/fast-paths/axis-of-one-then-columns[uint8-r3a0-unit]
  - split/fast-paths/axis-of-one-then-columns[int16-r4a1-whole]
  - split/fast-paths/axis-of-one-then-columns[float32-r5a2-unit]
  - split/fast-paths/as-many-outputs-as-rows[uint8-r4a0-unit]
  - split/high-rank/rank-6[int8-r6a0]
  - split/high-rank/rank-6-negative[int16-r6a2]
  - split/high-rank/rank-6-negative[uint8-r6a2]
  - split/high-rank/ranks-7-to-9[float32-r8a4]
  - split/large/long-inner-axis[int16-r4a0]
  - split/models/query-key-value[*
  - split/models/gated-linear-unit[*
  - split/pieces/two-halves[int16-r3a0-thin]
  - split/pieces/two-halves[uint8-r5a3-thin]
  - split/pieces/two-halves[int16-r5a2-whole]
  - split/pieces/two-single-indices[float32-r4a1-thin]
  - split/pieces/two-single-indices[int8-r5a3-whole]
  - split/pieces/two-single-indices[uint8-r4a2-thin]
  - split/pieces/three-of-five[int8-r6a3-whole]
  - split/pieces/three-of-five[int16-r4a0-whole]
  - split/pieces/three-of-five[float32-r3a0-whole]
  - split/pieces/three-of-five[int8-r2a0-whole]
  - split/pieces/three-single-indices[uint8-r4a2]
  - split/pieces/three-single-indices[int16-r5a3]
  - split/pieces/four-of-two[int8-r3a2-whole]
  - split/pieces/four-of-two[float32-r3a0-whole]
  - split/pieces/four-of-two[uint8-r4a1-thin]
  - split/pieces/four-of-two[int8-r5a3-whole]
  - split/pieces/four-of-two[float32-r2a0-whole]
  - split/pieces/four-of-two[uint8-r4a2-thin]
  - split/pieces/four-of-four[float32-r4a2]
  - split/pieces/four-single-indices[uint8-r4a2]
  - split/pieces/four-single-indices[float32-r4a2]
  - split/pieces/five-of-three[float32-r4a2-whole]
  - split/pieces/five-of-three[uint8-r2a0-whole]
  - split/pieces/five-of-three[int8-r6a3-thin]
  - split/pieces/five-of-three[uint8-r4a1-thin]
  - split/pieces/five-of-three[int8-r5a3-whole]
  - split/pieces/seven-single-indices[float32-r5a3]
  - split/pieces/seven-single-indices[uint8-r4a2]
  - split/pieces/eight-of-three[float32-r2a0-whole]
  - split/pieces/eight-of-three[int8-r6a3-thin]
  - split/pieces/eight-of-three[float32-r5a3-thin]
  - split/pieces/eight-of-three[int16-r4a1-whole]
  - split/pieces/single-indices-main-types[float32-r3a2]
  - split/pieces/single-indices-main-types[int8-r3a2]
  - split/pieces/single-indices-main-types[uint8-r3a2]
  - split/pieces/single-indices-main-types[int16-r3a2]
  - split/quantization/none[int8-r4a2]
  - split/quantization/none[int8-r5a3]
  - split/quantization/none[uint8-r4a2]
  - split/quantization/none[uint8-r5a3]
  - split/quantization/none[int16-r4a2]
  - split/quantization/none[int16-r5a3]
  - split/quantization/inexact-scale[int8-r3a2]
  - split/quantization/inexact-scale[uint8-r3a2]
  - split/quantization/inexact-scale[int16-r3a2]
  - split/quantization/tiny-scale[int8-r4a2]
  - split/quantization/tiny-scale[int8-r5a3]
  - split/quantization/tiny-scale[uint8-r4a2]
  - split/quantization/tiny-scale[uint8-r5a3]
  - split/quantization/tiny-scale[int16-r4a2]
  - split/quantization/tiny-scale[int16-r5a3]
  - split/quantization/huge-scale[int8-r4a2]
  - split/quantization/huge-scale[int8-r5a3]
  - split/quantization/scale-one[int8-r5a3]
  - split/quantization/scale-one[uint8-r4a2]
  - split/quantization/lowest-zero-point[r4a2]
  - split/quantization/lowest-zero-point[r5a3]
  - split/row-lengths/runs-of-2[int8-r3a2]
  - split/row-lengths/runs-of-5[float32-r3a2]
  - split/row-lengths/runs-of-8[*
  - split/row-lengths/runs-of-17[int16-r3a2]
  - split/row-lengths/runs-of-33[uint8-r3a2]
  - split/row-lengths/runs-of-64[float32-r3a2]
  - split/row-lengths/runs-of-65[int8-r3a2]
  - split/row-lengths/runs-of-128[float32-r3a2]
  - split/row-lengths/runs-of-130[int16-r3a2]
  - split/row-lengths/inner-axis-of-8[float32-r5a2]
  - split/row-lengths/inner-axis-of-8[uint8-r5a2]
  - split/row-lengths/inner-axis-of-16[int16-r5a2]
  - split/row-lengths/inner-axis-of-16[uint8-r5a2]
  - split/row-lengths/inner-axis-of-17[*
  - split/row-lengths/inner-axis-of-33[uint8-r5a2]
  - split/row-lengths/inner-axis-of-64[int16-r5a2]
  - split/row-lengths/inner-axis-of-67[uint8-r4a1]
  - split/row-lengths/main-types-tail[float32-r3a2]
  - split/row-lengths/main-types-tail[int8-r3a2]
  - split/row-lengths/main-types-tail[uint8-r3a2]
  - split/row-lengths/main-types-tail[int16-r3a2]
  - split/row-lengths/main-types-no-tail[float32-r3a2]
  - split/row-lengths/main-types-no-tail[int8-r3a2]
  - split/row-lengths/main-types-no-tail[uint8-r3a2]
  - split/row-lengths/main-types-no-tail[int16-r3a2]
  - split/row-lengths/deinterleave-2[int8-r3a1]
  - split/row-lengths/deinterleave-3[int8-r3a1]
  - split/row-lengths/deinterleave-3[int16-r3a1]
  - split/values/extremes[float32-r3a2]
  - split/values/extremes[int8-r3a2]
  - split/values/extremes[uint8-r3a2]
  - split/values/extremes[int16-r3a2]
  - split/values/extremes-interleaved[int16-r3a1]
  - split/values/zeros[float32-r3a2]
  - contexts/buffers/late-reader[relu-float32-split]
  - contexts/buffers/early-reader[split-float32]
  - contexts/buffers/first-read-last[split-float32]

- reason: A range must not be empty. Ignoring ellipsis_mask, offset or begin_mask can make it so.
  outcome: refused
  op: [slice, strided_slice]
  class: valid
  with: ellipsis
  without: overlapping-masks
  except:
  - strided_slice/ellipsis/slots-ignored[*
  - strided_slice/ellipsis/slots-ignored-alone[*

- reason: A range must not be empty. Ignoring ellipsis_mask, offset or begin_mask can make it so.
  outcome: refused
  op: [slice, strided_slice]
  with: empty-output
  without: [negative-begin, clamped-end]
  except:
  - slice/empty/minus-one-at-the-length[*
  - slice/empty/at-the-length-on-every-axis[float32-r1]
  - slice/empty/at-the-length-on-every-axis[int8-r1]
  - slice/empty/at-the-length-on-every-axis[uint8-r1]
  - slice/empty/at-the-length-on-every-axis[int16-r1]
  - strided_slice/corners/empty[float32-r1b]
  - strided_slice/corners/empty[float32-r1d]
  - strided_slice/corners/empty[int8-r1b]
  - strided_slice/corners/empty[int8-r1d]
  - strided_slice/corners/empty[uint8-r1b]
  - strided_slice/corners/empty[uint8-r1d]
  - strided_slice/corners/empty[int16-r1b]
  - strided_slice/corners/empty[int16-r1d]
  - strided_slice/empty/begin-at-the-length[*
  - strided_slice/empty/down-backwards[*
  - strided_slice/empty/down-to-minus-one[*
  - survivors/empty-ranges/unit-axis[after-r1a0-float32]
  - survivors/empty-ranges/unit-axis[after-r2a0-int16]
  - survivors/empty-ranges/unit-axis[after-r5a3-uint8]
  - survivors/rank-six/empty[begin-past-axis-r6a5-int8]
  - survivors/rank-six/empty[reverse-end-minus-one-r6a0-float32]
  - survivors/rank-six/no-size[rest-of-nothing-r6a5]
  - survivors/thin-corners/length-minus-one[2:3:-1-float32]
  - survivors/thin-corners/length-minus-one[2:3:-1-int8]
  - survivors/thin-corners/length-minus-one[2:3:-1-int16]

- reason: A range must not be empty. Ignoring ellipsis_mask, offset or begin_mask can make it so.
  outcome: refused
  op: [slice, strided_slice]
  with: [backwards-range, end-mask, begin-mask]

- reason: A range must not be empty. Ignoring ellipsis_mask, offset or begin_mask can make it so.
  outcome: refused
  op: [slice, strided_slice]
  match:
  - contexts/forms/one-tensor-twice[begin-end-float32]
  - contexts/forms/one-tensor-twice[begin-end-int8]
  - strided_slice/bool/shrink-end-before-begin
  - strided_slice/combinations/rank-2[:6_:0:-1-uint32]
  - strided_slice/combinations/rank-4[:0:-1_:_-4_:-int32]
  - strided_slice/corners/empty[float32-r4b]
  - strided_slice/corners/empty[int8-r4b]
  - strided_slice/corners/empty[uint8-r4b]
  - strided_slice/corners/empty[int16-r4b]
  - strided_slice/corners/empty[int32-r4b]
  - strided_slice/corners/empty[int64-r4b]
  - strided_slice/high-rank/rank-6-offset
  - strided_slice/masks/huge-slots[*
  - strided_slice/offset/shorter-than-begin[*
  - strided_slice/offset/shrunk[*
  - strided_slice/shrink/end-before-begin[*
  - survivors/rank-six/masks-on-every-axis[*

- reason: 'A range that is empty or outside the axis makes a negative length: a refusal, a crash or stray data.'
  outcome: crash
  flaky: true
  with: backwards-range
  without: [negative-stride, offset]

- reason: 'A range that is empty or outside the axis makes a negative length: a refusal, a crash or stray data.'
  outcome: crash
  flaky: true
  match:
  - contexts/feature-maps/reversed[before-slice-strided-back-float32]
  - contexts/feature-maps/reversed[before-slice-strided-back-int8]
  - slice/empty/minus-one-at-the-length[float32-r5a1-unit]
  - slice/empty/minus-one-at-the-length[uint8-r5a2-whole]
  - slice/empty/minus-one-at-the-length[int8-r4a1-cropped-int64]
  - strided_slice/shrink/before-a-reversed-axis[float16-r4a2-whole]
  - strided_slice/combinations/rank-3[-3::-1_:2:-1_3::2-float16]
  - strided_slice/empty/begin-at-the-length[int8-r3a2-whole]
  - strided_slice/empty/begin-at-the-length[uint8-r5a4-whole]
  - strided_slice/empty/begin-at-the-length[bool-r4a1-cropped]
  - strided_slice/empty/begin-at-the-length[uint16-r5a1-cropped]
  - strided_slice/empty/begin-at-the-length[float32-r4a2-unit]
  - strided_slice/empty/end-below-the-axis[*
  - strided_slice/empty/down-backwards[bool-r5a0-whole]
  - strided_slice/empty/down-backwards[int8-r2a1-cropped]
  - strided_slice/empty/down-backwards[float32-r5a1-whole]
  - strided_slice/large/past-a-megabyte
  - strided_slice/reverse/from-the-last[int8-r4a3-whole]
  - strided_slice/reverse/from-the-last[uint8-r4a0-cropped]
  - strided_slice/reverse/from-the-last[float16-r3a1-cropped]
  - strided_slice/reverse/from-minus-one[float32-r5a4-cropped]
  - strided_slice/reverse/from-minus-one[uint16-r4a0-cropped]
  - strided_slice/reverse/from-minus-one[uint8-r5a3-whole]
  - strided_slice/reverse/from-minus-one[int16-r3a0-whole]
  - strided_slice/shrink/before-a-reversed-axis[uint8-r5a3-cropped]
  - strided_slice/shrink/before-a-reversed-axis[uint16-r5a1-whole]
  - survivors/empty-ranges/reverse-from-last-to-last[end-past-axis-r4a3-uint8]
  - survivors/empty-ranges/unit-axis[after-r5a3-uint8]
  - survivors/rank-six/empty[end-below-axis-r6a2-float32]
  - survivors/rank-six/no-size[rest-of-nothing-r6a5]

# Under `valgrind --alignment=64`, each of these writes past a block and is then refused. Elsewhere that depends on the
# block's address.
- reason: An index or end beyond int32 can make a negative length, whose allocation overruns the heap.
  outcome: crash
  flaky: true
  match:
  - slice/invalid/end-overflows-int32[int16-r2a1]
  - slice/invalid/int64-begin-past-32-bits[int8-r2a1]
  - slice/invalid/int64-begin-past-32-bits[int16-r1a0]
  - slice/invalid/int64-size-past-32-bits[int16-r3a1]

- reason: 'SPLIT loses track of the layout: only its first piece, of an NCHW input, is known to be NCHW.'
  outcome: refused
  match:
  - contexts/feature-maps/common[before-conv-1x1-split-c-float32]
  - contexts/feature-maps/common[before-conv-same-split-c-float32]
  - contexts/feature-maps/usual[before-conv-valid-split-last-float32]
  - contexts/feature-maps/usual[before-conv-strided-split-last-float32]
  - contexts/feature-maps/usual[after-reshape-split-last-float32]
  - contexts/feature-maps/rare[before-conv-same+fused-relu-split-c-float32]
  - contexts/feature-maps/one-pixel[before-conv-1x1-split-float32]
  - contexts/feature-maps/between[after-conv-1x1+before-conv-same-split-c-float32]
  - contexts/feature-maps/between[after-pad+before-conv-valid-split-c-float32]
  - contexts/feature-maps/between[after-concat+before-conv-1x1-split-c-float32]
  - contexts/feature-maps/shared-input[before-conv-1x1+read-twice-split-c-float32]
  - contexts/feature-maps/shared-input[before-conv-1x1+pieces-as-outputs-split-c-float32]
  - contexts/layouts/groups[after-conv-1x1+before-conv-1x1-split-4-float32]
  - contexts/layouts/groups[after-conv-1x1+before-conv-1x1-split-8-float32]
  - contexts/layouts/groups[after-conv-1x1+before-conv-1x1-split-16-float32]
  - contexts/layouts/groups[after-conv-1x1+before-conv-1x1-split-17-float32]
  - contexts/layouts/groups[after-conv-1x1+before-conv-1x1-split-1-float32]
  - contexts/layouts/deep[before-conv-1x1-float32]
  - contexts/models/cross-stage[float32]
  - contexts/pieces/one-unread[only-last+before-conv-1x1+rest-as-outputs-split-c-float32]
  - contexts/pieces/one-is-read[only-last+before-conv-same-split-c-float32]
  - contexts/pieces/one-half[only-last+before-conv-1x1-split-c-float32]
  - contexts/pieces/nearly-rejoined[before-branch-split-c-float32]

- reason: It does not check these illegal calls.
  outcome: accepted
  class: invalid
  except:
  - slice/invalid/begin-at-the-length[*
  - slice/invalid/begin-past-the-length[*
  - slice/invalid/end-overflows-int32[*
  - slice/invalid/int64-begin-past-32-bits[float32-r3a1]
  - slice/invalid/int64-begin-past-32-bits[uint8-r4a2]
  - slice/invalid/int64-size-past-32-bits[*
  - slice/invalid/int64-end-overflows
  - slice/invalid/size-longer-than-begin[*
  - slice/invalid/too-many-entries[*
  - split/invalid/axis-below-minus-rank[uint8-r4a2]
  - split/invalid/scalar
  - split/invalid/negative-count
  - split/invalid/uneven[uint8-r4a2]
  - split/invalid/uneven[int16-r1a0]
  - split/invalid/uneven[int8-r2a1]
  - split/invalid/uneven-by-two[*
  - split/invalid/more-outputs-than-indices[int8-r2a1]
  - split/invalid/more-outputs-than-indices[int16-r2a1]
  - strided_slice/*
  - survivors/index-counts/*

- reason: 'SPLIT loses track of the layout: only its first piece, of an NCHW input, is known to be NCHW.'
  outcome: wrong
  match:
  - contexts/feature-maps/usual[before-add+with-vector-split-last-float32]
  - contexts/feature-maps/usual[before-slice-split-last-float32]
  - contexts/feature-maps/usual[before-slice-split-c-int8]
  - contexts/feature-maps/usual[before-strided-slice-split-last-float32]
  - contexts/feature-maps/usual[before-strided-slice-split-c-int8]
  - contexts/feature-maps/usual[before-mean-split-last-float32]
  - contexts/feature-maps/usual[after-reshape-split-c-int8]
  - contexts/feature-maps/rare[before-swap-axes-split-c-float32]
  - contexts/feature-maps/rare[before-reversal-split-c-float32]
  - contexts/feature-maps/rare[before-concat+with-itself-split-c-float32]
  - contexts/feature-maps/rare[after-pack-split-c-float32]
  - contexts/feature-maps/rare[after-squeeze-split-c-float32]
  - contexts/feature-maps/rare[after-shrink-split-c-float32]
  - contexts/feature-maps/rare[after-split-slice-box-int8]
  - contexts/feature-maps/rare[after-split-strided-box-float32]
  - contexts/feature-maps/only-float32[before-sum-split-c]
  - contexts/feature-maps/between[after-split+before-sub-strided-box-float32]
  - contexts/known-bugs/layout[float32]
  - contexts/known-bugs/layout-of-both[float32]
  - contexts/pieces/nearly-rejoined[skip-first+before-rejoin-split-c-float32]
  - contexts/pieces/nearly-rejoined[skip-first+before-rejoin-split-c-int8]
  - contexts/buffers/view-of-view[slice-float32]
  - contexts/buffers/view-of-view[strided-float32]

- reason: SPLIT ignores its axis, and cuts axis 1.
  outcome: wrong
  op: split
  with: cuts-first-axis
  without: cuts-last-axis
  except:
  - survivors/long-outer-axes/halves[r4a0-float32]
  - survivors/long-outer-axes/halves[r4a0-int8]

- reason: SPLIT ignores its axis, and cuts axis 1.
  outcome: wrong
  op: split
  min_rank: 4
  max_rank: 4
  with: cuts-middle-axis
  except:
  - contexts/feature-maps/usual[after-reshape-split-h-float32]
  - contexts/feature-maps/rare[after-pack-split-h-int8]
  - contexts/feature-maps/rare[after-squeeze-split-h-int8]
  - contexts/feature-maps/rare[after-shrink-split-h-int8]
  - contexts/feature-maps/between[after-reshape+before-reshape-split-h-int8]
  - survivors/long-outer-axes/halves[r4a1-float32]
  - survivors/long-outer-axes/halves[r4a1-int8]

- reason: SPLIT ignores its axis, and cuts axis 1.
  outcome: wrong
  op: split
  match:
  - contexts/forms/other-rank[split-float32]
  - contexts/views/scores[split-float32]
  - split/axes/positive[float32-r3a2]
  - split/axes/positive[float32-r5a4]
  - split/axes/positive[int8-r3a2]
  - split/axes/positive[int8-r5a4]
  - split/axes/positive[uint8-r3a2]
  - split/axes/positive[uint8-r5a4]
  - split/axes/positive[int16-r3a2]
  - split/axes/positive[int16-r5a4]
  - split/axes/negative-main-types[float32-r5a3]
  - split/axes/negative-main-types[int8-r5a3]
  - split/axes/negative-main-types[uint8-r5a3]
  - split/axes/negative-main-types[int16-r5a3]
  - split/axes/first-of-a-square[float32-r5a2]
  - split/axes/second-of-a-square[int16-r3a1]
  - split/axes/second-of-a-square[int8-r5a3]
  - split/axes/second-of-a-square[int16-r5a1]
  - split/fast-paths/one-before[int8-r5a3-whole]
  - split/fast-paths/as-many-outputs-as-rows[int8-r3a1-unit]
  - split/fast-paths/as-many-outputs-as-rows[float32-r5a1-unit]
  - split/high-rank/rank-6[int16-r6a2]
  - split/high-rank/ranks-7-to-9[int8-r8a7]
  - split/large/many-rows[uint8-r3a1]
  - split/models/box-corners[*
  - split/pieces/two-single-indices[int16-r3a2-whole]
  - split/pieces/two-single-indices[int8-r5a4-whole]
  - split/pieces/five-of-three[uint8-r5a2-whole]
  - split/row-lengths/runs-of-16[int8-r3a2]

- reason: Short index vectors are not permuted to NCHW.
  outcome: wrong
  rank: 4
  with: [short-indices, begin-mask]
  except: contexts/views/new-axes[short-float32]

- reason: offset is ignored.
  outcome: wrong
  with: offset
  except:
  - strided_slice/disputed/offset-from-a-negative-begin-to-zero
  - survivors/offset-masks/from-the-start[*

- reason: ellipsis_mask is ignored.
  outcome: wrong
  with: ellipsis
  except: strided_slice/disputed/*

- reason: A scalar result has rank 1.
  outcome: wrong
  with: scalar-output
  except: contexts/views/*

- reason: begin_mask is ignored.
  outcome: wrong
  with: [begin-mask, negative-stride]
  without: [shrink, negative-begin]
  except:
  - contexts/feature-maps/reversed[before-conv-same-strided-back-float32]
  - contexts/feature-maps/mirrored[before-conv-1x1-:_:_4::-1_:-float32]
  - contexts/pieces/not-a-split[h-reversed-float32]
  - contexts/pieces/strides-beside-rest[*
  - strided_slice/channel-groups/few-channels[1x5x6x1-:_1:_:_::-1-float32]
  - strided_slice/combinations/rank-2[6:-10:-1_:-float32]
  - strided_slice/combinations/rank-4[:_:_:_5:3:-1-bool]
  - strided_slice/fast-paths/whole-rows-reversed[*
  - strided_slice/fast-paths/reversed-axis-of-one[*

- reason: begin_mask is ignored.
  outcome: wrong
  with: begin-mask
  match:
  - strided_slice/channel-groups/stepped[1x3x4x5-:_:_:_-2::-2]
  - strided_slice/channel-groups/stepped[2x3x5x7-:_:_:_-2::-2]
  - strided_slice/channel-groups/stepped[1x5x3x13-:_:_:_-2::-2]
  - strided_slice/combinations/rank-2[:-12:-1_-5:-11:-2-int8]
  - strided_slice/combinations/rank-5[::-1_-6:2_1:_-1::-1_:-6:-1-float16]
  - strided_slice/corners/extreme[float32-r3b]
  - strided_slice/corners/extreme[int8-r3b]
  - strided_slice/corners/extreme[uint8-r3b]
  - strided_slice/corners/extreme[int16-r3b]
  - strided_slice/known-bugs/first-mask-bit
  - strided_slice/masks/*

- reason: A shrunk axis keeps its end and its stride.
  outcome: wrong
  with: shrink
  match:
  - strided_slice/corners/*
  - strided_slice/shrink/end-further-on[*
  - strided_slice/shrink/with-a-stride[*
  - strided_slice/shrink/with-end-mask[*
  - strided_slice/shrink/with-begin-mask-at-zero[*

- reason: begin_mask is ignored.
  outcome: wrong
  with: [begin-mask, shrink, negative-stride]
  except: strided_slice/combinations/*

- reason: A huge stride overflows.
  outcome: crash
  with: huge-stride
  except:
  - strided_slice/bool/huge-indices-stride-two-to-the-30
  - strided_slice/corners/extreme[float32-r1c]
  - strided_slice/corners/extreme[float32-r2b]
  - strided_slice/corners/extreme[int8-r1c]
  - strided_slice/corners/extreme[int8-r2b]
  - strided_slice/corners/extreme[uint8-r1c]
  - strided_slice/corners/extreme[uint8-r2b]
  - strided_slice/corners/extreme[int16-r1c]
  - strided_slice/corners/extreme[int16-r2b]
  - strided_slice/disputed/stride-int32-min
  - strided_slice/huge-indices/stride-minus-int32-max[float32-r4a0-whole]
  - strided_slice/huge-indices/stride-two-to-the-30[*

- reason: Indices outside the axis, and empty ranges, are clamped wrongly.
  outcome: wrong
  match:
  - strided_slice/clamping/clamped-down-on-every-axis[float32-r1]
  - strided_slice/clamping/clamped-down-on-every-axis[float32-r2]
  - strided_slice/clamping/clamped-down-on-every-axis[float32-r4]
  - strided_slice/clamping/clamped-down-on-every-axis[float32-r5]
  - strided_slice/clamping/clamped-down-on-every-axis[int8-r1]
  - strided_slice/clamping/clamped-down-on-every-axis[int8-r2]
  - strided_slice/clamping/clamped-down-on-every-axis[int8-r4]
  - strided_slice/clamping/clamped-down-on-every-axis[int8-r5]
  - strided_slice/clamping/clamped-down-on-every-axis[uint8-r1]
  - strided_slice/clamping/clamped-down-on-every-axis[uint8-r2]
  - strided_slice/clamping/clamped-down-on-every-axis[uint8-r4]
  - strided_slice/clamping/clamped-down-on-every-axis[uint8-r5]
  - strided_slice/clamping/clamped-down-on-every-axis[int16-r1]
  - strided_slice/clamping/clamped-down-on-every-axis[int16-r2]
  - strided_slice/clamping/clamped-down-on-every-axis[int16-r4]
  - strided_slice/clamping/clamped-down-on-every-axis[int16-r5]
  - strided_slice/corners/empty[float32-r1d]
  - strided_slice/corners/empty[float32-r1e]
  - strided_slice/corners/empty[float32-r2c]
  - strided_slice/corners/empty[float32-r3b]
  - strided_slice/corners/empty[int8-r1d]
  - strided_slice/corners/empty[int8-r1e]
  - strided_slice/corners/empty[int8-r2c]
  - strided_slice/corners/empty[int8-r3b]
  - strided_slice/corners/empty[uint8-r1d]
  - strided_slice/corners/empty[uint8-r1e]
  - strided_slice/corners/empty[uint8-r2c]
  - strided_slice/corners/empty[uint8-r3b]
  - strided_slice/corners/empty[int16-r1d]
  - strided_slice/corners/empty[int16-r1e]
  - strided_slice/corners/empty[int16-r2c]
  - strided_slice/corners/empty[int16-r3b]
  - strided_slice/disputed/shrink-below-the-axis[int8-r1a0]
  - strided_slice/empty/begin-past-the-length[*
  - strided_slice/empty/down-backwards[*
  - strided_slice/empty/down-to-minus-one[*
  - strided_slice/huge-indices/down-to-min-with-a-stride[*
  - survivors/rank-six/empty[begin-past-axis-r6a5-int8]
  - survivors/rank-six/empty[reverse-end-minus-one-r6a0-float32]
  - survivors/rank-six/empty[reverse-end-past-axis-r6a0-float32]
  - survivors/thin-corners/length-minus-one[*

- reason: A reversal from index -1 is taken for empty.
  outcome: wrong
  with: [negative-stride, negative-begin]
  match:
  - contexts/*
  - strided_slice/reverse/from-minus-one[*

- reason: Short index vectors are not permuted to NCHW.
  outcome: refused
  with: [short-indices, before-conv-1x1]

- reason: begin_mask is ignored.
  outcome: refused
  with: [begin-mask, before-conv-same, negative-stride]

- reason: A reversal to the front loses an element.
  outcome: wrong
  with: [negative-stride, end-mask, large]

- reason: SPLIT ignores its axis, and cuts axis 1.
  outcome: refused
  match:
  - survivors/long-outer-axes/halves[r4a0-*
  - survivors/long-outer-axes/halves[r4a1-*
  - survivors/long-outer-axes/halves[r5a2-*
  - survivors/long-outer-axes/halves[r5a3-*

- reason: A call that wrote out of bounds can make a later one fail.
  outcome: crash
  stateful: true
  class: [valid, invalid]
