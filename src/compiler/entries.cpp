#include <llvm/IR/InstIterator.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/assembly.h"
#include "twinpu/compiler/checks.h"
#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"
#include "twinpu/isa/host_calls.h"

namespace twinpu::compiler {
namespace {

// A kernel's arguments, as plain data.
llvm::StructType* pack_type(const llvm::Function& kernel) {
  std::vector<llvm::Type*> fields;
  for (const llvm::Argument& argument : kernel.args()) {
    fields.push_back(argument.hasByValAttr() ? argument.getParamByValType() : argument.getType());
  }
  return llvm::StructType::get(kernel.getContext(), fields);
}

llvm::BasicBlock* replace_body(llvm::Function& function) {
  const llvm::GlobalValue::LinkageTypes linkage = function.getLinkage();
  function.deleteBody();
  function.setLinkage(linkage);
  return llvm::BasicBlock::Create(function.getContext(), "", &function);
}

// The first thing in the function that only a core can do, and its name.
std::pair<llvm::Instruction*, std::string> first_device_use(
    llvm::Function& function, const Annotations& annotations,
    const llvm::SetVector<llvm::Function*>& builtins) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      if (builtins.contains(call->getCalledFunction()))
        return {&instruction, source_name(*call->getCalledFunction())};
      if (const auto mnemonic = device_mnemonic(*call, annotations))
        return {&instruction, *mnemonic};
    }
    for (llvm::Value* operand : instruction.operands()) {
      llvm::Value* base = operand->stripInBoundsOffsets();
      const auto* found = annotations.variables.find(base);
      if (found == annotations.variables.end() ||
          (!found->second.id && found->second.space == chip::Space::kGlobal))
        continue;
      const auto* global = llvm::dyn_cast<llvm::GlobalValue>(base);
      return {&instruction,
              global != nullptr ? source_name(*global) : annotations.locals.lookup(base).name};
    }
  }
  return {};
}

void add_array_launch(llvm::Function& kernel) {
  llvm::IRBuilder<> builder(kernel.getContext());
  auto* launch = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      llvm::GlobalValue::ExternalLinkage, isa::kArrayLaunchPrefix + kernel.getName(),
      kernel.getParent());
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", launch));
  std::vector<llvm::Value*> values;
  unsigned index = 0;
  llvm::Value* address = nullptr;
  for (const llvm::Argument& argument : kernel.args()) {
    // Clang passes a small structure as two words, and names them so.
    address = argument.getName().ends_with(".coerce1")
                  ? builder.CreatePtrAdd(address, builder.getInt64(sizeof(std::uint64_t)))
                  : builder.CreateLoad(
                        builder.getPtrTy(),
                        builder.CreateConstGEP1_32(builder.getPtrTy(), launch->getArg(0), index++));
    values.push_back(argument.hasByValAttr()
                         ? address
                         : builder.CreateAlignedLoad(argument.getType(), address, llvm::Align()));
  }
  builder.CreateCall(&kernel, values)
      ->setAttributes(kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  builder.CreateRetVoid();
}

}  // namespace

std::string descriptor_name(const llvm::Function& kernel) {
  return (kDescriptorPrefix + kernel.getName()).str();
}

std::uint64_t argument_bytes(const llvm::Function& kernel) {
  return kernel.getDataLayout().getTypeAllocSize(pack_type(kernel));
}

llvm::Function* make_entry(llvm::Function& kernel) {
  llvm::IRBuilder<> builder(kernel.getContext());
  auto* entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      llvm::GlobalValue::InternalLinkage, "twinpu.entry", kernel.getParent());
  entry->setUWTableKind(llvm::UWTableKind::Async);
  builder.SetInsertPoint(llvm::BasicBlock::Create(kernel.getContext(), "", entry));

  llvm::StructType* pack = pack_type(kernel);
  std::vector<llvm::Value*> arguments;
  for (const llvm::Argument& argument : kernel.args()) {
    llvm::Value* field = builder.CreateStructGEP(pack, entry->getArg(0), argument.getArgNo());
    if (argument.hasByValAttr()) {  // it may need more alignment than the pack gives it
      llvm::AllocaInst* copy = builder.CreateAlloca(argument.getParamByValType());
      copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
      builder.CreateMemCpy(copy, copy->getAlign(), field, llvm::Align(),
                           kernel.getDataLayout().getTypeAllocSize(copy->getAllocatedType()));
      arguments.push_back(copy);
    } else {
      arguments.push_back(builder.CreateLoad(argument.getType(), field));
    }
  }
  llvm::CallInst* call = builder.CreateCall(&kernel, arguments);
  call->setAttributes(kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  call->setIsNoInline();  // the entry has no debug information to hold the kernel's
  builder.CreateRetVoid();
  return entry;
}

llvm::Value* pack_arguments(llvm::IRBuilder<>& builder, const llvm::Function& kernel,
                            llvm::ArrayRef<llvm::Value*> values) {
  llvm::StructType* pack = pack_type(kernel);
  llvm::Value* packed = add_local(*builder.GetInsertBlock()->getParent(), pack);
  for (const auto& [argument, value] : llvm::zip(kernel.args(), values)) {
    llvm::Value* field = builder.CreateStructGEP(pack, packed, argument.getArgNo());
    if (argument.hasByValAttr()) {
      builder.CreateMemCpy(field, llvm::Align(), value, llvm::Align(),
                           kernel.getDataLayout().getTypeAllocSize(argument.getParamByValType()));
    } else {
      builder.CreateStore(value, field);
    }
  }
  return packed;
}

void turn_into_stub(Unit& unit, llvm::Function& kernel) {
  if (unit.options.target.launches_by_name) add_array_launch(kernel);
  llvm::IRBuilder<> builder(replace_body(kernel));
  llvm::Value* packed = pack_arguments(builder, kernel, arguments_of(kernel));
  unit.call(builder, "twinpu_launch",
            {unit.module.getOrInsertGlobal(descriptor_name(kernel), builder.getInt8Ty()), packed});
  builder.CreateRetVoid();
}

void disarm_device_functions(Unit& unit, const Annotations& annotations) {
  auto builtins = device_builtins(unit);
  builtins.set_union(unit.builtins_calling({Marker::kName, kTaskRequirement}));
  const auto is_host_code = [&](const llvm::Function& function) {
    return !annotations.kernels.contains(const_cast<llvm::Function*>(&function));
  };
  std::vector<std::pair<llvm::Function*, llvm::Constant*>> found;
  for (llvm::Function& function : unit.module) {
    if (function.isDeclaration() || !is_host_code(function) || unit.is_builtin(function)) continue;
    if (const auto [use, name] = first_device_use(function, annotations, builtins);
        use != nullptr) {
      if (leading_to(&function, is_host_code).contains(unit.module.getFunction("main"))) {
        unit.error(unit.place_of(*use),
                   fmt::format("host code uses '{}', which only a kernel can", name));
      }
      found.emplace_back(&function, unit.site(unit.place_of(*use), name));
    }
  }
  for (const auto& [function, site] : found) {
    llvm::IRBuilder<> builder(replace_body(*function));
    unit.call(builder, "twinpu_called_from_host", site);
    builder.CreateUnreachable();
  }
}

}  // namespace twinpu::compiler
