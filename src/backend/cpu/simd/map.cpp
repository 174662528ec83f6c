#include <array>
#include <utility>

#include "lanewise.h"
#include "picking.h"
#include "target.h"

namespace twinpu::backend::simd {
namespace {

// Reads a row, or the same vector over and over.
template <class V>
class Source {
 public:
  explicit Source(const Input& input, V& constant)
      : start_(input.row), step_(sizeof(isa::LaneOf<V>)) {
    if (input.row != nullptr) return;
    constant = isa::splat<V>(isa::load<isa::LaneOf<V>>(&input.value));
    start_ = reinterpret_cast<const char*>(&constant);
    step_ = 0;
  }

  [[nodiscard]] TWINPU_INLINE V at(std::size_t first, std::size_t lanes) const {
    return load_first<V>(start_ + (first * step_), lanes);
  }

 private:
  const char* start_;
  std::size_t step_;
};

template <class Op>
constexpr bool kShifts = __is_same(Op, isa::op::ShiftLeft) || __is_same(Op, isa::op::ShiftRight) ||
                         __is_same(Op, isa::op::RotateLeft);

template <class Op, class T>
void map(char* to, const Input* from, std::size_t count) {
  using V = Vector<T>;
  // Hosts shift short lanes by one amount much faster than each by its own.
  if constexpr (kShifts<Op> && sizeof(T) <= 2) {
    const auto bits = isa::load<isa::Unsigned<sizeof(T)>>(&from[1].value);
    if (from[0].row != nullptr && from[1].row == nullptr && bits < 8 * sizeof(T)) {
      // The remainder shows the compiler that no lane is shifted out.
      const V amount = isa::splat<V>(bits % (8 * sizeof(T)));
      return for_each_vector<kLanes<T>>(
          count, [=, row = from[0].row](std::size_t first, std::size_t lanes) {
            const V values = load_first<V>(row + (first * sizeof(T)), lanes);
            store_first(to + (first * sizeof(T)), isa::apply<Op, T, Math>(values, amount), lanes);
          });
    }
  }
  [&]<std::size_t... kOperand>(std::index_sequence<kOperand...>) {
    std::array<V, Op::kArity> constants;
    const std::array sources = {Source<V>(from[kOperand], constants[kOperand])...};
    for_each_vector<kLanes<T>>(count, [=](std::size_t first, std::size_t lanes) {
      const auto result = isa::apply<Op, T, Math>(sources[kOperand].at(first, lanes)...);
      store_first(to + (first * sizeof result[0]), result, lanes);
    });
  }(std::make_index_sequence<Op::kArity>{});
}

template <class Op, class T>
constexpr MapKernel kernel_for() {
  if constexpr (!isa::contains<T>(Op::kLegalTypes)) {
    return nullptr;
  } else {
    constexpr bool kAsBits = Op::kOnBits || (Op::kSignless && isa::is_integer(isa::type_of<T>()));
    return map<Op, isa::Choose<kAsBits, isa::Unsigned<sizeof(T)>, T>>;
  }
}

template <class Op, class... Ts>
constexpr std::array<MapKernel, isa::kTypeCount + 1> kernels_for(isa::List<Ts...> /*types*/) {
  return {kernel_for<Op, Ts>()...};
}

constexpr auto kKernels = []<class... Ops>(isa::List<Ops...>) {
  return std::array{kernels_for<Ops>(isa::ElementTypes{})...};
}(isa::Ops{});

}  // namespace

MapKernel map_kernel(isa::OpId op, isa::Type type) {
  return kKernels[static_cast<std::size_t>(op)][static_cast<std::size_t>(type)];
}

void pack_flags(char* to, const char* from, std::size_t element_bytes, std::size_t count) {
  const auto pack = [&]<class T> {
    constexpr int kWidth = 32;
    for_each_vector<kWidth>(count, [=](std::size_t first, std::size_t lanes) {
      const auto flags = load_first<isa::Vec<T, kWidth>>(from + (first * sizeof(T)), lanes);
      const auto bits = __builtin_convertvector(flags != 0, isa::Vec<bool, kWidth>);
      std::memcpy(to + (first / 8), &bits, lanes / 8);
    });
  };
  with_type<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(
      isa::unsigned_of(element_bytes), pack);
}

void blend(char* to, const Input* from, std::size_t element_bytes, std::size_t count,
           const char* bits, std::uint64_t first_bit) {
  with_type<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(
      isa::unsigned_of(element_bytes), [&]<class T> {
        constexpr int kWidth = 32;
        using V = isa::Vec<T, kWidth>;
        std::array<V, 2> constants;
        const Source<V> set(from[0], constants[0]);
        const Source<V> clear(from[1], constants[1]);
        for_each_vector<kWidth>(count, [&](std::size_t first, std::size_t lanes) {
          std::uint64_t word = 0;
          const char* const start = bits + ((first_bit + first) / 8);
          if (first_bit % 8 == 0 && lanes == kWidth) {
            word = isa::load<std::uint32_t>(start);
          } else {
            std::memcpy(&word, start, ((first_bit % 8) + lanes + 7) / 8);
          }
          const V chosen = lanes_of<V>(static_cast<std::uint32_t>(word >> (first_bit % 8)));
          store_first(to + (first * sizeof(T)),
                      chosen != 0 ? set.at(first, lanes) : clear.at(first, lanes), lanes);
        });
      });
}

void evaluate(isa::Function function, float* lanes, std::size_t count) {
  static constexpr auto kFunctions = []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    return std::array{map<isa::op::Call<static_cast<isa::Function>(kIndex)>, float>...};
  }(std::make_index_sequence<isa::kFunctionCount>{});
  const Input input{reinterpret_cast<const char*>(lanes)};
  kFunctions[static_cast<std::size_t>(function)](reinterpret_cast<char*>(lanes), &input, count);
}

}  // namespace twinpu::backend::simd
