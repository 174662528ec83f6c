#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace twinpu::runtime {

// All work has a ticket, in the order in which the host asked for it, and runs in a lane: the
// host's or a queue's. A clock gives, for each lane, the latest ticket that is known to be done.
class Clock {
 public:
  static constexpr std::size_t kHost = 0;

  [[nodiscard]] std::uint64_t at(std::size_t lane) const {
    return lane < tickets_.size() ? tickets_[lane] : 0;
  }

  void advance(std::size_t lane, std::uint64_t ticket) {
    if (lane >= tickets_.size()) tickets_.resize(lane + 1);
    tickets_[lane] = std::max(tickets_[lane], ticket);
  }

  void join(const Clock& other) {
    for (std::size_t lane = other.tickets_.size(); lane-- > 0;) advance(lane, other.at(lane));
  }

 private:
  std::vector<std::uint64_t> tickets_;
};

}  // namespace twinpu::runtime
