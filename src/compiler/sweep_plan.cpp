#include "twinpu/compiler/sweep_plan.h"

#include <llvm/Analysis/LoopIterator.h>

#include "twinpu/compiler/turns.h"

namespace twinpu::compiler {
namespace {

// What they cost, counted in probes.
constexpr std::int64_t kSweepCost = 48;
constexpr std::int64_t kScatteredSweepCost = 256;  // at an address from memory, so seldom merged
constexpr std::int64_t kTestsCost = 8;

class Planner {
 public:
  Planner(Checks& checks, const llvm::Loop& nest, llvm::Function& function,
          llvm::FunctionAnalysisManager& analyses, bool may_peek)
      : checks_(checks),
        nest_(nest),
        loops_(analyses.getResult<llvm::LoopAnalysis>(function)),
        dominators_(analyses.getResult<llvm::DominatorTreeAnalysis>(function)),
        evolution_(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)),
        invariants_(checks, nest, evolution_, may_peek) {}

  std::optional<SweepPlan> run() {
    visit_checks();
    // The first checks were planned without the window that later ones need.
    if (plan_.window) visit_checks();
    if (!demand_peeks()) return std::nullopt;
    const std::int64_t each = has_peeked() ? kScatteredSweepCost : kSweepCost;
    const std::int64_t cost = kTestsCost + (each * std::ssize(plan_.sweeps));
    plan_.demands.insert(
        evolution_.getMinusSCEV(saved_, evolution_.getConstant(saved_->getType(), cost)));
    if (llvm::any_of(plan_.demands, [&](Term term) { return evolution_.isKnownNegative(term); }))
      return std::nullopt;
    plan_.demands.remove_if([&](Term term) { return evolution_.isKnownNonNegative(term); });
    return std::move(plan_);
  }

  [[nodiscard]] bool has_peeked() const { return !invariants_.peeks.empty(); }

 private:
  void visit_checks() {
    plan_ = {plan_.window};
    stored_.clear();
    saved_ = evolution_.getZero(checks_.unit.number(0)->getType());
    llvm::LoopBlocksRPO blocks(const_cast<llvm::Loop*>(&nest_));
    blocks.perform(&loops_);
    for (llvm::BasicBlock* block : blocks) {
      for (llvm::Instruction& instruction : *block) {
        const Check* check = checks_.of(&instruction);
        if (check == nullptr || check->kind == Check::Kind::kDecision) continue;
        auto& placeholder = llvm::cast<llvm::CallInst>(instruction);
        if (is_repeated_load(placeholder, *check) || hoist(placeholder, *check)) {
          plan_.dropped.insert(&placeholder);
        } else {
          plan_.kept.push_back(&placeholder);
        }
      }
    }
  }

  // False if a store may go anywhere.
  bool demand_peeks() {
    for (const auto& [address, bytes, is_readable] : invariants_.peeks) {
      if (llvm::any_of(plan_.kept,
                       [&](llvm::CallInst* kept) { return checks_.is_probe_of_store(*kept); }))
        return false;
      llvm::Type* word = saved_->getType();
      plan_.demands.insert(evolution_.getNotSCEV(
          evolution_.getSignExtendExpr(evolution_.getSCEV(is_readable), word)));
      const Term begin = evolution_.getPtrToIntExpr(evolution_.getSCEV(address), word);
      const Term end = evolution_.getAddExpr(begin, evolution_.getConstant(word, bytes));
      for (const Interval& stored : stored_)
        plan_.demands.insert(evolution_.getSMaxExpr(evolution_.getMinusSCEV(stored.first, end),
                                                    evolution_.getMinusSCEV(begin, stored.end)));
    }
    return true;
  }

  // What was just written or read needs no second look. Nor could a sweep say that it is set.
  bool is_repeated_load(llvm::CallInst& load, const Check& check) {
    return !check.writes() && llvm::any_of(plan_.dropped, [&](llvm::CallInst* earlier) {
      return is_alike(*earlier, load) && dominators_.dominates(earlier, &load);
    });
  }

  // Whether two placeholders check the same bytes in the same way.
  bool is_alike(llvm::Instruction& one, llvm::Instruction& other) {
    return checks_.of(&one)->kind == checks_.of(&other)->kind &&
           llvm::all_of(std::array{Operands::kAddress, Operands::kBytes, Operands::kEnd},
                        [&](unsigned index) {
                          return invariants_.expression(one.getOperand(index)) ==
                                 invariants_.expression(other.getOperand(index));
                        });
  }

