#pragma once

// How unset bytes flow through instructions that compute each element on its own.

#include <algorithm>
#include "twinpu/check/flows/flow.h"

namespace twinpu::check::flows {

// Multiplying a float by 0 is not among these, since unset bytes may hold NaN.
inline bool is_cleared_by_zero(const isa::Map& map) {
  return map.op == isa::kOpId<isa::op::BitAnd> || map.op == isa::kOpId<isa::op::And> ||
         (map.op == isa::kOpId<isa::op::Mul> && is_integer(map.type));
}

// Unset bytes never hold 0 unless a result has been computed from them, which this then misses.
inline void pass_unless_zero(Flow& flow, const isa::Map& map, std::size_t index) {
  const isa::Operand& from = map.from[index];
  const isa::Operand& other = map.from[1 - index];
  if (!from.in_memory()) return;
  flow.use(from.start);
  const std::uint64_t size = size_of(map.type);
  isa::for_each_row(map.shape, [&](const isa::Row& row) {
    flow.unset_in(row.in(from, map.type), row.count, size,
                  [&](std::uint64_t first, std::uint64_t end) {
                    for (std::uint64_t i = first; i < end; ++i) {
                      const char* const factor = other.in_memory()
                                                     ? row.in(other, map.type) + (i * size)
                                                     : reinterpret_cast<const char*>(&other.value);
                      if (std::any_of(factor, factor + size, std::identity()))
                        flow.taint(row.in(map.to, map.type), i, i + 1, size);
                    }
                  });
  });
}

inline void follow(const isa::Map& map, Flow& flow) {
  if (map.undefined) {
    flow.leave_undefined(map.to.start);
    isa::for_each_row(map.shape, [&](const isa::Row& row) {
      flow.taint(row.in(map.to, map.type), 0, row.count, size_of(map.type));
    });
  }
  if (is_cleared_by_zero(map))
    return pass_unless_zero(flow, map, 0), pass_unless_zero(flow, map, 1);
  for (int i = 0; i < 3; ++i)
    flow.pass(map.shape, map.to, map.to_type(), map.from[i], map.from_type(i));
}

// A byte that several results share stays set while one of them is, since counts are rounded up to
// whole bytes with padding.
inline void pass_to_packed(Flow& flow, const char* to, std::uint64_t per_byte, const char* from,
                           isa::Type type, std::uint64_t count) {
  flow.unset_in(from, count, size_of(type), [&](std::uint64_t first, std::uint64_t end) {
    const std::uint64_t first_byte = ceil_div(first, per_byte);
    if (first_byte < end / per_byte) flow.taint(to, first_byte, end / per_byte, 1);
  });
}

inline void follow(const isa::Compare& compare, Flow& flow) {
  for (const isa::Operand& from : compare.from) {
    if (!from.in_memory()) continue;
    flow.use(from.start);
    pass_to_packed(flow, compare.to.at(), 8, from.start.at(), compare.type, compare.count);
  }
}

inline void follow(const isa::Convert& convert, Flow& flow) {
  const isa::Type to_type = convert.to_type;
  const isa::Type from_type = convert.from_type;
  flow.pass(convert.shape, convert.to, to_type, convert.noise, isa::Type::kInt32);
  flow.pass(convert.shape, convert.to, to_type, convert.with, from_type);
  flow.use(convert.from.start);
  isa::for_each_row(convert.shape, [&](const isa::Row& row) {
    const char* const to = row.in(convert.to, to_type);
    const char* const from = row.in(convert.from, from_type);
    if (is_packed(from_type)) {
      flow.pass(to, bytes_of(to_type, 2), from, 1, row.count / 2);
    } else if (is_packed(to_type)) {
      pass_to_packed(flow, to, 2, from, from_type, row.count);
    } else {
      flow.pass(to, size_of(to_type), from, size_of(from_type), row.count);
    }
  });
}

// What is not chosen does no harm.
inline void follow(const isa::Blend& blend, Flow& flow) {
  const std::uint64_t size = size_of(blend.type);
  isa::for_each_row(blend.shape, [&](const isa::Row& row) {
    const isa::Truths bits{blend.bits.start + (row.outer * blend.bits.outer_stride)};
    const std::uint64_t lane = (row.inner * blend.shape.count) + row.first;
    char* const to = row.in(blend.to, blend.type);
    for (const isa::Operand& from : blend.from) {
      if (!from.in_memory()) continue;
      flow.use(from.start);
      flow.unset_in(row.in(from, blend.type), row.count, size,
                    [&](std::uint64_t first, std::uint64_t end) {
                      for (; first < end; ++first) {
                        if (isa::is_true(bits, lane + first) == (&from == blend.from))
                          flow.taint(to, first, first + 1, size);
                      }
                    });
    }
    if (!bits.in_memory()) return;
    flow.use(bits.start);
    flow.unset_in(
        bits.start.at() + (lane / 8), row.count / 8, 1,
        [&](std::uint64_t first, std::uint64_t end) { flow.taint(to, first, end, 8 * size); });
  });
}

}  // namespace twinpu::check::flows
