// Threads that stride through an array together, as in `for (i = index; i < n; i += threads)`,
// would each miss the host's caches at every element if they ran one after another. So where a
// thread is nothing but such a loop, the two loops change places: every thread takes one turn, then
// the next.

#include "twinpu/compiler/thread_loops.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"
#include "twinpu/isa/threads.h"

namespace twinpu::compiler {
namespace {

constexpr llvm::StringLiteral kLoopAttribute = "twinpu.thread_loop";
// Calls that stand for the turn, and for having taken it, until the thread is inlined.
constexpr llvm::StringLiteral kStrideTurn = "twinpu.stride_turn";
constexpr llvm::StringLiteral kHasStridden = "twinpu.has_stridden";

constexpr std::size_t offset_of(isa::ThreadId id, unsigned axis) {
  return offsetof(isa::CoreState, ids) + (id * sizeof(std::int64_t)) +
         (axis * sizeof(std::uint32_t));
}

// Where in the core's state the access is, if it is to one of the ids.
std::optional<std::size_t> place_in_ids(const llvm::Instruction& access) {
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
  if (address == nullptr) return std::nullopt;
  std::int64_t offset = 0;
  const llvm::Value* base =
      llvm::GetPointerBaseWithConstantOffset(address, offset, access.getDataLayout());
  const bool is_id = offset - offsetof(isa::CoreState, ids) < sizeof(isa::CoreState::ids);
  return is_call_of(base, {"twinpu_core"}) && is_id ? std::optional(offset) : std::nullopt;
}

bool is_in_thread_index(std::size_t place) {
  return place - offset_of(isa::kThreadIndex, 0) < sizeof(isa::Triple);
}

bool follows_thread(const llvm::Value* value, unsigned depth = 0) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (instruction == nullptr || depth > 8) return false;
  return is_in_thread_index(place_in_ids(*instruction).value_or(0)) ||
         llvm::any_of(instruction->operand_values(), [&](const llvm::Value* operand) {
           return follows_thread(operand, depth + 1);
         });
}

// Whether the code around the loop can run again for each turn, and keeps nothing from one to the
// next.
bool is_all_of_thread(const llvm::Loop& loop, llvm::Function& thread) {
  const auto is_inside = [&](const llvm::User* user) {
    const llvm::BasicBlock* block = llvm::cast<llvm::Instruction>(user)->getParent();
    return loop.contains(block) || stops_kernel(block);
  };
  for (const llvm::Instruction& instruction : llvm::instructions(thread)) {
    if (llvm::isa<llvm::AllocaInst>(instruction)) {
      if (!instruction.use_empty() &&
          llvm::none_of(instruction.users(), [&](const llvm::User* user) {
            return llvm::cast<llvm::Instruction>(user)->isLifetimeStartOrEnd() && is_inside(user);
          }))
        return false;
    } else if (is_inside(&instruction)) {
      if (!llvm::all_of(instruction.users(), is_inside)) return false;
    } else if (instruction.mayReadOrWriteMemory() && !place_in_ids(instruction)) {
      return false;
    }
  }
  return llvm::none_of(thread.args(), std::mem_fn(&llvm::Argument::hasByValAttr)) &&
         llvm::all_of(*loop.getHeader(), [](const llvm::Instruction& instruction) {
           return !instruction.mayHaveSideEffects();
         });
}

struct Stride {
  llvm::PHINode* index;
  llvm::Value* start;
  llvm::Value* step;
  llvm::BranchInst* branch;
  llvm::ICmpInst* test;
};

std::optional<Stride> stride_of(const llvm::Loop& loop) {
  using namespace llvm::PatternMatch;
  llvm::BasicBlock& header = *loop.getHeader();
  Stride stride{.branch = llvm::dyn_cast<llvm::BranchInst>(header.getTerminator())};
  llvm::SmallVector<llvm::Loop::Edge> exits;
  loop.getExitEdges(exits);
  llvm::erase_if(exits, [](const llvm::Loop::Edge& exit) { return stops_kernel(exit.second); });
  if (loop.getLoopPreheader() == nullptr || loop.getLoopLatch() == nullptr || exits.size() != 1 ||
      exits.front().first != &header || !exits.front().second->phis().empty() ||
      !llvm::hasSingleElement(header.phis()) || stride.branch == nullptr ||
      !loop.contains(stride.branch->getSuccessor(0)))
    return std::nullopt;

  stride.index = &*header.phis().begin();
  stride.start = stride.index->getIncomingValueForBlock(loop.getLoopPreheader());
  stride.test = llvm::dyn_cast<llvm::ICmpInst>(stride.branch->getCondition());
  const auto index = m_CombineOr(m_Specific(stride.index), m_ZExtOrSExt(m_Specific(stride.index)));
  bool has_moved = false;
  const bool fits = stride.test != nullptr && llvm::ICmpInst::isLT(stride.test->getPredicate()) &&
                    match(stride.test->getOperand(0), index) &&
                    match(stride.index->getIncomingValueForBlock(loop.getLoopLatch()),
                          m_c_Add(m_Specific(stride.index), m_Value(stride.step))) &&
                    loop.makeLoopInvariant(stride.step, has_moved) &&
                    loop.makeLoopInvariant(stride.test->getOperand(1), has_moved) &&
                    follows_thread(stride.start);
  // A thread that takes small steps has its own part of the array.
  const auto* constant = llvm::dyn_cast_or_null<llvm::ConstantInt>(stride.step);
  return fits && (constant == nullptr || constant->getSExtValue() >= isa::kWarp)
             ? std::optional(stride)
             : std::nullopt;
}

// Leaves the thread with one turn of its loop, if it has the form.
bool take_one_turn(Unit& unit, llvm::Function& thread) {
  const llvm::LoopInfo loops{llvm::DominatorTree(thread)};
  if (!llvm::hasSingleElement(loops) ||
      reachable_from(&thread).contains(unit.module.getFunction("twinpu_printf")))
    return false;
  const llvm::Loop& loop = **loops.begin();
  const std::optional<Stride> stride = stride_of(loop);
  if (!stride || !is_all_of_thread(loop, thread)) return false;

  const auto [index, start, step, branch, test] = *stride;
  llvm::BasicBlock* const exit = branch->getSuccessor(1);
  llvm::Instruction* const entrance = loop.getLoopPreheader()->getTerminator();
  loop.getLoopLatch()->getTerminator()->replaceSuccessorWith(loop.getHeader(), exit);
  llvm::IRBuilder<> builder(entrance);
  llvm::Value* turn = builder.CreateZExtOrTrunc(
      unit.call(builder, kStrideTurn, {}, builder.getInt64Ty()), index->getType());
  index->replaceAllUsesWith(builder.CreateAdd(start, builder.CreateMul(turn, step)));
  index->eraseFromParent();
  // A thread that starts past the end must not come round to the start.
  const auto* widening = llvm::dyn_cast<llvm::CastInst>(test->getOperand(0));
  llvm::Value* first = widening != nullptr
                           ? builder.CreateCast(widening->getOpcode(), start, widening->getType())
                           : start;
  builder.CreateCondBr(builder.CreateICmp(test->getPredicate(), first, test->getOperand(1)),
                       branch->getParent(), exit);
  entrance->eraseFromParent();
  builder.SetInsertPoint(branch->getSuccessor(0)->getFirstInsertionPt());
  unit.call(builder, kHasStridden);
  return true;
}

// Runs `body` for 0, 1 and so on, while `goes_on` holds of that number.
void emit_loop(llvm::IRBuilder<>& builder, llvm::Type* type,
               llvm::function_ref<llvm::Value*(llvm::Value*)> goes_on,
               llvm::function_ref<void(llvm::Value*)> body) {
  llvm::BasicBlock* const before = builder.GetInsertBlock();
  const auto add_block = [&] {
    return llvm::BasicBlock::Create(builder.getContext(), "", before->getParent());
  };
  llvm::BasicBlock* const header = add_block();
  llvm::BasicBlock* const inside = add_block();
  llvm::BasicBlock* const after = add_block();
  builder.CreateBr(header);
  builder.SetInsertPoint(header);
  llvm::PHINode* index = builder.CreatePHI(type, 2);
  index->addIncoming(llvm::ConstantInt::get(type, 0), before);
  builder.CreateCondBr(goes_on(index), inside, after);
  builder.SetInsertPoint(inside);
  body(index);
  index->addIncoming(builder.CreateAdd(index, llvm::ConstantInt::get(type, 1), "", true, true),
                     builder.GetInsertBlock());
  builder.CreateBr(header);
  builder.SetInsertPoint(after);
}

llvm::CallInst* emit_threads(Unit& unit, llvm::IRBuilder<>& builder, llvm::Function& thread,
                             unsigned axes = 3) {
  llvm::CallInst* call = nullptr;
  if (axes == 0) {
    call = builder.CreateCall(&thread, arguments_of(*builder.GetInsertBlock()->getParent()));
    call->setAttributes(thread.getAttributes().removeFnAttributes(thread.getContext()));
    return call;
  }
  llvm::Value* count = builder.CreateLoad(
      builder.getInt32Ty(), unit.core_field(builder, offset_of(isa::kBlockShape, axes - 1)));
  emit_loop(
      builder, count->getType(),
      [&](llvm::Value* index) { return builder.CreateICmpSLT(index, count); },
      [&](llvm::Value* index) {
        builder.CreateStore(index,
                            unit.core_field(builder, offset_of(isa::kThreadIndex, axes - 1)));
        call = emit_threads(unit, builder, thread, axes - 1);
      });
  return call;
}

}  // namespace