  // A store that both arms of an `if` make is as sure as the `if`.
  const llvm::BasicBlock& sure_block(llvm::CallInst& placeholder) {
    llvm::BasicBlock* fork = placeholder.getParent()->getSinglePredecessor();
    const auto is_twin = [&](llvm::Instruction& other) {
      const Check* check = checks_.of(&other);
      return check != nullptr && check->writes() && check->any_lane == nullptr &&
             is_alike(placeholder, other);
    };
    const bool is_in_all = fork != nullptr && checks_.of(&placeholder)->writes() &&
                           llvm::all_of(llvm::successors(fork), [&](llvm::BasicBlock* arm) {
                             return nest_.contains(arm) && llvm::any_of(*arm, is_twin);
                           });
    return is_in_all ? *fork : *placeholder.getParent();
  }

  bool hoist(llvm::CallInst& placeholder, const Check& check) {
    if (check.any_lane != nullptr) return false;
    Demands demands;
    TurnFinder finder(nest_, loops_, dominators_, evolution_, invariants_, demands);
    finder.window = plan_.window;
    const std::optional<Turns> turns = finder.of(sure_block(placeholder));
    if (!turns) return false;
    Linearizer linear(nest_, evolution_, invariants_);
    const auto form = [&](Operands::Index index) {
      return linear.of(placeholder.getArgOperand(index));
    };
    const std::optional<Linear> address = form(Operands::kAddress), bytes = form(Operands::kBytes),
                                base = form(Operands::kBase), end = form(Operands::kEnd);
    if (!address || !bytes || !end || !bytes->strides.empty() ||
        address->strides.size() > isa::Sweep::kLevels || !linear.settle(*turns, demands))
      return false;

    if (check.kind == Check::Kind::kProbe) {
      const Term first = linear.first(*address, *turns);
      plan_.sweeps.push_back(
          {check.descriptor,
           {base && base->strides.empty() ? base->start : first, first, bytes->start}});
      add_levels(linear, *address, *turns, plan_.sweeps.back().words);
      if (check.writes()) {
        const Term last = evolution_.getNegativeSCEV(
            linear.least(linear.subtract({linear.number(0)}, *address), *turns));
        stored_.push_back(
            {linear.least(*address, *turns), evolution_.getAddExpr(last, bytes->start)});
      }
    } else {
      if (check.kind == Check::Kind::kVariable) {
        if (!base) return false;
        demands.insert(linear.least(linear.subtract(*address, *base), *turns));
      }
      demands.insert(
          linear.least(linear.subtract(linear.subtract(*end, *bytes), *address), *turns));
    }
    plan_.demands.set_union(demands);
    plan_.window = finder.window;
    Term times = linear.number(1);
    for (const auto& [loop, interval] : *turns)
      times = evolution_.getMulExpr(times, linear.count(interval));
    saved_ = evolution_.getAddExpr(saved_, times);
    return true;
  }

  // A loop that leaves the address as it is needs no level, but may never run.
  void add_levels(const Linearizer& linear, const Linear& address, const Turns& turns,
                  std::vector<Term>& words) {
    const std::size_t first_count = words.size();
    Term runs = linear.number(1);
    for (const auto& [loop, interval] : llvm::reverse(turns)) {
      if (const Term stride = address.strides.lookup(loop)) {
        words.insert(words.end(), {linear.count(interval), stride});
      } else {
        runs = evolution_.getUMinExpr(runs, linear.count(interval));
      }
    }
    for (int level = address.strides.size(); level < isa::Sweep::kLevels; ++level)
      words.insert(words.end(), {linear.number(1), linear.number(0)});
    words[first_count] = evolution_.getMulExpr(words[first_count], runs);
  }

  Checks& checks_;
  const llvm::Loop& nest_;
  const llvm::LoopInfo& loops_;
  const llvm::DominatorTree& dominators_;
  llvm::ScalarEvolution& evolution_;
  Invariants invariants_;
  Term saved_ = nullptr;          // checks that the plan spares
  std::vector<Interval> stored_;  // the addresses that each swept store stays between
  SweepPlan plan_;
};

}  // namespace

std::optional<SweepPlan> plan_sweeps(Checks& checks, const llvm::Loop& nest,
                                     llvm::FunctionAnalysisManager& analyses) {
  llvm::Function& function = *nest.getHeader()->getParent();
  Planner bold(checks, nest, function, analyses, /*may_peek=*/true);
  std::optional<SweepPlan> plan = bold.run();
  return plan || !bold.has_peeked()
             ? plan
             : Planner(checks, nest, function, analyses, /*may_peek=*/false).run();
}

}  // namespace twinpu::compiler
