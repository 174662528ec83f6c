// A check in a loop would keep it from being vectorised. So the pointers that its accesses are
// derived from are tested once before it, and then the bytes that it can reach through them. Only a
// copy of the loop has the checks, which therefore report no access that is never made.

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/host_watch.h"

namespace twinpu::compiler {
namespace {

using Extent = std::pair<const llvm::SCEV*, const llvm::SCEV*>;  // the lowest and highest value

// A loop, and the arguments of twinpu_host_loop for each access that is tested before it.
struct Plan {
  llvm::BasicBlock* preheader;
  std::vector<llvm::BasicBlock*> blocks;
  std::vector<HostAccess> accesses;
  std::vector<std::array<llvm::Value*, 4>> tests;
};

// Whether the value can be worked out before the loop. Without strict aliasing, a vector's pointer
// is loaded again in each turn; it is taken to stay as it was.
bool is_known_before(const llvm::Loop& loop, llvm::Value* value) {
  if (loop.isLoopInvariant(value)) return true;
  auto* const instruction = llvm::cast<llvm::Instruction>(value);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
    const bool comes_first = load->getParent() == loop.getHeader() &&
                             std::none_of(loop.getHeader()->begin(), load->getIterator(),
                                          std::mem_fn(&llvm::Instruction::mayHaveSideEffects));
    if (!load->isSimple() ||
        !(comes_first || llvm::isDereferenceablePointer(load->getPointerOperand(), load->getType(),
                                                        load->getDataLayout())))
      return false;
  } else if (!llvm::isa<llvm::GetElementPtrInst>(instruction)) {
    return false;
  }
  return llvm::all_of(instruction->operand_values(),
                      [&](llvm::Value* operand) { return is_known_before(loop, operand); });
}

llvm::Value* work_out_before(const llvm::Loop& loop, llvm::Value* value) {
  if (loop.isLoopInvariant(value)) return value;
  llvm::Instruction* const copy = llvm::cast<llvm::Instruction>(value)->clone();
  for (llvm::Use& operand : copy->operands()) operand = work_out_before(loop, operand);
  copy->dropUBImplyingAttrsAndMetadata();
  copy->insertBefore(loop.getLoopPreheader()->getTerminator()->getIterator());
  return copy;
}

class HostPlanner {
 public:
  HostPlanner(llvm::Function& function, std::vector<HostAccess>& accesses)
      : function_(function), accesses_(accesses) {}

  std::vector<Plan> plan() {
    const std::vector<llvm::Loop*> given = loops_.getTopLevelLoops();
    for (llvm::Loop* loop : given)
      llvm::simplifyLoop(loop, &dominators_, &loops_, &evolution_, &assumptions_, nullptr, false);
    for (llvm::Loop* loop : loops_) visit(*loop);
    for (llvm::Loop* loop : loops_)
      llvm::formLCSSARecursively(*loop, dominators_, &loops_, nullptr);
    return std::move(plans_);
  }

 private:
  // Whether it surely queues no copy, which the test before the loop could not know of.
  bool is_quiet(const llvm::Instruction& instruction) const {
    const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->onlyReadsMemory()) return true;
    const llvm::Function* const callee = call->getCalledFunction();
    llvm::LibFunc known{};
    return callee != nullptr &&
           (callee->isIntrinsic() || libraries_.getLibFunc(*callee, known) ||
            llvm::is_contained({"rand", "random", "drand48"}, callee->getName()) ||
            (Unit::is_library(*callee) && callee->getName().contains("mersenne")));
  }

  llvm::Value* base_of(const HostAccess& access) {
    const auto* const base = llvm::dyn_cast<llvm::SCEVUnknown>(
        evolution_.getPointerBase(evolution_.getSCEV(access.address())));
    return base != nullptr ? base->getValue() : nullptr;
  }

  bool can_test_before(const llvm::Loop& loop, const HostAccess& access) {
    return loop.contains(access.instruction) && access.times_operand == HostAccess::kNone &&
           access.kind < isa::HostAccess::kPoll && base_of(access) != nullptr &&
           is_known_before(loop, base_of(access));
  }

