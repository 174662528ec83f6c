#pragma once

// The accesses and work of instructions that compute each element on its own.

#include "twinpu/isa/footprints/accesses.h"

namespace twinpu::isa::footprints {

inline void list(const Map& map, Accesses accesses) {
  for (int i = 0; i < 3; ++i) accesses.add(map.from[i], map.from_type(i), map.shape, kRead);
  accesses.add(map.to, map.to_type(), map.shape, kWrite);
}

inline std::uint64_t work_of(const Map& map) { return work_of(map.shape); }

inline void list(const Compare& compare, Accesses accesses) {
  for (const Operand& from : compare.from) accesses.add(from, compare.type, {compare.count}, kRead);
  accesses.add({compare.to, compare.count / 8}, kWrite);
}

inline std::uint64_t work_of(const Compare& compare) { return compare.count; }

inline void list(const Convert& convert, Accesses accesses) {
  const auto add = [&](const Operand& operand, Type type, bool writes) {
    Shape shape = convert.shape;
    if (is_packed(type)) {
      shape.count /= 2;
      shape.mask[0] = shape.mask[1] = 0;
      for (std::uint64_t pair = 0; shape.masked && pair < 64; ++pair)
        shape.mask[0] |= (convert.shape.mask[pair / 32] >> (2 * pair % 64) & 1U) << pair;
    }
    accesses.add(operand, type, shape, writes);
  };
  add(convert.from, convert.from_type, kRead);
  add(convert.with, convert.from_type, kRead);
  add(convert.noise, Type::kInt32, kRead);
  add(convert.to, convert.to_type, kWrite);
}

inline std::uint64_t work_of(const Convert& convert) { return work_of(convert.shape); }

inline void list(const Blend& blend, Accesses accesses) {
  accesses.add(blend.bits, Type::kUint8, {blend.bytes_of_bits(), 1, blend.shape.outer}, kRead);
  for (const Operand& from : blend.from) accesses.add(from, blend.type, blend.shape, kRead);
  accesses.add(blend.to, blend.type, blend.shape, kWrite);
}

inline std::uint64_t work_of(const Blend& blend) { return work_of(blend.shape); }

}  // namespace twinpu::isa::footprints
