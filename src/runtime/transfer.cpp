#include "twinpu/runtime/transfer.h"

#include <cstring>

#include "twinpu/base/settings.h"
#include "twinpu/check/host_memory.h"
#include "twinpu/check/wording.h"
#include "twinpu/machine/trap.h"
#include "twinpu/runtime/device.h"

namespace twinpu::runtime {
namespace {

using isa::Kind;

// The source or the destination.
class Operand {
 public:
  Operand(const void* start, std::uint64_t bytes, bool writes)
      : start_(start), bytes_(bytes), writes_(writes), allocation_(find_allocation(start)) {
    if (start == nullptr) throw Error(Status::kInvalidValue, "the {} is a null pointer", role());
  }

  [[nodiscard]] Device* device() const { return allocation_ ? allocation_->device : nullptr; }
  [[nodiscard]] Use use() const { return use_of(start_, bytes_, writes_); }
  [[nodiscard]] bool is_on(Side side) const {
    return side == Side::kEither || is_on_device(start_) == (side == Side::kDevice);
  }

  void check_side(Side side, Kind kind, std::string_view fix) const {
    if (is_on(side)) return;
    refuse(kind,
           fmt::format("but its {} must be on the {}", role(),
                       side == Side::kHost ? "host" : "device"),
           fix);
  }

  void check_bounds() const {
    if (allocation_ ? allocation_->freed : is_on_device(start_))
      refuse(Kind::kUseAfterFree, "which is freed", "free it after its last use");
    const check::Range valid =
        allocation_ ? check::range_of(*allocation_) : check::Range{0, INTPTR_MAX};
    const std::uintptr_t begin = check::address_of(start_);
    if (begin < valid.begin || begin > valid.end || bytes_ > valid.end - begin)
      refuse(Kind::kOutOfBounds, "which is out of bounds", "check the size, which is in bytes");
  }

 private:
  [[nodiscard]] const char* role() const { return writes_ ? "destination" : "source"; }

  [[noreturn]] void refuse(Kind kind, std::string_view reason, std::string_view fix) const {
    report::Finding finding{
        .kind = kind,
        .message = fmt::format("{} {}, {}", check::verb(writes_),
                               describe_bytes(allocation_, start_, bytes_), reason),
        .fix = std::string(fix)};
    if (allocation_) allocation_->add_notes(finding);
    throw report::Stop(std::move(finding), Status::kInvalidValue);
  }

  const void* start_;
  std::uint64_t bytes_;
  bool writes_;
  std::optional<Allocation> allocation_;
};

// Code that our compiler did not build can free a host buffer unseen, so that may be gone.
void transfer(std::initializer_list<Operand> operands, Queue* queue, std::function<void()> move) {
  Work work(current_call(), Work::Deed::kAccess);
  check::Usage usage;
  check::Usage host_memory;
  for (const Operand& operand : operands) {
    operand.check_bounds();
    if (operand.use().span.bytes == 0) return;
    usage.uses.push_back(operand.use());
    if (operand.device() == nullptr) host_memory.uses.push_back(operand.use());
  }

  if (queue == nullptr) {
    Timeline::instance().host_uses(std::move(work), std::move(usage));
    if (machine::Trap::survives(move)) return;
    throw report::Stop({.kind = Kind::kOutOfBounds,
                        .message = "runs into host memory that it may not use",
                        .fix = "check the host pointer and the size"},
                       Status::kInvalidValue);
  }
  const auto in_turn = [queue, work, usage = std::move(usage), move = std::move(move)] {
    queue->uses(work, usage);
    if (machine::Trap::survives(move)) return;
    const std::string message =
        fmt::format("{} runs into memory that is gone by its turn, or is too small", work.name);
    report::publish({.kind = Kind::kHostRace,
                     .site = work.where(),
                     .message = message,
                     .fix = fmt::format("keep the buffer until {} has returned",
                                        queue->device().vocabulary().sync),
                     .stops = true});
    throw Error(Status::kKernelFault, "{}", message);
  };
  queue->submit(in_turn, Queue::AfterFault::kSkip, &work, std::move(host_memory));
}

}  // namespace

void copy(void* to, const void* from, std::uint64_t bytes, Direction direction, Queue* queue) {
  const Operand target(to, bytes, true);
  const Operand source(from, bytes, false);
  if (bytes == 0) return;
  const std::string_view fix = target.is_on(direction.from) && source.is_on(direction.to)
                                   ? "swap the pointers, or reverse the direction"
                                   : "give the direction that the pointers have";
  target.check_side(direction.to, Kind::kCopyDirection, fix);
  source.check_side(direction.from, Kind::kCopyDirection, fix);
  Device* const device = target.device() != nullptr ? target.device() : source.device();
  // A result that is read too early is a race, and whether it is set by then is luck.
  const bool is_traced = settings().check && (queue != nullptr || target.device() != nullptr ||
                                              Timeline::instance().is_synchronized());
  transfer({target, source}, queue, [=, site = current_call().site] {
    if (device == nullptr) return void(std::memmove(to, from, bytes));
    if (is_traced) check::on_copy(device->chip(), to, from, bytes, site);
    device->backend().copy(to, from, bytes);
  });
}

void fill(void* to, int value, std::uint64_t bytes, Side side, Queue* queue) {
  const Operand target(to, bytes, true);
  target.check_side(side, Kind::kHostPointer, "use memset for host memory");
  transfer({target}, queue, [=, device = target.device()] {
    if (device == nullptr) return void(std::memset(to, value, bytes));
    if (settings().check) check::on_fill(to, bytes);
    device->backend().fill(to, static_cast<std::uint8_t>(value), bytes);
  });
}

}  // namespace twinpu::runtime
