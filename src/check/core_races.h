#pragma once

// Races between cores, on device memory and on a cluster's.
//
// Two accesses race if they have a byte in common, one writes, and CoreOrder does not order them.
// That is an error, unless both write the same bytes, which their digests tell.

#include <map>

#include "twinpu/check/contests.h"
#include "twinpu/check/core_order.h"

namespace twinpu::check {

class CoreRaces {
 public:
  // `is_final`: every core has ended, so device memory holds what the traces left.
  void search(const machine::Launch& launch, CoreOrder& order, std::span<Zone* const> zones,
              bool is_final);

  [[nodiscard]] std::vector<report::Finding> findings() const;

 private:
  enum class Verdict : std::uint8_t { kSameBytes, kUnknownBytes, kRoundedRead, kRace };
  struct Search;

  // Of the races between two places, the worst, and of those the one that needs the widest barrier.
  struct Worst {
    std::pair<Verdict, int> rank;
    report::Finding finding;
  };
  std::map<std::pair<const isa::Site*, const isa::Site*>, Worst> findings_;
};

std::uint64_t number_of(machine::Place place, const machine::Grid& grid);

}  // namespace twinpu::check
