#pragma once

// Vector functions, and the special register that they share with scalar code.

#include "twinpu_ascend/reg/registers.h"
#include "twinpu_ascend/repeat.h"

namespace twinpu::ascend::reg {

// The AR register.
struct Squeezed {
  static constexpr Family kFamily = kTaskModes;

  int64_t bytes;       // of all that Squeeze has kept since ClearSpr
  int64_t last_bytes;  // of the latest Squeeze
  bool awaits_store;
};

// The mode registers that a vector function reads.
struct TaskModes {
  static TaskModes current() {
    return {control(), {vector_registers().masked_off[0], vector_registers().masked_off[1]}};
  }
  void restore() const {
    control() = modes;
    set_mask(~masked_off[1], ~masked_off[0]);
  }

  Control modes;
  uint64_t masked_off[2];
};

// Runs `call` in its turn on the vector pipe, under the modes of now.
template <class Call>
void run_as_task(Call call) {
  if (!does_vector_work()) return;
  auto in_modes = [call, then = TaskModes::current()]() mutable {
    const TaskModes now = TaskModes::current();
    then.restore();
    call();
    now.restore();
  };
  using Whole = decltype(in_modes);
  const auto run = [](const void* copy) { Whole (*static_cast<const Whole*>(copy))(); };
  issue(Pipe::kVector, Task{run, &in_modes, sizeof in_modes}, Order::kManual);
}

}  // namespace twinpu::ascend::reg

TWINPU_SECTION("Reg: vector functions")
TWINPU_REG_API(asc_vf_call VF_CALL, kYes)
template <auto funcPtr, class... Args>
void asc_vf_call(Args... args) {
  using namespace twinpu::ascend::reg;
  twinpu::ascend::require<kIs3510>();
  if constexpr (!((__is_scalar(Args) || contains<Args>(kRegAny)) && ...))
    twinpu_reject("can pass only pointers and numbers to a vector function");
  run_as_task([=]() mutable { funcPtr(args...); });
}

namespace AscendC {

template <auto funcPtr, class... Args>
void VF_CALL(Args... args) {
  asc_vf_call<funcPtr>(args...);
}

enum class SpecialPurposeReg : uint8_t { AR };

TWINPU_REG_API(GetSpr ClearSpr Reg::ClearSpr, kYes)
template <SpecialPurposeReg spr>
int64_t GetSpr() {
  using namespace twinpu::ascend;
  require<kIs3510 && spr == SpecialPurposeReg::AR>();
  await_registers();
  return state<reg::Squeezed>().bytes;
}

template <SpecialPurposeReg spr>
void ClearSpr() {
  using namespace twinpu::ascend;
  require<kIs3510 && spr == SpecialPurposeReg::AR>();
  reg::run_as_task([] { state<reg::Squeezed>() = {}; });
}

namespace Reg {

template <SpecialPurposeReg spr>
TWINPU_INLINE void ClearSpr() {
  using namespace twinpu::ascend::reg;
  require_reg_if<spr == SpecialPurposeReg::AR>();
  state<Squeezed>() = {};
}

}  // namespace Reg

}  // namespace AscendC
