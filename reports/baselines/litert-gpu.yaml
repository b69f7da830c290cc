# Known failures and skips. The first entry that takes a case says how it must fail.
# `--update-baseline` rewrites this file and keeps each `reason`, but no comments.
format: 1
cases: [builtin]
known:
- reason: The accelerator does not take these, so the CPU kernel would answer.
  outcome: skipped
  profile: gpu
  op: strided_slice
  with: negative-stride

- reason: The accelerator does not take these, so the CPU kernel would answer.
  outcome: skipped
  profile: gpu
  op: strided_slice
  with: shrink

- reason: The accelerator does not take these, so the CPU kernel would answer.
  outcome: skipped
  profile: gpu
  op: strided_slice
  with: ellipsis

- reason: The accelerator does not take these, so the CPU kernel would answer.
  outcome: skipped
  profile: gpu
  op: strided_slice
  with: new-axis

- reason: The accelerator does not take these, so the CPU kernel would answer.
  outcome: skipped
  profile: gpu
  op: strided_slice
  with: clamped-end

- reason: The accelerator does not take these, so the CPU kernel would answer.
  outcome: skipped
  profile: gpu
  op: strided_slice
  with: short-indices

- reason: The accelerator does not take these, so the CPU kernel would answer.
  outcome: skipped
  profile: gpu
  op: strided_slice
  with: offset

- reason: The accelerator does not take these, so the CPU kernel would answer.
  outcome: skipped
  profile: gpu
  op: strided_slice
  match:
  - strided_slice/clamping/begin-one-below[float32-r3a0-unit]
  - survivors/stray-bits/ellipsis-sign-bit

- reason: A begin below the axis is not clamped.
  outcome: wrong
  profile: gpu
  op: strided_slice
  match: strided_slice/known-bugs/clamped-begin-with-a-stride

- reason: A software driver takes so long to compile these wide splits that they may time out.
  outcome: timeout
  flaky: true
  profile: gpu
  match:
  - split*/counters/pieces-*4096[*
  - split/many-outputs/259-outputs[*
