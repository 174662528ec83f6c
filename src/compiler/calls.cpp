#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Local.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/assembly.h"
#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"
#include "twinpu/isa/abi.h"

namespace twinpu::compiler {
namespace {

// Mathematics, and what Clang itself calls for plain C++.
bool is_device_library(const llvm::Function& function,
                       const llvm::TargetLibraryInfoImpl& libraries) {
  const llvm::StringRef name = function.getName();
  if (llvm::is_contained({"memcpy", "memmove", "memset", "abs", "labs", "llabs",
                          "__cxa_guard_acquire", "__cxa_guard_release", "__cxa_pure_virtual"},
                         name)) {
    return true;
  }
  const auto is_float = [](const llvm::Type* type) { return type->isFloatingPointTy(); };
  if (llvm::none_of(function.getFunctionType()->params(), is_float)) return false;
  llvm::LibFunc known{};
  return libraries.getLibFunc(name, known) ||
         llvm::any_of(std::array{"erf",       "erfc",      "lgamma", "tgamma",  "hypot",   "scalbn",
                                 "ilogb",     "lround",    "lrint",  "llround", "llrint",  "fdim",
                                 "nextafter", "remainder", "fma",    "remquo",  "scalbln", "sincos",
                                 "j0",        "j1",        "jn",     "y0",      "y1",      "yn"},
                      [&](const char* stem) {
                        return name == stem || name == std::string(stem) + "f" ||
                               name == std::string(stem) + "l";
                      });
}

// Why a kernel cannot use the global, or nothing if it can.
std::string objection_to(const Unit& unit, llvm::GlobalValue& global,
                         const Annotations& annotations,
                         const llvm::TargetLibraryInfoImpl& libraries) {
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&global)) {
    if (!function->isDeclaration() || function->isIntrinsic() || unit.is_builtin(*function) ||
        is_device_library(*function, libraries))
      return "";
    return fmt::format(
        "a kernel calls '{}', which is a host function, or a device function that no file defines",
        source_name(*function));
  }
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  const llvm::StringRef name = global.getName();
  const bool is_type_information = name.starts_with("_ZTI") || name.starts_with("_ZTVN10__cxxabi");
  if (variable == nullptr || is_type_information) return "";
  if (variable->isDeclaration())
    return fmt::format("a kernel uses '{}', which is not defined in this file",
                       source_name(global));
  const bool is_static_local = name.starts_with("_ZZ") || name.starts_with("_ZGV");
  if (variable->isConstant() || is_static_local || annotations.variables.contains(&global))
    return "";
  return fmt::format("a kernel uses '{}', which is a host variable", source_name(global));
}

void check_uses(Unit& unit, const llvm::Instruction& instruction, const Annotations& annotations,
                const llvm::TargetLibraryInfoImpl& libraries) {
  const auto is_data = [](const llvm::GlobalValue& global) {
    return llvm::isa<llvm::GlobalVariable>(global);
  };
  for (llvm::Value* operand : instruction.operands()) {
    auto* named = llvm::dyn_cast<llvm::GlobalValue>(operand->stripInBoundsOffsets());
    if (named == nullptr) continue;
    for (llvm::GlobalValue* global : reachable_from(named, is_data)) {
      const std::string objection = objection_to(unit, *global, annotations, libraries);
      if (!objection.empty()) unit.error(unit.place_of(instruction), objection);
    }
  }
}

// So that the checks see what the C library writes through a pointer, which has 4 bytes in these.
void store_results(llvm::CallBase& call) {
  if (!is_call_of(&call, {"frexpf", "modff", "remquof", "sincosf"})) return;
  llvm::IRBuilder<> builder(call.getNextNode());
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  for (llvm::Use& argument : call.args()) {
    if (!argument->getType()->isPointerTy()) continue;
    llvm::Value* result = add_local(*call.getFunction(), builder.getInt32Ty());
    builder.CreateStore(builder.CreateLoad(builder.getInt32Ty(), result), argument);
    argument.set(result);
  }
}

// The builtins that lead to twinpu_reject, each with the reason given.
llvm::DenseMap<const llvm::Function*, llvm::StringRef> rejected_builtins(const Unit& unit) {
  llvm::DenseMap<const llvm::Function*, llvm::StringRef> reasons;
  llvm::Function* reject = unit.module.getFunction("twinpu_reject");
  if (reject == nullptr) return reasons;
  for (llvm::User* user : reject->users()) {
    auto* call = llvm::cast<llvm::CallBase>(user);
    llvm::StringRef reason;
    llvm::getConstantStringInfo(call->getArgOperand(0), reason);
    for (const llvm::Function* builtin : leading_to(
             call->getFunction(), [&](const llvm::Function& f) { return unit.is_builtin(f); })) {
      reasons.try_emplace(builtin, reason);
    }
  }
  return reasons;
}

