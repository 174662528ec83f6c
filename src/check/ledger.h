#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "twinpu/base/pinned.h"
#include "twinpu/check/core_races.h"
#include "twinpu/check/scalar_cache.h"
#include "twinpu/check/usage.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {

// What all the cores of a launch have done to the memory that they share.
//
// It keeps at most kMostBytes. Past that it forgets the reads of buffers that nothing has written
// yet and, if that is not enough, searches what it has and starts afresh. Races between what is
// forgotten and what comes later are missed.
class Ledger : Pinned {
 public:
  // A trace on its way here.
  struct Entry {
    Zone* zone;
    Trace trace;
  };

  Zone& zone_for(machine::Core& core, const machine::Buffer& buffer);
  // Takes all of both. A core calls it before it arrives at a barrier.
  void commit(const machine::Launch& launch, std::vector<Entry>& entries,
              std::vector<Passage>& passages);
  // After a core's last commit.
  void leave(machine::Core& core);
  void note_polling() { has_polling_.store(true, std::memory_order_relaxed); }

  CacheLedger& caches() { return caches_; }

  std::vector<report::Finding> finish(const machine::Launch& launch);
  Usage take_usage();

 private:
  static constexpr std::uint64_t kMostBytes = 96 * kMiB;
  static constexpr std::uint64_t kDevice = UINT64_MAX;

  std::vector<Zone*> all_zones();
  void make_room(const machine::Launch& launch);

  std::mutex mutex_;
  // By the first core of the cluster, or kDevice, and by address.
  std::map<std::pair<std::uint64_t, const char*>, Zone> zones_;
  std::map<std::uint64_t, std::uint32_t> ended_cores_;  // of each running gang
  CoreOrder order_;
  std::uint64_t bytes_ = 0;
  std::atomic<bool> has_polling_ = false;
  CoreRaces races_;
  CacheLedger caches_;
};

}  // namespace twinpu::check
