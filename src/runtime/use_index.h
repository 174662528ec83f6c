#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "twinpu/runtime/work.h"

namespace twinpu::runtime {

// The latest uses of memory in one lane, by address. Its size and the time that searches take are
// bounded, at the price of missing the oldest uses in very long runs of work.
class UseIndex {
 public:
  using Visitor = std::function<void(const std::shared_ptr<const Work>&, const Use&)>;

  void add(std::shared_ptr<const Work> work, check::Usage usage);
  void clear();
  // Drops the uses that start within the bytes.
  void forget(check::Range bytes);

  // Visits the uses by work after `ticket` that could clash with this one, by their first and last
  // bytes.
  void visit_rivals(const Use& use, std::uint64_t ticket, const Visitor& visit);

  // The ticket of the latest work, or 0 if it is empty.
  [[nodiscard]] std::uint64_t latest() const { return latest_; }

 private:
  static constexpr std::size_t kMostUses = 1 << 15;
  // A search may take the steps that earlier ones left over.
  static constexpr std::uint64_t kStepsPerSearch = 64;
  static constexpr std::uint64_t kMostSteps = 4 * kMostUses;

  // Uses of about the same length lie together, so a search knows how far back one can start.
  struct Key {
    bool writes;
    int length_bits;
    std::uintptr_t begin;
    std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, bool, const isa::Site*> shape;
    Work::Origin origin;

    auto operator<=>(const Key&) const = default;
  };
  struct Entry {
    std::shared_ptr<const Work> work;
    Use use;
  };

  void sort_in();

  // Most work is waited for before anything is compared with it, and so is never sorted.
  std::vector<std::pair<std::shared_ptr<const Work>, check::Usage>> unsorted_;
  std::size_t unsorted_uses_ = 0;
  std::map<Key, Entry> entries_;
  std::array<std::uint64_t, 2> lengths_{};  // a set of length_bits, for reads and for writes
  std::uint64_t latest_ = 0;
  std::uint64_t steps_ = kMostSteps;
};

}  // namespace twinpu::runtime