llvm::Function* make_thread_loop(Unit& unit, llvm::Function& thread,
                                 llvm::DISubprogram* subprogram) {
  auto* function =
      llvm::Function::Create(thread.getFunctionType(), llvm::GlobalValue::InternalLinkage,
                             thread.getName() + "s", unit.module);
  function->copyAttributesFrom(&thread);
  function->addFnAttr(kLoopAttribute);
  function->removeFnAttr(llvm::Attribute::AlwaysInline);
  function->setSubprogram(subprogram);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(thread.getContext(), "", function));
  builder.SetCurrentDebugLocation(llvm::DILocation::get(thread.getContext(), 0, 0, subprogram));

  const bool inlines = unit.options.optimise && llvm::isInlineViable(thread).isSuccess();
  llvm::CallInst* call = nullptr;
  llvm::Value* turn = nullptr;
  llvm::Value* is_busy = nullptr;
  if (inlines && take_one_turn(unit, thread)) {
    is_busy = builder.CreateAlloca(builder.getInt1Ty());
    builder.CreateStore(builder.getTrue(), is_busy);
    emit_loop(
        builder, builder.getInt64Ty(),
        [&](llvm::Value* /*turn*/) { return builder.CreateLoad(builder.getInt1Ty(), is_busy); },
        [&](llvm::Value* number) {
          turn = number;
          builder.CreateStore(builder.getFalse(), is_busy);
          call = emit_threads(unit, builder, thread);
        });
  } else {
    call = emit_threads(unit, builder, thread);
  }
  builder.CreateRetVoid();
  if (!inlines) return function;

  llvm::InlineFunctionInfo result;
  llvm::InlineFunction(*call, result);
  thread.eraseFromParent();
  replace_calls(unit.module, kStrideTurn,
                [&](llvm::CallBase& use) { use.replaceAllUsesWith(turn); });
  replace_calls(unit.module, kHasStridden, [&](llvm::CallBase& use) {
    llvm::IRBuilder<>(&use).CreateStore(builder.getTrue(), is_busy);
  });
  forward_ids(unit, *function);
  return function;
}

bool changes_with_thread(const llvm::LoadInst& load) {
  return load.getFunction()->hasFnAttribute(kLoopAttribute) &&
         is_in_thread_index(place_in_ids(load).value_or(0));
}

void forward_ids(Unit& unit, llvm::Function& function) {
  if (!function.hasFnAttribute(kLoopAttribute)) return;
  llvm::IRBuilder<> builder(function.getEntryBlock().getTerminator());
  llvm::DenseMap<std::size_t, llvm::Value*> stored;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    if (block->isEntryBlock()) continue;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
      const std::optional<std::size_t> place = place_in_ids(instruction);
      if (!place) continue;
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
        stored[*place] = store->getValueOperand();
        continue;
      }
      llvm::Value* value =
          is_in_thread_index(*place)
              ? stored.lookup(*place)
              : builder.CreateLoad(instruction.getType(), unit.core_field(builder, *place));
      if (value == nullptr || value->getType() != instruction.getType()) continue;
      instruction.replaceAllUsesWith(value);
      instruction.eraseFromParent();
    }
  }
}

}  // namespace twinpu::compiler
