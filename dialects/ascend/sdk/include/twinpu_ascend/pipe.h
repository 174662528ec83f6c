#pragma once

// TPipe, which shares out the UB among queues and plain buffers.

#include "twinpu_ascend/queue.h"

namespace twinpu::ascend {

// The address of the core's TPipe, or 0.
inline uint64_t& current_pipe() { return twinpu_core()->modes[0]; }

// What InitBuffer stamps on a queue or TBuf that had the stamp `before`.
inline uint64_t stamp(uint64_t before) {
  if (before == pipe_era())
    twinpu_warn(Kind::kQueueMisuse,
                "is called again for something that has its memory, which stays taken\ncall it "
                "once, or call TPipe::Reset first");
  return pipe_era();
}

}  // namespace twinpu::ascend

namespace AscendC {

template <TPosition pos = TPosition::LCM>
class TBuf {
 public:
  template <class T>
  LocalTensor<T> Get() {
    return Get<T>(view_.bytes / sizeof(T));
  }

  template <class T>
  LocalTensor<T> Get(uint32_t len) {
    return GetWithOffset<T>(len, 0);
  }

  template <class T>
  LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) {
    if (view_.address == nullptr)
      twinpu_stop(twinpu::isa::Kind::kQueueMisuse,
                  "is used on a TBuf that InitBuffer has not set up");
    twinpu::ascend::check_whole_blocks("bufOffset", bufOffset);
    const uint64_t end = bufOffset + (uint64_t{size} * sizeof(T));
    if (end > view_.bytes)
      twinpu_stop(twinpu::isa::Kind::kOutOfBounds, "asks for %llu bytes of a TBuf that has %u",
                  static_cast<unsigned long long>(end), view_.bytes);
    LocalTensor<T> tensor(view_.from(bufOffset));
    tensor.SetSize(size);
    return tensor;
  }

 private:
  friend class TPipe;

  twinpu::ascend::View view_;
  uint64_t era_ = 0;
};

class TPipe {
 public:
  TPipe() {
    if (twinpu::ascend::current_pipe() != 0)
      twinpu_stop(twinpu::isa::Kind::kQueueMisuse,
                  "is made while another exists\ncall Destroy on that one first");
    twinpu::ascend::current_pipe() = reinterpret_cast<uintptr_t>(this);
  }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  ~TPipe() { Destroy(); }

  template <TPosition src, TPosition dst, int32_t depth, auto mask>
  bool InitBuffer(TQueBind<src, dst, depth, mask>& que, uint8_t num, uint32_t len) {
    using namespace twinpu::ascend;
    constexpr TPosition kPosition = TQueBind<src, dst, depth, mask>::kPosition;
    require_ub<is_in_ub(kPosition)>();
    check_range("num", num, 1, kMostBuffers);
    const uint64_t before = que.era_;
    que = {};
    que.era_ = stamp(before);
    que.slots_ = slots_ + count_;
    que.in_use_ = &in_use_[static_cast<int>(kPosition)];
    for (; que.count_ < num; ++que.count_) add(kPosition, len);
    return true;
  }

  template <TPosition pos>
  bool InitBuffer(TBuf<pos>& buf, uint32_t len) {
    twinpu::ascend::require_ub<twinpu::ascend::is_in_ub(pos)>();
    buf.era_ = twinpu::ascend::stamp(buf.era_);
    buf.view_ = add(pos, len).view;
    return true;
  }

  TEventID FetchEventID(HardEvent event) {
    const uint32_t id = __builtin_ctz(~uint32_t{taken_[static_cast<int>(event)]});
    if (id >= twinpu::ascend::kEventIds)
      twinpu_stop(twinpu::isa::Kind::kFlagMisuse,
                  "finds every event ID taken\ncall ReleaseEventID for each AllocEventID");
    return static_cast<TEventID>(id);
  }
  template <HardEvent event>
  TEventID FetchEventID() {
    return FetchEventID(event);
  }
  template <HardEvent event>
  TEventID AllocEventID() {
    const TEventID id = FetchEventID(event);
    taken_[static_cast<int>(event)] |= 1U << id;
    return id;
  }
  template <HardEvent event>
  void ReleaseEventID(TEventID id) {
    twinpu::ascend::check_range("id", id, 0, twinpu::ascend::kEventIds - 1);
    taken_[static_cast<int>(event)] &= ~(1U << id);
  }

  // Waits for the pipes, and takes back every buffer and event ID.
  void Reset() {
    for (; count_ > 0; --count_) {
      const twinpu::ascend::Slot& slot = slots_[count_ - 1];
      slot.check_was_taken();
      if (slot.state == twinpu::ascend::Slot::kHeld ||
          (slot.state == twinpu::ascend::Slot::kFree && !slot.was_freed))
        continue;
      twinpu::isa::issue(
          twinpu::isa::Pipe::kScalar,
          twinpu::isa::Wait{slot.flag + (slot.state == twinpu::ascend::Slot::kFree ? 1 : 0)});
    }
    PipeBarrier<PIPE_ALL>();
    ++twinpu_core()->modes[1];
    next_ = 0;
    __builtin_memset(taken_, 0, sizeof taken_);
    __builtin_memset(in_use_, 0, sizeof in_use_);
  }

  void Destroy() {
    if (twinpu::ascend::current_pipe() != reinterpret_cast<uintptr_t>(this)) return;
    Reset();
    twinpu::ascend::current_pipe() = 0;
  }

 private:
  twinpu::ascend::Slot& add(TPosition position, uint32_t len) {
    using namespace twinpu::ascend;
    if (count_ == kMostBuffers)
      twinpu_stop(Kind::kCapacity, "asks for more than the %u buffers that a kernel may have",
                  kMostBuffers);
    Slot& slot = slots_[count_];
    slot = {View::reserve(position, next_, whole_blocks(len)),
            (kEventKinds * kEventIds) + (2 * count_),
            Slot::kFree,
            false,
            nullptr,
            nullptr};
    ++count_;
    next_ += slot.view.bytes;
    return slot;
  }

  twinpu::ascend::Slot slots_[twinpu::ascend::kMostBuffers];
  uint32_t count_ = 0;
  uint32_t next_ = 0;
  uint8_t taken_[twinpu::ascend::kEventKinds] = {};
  uint8_t in_use_[static_cast<int>(TPosition::MAX)] = {};
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
  const uint64_t address = twinpu::ascend::current_pipe();
  if (address == 0)
    twinpu_stop(twinpu::isa::Kind::kQueueMisuse, "is called while there is no TPipe");
  return reinterpret_cast<AscendC::TPipe*>(address);
}

namespace AscendC {
using ::GetTPipePtr;
}  // namespace AscendC
