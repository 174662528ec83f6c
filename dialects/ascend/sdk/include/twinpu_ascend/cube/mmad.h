#pragma once

// The cube's products.

#include "twinpu_ascend/cube/fractals.h"

namespace AscendC {

struct MmadParams {
  MmadParams() = default;
  MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromTable,
             bool fromZero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(flag),
        cmatrixSource(fromTable),
        cmatrixInitVal(fromZero) {}
  MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool adds, int32_t offset,
             bool sparse, bool winogradA, bool winogradB)
      : m(rows),
        n(columns),
        k(depth),
        isBias(adds),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winogradA),
        enWinogradB(winogradB) {}

  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;  // only older chips obey these four
  bool enSsparse = false;
  bool enWinogradA = false;
  bool enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
  bool disableGemv = false;
};

struct MmadBitModeConfig0 {
  uint64_t m : 12, k : 12, n : 12, unitFlag : 2, disableGemv : 1, cmatrixSource : 1,
      cmatrixInitVal : 1;
};

struct MmadBitModeParams {
  MmadBitModeParams() { SetCmatrixInitVal(true); }
  MmadBitModeParams(const MmadParams& from) {
    SetM(from.m);
    SetK(from.k);
    SetN(from.n);
    SetUnitFlag(from.unitFlag);
    SetDisableGemv(from.disableGemv);
    SetCmatrixSource(from.cmatrixSource);
    SetCmatrixInitVal(from.cmatrixInitVal);
  }

  TWINPU_BIT_FIELD(uint64_t, Config0, config0)
  TWINPU_BIT_FIELD(uint16_t, M, config0BitMode.m)
  TWINPU_BIT_FIELD(uint16_t, K, config0BitMode.k)
  TWINPU_BIT_FIELD(uint16_t, N, config0BitMode.n)
  TWINPU_BIT_FIELD(uint8_t, UnitFlag, config0BitMode.unitFlag)
  TWINPU_BIT_FIELD(bool, DisableGemv, config0BitMode.disableGemv)
  TWINPU_BIT_FIELD(bool, CmatrixSource, config0BitMode.cmatrixSource)
  TWINPU_BIT_FIELD(bool, CmatrixInitVal, config0BitMode.cmatrixInitVal)

  union {
    uint64_t config0 = 0;
    MmadBitModeConfig0 config0BitMode;
  };
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

}  // namespace AscendC

