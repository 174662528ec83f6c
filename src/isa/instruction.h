#pragma once

// The instruction set: plain descriptors that name no vendor. footprint.h says which bytes each
// one touches and how much work it is.

#include "twinpu/isa/element.h"
#include "twinpu/isa/operand.h"

namespace twinpu::isa {

// Both sides have the same run length and the same number of runs. A run may overlap its source.
struct Copy {
  Region to;
  Region from;
};

struct Range {
  float least = 0;
  float most = 0;

  [[nodiscard]] bool is_set() const { return least < most; }
};

struct Map {
  OpId op{};
  Type type{};
  bool finite = false;  // the chip saturates where IEEE 754 gives infinity or NaN
  Shape shape;
  Operand to;
  Operand from[3];
  bool undefined = false;  // the chip leaves arbitrary bytes there, so they count as unset
  Range range;             // of from[0], where an approximate function holds its accuracy
};

// to = round(from * 2^exponent)
struct Convert {
  Type to_type{};
  Type from_type{};
  Rounding rounding{};
  bool finite = false;
  int32_t exponent = 0;
  Shape shape;
  Operand to;
  Operand from;
  bool nan_saturates = false;  // to an integer, by its sign; otherwise NaN gives 0
};

enum class Fold : uint8_t {
  kSum,           // in float, rounded once
  kMean,          // likewise
  kPairwiseSum,   // neighbours, level by level, each sum rounded to the type
  kMax,           // NaN wins
  kMin,           //
  kMaxOfNumbers,  // NaN loses
  kMinOfNumbers,  //
  kMaxOrFirst,    // NaN loses unless it comes first
  kMinOrFirst,    //
};

// Folds each row to one value. If `index_bytes` is set, the place of the first extreme follows it.
struct Reduce {
  Fold fold{};
  Type type{};
  uint8_t index_bytes = 0;
  uint32_t chain = 0;  // a pairwise sum adds up groups of this many elements one after another
  uint64_t count = 0;
  uint64_t rows = 1;
  Operand to;  // rows are inner_stride apart
  Operand from;
  bool finite = false;
};

// A window sliding over an image in height, width, channel order. Partial windows are dropped.
struct Window {
  uint32_t channels = 1;
  uint32_t height = 1;
  uint32_t width = 1;
  uint32_t rows = 1;
  uint32_t columns = 1;
  uint32_t row_step = 1;
  uint32_t column_step = 1;

  [[nodiscard]] uint64_t out_height() const { return ((height - rows) / row_step) + 1; }
  [[nodiscard]] uint64_t out_width() const { return ((width - columns) / column_step) + 1; }
  [[nodiscard]] uint64_t positions() const { return out_height() * out_width(); }
};

struct Pool {
  Fold fold{};
  Type type{};
  Window window;
  Pointer to;
  Pointer from;
  bool finite = false;
};

struct Transpose {
  uint32_t element_bytes = 0;
  uint32_t height = 0;
  uint32_t width = 0;
  Pointer to;
  Pointer from;
};

// Weights in a banked memory. Output channels are dealt out in rounds of kRound: within a round
// each bank takes kRound / banks neighbouring channels, and a bank keeps its channels in order.
struct Filter {
  static constexpr uint32_t kRound = 64;

  Pointer start;
  Type type{};
  uint32_t outputs = 0;
  uint32_t banks = 1;
  uint64_t bank_stride = 0;
  uint64_t tap_bytes = 0;  // from one window position to the next, padding included
};

// to = (image x filter) * 2^exponent + addend. A matrix product has a 1 x 1 window.
struct Convolve {
  Type to_type{};
  Type from_type{};
  int32_t exponent = 0;
  Window window;
  Pointer to;
  Pointer from;
  Filter filter;
  Operand addend;  // of to_type, inner_stride apart per output position; optional
  bool finite = false;
};

// old = target; target = op(target, operand); with no other atomic in between.
struct Atomic {
  OpId op{};
  Type type{};
  uint64_t count = 0;
  Pointer target;
  Pointer old;  // optional
  Operand operand;
};

// Inline code that runs in its turn on a pipe.
struct Task {
  void (*run)(const void* arguments) = nullptr;
  const void* arguments = nullptr;
  uint32_t argument_bytes = 0;
};

// Announces an access that inline code is about to make.
struct Touch {
  Region region;
  bool writes = false;
};

// Counting flags between the pipes of one core. A wait holds up its pipe until the flag is raised.
constexpr uint32_t kFlagCount = 640;
struct Signal {
  uint32_t flag = 0;
  uint32_t most = 0;  // if set, it counts no higher, and must be back at 0 when the kernel ends
};
struct Wait {
  uint32_t flag = 0;
};

// Later work on the `held` pipes starts after earlier work on the `awaited` pipes has ended.
struct Fence {
  PipeSet awaited = 0;
  PipeSet held = 0;
};

enum class Scope : uint8_t { kCluster, kGang, kLaunch };

// The two halves of a barrier, which opens when `cores` have arrived.
constexpr uint32_t kBarrierCount = 16;
struct Arrive {
  Scope scope{};
  uint8_t barrier = 0;
  uint32_t cores = 0;
};
struct Await {
  Scope scope{};
  uint8_t barrier = 0;
};

// Messages between the cores of a cluster arrive in order on each channel.
struct Message {
  uint64_t words[8] = {};
};
struct Send {
  uint32_t core = 0;
  uint32_t channel = 0;
  Message message;
};
struct Receive {
  uint32_t channel = 0;
  Message* into = nullptr;  // optional
};

using Instructions = List<Copy, Map, Convert, Reduce, Pool, Transpose, Convolve, Atomic, Task,
                          Touch, Signal, Wait, Fence, Arrive, Await, Send, Receive>;

enum class Opcode : uint8_t {};

// What the vendor's compiler does to order an access, beyond the program's own syncs.
enum class Order : uint8_t {
  kManual,    // nothing
  kTracked,   // it follows earlier tracked accesses of the same bytes, where chip::Ordering says so
  kBlocking,  // it starts after all earlier work of the core, and ends before any later
};

template <class Descriptor>
constexpr Opcode kOpcode = static_cast<Opcode>(Instructions::index_of<Descriptor>());

}  // namespace twinpu::isa
