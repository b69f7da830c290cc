// Joins a template kernel to slicecheck.h. Delete the functions of operators that you do not have.
#include <complex>
#include <string>

#include "kernel.hpp"
#include "slicecheck.h"

const slicecheck_kernel_info slicecheck_kernel = {SLICECHECK_VERSION, "my kernel", /*alignment*/ 0, /*padding*/ 0};

namespace {

// Calls `body` with a value of the element type. Take out the types that your kernel does not claim.
template <typename Body> int with_type(slicecheck_call *call, Body body) {
  switch (call->dtype) {
    case SLICECHECK_FLOAT32: return body(float{});
    case SLICECHECK_FLOAT64: return body(double{});
    case SLICECHECK_INT8: return body(int8_t{});
    case SLICECHECK_INT16: return body(int16_t{});
    case SLICECHECK_INT32: return body(int32_t{});
    case SLICECHECK_INT64: return body(int64_t{});
    case SLICECHECK_UINT8: case SLICECHECK_FLOAT8_E4M3FN: case SLICECHECK_FLOAT8_E5M2: return body(uint8_t{});
    case SLICECHECK_UINT16: case SLICECHECK_FLOAT16: case SLICECHECK_BFLOAT16: return body(uint16_t{});
    case SLICECHECK_UINT32: return body(uint32_t{});
    case SLICECHECK_UINT64: return body(uint64_t{});
    case SLICECHECK_BOOL: return body(bool{});
    case SLICECHECK_COMPLEX64: return body(std::complex<float>{});
    case SLICECHECK_COMPLEX128: return body(std::complex<double>{});
    default: call->message = "the kernel has no such element type"; return SLICECHECK_UNSUPPORTED;
  }
}

// `plan` takes the input's shape, and gives one window per output.
template <typename Plan> int run(slicecheck_call *call, Plan plan) {
  try {
    const kernel::Shape shape(call->input.shape, call->input.shape + call->input.rank);
    const std::vector<kernel::Window> windows = plan(shape);
    return with_type(call, [&](auto element) {
      using T = decltype(element);
      int32_t i = 0;
      for (const kernel::Window &w : windows) {
        if (!call->set_shape(call, i, static_cast<int32_t>(w.shape.size()), w.shape.data())) break;
        kernel::copy(static_cast<const T *>(call->input.data), shape, w, static_cast<T *>(call->outputs[i++].data));
      }
      return SLICECHECK_OK;
    });
  } catch (const std::invalid_argument &error) {  // what your kernel throws on purpose; any other is a crash
    static std::string message;
    call->message = (message = error.what()).c_str();
    return SLICECHECK_REFUSED;
  }
}

kernel::Indices widen(slicecheck_indices indices) {
  kernel::Indices wide;
  for (int32_t i = 0; i < indices.count; i++) wide.push_back(slicecheck_index(indices, i));
  return wide;
}

}  // namespace

int slicecheck_slice(slicecheck_call *call, const slicecheck_slice_params *p) {
  return run(call, [p](auto &shape) { return std::vector{kernel::slice(shape, widen(p->begin), widen(p->size))}; });
}

int slicecheck_strided_slice(slicecheck_call *call, const slicecheck_strided_slice_params *p) {
  return run(call, [p](auto &shape) {
    const kernel::Masks masks{p->begin_mask,    p->end_mask,         p->ellipsis_mask,
                              p->new_axis_mask, p->shrink_axis_mask, p->offset != 0};
    return std::vector{kernel::strided_slice(shape, widen(p->begin), widen(p->end), widen(p->strides), masks)};
  });
}

int slicecheck_split(slicecheck_call *call, const slicecheck_split_params *p) {
  return run(call, [p](auto &shape) {
    kernel::require(p->axis.dtype == SLICECHECK_INT32, "the axis must be int32");
    return kernel::split(shape, slicecheck_index(p->axis, 0), p->num_splits);
  });
}

int slicecheck_split_v(slicecheck_call *call, const slicecheck_split_v_params *p) {
  return run(call, [p](auto &shape) {
    return kernel::split_v(shape, slicecheck_index(p->axis, 0), widen(p->size_splits));
  });
}
