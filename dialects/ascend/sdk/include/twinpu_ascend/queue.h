#pragma once

// The queues that pass a TPipe's buffers between pipes.

#include "twinpu_ascend/sync.h"
#include "twinpu_ascend/tensor.h"

namespace twinpu::ascend {

constexpr uint32_t kMostBuffers = 64;
constexpr uint32_t kMostInUse = 8;  // of all the queues at one position
static_assert((kEventKinds * kEventIds) + (2 * kMostBuffers) <= kFlagCount);

// A queue's buffer. One flag says that it has been filled, and the next that it has been freed.
struct Slot {
  enum State : uint8_t { kFree, kHeld, kQueued };

  // The finding is about the EnQue, so it is made at that line.
  void check_was_not_refused() const {
    if (state != kHeld || refused_at == nullptr) return;
    twinpu_core()->site = refused_at;
    twinpu_stop(Kind::kQueueMisuse,
                "finds the queue full and returns false, but the kernel goes on as if the tensor "
                "were in it\nraise the queue's depth to the number of EnQue calls in a row");
  }

  void check_was_taken() const {
    if (state != kQueued) return;
    const Site* const now = twinpu_core()->site;
    twinpu_core()->site = queued_at;
    twinpu_warn(Kind::kQueueMisuse, "leaves a tensor in the queue that no DeQue takes");
    twinpu_core()->site = now;
  }

  View view;
  uint32_t flag;
  State state;
  bool was_freed;
  const Site* queued_at;
  const Site* refused_at;
};

// The pipe that moves data into, or takes it from, a position.
constexpr Pipe producer(AscendC::TPosition from) {
  return from == AscendC::TPosition::GM || from == AscendC::TPosition::VECIN ? Pipe::kLoad
                                                                             : Pipe::kVector;
}
constexpr Pipe consumer(AscendC::TPosition to) {
  return to == AscendC::TPosition::GM || to == AscendC::TPosition::VECOUT ? Pipe::kStore
                                                                          : Pipe::kVector;
}

// Counts from 1, and goes up each time that a TPipe takes its buffers back.
inline uint64_t pipe_era() { return twinpu_core()->modes[1] + 1; }

}  // namespace twinpu::ascend

namespace AscendC {

class TPipe;

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind {
  static_assert(depth > 0, "an in-place queue (depth 0) is not supported by twinpu");
  using Slot = twinpu::ascend::Slot;

 public:
  template <class T>
  LocalTensor<T> AllocTensor() {
    if (count_ == 0)
      twinpu_stop(twinpu::isa::Kind::kQueueMisuse,
                  "is used on a queue that InitBuffer has given no buffers");
    if (era_ != twinpu::ascend::pipe_era())
      twinpu_stop(twinpu::isa::Kind::kQueueMisuse,
                  "is used on a queue whose TPipe has taken its buffers back\nkeep the TPipe "
                  "alive while its queues are used, and call InitBuffer again after Reset");
    if (!HasIdleBuffer())
      twinpu_stop(twinpu::isa::Kind::kQueueMisuse,
                  "finds all %u buffers of the queue in use\ncall FreeTensor when done with a "
                  "tensor, or give InitBuffer more buffers",
                  count_);
    if (++*in_use_ > twinpu::ascend::kMostInUse)
      twinpu_stop(twinpu::isa::Kind::kQueueMisuse,
                  "takes more than %u tensors at once from the queues of one TPosition",
                  twinpu::ascend::kMostInUse);
    while (slots_[next_].state != Slot::kFree) next_ = (next_ + 1) % count_;
    Slot& slot = slots_[next_];
    next_ = (next_ + 1) % count_;
    if (slot.was_freed) issue(kProducer, twinpu::isa::Wait{slot.flag + 1});
    slot.state = Slot::kHeld;
    slot.refused_at = nullptr;
    return LocalTensor<T>(slot.view);
  }

  template <class T>
  bool EnQue(const LocalTensor<T>& tensor) {
    Slot& slot = held(tensor.twinpu_view());
    slot.refused_at = VacantInQue() ? nullptr : twinpu_core()->site;
    if (!VacantInQue()) return false;
    slot.queued_at = twinpu_core()->site;
    slot.state = Slot::kQueued;
    ring_[(head_ + queued_++) % depth] = &slot;
    issue(kProducer, twinpu::isa::Signal{slot.flag});
    return true;
  }

  template <class T>
  LocalTensor<T> DeQue() {
    if (queued_ == 0) {
      for (uint32_t i = 0; i < count_; ++i) slots_[i].check_was_not_refused();
      twinpu_stop(twinpu::isa::Kind::kQueueMisuse,
                  "is used on an empty queue\ngive each DeQue an EnQue before it");
    }
    Slot& slot = *ring_[head_];
    head_ = (head_ + 1) % depth;
    --queued_;
    slot.state = Slot::kHeld;
    issue(kConsumer, twinpu::isa::Wait{slot.flag});
    return LocalTensor<T>(slot.view);
  }

  template <class T>
  void FreeTensor(const LocalTensor<T>& tensor) {
    Slot& slot = held(tensor.twinpu_view());
    slot.state = Slot::kFree;
    slot.was_freed = true;
    --*in_use_;
    issue(kConsumer, twinpu::isa::Signal{slot.flag + 1});
  }

  [[nodiscard]] bool VacantInQue() const { return queued_ < depth; }
  [[nodiscard]] bool HasTensorInQue() const { return queued_ > 0; }
  [[nodiscard]] int32_t GetTensorCountInQue() const { return queued_; }
  [[nodiscard]] bool HasIdleBuffer() const {
    for (uint32_t i = 0; i < count_; ++i) {
      if (slots_[i].state == Slot::kFree) return true;
    }
    return false;
  }

 private:
  friend class TPipe;

  static constexpr TPosition kPosition = src == TPosition::GM ? dst : src;
  static constexpr auto kProducer = twinpu::ascend::producer(src);
  static constexpr auto kConsumer = twinpu::ascend::consumer(dst);

  Slot& held(const twinpu::ascend::View& view) {
    for (uint32_t i = 0; i < count_; ++i) {
      if (slots_[i].view.buffer != view.buffer) continue;
      if (slots_[i].state == Slot::kHeld) return slots_[i];
      twinpu_stop(twinpu::isa::Kind::kQueueMisuse, "is given a tensor that is already %s",
                  slots_[i].state == Slot::kFree ? "free" : "in the queue");
    }
    twinpu_stop(twinpu::isa::Kind::kQueueMisuse, "is given a tensor that is not from this queue");
  }

  Slot* slots_ = nullptr;
  uint64_t era_ = 0;
  uint8_t* in_use_ = nullptr;
  uint32_t count_ = 0;
  uint32_t next_ = 0;
  Slot* ring_[depth] = {};
  int32_t head_ = 0;
  int32_t queued_ = 0;
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<pos == TPosition::VECIN ? TPosition::GM : pos,
                             pos == TPosition::VECOUT ? TPosition::GM : pos, depth, mask> {};

}  // namespace AscendC
