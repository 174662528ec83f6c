#include "twinpu/compiler/turns.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace twinpu::compiler {
namespace {

// Whether a turn of the loop that has got to `from` cannot end without `to`.
bool surely_follows(const llvm::BasicBlock& from, const llvm::BasicBlock& to,
                    const llvm::Loop& loop) {
  llvm::SetVector<const llvm::BasicBlock*> ahead(llvm::succ_begin(&from), llvm::succ_end(&from));
  // NOLINTNEXTLINE(modernize-loop-convert): it grows
  for (std::size_t next = 0; next < ahead.size(); ++next) {
    const llvm::BasicBlock* block = ahead[next];
    if (block == &to || stops_kernel(block)) continue;
    if (block == loop.getHeader() || !loop.contains(block)) return false;
    ahead.insert(llvm::succ_begin(block), llvm::succ_end(block));
  }
  return true;
}

// Only a guess, which is then demanded.
bool looks_negative(Term term) {
  const auto* constant = llvm::dyn_cast<llvm::SCEVConstant>(term);
  return constant != nullptr ? constant->getAPInt().isNegative() : term->isNonConstantNegative();
}

}  // namespace

std::optional<Turns> TurnFinder::of(const llvm::BasicBlock& block) {
  std::vector<const llvm::BasicBlock*> way{&block};
  while (way.back() != nest_.getHeader())
    way.push_back(dominators_.getNode(way.back())->getIDom()->getBlock());
  const llvm::BasicBlock* last = nullptr;
  for (const llvm::BasicBlock* next : llvm::reverse(way)) {
    const llvm::Loop* loop = loops_.getLoopFor(next);
    if (!loop->contains(&block)) continue;  // a loop that is over by then
    if (last != nullptr && !pass(*last, *next)) return std::nullopt;
    if (next == loop->getHeader() && !enter(*loop)) return std::nullopt;
    last = next;
  }
  return turns_;
}

// Adds the turns of the loop's header.
bool TurnFinder::enter(const llvm::Loop& loop) {
  llvm::SmallVector<llvm::Loop::Edge> exits;
  loop.getExitEdges(exits);
  llvm::SmallVector<Term> passes;
  for (const auto& [from, to] : exits) {
    if (stops_kernel(to)) continue;
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(from->getTerminator());
    if (branch == nullptr || !loop.isLoopSimplifyForm() || loops_.getLoopFor(from) != &loop ||
        !dominators_.dominates(from, loop.getLoopLatch()))
      return false;
    const std::optional<Linear> left = margin(*branch, branch->getSuccessor(0) != to);
    if (!left || left->strides.size() != 1 || !left->strides.contains(&loop)) return false;
    passes.push_back(turns_until_negative(
        left->start, evolution_.getNegativeSCEV(left->strides.front().second)));
  }
  if (passes.empty()) return false;
  turns_[&loop] = {linear_.number(0),
                   evolution_.getAddExpr(evolution_.getSMinExpr(passes), linear_.number(1))};
  if (!linear_.settle(turns_, demands_)) return false;
  if (&loop == &nest_ && window)
    turns_[&loop] = {window->first, evolution_.getSMinExpr(turns_[&loop].end, window->end)};
  return true;
}

// Keeps the turns in which `to` follows `from`, which dominates it.
bool TurnFinder::pass(const llvm::BasicBlock& from, const llvm::BasicBlock& to) {
  const llvm::Loop& loop = *loops_.getLoopFor(&from);
  if (surely_follows(from, to, loop)) return true;
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(from.getTerminator());
  if (branch == nullptr || branch->isUnconditional() || to.getSinglePredecessor() != &from)
    return false;
  std::optional<Linear> left = margin(*branch, branch->getSuccessor(0) == &to);
  if (!left || !linear_.settle(turns_, demands_)) return false;

  if (left->strides.empty()) {
    const Term holds = evolution_.getSMinExpr(turns_until_negative(left->start, linear_.number(1)),
                                              linear_.number(1));
    turns_[&loop].end = evolution_.getMulExpr(turns_[&loop].end, holds);
    return true;
  }
  if (left->strides.size() == 1) {
    narrow(turns_[left->strides.front().first], left->start, left->strides.front().second);
    return true;
  }
  const Term stride = left->strides.lookup(&nest_);
  if (stride == nullptr) return false;
  left->strides.erase(&nest_);
  if (!window) window = Interval{linear_.number(0), linear_.number(INT64_MAX)};
  for (Interval* turns : {&*window, &turns_[&nest_]})
    narrow(*turns, linear_.least(*left, turns_), stride);
  return true;
}

// To where start + stride * turn is not negative.
void TurnFinder::narrow(Interval& turns, Term start, Term stride) {
  if (looks_negative(stride)) {
    turns.end = evolution_.getSMinExpr(
        turns.end, turns_until_negative(start, evolution_.getNegativeSCEV(stride)));
  } else {
    turns.first = evolution_.getSMaxExpr(
        turns.first, turns_until_negative(evolution_.getNotSCEV(start), stride));
  }
}

// A form that is negative exactly where the branch has the other outcome.
std::optional<Linear> TurnFinder::margin(const llvm::BranchInst& branch, bool outcome) {
  if (llvm::Value* fixed = invariants_.hoisted(branch.getCondition())) {
    const Term sign =
        evolution_.getSignExtendExpr(evolution_.getSCEV(fixed), linear_.number(0)->getType());
    return Linear{outcome ? evolution_.getNotSCEV(sign) : sign};
  }
  auto* test = llvm::dyn_cast<llvm::ICmpInst>(branch.getCondition());
  if (test == nullptr) return std::nullopt;
  const auto predicate = outcome ? test->getPredicate() : test->getInversePredicate();
  std::optional<Linear> low = linear_.of(test->getOperand(0), !test->isUnsigned());
  std::optional<Linear> high = linear_.of(test->getOperand(1), !test->isUnsigned());
  if (!low || !high || predicate == llvm::ICmpInst::ICMP_EQ) return std::nullopt;

  if (llvm::ICmpInst::isGT(predicate) || llvm::ICmpInst::isGE(predicate)) std::swap(low, high);
  Linear gap = linear_.subtract(*high, *low);
  if (predicate == llvm::ICmpInst::ICMP_NE) {  // as in `p != end`, where the gap closes exactly
    const llvm::Loop* loop = loops_.getLoopFor(branch.getParent());
    const Term stride = gap.strides.lookup(loop);
    if (loop->contains(branch.getSuccessor(outcome ? 1 : 0)) ||
        !llvm::isa_and_nonnull<llvm::SCEVConstant>(stride))
      return std::nullopt;
    if (!looks_negative(stride)) gap = linear_.subtract(*low, *high);
    demands_.insert(gap.start);
    demands_.insert(evolution_.getNegativeSCEV(
        evolution_.getURemExpr(gap.start, evolution_.getAbsExpr(stride, false))));
  }
  return llvm::ICmpInst::isNonStrictPredicate(predicate)
             ? gap
             : linear_.subtract(gap, {linear_.number(1)});
}

Term TurnFinder::turns_until_negative(Term start, Term decrement) {
  demands_.insert(evolution_.getAddExpr(decrement, linear_.number(-1)));
  return evolution_.getUDivExpr(
      evolution_.getSMaxExpr(evolution_.getAddExpr(start, decrement), linear_.number(0)),
      evolution_.getSMaxExpr(decrement, linear_.number(1)));
}

}  // namespace twinpu::compiler
