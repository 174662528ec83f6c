#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/steps.h"
#include "twinpu/isa/abi.h"

namespace twinpu::compiler {
namespace {

// `T* both[] = {a, b};` copies from a constant table, but the addresses are no longer constants.
void expand_address_tables(llvm::Module& module, const Annotations& annotations) {
  for (llvm::GlobalVariable& table : llvm::make_early_inc_range(module.globals())) {
    if (!table.getName().starts_with("__const.")) continue;
    if (llvm::none_of(reachable_from(&table), [&](llvm::GlobalValue* used) {
          return annotations.variables.contains(used);
        }))
      continue;
    for (llvm::User* user : llvm::make_early_inc_range(table.users())) {
      if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(user)) {
        llvm::IRBuilder<>(copy).CreateAlignedStore(table.getInitializer(), copy->getDest(),
                                                   copy->getDestAlign());
        copy->eraseFromParent();
      }
    }
    if (table.use_empty()) table.eraseFromParent();
  }
}

llvm::Function* do_nothing(llvm::Module& module) {
  constexpr llvm::StringLiteral kName = "twinpu.nothing";
  if (llvm::Function* made = module.getFunction(kName)) return made;
  llvm::IRBuilder<> builder(module.getContext());
  auto* function = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                          llvm::GlobalValue::InternalLinkage, kName, module);
  function->addFnAttr(llvm::Attribute::NoInline);
  function->addFnAttr(llvm::Attribute::OptimizeNone);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  builder.CreateRetVoid();
  return function;
}

