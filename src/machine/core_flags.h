#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>

#include "twinpu/machine/rendezvous.h"
#include "twinpu/machine/report.h"

namespace twinpu::machine {

// The counting flags between the cores of a launch: see isa::Post.
class CoreFlags {
 public:
  struct Round {
    Place first;  // of the cores that share the meeting
    std::uint32_t meeting;
    std::uint64_t number;
  };

  explicit CoreFlags(const Grid& grid) : grid_(grid) {}

  // The round that a post would join.
  Round next_round(const isa::Post& post, Place place);
  // Reports a flag that may count too high.
  void post(const isa::Post& post, Rendezvous::Visitor visitor, std::uint32_t phase,
            Report& report);

  // If not, the strand is woken when that may have changed.
  bool is_raised(Place place, std::uint16_t flag, Strand& strand);
  // Of a flag that is raised.
  Round raised_by(Place place, std::uint16_t flag);
  // Raises `phase` past those of the round's senders.
  void collect(Place place, std::uint16_t flag, std::uint32_t& phase);

  void forget(Place place);

 private:
  struct Gathering {
    std::uint32_t joined = 0;
    std::uint32_t phase = 0;  // the latest of its senders'
  };
  struct Meeting {
    std::map<Place, std::uint64_t> posts;
    std::deque<Gathering> open;
    std::uint64_t closed = 0;
  };
  struct Flag {
    std::deque<std::pair<Round, std::uint32_t>> raised;  // with the senders' phase
    std::deque<std::uint32_t> lowered;  // the phase after each of the latest collects
  };

  static Round meeting_of(const isa::Post& post, Place place);
  // Returns whether the flag is sure to have room.
  bool raise(Place place, const isa::Post& post, Round round, std::uint32_t phase);

  const Grid& grid_;
  std::mutex mutex_;
  std::map<std::pair<Place, std::uint32_t>, Meeting> meetings_;
  std::map<std::pair<Place, std::uint16_t>, Flag> flags_;
  std::map<Place, Strand*> waiting_;
};

}  // namespace twinpu::machine