namespace twinpu::ascend::cube {

constexpr TypeSet kFactorsOn2201 = kFloatTypes | kTypes<int8_t> | kInt4;
constexpr TypeSet kFactorsOn3510 = kFloatTypes | kTypes<int8_t, HiFloat8> | kFp8Factors;

enum class Product : uint8_t { kPlain, kScaled, kSparse };

template <Product kProduct, class Sum, class Left, class Right>
constexpr bool can_multiply() {
  const TypeSet both = kTypes<Left, Right>;
  const bool is_fp8 = (both & ~kFp8Factors) == 0;
  if (!__is_same(Sum, Choose<is_integer(type_of<Left>()), int32_t, float>)) return false;
  if (kProduct == Product::kScaled) return kIs3510 && (is_fp8 || (both & ~kFp4Types) == 0);
  if (kProduct == Product::kSparse) return !kIs3510 && both == kTypes<int8_t>;
  return (is_fp8 || __is_same(Left, Right)) &&
         contains<Left>(on_chips(kFactorsOn2201, kFactorsOn3510));
}

struct Operands {
  Pointer to;
  Pointer left;
  Pointer right;
  Pointer bias;  // if not set, a bias is at the start of its table
};

inline Tiles left_tiles(Pointer start, Type type, const AscendC::MmadParams& params,
                        bool is_vector) {
  if (is_vector) return Tiles::plain(start, type, 0);
  if (kIs3510) return fractals(start, type, 1, parts(params.m, kSide));
  const bool is_padded = params.kDirectionAlign && type == Type::kFloat;
  return fractals(start, type,
                  is_padded ? 2 * parts(params.k, kSide) : parts(params.k, per_block(type)), 1);
}

inline Tiles scale_tiles(const Pointer& operand, uint32_t depth) {
  return {companion_of(operand), Type::kFp8E8M0, 2, 2, depth / 2, kBlock};
}

inline void multiply(Product product, Type left_type, Type right_type, const Operands& operands,
                     const AscendC::MmadParams& params) {
  if (!does_cube_work()) return;
  check_range("m", params.m, 0, 4095);
  check_range("n", params.n, 0, 4095);
  check_range("k", params.k, 0, 4095);
  if (params.m == 0 || params.n == 0 || params.k == 0) return;
  if (product == Product::kPlain && (kFp8Factors >> static_cast<int>(left_type) & 1) != 0 &&
      control().get(Control::kFp8IsHiFloat) != 0)
    left_type = right_type = Type::kHiFloat8;
  if (params.disableGemv && !kIs3510) lacks("with disableGemv");
  const bool is_vector = params.m == 1 && !params.disableGemv && product != Product::kSparse;
  const uint32_t right_stride = parts(params.n, kSide);
  Multiply instruction{sums(operands.to, is_integer(left_type) ? Type::kInt32 : Type::kFloat,
                            parts(params.m, kSide) * kSide),
                       left_tiles(operands.left, left_type, params, is_vector),
                       fractals(operands.right, right_type, 1, right_stride),
                       params.m,
                       params.n,
                       params.k};
  instruction.to.start.alignment = kSumFractal;
  instruction.saturates = control().get(Control::kFloatsOverflow) == 0;

  const bool has_bias = operands.bias.space == kBT;
  if (!params.cmatrixInitVal || params.isBias)
    instruction.addend =
        has_bias || params.cmatrixSource ? Multiply::Addend::kBias : Multiply::Addend::kResult;
  if (instruction.addend == Multiply::Addend::kBias)
    instruction.bias = has_bias ? operands.bias : at_address(kBT, 0);

  if (product == Product::kScaled) {
    check_multiple("k", params.k, 2 * Multiply::kScaled);
    if (!is_packed(left_type))
      instruction.left.start.alignment = instruction.right.start.alignment = 2 * kFractal;
    instruction.left_scales = scale_tiles(operands.left, params.k);
    instruction.right_scales = scale_tiles(operands.right, params.k);
    if (is_vector)
      instruction.left_scales = Tiles::plain(instruction.left_scales.start, Type::kFp8E8M0, 0);
  } else if (product == Product::kSparse) {
    instruction.right_places = {
        companion_of(operands.right), Type::kUint8, kBlock / 4, kBlock / 4, kFractal / 4,
        right_stride * kFractal / 4};
  } else if (left_type == Type::kFloat && modes().rounds_to_hf32) {
    instruction.lowest_bit = kIs3510 ? 13 : 12;
    instruction.ties_inward = modes().hf32_ties_inward;
  }
  pass_units(Pipe::kMatrix, params.unitFlag, instruction.to, params.m, params.n);
  // A product of ten fractals or more needs no barrier after the one before.
  const bool is_long = (params.m / kSide) * (params.n / kSide) >= 10;
  issue(Pipe::kMatrix, instruction, is_long ? Order::kTracked : Order::kManual);
}

template <Product kProduct, class Sum, class Left, class Right>
void multiply(const Operands& operands, const AscendC::MmadParams& params) {
  require<can_multiply<kProduct, Sum, Left, Right>()>();
  multiply(kProduct, type_of<Left>(), type_of<Right>(), operands, params);
}

inline const AscendC::MmadParams& unpacked(const AscendC::MmadParams& params) { return params; }

inline AscendC::MmadParams unpacked(const AscendC::MmadBitModeParams& bits) {
  require<kIs3510>();
  AscendC::MmadParams params(bits.GetM(), bits.GetN(), bits.GetK(), bits.GetUnitFlag(),
                             bits.GetCmatrixSource(), bits.GetCmatrixInitVal());
  params.disableGemv = bits.GetDisableGemv();
  return params;
}

template <Product kProduct, class T, class U, class S>
void multiply(const AscendC::LocalTensor<T>& to, const AscendC::LocalTensor<U>& left,
              const AscendC::LocalTensor<S>& right, const AscendC::MmadParams& params,
              Pointer bias = {}) {
  multiply<kProduct, AscendC::PrimT<T>, AscendC::PrimT<U>, AscendC::PrimT<S>>(
      {in(kL0C, to), in(kL0A, left), in(kL0B, right), bias}, params);
}

// A bias in L0C is the result itself, as it was.
template <Product kProduct, class T, class U, class S, class V>
void multiply(const AscendC::LocalTensor<T>& to, const AscendC::LocalTensor<U>& left,
              const AscendC::LocalTensor<S>& right, const AscendC::LocalTensor<V>& bias,
              AscendC::MmadParams params) {
  require<__is_same(AscendC::PrimT<T>, AscendC::PrimT<V>)>();
  params.cmatrixSource = false;
  multiply<kProduct>(to, left, right, params,
                     bias.GetPhyAddr() == to.GetPhyAddr() ? Pointer{} : in(kBT, bias));
}

}  // namespace twinpu::ascend::cube

