// A function that each thread of a block runs becomes one that starts the block. Threads that never
// wait get a plain loop, which is checked and vectorised as any other. The rest are left to the
// machine, and keep an isa::Position up so that it can bring a warp together again.

#include "twinpu/isa/threads.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/checks.h"
#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"
#include "twinpu/compiler/thread_loops.h"

namespace twinpu::compiler {
namespace {

constexpr llvm::StringLiteral kConverge = "twinpu_converge";

// The user's functions that a thread may be in.
Functions code_of(Unit& unit, llvm::Function& root) {
  Functions functions;
  for (llvm::GlobalValue* global : reachable_from(&root)) {
    auto* function = llvm::dyn_cast<llvm::Function>(global);
    if (function != nullptr && !function->isDeclaration() && !unit.is_builtin(*function))
      functions.insert(function);
  }
  return functions;
}

bool is_watched(const llvm::Instruction& instruction) {
  const llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
  return address != nullptr && instruction.isVolatile() && !is_private(address);
}

bool reaches(Unit& unit, llvm::Function& root, llvm::StringRef name) {
  return reachable_from(&root).contains(unit.module.getFunction(name));
}

bool may_wait(Unit& unit, llvm::Function& root) {
  return reaches(unit, root, "twinpu_meet") || reaches(unit, root, "twinpu_yield") ||
         llvm::any_of(code_of(unit, root), [](llvm::Function* function) {
           return llvm::any_of(llvm::instructions(*function), is_watched);
         });
}

// Each comes after all that leads to it within one turn of the loops, and `if` before `else`.
std::vector<llvm::BasicBlock*> blocks_in_order(llvm::Function& function) {
  std::vector<llvm::BasicBlock*> blocks;
  llvm::DenseSet<llvm::BasicBlock*> seen;
  [&](this const auto& visit, llvm::BasicBlock* block) -> void {
    if (!seen.insert(block).second) return;
    for (llvm::BasicBlock* next : llvm::reverse(llvm::successors(block))) visit(next);
    blocks.push_back(block);
  }(&function.getEntryBlock());
  std::ranges::reverse(blocks);
  return blocks;
}

void keep_position(Unit& unit, llvm::Function& function, const Functions& meeting) {
  std::vector<llvm::CallBase*> calls = calls_in(function);
  llvm::erase_if(calls, [&](llvm::CallBase* call) {
    return !call->isIndirectCall() && !is_call_of(call, {kConverge}) &&
           !meeting.contains(call->getCalledFunction());
  });
  if (calls.empty()) return;

  llvm::DenseMap<const llvm::Value*, std::uint32_t> places;
  for (llvm::BasicBlock* block : blocks_in_order(function)) {
    places.try_emplace(block, places.size());
    for (const llvm::Instruction& instruction : *block) {
      if (llvm::isa<llvm::CallBase>(instruction)) places.try_emplace(&instruction, places.size());
    }
  }
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  builder.SetCurrentDebugLocation({});
  llvm::Value* current = unit.core_field(builder, offsetof(isa::CoreState, position));
  llvm::Value* caller = builder.CreateLoad(builder.getPtrTy(), current);

  llvm::DenseMap<const llvm::Loop*, llvm::Value*> turns;
  for (llvm::CallBase* call : calls) {
    llvm::SmallVector<llvm::Value*> words{builder.getInt32(places.lookup(call))};
    for (const llvm::Loop* loop = loops.getLoopFor(call->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      if (!turns.contains(loop)) turns[loop] = add_turn_counter(*loop);
      words.append({turns[loop], builder.getInt32(places.lookup(loop->getHeader()))});
    }
    std::vector<std::pair<std::size_t, llvm::Value*>> fields{
        {offsetof(isa::Position, caller), caller},
        {offsetof(isa::Position, words), unit.number(words.size())}};
    std::size_t bytes = sizeof(isa::Position);
    for (llvm::Value* word : llvm::reverse(words)) {
      fields.emplace_back(bytes, word);
      bytes += sizeof(std::uint32_t);
    }
    builder.SetInsertPoint(call);
    builder.CreateStore(make_record(builder, bytes, fields), current);
  }
}

void prepare_to_wait(Unit& unit, const Functions& functions) {
  for (llvm::Function* function : functions) {
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (!is_watched(instruction)) continue;
      llvm::IRBuilder<> builder(&instruction);
      unit.call(builder, kConverge);
    }
  }
  const Functions meeting = leading_to_call(unit.module, [](llvm::CallBase& call) {
    return is_call_of(&call, {"twinpu_meet", kConverge});
  });
  for (llvm::Function* function : functions) keep_position(unit, *function, meeting);
}

// Leaves `starter` with nothing but the call of the machine.
void start_block(Unit& unit, llvm::Function& starter, std::uint64_t most_threads, bool loops) {
  llvm::ValueToValueMapTy values;
  llvm::Function* code = llvm::CloneFunction(&starter, values);
  code->setName(starter.getName() + ".thread");
  llvm::DISubprogram* const subprogram = starter.getSubprogram();
  const std::string name = callee_name(starter);
  starter.deleteBody();
  starter.setLinkage(llvm::GlobalValue::InternalLinkage);
  starter.addFnAttr(kBuiltinAttribute, name);
  if (loops) code = make_thread_loop(unit, *code, subprogram);
  llvm::Function* entry = make_entry(*code);
  entry->addFnAttr(kBuiltinAttribute, name);

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(starter.getContext(), "", &starter));
  // The fields of isa::ThreadCode.
  llvm::Constant* descriptor = unit.constant(
      llvm::ConstantStruct::getAnon({entry, unit.number(argument_bytes(*code)),
                                     unit.number(most_threads), unit.number(loops ? 1 : 0)}));
  unit.call(builder, "twinpu_run_threads",
            {descriptor, pack_arguments(builder, *code, arguments_of(starter))});
  builder.CreateRetVoid();
}

void refuse_calls(Unit& unit, llvm::Function& function) {
  for (llvm::User* user : function.users()) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call == nullptr || call->getFunction()->getSubprogram() == nullptr ||
        unit.is_builtin(*call->getFunction()))
      continue;
    unit.error(unit.place_of(*call),
               fmt::format("'{}' runs in a block of threads, so it cannot be called directly",
                           source_name(function)));
  }
}

}  // namespace

void start_threads(Unit& unit, const Annotations& annotations) {
  Functions waiters;
  for (const auto& [function, most] : annotations.threads) {
    refuse_calls(unit, *function);
    if (may_wait(unit, *function)) waiters.set_union(code_of(unit, *function));
  }
  if (unit.failed()) return;
  for (llvm::Function* kernel : annotations.kernels) {
    const auto reached = reachable_from(kernel);
    if (llvm::any_of(annotations.threads,
                     [&](const auto& entry) { return reached.contains(entry.first); }))
      add_traits(unit, *kernel, isa::kReachesThreads);
    if (!annotations.threads.contains(kernel)) continue;
    const bool is_plain = !waiters.contains(kernel) &&
                          !reaches(unit, *kernel, "twinpu_dynamic_memory") &&
                          !has_on_chip_variables(unit, *kernel);
    add_traits(unit, *kernel, isa::kIsThreads | (is_plain ? isa::kIsPlainLoop : 0));
  }
  prepare_to_wait(unit, waiters);
  for (const auto& [function, most] : annotations.threads) {
    const auto* const limit = annotations.thread_limits.find(function);
    start_block(unit, *function, limit != annotations.thread_limits.end() ? limit->second : most,
                !waiters.contains(function));
  }
}

}  // namespace twinpu::compiler
