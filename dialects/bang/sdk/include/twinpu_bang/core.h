#pragma once

// The language's own words, and what all the builtins share.

#include "twinpu/isa/listing.h"
#include "twinpu_bang/launch.h"

// Programs write `inline __mlu_func__` too.
#pragma clang diagnostic ignored "-Wduplicate-decl-specifier"

#define __mlu_global__ TWINPU_KERNEL
#define __mlu_entry__ TWINPU_KERNEL
#define __mlu_func__ inline
#define __mlu_vector__ inline
#define __mlu_builtin__
#define __mlu_host__
#define __mlu_device__ TWINPU_IN_SPACE(kGlobal)
#define __mlu_const__ TWINPU_IN_SPACE(kGlobal)
#define __nram__ TWINPU_IN_SPACE(kVector)
#define __wram__ TWINPU_IN_SPACE(kWeight)
#define __mlu_shared__ TWINPU_IN_SPACE(kShared)
#define __ldram__ TWINPU_IN_SPACE(kPrivate)

using half = twinpu::isa::Half;
using bfloat16_t = twinpu::isa::Bfloat16;
using int8 = int8_t;
using int16 = int16_t;
using int4x2_t = twinpu::isa::Int4x2;

TWINPU_BUILTIN_VARIABLE(int, taskId, twinpu::bang::kTaskId);
TWINPU_BUILTIN_VARIABLE(int, taskIdX, twinpu::bang::kTaskIdX);
TWINPU_BUILTIN_VARIABLE(int, taskIdY, twinpu::bang::kTaskIdY);
TWINPU_BUILTIN_VARIABLE(int, taskIdZ, twinpu::bang::kTaskIdZ);
TWINPU_BUILTIN_VARIABLE(int, taskDim, twinpu::bang::kTaskDim);
TWINPU_BUILTIN_VARIABLE(int, taskDimX, twinpu::bang::kTaskDimX);
TWINPU_BUILTIN_VARIABLE(int, taskDimY, twinpu::bang::kTaskDimY);
TWINPU_BUILTIN_VARIABLE(int, taskDimZ, twinpu::bang::kTaskDimZ);
TWINPU_BUILTIN_VARIABLE(int, coreId, twinpu::bang::kCoreId);
TWINPU_BUILTIN_VARIABLE(int, coreDim, twinpu::bang::kCoreDim);
TWINPU_BUILTIN_VARIABLE(int, clusterId, twinpu::bang::kClusterId);
TWINPU_BUILTIN_VARIABLE(int, clusterDim, twinpu::bang::kClusterDim);

inline bool __is_mpu() {
  return twinpu_core()->ids[twinpu::bang::kCoreId] == twinpu::bang::kMpuCoreId;
}
inline bool __is_ipu() { return !__is_mpu(); }

extern "C" int __bang_printf(const char* format, ...) __asm__("twinpu_printf");

