#pragma once

// Printing the contents of memories and registers, and guarding parts of the UB.

#include "twinpu/isa/watch.h"
#include "twinpu_ascend/printing.h"
#include "twinpu_ascend/tensor.h"
#include "utils/debug/asc_printf.h"

namespace twinpu::ascend {

constexpr TypeSet kDumpTypes = on_chips(kAllTypes, kAllTypes | kFp8Types);

// Scalar code first waits for the core's pipes.
inline void read_for_printing(Pointer start, uint64_t bytes) {
  if (!twinpu_in_task()) issue(Pipe::kScalar, Fence{chip::kAllPipes, chip::kAllPipes});
  if (bytes == 0) return;
  const Touch touch{{start, bytes}};
  twinpu_touch(&touch);
}

template <class T>
void dump(Pointer start, uint32_t label, uint32_t count, const AscendC::ShapeInfo& shape = {}) {
  require<contains<T>(kDumpTypes)>();
  const Space space = start.space;
  const bool is_parameter = space == Space::kMatrixBias || space == Space::kMatrixScale;
  if (space == Space::kMatrixLeft || space == Space::kMatrixRight || space == Space::kRegister ||
      (is_parameter && !kIs3510))
    twinpu_stop(Kind::kAddressSpace, "of that memory is not available on " TWINPU_CHIP_NAME);
  if (!kPrints) return;
  // Each kind of core prints only the memories that it has.
  if (space != Space::kGlobal && (space == Space::kVector) == is_cube_core()) return;
  read_for_printing(start, uint64_t{count} * sizeof(T));
  const uint64_t place = space == Space::kGlobal ? reinterpret_cast<uintptr_t>(start.address)
                                                 : twinpu_place_of(space, start.address);
  print_dump(
      {start.address, type_of<T>(), space, place, label, count, shape.shape, shape.shapeDim});
}

template <class T>
void dump_raw(const T* input, Space space, uint32_t label, uint32_t count) {
  dump<T>({input, space, static_cast<uint16_t>(space == Space::kGlobal ? sizeof(T) : kBlock)},
          label, count);
}

}  // namespace twinpu::ascend

TWINPU_SECTION("Debugging")
TWINPU_API(asc_dump asc_dump_gm asc_dump_ubuf asc_dump_l1buf asc_dump_cbuf, "S", kDumpTypes,
           kDumpTypes)
#define TWINPU_DUMP(name, space)                           \
  template <class T>                                       \
  void name(T* input, uint32_t desc, uint32_t dump_size) { \
    using namespace twinpu::ascend;                        \
    dump_raw(input, space, desc, dump_size);               \
  }
TWINPU_DUMP(asc_dump, twinpu_space_of(twinpu_core(), input))
TWINPU_DUMP(asc_dump_gm, Space::kGlobal)
TWINPU_DUMP(asc_dump_ubuf, Space::kVector)
TWINPU_DUMP(asc_dump_l1buf, Space::kMatrixCache)
TWINPU_DUMP(asc_dump_cbuf, Space::kMatrixSum)
#undef TWINPU_DUMP

TWINPU_API(asc_dump_reg, "V", 0, kDumpTypes)
template <class T, class U>
void asc_dump_reg(U& input, uint32_t desc, uint32_t dump_size) {
  using namespace twinpu::ascend;
  require<T, 0, kDumpTypes>();
  if constexpr (kIs3510) twinpu_require_task();
  const auto lanes = input.get();
  check_range("dump_size", dump_size, 0, sizeof lanes / sizeof(T));
  if (kPrints) print_dump({&lanes, type_of<T>(), Space::kRegister, 0, desc, dump_size});
}

template <class T, class U, class = typename U::Lanes>
void asc_dump(U& input, uint32_t desc, uint32_t dump_size) {
  asc_dump_reg<T>(input, desc, dump_size);
}

namespace AscendC {

TWINPU_API(DumpTensor DumpAccChkPoint, "S", kDumpTypes, kDumpTypes)
template <class T>
void DumpTensor(const LocalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize,
                const ShapeInfo& shapeInfo = {}) {
  const twinpu::ascend::View& view = tensor.twinpu_view();
  twinpu::ascend::dump<PrimT<T>>(view.pointer(ONE_BLK_SIZE, view.space), desc, dumpSize, shapeInfo);
}

template <class T>
void DumpTensor(const GlobalTensor<T>& tensor, uint32_t desc, uint32_t dumpSize,
                const ShapeInfo& shapeInfo = {}) {
  twinpu::ascend::dump<PrimT<T>>(tensor.twinpu_pointer(), desc, dumpSize, shapeInfo);
}

template <template <class> class Tensor, class T>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t index, uint32_t countOff,
                     uint32_t dumpSize) {
  DumpTensor(tensor[countOff], index, dumpSize);
}

struct CheckLocalMemoryIAParam {
  uint8_t enableBit = 0;
  uint32_t startAddr = 0;
  uint32_t endAddr = 0;
  bool isScalarRead = false;
  bool isScalarWrite = false;
  bool isVectorRead = false;
  bool isVectorWrite = false;
  bool isMteRead = false;
  bool isMteWrite = false;
  bool isEnable = false;
  uint32_t reserved = 0;
};

TWINPU_API(CheckLocalMemoryIA, "S", kYes, 0)
template <class = void>
void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& checkParams) {
  using namespace twinpu::ascend;
  using twinpu::chip::only;
  require<!kIs3510>();
  const auto& [slot, start, end, s_reads, s_writes, v_reads, v_writes, mte_reads, mte_writes, is_on,
               reserved] = checkParams;
  // A tensor's address is the host's here, and the parameter has only some of its bits.
  const auto block_of = [](const char* name, uint64_t given) {
    const auto* address = reinterpret_cast<const void*>(given * kBlock);
    const auto from_address = static_cast<uint32_t>(twinpu_offset_of(Space::kVector, address) >> 5);
    if (from_address <= 65535) return uint64_t{from_address};
    check_range(name, given, 0, 65535);
    return given;
  };
  const auto pipes = [](bool scalar, bool vector, bool mte) -> twinpu::chip::PipeSet {
    return (scalar ? only(Pipe::kScalar) : 0) | (vector ? only(Pipe::kVector) : 0) |
           (mte ? only(Pipe::kLoad) | only(Pipe::kStore) : 0);
  };
  check_range("enableBit", slot, 0, kWatches - 1);
  const uint64_t before = block_of("startAddr", start), last = block_of("endAddr", end);
  const Watch watch{Space::kVector, (before + 1) * kBlock,
                    is_on && before < last ? (last - before) * kBlock : 0,
                    pipes(s_reads, v_reads, mte_reads), pipes(s_writes, v_writes, mte_writes)};
  twinpu_watch(slot, &watch);
}

#ifdef ASCENDC_CPU_DEBUG

template <class T>
void LocalTensor<T>::Print(uint32_t len) const {
  using namespace twinpu::ascend;
  require<contains<PrimType>(kDumpTypes)>();
  read_for_printing(view_.pointer(1, view_.space), uint64_t{len} * sizeof(PrimType));
  print_blocks(view_.address, type_of<PrimType>(), len);
}

template <class T>
int32_t LocalTensor<T>::ToFile(const char* fileName) const {
  twinpu::ascend::read_for_printing(view_.pointer(1, view_.space), view_.bytes);
  return twinpu::ascend::write_file(fileName, view_.address, view_.bytes) ? 0 : -1;
}

#endif
TWINPU_LIST(Print ToFile, "S", "in cpu mode", kYes)

}  // namespace AscendC
