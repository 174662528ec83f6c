#pragma once

#include <atomic>
#include <string>

#include "twinpu/check/span.h"
#include "twinpu/isa/abi.h"
#include "twinpu/machine/mapping.h"

namespace twinpu::check {

// Where unset data was first read, and from what. These are never freed.
struct Origin {
  const isa::Site* site;
  std::string text;
};

// Which bytes of a memory are unset: never written, or computed from such. A page that is all alike
// has only a state, so a tile costs a few bytes. Threads may work on different bytes at once.
class Shadow {
 public:
  Shadow() = default;
  // One that several threads may use.
  explicit Shadow(Range memory) : is_shared_(true) { reset(memory); }

  // Notes how much of its start is set, which later questions then need not look at.
  void survey(Range memory);
  // Makes all of it unwritten.
  void reset(Range memory);

  [[nodiscard]] TWINPU_INLINE bool is_set(Range range) const {
    return is_plainly_set(range) || find(range, false) == range.end;
  }
  [[nodiscard]] bool is_set(const Span& span) const;
  // It ends early where the origin changes.
  [[nodiscard]] Range first_unset(Range range) const;
  // Null for unwritten bytes. A page has only one.
  [[nodiscard]] const Origin* origin_at(std::uintptr_t address) const;
  // The set bytes on both sides of the address, or most of them.
  [[nodiscard]] Range set_around(std::uintptr_t address, Range limits) const;

  TWINPU_INLINE void set(const Span& span) {
    if (span.count > 1 || !is_plainly_set(span.extent())) set_runs(span);
  }
  void unset(Range range, const Origin* origin);

 private:
  enum State : std::uint8_t { kUnwritten, kSet, kMixed, kTainted };
  static constexpr std::uint64_t kPage = 512;
  static constexpr std::uint64_t kWords = kPage / 64;

  struct Details {
    std::uint64_t set[kWords];  // a bit for each byte of a mixed page

    void add(Range range);
  };

  [[nodiscard]] std::uint64_t page_of(std::uintptr_t address) const {
    return (address - base_) / kPage;
  }
  [[nodiscard]] std::uintptr_t start_of(std::uint64_t page) const { return base_ + (page * kPage); }
  [[nodiscard]] State state(std::uint64_t page) const {
    return static_cast<State>(std::atomic_ref(states_[page]).load(std::memory_order_acquire));
  }
  [[nodiscard]] std::uint64_t word_at(std::uintptr_t address) const {
    return std::atomic_ref(details_[page_of(address)].set[address / 64 % kWords])
        .load(std::memory_order_relaxed);
  }
  // Settles short ranges. False means that it takes a closer look.
  [[nodiscard]] TWINPU_INLINE bool is_plainly_set(Range range) const {
    if (range.end <= set_until_.load(std::memory_order_relaxed)) return true;
    if (range.bytes() > kPage) return false;
    const State first = state(page_of(range.begin));
    const State last = state(page_of(range.end - 1));
    if (first == kSet && last == kSet) return true;
    if (first != kMixed || last != kMixed) return false;
    std::uint64_t unset = 0;
    std::uint64_t wanted = ~std::uint64_t{0} << (range.begin % 64);
    std::uintptr_t start = range.begin / 64 * 64;
    for (; start + 64 < range.end; start += 64, wanted = ~std::uint64_t{0})
      unset |= ~word_at(start) & wanted;
    return (unset | ((~word_at(start) & wanted) << (-range.end % 64))) == 0;
  }

  // The first address in the range whose byte is set, or is not; or the range's end.
  [[nodiscard]] std::uintptr_t find(Range range, bool set) const;
  void set_runs(const Span& span);
  void mark(Range range, bool set, const Origin* origin);
  void mark_part(Range range, bool set, const Origin* origin);
  void mark_bits(std::uint64_t page, const Details& bits, bool set, const Origin* origin);

  bool is_shared_ = false;
  std::uintptr_t base_ = 0;
  std::atomic<std::uintptr_t> set_until_ = 0;
  machine::Mapping mapping_;
  std::uint8_t* states_ = nullptr;
  Details* details_ = nullptr;
  const Origin** origins_ = nullptr;
};

}  // namespace twinpu::check
