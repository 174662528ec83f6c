#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "twinpu/chip/chip.h"
#include "twinpu/machine/device_memory.h"
#include "twinpu/machine/observer.h"
#include "twinpu/report/finding.h"

namespace twinpu::machine {

// A launch is a row of gangs. The cores of a gang are on the chip together, grouped in clusters.
struct Grid {
  std::uint64_t gangs = 1;
  std::uint32_t clusters = 1;
  std::uint32_t cores = 1;            // per cluster
  std::uint32_t resident = 1;         // gangs that fit on the chip at once
  bool reaches_neighbours = false;    // a core's instructions may use the others' own memories
  std::uint32_t blocks_per_gang = 1;  // of threads, which a core runs one after another
  std::uint64_t dynamic_bytes = 0;    // at the start of the vector memory's pool
  std::uint64_t unreserved = 0;       // of that memory's reserved bytes, which the kernel may use
  bool is_silent = false;             // what the kernel prints is dropped
};

struct Place {
  std::uint64_t gang = 0;
  std::uint32_t cluster = 0;
  std::uint32_t core = 0;

  auto operator<=>(const Place&) const = default;
};

// The first of the cores that share a scope with one.
inline Place first_of(isa::Scope scope, Place place) {
  if (scope == isa::Scope::kLaunch) return {};
  return {place.gang, scope == isa::Scope::kCluster ? place.cluster : 0};
}

// What a dialect calls the cores of a launch.
class Naming {
 public:
  virtual ~Naming() = default;

  virtual void set_ids(Place place, std::span<std::int64_t, isa::kIdCount> ids) const = 0;
  [[nodiscard]] virtual std::string name(Place place) const = 0;
  [[nodiscard]] virtual std::string print_prefix(Place /*place*/) const { return {}; }
  // What to add so that work on `later` waits for work on `earlier`.
  [[nodiscard]] virtual std::string pipe_sync(chip::Pipe earlier, chip::Pipe later) const = 0;
  // Likewise for two cores.
  [[nodiscard]] virtual std::string core_sync(Place first, Place second) const = 0;
  // What to do so that the scalar unit's cache is written back and emptied.
  [[nodiscard]] virtual std::string cache_flush() const { return "flush the cache"; }
  // And for two threads of a block.
  [[nodiscard]] virtual std::string thread_sync() const { return "a barrier"; }
  // If the core runs scalar code but has no memory of its own, how to keep it from using any.
  [[nodiscard]] virtual std::string memoryless_fix(Place /*place*/) const { return {}; }
};

// Gives instructions their effect on memory. It is called from many threads at once.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual void execute(isa::Instruction instruction) = 0;
  // Executes a copy of one run, and returns the digest of what it writes.
  virtual std::uint64_t execute_and_digest(const isa::Copy& copy) = 0;
  virtual isa::Survey survey(const isa::Picks& picks) = 0;
  virtual void evaluate(isa::Function function, std::span<float> lanes) = 0;
  // A checksum of the bytes as they would lie at `address`. That of a range is the sum of its
  // parts'.
  virtual std::uint64_t digest(const void* start, std::uint64_t bytes, std::uintptr_t address) = 0;
  // The first of `count` floating elements that is outside the range, or `count`. NaN is not.
  virtual std::uint64_t find_outside(isa::Range range, isa::Type type, const void* row,
                                     std::uint64_t count) = 0;
};

struct Launch {
  const chip::Chip& chip;
  const isa::Kernel& kernel;
  const void* arguments;
  Grid grid;
  const Naming& naming;
  const DeviceMemory& memory;
  Executor& executor;
  std::span<Observer* const> observers;
  unsigned threads = 1;
};

struct Outcome {
  std::string printed;  // in the order of the cores
  std::vector<report::Finding> findings;
  bool stopped = false;  // by a fault, as it would be on a card
};

// Runs the kernel to its end, to its first fault, or until no core can move.
Outcome run(const Launch& launch);

}  // namespace twinpu::machine
