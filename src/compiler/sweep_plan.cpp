#include "twinpu/compiler/sweep_plan.h"

#include <llvm/Analysis/LoopIterator.h>

#include "twinpu/compiler/turns.h"

namespace twinpu::compiler {
namespace {

// What they cost, counted in probes.
constexpr std::int64_t kSweepCost = 24;
constexpr std::int64_t kTestsCost = 8;

class Planner {
 public:
  Planner(Checks& checks, const llvm::Loop& nest, llvm::Function& function,
          llvm::FunctionAnalysisManager& analyses)
      : checks_(checks),
        nest_(nest),
        loops_(analyses.getResult<llvm::LoopAnalysis>(function)),
        dominators_(analyses.getResult<llvm::DominatorTreeAnalysis>(function)),
        evolution_(analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)),
        invariants_(checks, nest, evolution_) {}

  std::optional<SweepPlan> run() {
    visit_checks();
    // The first checks were planned without the window that later ones need.
    if (plan_.window) visit_checks();
    const std::int64_t cost = kTestsCost + (kSweepCost * std::ssize(plan_.sweeps));
    plan_.demands.insert(
        evolution_.getMinusSCEV(saved_, evolution_.getConstant(saved_->getType(), cost)));
    if (llvm::any_of(plan_.demands, [&](Term term) { return evolution_.isKnownNegative(term); }))
      return std::nullopt;
    plan_.demands.remove_if([&](Term term) { return evolution_.isKnownNonNegative(term); });
    return std::move(plan_);
  }

 private:
  void visit_checks() {
    plan_ = {plan_.window};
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
  Term saved_ = nullptr;  // checks that the plan spares
  SweepPlan plan_;
};

}  // namespace

std::optional<SweepPlan> plan_sweeps(Checks& checks, const llvm::Loop& nest,
                                     llvm::FunctionAnalysisManager& analyses) {
  return Planner(checks, nest, *nest.getHeader()->getParent(), analyses).run();
}

}  // namespace twinpu::compiler
