// Only inlining, SROA and EarlyCSE run here: they neither move an access nor lose its line, and
// they leave loops unrotated.

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "twinpu/compiler/checks.h"
#include "twinpu/compiler/thread_loops.h"

namespace twinpu::compiler {
namespace {

// In instructions.
constexpr unsigned kSmallFunction = 150;
constexpr unsigned kHugeFunction = 20000;

class Flattener {
 public:
  Flattener(Unit& unit, llvm::FunctionAnalysisManager& analyses)
      : unit_(unit),
        analyses_(analyses),
        issuers_(leading_to_call(unit.module, enters_machine)),
        markers_(unit.builtins_calling({Marker::kName})) {
    for (const llvm::Function& function : unit.module) {
      if (function.hasOneUse()) called_once_.insert(&function);
    }
  }

  llvm::Function& copy_of(llvm::Function& function) {
    if (llvm::Function* made = copies.lookup(&function)) return *made;
    llvm::ValueToValueMapTy values;
    llvm::Function* copy = copies[&function] = llvm::CloneFunction(&function, values);
    copy->setName(function.getName() + ".checked");
    copy->removeFnAttr(llvm::Attribute::Memory);
    flatten(*copy);
    return *copy;
  }

  Copies copies;

 private:
  void flatten(llvm::Function& function) {
    if (!started_.insert(&function).second) return;
    const bool is_builtin = unit_.is_builtin(function);
    std::vector<llvm::CallBase*> kept;
    for (llvm::CallBase* call : calls_in(function)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr || callee->isDeclaration()) continue;
      if (unit_.is_builtin(*callee)) {
        if (issuers_.contains(callee) && !markers_.contains(callee)) continue;
        flatten(*callee);
        expand(*call);
      } else if (callee->getSubprogram() != nullptr) {
        call->setCalledFunction(&copy_of(*callee));
        call->removeFnAttr(llvm::Attribute::Memory);
        is_worth_inlining(*call, *callee) ? expand(*call) : kept.push_back(call);
      }
    }
    simplify(function);
    // A reference from an accessor means something only next to its marker.
    llvm::erase_if(kept, [](llvm::CallBase* call) {
      return llvm::none_of(call->args(), marker_of) && !returns_marked(*call->getCalledFunction());
    });
    for (llvm::CallBase* call : kept) expand(*call);
    if (!kept.empty()) simplify(function);
    forward_ids(unit_, function);
    if (is_builtin) exempt_accesses(function);
    sizes_[&function] = function.getInstructionCount();
  }

  // Unoptimised, the user's functions keep their frames for the debugger.
  [[nodiscard]] bool is_worth_inlining(const llvm::CallBase& call,
                                       const llvm::Function& callee) const {
    const bool may = unit_.options.optimise ? !callee.hasFnAttribute(llvm::Attribute::NoInline)
                                            : Unit::is_library(callee);
    return may &&
           (called_once_.contains(&callee) ||
            sizes_.lookup(call.getCalledFunction()) <= kSmallFunction) &&
           call.getFunction()->getInstructionCount() < kHugeFunction;
  }

  static bool returns_marked(const llvm::Function& function) {
    return llvm::any_of(function, [](const llvm::BasicBlock& block) {
      const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
      return exit != nullptr && llvm::any_of(exit->operand_values(), marker_of);
    });
  }

  void expand(llvm::CallBase& call) {
    const llvm::Function& callee = *call.getCalledFunction();
    if (!sizes_.contains(&callee) || callee.isVarArg()) return;  // unfinished, so recursive
    llvm::InlineFunctionInfo result;
    llvm::InlineFunction(call, result, /*MergeAttributes=*/true);
    if (!unit_.is_builtin(callee)) return;
    // The last to name a marker is the builtin that the user called.
    for (llvm::CallBase* inner : result.InlinedCallSites) {
      if (is_call_of(inner, {Marker::kName}))
        inner->addFnAttr(
            llvm::Attribute::get(callee.getContext(), kBuiltinAttribute, callee_name(callee)));
    }
  }

  void simplify(llvm::Function& function) {
    const auto run = [&](auto pass, llvm::ArrayRef<llvm::Instruction*> anchors) {
      // The pass may merge equal ones.
      const std::vector<llvm::WeakVH> kept(anchors.begin(), anchors.end());
      analyses_.clear();
      pass.run(function, analyses_);
      for (llvm::Value* anchor : kept) {
        if (anchor != nullptr) llvm::cast<llvm::Instruction>(anchor)->eraseFromParent();
      }
      analyses_.clear();
    };
    const llvm::SROAPass split(llvm::SROAOptions::PreserveCFG);
    if (!unit_.options.optimise) return run(split, keep_variables_visible(function));
    run(split, {});
    // EarlyCSE stops at casts between vectors, which hide that a mask is full.
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::Constant* known =
              llvm::ConstantFoldInstruction(&instruction, function.getDataLayout()))
        instruction.replaceAllUsesWith(known);
    }
    run(llvm::EarlyCSEPass(), anchor_loads(function));
  }

  // A load whose value goes unused is still checked, as it is in unoptimised code.
  std::vector<llvm::Instruction*> anchor_loads(llvm::Function& function) {
    std::vector<llvm::Instruction*> anchors;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::LoadInst>(instruction)) continue;
      llvm::IRBuilder<> builder(instruction.getNextNode());
      llvm::CallInst* anchor = builder.CreateCall(
          unit_.module.getOrInsertFunction("twinpu.anchor",
                                           llvm::FunctionType::get(builder.getVoidTy(), true)),
          &instruction);
      anchor->setDoesNotAccessMemory();
      anchors.push_back(anchor);
    }
    return anchors;
  }

  static void exempt_accesses(llvm::Function& builtin) {
    for (llvm::Instruction& instruction : llvm::instructions(builtin)) {
      if (instruction.mayReadOrWriteMemory()) instruction.setNoSanitizeMetadata();
    }
  }

  Unit& unit_;
  llvm::FunctionAnalysisManager& analyses_;
  const llvm::SetVector<llvm::Function*> issuers_;
  const llvm::SetVector<llvm::Function*> markers_;
  llvm::DenseSet<const llvm::Function*> called_once_;
  llvm::DenseSet<const llvm::Function*> started_;
  llvm::DenseMap<const llvm::Function*, unsigned> sizes_;  // of the finished
};

}  // namespace

Copies copy_and_flatten(Unit& unit, llvm::ArrayRef<llvm::Function*> roots,
                        llvm::FunctionAnalysisManager& analyses) {
  Flattener flattener(unit, analyses);
  for (llvm::Function* root : roots) flattener.copy_of(*root);
  return std::move(flattener.copies);
}

}  // namespace twinpu::compiler
