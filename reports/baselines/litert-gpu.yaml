# Known failures and skips. The first entry that takes a case says how it must fail.
format: 1
edition: 1
cases: [builtin]
known:
- reason: The accelerator declines negative strides.
  outcome: skipped
  profile: gpu
  with: negative-stride

- reason: The accelerator declines shrink_axis_mask.
  outcome: skipped
  profile: gpu
  with: shrink

- reason: The accelerator declines ellipsis_mask.
  outcome: skipped
  profile: gpu
  with: ellipsis

- reason: The accelerator declines new_axis_mask.
  outcome: skipped
  profile: gpu
  with: new-axis

- reason: The accelerator declines offset.
  outcome: skipped
  profile: gpu
  with: offset

- reason: The accelerator needs one entry for each axis.
  outcome: skipped
  profile: gpu
  with: short-indices

- reason: The accelerator does not clamp, works out another shape than the model's, and declines.
  outcome: skipped
  profile: gpu
  with: clamped-end

- reason: The accelerator does not clamp, works out another shape than the model's, and declines.
  outcome: skipped
  profile: gpu
  match: strided_slice/clamping/begin-one-below[float32-r3a0-unit]

- reason: The accelerator declines ellipsis_mask.
  outcome: skipped
  profile: gpu
  match: survivors/stray-bits/ellipsis-sign-bit

- reason: A begin below the axis is not clamped.
  outcome: wrong
  profile: gpu
  match: strided_slice/known-bugs/clamped-begin-with-a-stride

- reason: SwiftShader's compiler is slow on these wide splits, and gives up on the widest. That is the driver's limit.
  outcome: timeout
  flaky: true
  profile: gpu
  match:
  - split*/counters/pieces-*4096[*
  - split/many-outputs/259-outputs[*
