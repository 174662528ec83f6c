#pragma once

// What the cube's calls share: its memories, the layouts in them, and its mode registers.

#include "twinpu_ascend/modes.h"
#include "twinpu_ascend/tensor.h"

namespace AscendC {

constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;

}  // namespace AscendC

namespace twinpu::ascend::cube {

constexpr Space kL1 = Space::kMatrixCache;
constexpr Space kL0A = Space::kMatrixLeft;
constexpr Space kL0B = Space::kMatrixRight;
constexpr Space kL0C = Space::kMatrixSum;
constexpr Space kBT = Space::kMatrixBias;
constexpr Space kFB = Space::kMatrixScale;

// A fractal has 16 rows of one block or, in L0C, of 16 sums.
constexpr uint32_t kSide = Tiles::kRows;
constexpr int64_t kFractal = int64_t{kSide} * kBlock;
constexpr int64_t kSumRow = 64;
constexpr int64_t kSumFractal = kSide * kSumRow;

constexpr TypeSet k16Bits = kTypes<int16_t, uint16_t, half, bfloat16_t>;
constexpr TypeSet k32Bits = kTypes<int32_t, uint32_t, float>;
constexpr TypeSet kPlainTypes = kBytes | k16Bits | k32Bits;
constexpr TypeSet kInt4 = kTypes<Int4x2>;
constexpr TypeSet kFp8Factors = kTypes<Fp8E4M3, Fp8E5M2>;

constexpr uint32_t parts(uint32_t count, uint32_t size) { return (count + size - 1) / size; }
constexpr uint32_t per_block(Type type) { return kBlock * 8 / bits_of(type); }

constexpr uint16_t alignment_in(Space space) {
  if (space == Space::kGlobal) return 1;
  if (space == kL0A || space == kL0B) return kFractal;
  if (space == kFB) return 128;
  return space == kL0C || space == kBT ? 64 : kBlock;
}

// An operand that has to be in `space`.
template <class T>
Pointer in(Space space, const AscendC::LocalTensor<T>& tensor) {
  return tensor.twinpu_view().pointer(alignment_in(space), space);
}

inline Pointer in(Space space, const void* address) {
  const auto place = reinterpret_cast<uint64_t>(address);
  if (space == Space::kGlobal || place >= kMostOffset) return {address, space, alignment_in(space)};
  const Reservation found = twinpu_at_place(space, place, kMostOffset);
  return {found.address, space, alignment_in(space), found.buffer};
}

inline Pointer at_address(Space space, uint64_t address) {
  return in(space, reinterpret_cast<const void*>(address));
}

// In whichever of the two memories it is.
template <class T>
Pointer in_either(Space first, Space second, const AscendC::LocalTensor<T>& tensor) {
  return in(tensor.twinpu_view().space == second ? second : first, tensor);
}

inline Pointer unaligned(Pointer pointer) {
  pointer.alignment = 1;
  return pointer;
}

// The same address on another core of a mixed kernel. The cube core is core 0.
inline Pointer on_core(Pointer pointer, uint32_t core) {
  const Reservation other = twinpu_in_core(pointer.address, kMostOffset, core);
  return {other.address, pointer.space, pointer.alignment, other.buffer};
}

// What goes with an operand in L0A or L0B lies at a fixed fraction of its address: the MX scales of
// dav-3510, and the indices of sparse weights on dav-2201.
inline Pointer companion_of(const Pointer& operand) {
  return at_address(operand.space == kL0A ? Space::kLeftScale : Space::kRightScale,
                    twinpu_place_of(operand.space, operand.address) / (kIs3510 ? 16 : 4));
}

// Programs name those scales by a sixteenth of their operand's address.
inline Pointer scales_at(Space space, uint64_t sixteenth) {
  if (sixteenth * 16 < kMostOffset) return at_address(space, sixteenth);
  return companion_of(at_address(space == Space::kLeftScale ? kL0A : kL0B, sixteenth * 16));
}

// Fractals that are `down` and `across` fractals from their neighbours.
inline Tiles fractals(Pointer start, Type type, int64_t down, int64_t across) {
  return {start, type, kBlock, kBlock, down * kFractal, across * kFractal};
}

// Sums in L0C, whose columns of fractals are `stride` rows apart.
inline Tiles sums(Pointer start, Type type, int64_t stride, int64_t row_step = 1) {
  return {start, type, kSumRow, row_step * kSumRow, row_step * kSumFractal, stride * kSumRow};
}

// The vendor's compiler orders nothing on a cube core.
template <class Descriptor>
void emit(Pipe pipe, const Descriptor& descriptor) {
  issue(pipe, descriptor, Order::kManual);
}

inline Pipe pipe_from(const Pointer& source) {
  return source.space == Space::kGlobal ? Pipe::kLoad : Pipe::kMove;
}

[[noreturn]] inline void lacks(const char* what) {
  twinpu_fault("%s is not available on " TWINPU_CHIP_NAME, what);
}

[[noreturn]] inline void unsupported(const char* what) {
  twinpu_stop(Kind::kUnsupported, "%s is not supported by twinpu", what);
}

inline void check_multiple(const char* what, uint32_t value, uint32_t factor) {
  if (value % factor != 0)
    twinpu_fault("is given %s = %u, which must be a multiple of %u", what, value, factor);
}

struct FeatureMap {
  uint16_t height;
  uint16_t width;
  uint8_t margins[4];  // left, right, top and bottom
};

// Matrices that one instruction moves, and the bytes between their starts.
struct Batch {
  uint32_t count = 1;
  int64_t from_stride = 0;
  int64_t to_stride = 0;
};

struct Modes {
  static constexpr Family kFamily = kCubeModes;

