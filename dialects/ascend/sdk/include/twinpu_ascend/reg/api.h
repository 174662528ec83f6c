#pragma once

// The whole Reg API, and the older names of some of it.

#include "twinpu_ascend/reg/convert.h"
#include "twinpu_ascend/reg/rearrange.h"
#include "twinpu_ascend/reg/reduce.h"
#include "twinpu_ascend/reg/unaligned.h"

namespace AscendC::Reg {

#define TWINPU_OLDER_REDUCE(name, type)                                      \
  template <class T = DefaultType, class S, class V>                         \
  TWINPU_INLINE void name(S& dstReg, const V& srcReg, const MaskReg& mask) { \
    Reduce<ReduceType::type>(dstReg, srcReg, mask);                          \
  }
#define TWINPU_OLDER_LOGIC(name)                                   \
  template <class... Masks>                                        \
  TWINPU_INLINE void Mask##name(MaskReg& dst, Masks&... sources) { \
    name(dst, sources...);                                         \
  }

TWINPU_SECTION("Reg: older names")
TWINPU_REG_API(Reg::ReduceSum Reg::ReduceMax Reg::ReduceMin, kRegReduced)
TWINPU_OLDER_REDUCE(ReduceSum, SUM)
TWINPU_OLDER_REDUCE(ReduceMax, MAX)
TWINPU_OLDER_REDUCE(ReduceMin, MIN)
TWINPU_REG_API(Reg::MaskNot Reg::MaskAnd Reg::MaskOr Reg::MaskXor, kYes)
TWINPU_OLDER_LOGIC(Not)
TWINPU_OLDER_LOGIC(And)
TWINPU_OLDER_LOGIC(Or)
TWINPU_OLDER_LOGIC(Xor)

#undef TWINPU_OLDER_LOGIC
#undef TWINPU_OLDER_REDUCE

}  // namespace AscendC::Reg
