#include "twinpu/backend/cpu/cpu_executor.h"

#include <array>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <mutex>

#include "twinpu/backend/cpu/simd/simd.h"
#include "twinpu/base/error.h"
#include "twinpu/isa/walk.h"

namespace twinpu::backend {
namespace {

using isa::Cursor;
using isa::Row;
using isa::Type;

void saturate(char* row, Type type, std::uint64_t count) {
  if (type != Type::kHalf && type != Type::kFloat) return;
  const isa::Operand limit =
      type == Type::kHalf ? isa::immediate(static_cast<isa::Half>(65504)) : isa::immediate(FLT_MAX);
  const std::array<simd::Input, 3> inputs = {{{row}, {nullptr, limit.value}}};
  simd::map_kernel(isa::kOpId<isa::op::Saturate>, type)(row, inputs.data(), count);
}

void run(const isa::Copy& copy) {
  Cursor to(copy.to);
  Cursor from(copy.from);
  for (std::uint64_t runs = copy.to.inner.count * copy.to.outer.count; runs > 0; --runs) {
    std::memmove(to.next(), from.next(), copy.to.bytes);
  }
}

void run(const isa::Map& map) {
  const simd::MapKernel kernel = simd::map_kernel(map.op, map.type);
  if (kernel == nullptr)
    throw Error(Status::kUnsupported, "is not supported by twinpu for this type");
  for_each_row(map.shape, [&](const Row& row) {
    std::array<simd::Input, 3> inputs;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const isa::Operand& from = map.from[i];
      inputs[i] = {from.in_memory() ? row.in(from, map.type) : nullptr, from.value};
    }
    kernel(row.in(map.to, map.type), inputs.data(), row.count);
    if (map.finite) saturate(row.in(map.to, map.type), map.type, row.count);
  });
}

void run(const isa::Convert& convert) {
  const simd::ConvertKernel kernel = simd::convert_kernel(convert.to_type, convert.from_type);
  if (kernel == nullptr)
    throw Error(Status::kUnsupported, "is not supported by twinpu for these types");
  const double scale = convert.exponent == 0 ? 1.0 : std::ldexp(1.0, convert.exponent);
  for_each_row(convert.shape, [&](const Row& row) {
    char* const to = row.in(convert.to, convert.to_type);
    kernel(to, row.in(convert.from, convert.from_type), row.count, convert.rounding, scale,
           convert.nan_saturates);
    if (convert.finite) saturate(to, convert.to_type, row.count);
  });
}

void run(const isa::Reduce& reduce) {
  simd::run(reduce);
  for (std::uint64_t row = 0; reduce.finite && row < reduce.rows; ++row) {
    saturate(reduce.to.start.at(static_cast<std::int64_t>(row) * reduce.to.inner_stride),
             reduce.type, 1);
  }
}

void run(const isa::Pool& pool) {
  simd::run(pool);
  if (pool.finite)
    saturate(pool.to.at(), pool.type, pool.window.positions() * pool.window.channels);
}

void run(const isa::Convolve& convolve) {
  simd::run(convolve);
  if (convolve.finite) {
    saturate(convolve.to.at(), convolve.to_type,
             convolve.window.positions() * convolve.filter.outputs);
  }
}

void run(const isa::Transpose& transpose) { simd::run(transpose); }

void run(const isa::Atomic& atomic) {
  static std::mutex mutex;
  // The old values may be bound for where the operand is.
  thread_local std::vector<char> old;
  old.resize(atomic.count * isa::size_of(atomic.type));
  {
    const std::lock_guard lock(mutex);
    std::memcpy(old.data(), atomic.target.address, old.size());
    run(isa::Map{.op = atomic.op,
                 .type = atomic.type,
                 .shape = {atomic.count},
                 .to = {atomic.target},
                 .from = {{atomic.target}, atomic.operand}});
  }
  if (atomic.old.address != nullptr) std::memcpy(atomic.old.at(), old.data(), old.size());
}

template <class Descriptor>
void run(const Descriptor& /*descriptor*/) {
  throw Error(Status::kInternal, "has no effect on memory to execute");
}

}  // namespace

bool CpuExecutor::streams(const isa::Copy& copy) const {
  return streams_ && copy.to.bytes >= 8 * kKiB && copy.to.inner.count * copy.to.outer.count == 1 &&
         copy.to.start.space == chip::Space::kGlobal &&
         copy.from.start.space != chip::Space::kGlobal;
}

std::uint64_t CpuExecutor::execute_and_digest(const isa::Copy& copy) {
  char* const to = copy.to.start.at();
  if (streams(copy)) return simd::stream(to, copy.from.start.at(), copy.to.bytes);
  const std::uint64_t sum =
      digest(copy.from.start.address, copy.to.bytes, reinterpret_cast<std::uintptr_t>(to));
  run(copy);
  return sum;
}

void CpuExecutor::execute(isa::Instruction instruction) {
  if (const auto* copy = instruction.as<isa::Copy>(); copy != nullptr && streams(*copy)) {
    execute_and_digest(*copy);
    return;
  }
  instruction.visit([](const auto& descriptor) { run(descriptor); });
}

void CpuExecutor::evaluate(isa::Function function, std::span<float> lanes) {
  simd::evaluate(function, lanes.data(), lanes.size());
}

std::uint64_t CpuExecutor::digest(const void* start, std::uint64_t bytes, std::uintptr_t address) {
  return simd::digest(static_cast<const char*>(start), bytes, address);
}

std::uint64_t CpuExecutor::find_outside(isa::Range range, isa::Type type, const void* row,
                                        std::uint64_t count) {
  return simd::find_outside(range, type, static_cast<const char*>(row), count);
}

}  // namespace twinpu::backend
