// A vector function runs in its turn on the vector pipe, also when scalar code calls it directly.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"
#include "twinpu/isa/abi.h"

namespace twinpu::compiler {
namespace {

void issue_task(Unit& unit, llvm::CallBase& call) {
  llvm::Function& task = *call.getCalledFunction();
  const bool has_reference = llvm::any_of(task.args(), [](const llvm::Argument& argument) {
    return argument.getDereferenceableBytes() > 0;
  });
  if (!call.getType()->isVoidTy() || task.hasStructRetAttr() || has_reference) {
    return unit.error(
        unit.place_of(call),
        fmt::format("'{}' is a vector function, so it cannot take a reference or return a value",
                    source_name(task)));
  }
  llvm::Function* entry = make_entry(task);
  entry->addFnAttr(kBuiltinAttribute, callee_name(task));

  llvm::IRBuilder<> builder(&call);
  const llvm::SmallVector<llvm::Value*> arguments(call.args());
  llvm::Value* descriptor =
      make_record(builder, sizeof(isa::Task),
                  {{offsetof(isa::Task, run), entry},
                   {offsetof(isa::Task, arguments), pack_arguments(builder, task, arguments)},
                   {offsetof(isa::Task, argument_bytes), builder.getInt32(argument_bytes(task))}});
  unit.set_site(builder, unit.site(unit.place_of(call), callee_name(task)));
  unit.call(builder, "twinpu_issue",
            {byte(builder, chip::Pipe::kVector), byte(builder, isa::kOpcode<isa::Task>), descriptor,
             byte(builder, isa::Order::kManual)});
  call.eraseFromParent();
}

}  // namespace

void issue_tasks(Unit& unit, const Annotations& annotations) {
  const auto confined = unit.builtins_calling({kTaskRequirement});
  llvm::SetVector<llvm::Function*> scalar_code = annotations.kernels;
  // NOLINTNEXTLINE(modernize-loop-convert): it grows
  for (std::size_t next = 0; next < scalar_code.size(); ++next) {
    for (llvm::CallBase* call : calls_in(*scalar_code[next])) {
      llvm::Function* callee = call->getCalledFunction();
      if (annotations.tasks.contains(callee)) {
        issue_task(unit, *call);
      } else if (confined.contains(callee)) {
        unit.error(unit.place_of(*call),
                   fmt::format("{} can be called only in a vector function", callee_name(*callee)));
      } else if (callee != nullptr && !unit.is_builtin(*callee)) {
        scalar_code.insert(callee);
      }
    }
  }
  replace_calls(unit.module, kTaskRequirement, [](llvm::CallBase&) {});
}

llvm::Value* add_turn_counter(const llvm::Loop& loop) {
  llvm::IRBuilder<> builder(loop.getHeader(), loop.getHeader()->getFirstNonPHIIt());
  llvm::PHINode* turn = builder.CreatePHI(builder.getInt32Ty(), 2);
  llvm::Value* next = builder.CreateNUWAdd(turn, builder.getInt32(1));
  for (llvm::BasicBlock* from : llvm::predecessors(loop.getHeader()))
    turn->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
  return turn;
}

void count_turns(Unit& unit) {
  replace_calls(unit.module, "twinpu_turn", [](llvm::CallBase& call) {
    const llvm::LoopInfo loops{llvm::DominatorTree(*call.getFunction())};
    const llvm::Loop* loop = loops.getLoopFor(call.getParent());
    for (auto level = llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue();
         level > 0 && loop != nullptr; --level)
      loop = loop->getParentLoop();
    call.replaceAllUsesWith(loop != nullptr ? add_turn_counter(*loop)
                                            : llvm::ConstantInt::get(call.getType(), 0));
  });
}

}  // namespace twinpu::compiler
