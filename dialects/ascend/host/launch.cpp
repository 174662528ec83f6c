// How blocks map to cores.

#include "twinpu_ascend/launch.h"

#include "capture.h"
#include "state.h"
#include "twinpu/runtime/launch.h"

namespace twinpu::ascend {
namespace {

constexpr std::int64_t kMostBlocks = 65535;
// Starting a core costs more than a block of simple threads does, so each then takes several.
constexpr std::uint64_t kMostPlainCores = 256;
constexpr std::uint64_t kLeastSimtCache = 32 * kKiB;  // of the UB

// The cores of one block, which is a gang of one cluster. The cube core comes first.
struct Block {
  std::uint32_t cubes = 0;
  std::uint32_t vectors = 0;

  [[nodiscard]] bool is_mixed() const { return cubes > 0 && vectors > 0; }
  [[nodiscard]] std::uint32_t resident(const chip::Chip& chip) const {
    return cubes > 0 ? chip.clusters * chip.matrix_cores_per_cluster : chip.vector_cores();
  }
};

Block block_of(const isa::Kernel& kernel, std::uint64_t usual_cores) {
  const bool declares = (kernel.traits & (kUsesCube - 1)) != 0;
  const auto has = [&](std::uint64_t traits) {
    return ((kernel.traits | (declares ? 0 : usual_cores)) & traits) != 0;
  };
  if (has(kMix12)) return {1, 2};
  if (has(kMix11)) return {1, 1};
  if (has(kOnlyCube | kMix10)) return {1, 0};
  if (has(kOnlyVector | kMix01) || !has(kUsesCube)) return {0, 1};
  return {1, has(kUsesVector) ? 2U : 0U};
}

class Blocks : public machine::Naming {
 public:
  Blocks(const chip::Chip& chip, std::int64_t count, Block block)
      : chip_(chip), count_(count), block_(block) {}

  void set_ids(machine::Place place, std::span<std::int64_t, isa::kIdCount> ids) const override {
    ids[kBlockIdx] = static_cast<std::int64_t>(place.gang);
    ids[kBlockNum] = count_;
    isa::set_triple(ids.data(), isa::kBlockIndex, {static_cast<std::uint32_t>(place.gang), 0, 0});
    isa::set_triple(ids.data(), isa::kGridShape, {static_cast<std::uint32_t>(count_), 1, 1});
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
  [[nodiscard]] std::string thread_sync() const override { return "asc_syncthreads()"; }

 private:
  [[nodiscard]] bool is_cube(machine::Place place) const { return place.core < block_.cubes; }

  const chip::Chip& chip_;
  std::int64_t count_;
  Block block_;
};

// The blocks of a SIMT kernel, of which each core runs `each`.
class ThreadBlocks final : public Blocks {
 public:
  ThreadBlocks(const chip::Chip& chip, const Configuration& configuration, std::uint64_t each)
      : Blocks(chip, static_cast<std::int64_t>(configuration.grid.volume()), {0, 1}),
        grid_(configuration.grid),
        threads_(configuration.threads),
        each_(each) {}

  void set_ids(machine::Place place, std::span<std::int64_t, isa::kIdCount> ids) const override {
    Blocks::set_ids(place, ids);
    isa::set_triple(ids.data(), isa::kGridShape, grid_);
    isa::set_triple(ids.data(), isa::kBlockShape, threads_);
  }

  [[nodiscard]] std::string name(machine::Place place) const override {
    if (each_ == 1) return Blocks::name(place);
    return fmt::format("one of blocks {} to {}", place.gang * each_,
                       std::min((place.gang + 1) * each_, grid_.volume()) - 1);
  }

  [[nodiscard]] std::string core_sync(machine::Place /*first*/,
                                      machine::Place /*second*/) const override {
    return "";
  }

