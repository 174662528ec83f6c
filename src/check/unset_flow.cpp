#include "twinpu/check/unset_flow.h"

#include <map>
#include <mutex>

#include "twinpu/check/wording.h"
#include "twinpu/isa/walk.h"
#include "twinpu/machine/core.h"

namespace twinpu::check {
namespace {

using isa::size_of;

// Multiplying a float by 0 is not among these, since unset bytes may hold NaN.
bool is_cleared_by_zero(const isa::Map& map) {
  const bool is_integer = (isa::kIntegerTypes >> static_cast<unsigned>(map.type) & 1U) != 0;
  return map.op == isa::kOpId<isa::op::BitAnd> || map.op == isa::kOpId<isa::op::And> ||
         (map.op == isa::kOpId<isa::op::Mul> && is_integer);
}

class Flow {
 public:
  Flow(const machine::Event& event, const std::function<Source(const isa::Pointer&)>& source_of,
       std::vector<Taint>& taints)
      : event_(event), source_of_(source_of), taints_(taints) {}

  void operator()(const isa::Copy& copy) {
    use(copy.from.start);
    isa::Cursor to(copy.to);
    isa::Cursor from(copy.from);
    for (std::uint64_t runs = copy.to.inner.count * copy.to.outer.count; runs > 0; --runs)
      pass(to.next(), 1, from.next(), 1, copy.to.bytes);
  }

  void operator()(const isa::Map& map) {
    if (map.undefined) {
      origin_ = origin_for(event_.site, "leaves a part of {} undefined",
                           *source_of_(map.to.start).buffer, event_.core.launch().chip);
      isa::for_each_row(map.shape, [&](const isa::Row& row) {
        taint(row.in(map.to, map.type), 0, row.count, size_of(map.type));
      });
    }
    if (is_cleared_by_zero(map)) return pass_unless_zero(map, 0), pass_unless_zero(map, 1);
    for (const isa::Operand& from : map.from) pass(map.shape, map.to, map.type, from, map.type);
  }

  void operator()(const isa::Convert& convert) {
    pass(convert.shape, convert.to, convert.to_type, convert.from, convert.from_type);
  }

  void operator()(const isa::Reduce& reduce) {
    use(reduce.from.start);
    isa::for_each_row({reduce.count, reduce.rows}, [&](const isa::Row& row) {
      unset_in(row.in(reduce.from, reduce.type), row.count * size_of(reduce.type), 1,
               [&](auto... /*units*/) {
                 taint(row.in(reduce.to, reduce.type), 0, 1,
                       size_of(reduce.type) + reduce.index_bytes);
               });
    });
  }

  void operator()(const isa::Transpose& transpose) {
    use(transpose.from);
    const std::uint64_t count = std::uint64_t{transpose.height} * transpose.width;
    unset_in(transpose.from.at(), count, transpose.element_bytes,
             [&](std::uint64_t first, std::uint64_t end) {
               // What a column has of these elements becomes one run.
               for (std::uint64_t i = first; i < std::min(end, first + transpose.width); ++i) {
                 const std::uint64_t start =
                     (i % transpose.width * transpose.height) + (i / transpose.width);
                 taint(transpose.to.at(), start, start + ceil_div(end - i, transpose.width),
                       transpose.element_bytes);
               }
             });
  }

  void operator()(const isa::Pool& pool) {
    const std::uint64_t pixel = pool.window.channels * size_of(pool.type);
    use(pool.from);
    for_each_tap(pool.window, [&](std::uint64_t position, std::uint64_t tap) {
      pass(pool.to.at(position * pixel), size_of(pool.type), pool.from.at(tap * pixel),
           size_of(pool.type), pool.window.channels);
    });
  }

  void operator()(const isa::Convolve& convolve) {
    const isa::Window& window = convolve.window;
    const std::uint64_t outputs = convolve.filter.outputs;
    const std::uint64_t size = size_of(convolve.to_type);
    const std::uint64_t pixel = window.channels * size_of(convolve.from_type);
    use(convolve.from);
    for_each_tap(window, [&](std::uint64_t position, std::uint64_t tap) {
      unset_in(convolve.from.at(tap * pixel), pixel, 1, [&](auto... /*units*/) {
        taint(convolve.to.at(), position, position + 1, outputs * size);
      });
    });

    use(convolve.filter.start);
    for (std::uint64_t output = 0; output < outputs; ++output) {
      bool is_unset = false;
      for (std::uint64_t tap = 0; tap < std::uint64_t{window.rows} * window.columns; ++tap) {
        unset_in(isa::filter_row(convolve, output) + (tap * convolve.filter.tap_bytes),
                 window.channels, size_of(convolve.filter.type),
                 [&](auto... /*units*/) { is_unset = true; });
      }
      for (std::uint64_t position = 0; is_unset && position < window.positions(); ++position)
        taint(convolve.to.at(position * outputs * size), output, output + 1, size);
    }
    pass({outputs, window.positions()}, {convolve.to, static_cast<std::int64_t>(outputs * size)},
         convolve.to_type, convolve.addend, convolve.to_type);
  }

