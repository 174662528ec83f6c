// How blocks map to cores.

#include "twinpu_ascend/launch.h"

#include "state.h"
#include "twinpu/runtime/launch.h"

namespace twinpu::ascend {
namespace {

constexpr std::int64_t kMostBlocks = 65535;

// The cores of one block, which is a gang of one cluster. The cube core comes first.
struct Block {
  std::uint32_t cubes = 0;
  std::uint32_t vectors = 0;

  [[nodiscard]] bool is_mixed() const { return cubes > 0 && vectors > 0; }
  [[nodiscard]] std::uint32_t resident(const chip::Chip& chip) const {
    return cubes > 0 ? chip.clusters * chip.matrix_cores_per_cluster : chip.vector_cores();
  }
};

Block block_of(const isa::Kernel& kernel) {
  const auto has = [&](std::uint64_t traits) { return (kernel.traits & traits) != 0; };
  if (has(kMix12)) return {1, 2};
  if (has(kMix11)) return {1, 1};
  if (has(kOnlyCube | kMix10)) return {1, 0};
  if (has(kOnlyVector | kMix01) || !has(kUsesCube)) return {0, 1};
  return {1, has(kUsesVector) ? 2U : 0U};
}

class Blocks final : public machine::Naming {
 public:
  Blocks(const chip::Chip& chip, std::int64_t count, Block block)
      : chip_(chip), count_(count), block_(block) {}

  void set_ids(machine::Place place, std::span<std::int64_t, isa::kIdCount> ids) const override {
    ids[kBlockIdx] = static_cast<std::int64_t>(place.gang);
    ids[kBlockNum] = count_;
    ids[kCoreType] = is_cube(place) ? kCubeCores : kVectorCores;
    ids[kSubBlockIdx] = is_cube(place) ? 0 : place.core - block_.cubes;
    ids[kVectorsPerBlock] = block_.vectors;
    ids[kCoreTypes] = (block_.cubes > 0 ? kCubeCores : 0) | (block_.vectors > 0 ? kVectorCores : 0);
  }

  [[nodiscard]] std::string name(machine::Place place) const override {
    if (!block_.is_mixed()) return fmt::format("block {}", place.gang);
    if (is_cube(place)) return fmt::format("block {}'s cube core", place.gang);
    return fmt::format("block {}'s vector core {}", place.gang, place.core - 1);
  }

  [[nodiscard]] std::string print_prefix(machine::Place place) const override {
    if (is_cube(place)) return fmt::format("[AIC Block {}/{}] ", place.gang, count_);
    return fmt::format("[AIV Block {}/{}] ",
                       (place.gang * block_.vectors) + place.core - block_.cubes,
                       count_ * block_.vectors);
  }

  [[nodiscard]] std::string pipe_sync(chip::Pipe earlier, chip::Pipe later) const override {
    if (earlier == later) return fmt::format("PipeBarrier<PIPE_{}>()", chip_.pipe_name(later));
    return fmt::format("SetFlag<{}_{}> and WaitFlag", chip_.pipe_name(earlier),
                       chip_.pipe_name(later));
  }

  [[nodiscard]] std::string core_sync(machine::Place first, machine::Place second) const override {
    if (first.gang == second.gang) return "CrossCoreSetFlag and CrossCoreWaitFlag";
    if (count_ > block_.resident(chip_)) return "";
    if (block_.vectors == 0) return "CrossCoreSetFlag and CrossCoreWaitFlag in mode 0";
    return is_cube(first) || is_cube(second) ? "SyncAll<false>()" : "SyncAll()";
  }

  [[nodiscard]] std::string cache_flush() const override { return "call DataCacheCleanAndInvalid"; }

 private:
  [[nodiscard]] bool is_cube(machine::Place place) const { return place.core < block_.cubes; }

  const chip::Chip& chip_;
  std::int64_t count_;
  Block block_;
};

}  // namespace

void submit(const isa::PendingLaunch& launch, const isa::Kernel& kernel, const void* arguments) {
  to_code(runtime::launch(launch, kernel, arguments, [&] {
    const auto& [blocks, dynamic_ub_bytes, stream] =
        static_cast<const Launch&>(launch).configuration;
    if (blocks < 1 || blocks > kMostBlocks) {
      throw Error(Status::kInvalidValue, "it is given {} blocks, outside [1, {}]", blocks,
                  kMostBlocks);
    }
    if (dynamic_ub_bytes != 0)
      throw Error(Status::kUnsupported, "a dynamic UB size is not supported by twinpu");
    const std::shared_ptr<runtime::Queue> queue = queue_of(stream);
    const chip::Chip& chip = queue->device().chip();
    const Block block = block_of(kernel);
    return runtime::Plan{queue,
                         {.gangs = static_cast<std::uint64_t>(blocks),
                          .cores = block.cubes + block.vectors,
                          .resident = block.resident(chip),
                          .reaches_neighbours = block.is_mixed() && chip.arch == 3510},
                         std::make_shared<Blocks>(chip, blocks, block)};
  }));
}

}  // namespace twinpu::ascend
