// Calls the kernel for the tests in slicecheck_test.cc, and judges its answers.
#include "slicecheck_gtest.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <string>

// Where weak symbols are sure to work, an operator may be left undefined.
#if defined(__GNUC__) && defined(__ELF__)
#pragma weak slicecheck_slice
#pragma weak slicecheck_strided_slice
#pragma weak slicecheck_split
#pragma weak slicecheck_split_v
#endif

namespace slicecheck {
namespace {

constexpr size_t kGuard = 256;

// What a call came to. `fault` is what the kernel did that no call allows.
struct Answer {
  int status = SLICECHECK_UNSUPPORTED;
  std::string message, fault;
  Outputs outputs;
  bool shapes_known = false;
};

size_t Elements(const Shape &shape) {
  double count = 1;  // a kernel may state any shape
  for (int32_t length : shape) count *= length < 0 ? 1e18 : length;
  return static_cast<size_t>(std::min(count, 1e12));
}

// Bytes between guards. The second run of a call has other patterns, and only the alignment that was asked for.
class Buffer {
 public:
  Buffer(const Bytes &content, size_t element, bool is_input, int run) : size_(content.size()), is_input_(is_input) {
    const size_t alignment = std::max<size_t>(element, slicecheck_kernel.alignment);
    const size_t round = std::max<size_t>(alignment, 64);
    memory_.assign(size_ + 2 * (kGuard + round) + slicecheck_kernel.padding, (is_input ? 0xC3 : 0xE7) ^ (run * 0xFF));
    at_ = kGuard + (0 - reinterpret_cast<uintptr_t>(&memory_[kGuard])) % round + run * (alignment % round);
    Fill(content);
  }

  void Fill(const Bytes &content) {
    std::copy(content.begin(), content.end(), data());
    original_ = memory_;
  }

  unsigned char *data() { return &memory_[at_]; }
  Bytes content() { return Bytes(data(), data() + size_); }

  const char *Fault() {
    if (!is_input_) std::copy_n(data(), size_, &original_[at_]);
    if (memory_ == original_) return nullptr;
    return is_input_ ? "the kernel changed an input, or wrote next to one" : "the kernel wrote outside an output";
  }

 private:
  Bytes memory_, original_;
  size_t at_, size_;
  bool is_input_;
};

template <typename Integer, typename Values> Bytes BytesOf(const Values &values) {
  const std::vector<Integer> narrow(values.begin(), values.end());
  const auto *bytes = reinterpret_cast<const unsigned char *>(narrow.data());
  return Bytes(bytes, bytes + narrow.size() * sizeof(Integer));
}

// The buffers of one run. Its decoy, if it has one, uses the same addresses.
class Run {
 public:
  Run(const Call &call, int run) : call_(call), run_(run) {
    input_ = Add(call.input.data, Element(), true);
    shape_ = Add(BytesOf<int32_t>(call.input.shape), 4, true);
    for (size_t i = 0; i < call.operands.size(); i++) operands_.push_back(Add(Operand(call, i), Wide(i) ? 8 : 4, true));
  }

  Answer Make(const Call &call, const Shapes &shapes) {
    answer_ = {};
    answer_.outputs.resize(shapes.size());
    outputs_.assign(shapes.size(), nullptr);
    tensors_.resize(shapes.size());
    stated_.assign(shapes.size(), false);
    for (size_t i = 0; i < shapes.size(); i++) Provide(i, shapes[i]);
    std::vector<slicecheck_indices> indices;
    for (size_t i = 0; i < operands_.size(); i++) {
      operands_[i]->Fill(Operand(call, i));
      const int32_t dtype = Wide(i) ? SLICECHECK_INT64 : SLICECHECK_INT32;
      indices.push_back({operands_[i]->data(), dtype, static_cast<int32_t>(call.operands[i].size())});
    }
    const slicecheck_tensor input = {input_->data(), reinterpret_cast<const int32_t *>(shape_->data()),
                                     static_cast<int32_t>(call.input.shape.size())};
    slicecheck_call c = {input,      tensors_.data(), static_cast<int32_t>(shapes.size()), call.dtype, call.bits,
                         call.scale, call.zero_point, call.runtime_indices,                nullptr,    SetShape};
    Active() = this;
    answer_.status = Dispatch(call, indices, &c);
    Active() = nullptr;
    if (answer_.status != SLICECHECK_OK && c.message) answer_.message = c.message;
    if (answer_.status < 0 || answer_.status > SLICECHECK_UNSUPPORTED) answer_.fault = "the status is unknown";
    for (Buffer &buffer : buffers_) {
      if (const char *fault = buffer.Fault()) answer_.fault = fault;
    }
    for (size_t i = 0; i < shapes.size(); i++) {
      Tensor &y = answer_.outputs[i];
      y.data = outputs_[i]->content();
      if (call.bits == 4 && Elements(y.shape) % 2) y.data.back() &= 15;  // the spare nibble is no element
    }
    answer_.shapes_known |= std::count(stated_.begin(), stated_.end(), false) == 0;
    return answer_;
  }