  // A whole nest has one test, unless its inner loops could test more.
  void visit(const llvm::Loop& loop) {
    const auto is_lost = [&](const HostAccess& access) {
      return loop.contains(access.instruction) && !can_test_before(loop, access) &&
             can_test_before(*loops_.getLoopFor(access.instruction->getParent()), access);
    };
    const auto is_quiet_block = [&](const llvm::BasicBlock* block) {
      return llvm::all_of(*block, [&](const llvm::Instruction& each) { return is_quiet(each); });
    };
    if (loop.getLoopPreheader() == nullptr || !loop.isSafeToClone() ||
        !llvm::all_of(loop.blocks(), is_quiet_block) || llvm::any_of(accesses_, is_lost)) {
      for (const llvm::Loop* inner : loop) visit(*inner);
      return;
    }
    Plan plan{loop.getLoopPreheader(), loop.getBlocks()};
    std::erase_if(accesses_, [&](const HostAccess& access) {
      if (!can_test_before(loop, access)) return false;
      plan.accesses.push_back(access);
      plan.tests.push_back(test_for(loop, access));
      return true;
    });
    if (!plan.accesses.empty()) plans_.push_back(std::move(plan));
  }

  std::optional<Extent> extent_of(const llvm::Loop& loop, const llvm::SCEV* value) {
    if (evolution_.isLoopInvariant(value, &loop)) return Extent(value, value);
    const auto* const series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(value);
    if (series == nullptr || !series->isAffine()) return std::nullopt;
    const llvm::SCEV* const turns = evolution_.getSymbolicMaxBackedgeTakenCount(series->getLoop());
    const std::optional<Extent> start = extent_of(loop, series->getStart());
    if (!start || llvm::isa<llvm::SCEVCouldNotCompute>(turns)) return std::nullopt;
    const llvm::SCEV* const reach =
        evolution_.getMulExpr(series->getStepRecurrence(evolution_),
                              evolution_.getTruncateOrZeroExtend(turns, value->getType()));
    if (!evolution_.isLoopInvariant(reach, &loop)) return std::nullopt;
    const llvm::SCEV* const zero = evolution_.getZero(value->getType());
    return Extent(evolution_.getAddExpr(start->first, evolution_.getSMinExpr(reach, zero)),
                  evolution_.getAddExpr(start->second, evolution_.getSMaxExpr(reach, zero)));
  }

  // The values are frozen, since an access that is never made may have a meaningless address.
  std::array<llvm::Value*, 4> test_for(const llvm::Loop& loop, const HostAccess& access) {
    llvm::Instruction* const before = loop.getLoopPreheader()->getTerminator();
    llvm::IRBuilder<> builder(before);
    llvm::Value* const base = builder.CreateFreeze(work_out_before(loop, base_of(access)));
    std::array<llvm::Value*, 4> test = {base, llvm::ConstantPointerNull::get(builder.getPtrTy()),
                                        builder.getInt64(UINT64_MAX),
                                        builder.getInt32(access.writes() ? 1 : 0)};
    const std::optional<Extent> offsets =
        extent_of(loop, evolution_.removePointerBase(evolution_.getSCEV(access.address())));
    if (!offsets) return test;
    const llvm::SCEV* const bytes =
        evolution_.getAddExpr(evolution_.getMinusSCEV(offsets->second, offsets->first),
                              evolution_.getTruncateOrZeroExtend(evolution_.getSCEV(access.bytes()),
                                                                 builder.getInt64Ty()));
    if (!evolution_.isLoopInvariant(bytes, &loop) || !expander_.isSafeToExpandAt(bytes, before) ||
        !expander_.isSafeToExpandAt(offsets->first, before))
      return test;
    const auto expand = [&](const llvm::SCEV* value) {
      return builder.CreateFreeze(expander_.expandCodeFor(value, nullptr, before));
    };
    test[1] = builder.CreatePtrAdd(base, expand(offsets->first));
    test[2] = expand(bytes);
    return test;
  }

