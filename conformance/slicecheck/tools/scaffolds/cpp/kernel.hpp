// Stands in for your kernel, and knows nothing of slicecheck. Its interface is at the end: for each operator, a
// function that checks the parameters and computes shapes, and a template that is handed buffers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace kernel {

using Shape = std::vector<int32_t>;
using Indices = std::vector<int64_t>;

struct SliceParams { Indices begin, size; };
struct StridedSliceParams {
  Indices begin, end, strides;
  int32_t begin_mask, end_mask, ellipsis_mask, new_axis_mask, shrink_axis_mask;
  bool offset;
};
struct SplitParams { int64_t axis; int32_t num_splits; };
struct SplitVParams { int64_t axis; Indices sizes; };

namespace detail {

inline void require(bool holds, const char *otherwise) {
  if (!holds) throw std::invalid_argument(otherwise);
}

// The part of the input that one output takes: on each axis, `count` indices, `step` apart, from `start`.
struct Window {
  Indices start, step;
  Shape count, shape;
  explicit Window(const Shape &input) : start(input.size(), 0), step(input.size(), 1), count(input), shape(input) {}
};

template <typename T> void copy(const T *input, const Shape &shape, const Window &w, T *output) {
  Shape at(shape.size(), 0);
  size_t total = 1;
  for (int32_t count : w.count) total *= count;
  for (size_t to = 0; to < total; to++) {
    size_t from = 0;
    for (size_t axis = 0; axis < shape.size(); axis++) {
      from = from * shape[axis] + w.start[axis] + at[axis] * w.step[axis];
    }
    output[to] = input[from];
    for (size_t axis = shape.size(); axis-- > 0 && ++at[axis] == w.count[axis];) at[axis] = 0;
  }
}

inline Window slice(const Shape &shape, const Indices &begin, const Indices &size) {
  require(begin.size() == shape.size() && size.size() == shape.size(), "begin and size need one entry per axis");
  Window w(shape);
  for (size_t axis = 0; axis < shape.size(); axis++) {
    require(begin[axis] >= 0 && begin[axis] <= shape[axis], "begin is outside the axis");
    const int64_t rest = shape[axis] - begin[axis];
    require(size[axis] >= -1 && size[axis] <= rest, "size is negative or reaches past the axis");
    w.start[axis] = begin[axis];
    w.shape[axis] = w.count[axis] = static_cast<int32_t>(size[axis] == -1 ? rest : size[axis]);
  }
  return w;
}

inline Window strided_slice(const Shape &shape, const StridedSliceParams &p) {
  const Indices &begin = p.begin, &end = p.end, &strides = p.strides;
  const auto bit = [](int32_t mask, size_t i) { return (static_cast<uint32_t>(mask) >> i & 1) != 0; };
  const uint32_t ellipses = static_cast<uint32_t>(p.ellipsis_mask);
  const size_t entries = begin.size();
  require(end.size() == entries && strides.size() == entries && entries < 32, "unequal or too many entries");
  require((ellipses & (ellipses - 1)) == 0, "there is more than one ellipsis");
  size_t taken = 0, axis = 0;
  for (size_t i = 0; i < entries; i++) taken += !bit(p.ellipsis_mask, i) && !bit(p.new_axis_mask, i);
  require(taken <= shape.size(), "there are more entries than axes");

  Window w(shape);
  w.shape.clear();
  for (size_t i = 0; i < entries; i++) {
    if (bit(p.ellipsis_mask, i)) {
      for (size_t n = taken; n < shape.size(); n++) w.shape.push_back(shape[axis++]);
      continue;
    }
    if (bit(p.new_axis_mask, i)) {
      w.shape.push_back(1);
      continue;
    }
    const int64_t length = shape[axis], step = std::clamp<int64_t>(strides[i], -INT32_MAX, INT32_MAX);
    const auto wrap = [length](int64_t index) { return index < 0 ? index + length : index; };
    require(step != 0, "a stride is 0");
    if (bit(p.shrink_axis_mask, i)) {
      w.start[axis] = wrap(begin[i]);
      require(step > 0 && w.start[axis] >= 0 && w.start[axis] < length, "illegal index or stride on a shrunk axis");
      w.count[axis++] = 1;
      continue;
    }
    const int64_t base = p.offset ? begin[i] : 0;  // the sum below must not overflow
    const int64_t stop = base + (base > 0 ? std::min(end[i], INT64_MAX - base) : std::max(end[i], INT64_MIN - base));
    const int64_t low = step > 0 ? 0 : -1, high = length + low, sign = step > 0 ? 1 : -1;
    const int64_t from = bit(p.begin_mask, i) ? (step > 0 ? low : high) : std::clamp(wrap(begin[i]), low, high);
    const int64_t to = bit(p.end_mask, i) ? (step > 0 ? high : low) : std::clamp(wrap(stop), low, high);
    w.start[axis] = from;
    w.step[axis] = step;
    w.count[axis] = static_cast<int32_t>((to - from) * sign > 0 ? (to - from - sign) / step + 1 : 0);
    w.shape.push_back(w.count[axis++]);
  }
  while (axis < shape.size()) w.shape.push_back(shape[axis++]);
  return w;
}

inline size_t wrap_axis(const Shape &shape, int64_t axis) {
  const int64_t rank = static_cast<int64_t>(shape.size());
  require(axis >= -rank && axis < rank, "the axis is out of range");
  return static_cast<size_t>(axis < 0 ? axis + rank : axis);
}

inline std::vector<Window> split_v(const Shape &shape, int64_t signed_axis, const Indices &sizes) {
  const size_t axis = wrap_axis(shape, signed_axis);
  const auto inferred = std::count(sizes.begin(), sizes.end(), -1);
  int64_t rest = shape[axis], start = 0;
  for (int64_t size : sizes) {
    require(size >= -1 && size <= rest, "a size is negative, or the sizes reach past the axis");
    rest -= std::max<int64_t>(size, 0);
  }
  require(!sizes.empty() && (inferred == 1 || (inferred == 0 && rest == 0)), "the sizes must add up to the axis");
  std::vector<Window> windows(sizes.size(), Window(shape));
  for (size_t i = 0; i < sizes.size(); i++) {
    windows[i].start[axis] = start;
    start += windows[i].shape[axis] = windows[i].count[axis] = static_cast<int32_t>(sizes[i] == -1 ? rest : sizes[i]);
  }
  return windows;
}

inline std::vector<Window> split(const Shape &shape, int64_t axis, int32_t num_splits) {
  const int32_t length = shape[wrap_axis(shape, axis)];
  require(num_splits > 0 && length % num_splits == 0, "num_splits must be positive and divide the axis");
  return split_v(shape, axis, Indices(num_splits, length / num_splits));
}

inline std::vector<Shape> shapes(const std::vector<Window> &windows) {
  std::vector<Shape> all;
  for (const Window &w : windows) all.push_back(w.shape);
  return all;
}

template <typename T> void copy(const T *input, const Shape &shape, const std::vector<Window> &all, T *const *outputs) {
  for (size_t i = 0; i < all.size(); i++) copy(input, shape, all[i], outputs[i]);
}

}  // namespace detail