  static Run *&Active() {
    static Run *run;
    return run;
  }

 private:
  template <typename Params>
  static int Invoke(int (*kernel)(slicecheck_call *, const Params *), slicecheck_call *c, const Params &params) {
    if (kernel) return kernel(c, &params);
    c->message = "the kernel does not define this operator";
    return SLICECHECK_UNSUPPORTED;
  }

  static int Dispatch(const Call &call, const std::vector<slicecheck_indices> &indices, slicecheck_call *c) {
    if (call.op == Call::kSlice) return Invoke(slicecheck_slice, c, {indices[0], indices[1]});
    if (call.op == Call::kSplit) return Invoke(slicecheck_split, c, {indices[0], call.num_splits});
    if (call.op == Call::kSplitV) return Invoke(slicecheck_split_v, c, {indices[1], indices[0]});
    return Invoke(slicecheck_strided_slice, c,
                  {indices[0], indices[1], indices[2], call.begin_mask, call.end_mask, call.ellipsis_mask,
                   call.new_axis_mask, call.shrink_axis_mask, call.offset});
  }

  static int SetShape(slicecheck_call *, int32_t i, int32_t rank, const int32_t *lengths) {
    Run &run = *Active();
    if (i < 0 || static_cast<size_t>(i) >= run.tensors_.size() || rank < 0 || rank > 64) {
      run.answer_.fault = "set_shape got an output or a rank that cannot be";
      return 0;
    }
    const Shape shape(lengths, lengths + rank);
    run.stated_[i] = true;
    if (shape == run.answer_.outputs[i].shape) return 1;
    if (std::any_of(shape.begin(), shape.end(), [](int32_t length) { return length < 0; }) ||
        Elements(shape) > 4 * Elements(run.call_.input.shape) + 4096) {
      run.answer_.fault = "the kernel stated the shape " + testing::PrintToString(shape);
      return 0;
    }
    run.answer_.shapes_known = true;
    run.Provide(i, shape);
    return 1;
  }

  void Provide(size_t i, const Shape &shape) {
    Shape &own = answer_.outputs[i].shape;
    if (!outputs_[i] || Elements(own) != Elements(shape)) {
      outputs_[i] = Add(Bytes((Elements(shape) * call_.bits + 7) / 8, run_ ? 0x5A : 0xA5), Element(), false);
    }
    own = shape;
    tensors_[i] = {outputs_[i]->data(), own.data(), static_cast<int32_t>(own.size())};
  }

  Buffer *Add(const Bytes &content, size_t element, bool is_input) {
    buffers_.emplace_back(content, element, is_input, run_);
    return &buffers_.back();
  }

  size_t Element() const { return (call_.bits + 7) / 8; }
  // The axis of SPLIT_V is always int32.
  bool Wide(size_t i) const { return call_.index_dtype == SLICECHECK_INT64 && !(call_.op == Call::kSplitV && i == 1); }
  Bytes Operand(const Call &call, size_t i) const {
    return Wide(i) ? BytesOf<int64_t>(call.operands[i]) : BytesOf<int32_t>(call.operands[i]);
  }

