// Hands each call to a template kernel as parameters, shapes and buffers. Delete the operators that you do not have.
//
// If your kernel computes no shapes and checks nothing, delete the lines marked "Prepare": the outputs already have
// the right shapes. Then run with `--class valid`.
#include "glue.hpp"
#include "kernel.hpp"

const slicecheck_kernel_info slicecheck_kernel = {SLICECHECK_VERSION, "my kernel", /*alignment*/ 0, /*padding*/ 0};

namespace {

using Refusal = std::invalid_argument;  // what your kernel throws on purpose
using Index = int64_t;                  // the integers in its parameters

// For a RuntimeShape of TensorFlow Lite or cker: RuntimeShape(tensor.rank, tensor.shape).
kernel::Shape ShapeOf(const slicecheck_tensor &tensor) { return {tensor.shape, tensor.shape + tensor.rank}; }

// Calls `body` with a value of the element type. Take out the types that your kernel does not claim.
template <typename Body> int Run(slicecheck_call *call, Body body) {
  return glue::Status<Refusal>(call, [&] {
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
      default: throw glue::Unsupported("the kernel has no such element type");
    }
  });
}

}  // namespace

int slicecheck_slice(slicecheck_call *call, const slicecheck_slice_params *p) {
  return Run(call, [&](auto element) {
    using T = decltype(element);
    kernel::SliceParams params;
    params.begin = glue::Indices<Index>(p->begin);
    params.size = glue::Indices<Index>(p->size);
    glue::SetShape(call, 0, kernel::SliceShape(params, ShapeOf(call->input)));  // Prepare
    kernel::Slice(params, ShapeOf(call->input), glue::Input<T>(call), ShapeOf(call->outputs[0]), glue::Output<T>(call));
  });
}

int slicecheck_strided_slice(slicecheck_call *call, const slicecheck_strided_slice_params *p) {
  return Run(call, [&](auto element) {
    using T = decltype(element);
    kernel::StridedSliceParams params;
    params.begin = glue::Indices<Index>(p->begin);
    params.end = glue::Indices<Index>(p->end);
    params.strides = glue::Indices<Index>(p->strides);
    params.begin_mask = p->begin_mask;
    params.end_mask = p->end_mask;
    params.ellipsis_mask = p->ellipsis_mask;
    params.new_axis_mask = p->new_axis_mask;
    params.shrink_axis_mask = p->shrink_axis_mask;
    params.offset = p->offset != 0;
    glue::SetShape(call, 0, kernel::StridedSliceShape(params, ShapeOf(call->input)));  // Prepare
    kernel::StridedSlice(params, ShapeOf(call->input), glue::Input<T>(call), ShapeOf(call->outputs[0]),
                         glue::Output<T>(call));
  });
}

int slicecheck_split(slicecheck_call *call, const slicecheck_split_params *p) {
  return Run(call, [&](auto element) {
    using T = decltype(element);
    kernel::SplitParams params;
    params.axis = glue::Indices<Index>(p->axis)[0];
    params.num_splits = p->num_splits;
    if (p->axis.dtype != SLICECHECK_INT32) throw Refusal("the axis must be int32");  // Prepare
    const auto shapes = kernel::SplitShapes(params, ShapeOf(call->input));           // Prepare
    for (size_t i = 0; i < shapes.size(); i++) glue::SetShape(call, i, shapes[i]);   // Prepare
    kernel::Split(params, ShapeOf(call->input), glue::Input<T>(call), glue::Outputs<T>(call).data());
  });
}

int slicecheck_split_v(slicecheck_call *call, const slicecheck_split_v_params *p) {
  return Run(call, [&](auto element) {
    using T = decltype(element);
    kernel::SplitVParams params;
    params.axis = glue::Indices<Index>(p->axis)[0];
    params.sizes = glue::Indices<Index>(p->size_splits);
    const auto shapes = kernel::SplitVShapes(params, ShapeOf(call->input));         // Prepare
    for (size_t i = 0; i < shapes.size(); i++) glue::SetShape(call, i, shapes[i]);  // Prepare
    kernel::SplitV(params, ShapeOf(call->input), glue::Input<T>(call), glue::Outputs<T>(call).data());
  });
}
