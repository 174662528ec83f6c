// The chips as data. docs/chips.md says which figures are published and which are assumed.

#include "twinpu/base/arithmetic.h"
#include "twinpu/chip/chip.h"

namespace twinpu::chip {
namespace {

constexpr std::array<Memory, 5> mlu(std::uint64_t gdram_gib, std::uint64_t nram_kib,
                                    std::uint64_t wram_kib, std::uint32_t wram_banks,
                                    std::uint64_t sram_kib) {
  return {{
      {Space::kGlobal, "GDRAM", gdram_gib * kGiB, 64},
      {Space::kVector, "NRAM", nram_kib * kKiB, 64},
      {Space::kWeight, "WRAM", wram_kib * kKiB, 8, wram_banks},
      {Space::kShared, "SRAM", sram_kib * kKiB, 64},
      {Space::kPrivate, "LDRAM", 32 * kMiB, 64},
  }};
}

// dav-2201 lacks the last three.
constexpr std::array<Memory, 11> ascend(std::uint64_t gm_gib, std::uint64_t ub_kib,
                                        std::uint64_t ub_reserved, std::uint64_t l0c_kib,
                                        std::uint64_t bt_kib, std::uint64_t fb_kib) {
  return {{
      {Space::kGlobal, "GM", gm_gib * kGiB, 512},
      {Space::kVector, "UB", (ub_kib * kKiB) - ub_reserved, 32, 1, true, ub_reserved},
      {Space::kMatrixCache, "L1", 512 * kKiB, 32, 1, true},
      {Space::kMatrixLeft, "L0A", 64 * kKiB, 512, 1, true},
      {Space::kMatrixRight, "L0B", 64 * kKiB, 512, 1, true},
      {Space::kMatrixSum, "L0C", l0c_kib * kKiB, 64, 1, true},
      {Space::kMatrixBias, "BT", bt_kib * kKiB, 64, 1, true},
      {Space::kMatrixScale, "FB", fb_kib * kKiB, 64, 1, true},
      {Space::kLeftScale, "L0A_MX", 4 * kKiB, 32, 1, true},
      {Space::kRightScale, "L0B_MX", 4 * kKiB, 32, 1, true},
      {Space::kShared, "SSBuffer", 3 * kKiB, 32},
  }};
}

constexpr auto kMtp270 = mlu(16, 512, 1024, 64, 2048);
constexpr auto kMtp290 = mlu(32, 512, 512, 64, 2048);
constexpr auto kMtp372 = mlu(24, 768, 1024, 16, 4096);
constexpr auto kMtp592 = mlu(48, 512, 512, 16, 2048);
// It has none of the memories after FB, but one for the indices of sparse weights.
constexpr auto kDav2201 = [] {
  std::array<Memory, 9> memories;
  std::copy_n(ascend(64, 192, (8 * kKiB) + 256, 128, 1, 2).begin(), 8, memories.begin());
  memories.back() = {Space::kRightScale, "L0B_INDEX", 16 * kKiB, 32, 1, true};
  return memories;
}();
constexpr auto kDav3510 = ascend(64, 256, 8 * kKiB, 256, 4, 4);

using PipeNames = std::array<std::string_view, kPipeCount>;
constexpr PipeNames kMluPipes = {"scalar", "Compute", "", "IO", "Move"};
constexpr PipeNames kAscendPipes = {"S", "V", "M", "MTE2", "MTE1", "MTE3", "FIX"};

constexpr PipeSet kS = only(Pipe::kScalar);
constexpr PipeSet kV = only(Pipe::kVector);
constexpr PipeSet kM = only(Pipe::kMatrix);
constexpr PipeSet kIn = only(Pipe::kLoad);
constexpr PipeSet kMove = only(Pipe::kMove);
constexpr PipeSet kOut = only(Pipe::kStore);

// Each pipe works in order, after the scalar code that issues to it.
constexpr Ordering kMluOrder = {
    kS | kV | kIn | kMove, {kS, kS | kV, 0, kS | kIn, kS | kMove}, {kV}};
constexpr std::array<PipeSet, kPipeCount> kAutoSync = {kV | kIn | kOut, kS | kV, kM, kS, 0, kS};
constexpr Ordering k2201Order = {kAllPipes, {kS}, kAutoSync, kM | kMove};
constexpr Ordering k3510Order = {kAllPipes, {kS, kV}, kAutoSync, kM | kMove};

constexpr std::array<Chip, 6> kChips = {{
    {"mtp_270",
     "MLU270",
     "BANG C",
     270,
     4,
     4,
     0,
     kMtp270,
     kMluPipes,
     kMluOrder,
     {0, 102.4, 128},
     true},
    {"mtp_290",
     "MLU290",
     "BANG C",
     290,
     16,
     4,
     0,
     kMtp290,
     kMluPipes,
     kMluOrder,
     {0, 1024, 128},
     true},
    {"mtp_372",
     "MLU370",
     "BANG C",
     372,
     8,
     4,
     0,
     kMtp372,
     kMluPipes,
     kMluOrder,
     {1.0, 307.2, 128},
     true},
    {"mtp_592", "MLU590", "BANG C", 592, 8, 4, 0, kMtp592, kMluPipes, kMluOrder, {0, 2400, 0}},
    {"dav-2201",
     "Ascend910B",
     "Ascend C",
     2201,
     24,
     2,
     1,
     kDav2201,
     kAscendPipes,
     k2201Order,
     {1.85, 1800, 256, 5000, 192 * kMiB},
     false,
     /*has_scalar_cache=*/true},
    {"dav-3510",
     "Ascend950",
     "Ascend C",
     3510,
     32,
     2,
     1,
     kDav3510,
     kAscendPipes,
     k3510Order,
     {1.65, 1600, 256, 5000, 128 * kMiB},
     false,
     /*has_scalar_cache=*/true},
}};

}  // namespace

std::span<const Chip> all() { return kChips; }

}  // namespace twinpu::chip
