/* What a C or C++ kernel gives slicecheck: `slicecheck_kernel`, and one function per operator. C99 and C++11. */
#ifndef SLICECHECK_H
#define SLICECHECK_H

#include <stddef.h>
#include <stdint.h>

/* A later version only adds to this one, so a kernel that was built against it runs in every later release.
 * A release refuses only a version that is newer than its own. */
#define SLICECHECK_VERSION 1

#if defined(_WIN32)
#define SLICECHECK_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define SLICECHECK_EXPORT __attribute__((visibility("default")))
#else
#define SLICECHECK_EXPORT
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What an operator returns. */
enum {
  SLICECHECK_OK = 0,
  SLICECHECK_REFUSED = 1,    /* the parameters are illegal */
  SLICECHECK_UNSUPPORTED = 2 /* the kernel does not claim this call: it is skipped, and never counts as a pass */
};

/* Element types, numbered as TensorType in TensorFlow Lite's schema. String cases are skipped. */
enum {
  SLICECHECK_FLOAT32 = 0, SLICECHECK_FLOAT16 = 1, SLICECHECK_INT32 = 2, SLICECHECK_UINT8 = 3, SLICECHECK_INT64 = 4,
  SLICECHECK_BOOL = 6, SLICECHECK_INT16 = 7, SLICECHECK_COMPLEX64 = 8, SLICECHECK_INT8 = 9, SLICECHECK_FLOAT64 = 10,
  SLICECHECK_COMPLEX128 = 11, SLICECHECK_UINT64 = 12, SLICECHECK_UINT32 = 15, SLICECHECK_UINT16 = 16,
  SLICECHECK_INT4 = 17, SLICECHECK_BFLOAT16 = 18, SLICECHECK_FLOAT8_E4M3FN = 21, SLICECHECK_FLOAT8_E5M2 = 22
};

/* Row-major and dense. int4 is packed, low nibble first; a spare last nibble may hold anything. */
typedef struct slicecheck_tensor {
  void *data;           /* never NULL, even when empty. Only an output's may be written */
  const int32_t *shape; /* `rank` lengths */
  int32_t rank;
} slicecheck_tensor;

/* An index operand, as the case gives it: `count` and the values may be illegal. An axis has a count of 1. */
typedef struct slicecheck_indices {
  const void *data; /* int32_t or int64_t */
  int32_t dtype;    /* SLICECHECK_INT32 or SLICECHECK_INT64 */
  int32_t count;
} slicecheck_indices;

static inline int64_t slicecheck_index(slicecheck_indices indices, int32_t i) {
  return indices.dtype == SLICECHECK_INT64 ? ((const int64_t *)indices.data)[i] : ((const int32_t *)indices.data)[i];
}

typedef struct slicecheck_call slicecheck_call;
struct slicecheck_call {
  slicecheck_tensor input;
  /* Ready to be written, with the right shapes. For illegal parameters: the shapes that they naively ask for. */
  const slicecheck_tensor *outputs;
  int32_t num_outputs;     /* at least 1, even where num_splits is not */
  int32_t dtype;           /* of the input and of every output, like the next three */
  int32_t element_bits;    /* 4, 8, 16, 32, 64 or 128 */
  float scale;             /* 0 if the tensors are not quantized */
  int32_t zero_point;
  int32_t runtime_indices; /* 1 if a model would have the index operands as inputs, 0 if as constants */
  /* The kernel may point this at its reason for not returning OK. The text must outlive the return. */
  const char *message;
  /* States the shape that the kernel computed for an output. Unless it is called for each, shapes go unchecked.
   * Call it first and read outputs[output] afterwards, since the buffer may move. It returns 0 if there is no
   * room for that shape: the case has then failed, so write nothing and return. */
  int (*set_shape)(slicecheck_call *call, int32_t output, int32_t rank, const int32_t *shape);
};

typedef struct slicecheck_slice_params {
  slicecheck_indices begin, size;
} slicecheck_slice_params;

typedef struct slicecheck_strided_slice_params {
  slicecheck_indices begin, end, strides;
  int32_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask, offset;
} slicecheck_strided_slice_params;

typedef struct slicecheck_split_params {
  slicecheck_indices axis;
  int32_t num_splits;
} slicecheck_split_params;

typedef struct slicecheck_split_v_params {
  slicecheck_indices axis, size_splits;
} slicecheck_split_v_params;

/* Define those that you have: the cases of a missing one are skipped. One case may be called several times.
 * With run-time indices the first call may hold other ones, at the same addresses: read them on every call. */
SLICECHECK_EXPORT int slicecheck_slice(slicecheck_call *call, const slicecheck_slice_params *params);
SLICECHECK_EXPORT int slicecheck_strided_slice(slicecheck_call *call, const slicecheck_strided_slice_params *params);
SLICECHECK_EXPORT int slicecheck_split(slicecheck_call *call, const slicecheck_split_params *params);
SLICECHECK_EXPORT int slicecheck_split_v(slicecheck_call *call, const slicecheck_split_v_params *params);

typedef struct slicecheck_kernel_info {
  int32_t header_version; /* SLICECHECK_VERSION. Every version of this header has it first */
  const char *version;    /* your own, for the results, or NULL */
  uint32_t alignment;     /* a power of two up to 4096 that every `data` needs; 0 for only that of its elements */
  uint32_t padding;       /* bytes past the end of every `data` that the kernel may read, up to 4096; never write */
} slicecheck_kernel_info;

/* Define this once: const slicecheck_kernel_info slicecheck_kernel = {SLICECHECK_VERSION, "1.0", 0, 0}; */
SLICECHECK_EXPORT extern const slicecheck_kernel_info slicecheck_kernel;

#ifdef __cplusplus
}
#endif

#endif
