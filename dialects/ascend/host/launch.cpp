// How blocks map to cores.

#include "twinpu_ascend/launch.h"

#include "state.h"
#include "twinpu/runtime/launch.h"

namespace twinpu::ascend {
namespace {

constexpr std::int64_t kMostBlocks = 65535;

// Each block is a gang of one vector core.
class Blocks final : public machine::Naming {
 public:
  Blocks(const chip::Chip& chip, std::int64_t count) : chip_(chip), count_(count) {}

  void set_ids(machine::Place place, std::span<std::int64_t, isa::kIdCount> ids) const override {
    ids[kBlockIdx] = static_cast<std::int64_t>(place.gang);
    ids[kBlockNum] = count_;
  }

  [[nodiscard]] std::string name(machine::Place place) const override {
    return fmt::format("block {}", place.gang);
  }

  [[nodiscard]] std::string print_prefix(machine::Place place) const override {
    return fmt::format("[AIV Block {}/{}] ", place.gang, count_);
  }

  [[nodiscard]] std::string pipe_sync(chip::Pipe earlier, chip::Pipe later) const override {
    if (earlier == later) return fmt::format("PipeBarrier<PIPE_{}>()", chip_.pipe_name(later));
    return fmt::format("SetFlag<{}_{}> and WaitFlag", chip_.pipe_name(earlier),
                       chip_.pipe_name(later));
  }

  [[nodiscard]] std::string core_sync(machine::Place /*first*/,
                                      machine::Place /*second*/) const override {
    return count_ <= chip_.vector_cores() ? "SyncAll()" : "";
  }

 private:
  const chip::Chip& chip_;
  std::int64_t count_;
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
    return runtime::Plan{queue,
                         {.gangs = static_cast<std::uint64_t>(blocks),
                          .resident = queue->device().chip().vector_cores()},
                         std::make_shared<Blocks>(queue->device().chip(), blocks)};
  }));
}

}  // namespace twinpu::ascend
