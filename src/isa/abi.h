#pragma once

// The boundary between compiled kernels and the machine: plain data and C calls.

#include "twinpu/isa/instruction.h"
#include "twinpu/isa/kind.h"

namespace twinpu::isa {

// The compiler emits Site, Object and Kernel field by field, so every field has 8 bytes.

// A place in the user's source, and the builtin called there.
struct Site {
  const char* file;
  const char* callee;
  uint64_t line;
  uint64_t column;
  const char* text = nullptr;  // the whole line
};

// A variable that a kernel reaches.
struct Object {
  const char* name;
  const Site* site;
  uint64_t space;
  uint64_t slot;  // in CoreState::objects
  uint64_t bytes;
  uint64_t alignment;
  const void* contents;  // its initial value, if any; in global memory, the variable itself
};

struct Kernel {
  const char* name;
  const char* chip;
  void (*entry)(const void* arguments);
  uint64_t argument_bytes;
  const Object* objects;
  uint64_t object_count;
  uint64_t slot_count;
  uint64_t banks;                                // of the banked memory
  void (*checked_entry)(const void* arguments);  // the same, with the calls of probe.h
  uint64_t probe_count;
  uint64_t traits;  // those of TWINPU_TRAIT, which only its dialect understands
};

struct AddressRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;

  [[nodiscard]] bool holds(const void* address, size_t bytes) const {
    const auto first = reinterpret_cast<uintptr_t>(address);
    return first >= begin && first < end && bytes <= end - first;
  }
};

constexpr int kIdCount = 16;
constexpr int kModeSets = 12;

// What fresh memory holds: NaN in every floating type, and a huge number as a 16- or 32-bit
// integer.
constexpr uint32_t kFreshPattern = 0x7FFF7FFF;

struct Position;
struct Probe;
struct Unfenced;

// Lets a loop repeat a finding without the cost of putting it into words again.
class RecentFindings {
 public:
  [[nodiscard]] bool has(const Site* site, Kind kind, bool only_warns) const {
    bool found = false;
    for (const uintptr_t recent : keys_) found |= recent == key(site, kind, only_warns);
    return found;
  }
  void add(const Site* site, Kind kind, bool only_warns) {
    keys_[added_++ % kCount] = key(site, kind, only_warns);
  }

 private:
  static constexpr unsigned kCount = 8;

  // Addresses have at most 48 bits.
  static uintptr_t key(const Site* site, Kind kind, bool only_warns) {
    return (reinterpret_cast<uintptr_t>(site) << 16) | (static_cast<uintptr_t>(kind) << 8) |
           (only_warns ? 1U : 2U);
  }

  uintptr_t keys_[kCount] = {};
  unsigned added_ = 0;
};

// The part of a core that compiled code reads and writes directly.
struct CoreState {
  const Site* site = nullptr;    // stored before each builtin
  int64_t budget = 0;            // turns of polling loops left before twinpu_yield
  Unfenced* unfenced = nullptr;  // null when checks are off
  void* const* objects = nullptr;
  Probe* probes = nullptr;  // null when checks are off
  const Kernel* kernel = nullptr;
  const Position* position = nullptr;  // of the running thread
  int64_t ids[kIdCount] = {};          // the dialect's built-in variables
  uint64_t draws = 0;                  // of random vectors, so that each gets another seed
  RecentFindings recent;
  uint64_t modes[kModeSets][32] = {};  // the dialect's mode registers, 0 at the start
};

struct Reservation {
  void* address;
  BufferId buffer;
};

// A launch between its <<< >>> and the call of its kernel.
struct PendingLaunch {
  void (*submit)(const PendingLaunch& launch, const Kernel& kernel, const void* arguments);
  Site site;
  PendingLaunch* outer;
};

}  // namespace twinpu::isa

