#pragma once

// The queues that pass a TPipe's buffers between pipes, and its plain buffers.

#include "twinpu_ascend/sync.h"
#include "twinpu_ascend/tensor.h"

namespace twinpu::ascend {

using AscendC::TPosition;

constexpr uint32_t kMostInUse = 8;  // of all the queues at one position

struct PipeState {
  static constexpr Family kFamily = kPipeState;

  void* pipe;
  uint64_t resets;
  uint8_t* workspace;
  uint8_t in_use[static_cast<int>(TPosition::MAX)];
};

// Counts from 1, and goes up each time that a TPipe takes its buffers back.
inline uint64_t pipe_era() { return state<PipeState>().resets + 1; }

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

  void wait_until_freed(Pipe pipe) {
    if (was_freed) issue(pipe, Wait{flag + 1});
    was_freed = false;
  }

  // Lowers its flags, and makes it free.
  void settle(Pipe pipe) {
    wait_until_freed(pipe);
    if (state != kFree) --ascend::state<PipeState>().in_use[static_cast<int>(view.position)];
    if (state == kQueued) {
      const Site* const now = twinpu_core()->site;
      twinpu_core()->site = queued_at;
      twinpu_warn(Kind::kQueueMisuse, "leaves a tensor in the queue that no DeQue takes");
      twinpu_core()->site = now;
      issue(pipe, Wait{flag});
    }
    state = kFree;
  }

  View view;
  uint32_t flag;
  State state;
  bool was_freed;
  const void* pool;  // that has claimed it
  Slot* next;        // in its queue
  const Site* queued_at;
  const Site* refused_at;
};

// Where the buffers of a path lie, and the pipes that fill and empty them.
struct Path {
  TPosition position;
  Pipe producer;
  Pipe consumer;
};

constexpr Path path_of(TPosition from, TPosition to) {
  const bool leaves = space_of(to) == Space::kGlobal;
  const TPosition position = leaves || space_of(from) == space_of(to) ? from : to;
  switch (space_of(position)) {
    case Space::kMatrixCache:
      return {position,
              space_of(from) == Space::kVector ? Pipe::kStore
              : from == TPosition::CO1         ? Pipe::kDrain
                                               : Pipe::kLoad,
              leaves ? Pipe::kStore : Pipe::kMove};
    case Space::kMatrixLeft:
    case Space::kMatrixRight:
    case Space::kMatrixBias:
      return {position, from == TPosition::GM ? Pipe::kLoad : Pipe::kMove, Pipe::kMatrix};
    case Space::kMatrixSum:
      return {position, Pipe::kMatrix, Pipe::kDrain};
    case Space::kMatrixScale:
      return {position, Pipe::kDrain, Pipe::kDrain};
    default:
      return {position,
              from == TPosition::GM || from == TPosition::VECIN ? Pipe::kLoad : Pipe::kVector,
              leaves || to == TPosition::VECOUT ? Pipe::kStore : Pipe::kVector};
  }
}

// The ends of a TQue's path.
constexpr TPosition source_of(TPosition position) {
  switch (position) {
    case TPosition::A2:
    case TPosition::B2:
    case TPosition::C2:
    case TPosition::C2PIPE2GM:
      return TPosition::A1;
    default:
      return position == TPosition::VECIN || space_of(position) == Space::kMatrixCache
                 ? TPosition::GM
                 : position;
  }
}
constexpr TPosition destination_of(TPosition position) {
  return position == TPosition::VECOUT || position == TPosition::CO1 ? TPosition::GM : position;
}

// What is the same in all queues.
class Queue {
 public:
  constexpr Queue(Path path, int32_t depth) : path_(path), depth_(depth) {}

  [[nodiscard]] bool VacantInQue() const { return depth_ == 0 || queued_ < depth_; }
  [[nodiscard]] bool HasTensorInQue() const { return queued_ > 0; }
  [[nodiscard]] int32_t GetTensorCountInQue() const { return queued_; }
  [[nodiscard]] bool HasIdleBuffer() const {
    for (uint32_t i = 0; i < count_; ++i) {
      if (slots_[i].state == Slot::kFree) return true;
    }
    return false;
  }

  void FreeAllEvent() {
    for (uint32_t i = 0; i < count_; ++i) slots_[i].wait_until_freed(path_.producer);
  }

