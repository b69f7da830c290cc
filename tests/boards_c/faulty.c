/* The example kernel, with one of several faults in its SLICE or STRIDED_SLICE. */
#define slicecheck_slice right_slice
#define slicecheck_strided_slice right_strided_slice
#include "../../conformance/slicecheck/tools/scaffolds/c/kernel.c"
#undef slicecheck_slice
#undef slicecheck_strided_slice

#ifndef FAULT
#define FAULT ""
#endif
const char *fault = FAULT;

#ifdef __linux__ /* for the programs whose main is not ours */
#include <stdlib.h>
__attribute__((constructor)) static void read_fault(void) {
  if (getenv("FAULT")) fault = getenv("FAULT");
}
#else
#define exit(status) __builtin_trap()
#endif

static int is(const char *name) { return !strcmp(fault, name); }

static size_t size_of(const slicecheck_call *call, const slicecheck_tensor *tensor) {
  size_t count = 1;
  for (int32_t i = 0; i < tensor->rank; i++) count *= (size_t)tensor->shape[i];
  return (count * (size_t)call->element_bits + 7) / 8;
}

static int ignore_shape(slicecheck_call *call, int32_t output, int32_t rank, const int32_t *shape) {
  (void)call, (void)output, (void)rank, (void)shape;
  return 1;
}

static int recurse(volatile int depth) {
  volatile char frame[64] = {1};
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

int slicecheck_slice(slicecheck_call *call, const slicecheck_slice_params *p) {
  unsigned char *out = (unsigned char *)call->outputs[0].data, *in = (unsigned char *)call->input.data;
  const size_t size = size_of(call, call->outputs);
  const unsigned char last = size ? out[size - 1] : 0;
  static int refused, calls;
  int status;
  if (is("silent-shapes")) call->set_shape = ignore_shape;
  if (is("no-float") && call->dtype == SLICECHECK_FLOAT32) return refuse(call, "no float32 kernel");
  status = right_slice(call, p);
  refused |= status == SLICECHECK_REFUSED;
  if (is("accepts")) return SLICECHECK_OK;
  if (status != SLICECHECK_OK) return status;
  if (is("shifted")) memcpy(out, in, size);
  if (is("last-bit")) out[size - 1] ^= 1;
  if (is("wrong-on-5th-call") && ++calls == 5) out[0] ^= 1;
  if (is("spoilt-by-refusal") && refused) out[0] ^= 1;
  if (is("wrong-on-first-control") && !refused && call->input.rank == 1 && call->input.shape[0] == 4) out[0] ^= 1;
  if (is("last-unwritten")) out[size - 1] = last;
  if (is("spare-nibble") && call->element_bits == 4) out[size - 1] |= 0xF0;
  if (is("needs-alignment") && (uintptr_t)out % 16) out[0] ^= 1;
  if (is("overrun")) out[size] = in[size_of(call, &call->input)];
  if (is("underrun")) out[-1] = 0;
  if (is("runaway") && call->dtype == SLICECHECK_INT8) {
    for (volatile unsigned char *at = out; at < out + 4096; at++) *at = 0;
  }
  if (is("scribbles")) in[0] ^= 1;
  if (is("scribbles-index")) *(unsigned char *)p->size.data ^= 1;
  if (is("flat")) {
    const int32_t count = (int32_t)(size * 8 / (size_t)call->element_bits);
    call->set_shape(call, 0, 1, &count);
  }
  if (is("huge")) {
    const int32_t shape[] = {INT32_MAX, INT32_MAX, INT32_MAX};
    call->set_shape(call, 0, 3, shape);
  }
  if (is("refuses")) return refuse(call, "not today @sc1\n");
  if (call->dtype == SLICECHECK_INT8) {
    if (is("wrong-on-int8")) out[0] ^= 1;
    if (is("refuses-on-int8")) return SLICECHECK_REFUSED;
    if (is("exits")) exit(0);
    if (is("traps")) __builtin_trap();
    if (is("overflows-stack")) return recurse(0);
    while (is("hangs")) __asm__ volatile("");
  }
  return is("unsupported") ? SLICECHECK_UNSUPPORTED : is("status") ? 77 : SLICECHECK_OK;
}

/* On `..., a:b` at rank 1, the interpreter gives the whole input. */
int slicecheck_strided_slice(slicecheck_call *call, const slicecheck_strided_slice_params *p) {
  if ((is("like-interpreter") || is("third-answer")) && p->ellipsis_mask && call->input.rank == 1) {
    const size_t size = size_of(call, &call->input);
    if (!call->set_shape(call, 0, 1, call->input.shape)) return SLICECHECK_REFUSED;
    memcpy(call->outputs[0].data, call->input.data, size);
    if (is("third-answer")) ((unsigned char *)call->outputs[0].data)[size - 1] ^= 1;
    return SLICECHECK_OK;
  }
  if (is("keeps-indices") && call->runtime_indices) {
    static int32_t kept[3][2], have;
    slicecheck_strided_slice_params first = *p;
    slicecheck_indices *operands[3];
    operands[0] = &first.begin, operands[1] = &first.end, operands[2] = &first.strides;
    for (int i = 0; i < 3; i++) {
      if (!have) memcpy(kept[i], operands[i]->data, 4 * (size_t)operands[i]->count);
      operands[i]->data = kept[i];
    }
    have = 1;
    return right_strided_slice(call, &first);
  }
  return right_strided_slice(call, p);
}
