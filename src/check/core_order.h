#pragma once

// Happens-before between the cores of a launch.
//
// Cores meet at hubs: barriers, channels, and stretches of memory that a core polls. All that a
// core did before it arrives for an opening of a hub comes before all that another does after it
// leaves that opening. Channels and polled memory do not count their openings. So a core that has
// waited for such a flag once is taken to have waited for every later write of it too.
//
// A meeting orders only some pipes on either side. That holds at the two ends of a chain of hubs,
// and the cores in between count as wholes.

#include <map>
#include <ranges>
#include <unordered_map>
#include <vector>

#include "twinpu/check/trace.h"

namespace twinpu::check {

class CoreOrder {
 public:
  // Returns about how many bytes that takes. A core's passages come in order.
  std::uint64_t add(const Passage& passage);
  // Once all traces are there.
  void add_flags(const Zone& zone);

  // Whether `first` is sure to end before `second` starts. Past a limit on its work, it says yes.
  bool orders(const Trace& first, const Trace& second);
  // The phases in (first, last] that start at a barrier which all these cores pass, in order.
  [[nodiscard]] std::vector<std::uint32_t> common_phases(std::span<const std::uint64_t> cores,
                                                         std::uint32_t first,
                                                         std::uint32_t last) const;

 private:
  static constexpr std::int64_t kMostWork = 20'000'000;

  struct Visit {
    std::uint64_t opening;
    std::uint64_t step;
  };
  struct Member {
    std::vector<Visit> arrivals;
    std::vector<Visit> departures;

    [[nodiscard]] std::optional<std::uint64_t> opening_from(std::uint64_t step) const;
    [[nodiscard]] std::uint64_t step_after(std::uint64_t opening) const;
  };
  struct Hub {
    std::vector<std::pair<std::uint64_t, const Member*>> members;  // with their cores
    std::vector<std::uint32_t> phases;
  };
  // What is known so far to come after a moment.
  struct Reach {
    Moment from;
    chip::Pipe pipe;
    std::deque<Moment> unexplored;
    std::unordered_map<std::uint64_t, std::uint64_t> steps;  // the earliest, by core
    std::map<HubId, std::uint64_t> openings;                 // likewise
  };

  Member& member(std::uint64_t core, HubId hub);
  [[nodiscard]] auto hubs_of(std::uint64_t core) const {
    return std::ranges::subrange(members_.lower_bound({core, {}}),
                                 members_.lower_bound({core + 1, {}}));
  }
  // The part of a core's passages that holds for one of its pipes.
  [[nodiscard]] const Member& on_pipe(const std::pair<std::uint64_t, HubId>& key,
                                      const Member& whole, chip::Pipe pipe) const;
  bool reaches(Moment from, chip::Pipe from_pipe, Moment to, chip::Pipe to_pipe);

  std::map<std::pair<std::uint64_t, HubId>, Member> members_;
  std::map<std::pair<std::uint64_t, HubId>, std::array<Member, chip::kPipeCount>> pipes_;
  std::map<HubId, Hub> hubs_;
  std::uint64_t flag_count_ = 0;
  std::optional<Reach> reach_;
  std::int64_t work_left_ = kMostWork;
};

}  // namespace twinpu::check
