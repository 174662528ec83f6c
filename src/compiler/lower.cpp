#include "twinpu/compiler/lower.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "twinpu/abi_stamp.h"
#include "twinpu/base/error.h"
#include "twinpu/compiler/checks.h"
#include "twinpu/compiler/device_link.h"
#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"

namespace twinpu::compiler {
namespace {

void keep_only(llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots) {
  const auto live = reachable_from(roots);
  std::vector<llvm::GlobalValue*> dead;
  for (llvm::GlobalValue& global : module.global_values()) {
    if (!live.contains(&global)) dead.push_back(&global);
  }
  for (llvm::GlobalValue* global : dead) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(global)) function->dropAllReferences();
    if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(global))
      variable->setInitializer(nullptr);
    if (llvm::isa<llvm::GlobalAlias>(global)) global->dropAllReferences();
  }
  for (llvm::GlobalValue* global : dead) {
    global->removeDeadConstantUsers();
    global->eraseFromParent();
  }
}

// Built-in variables stay even if unused, for the debugger.
std::vector<llvm::GlobalValue*> roots_of(const Annotations& annotations) {
  std::vector<llvm::GlobalValue*> roots(annotations.kernels.begin(), annotations.kernels.end());
  for (const auto& entry : annotations.assembly) roots.push_back(entry.second);
  for (const auto& [value, variable] : annotations.variables) {
    if (variable.id) roots.push_back(llvm::cast<llvm::GlobalValue>(value));
  }
  return roots;
}

// A copy of what the kernels reach, private to them, and its annotations.
std::pair<std::unique_ptr<llvm::Module>, Annotations> extract_device_code(
    const llvm::Module& source, const Annotations& annotations) {
  const auto wanted = reachable_from(roots_of(annotations));
  llvm::ValueToValueMapTy copies;
  auto module = llvm::CloneModule(source, copies, [&](const llvm::GlobalValue* global) {
    return wanted.contains(const_cast<llvm::GlobalValue*>(global));
  });
  module->setModuleInlineAsm("");

  Annotations copied;
  for (llvm::Function* kernel : annotations.kernels)
    copied.kernels.insert(llvm::cast<llvm::Function>(copies[kernel]));
  for (const auto& entry : annotations.assembly)
    copied.assembly[entry.first()] = llvm::cast<llvm::Function>(copies[entry.second]);
  for (const auto& [value, variable] : annotations.variables)
    copied.variables[copies[value]] = variable;
  llvm::for_each(module->global_values(), make_internal);
  llvm::for_each(*module, drop_exception_handling);
  const auto live = reachable_from(roots_of(copied));
  for (llvm::Function* task : annotations.tasks) {
    if (auto* copy = llvm::cast<llvm::Function>(copies[task]); live.contains(copy))
      copied.tasks.insert(copy);
  }
  for (const auto numbers :
       {&Annotations::traits, &Annotations::threads, &Annotations::thread_limits}) {
    for (const auto& [function, number] : annotations.*numbers) {
      if (auto* copy = llvm::cast<llvm::Function>(copies[function]); live.contains(copy))
        (copied.*numbers)[copy] = number;
    }
  }
  copied.variables.remove_if([&](const auto& entry) {
    return !live.contains(llvm::cast<llvm::GlobalValue>(entry.first));
  });
  keep_only(*module, roots_of(copied));
  return {std::move(module), std::move(copied)};
}

void tune_for_host(llvm::Module& module) {
  llvm::SubtargetFeatures features;
  for (const auto& feature : llvm::sys::getHostCPUFeatures()) {
    // These two convert to bfloat16 with denormals flushed.
    const bool is_inexact = feature.first() == "avx512bf16" || feature.first() == "avxneconvert";
    features.AddFeature(feature.first(), feature.second && !is_inexact);
  }
  const std::string list = features.getString();
  const llvm::StringRef cpu = llvm::sys::getHostCPUName();
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("target-cpu", cpu);
    function.addFnAttr("tune-cpu", cpu);
    function.addFnAttr("target-features", list);
  }
}

// So that a debugger steps over builtins, and inlined ones count as the user's line. Those that
// call the user's code keep theirs, or it would lose its own when it is inlined into them.
void hide_builtins_from_debugger(Unit& unit) {
  std::vector<llvm::Function*> users_own;
  for (llvm::Function& function : unit.module) {
    if (function.getSubprogram() != nullptr && !function.isDeclaration() &&
        !unit.is_builtin(function))
      users_own.push_back(&function);
  }
  const auto shown = leading_to(users_own, [](const llvm::Function&) { return true; });
  for (llvm::Function& function : unit.module) {
    if (!function.isDeclaration() && unit.is_builtin(function))
      function.addFnAttr(kBuiltinAttribute, callee_name(function));
    if (!shown.contains(&function)) llvm::stripDebugInfo(function);
  }
}

