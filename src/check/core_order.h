#pragma once

// Happens-before between the cores of a launch.
//
// Cores meet at hubs: each opening of a barrier is one, and so is each stretch of memory that a
// core polls. All that a core did before it releases a hub comes before all that another does after
// it acquires that hub. A polled flag is one hub however often it is written, so this takes a core
// that has waited for a flag once to have waited for every later write of it too.

#include <vector>

#include "twinpu/check/trace.h"

namespace twinpu::check {

class CoreOrder {
 public:
  CoreOrder(std::deque<Passage>& passages, std::span<Zone* const> zones);

  // Whether `first` is sure to end before `second` starts. Past a limit on its work, it says yes.
  bool orders(const Trace& first, const Trace& second);

 private:
  static constexpr std::int64_t kMostWork = 200'000'000;

  struct Release {
    Moment moment;
    std::size_t hub;
  };

  void add_flags(const Zone& zone);
  [[nodiscard]] bool has_acquired(std::size_t hub, Moment by) const;
  [[nodiscard]] std::span<const Release> releases_from(Moment moment) const;
  bool search(Moment from, Moment to);

  std::vector<Release> releases_;          // by moment
  std::vector<std::vector<Moment>> hubs_;  // the sorted acquisitions of each
  std::int64_t work_left_ = kMostWork;
};

}  // namespace twinpu::check
