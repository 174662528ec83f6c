#include "twinpu/compiler/linear.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace twinpu::compiler {

Term Linearizer::number(std::int64_t value) const {
  return evolution_.getConstant(llvm::APInt(64, value, /*isSigned=*/true));
}

Term Linearizer::count(const Interval& interval) const {
  return evolution_.getSMaxExpr(evolution_.getMinusSCEV(interval.end, interval.first), number(0));
}

Term Linearizer::first(const Linear& form, const Turns& turns) const {
  Term value = form.start;
  for (const auto& [loop, stride] : form.strides)
    value = evolution_.getAddExpr(value, evolution_.getMulExpr(stride, turns.lookup(loop).first));
  return value;
}

Term Linearizer::least(const Linear& form, const Turns& turns) const {
  Term value = first(form, turns);
  for (const auto& [loop, stride] : form.strides) {
    const Term steps = evolution_.getAddExpr(
        evolution_.getSMaxExpr(count(turns.lookup(loop)), number(1)), number(-1));
    value = evolution_.getAddExpr(
        value, evolution_.getMulExpr(evolution_.getSMinExpr(stride, number(0)), steps));
  }
  return value;
}

Linear Linearizer::add(Linear left, const Linear& right) const {
  left.start = evolution_.getAddExpr(left.start, right.start);
  for (const auto& [loop, stride] : right.strides) {
    Term& sum = left.strides[loop];
    sum = sum != nullptr ? evolution_.getAddExpr(sum, stride) : stride;
  }
  left.strides.remove_if([](const auto& entry) { return entry.second->isZero(); });
  return left;
}

Linear Linearizer::scale(Linear form, Term factor) const {
  form.start = evolution_.getMulExpr(form.start, factor);
  for (auto& [loop, stride] : form.strides) stride = evolution_.getMulExpr(stride, factor);
  return form;
}

Linear Linearizer::subtract(const Linear& left, const Linear& right) const {
  return add(left, scale(right, number(-1)));
}

std::optional<Linear> Linearizer::of(llvm::Value* value, bool is_signed) {
  const llvm::SCEV* expression = invariants_.expression(value);
  if (value->getType()->isPointerTy())
    return convert(evolution_.getPtrToIntExpr(expression, number(0)->getType()));
  return extend(expression, is_signed);
}

bool Linearizer::settle(const Turns& turns, Demands& demands) {
  if (!llvm::all_of(loops_, [&](const llvm::Loop* loop) { return turns.contains(loop); }))
    return false;
  for (const Linear& margin : margins_) demands.insert(least(margin, turns));
  margins_.clear();
  return true;
}

// The result is exact only in as many bits as the expression has.
std::optional<Linear> Linearizer::convert(const llvm::SCEV* expression) {
  if (llvm::isa<llvm::SCEVCouldNotCompute>(expression) ||
      evolution_.getTypeSizeInBits(expression->getType()) > 64)
    return std::nullopt;
  if (evolution_.isLoopInvariant(expression, &nest_))
    return Linear{evolution_.getNoopOrSignExtend(expression, number(0)->getType())};

  const llvm::SCEVTypes kind = expression->getSCEVType();
  const auto operands = expression->operands();
  if (kind == llvm::scTruncate) return convert(operands[0]);
  if (kind == llvm::scZeroExtend || kind == llvm::scSignExtend)
    return extend(operands[0], kind == llvm::scSignExtend);
  if (kind == llvm::scPtrToInt) {
    auto* cast =
        llvm::dyn_cast<llvm::IntToPtrInst>(llvm::cast<llvm::SCEVUnknown>(operands[0])->getValue());
    return cast != nullptr ? of(cast->getOperand(0)) : std::nullopt;
  }
  const auto* recurrence = llvm::dyn_cast<llvm::SCEVAddRecExpr>(expression);
  if (kind != llvm::scAddExpr && kind != llvm::scMulExpr &&
      (recurrence == nullptr || !recurrence->isAffine()))
    return std::nullopt;

  std::optional<Linear> result = convert(operands[0]);
  for (const llvm::SCEV* operand : operands.drop_front()) {
    std::optional<Linear> next = convert(operand);
    if (!result || !next) return std::nullopt;
    if (kind == llvm::scMulExpr && !next->strides.empty()) std::swap(result, next);
    if (kind == llvm::scAddExpr) {
      result = add(*result, *next);
    } else if (!next->strides.empty()) {
      return std::nullopt;
    } else if (recurrence == nullptr) {
      result = scale(*result, next->start);
    } else {
      Linear steps{number(0)};
      steps.strides[recurrence->getLoop()] = next->start;
      loops_.insert(recurrence->getLoop());
      result = add(*result, steps);
    }
  }
  return result;
}

std::optional<Linear> Linearizer::extend(const llvm::SCEV* expression, bool is_signed) {
  std::optional<Linear> form = convert(expression);
  if (!form) return std::nullopt;
  const auto widen = [&](Term term, bool keeps_sign) {
    term = evolution_.getTruncateOrNoop(term, expression->getType());
    return keeps_sign ? evolution_.getNoopOrSignExtend(term, number(0)->getType())
                      : evolution_.getNoopOrZeroExtend(term, number(0)->getType());
  };
  form->start = widen(form->start, is_signed);
  for (auto& [loop, stride] : form->strides) stride = widen(stride, true);

  const unsigned bits = evolution_.getTypeSizeInBits(expression->getType());
  if (bits == 64) {
    if (!is_signed) margins_.push_back(*form);
  } else if (!form->strides.empty()) {
    margins_.push_back(subtract(*form, {number(is_signed ? llvm::minIntN(bits) : 0)}));
    margins_.push_back(subtract({number(llvm::maxIntN(is_signed ? bits : bits + 1))}, *form));
  }
  return form;
}

}  // namespace twinpu::compiler