// Works out addresses at the start of one function.
class Prologue {
 public:
  Prologue(Unit& unit, llvm::Function& function)
      : unit_(unit),
        function_(function),
        builder_(&function.getEntryBlock(), function.getEntryBlock().begin()) {
    builder_.SetCurrentDebugLocation({});
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::DbgVariableRecord& record :
           llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        if (record.getVariable()->getScope() == function.getSubprogram())
          outermost_names_.insert(record.getVariable()->getName());
      }
    }
  }

  void redirect(llvm::Value& value, const Variable& variable, std::size_t slot) {
    std::vector<llvm::Use*> uses;
    for (llvm::Use& use : value.uses()) {
      const auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
      if (user != nullptr && user->getFunction() == &function_) uses.push_back(&use);
    }
    llvm::DILocalVariable* debug = debug_variable(value, !uses.empty());
    if (uses.empty() && debug == nullptr) return;

    llvm::Value* address =
        variable.id ? unit_.core_field(builder_, offsetof(isa::CoreState, ids) +
                                                     (*variable.id * sizeof(std::int64_t)))
        : variable.is_dynamic ? dynamic_address()
                              : object_address(slot);
    if (debug != nullptr) show_to_debugger(debug, address);
    for (llvm::Use* use : uses) {
      auto* user = llvm::cast<llvm::Instruction>(use->getUser());
      if (variable.id && llvm::isa<llvm::LoadInst>(user)) {
        // Read once, so that loops over taskDim and its like can be seen to be counted ones.
        user->replaceAllUsesWith(builder_.CreateLoad(user->getType(), address));
      }
      use->set(address);
      if (auto* member = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
          variable.id && member != nullptr && member->hasAllConstantIndices())
        read_first(*member);
      if (user->isLifetimeStartOrEnd()) markers_.push_back(user);
    }
  }

  void finish() {
    // Only a call keeps the function's first lines from starting before a debugger can see these.
    if (shows_variables_) builder_.CreateCall(do_nothing(unit_.module));
    for (llvm::Instruction* marker : markers_) marker->eraseFromParent();
  }

 private:
  // Likewise for a member, such as the y of an index.
  void read_first(llvm::GetElementPtrInst& member) {
    llvm::Value* address = builder_.Insert(member.clone());
    for (llvm::User* user : member.users()) {
      if (llvm::isa<llvm::LoadInst>(user))
        user->replaceAllUsesWith(builder_.CreateLoad(user->getType(), address));
    }
  }

  llvm::Value* dynamic_address() {
    llvm::CallInst* call = unit_.call(builder_, "twinpu_dynamic_memory", {}, builder_.getPtrTy());
    llvm::Function& callee = *call->getCalledFunction();
    callee.setDoesNotAccessMemory();
    callee.setDoesNotThrow();
    callee.setWillReturn();
    callee.setSpeculatable();
    return call;
  }

  llvm::Value* object_address(std::size_t slot) {
    if (table_ == nullptr)
      table_ = load_fixed(unit_.core_field(builder_, offsetof(isa::CoreState, objects)));
    return load_fixed(builder_.CreateConstInBoundsGEP1_64(builder_.getPtrTy(), table_, slot));
  }

  // A pointer that is set before the core starts.
  llvm::Value* load_fixed(llvm::Value* address) {
    llvm::LoadInst* load = builder_.CreateLoad(builder_.getPtrTy(), address);
    load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                      llvm::MDNode::get(load->getContext(), {}));
    return load;
  }

  // To a debugger, each core's variables are locals of every device function that can name them.
  llvm::DILocalVariable* debug_variable(llvm::Value& value, bool is_used) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&value)) {
      const auto records = llvm::findDVRDeclares(local);
      if (local->getFunction() != &function_ || records.empty()) return nullptr;
      llvm::DILocalVariable* variable = records.front()->getVariable();
      records.front()->eraseFromParent();
      return variable;
    }
    llvm::SmallVector<llvm::DIGlobalVariableExpression*, 1> expressions;
    llvm::cast<llvm::GlobalVariable>(value).getDebugInfo(expressions);
    llvm::DISubprogram* scope = function_.getSubprogram();
    if (expressions.empty() || scope == nullptr || unit_.is_builtin(function_)) return nullptr;
    const llvm::DIGlobalVariable& global = *expressions.front()->getVariable();
    if (!is_used && llvm::isa_and_nonnull<llvm::DILocalScope>(global.getScope())) return nullptr;
    if (outermost_names_.contains(global.getName())) return nullptr;
    return llvm::DIBuilder(unit_.module)
        .createAutoVariable(scope, global.getName(), global.getFile(), global.getLine(),
                            global.getType());
  }

  void show_to_debugger(llvm::DILocalVariable* variable, llvm::Value* address) {
    llvm::AllocaInst* holder = builder_.CreateAlloca(builder_.getPtrTy());
    builder_.CreateStore(address, holder, /*isVolatile=*/true);  // so that it outlives optimisation
    shows_variables_ = true;
    llvm::DIBuilder debug(unit_.module);
    debug.insertDeclare(
        holder, variable, debug.createExpression({llvm::dwarf::DW_OP_deref}),
        llvm::DILocation::get(holder->getContext(), variable->getLine(), 0, variable->getScope()),
        builder_.GetInsertPoint());
  }

  Unit& unit_;
  llvm::Function& function_;
  llvm::IRBuilder<> builder_;
  llvm::StringSet<> outermost_names_;  // which hide those of the file
  llvm::Value* table_ = nullptr;
  bool shows_variables_ = false;
  std::vector<llvm::Instruction*> markers_;
};

}  // namespace

void redirect_variables(Unit& unit, const Annotations& annotations) {
  const auto is_per_core = [](const Variable& variable) {
    return variable.id || variable.space != chip::Space::kGlobal;
  };
  expand_address_tables(unit.module, annotations);
  std::vector<llvm::Constant*> globals;
  for (const auto& [value, variable] : annotations.variables) {
    if (is_per_core(variable) && llvm::isa<llvm::Constant>(value))
      globals.push_back(llvm::cast<llvm::Constant>(value));
  }
  llvm::convertUsersOfConstantsToInstructions(globals);

  for (llvm::Function& function : unit.module) {
    if (function.isDeclaration()) continue;
    Prologue prologue(unit, function);
    for (const auto& [slot, entry] : llvm::enumerate(annotations.variables)) {
      if (is_per_core(entry.second)) prologue.redirect(*entry.first, entry.second, slot);
    }
    prologue.finish();
  }

  for (const auto& [value, variable] : annotations.variables) {
    if (!is_per_core(variable)) continue;
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(value)) {
      local->eraseFromParent();
    } else if (auto* global = llvm::cast<llvm::GlobalVariable>(value);
               global->removeDeadConstantUsers(), global->use_empty()) {
      global->eraseFromParent();
    } else {
      unit.error(
          variable.place,
          fmt::format("the address of '{}' in a static initialiser is not supported by twinpu",
                      source_name(*global)));
    }
  }
}

}  // namespace twinpu::compiler