  // What a 3D load obeys. fMatrixCtrl picks one of the two.
  struct Unfolding {
    FeatureMap map;
    uint64_t repeat;  // the register, with the lowest bit of its count flipped
    uint32_t padding;
  } unfolding[2];
  uint32_t boundary;
  bool rounds_to_hf32;
  bool hf32_ties_inward;

  // Of copies from L0C.
  bool has_cleared_units;
  uint16_t row_step;
  float slope;
  uint64_t factor;
  uint64_t factors_address;
  uint64_t slopes_address;
  struct {
    uint32_t count;
    uint32_t from_stride;
    uint32_t to_stride;
  } matrices;

  // A bit for each fractal of L0C.
  uint32_t full_units[8];
  uint32_t drained_units[8];  // and the M pipe has not yet waited for that

  // Of the C API's copies to L1.
  uint64_t nz_fields;
  uint32_t l1_padding;
  struct {
    uint32_t extra_turns;  // beyond the first
    uint32_t to_stride;
    uint64_t from_stride;
  } loops[2];
};

inline Modes& modes() { return state<Modes>(); }

// With unitFlag, Mmad waits for its fractals to be empty and Fixpipe for them to be full, and 3
// then flips them. Here a pipe waits for all that the other was given before.
inline void pass_units(Pipe pipe, uint32_t unit_flag, const Tiles& tiles, uint32_t rows,
                       uint32_t columns) {
  if (unit_flag == 0) return;
  if (unit_flag != 2 && unit_flag != 3)
    twinpu_fault("is given unitFlag = %u, which must be 0, 2 or 3", unit_flag);
  Modes& units = modes();
  const bool drains = pipe == Pipe::kDrain;
  bool waits = drains;
  const uint64_t start = twinpu_place_of(kL0C, tiles.start.address);
  for (uint32_t column = 0; column < parts(columns, kSide); ++column) {
    for (uint32_t row = 0; row < parts(rows, kSide); ++row) {
      const uint64_t unit = (start + (column * tiles.across) + (row * tiles.down)) / kSumFractal;
      const uint32_t word = unit / 32 % 8;
      const uint32_t bit = 1U << (unit % 32);
      if (((units.full_units[word] & bit) != 0) != drains) {
        twinpu_stop(Kind::kDeadlock, "waits for a unit flag that no earlier %s\n%s",
                    drains ? "Mmad has set" : "Fixpipe has cleared",
                    "give unitFlag = 3 to the last Mmad and the last Fixpipe of each fractal");
      }
      waits |= (units.drained_units[word] & bit) != 0;
      if (unit_flag == 2) continue;
      units.full_units[word] ^= bit;
      if (drains) units.drained_units[word] |= bit;
    }
  }
  if (!waits) return;
  issue(pipe, Fence{only(drains ? Pipe::kMatrix : Pipe::kDrain), only(pipe)});
  if (!drains) __builtin_memset(units.drained_units, 0, sizeof units.drained_units);
}

}  // namespace twinpu::ascend::cube

// Defines the two accessors of a field in one of the vendor's packed parameters.
#define TWINPU_BIT_FIELD(Type, Name, field)     \
  void Set##Name(Type value) { field = value; } \
  [[nodiscard]] Type Get##Name() const { return field; }