namespace AscendC {

#define TWINPU_MMAD(Name, product, Params)                                                     \
  template <class T, class U, class S>                                                         \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
            const Params& mmadParams) {                                                        \
    using namespace twinpu::ascend::cube;                                                      \
    multiply<Product::product>(dst, fm, filter, unpacked(mmadParams));                         \
  }                                                                                            \
  template <class T, class U, class S, class V>                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter, \
            const LocalTensor<V>& bias, const Params& mmadParams) {                            \
    using namespace twinpu::ascend::cube;                                                      \
    multiply<Product::product>(dst, fm, filter, bias, unpacked(mmadParams));                   \
  }

TWINPU_SECTION("Matrix products")
TWINPU_API(Mmad, "M", cube::kFactorsOn2201, cube::kFactorsOn3510)
TWINPU_MMAD(Mmad, kPlain, MmadParams)
TWINPU_MMAD(Mmad, kPlain, MmadBitModeParams)
TWINPU_API(MmadMx, "M", 0, cube::kFp8Factors | kFp4Types)
TWINPU_MMAD(MmadMx, kScaled, MmadParams)
TWINPU_MMAD(MmadMx, kScaled, MmadBitModeParams)

#undef TWINPU_MMAD

TWINPU_API(MmadWithSparse, "M", kTypes<int8_t>, 0)
template <class T = int32_t, class U = int8_t>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                    const LocalTensor<U>& filter, const MmadParams& mmadParams) {
  using namespace twinpu::ascend::cube;
  multiply<Product::kSparse>(dst, fm, filter, mmadParams);
}

TWINPU_API(SetHF32Mode SetHF32TransMode, "S", kYes, kYes)
inline void SetHF32Mode(bool hf32Mode) { twinpu::ascend::cube::modes().rounds_to_hf32 = hf32Mode; }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }

inline void SetHF32TransMode(bool hf32TransMode) {
  twinpu::ascend::cube::modes().hf32_ties_inward = hf32TransMode;
}
inline void SetHF32TransMode(HF32TransMode mode) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO);
}

TWINPU_LIST(SetMMColumnMajor SetMMRowMajor SetMMLayoutTransform, "S",
            "the order in which fractals are made, which changes no result", kYes)
inline void SetMMLayoutTransform(bool /*mmLayoutMode*/) {}
inline void SetMMColumnMajor() {}
inline void SetMMRowMajor() {}

}  // namespace AscendC