  void InitStartBufHandle(uint8_t* startBufhandle, uint8_t num, uint32_t /*len*/) {
    *this = {path_, depth_};
    slots_ = reinterpret_cast<Slot*>(startBufhandle);
    count_ = num;
    era_ = pipe_era();
  }

  template <class Pool>
  void InitBufHandle(Pool* bufPool, uint32_t index, uint8_t* /*bufhandle*/, uint32_t curPoolAddr,
                     uint32_t len) {
    check_range("index", index, 0, int64_t{count_} - 1);
    check_whole_blocks("curPoolAddr", curPoolAddr);
    slots_[index].view =
        View::reserve(path_.position, curPoolAddr, whole_blocks(len), bufPool != nullptr);
  }

  [[nodiscard]] bool twinpu_has_buffers() const { return era_ == pipe_era(); }

 protected:
  View allocate() {
    if (count_ == 0)
      twinpu_stop(Kind::kQueueMisuse, "is used on a queue that InitBuffer has given no buffers");
    if (!twinpu_has_buffers())
      twinpu_stop(Kind::kQueueMisuse,
                  "is used on a queue whose TPipe has taken its buffers back\nkeep the TPipe "
                  "alive while its queues are used, and call InitBuffer again after Reset");
    if (!HasIdleBuffer())
      twinpu_stop(Kind::kQueueMisuse,
                  "finds all %u buffers of the queue in use\ncall FreeTensor when done with a "
                  "tensor, or give InitBuffer more buffers",
                  count_);
    if (++in_use() > kMostInUse)
      twinpu_stop(Kind::kQueueMisuse,
                  "takes more than %u tensors at once from the queues of one TPosition",
                  kMostInUse);
    while (slots_[next_].state != Slot::kFree) next_ = (next_ + 1) % count_;
    Slot& slot = slots_[next_];
    next_ = (next_ + 1) % count_;
    slot.wait_until_freed(path_.producer);
    slot.state = Slot::kHeld;
    slot.refused_at = nullptr;
    return slot.view;
  }

  bool push(const View& view, Pipe producer) {
    Slot& slot = held(view);
    slot.refused_at = VacantInQue() ? nullptr : twinpu_core()->site;
    if (!VacantInQue()) return false;
    slot.queued_at = twinpu_core()->site;
    slot.state = Slot::kQueued;
    slot.view.tag = view.tag;
    (queued_++ == 0 ? head_ : tail_->next) = &slot;
    tail_ = &slot;
    issue(producer, Signal{slot.flag});
    return true;
  }

  View pop(Pipe consumer) {
    if (queued_ == 0) {
      for (uint32_t i = 0; i < count_; ++i) slots_[i].check_was_not_refused();
      twinpu_stop(Kind::kQueueMisuse,
                  "is used on an empty queue\ngive each DeQue an EnQue before it");
    }
    Slot& slot = *head_;
    head_ = slot.next;
    --queued_;
    slot.state = Slot::kHeld;
    issue(consumer, Wait{slot.flag});
    return slot.view;
  }

  void release(const View& view) {
    Slot& slot = held(view);
    slot.state = Slot::kFree;
    slot.was_freed = true;
    --in_use();
    issue(path_.consumer, Signal{slot.flag + 1});
  }

 private:
  [[nodiscard]] uint8_t& in_use() const {
    return state<PipeState>().in_use[static_cast<int>(path_.position)];
  }

  Slot& held(const View& view) {
    for (uint32_t i = 0; i < count_; ++i) {
      if (slots_[i].view.buffer != view.buffer) continue;
      if (slots_[i].state == Slot::kHeld) return slots_[i];
      twinpu_stop(Kind::kQueueMisuse, "is given a tensor that is already %s",
                  slots_[i].state == Slot::kFree ? "free" : "in the queue");
    }
    twinpu_stop(Kind::kQueueMisuse, "is given a tensor that is not from this queue");
  }

  Path path_;
  int32_t depth_;
  Slot* slots_ = nullptr;
  uint64_t era_ = 0;
  uint32_t count_ = 0;
  uint32_t next_ = 0;
  Slot* head_ = nullptr;
  Slot* tail_ = nullptr;
  int32_t queued_ = 0;
};

}  // namespace twinpu::ascend