bool lower_device(llvm::Module& module, Annotations& annotations, const LowerOptions& options) {
  Unit unit(module, options);
  take_local_annotations(module, annotations);
  resolve_calls(module);
  adapt_calls(unit, annotations);
  check_and_mark_calls(unit, annotations);
  issue_tasks(unit, annotations);
  count_turns(unit);
  adopt_stack_operands(unit, annotations);
  describe_kernels(unit, annotations);
  if (unit.failed()) return false;
  name_local_variables(unit, annotations);
  redirect_variables(unit, annotations);
  add_yields(unit);
  start_threads(unit, annotations);
  hide_builtins_from_debugger(unit);
  add_checked_versions(unit, annotations);
  saturate_casts(unit);
  check_divisions(unit);
  if (options.tune_for_host) tune_for_host(module);
  return !unit.failed();
}

void register_at_start(Unit& unit) {
  llvm::IRBuilder<> builder(unit.module.getContext());
  auto* start =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                             llvm::GlobalValue::InternalLinkage, "twinpu.start", unit.module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", start));
  unit.call(builder, "twinpu_register_file",
            {unit.string(unit.options.target.chip->name),
             unit.string(unit.module.getSourceFileName()), unit.string(TWINPU_ABI_STAMP)});
  builder.CreateRetVoid();
  llvm::appendToGlobalCtors(unit.module, start, /*Priority=*/101);  // before users' own
}

// `device` has the bytes of the arguments of each kernel that the device's view has.
bool lower_host(llvm::Module& module, Annotations& annotations,
                const llvm::StringMap<std::uint64_t>& device, const LowerOptions& options) {
  Unit unit(module, options);
  std::vector<llvm::GlobalValue*> device_globals;
  for (const auto& [value, variable] : annotations.variables) {
    if (variable.id || variable.space != chip::Space::kGlobal)
      device_globals.push_back(llvm::cast<llvm::GlobalValue>(value));
  }
  take_local_annotations(module, annotations);
  disarm_device_functions(unit, annotations);
  for (llvm::GlobalValue* global : device_globals) make_internal(*global);
  for (llvm::Function* kernel : annotations.kernels) {
    if (!device.contains(kernel->getName())) {
      unit.error(unit.place_of(*kernel),
                 fmt::format("kernel '{}' exists only when the file is compiled for the host",
                             source_name(*kernel)));
    } else if (argument_bytes(*kernel) != device.lookup(kernel->getName())) {
      unit.error(unit.place_of(*kernel),
                 fmt::format("the arguments of kernel '{}' differ between host and device",
                             source_name(*kernel)));
    }
    turn_into_stub(unit, *kernel);
  }
  check_host_code(unit, annotations);
  register_at_start(unit);

  // What device code alone used has to go even at -O0, since it names calls that do not exist.
  std::vector<llvm::GlobalValue*> roots;
  for (llvm::GlobalValue& global : module.global_values()) {
    if (!global.isDeclaration() && !global.isDiscardableIfUnused()) roots.push_back(&global);
  }
  const auto used = reachable_from(roots);
  for (llvm::GlobalObject& object : module.global_objects()) {  // a comdat stays whole
    const llvm::Comdat* comdat = object.getComdat();
    if (comdat != nullptr && llvm::any_of(comdat->getUsers(), [&](llvm::GlobalObject* member) {
          return used.contains(member);
        }))
      roots.push_back(&object);
  }
  keep_only(module, roots);
  return !unit.failed();
}

}  // namespace

std::unique_ptr<llvm::Module> lower_kernels(const llvm::Module& device,
                                            const Annotations& annotations,
                                            const LowerOptions& options) {
  auto [code, code_annotations] = extract_device_code(device, annotations);
  return lower_device(*code, code_annotations, options) ? std::move(code) : nullptr;
}

bool lower(llvm::Module& host, llvm::Module& device, const LowerOptions& options) {
  const SharedCode shared(device, options);
  Annotations annotations = take_global_annotations(device);
  llvm::StringMap<std::uint64_t> kernels;
  for (const llvm::Function* kernel : annotations.kernels)
    kernels[kernel->getName()] = argument_bytes(*kernel);
  std::unique_ptr<llvm::Module> code;
  if (!shared.defers_kernels()) {
    code = lower_kernels(device, annotations, options);
    if (!code) return false;
  }

  if (&host != &device) annotations = take_global_annotations(host);
  if (!lower_host(host, annotations, kernels, options)) return false;
  if (code && llvm::Linker::linkModules(host, std::move(code), llvm::Linker::LinkOnlyNeeded))
    return false;
  shared.add_to(host);
  for (llvm::GlobalVariable& global : host.globals()) {
    if (global.getName().starts_with(kDescriptorPrefix)) make_internal(global);
  }
  if (llvm::verifyModule(host, &llvm::errs()))
    throw Error(Status::kInternal, "twinpu made invalid code from this file");
  return true;
}

}  // namespace twinpu::compiler