// These throw std::invalid_argument on illegal parameters.
inline Shape SliceShape(const SliceParams &p, const Shape &input) { return detail::slice(input, p.begin, p.size).shape; }
inline Shape StridedSliceShape(const StridedSliceParams &p, const Shape &input) {
  return detail::strided_slice(input, p).shape;
}
inline std::vector<Shape> SplitShapes(const SplitParams &p, const Shape &input) {
  return detail::shapes(detail::split(input, p.axis, p.num_splits));
}
inline std::vector<Shape> SplitVShapes(const SplitVParams &p, const Shape &input) {
  return detail::shapes(detail::split_v(input, p.axis, p.sizes));
}

template <typename T>
void Slice(const SliceParams &p, const Shape &input_shape, const T *input, const Shape & /*output_shape*/, T *output) {
  detail::copy(input, input_shape, detail::slice(input_shape, p.begin, p.size), output);
}

template <typename T>
void StridedSlice(const StridedSliceParams &p, const Shape &input_shape, const T *input, const Shape & /*output_shape*/,
                  T *output) {
  detail::copy(input, input_shape, detail::strided_slice(input_shape, p), output);
}

template <typename T> void Split(const SplitParams &p, const Shape &input_shape, const T *input, T *const *outputs) {
  detail::copy(input, input_shape, detail::split(input_shape, p.axis, p.num_splits), outputs);
}

template <typename T> void SplitV(const SplitVParams &p, const Shape &input_shape, const T *input, T *const *outputs) {
  detail::copy(input, input_shape, detail::split_v(input_shape, p.axis, p.sizes), outputs);
}

}  // namespace kernel