  void operator()(const isa::Atomic& atomic) {
    for (const isa::Operand& from : {isa::Operand{atomic.target}, atomic.operand})
      pass({atomic.count}, {atomic.target}, atomic.type, from, atomic.type);
    if (atomic.old.address != nullptr)
      pass({atomic.count}, {atomic.old}, atomic.type, {atomic.target}, atomic.type);
  }

  template <class Other>
  void operator()(const Other& /*unused*/) {}

 private:
  void use(const isa::Pointer& pointer) { source_ = source_of_(pointer); }

  // Visits the runs [first, end) of units that have an unset byte.
  template <class Visitor>
  void unset_in(const char* start, std::uint64_t count, std::uint64_t unit,
                const Visitor& visitor) {
    if (source_.shadow == nullptr) return;
    const std::uintptr_t begin = address_of(start);
    for_each_unset(
        *source_.shadow, {begin, begin + (count * unit)}, [&](Range unset, const Origin* origin) {
          origin_ = origin != nullptr ? origin
                                      : origin_for(event_.site, kReadsUnwritten, *source_.buffer,
                                                   event_.core.launch().chip);
          visitor((unset.begin - begin) / unit, ceil_div(unset.end - begin, unit));
        });
  }

  void taint(const char* start, std::uint64_t first, std::uint64_t end, std::uint64_t unit) {
    const Range bytes{address_of(start) + (first * unit), address_of(start) + (end * unit)};
    if (!taints_.empty() && taints_.back().origin == origin_ &&
        bytes.begin <= taints_.back().bytes.end && taints_.back().bytes.begin <= bytes.end)
      return taints_.back().bytes.cover(bytes);
    taints_.push_back({bytes, origin_});
  }

  void pass(const char* to, std::uint64_t to_unit, const char* from, std::uint64_t from_unit,
            std::uint64_t count) {
    unset_in(from, count, from_unit,
             [&](std::uint64_t first, std::uint64_t end) { taint(to, first, end, to_unit); });
  }

  void pass(const isa::Shape& shape, const isa::Operand& to, isa::Type to_type,
            const isa::Operand& from, isa::Type from_type) {
    if (!from.in_memory()) return;
    use(from.start);
    isa::for_each_row(shape, [&](const isa::Row& row) {
      pass(row.in(to, to_type), size_of(to_type), row.in(from, from_type), size_of(from_type),
           row.count);
    });
  }

  // Unset bytes never hold 0 unless a result has been computed from them, which this then misses.
  void pass_unless_zero(const isa::Map& map, std::size_t index) {
    const isa::Operand& from = map.from[index];
    const isa::Operand& other = map.from[1 - index];
    if (!from.in_memory()) return;
    use(from.start);
    const std::uint64_t size = size_of(map.type);
    isa::for_each_row(map.shape, [&](const isa::Row& row) {
      unset_in(row.in(from, map.type), row.count, size,
               [&](std::uint64_t first, std::uint64_t end) {
                 for (std::uint64_t i = first; i < end; ++i) {
                   const char* const factor = other.in_memory()
                                                  ? row.in(other, map.type) + (i * size)
                                                  : reinterpret_cast<const char*>(&other.value);
                   if (std::any_of(factor, factor + size, std::identity()))
                     taint(row.in(map.to, map.type), i, i + 1, size);
                 }
               });
    });
  }

  // Visits each output position with each input pixel that its window has.
  template <class Visitor>
  static void for_each_tap(const isa::Window& window, const Visitor& visitor) {
    for (std::uint64_t position = 0; position < window.positions(); ++position) {
      const std::uint64_t corner =
          (position / window.out_width() * window.row_step * window.width) +
          (position % window.out_width() * window.column_step);
      for (std::uint64_t row = 0; row < window.rows; ++row) {
        for (std::uint64_t column = 0; column < window.columns; ++column)
          visitor(position, corner + (row * window.width) + column);
      }
    }
  }

  const machine::Event& event_;
  const std::function<Source(const isa::Pointer&)>& source_of_;
  std::vector<Taint>& taints_;
  Source source_;
  const Origin* origin_ = nullptr;
};

}  // namespace

const Origin* origin_for(const isa::Site* site, const char* problem, const machine::Buffer& buffer,
                         const chip::Chip& chip) {
  using Key = std::tuple<const isa::Site*, const char*, const char*, const isa::Site*>;
  const Key key{site, problem, buffer.name, buffer.site};
  // A kernel that computes on padding asks again and again.
  thread_local std::map<Key, const Origin*> known;
  const Origin*& origin = known[key];
  if (origin != nullptr) return origin;

  static std::mutex mutex;
  static auto* const all = new std::map<Key, Origin>;
  const std::string text = fmt::format("{} {}", site->callee,
                                       fmt::format(fmt::runtime(problem), describe(buffer, chip)));
  const std::lock_guard lock(mutex);
  return origin = &all->try_emplace(key, site, text).first->second;
}

void find_taints(const machine::Event& event,
                 const std::function<Source(const isa::Pointer&)>& source_of,
                 std::vector<Taint>& taints) {
  Flow flow(event, source_of, taints);
  event.instruction.visit([&](const auto& descriptor) { flow(descriptor); });
}

}  // namespace twinpu::check
