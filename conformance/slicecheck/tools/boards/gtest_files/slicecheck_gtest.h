// What the tests in slicecheck_test.cc are written with. C++14.
#ifndef SLICECHECK_GTEST_H
#define SLICECHECK_GTEST_H

#include <gtest/gtest.h>

#include <initializer_list>
#include <vector>

#include "slicecheck.h"

namespace slicecheck {

using Bytes = std::vector<unsigned char>;
using Shape = std::vector<int32_t>;
using Lengths = std::initializer_list<int32_t>;
using Indices = std::initializer_list<int64_t>;

struct Tensor {
  Shape shape;
  Bytes data;
};

using Outputs = std::vector<Tensor>;
using Shapes = std::vector<Shape>;  // of the outputs that the kernel is handed

// Values in row-major order. Those that have no exact literal are given as bits, and int4 as packed bytes.
template <typename T, size_t N> Tensor Of(Lengths shape, const T (&values)[N]) {
  const auto *bytes = reinterpret_cast<const unsigned char *>(values);
  return {shape, Bytes(bytes, bytes + sizeof values)};
}

inline Tensor Empty(Lengths shape) { return {shape, {}}; }

struct Call {
  enum Op { kSlice, kStridedSlice, kSplit, kSplitV } op;
  std::vector<std::vector<int64_t>> operands;
  Tensor input = {};
  int32_t dtype = 0, bits = 0, index_dtype = SLICECHECK_INT32, zero_point = 0, runtime_indices = 0;
  float scale = 0;
  int32_t begin_mask = 0, end_mask = 0, ellipsis_mask = 0, new_axis_mask = 0, shrink_axis_mask = 0, offset = 0;
  int32_t num_splits = 0;

  void On(int32_t type, int32_t element_bits, const Tensor &x) {
    dtype = type;
    bits = element_bits;
    input = x;
  }
};

inline Call Slice(Indices begin, Indices size) { return {Call::kSlice, {begin, size}}; }
inline Call StridedSlice(Indices begin, Indices end, Indices strides) {
  return {Call::kStridedSlice, {begin, end, strides}};
}
inline Call Split(Indices axis) { return {Call::kSplit, {axis}}; }
inline Call SplitV(Indices size_splits, Indices axis) { return {Call::kSplitV, {size_splits, axis}}; }

extern const bool kHasProfile;  // then a skip fails, unless SLICECHECK_ALLOW_SKIPS is defined

// Every call has guard bytes around its buffers and poison in its outputs, and must leave its inputs as they were.
// One that gives outputs is made twice, with other patterns, and with only the alignment that the kernel asks for.
void ExpectOutputs(const Call &call, const Outputs &expected);

// The decoy has other run-time indices at the same addresses. It exposes a kernel that reads them only once.
void ExpectOutputsAfter(const Call &decoy, const Shapes &shapes, const Call &call, const Outputs &expected);

// The refusal counts only if the kernel gets `control`, a legal call like this one, right before and after it.
void ExpectRefusal(const Call &call, const Shapes &shapes, const Call &control, const Outputs &expected);

// TensorFlow's rules and its interpreter differ on this call.
void ExpectRefusalOrOneOf(const Call &call, const Shapes &shapes, const std::vector<Outputs> &allowed);

}  // namespace slicecheck

#endif
