#pragma once

// The language's own words, which bisheng declares before every source.

#include "twinpu/isa/probe.h"
#include "twinpu_ascend/launch.h"
#include "twinpu_ascend/types.h"

// The compiler turns <<<...>>> into a call of this.
#define $(...) ::twinpu::ascend::configure(__VA_ARGS__)

#define __global__ TWINPU_KERNEL
#define __aicore__
#define __host__
#define __vector__
#define __simd_vf__ TWINPU_TASK
#define __simd_callee__
#define __cube__ TWINPU_UNSUPPORTED("a cube kernel")
#define __mix__(cube, vector) \
  __attribute__((             \
      diagnose_if((cube) != 0, "a kernel with cube cores is not supported by twinpu", "error")))
#define __simt_vf__ TWINPU_UNSUPPORTED("SIMT")
#define __aicpu__ TWINPU_UNSUPPORTED("an AI CPU kernel")

#define __gm__ TWINPU_IN_SPACE(kGlobal)
#define __ubuf__ TWINPU_IN_SPACE(kVector)
#define __cbuf__ TWINPU_IN_SPACE(kMatrixCache)
#define __ca__ TWINPU_IN_SPACE(kMatrixLeft)
#define __cb__ TWINPU_IN_SPACE(kMatrixRight)
#define __cc__ TWINPU_IN_SPACE(kMatrixSum)
#define GM_ADDR uint8_t*

// Every kernel runs on vector cores.
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)

TWINPU_BUILTIN_VARIABLE(int64_t, block_idx, twinpu::ascend::kBlockIdx);
TWINPU_BUILTIN_VARIABLE(int64_t, block_num, twinpu::ascend::kBlockNum);

enum pipe_t : uint8_t {
  PIPE_S = static_cast<uint8_t>(twinpu::isa::Pipe::kScalar),
  PIPE_V = static_cast<uint8_t>(twinpu::isa::Pipe::kVector),
  PIPE_M = static_cast<uint8_t>(twinpu::isa::Pipe::kMatrix),
  PIPE_MTE1 = static_cast<uint8_t>(twinpu::isa::Pipe::kMove),
  PIPE_MTE2 = static_cast<uint8_t>(twinpu::isa::Pipe::kLoad),
  PIPE_MTE3 = static_cast<uint8_t>(twinpu::isa::Pipe::kStore),
  PIPE_FIX = static_cast<uint8_t>(twinpu::isa::Pipe::kDrain),
  PIPE_ALL = twinpu::chip::kPipeCount,
};

enum event_t : uint8_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};
