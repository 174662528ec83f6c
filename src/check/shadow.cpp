#include "twinpu/check/shadow.h"

#include <array>
#include <bit>
#include <cstring>
#include <mutex>

#include "twinpu/base/arithmetic.h"

namespace twinpu::check {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// Guards the changes of a page that is not all alike.
std::mutex& lock_for(const void* state) {
  struct alignas(64) Padded {
    std::mutex mutex;
  };
  static std::array<Padded, 64> locks;
  return locks[address_of(state) / 64 % locks.size()].mutex;
}

// The bits of the word at `word_start` that the range has.
std::uint64_t bits_in(Range range, std::uintptr_t word_start) {
  const Range part = range.within({word_start, word_start + 64});
  return (~std::uint64_t{0} >> (64 - part.bytes())) << (part.begin - word_start);
}

}  // namespace

void Shadow::reset(Range memory) {
  base_ = memory.begin / kPage * kPage;
  set_until_.store(0, kRelaxed);
  const std::uint64_t pages = round_up(page_of(memory.end) + 1, 64);
  const std::uint64_t bytes = pages * (1 + sizeof(Details) + sizeof(void*));
  if (bytes > mapping_.size()) {
    mapping_ = machine::Mapping(bytes);
  } else {
    std::memset(mapping_.data(), kUnwritten, pages);
  }
  states_ = reinterpret_cast<std::uint8_t*>(mapping_.data());
  details_ = reinterpret_cast<Details*>(states_ + pages);
  origins_ = reinterpret_cast<const Origin**>(details_ + pages);
}

std::uintptr_t Shadow::find(Range range, bool set) const {
  const std::uint64_t last = page_of(range.end - 1);
  for (std::uint64_t page = page_of(range.begin); page <= last; ++page) {
    // Eight set pages at a time.
    while (!set && page % 8 == 0 && page + 8 <= last &&
           std::atomic_ref(*reinterpret_cast<std::uint64_t*>(states_ + page)).load(kRelaxed) ==
               kSet * 0x0101010101010101U)
      page += 8;
    const State whole = state(page);
    const Range part = range.within({start_of(page), start_of(page + 1)});
    if (whole != kMixed) {
      if ((whole == kSet) == set) return part.begin;
      continue;
    }
    for (std::uintptr_t start = part.begin / 64 * 64; start < part.end; start += 64) {
      const std::uint64_t word = word_at(start);
      if (const std::uint64_t found = (set ? word : ~word) & bits_in(part, start); found != 0)
        return start + std::countr_zero(found);
    }
  }
  return range.end;
}

bool Shadow::is_set(const Span& span) const {
  // The gaps are mostly set too, and looking at them is quicker unless they are very wide.
  if (span.stride <= 64 * kPage && is_set(span.extent())) return true;
  for (std::uint64_t i = 0; i < span.count; ++i) {
    if (!is_set(span.run(i))) return false;
  }
  return true;
}

Range Shadow::first_unset(Range range) const {
  const std::uintptr_t begin = find(range, false);
  if (begin == range.end) return {};
  const Origin* const origin = origin_at(begin);
  std::uintptr_t end = begin;
  do {
    const std::uintptr_t limit = std::min(range.end, start_of(page_of(end) + 1));
    if (end = find({end, limit}, true); end < limit) break;
  } while (end < range.end && origin_at(end) == origin);
  return {begin, end};
}

const Origin* Shadow::origin_at(std::uintptr_t address) const {
  const std::uint64_t page = page_of(address);
  return state(page) >= kMixed ? std::atomic_ref(origins_[page]).load(std::memory_order_acquire)
                               : nullptr;
}

Range Shadow::set_around(std::uintptr_t address, Range limits) const {
  std::uintptr_t begin = limits.begin;
  // Each try halves the distance, which avoids a second search that runs backwards.
  for (int tries = 0; begin < address && find({begin, address}, false) != address; ++tries)
    begin = tries < 3 ? address - ((address - begin) / 2) : address;
  return {begin, find({address, limits.end}, false)};
}

void Shadow::set_runs(const Span& span) {
  if (span.count > 1 && span.stride <= 64 * kPage && is_set(span.extent())) return;
  if (span.bytes >= 64 || span.stride >= kPage) {
    for (std::uint64_t i = 0; i < span.count; ++i) mark(span.run(i), true, nullptr);
    return;
  }
  for (std::uint64_t page = page_of(span.begin); start_of(page) < span.end(); ++page) {
    if (state(page) == kSet) continue;
    Details bits{};
    span.for_each_run({start_of(page), start_of(page + 1)}, [&](Range run) { bits.add(run); });
    mark_bits(page, bits, true, nullptr);
  }
}

void Shadow::survey(Range memory) {
  const std::uintptr_t known = std::max(set_until_.load(), memory.begin);
  if (known < memory.end) set_until_ = find({known, memory.end}, false);
}

void Shadow::unset(Range range, const Origin* origin) {
  if (range.begin < set_until_) set_until_ = 0;
  mark(range, false, origin);
}

void Shadow::mark(Range range, bool set, const Origin* origin) {
  const std::uint64_t first = page_of(range.begin + kPage - 1);
  const std::uint64_t end = page_of(range.end);
  if (first > end) return mark_part(range, set, origin);
  mark_part({range.begin, start_of(first)}, set, origin);
  mark_part({start_of(end), range.end}, set, origin);
  if (first == end) return;
  // Not writing what is already so keeps other threads' copies of these lines valid.
  if (set && find({start_of(first), start_of(end)}, false) == start_of(end)) return;
  for (std::uint64_t page = first; page < end; ++page) {
    if (!set) std::atomic_ref(origins_[page]).store(origin, std::memory_order_release);
    std::atomic_ref(states_[page]).store(set ? kSet : kTainted, std::memory_order_release);
  }
}

void Shadow::mark_part(Range range, bool set, const Origin* origin) {
  if (range.empty()) return;
  if (set && is_plainly_set(range)) return;
  Details bits{};
  bits.add(range);
  mark_bits(page_of(range.begin), bits, set, origin);
}

void Shadow::Details::add(Range range) {
  for (std::uintptr_t start = range.begin / 64 * 64; start < range.end; start += 64)
    set[start / 64 % kWords] |= bits_in(range, start);
}

void Shadow::mark_bits(std::uint64_t page, const Details& bits, bool set, const Origin* origin) {
  const auto lock =
      is_shared_ ? std::unique_lock(lock_for(states_ + page)) : std::unique_lock<std::mutex>();
  const State before = state(page);
  if (!set || before == kUnwritten)
    std::atomic_ref(origins_[page]).store(origin, std::memory_order_release);
  std::uint64_t all = ~std::uint64_t{0};
  for (std::uint64_t index = 0; index < kWords; ++index) {
    const std::atomic_ref stored(details_[page].set[index]);
    std::uint64_t word = before == kMixed ? stored.load(kRelaxed)
                         : before == kSet ? ~std::uint64_t{0}
                                          : 0;
    word = set ? word | bits.set[index] : word & ~bits.set[index];
    stored.store(word, kRelaxed);
    all &= word;
  }
  std::atomic_ref(states_[page]).store(~all == 0 ? kSet : kMixed, std::memory_order_release);
}

}  // namespace twinpu::check