  const Call &call_;
  int run_;
  std::list<Buffer> buffers_;
  Buffer *input_, *shape_;
  std::vector<Buffer *> operands_, outputs_;
  std::vector<slicecheck_tensor> tensors_;
  std::vector<bool> stated_;
  Answer answer_;
};

std::string Hex(const unsigned char *element, size_t size) {
  std::string text = "0x";
  while (size--) text += {"0123456789abcdef"[element[size] >> 4], "0123456789abcdef"[element[size] & 15]};
  return text;
}

// What keeps an answer from being these outputs, or nothing.
std::string Difference(const Call &call, const Answer &answer, const Outputs &expected) {
  if (!answer.fault.empty()) return answer.fault;
  if (answer.status != SLICECHECK_OK) return "the kernel declined: " + answer.message;
  if (answer.outputs.size() != expected.size()) return "there is another number of outputs";
  for (size_t i = 0; i < expected.size(); i++) {
    const Tensor &got = answer.outputs[i], &want = expected[i];
    const std::string output = "output " + std::to_string(i);
    if (answer.shapes_known ? got.shape != want.shape : got.data.size() != want.data.size()) {
      return output + " has shape " + testing::PrintToString(got.shape) + ", not " + testing::PrintToString(want.shape);
    }
    if (got.data == want.data) continue;
    const size_t size = (call.bits + 7) / 8;
    const auto first = std::mismatch(got.data.begin(), got.data.end(), want.data.begin()).first;
    const size_t n = (first - got.data.begin()) / size;
    return output + (call.bits == 4 ? " at byte " : " at flat index ") + std::to_string(n) + " is " +
           Hex(&got.data[n * size], size) + ", not " + Hex(&want.data[n * size], size) +
           " (outputs start as bytes of 0xa5, then of 0x5a)";
  }
  return "";
}

Shapes ShapesOf(const Outputs &tensors) {
  Shapes shapes;
  for (const Tensor &tensor : tensors) shapes.push_back(tensor.shape);
  return shapes;
}

void Skip(const std::string &why) {
#ifndef SLICECHECK_ALLOW_SKIPS
  if (kHasProfile) FAIL() << "skipped, although the profile claims it: " << why;
#endif
  GTEST_SKIP() << why;
}

std::string Wrongness(const Call &legal, const Outputs &expected) {
  return Difference(legal, Run(legal, 0).Make(legal, ShapesOf(expected)), expected);
}

// Keeps two kernels from passing: one that calls exit(0), and one that skips every valid case.
struct Watch : testing::Environment {
  static int valid, passed;
  void SetUp() override {
    std::atexit([] {
      if (!Run::Active()) return;
      std::fputs("the kernel called exit\n", stderr);
      std::_Exit(1);
    });
  }
  void TearDown() override {
    if (!std::getenv("SLICECHECK_NEED_PASS")) return;
    EXPECT_GT(valid ? passed : testing::UnitTest::GetInstance()->successful_test_count(), 0) << "no valid case passed";
  }
};
int Watch::valid, Watch::passed;
const testing::Environment *const watch = testing::AddGlobalTestEnvironment(new Watch);

void Expect(const Call &call, const Outputs &expected, const Call *decoy, const Shapes &shapes) {
  Watch::valid++;
  for (int run = 0; run < 2; run++) {
    Run buffers(call, run);
    if (decoy) buffers.Make(*decoy, shapes);
    const Answer answer = buffers.Make(call, ShapesOf(expected));
    if (!run && answer.status == SLICECHECK_UNSUPPORTED && answer.fault.empty()) return Skip(answer.message);
    const std::string difference = Difference(call, answer, expected);
    if (!difference.empty()) FAIL() << difference;
  }
  Watch::passed++;
}

}  // namespace

void ExpectOutputs(const Call &call, const Outputs &expected) { Expect(call, expected, nullptr, {}); }

void ExpectOutputsAfter(const Call &decoy, const Shapes &shapes, const Call &call, const Outputs &expected) {
  Expect(call, expected, &decoy, shapes);
}

void ExpectRefusal(const Call &call, const Shapes &shapes, const Call &control, const Outputs &expected) {
  const std::string before = Wrongness(control, expected);
  const Answer answer = Run(call, 0).Make(call, shapes);
  if (!answer.fault.empty()) FAIL() << answer.fault;
  if (answer.status == SLICECHECK_OK) FAIL() << "the kernel accepted an illegal call";
  const std::string after = Wrongness(control, expected);
  if (before.empty() != after.empty()) FAIL() << "the control passed only before or after: " << before << after;
  if (answer.status == SLICECHECK_UNSUPPORTED) return Skip(answer.message);
  if (!before.empty()) GTEST_SKIP() << "inconclusive, since the control did not pass: " << before;
}

void ExpectRefusalOrOneOf(const Call &call, const Shapes &shapes, const std::vector<Outputs> &allowed) {
  for (int run = 0; run < 2; run++) {
    const Answer answer = Run(call, run).Make(call, shapes);
    if (!answer.fault.empty()) FAIL() << answer.fault;
    if (answer.status == SLICECHECK_UNSUPPORTED) return Skip(answer.message);
    const auto matches = [&](const Outputs &one) { return Difference(call, answer, one).empty(); };
    if (answer.status == SLICECHECK_OK && std::none_of(allowed.begin(), allowed.end(), matches)) {
      FAIL() << (allowed.empty() ? "the kernel accepted the call" : Difference(call, answer, allowed[0]));
    }
  }
}

}  // namespace slicecheck
