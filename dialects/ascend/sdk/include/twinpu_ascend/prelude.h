#pragma once

// The language's own words, which bisheng declares before every source.

#include "twinpu/isa/probe.h"
#include "twinpu_ascend/launch.h"
#include "twinpu_ascend/simt/language.h"
#include "twinpu_ascend/types.h"

// The compiler turns <<<...>>> into a call of this.
#define $(...) ::twinpu::ascend::configure(__VA_ARGS__)

// The KB of reserved UB that the compiler's flags free.
#ifndef TWINPU_UNRESERVED
#define TWINPU_UNRESERVED 0
#define TWINPU_ASCEND_KERNEL TWINPU_KERNEL
#else
#define TWINPU_ASCEND_KERNEL \
  TWINPU_KERNEL TWINPU_TRAIT(uint64_t{TWINPU_UNRESERVED} << ::twinpu::ascend::kUnreservedShift)
#endif

#define TWINPU_PRINTING  // see asc_printf.h

#ifdef TWINPU_ENABLE_SIMT
#define __global__ TWINPU_ASCEND_KERNEL TWINPU_PRINTING __simt_vf__
#else
#define __global__ TWINPU_ASCEND_KERNEL TWINPU_PRINTING
#endif

// With -dc, other files may define or call such a function.
#ifdef TWINPU_RELOCATABLE
#define __aicore__ TWINPU_IN_SPACE(kGlobal)
#define __host__
#elif defined(TWINPU_HOST_VIEW)
#define __aicore__ __attribute__((annotate("twinpu.for_device")))
#define __host__ __attribute__((annotate("twinpu.for_host")))
#else
#define __aicore__
#define __host__
#endif
#define __vector__ TWINPU_TRAIT(::twinpu::ascend::kOnlyVector)
#define __cube__ TWINPU_TRAIT(::twinpu::ascend::kOnlyCube)
#define __mix__(cube, vector)                                                \
  TWINPU_TRAIT(::twinpu::ascend::mix_trait(cube, vector))                    \
  __attribute__((diagnose_if(::twinpu::ascend::mix_trait(cube, vector) == 0, \
                             "__mix__ takes (0, 1), (1, 0), (1, 1) or (1, 2)", "error")))
// A launch always has all the cores that it asks for, as in batch mode.
#define __schedmode__(mode)
#define __inout_pipe__(...)
#define __simd_vf__ TWINPU_TASK
#define __simd_callee__
#define __aicpu__ TWINPU_UNSUPPORTED("an AI CPU kernel")

#define __gm__ TWINPU_IN_SPACE(kGlobal)
#define __ubuf__ TWINPU_IN_SPACE(kVector)
#define __cbuf__ TWINPU_IN_SPACE(kMatrixCache)
#define __ca__ TWINPU_IN_SPACE(kMatrixLeft)
#define __cb__ TWINPU_IN_SPACE(kMatrixRight)
#define __cc__ TWINPU_IN_SPACE(kMatrixSum)
#define __biasbuf__ TWINPU_IN_SPACE(kMatrixBias)
#define __fbuf__ TWINPU_IN_SPACE(kMatrixScale)
#define __ssbuf__ TWINPU_IN_SPACE(kShared)
#define __kfc_workspace__
#define GM_ADDR uint8_t*

// Both kinds of core run the same code here, so these are decided when it runs.
#define ASCEND_IS_AIV (::g_coreType == ::twinpu::ascend::kVectorCores)
#define ASCEND_IS_AIC (::g_coreType == ::twinpu::ascend::kCubeCores)
#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC

#define KERNEL_TASK_TYPE_DEFAULT(value) ::twinpu::ascend::declare_trait<1U << (value)>()

enum KernelMetaType : uint8_t {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
};

namespace twinpu::ascend {
// Gives the bits to every kernel that reaches the call.
template <uint64_t kBits>
TWINPU_TRAIT(kBits)
void declare_trait() {}

#ifdef TWINPU_ENABLE_SIMT
inline Launch configure(dim3 blocks, dim3 threads, size_t dynamic_ub = 0, void* stream = nullptr,
                        const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
  return {submit,
          {1,
           dynamic_ub,
           stream,
           {blocks.x, blocks.y, blocks.z},
           {threads.x, threads.y, threads.z},
           true},
          file,
          line};
}
#else
// The second argument may be nullptr.
template <class Bytes = int>
Launch configure(int64_t blocks, Bytes dynamic_ub = 0, void* stream = nullptr,
                 const char* file = __builtin_FILE(), unsigned line = __builtin_LINE()) {
  return {submit, {blocks, (uint64_t)dynamic_ub, stream}, file, line};
}

template <class Blocks, class Threads>
__attribute__((unavailable("a launch with threads needs --enable-simt"))) Launch
configure(Blocks blocks, Threads threads, size_t dynamic_ub, void* stream);
#endif
}  // namespace twinpu::ascend

constexpr uint32_t ASC_UB_SIZE =
    TWINPU_ARCH == 3510 ? (248 + TWINPU_UNRESERVED) * 1024 : (192 * 1024) - 256;
constexpr uint32_t ASC_L1_SIZE = (512 * 1024) - (TWINPU_ARCH == 3510 ? 0 : 256);
constexpr uint32_t ASC_L0A_SIZE = 64 * 1024;
constexpr uint32_t ASC_L0B_SIZE = 64 * 1024;
constexpr uint32_t ASC_L0C_SIZE = (TWINPU_ARCH == 3510 ? 256 : 128) * 1024;
constexpr uint32_t ASC_BT_SIZE = (TWINPU_ARCH == 3510 ? 4 : 1) * 1024;

TWINPU_BUILTIN_VARIABLE(int64_t, block_idx, twinpu::ascend::kBlockIdx);
TWINPU_BUILTIN_VARIABLE(int64_t, block_num, twinpu::ascend::kBlockNum);
TWINPU_BUILTIN_VARIABLE(int32_t, g_coreType, twinpu::ascend::kCoreType);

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
