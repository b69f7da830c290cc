// What any template kernel needs in order to be called through slicecheck.h. It knows nothing of yours.
#pragma once

#include <complex>
#include <stdexcept>
#include <string>
#include <vector>

#include "slicecheck.h"

namespace glue {

// Throw this for a call that the kernel does not claim. The case is skipped.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NoRoom {};

// An index operand as the integers that the kernel takes. A value that they cannot hold is never cut down.
template <typename Integer> std::vector<Integer> Indices(slicecheck_indices indices) {
  std::vector<Integer> values;
  for (int32_t i = 0; i < indices.count; i++) {
    values.push_back(static_cast<Integer>(slicecheck_index(indices, i)));
    if (values.back() != slicecheck_index(indices, i)) throw Unsupported("an index is too wide for the kernel");
  }
  return values;
}

// States the shape that the kernel computed for an output. Do this before you take the output's buffer.
inline void SetShape(slicecheck_call *call, size_t output, const std::vector<int32_t> &shape) {
  if (!call->set_shape(call, static_cast<int32_t>(output), static_cast<int32_t>(shape.size()), shape.data())) {
    throw NoRoom{};
  }
}

template <typename T> const T *Input(const slicecheck_call *call) { return static_cast<const T *>(call->input.data); }

template <typename T> T *Output(const slicecheck_call *call, int32_t i = 0) {
  return static_cast<T *>(call->outputs[i].data);
}

template <typename T> std::vector<T *> Outputs(const slicecheck_call *call) {
  std::vector<T *> buffers;
  for (int32_t i = 0; i < call->num_outputs; i++) buffers.push_back(Output<T>(call, i));
  return buffers;
}

// Runs `body`, and turns what it throws into a status. Any exception but a `Refusal` is a crash.
template <typename Refusal, typename Body> int Status(slicecheck_call *call, Body body) {
  static std::string message;  // it must outlive the return
  int status = SLICECHECK_REFUSED;
  try {
    body();
    return SLICECHECK_OK;
  } catch (const NoRoom &) {
    message = "there is no room for the shape";
  } catch (const Unsupported &error) {
    message = error.what();
    status = SLICECHECK_UNSUPPORTED;
  } catch (const Refusal &error) {
    message = error.what();
  }
  call->message = message.c_str();
  return status;
}

}  // namespace glue