  llvm::Function& function_;
  std::vector<HostAccess>& accesses_;
  std::vector<Plan> plans_;
  llvm::TargetLibraryInfoImpl known_{llvm::Triple(function_.getParent()->getTargetTriple())};
  llvm::TargetLibraryInfo libraries_{known_};
  llvm::DominatorTree dominators_{function_};
  llvm::LoopInfo loops_{dominators_};
  llvm::AssumptionCache assumptions_{function_};
  llvm::ScalarEvolution evolution_{function_, libraries_, assumptions_, dominators_, loops_};
  llvm::SCEVExpander expander_{evolution_, "watch", false};
};

// Returns the copy's first block. Nothing branches to it yet.
llvm::BasicBlock* copy_blocks(llvm::ArrayRef<llvm::BasicBlock*> blocks,
                              llvm::ValueToValueMapTy& copies) {
  llvm::SmallVector<llvm::BasicBlock*> made;
  for (llvm::BasicBlock* block : blocks) {
    made.push_back(llvm::CloneBasicBlock(block, copies, ".watched", block->getParent()));
    copies[block] = made.back();
  }
  llvm::remapInstructionsInBlocks(made, copies);
  for (const auto& [block, copy] : llvm::zip(blocks, made)) {
    for (llvm::BasicBlock* exit : llvm::successors(block)) {
      if (copies.count(exit) != 0) continue;
      for (llvm::PHINode& phi : exit->phis()) {
        llvm::Value* const value = phi.getIncomingValueForBlock(block);
        phi.addIncoming(copies.count(value) != 0 ? &*copies[value] : value, copy);
      }
    }
  }
  return made.front();
}

void add_test(Unit& unit, const Plan& plan, llvm::BasicBlock* plain, llvm::BasicBlock* watched) {
  llvm::Instruction* const branch = plan.preheader->getTerminator();
  llvm::IRBuilder<> builder(branch);
  llvm::MDNode* const seldom = unlikely(builder.getContext());
  auto* const closer = llvm::BasicBlock::Create(builder.getContext(), "", plain->getParent());
  llvm::SmallVector<llvm::Value*> answers;
  for (const auto& test : plan.tests) answers.push_back(is_watched(builder, test[0]));
  builder.CreateCondBr(builder.CreateOr(answers), closer, plain, seldom);  // codespell:ignore
  branch->eraseFromParent();

  builder.SetInsertPoint(closer);
  answers.clear();
  for (const auto& test : plan.tests) {
    llvm::CallInst* const call = unit.call(builder, "twinpu_host_loop", test, builder.getInt1Ty());
    call->setDoesNotThrow();
    answers.push_back(call);
  }
  builder.CreateCondBr(builder.CreateOr(answers), watched, plain, seldom);  // codespell:ignore
}

}  // namespace

std::vector<HostAccess> split_host_loops(Unit& unit, llvm::Function& function,
                                         std::vector<HostAccess>& accesses) {
  std::vector<HostAccess> moved;
  if (accesses.empty()) return moved;
  std::vector<Plan> plans = HostPlanner(function, accesses).plan();
  for (Plan& plan : plans) {
    llvm::BasicBlock* const plain =
        llvm::SplitBlock(plan.preheader, plan.preheader->getTerminator());
    plan.blocks.insert(plan.blocks.begin(), plain);
    llvm::ValueToValueMapTy copies;
    add_test(unit, plan, plain, copy_blocks(plan.blocks, copies));
    const auto in_copy = [&](HostAccess access) {
      access.instruction = llvm::cast<llvm::Instruction>(copies[access.instruction]);
      return access;
    };
    llvm::transform(plan.accesses, std::back_inserter(moved), in_copy);
    for (const HostAccess& access : accesses) {
      if (copies.count(access.instruction) != 0) moved.push_back(in_copy(access));
    }
  }
  return moved;
}

}  // namespace twinpu::compiler