extern "C" {

// For kernels.
__attribute__((const)) twinpu::isa::CoreState* twinpu_core() noexcept;
void twinpu_issue(twinpu::isa::Pipe pipe, twinpu::isa::Opcode opcode, const void* descriptor,
                  twinpu::isa::Order order);
void twinpu_touch(const twinpu::isa::Touch* touch);
// Claims bytes [offset, offset + bytes) of a memory's pool as a buffer.
twinpu::isa::Reservation twinpu_reserve(twinpu::isa::Space space, uint64_t offset, uint64_t bytes,
                                        bool placed_by_user);
// The address that a variable of this cluster's memory has in another cluster of the gang.
twinpu::isa::Reservation twinpu_in_cluster(const void* address, uint32_t cluster);
// The address that this one has in the own memory of another core of the cluster, where `bytes`
// are about to be used. The launch must have Grid::reaches_neighbours.
twinpu::isa::Reservation twinpu_in_core(const void* address, uint64_t bytes, uint32_t core);
// How far an address is from the start of its memory's pool. Variables lie before that.
int64_t twinpu_offset_of(twinpu::isa::Space space, const void* address);
// An address as the card would have it, with the memory's variables packed before its pool.
uint64_t twinpu_place_of(twinpu::isa::Space space, const void* address);
// The reverse, for up to `bytes` that are about to be used.
twinpu::isa::Reservation twinpu_at_place(twinpu::isa::Space space, uint64_t place, uint64_t bytes);
// The room that a memory's variables leave for its pool.
uint64_t twinpu_pool_bytes(twinpu::isa::Space space);
// Space::kRegister for the stack, and kGlobal for what is in no buffer.
twinpu::isa::Space twinpu_space_of(twinpu::isa::CoreState* core, const void* address) noexcept;
void twinpu_yield();
// Whether the caller is in a Task, and so cannot issue.
bool twinpu_in_task() noexcept;
// The host's time since the first call, in cycles of the chip.
int64_t twinpu_clock();
void twinpu_math(twinpu::isa::Function function, float* lanes, size_t count);
int twinpu_printf(const char* format, ...);
// These report "<callee> <message>" at the current site. Text after a newline is the likely fix.
// The first two stop the kernel, as a card would; twinpu_fault's kind is kInvalidArgument.
[[noreturn]] __attribute__((cold, format(printf, 1, 2))) void twinpu_fault(const char* format, ...);
[[noreturn]] __attribute__((cold, format(printf, 2, 3))) void twinpu_stop(twinpu::isa::Kind kind,
                                                                          const char* format, ...);
// The other two let it go on, and do nothing when checks are off.
__attribute__((cold, format(printf, 2, 3))) void twinpu_error(twinpu::isa::Kind kind,
                                                              const char* format, ...);
__attribute__((cold, format(printf, 2, 3))) void twinpu_warn(twinpu::isa::Kind kind,
                                                             const char* format, ...);
[[noreturn]] void twinpu_assert_fail(const char* condition, const char* file, unsigned line,
                                     const char* function);
// Never defined: the compiler reports "<callee> <reason>" if a kernel can reach the call.
void twinpu_reject(const char* reason);

// For host code.
void twinpu_register_file(const char* chip, const char* file, const char* abi_stamp);
void twinpu_begin_launch(twinpu::isa::PendingLaunch* launch);
void twinpu_launch(const twinpu::isa::Kernel* kernel, const void* arguments);
void twinpu_end_launch(twinpu::isa::PendingLaunch* launch);
[[noreturn]] void twinpu_called_from_host(const twinpu::isa::Site* site);
}

namespace twinpu::isa {

#ifdef TWINPU_NO_AUTO_SYNC
constexpr Order kUsualOrder = Order::kManual;
#else
constexpr Order kUsualOrder = Order::kTracked;
#endif

template <class Descriptor>
TWINPU_INLINE void issue(Pipe pipe, const Descriptor& descriptor, Order order = kUsualOrder) {
  twinpu_issue(pipe, kOpcode<Descriptor>, &descriptor, order);
}

// Holds up the scalar unit until `cores` have got here with all their pipes drained.
inline void barrier(Scope scope, uint16_t id, uint32_t cores) {
  issue(Pipe::kScalar, Fence{chip::kAllPipes, chip::kAllPipes});
  issue(Pipe::kScalar, Arrive{scope, id, cores});
  issue(Pipe::kScalar, Await{scope, id});
}

// The Math of inline code: the back end computes it, so both paths give the same bits.
struct MachineMath {
  template <Function kFunction, class V>
  TWINPU_INLINE static V of(V lanes) {
    twinpu_math(kFunction, reinterpret_cast<float*>(&lanes), kLanesOf<V>);
    return lanes;
  }
};

// What <<< >>> becomes: a temporary that lives while the kernel's arguments are worked out.
template <class Configuration>
class LaunchScope : public PendingLaunch {
 public:
  LaunchScope(decltype(submit) submitter, Configuration settings, const char* file, unsigned line)
      : PendingLaunch{submitter, {file, "the launch", line, 0}, nullptr}, configuration(settings) {
    twinpu_begin_launch(this);
  }
  LaunchScope(const LaunchScope&) = delete;
  LaunchScope& operator=(const LaunchScope&) = delete;
  ~LaunchScope() { twinpu_end_launch(this); }

  Configuration configuration;
};

}  // namespace twinpu::isa

// Declare on-chip variables, built-in variables and kernels to the compiler.
#define TWINPU_IN_SPACE(space) \
  __attribute__((annotate("twinpu.space", static_cast<int>(::twinpu::isa::Space::space))))
#define TWINPU_BUILTIN_VARIABLE(type, name, id) \
  extern const type name __attribute__((weak, annotate("twinpu.id", static_cast<int>(id)))) = 0
#define TWINPU_KERNEL __attribute__((annotate("twinpu.kernel")))
// Marks a function. A kernel's traits are the bits of all the functions that it reaches.
#define TWINPU_TRAIT(bits) __attribute__((annotate("twinpu.trait", static_cast<uint64_t>(bits))))
// Marks `void f(const char* form, void* const* operands)` as what inline assembly does if its form
// matches the regular expression. A form has one space, after the mnemonic, and `_` for each
// operand and `#` for each integer. Each of those lies in at least 8 bytes, and an output is
// written there.
#define TWINPU_ASSEMBLY(pattern) __attribute__((used, annotate("twinpu.assembly", pattern)))
// Marks a declaration of something that the vendor has and twinpu lacks.
#define TWINPU_UNSUPPORTED(what) __attribute__((unavailable(what " is not supported by twinpu")))
