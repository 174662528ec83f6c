#include "twinpu/compiler/annotations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "twinpu/compiler/annotation_names.h"

namespace twinpu::compiler {
namespace {

llvm::StringRef text_of(const llvm::Value* value) {
  llvm::StringRef text;
  llvm::getConstantStringInfo(value, text);
  return text;
}

// Clang gives globals' and locals' annotations the same five operands.
struct Annotation {
  explicit Annotation(const llvm::User& user)
      : target(user.getOperand(0)->stripPointerCasts()),
        name(text_of(user.getOperand(1))),
        place{text_of(user.getOperand(2)).str(),
              static_cast<unsigned>(
                  llvm::cast<llvm::ConstantInt>(user.getOperand(3))->getZExtValue())} {
    if (const auto* arguments = llvm::dyn_cast<llvm::GlobalVariable>(user.getOperand(4))) {
      argument = arguments->getInitializer()->getAggregateElement(0U);
    }
  }

  [[nodiscard]] std::uint64_t number() const {
    return llvm::cast<llvm::ConstantInt>(argument)->getZExtValue();
  }

  llvm::Value* target;
  llvm::StringRef name;
  Place place;
  llvm::Constant* argument = nullptr;
};

void record_variable(const Annotation& annotation, Annotations& annotations) {
  if (annotation.name == kInitialisedAnnotation)
    annotations.variables[annotation.target].initialised = true;
  if (annotation.name == kIdAnnotation)
    annotations.variables[annotation.target].id = annotation.number();
  if (annotation.name == kSpaceAnnotation) {
    Variable& variable = annotations.variables[annotation.target];
    variable.place = annotation.place;
    variable.space = static_cast<chip::Space>(annotation.number());
  }
}

// On a local pointer, the qualifier says only what it points to.
bool holds_pointers(const llvm::AllocaInst& local) {
  const llvm::Type* type = local.getAllocatedType();
  while (type->isArrayTy()) type = type->getArrayElementType();
  return type->isPointerTy();
}

}  // namespace

Local Annotations::local(const Unit& unit, const llvm::AllocaInst& variable) const {
  if (const auto found = locals.find(&variable); found != locals.end()) return found->second;
  return {variable.getName().split('.').first.str(), unit.place_of(*variable.getFunction())};
}

Annotations global_annotations(llvm::Module& module) {
  Annotations annotations;
  llvm::GlobalVariable* table = module.getNamedGlobal("llvm.global.annotations");
  if (table == nullptr) return annotations;
  for (const llvm::Value* entry : table->getInitializer()->operands()) {
    const Annotation annotation(*llvm::cast<llvm::User>(entry));
    auto* function = llvm::dyn_cast<llvm::Function>(annotation.target);
    if (function == nullptr) {
      record_variable(annotation, annotations);
    } else if (annotation.name == kKernelAnnotation && !function->isDeclaration()) {
      annotations.kernels.insert(function);
    } else if (annotation.name == kTaskAnnotation) {
      annotations.tasks.insert(function);
    } else if (annotation.name == kTraitAnnotation) {
      annotations.traits[function] |= annotation.number();
    } else if (annotation.name == kThreadsAnnotation && !function->isDeclaration()) {
      annotations.threads[function] = annotation.number();
    } else if (annotation.name == kMostThreadsAnnotation) {
      annotations.thread_limits[function] = annotation.number();
    } else if (annotation.name == kAssemblyAnnotation) {
      annotations.assembly[text_of(annotation.argument)] = function;
    } else if (annotation.name == kSpaceAnnotation) {
      annotations.device_functions.insert(function);
    }
  }
  return annotations;
}

Annotations take_global_annotations(llvm::Module& module) {
  Annotations annotations = global_annotations(module);
  if (llvm::GlobalVariable* table = module.getNamedGlobal("llvm.global.annotations"))
    table->eraseFromParent();
  for (llvm::GlobalVariable& global : module.globals()) {
    if (global.getSection() != kDynamicSection) continue;
    global.setInitializer(llvm::Constant::getNullValue(global.getValueType()));
    annotations.variables[&global] = {.space = chip::Space::kVector, .is_dynamic = true};
  }
  llvm::removeFromUsedLists(module, [&](const llvm::Constant* used) {
    return llvm::any_of(annotations.assembly,
                        [&](const auto& entry) { return entry.second == used; });
  });
  return annotations;
}

void take_local_annotations(llvm::Module& module, Annotations& annotations) {
  for (llvm::Function& function : module) {
    const llvm::Intrinsic::ID kind = function.getIntrinsicID();
    if (kind != llvm::Intrinsic::var_annotation && kind != llvm::Intrinsic::ptr_annotation)
      continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      const Annotation annotation(*user);
      const auto* local = llvm::dyn_cast<llvm::AllocaInst>(annotation.target);
      if (kind == llvm::Intrinsic::ptr_annotation) {  // of a member
        user->replaceAllUsesWith(user->getOperand(0));
      } else if (llvm::StringRef name = annotation.name; name.consume_front(kNameAnnotation)) {
        annotations.locals[annotation.target] = {name.str(), annotation.place};
      } else if (local != nullptr && !holds_pointers(*local) &&
                 annotation.name == kSpaceAnnotation &&
                 static_cast<chip::Space>(annotation.number()) != chip::Space::kGlobal) {
        record_variable(annotation, annotations);
      }
      llvm::cast<llvm::Instruction>(user)->eraseFromParent();
    }
  }
}

}  // namespace twinpu::compiler
