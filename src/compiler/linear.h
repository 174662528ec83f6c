#pragma once

// Values in a nest of loops, as linear functions of the loops' turns. Scalar evolution gives up
// where a counter might wrap, as unsigned indices can. This goes on, and collects what has to be
// tested before the nest for the result to hold.

#include "twinpu/compiler/invariants.h"

namespace twinpu::compiler {

// A 64-bit integer that is known before the nest.
using Term = const llvm::SCEV*;
// Terms that must not be negative.
using Demands = llvm::SetVector<Term>;

// start + the sum of each loop's stride times its turn
struct Linear {
  Term start = nullptr;
  llvm::SmallMapVector<const llvm::Loop*, Term, 4> strides;
};

// Some turns of each loop: [first, end).
struct Interval {
  Term first = nullptr;
  Term end = nullptr;
};
using Turns = llvm::SmallMapVector<const llvm::Loop*, Interval, 4>;

// Makes the forms of some values, and remembers what they rest on.
class Linearizer {
 public:
  Linearizer(const llvm::Loop& nest, llvm::ScalarEvolution& evolution, Invariants& invariants)
      : nest_(nest), evolution_(evolution), invariants_(invariants) {}

  std::optional<Linear> of(llvm::Value* value, bool is_signed = true);
  [[nodiscard]] Linear subtract(const Linear& left, const Linear& right) const;
  // Demands that the forms so far hold in these turns. False if they vary with other loops.
  bool settle(const Turns& turns, Demands& demands);

  [[nodiscard]] Term number(std::int64_t value) const;
  [[nodiscard]] Term count(const Interval& interval) const;
  [[nodiscard]] Term first(const Linear& form, const Turns& turns) const;
  [[nodiscard]] Term least(const Linear& form, const Turns& turns) const;

 private:
  std::optional<Linear> convert(const llvm::SCEV* expression);
  std::optional<Linear> extend(const llvm::SCEV* expression, bool is_signed);
  [[nodiscard]] Linear add(Linear left, const Linear& right) const;
  [[nodiscard]] Linear scale(Linear form, Term factor) const;

  const llvm::Loop& nest_;
  llvm::ScalarEvolution& evolution_;
  Invariants& invariants_;
  std::vector<Linear> margins_;  // that must never be negative
  llvm::SmallPtrSet<const llvm::Loop*, 4> loops_;
};

}  // namespace twinpu::compiler