 private:
  isa::Triple grid_;
  isa::Triple threads_;
  std::uint64_t each_;
};

std::int64_t count_blocks(const isa::Kernel& kernel, const Configuration& configuration) {
  if (configuration.is_simt != ((kernel.traits & isa::kIsThreads) != 0)) {
    throw Error(Status::kInvalidValue,
                "only one of the kernel and its launch is compiled with --enable-simt");
  }
  const auto [x, y, z] = configuration.grid;
  // The product may not fit.
  const std::int64_t blocks = !configuration.is_simt              ? configuration.blocks
                              : std::max({x, y, z}) > kMostBlocks ? std::max({x, y, z})
                                                                  : std::int64_t{x} * y * z;
  if (blocks < 1 || blocks > kMostBlocks)
    throw Error(Status::kInvalidValue, "it is given {} blocks, outside [1, {}]", blocks,
                kMostBlocks);
  return blocks;
}

void check_ub(const chip::Chip& chip, const isa::Kernel& kernel, const machine::Grid& grid) {
  const chip::Memory& ub = chip.memory(chip::Space::kVector);
  std::uint64_t fixed = 0;
  for (const isa::Object& object : std::span(kernel.objects, kernel.object_count)) {
    if (object.space == static_cast<std::uint64_t>(ub.space))
      fixed += ub.footprint(object.bytes, 1);
  }
  const bool has_threads = (kernel.traits & isa::kReachesThreads) != 0;
  const std::uint64_t room = ub.bytes + grid.unreserved - (has_threads ? kLeastSimtCache : 0);
  if (fixed <= room && grid.dynamic_bytes <= room - fixed) return;
  throw Error(Status::kInvalidValue,
              "it has {} bytes of static and {} of dynamic UB, but {} has {}{}", fixed,
              grid.dynamic_bytes, chip.name, room, has_threads ? " beside the SIMT cache" : "");
}

Status launch_on(const isa::PendingLaunch& launch, const Configuration& configuration,
                 const isa::Kernel& kernel, const void* arguments) {
  return runtime::launch(launch, kernel, arguments, [&] {
    const std::int64_t blocks = count_blocks(kernel, configuration);
    const std::shared_ptr<runtime::Queue> queue = queue_of(configuration.stream);
    const chip::Chip& chip = queue->device().chip();
    const Block block = block_of(kernel, configuration.usual_cores);
    const std::uint64_t count = blocks;
    const std::uint32_t each =
        (kernel.traits & isa::kIsPlainLoop) != 0 ? ceil_div(count, kMostPlainCores) : 1;
    const machine::Grid grid{.gangs = ceil_div(count, each),
                             .cores = block.cubes + block.vectors,
                             .resident = block.resident(chip),
                             .reaches_neighbours = block.is_mixed() && chip.arch == 3510,
                             .blocks_per_gang = each,
                             .dynamic_bytes = configuration.dynamic_ub_bytes,
                             .unreserved = (kernel.traits >> kUnreservedShift & 0xF) * kKiB,
                             .is_silent = (kernel.traits & kIsSilent) != 0};
    check_ub(chip, kernel, grid);
    return runtime::Plan{queue, grid,
                         configuration.is_simt
                             ? std::make_shared<ThreadBlocks>(chip, configuration, each)
                             : std::make_shared<Blocks>(chip, blocks, block)};
  });
}

}  // namespace

Status launch_kernel(const isa::PendingLaunch& launch, const isa::Kernel& kernel,
                     const void* arguments) {
  const Configuration& configuration = static_cast<const Launch&>(launch).configuration;
  if (!is_captured(configuration.stream))
    return launch_on(launch, configuration, kernel, arguments);
  const std::string copy(static_cast<const char*>(arguments), kernel.argument_bytes);
  return run_or_capture(configuration.stream, kernel.name,
                        [launch, later = configuration, &kernel, copy](aclrtStream on) mutable {
                          later.stream = on;
                          return launch_on(launch, later, kernel, copy.data());
                        });
}

void submit(const isa::PendingLaunch& launch, const isa::Kernel& kernel, const void* arguments) {
  to_code(launch_kernel(launch, kernel, arguments));
}

}  // namespace twinpu::ascend
