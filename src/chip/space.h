#pragma once

// The memories and pipes that a chip may have. Compiled into kernels, so C++17 and no library.

namespace twinpu::chip {

enum class Space : unsigned char {
  kGlobal,       // GDRAM, GM
  kVector,       // NRAM, UB
  kWeight,       // WRAM
  kShared,       // SRAM, one per cluster
  kPrivate,      // LDRAM
  kMatrixCache,  // L1
  kMatrixLeft,   // L0A
  kMatrixRight,  // L0B
  kMatrixSum,    // L0C
  kMatrixBias,   // BT
  kMatrixScale,  // FB
  kLeftScale,    // L0A_MX
  kRightScale,   // L0B_MX, or the indices of sparse weights
  kRegister,     // a value of the scalar unit, not addressable by users
};
constexpr int kSpaceCount = static_cast<int>(Space::kRegister);

enum class Pipe : unsigned char {
  kScalar,
  kVector,  // Compute, V
  kMatrix,  // M
  kLoad,    // IO, MTE2
  kMove,    // Move, MTE1
  kStore,   // MTE3
  kDrain,   // FIX
};
constexpr int kPipeCount = static_cast<int>(Pipe::kDrain) + 1;

using PipeSet = unsigned char;
constexpr PipeSet kAllPipes = (1U << kPipeCount) - 1;
constexpr PipeSet only(Pipe pipe) { return 1U << static_cast<unsigned>(pipe); }

}  // namespace twinpu::chip