namespace AscendC {

using TBufHandle = uint8_t*;

// Hints for the vendor's compiler, and formats that these chips do not have.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

TWINPU_SECTION("Queues and buffers")
TWINPU_API(TQue TQueBind AllocTensor EnQue DeQue FreeTensor VacantInQue HasTensorInQue
               GetTensorCountInQue HasIdleBuffer FreeAllEvent InitBufHandle InitStartBufHandle,
           "S", kYes, kYes)
template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind : public twinpu::ascend::Queue {
  static constexpr twinpu::ascend::Path kPath = twinpu::ascend::path_of(src, dst);

 public:
  static constexpr TPosition kTwinpuPosition = kPath.position;

  TQueBind() : Queue(kPath, depth) {}

  template <class T>
  LocalTensor<T> AllocTensor() {
    static_assert(depth > 0, "a queue of depth 0 takes the tensor as an argument");
    return LocalTensor<T>(allocate());
  }
  template <class T>
  void AllocTensor(LocalTensor<T>& tensor) {
    static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
    tensor = LocalTensor<T>(allocate());
  }

  template <class T>
  bool EnQue(const LocalTensor<T>& tensor) {
    return push(tensor.twinpu_view(), kPath.producer);
  }
  template <TPosition srcUserPos, TPosition dstUserPos, class T>
  bool EnQue(const LocalTensor<T>& tensor) {
    return push(tensor.twinpu_view(), twinpu::ascend::path_of(srcUserPos, dstUserPos).producer);
  }

  template <class T>
  LocalTensor<T> DeQue() {
    return DeQue<src, dst, T>();
  }
  template <TPosition srcUserPos, TPosition dstUserPos, class T>
  LocalTensor<T> DeQue() {
    static_assert(depth > 0, "a queue of depth 0 takes the tensor as an argument");
    return LocalTensor<T>(pop(twinpu::ascend::path_of(srcUserPos, dstUserPos).consumer));
  }
  template <class T>
  void DeQue(LocalTensor<T>& tensor) {
    static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
    tensor = LocalTensor<T>(pop(kPath.consumer));
  }

  template <class T>
  void FreeTensor(const LocalTensor<T>& tensor) {
    release(tensor.twinpu_view());
  }
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue : public TQueBind<twinpu::ascend::source_of(pos), twinpu::ascend::destination_of(pos),
                             depth, mask> {};

TWINPU_LIST_MISSING(TSCM, "a queue from a vector core into L1, for the Matmul class")

TWINPU_API(TBuf Get GetWithOffset, "S", kYes, kYes)
template <TPosition pos = TPosition::LCM>
class TBuf {
 public:
  static constexpr TPosition kTwinpuPosition = pos;

  template <class T>
  LocalTensor<T> Get() {
    return Get<T>(twinpu::ascend::count_in<PrimT<T>>(view_.bytes));
  }

  template <class T>
  LocalTensor<T> Get(uint32_t len) {
    return GetWithOffset<T>(len, 0);
  }

  template <class T>
  LocalTensor<T> GetWithOffset(uint32_t size, uint32_t bufOffset) {
    using namespace twinpu::ascend;
    if (view_.address == nullptr)
      twinpu_stop(Kind::kQueueMisuse, "is used on a TBuf that InitBuffer has not set up");
    check_whole_blocks("bufOffset", bufOffset);
    const uint64_t end = bufOffset + bytes_of<PrimT<T>>(size);
    if (end > view_.bytes)
      twinpu_stop(Kind::kOutOfBounds, "asks for %llu bytes of a TBuf that has %u",
                  static_cast<unsigned long long>(end), view_.bytes);
    LocalTensor<T> tensor(view_.from(bufOffset));
    tensor.SetSize(size);
    return tensor;
  }

  void InitStartBufHandle(TBufHandle /*startBufhandle*/, uint8_t num, uint32_t /*len*/) {
    twinpu::ascend::check_range("num", num, 1, 1);
    era_ = twinpu::ascend::pipe_era();
  }

  template <class Pool>
  void InitBufHandle(Pool* bufPool, uint32_t index, TBufHandle /*bufhandle*/, uint32_t curPoolAddr,
                     uint32_t len) {
    using namespace twinpu::ascend;
    check_range("index", index, 0, 0);
    check_whole_blocks("curPoolAddr", curPoolAddr);
    view_ = View::reserve(pos, curPoolAddr, whole_blocks(len), bufPool != nullptr);
  }

  [[nodiscard]] bool twinpu_has_buffers() const { return era_ == twinpu::ascend::pipe_era(); }

 private:
  twinpu::ascend::View view_;
  uint64_t era_ = 0;
};

}  // namespace AscendC
