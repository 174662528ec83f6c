#pragma once

// The element types that the language adds.

#include "twinpu/isa/type.h"

using half = twinpu::isa::Half;
using bfloat16_t = twinpu::isa::Bfloat16;
using fp8_e4m3fn_t = twinpu::isa::Fp8E4M3;
using fp8_e5m2_t = twinpu::isa::Fp8E5M2;
using fp8_e8m0_t = twinpu::isa::Fp8E8M0;
using hifloat8_t = twinpu::isa::HiFloat8;
using fp4x2_e2m1_t = twinpu::isa::Fp4E2M1x2;
using fp4x2_e1m2_t = twinpu::isa::Fp4E1M2x2;
using int4x2_t = twinpu::isa::Int4x2;
using complex32 = twinpu::isa::Complex<half>;
using complex64 = twinpu::isa::Complex<float>;

using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace AscendC {

using ::fp4x2_e1m2_t;
using ::fp4x2_e2m1_t;
using ::fp8_e4m3fn_t;
using ::fp8_e5m2_t;
using ::fp8_e8m0_t;
using twinpu::isa::Complex;

// Its size is 1, but tensors count it in half bytes.
using int4b_t = int4x2_t;

}  // namespace AscendC

using AscendC::int4b_t;