// Unoptimised, libstdc++ checks its preconditions. It passes the condition last.
void adapt_library_assertions(llvm::Module& module) {
  llvm::Function* const fail = module.getFunction("_ZSt21__glibcxx_assert_failPKciS0_S0_");
  if (fail == nullptr) return;
  for (llvm::User* user : llvm::make_early_inc_range(fail->users())) {
    auto* const call = llvm::cast<llvm::CallBase>(user);
    llvm::IRBuilder<> builder(call);
    llvm::Type* const text = builder.getPtrTy();
    builder.CreateCall(module.getOrInsertFunction("twinpu_assert_fail", builder.getVoidTy(), text,
                                                  text, builder.getInt32Ty(), text),
                       {call->getArgOperand(3), call->getArgOperand(0), call->getArgOperand(1),
                        call->getArgOperand(2)});
    call->eraseFromParent();
  }
}

}  // namespace

void drop_exception_handling(llvm::Function& function) {
  if (function.isDeclaration()) return;
  for (llvm::CallBase* call : calls_in(function)) {
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) llvm::changeToCall(invoke);
  }
  llvm::removeUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
  function.setUWTableKind(llvm::UWTableKind::Async);
}

llvm::SetVector<llvm::Function*> device_builtins(const Unit& unit) {
  return unit.builtins_calling({"twinpu_core",     "twinpu_issue",       "twinpu_touch",
                                "twinpu_reserve",  "twinpu_math",        "twinpu_printf",
                                "twinpu_fault",    "twinpu_stop",        "twinpu_error",
                                "twinpu_warn",     "twinpu_assert_fail", "twinpu_reject",
                                "twinpu_in_core",  "twinpu_offset_of",   "twinpu_pool_bytes",
                                "twinpu_meet",     "twinpu_converge",    "twinpu_publish",
                                "twinpu_place_of", "twinpu_at_place",    "twinpu_watch"});
}

void resolve_calls(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::CallBase* call : calls_in(function)) {
      namespace pm = llvm::PatternMatch;
      llvm::Constant* callee = nullptr;
      if (pm::match(call->getCalledOperand(),
                    pm::m_IntToPtr(pm::m_PtrToInt(pm::m_Constant(callee)))))
        call->setCalledOperand(callee);
    }
  }
  for (const llvm::Function& function : module) function.removeDeadConstantUsers();
}

void adapt_calls(Unit& unit, const Annotations& annotations) {
  adapt_library_assertions(unit.module);
  for (const auto& [host, device] : {std::pair{"printf", "twinpu_printf"},
                                     {"__assert_fail", "twinpu_assert_fail"},
                                     {"clock", "twinpu_clock"}}) {
    if (llvm::Function* function = unit.module.getFunction(host)) {
      function->replaceAllUsesWith(
          unit.module.getOrInsertFunction(device, function->getFunctionType()).getCallee());
    }
  }
  for (llvm::Function& function : unit.module) {
    for (llvm::CallBase* call : calls_in(function)) {
      if (call->getCalledOperand()->getName() == "twinpu_printf") adapt_printf(unit, *call);
      store_results(*call);
      replace_assembly(unit, *call, annotations);
    }
  }
}

void check_and_mark_calls(Unit& unit, const Annotations& annotations) {
  const llvm::TargetLibraryInfoImpl libraries(llvm::Triple(unit.module.getTargetTriple()));
  const auto rejected = rejected_builtins(unit);
  const auto builtins = device_builtins(unit);
  const auto launches = unit.builtins_calling({"twinpu_begin_launch"});
  for (llvm::Function& function : unit.module) {
    if (function.isDeclaration() || unit.is_builtin(function)) continue;
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      check_uses(unit, instruction, annotations, libraries);
    for (llvm::CallBase* call : calls_in(function)) {
      llvm::Function* callee = call->getCalledFunction();
      if (launches.contains(callee))
        unit.error(unit.place_of(*call), "a kernel cannot launch a kernel");
      if (!builtins.contains(callee)) continue;
      if (const auto reason = rejected.find(callee); reason != rejected.end()) {
        unit.error(unit.place_of(*call),
                   fmt::format("{} {}", source_name(*callee), reason->second.str()));
      }
      llvm::IRBuilder<> builder(call);
      const llvm::Attribute mnemonic = call->getFnAttr(kBuiltinAttribute);
      unit.set_site(builder, unit.site(unit.place_of(*call), mnemonic.isValid()
                                                                 ? mnemonic.getValueAsString().str()
                                                                 : callee_name(*callee)));
    }
  }
}

}  // namespace twinpu::compiler