namespace twinpu::bang {

using namespace isa;

// The first digit of the chip's number.
constexpr int kGeneration = TWINPU_ARCH / 100;
constexpr bool kIs2xx = kGeneration == 2;

constexpr TypeSet kHalfAndFloat = kTypes<half, float>;
constexpr TypeSet kSignedInts = kTypes<int8_t, int16_t, int32_t>;
constexpr TypeSet kUnsignedInts = kTypes<uint8_t, uint16_t, uint32_t>;
constexpr TypeSet kInts = kSignedInts | kUnsignedInts;
constexpr TypeSet kSigned = kFloatTypes | kSignedInts;
constexpr TypeSet kEveryType = kFloatTypes | kInts;

// Nearly every builtin gains integers with 3xx, and bfloat16 with 5xx.
constexpr TypeSet kChipTypes =
    kHalfAndFloat | (kGeneration >= 3 ? kInts : 0) | (kGeneration >= 5 ? kFloatTypes : 0);

// What this chip has of the types that a builtin takes from generation `first` on.
constexpr TypeSet on_chip(TypeSet legal, int first = 2) {
  return kGeneration >= first ? legal & kChipTypes : 0;
}
constexpr TypeSet by_chip(TypeSet on_2xx, TypeSet on_3xx, TypeSet on_5xx) {
  return kGeneration == 2 ? on_2xx : kGeneration == 3 ? on_3xx : on_5xx;
}
// For listing a builtin that takes bytes, or has its types in its name.
constexpr TypeSet since(int first) { return kGeneration >= first ? kTypes<void*> : 0; }

template <bool kAvailable>
void require() {
  if constexpr (!kAvailable) twinpu_reject("is not available on " TWINPU_CHIP_NAME);
}

// For an overload of a builtin that the chip may have in other forms.
template <bool kAvailable>
void require_form() {
  if constexpr (!kAvailable) twinpu_reject("is not available on " TWINPU_CHIP_NAME " in this form");
}

template <class T, TypeSet kLegal, int kSince = 2>
void require() {
  require<contains<T>(on_chip(kLegal, kSince))>();
}

inline Pointer nram(const void* address) { return {address, Space::kVector, kIs2xx ? 64 : 1}; }

inline void check_positive(uint64_t size) {
  if (size == 0) twinpu_fault("is given a size of 0");
}

inline void check_multiple(uint64_t bytes, uint32_t multiple) {
  check_positive(bytes);
  if (bytes % multiple == 0) return;
  twinpu_stop(Kind::kMisaligned,
              "is given %llu bytes, but " TWINPU_CHIP_NAME
              " needs a multiple of %u\nround the count up, and make the buffers as long",
              static_cast<unsigned long long>(bytes), multiple);
}

// The length of a vector, which only 2xx chips restrict.
inline void check_length(uint64_t bytes, uint32_t multiple_on_2xx = 128) {
  check_multiple(bytes, kIs2xx ? multiple_on_2xx : 1);
}

// The vendor counts segments from 0.
inline Repeat segments(uint32_t last, int64_t stride) { return {uint64_t{last} + 1, stride}; }

inline void check_stride(Repeat repeat, uint64_t bytes, const char* side = "destination") {
  if (repeat.count == 1 || static_cast<uint64_t>(__builtin_llabs(repeat.stride)) >= bytes) return;
  twinpu_stop(Kind::kOverlap, "is given a %s stride of %lld bytes, less than a segment's %llu",
              side, static_cast<long long>(repeat.stride), static_cast<unsigned long long>(bytes));
}

inline void check_stride_multiple(int64_t stride, uint32_t multiple) {
  if (stride % multiple == 0) return;
  twinpu_stop(Kind::kMisaligned, "is given a stride of %lld bytes, which is not a multiple of %u",
              static_cast<long long>(stride), multiple);
}

inline void check_fix_position(int position) {
  if (position < -127 || position > 127)
    twinpu_fault("is given a fix_position of %d, outside [-127, 127]", position);
}

// Operands longer than this leave their buffers, which is the better thing to report.
inline bool is_plausible(const Pass& pass) {
  return pass.to_bytes + pass.from_bytes <= uint64_t{__MLU_NRAM_SIZE__} * 2048;
}

inline void check_apart(const Pass& pass, const char* to = "destination",
                        const char* from = "source") {
  if (pass.overlaps() && is_plausible(pass))
    twinpu_error(Kind::kOverlap,
                 "is given a %s that overlaps its %s\ngive the %s a buffer of its own", to, from,
                 to);
}

// The guide lets these operands overlap, but does not say what comes of it unless they coincide.
inline void check_keeps_behind(const Pass& pass, bool reads_again = false) {
  if ((reads_again ? pass.overlaps() : pass.overtakes()) && is_plausible(pass)) {
    twinpu_warn(
        Kind::kOverlap,
        "writes over part of a source before it has read it, so the result depends on the chip"
        "\ngive the destination a buffer of its own");
  }
}

}  // namespace twinpu::bang

TWINPU_SECTION("Control")
TWINPU_LIST(__is_ipu, "Scalar", "", since(2))
TWINPU_LIST(__is_mpu, "Scalar", "", since(2))
TWINPU_LIST(__bang_printf, "Scalar", "Also as `printf`.", since(2))
