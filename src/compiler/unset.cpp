// Finds the values that may be unset, gives each a mask, and checks the mask wherever the value is
// stored or decides something. Masks do not pass through the stack: what comes from there counts as
// set.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/Regex.h>

#include "twinpu/compiler/checks.h"
#include "twinpu/compiler/mask_algebra.h"
#include "twinpu/compiler/mask_channel.h"

namespace twinpu::compiler {
namespace {

constexpr std::size_t kMostBlocksInChoice = 16;

// A builtin's other numbers may be data, as in adding a scalar to a vector.
bool is_extent(const llvm::Argument& parameter) {
  static const llvm::Regex kNames("count|size|len|num|bytes|stride|repeat|height|width|channel",
                                  llvm::Regex::IgnoreCase);
  return parameter.getType()->isPointerTy() || kNames.match(parameter.getName());
}

bool has_effect(Checks& checks, const llvm::CallBase& call) {
  return checks.is_probe_of_store(call) || is_call_of(&call, {"twinpu_issue", "twinpu_printf"});
}

llvm::Value* condition_of(const llvm::Instruction& instruction) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
  const bool has_one =
      branch != nullptr ? branch->isConditional() : llvm::isa<llvm::SwitchInst>(instruction);
  return has_one ? instruction.getOperand(0) : nullptr;
}

class Tracker {
 public:
  Tracker(Checks& checks, llvm::Function& function, const Functions& actors, MaskChannel& channel,
          llvm::FunctionAnalysisManager& analyses)
      : checks_(checks),
        function_(function),
        actors_(actors),
        channel_(channel),
        loops_(analyses.getResult<llvm::LoopAnalysis>(function)),
        dominators_(analyses.getResult<llvm::DominatorTreeAnalysis>(function)),
        post_dominators_(analyses.getResult<llvm::PostDominatorTreeAnalysis>(function)) {
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_))
      llvm::append_range(code_, llvm::make_pointer_range(*block));
  }

  // Finds more values that may be unset. True if other functions may now find more too.
  bool spread() {
    for (llvm::Argument& argument : function_.args()) {
      if (channel_.delivers(argument)) doubtful_.insert(&argument);
    }
    for (llvm::Instruction* instruction : code_) {
      if (checks_.reads.contains(instruction) || channel_.delivers(*instruction))
        doubtful_.insert(instruction);
    }
    bool has_news = false;
    for (; spread_ < doubtful_.size(); ++spread_) {
      for (const llvm::Use& use : doubtful_[spread_]->uses()) {
        has_news |= channel_.open_for(use);
        auto* instruction = llvm::cast<llvm::Instruction>(use.getUser());
        if (carries_mask(*instruction) || loads_choice(*instruction)) doubtful_.insert(instruction);
        if (condition_of(*instruction) == nullptr) continue;
        if (llvm::BasicBlock* join = end_of_choice(instruction->getParent())) {
          choices_[instruction] = join;
          for (llvm::PHINode& phi : join->phis()) doubtful_.insert(&phi);
        }
      }
    }
    return has_news;
  }

  void add_masks() {
    for (llvm::Value* value : doubtful_) {
      if (channel_.delivers(*value)) masks_[value] = channel_.receive(*value);
    }
    for (llvm::Instruction* instruction : code_) {
      if (doubtful_.contains(instruction) && !masks_.contains(instruction))
        masks_[instruction] = make_mask(*instruction);
    }
    for (llvm::Instruction* instruction : code_) {
      auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      if (phi != nullptr && doubtful_.contains(phi)) join_masks(*phi);
      check_uses(*instruction);
      channel_.send(*instruction, [&](const llvm::Value* value) { return mask_of(value); });
    }
  }

 private:
  // Where the arms of the block's branch meet, if all that they do is work out values. Such a
  // branch, as in `x > 0 ? x : 0`, is computation and not a decision.
  [[nodiscard]] llvm::BasicBlock* end_of_choice(llvm::BasicBlock* start) const {
    llvm::BasicBlock* join = post_dominators_.getNode(start)->getIDom()->getBlock();
    const llvm::Loop* loop = loops_.getLoopFor(start);
    if (join == nullptr || loops_.getLoopFor(join) != loop) return nullptr;
    llvm::SetVector<llvm::BasicBlock*> arms(llvm::succ_begin(start), llvm::succ_end(start));
    for (std::size_t next = 0; next < arms.size(); ++next) {
      llvm::BasicBlock* block = arms[next];
      if (block == join) continue;
      if (next > kMostBlocksInChoice || loops_.getLoopFor(block) != loop ||
          loops_.isLoopHeader(block) ||
          llvm::any_of(*block, [&](const llvm::Instruction& step) { return acts(step); }))
        return nullptr;
      arms.insert(llvm::succ_begin(block), llvm::succ_end(block));
    }
    return join;
  }

  // As from the reference that std::max returns: a choice of values, rather than of an address.
  [[nodiscard]] bool loads_choice(const llvm::Instruction& instruction) const {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (load == nullptr) return false;
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(load->getPointerOperand());
    return phi != nullptr ? !loops_.isLoopHeader(phi->getParent())
                          : llvm::isa<llvm::SelectInst>(load->getPointerOperand());
  }

  [[nodiscard]] bool acts(const llvm::Instruction& instruction) const {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr &&
           (has_effect(checks_, *call) || actors_.contains(call->getCalledFunction()));
  }

  [[nodiscard]] llvm::Value* mask_of(const llvm::Value* value) const {
    llvm::Value* mask = masks_.lookup(value);
    return mask != nullptr ? mask : checks_.unit.number(0);
  }

  llvm::Value* make_mask(llvm::Instruction& instruction) {
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      return llvm::IRBuilder<>(&instruction)
          .CreatePHI(checks_.unit.number(0)->getType(), phi->getNumIncomingValues());
    }
    llvm::CallInst* read = checks_.reads.lookup(&instruction);
    if (read == nullptr)
      return mask_of_result(instruction, [&](const llvm::Value* value) { return mask_of(value); });
    llvm::Value* loaded = mask_of_loaded(instruction, read);
    if (!loads_choice(instruction)) return loaded;
    chosen_.insert(read);
    return llvm::IRBuilder<>(&instruction).CreateOr(loaded, mask_of(instruction.getOperand(0)));
  }

  // What a choice picks is unset if any of its conditions was.
  void join_masks(llvm::PHINode& phi) {
    auto* mask = llvm::cast<llvm::PHINode>(masks_[&phi]);
    const llvm::DomTreeNode* top = dominators_.getNode(phi.getParent())->getIDom();
    for (llvm::BasicBlock* from : phi.blocks()) {
      if (mask->getBasicBlockIndex(from) >= 0) {
        mask->addIncoming(mask->getIncomingValueForBlock(from), from);
        continue;
      }
      llvm::Value* incoming = mask_of(phi.getIncomingValueForBlock(from));
      for (const auto* node = dominators_.getNode(from); node != nullptr && node != top->getIDom();
           node = node->getIDom()) {
        const llvm::Instruction* branch = node->getBlock()->getTerminator();
        if (choices_.lookup(branch) != phi.getParent()) continue;
        incoming = llvm::IRBuilder<>(from->getTerminator())
                       .CreateOr(incoming, mask_of(condition_of(*branch)));
      }
      mask->addIncoming(incoming, from);
    }
  }

  void check_uses(llvm::Instruction& instruction) {
    if (llvm::CallInst* write = checks_.writes.lookup(&instruction)) {
      // A copy's mask is that of its own read.
      const bool is_copy = checks_.reads.contains(&instruction);
      const unsigned value = llvm::isa<llvm::MemSetInst>(instruction) ? 1 : 0;
      llvm::Value* mask = mask_of(is_copy ? &instruction : instruction.getOperand(value));
      write->setArgOperand(Operands::kUnset, mask);
    }
    if (const Check* check = checks_.of(&instruction)) {
      if (chosen_.contains(&instruction)) return;
      Check decision{.callee = check->callee, .decision = isa::Decision::kAddress};
      decide(instruction, decision, instruction.getOperand(Operands::kAddress));
      decision.decision = isa::Decision::kArgument;
      decide(instruction, decision, instruction.getOperand(Operands::kBytes));
    } else if (llvm::Value* condition = condition_of(instruction)) {
      if (!choices_.contains(&instruction))
        decide(instruction, {.decision = isa::Decision::kBranch}, condition);
    } else if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration() || !checks_.unit.is_builtin(*callee)) return;
      for (const llvm::Argument& parameter : callee->args()) {
        llvm::Value* argument = call->getArgOperand(parameter.getArgNo());
        if (masks_.contains(argument) && is_extent(parameter))
          decide(*call, {.callee = callee_name(*callee), .decision = isa::Decision::kArgument},
                 argument);
      }
    }
  }

  void decide(llvm::Instruction& user, Check check, const llvm::Value* value) {
    check.kind = Check::Kind::kDecision;
    if (llvm::Value* mask = mask_of(value); !llvm::isa<llvm::Constant>(mask))
      checks_.add(user, std::move(check), {.unset = mask});
  }

  Checks& checks_;
  llvm::Function& function_;
  const Functions& actors_;
  MaskChannel& channel_;
  const llvm::LoopInfo& loops_;
  const llvm::DominatorTree& dominators_;
  const llvm::PostDominatorTree& post_dominators_;
  std::vector<llvm::Instruction*> code_;  // each after what it uses, but for phis
  llvm::SetVector<llvm::Value*> doubtful_;
  std::size_t spread_ = 0;
  llvm::DenseMap<const llvm::Instruction*, llvm::BasicBlock*> choices_;  // branches, to their ends
  llvm::DenseSet<const llvm::Instruction*> chosen_;  // probes of loads from choices
  llvm::DenseMap<const llvm::Value*, llvm::Value*> masks_;
};

}  // namespace

void track_unset(Checks& checks, const Functions& functions,
                 llvm::FunctionAnalysisManager& analyses) {
  const Functions actors = leading_to_call(
      checks.unit.module, [&](llvm::CallBase& call) { return has_effect(checks, call); });
  MaskChannel channel(checks, functions);
  std::deque<Tracker> trackers;
  for (llvm::Function* function : functions)
    trackers.emplace_back(checks, *function, actors, channel, analyses);
  while (llvm::count_if(trackers, [](Tracker& tracker) { return tracker.spread(); }) > 0) {
  }
  for (Tracker& tracker : trackers) tracker.add_masks();
}

}  // namespace twinpu::compiler
