#include "twinpu/machine/address_space.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <bit>
#include <boost/icl/interval_set.hpp>
#include <mutex>

#include "twinpu/base/arithmetic.h"
#include "twinpu/base/error.h"

namespace twinpu::machine {
namespace {

using Interval = boost::icl::right_open_interval<std::uintptr_t>;

constexpr std::uint64_t kDeviceBytes = 2048 * kGiB;
constexpr std::uint64_t kHostBytes = 512 * kGiB;
constexpr std::uint64_t kFewestBytes = 16 * kMiB;

void* reserve(void* start, std::uint64_t bytes, int flags = 0) {
  return mmap(start, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

// Under `ulimit -v`, most has to be left for the program itself.
std::uint64_t within_limit(std::uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return std::min(bytes,
                  std::bit_floor<std::uint64_t>(limit.rlim_cur / (2 * kDeviceBytes / bytes)));
}

}  // namespace

struct AddressSpace::Holes {
  std::mutex mutex;
  boost::icl::interval_set<std::uintptr_t, std::less, Interval> set;
};

AddressSpace& AddressSpace::of_devices() {
  static auto* const space = new AddressSpace(kDeviceBytes);
  return *space;
}

AddressSpace& AddressSpace::of_host() {
  static auto* const space = new AddressSpace(kHostBytes);
  return *space;
}

AddressSpace::AddressSpace(std::uint64_t most_bytes) : holes_(std::make_unique<Holes>()) {
  for (std::uint64_t bytes = within_limit(most_bytes); bytes >= kFewestBytes; bytes /= 2) {
    void* const start = reserve(nullptr, bytes);
    if (start == MAP_FAILED) continue;
    const auto begin = reinterpret_cast<std::uintptr_t>(start);
    range_ = {begin, begin + bytes};
    holes_->set.add(Interval(range_.begin, range_.end));
    return;
  }
}

AddressSpace::~AddressSpace() = default;

// The lowest hole that fits, so that page tables are used again.
char* AddressSpace::take(std::uint64_t bytes) {
  const std::lock_guard lock(holes_->mutex);
  for (const Interval& hole : holes_->set) {
    if (boost::icl::length(hole) < bytes) continue;
    const std::uintptr_t begin = hole.lower();
    if (mprotect(reinterpret_cast<void*>(begin), bytes, PROT_READ | PROT_WRITE) != 0) break;
    holes_->set.subtract(Interval(begin, begin + bytes));
    return reinterpret_cast<char*>(begin);
  }
  throw Error(Status::kOutOfMemory, "the host cannot map {} bytes", bytes);
}

void AddressSpace::discard(char* start, std::uint64_t bytes) {
  // That fails if it would split a mapping, and the process has as many as it may.
  if (reserve(start, bytes, MAP_FIXED) == MAP_FAILED) madvise(start, bytes, MADV_DONTNEED);
}

void AddressSpace::give_back(const char* start, std::uint64_t bytes) {
  const auto begin = reinterpret_cast<std::uintptr_t>(start);
  const std::lock_guard lock(holes_->mutex);
  holes_->set.add(Interval(begin, begin + bytes));
}

}  // namespace twinpu::machine
