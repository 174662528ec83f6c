#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/steps.h"
#include "twinpu/isa/abi.h"

namespace twinpu::compiler {
namespace {

struct Object {
  std::string name;
  const Variable* variable;
  std::uint64_t slot;
  std::uint64_t bytes;
  std::uint64_t alignment;
  llvm::Constant* contents = nullptr;
  llvm::GlobalValue* owner = nullptr;  // a kernel that reaches this has the object
};

bool is_recursive(llvm::Function& function) {
  const auto callers = leading_to(&function, [](const llvm::Function&) { return true; });
  return llvm::any_of(calls_in(function), [&](const llvm::CallBase* call) {
    return callers.contains(call->getCalledFunction());
  });
}

Object object_for(Unit& unit, const Annotations& annotations, llvm::Value& value,
                  const Variable& variable, std::uint64_t slot) {
  const llvm::DataLayout& layout = unit.module.getDataLayout();
  if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&value)) {
    const std::string name = annotations.local(unit, *local).name;
    // Each has one place, which an inner call would overwrite.
    if (is_recursive(*local->getFunction())) {
      unit.error(variable.place,
                 fmt::format(
                     "the on-chip variable '{}' in a recursive function is not supported by twinpu",
                     name));
    }
    const std::optional<llvm::TypeSize> size = local->getAllocationSize(layout);
    if (!size || !local->isStaticAlloca())
      unit.error(variable.place, "an on-chip array needs a constant size");
    return {name,
            &variable,
            slot,
            size ? size->getFixedValue() : 0,
            local->getAlign().value(),
            nullptr,
            local->getFunction()};
  }
  auto& global = llvm::cast<llvm::GlobalVariable>(value);
  Object object{source_name(global),
                &variable,
                slot,
                layout.getTypeAllocSize(global.getValueType()),
                layout.getPreferredAlign(&global).value(),
                nullptr,
                &global};
  if (variable.space == chip::Space::kGlobal) {
    object.contents = &global;
  } else if (variable.initialised) {
    object.contents = unit.constant(global.getInitializer());
    if (unit.options.target.chip->memory(variable.space).banks > 1) {
      unit.error(variable.place, "an initialiser in a banked memory is not supported by twinpu");
    }
  }
  return object;
}

void check_capacity(Unit& unit, const llvm::Function& kernel,
                    const std::vector<const Object*>& objects) {
  const chip::Chip& chip = *unit.options.target.chip;
  for (const chip::Memory& memory : chip.memories) {
    auto members = llvm::make_filter_range(
        objects, [&](const Object* object) { return object->variable->space == memory.space; });
    std::uint64_t total = 0;
    for (const Object* object : members)
      total += memory.footprint(object->bytes, unit.options.banks);
    const std::uint64_t room =
        memory.bytes + std::min(memory.reserved, unit.options.target.unreserved);
    if (total <= room) continue;
    unit.error(unit.place_of(kernel),
               fmt::format("kernel '{}' needs {} bytes of {}, but {} has {}", source_name(kernel),
                           total, memory.name, chip.name, room));
    for (const Object* object : members) {
      Unit::note(object->variable->place,
                 fmt::format("'{}' takes {} bytes", object->name,
                             memory.footprint(object->bytes, unit.options.banks)));
    }
  }
}

// The fields of isa::Object.
llvm::Constant* describe(Unit& unit, const Object& object) {
  llvm::Constant* null =
      llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(unit.module.getContext()));
  return llvm::ConstantStruct::getAnon(
      {unit.string(object.name), unit.site(object.variable->place, ""),
       unit.number(static_cast<std::uint64_t>(object.variable->space)), unit.number(object.slot),
       unit.number(object.bytes), unit.number(object.alignment),
       object.contents != nullptr ? object.contents : null});
}

// The data whose address the user's code holds, other than to hand it straight to a call such as
// printf or memcpy. Strings and vtables can be among it.
llvm::SetVector<llvm::GlobalValue*> addressed_data(Unit& unit) {
  llvm::SetVector<llvm::GlobalValue*> addressed;
  for (llvm::Function& function : unit.module) {
    if (unit.is_builtin(function)) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      const bool hands_on = callee != nullptr && callee->isDeclaration();
      for (llvm::Value* operand : instruction.operand_values()) {
        if (!operand->getType()->isPointerTy()) continue;
        auto* data = llvm::dyn_cast<llvm::GlobalVariable>(llvm::getUnderlyingObject(operand));
        if (data == nullptr || !data->hasName()) continue;  // sites have none
        for (llvm::GlobalValue* reached :
             reachable_from(data, llvm::IsaPred<llvm::GlobalVariable>)) {
          if (reached != data || !hands_on) addressed.insert(reached);
        }
      }
    }
  }
  return addressed;
}

// Instructions and scalar code may also read the constant tables that a kernel reaches.
bool is_table(llvm::GlobalVariable& global, const llvm::SetVector<llvm::GlobalValue*>& addressed) {
  return global.hasInitializer() &&
         (!global.hasGlobalUnnamedAddr() || addressed.contains(&global)) &&
         !global.getName().starts_with("llvm.");
}

llvm::GlobalVariable& descriptor_of(Unit& unit, const llvm::Function& kernel) {
  return *unit.module.getNamedGlobal(descriptor_name(kernel));
}

llvm::Constant* field(const llvm::Constant& record, std::size_t offset) {
  return record.getAggregateElement(offset / sizeof(std::uint64_t));
}

std::uint64_t number_at(const llvm::Constant& record, std::size_t offset) {
  return llvm::cast<llvm::ConstantInt>(field(record, offset))->getZExtValue();
}

void set_field(llvm::GlobalVariable& record, std::size_t offset, llvm::Constant* value) {
  record.setInitializer(llvm::ConstantFoldInsertValueInstruction(record.getInitializer(), value,
                                                                 offset / sizeof(std::uint64_t)));
}

}  // namespace

void describe_kernels(Unit& unit, const Annotations& annotations) {
  const Variable table;
  std::vector<Object> all;
  std::uint64_t slot = 0;
  for (const auto& [value, variable] : annotations.variables) {
    if (!variable.id && !variable.is_dynamic)
      all.push_back(object_for(unit, annotations, *value, variable, slot));
    ++slot;
  }
  const auto addressed = addressed_data(unit);
  for (llvm::GlobalVariable& global : unit.module.globals()) {
    if (is_table(global, addressed) && !annotations.variables.contains(&global))
      all.push_back(object_for(unit, annotations, global, table, 0));
  }

  for (llvm::Function* kernel : annotations.kernels) {
    const auto reached = reachable_from(kernel);
    std::vector<const Object*> objects;
    for (const Object& object : all) {
      if (reached.contains(object.owner)) objects.push_back(&object);
    }
    std::ranges::sort(objects, {}, [](const Object* object) {
      return std::tie(object->variable->place, object->slot);
    });
    check_capacity(unit, *kernel, objects);

    std::uint64_t traits = 0;
    for (const auto& [function, bits] : annotations.traits)
      traits |= reached.contains(function) ? bits : 0;

    std::vector<llvm::Constant*> entries;
    entries.reserve(objects.size());
    for (const Object* object : objects) entries.push_back(describe(unit, *object));
    llvm::Function* entry = make_entry(*kernel);
    // The fields of isa::Kernel.
    llvm::GlobalVariable* descriptor = unit.constant(llvm::ConstantStruct::getAnon(
        {unit.string(source_name(*kernel)), unit.string(unit.options.target.chip->name), entry,
         unit.number(argument_bytes(*kernel)),
         unit.constant(llvm::ConstantStruct::getAnon(unit.module.getContext(), entries)),
         unit.number(entries.size()), unit.number(slot), unit.number(unit.options.banks), entry,
         unit.number(0), unit.number(traits)}));
    descriptor->setName(descriptor_name(*kernel));
    descriptor->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
}

void describe_checked_version(Unit& unit, llvm::Function& kernel, llvm::Function* checked,
                              std::uint64_t probe_count) {
  llvm::GlobalVariable& descriptor = descriptor_of(unit, kernel);
  if (checked != nullptr)
    set_field(descriptor, offsetof(isa::Kernel, checked_entry), make_entry(*checked));
  set_field(descriptor, offsetof(isa::Kernel, probe_count), unit.number(probe_count));
}

void add_traits(Unit& unit, llvm::Function& kernel, std::uint64_t traits) {
  llvm::GlobalVariable& descriptor = descriptor_of(unit, kernel);
  constexpr std::size_t kOffset = offsetof(isa::Kernel, traits);
  set_field(descriptor, kOffset,
            unit.number(number_at(*descriptor.getInitializer(), kOffset) | traits));
}

bool has_on_chip_variables(Unit& unit, llvm::Function& kernel) {
  const auto* objects = llvm::cast<llvm::GlobalVariable>(
      field(*descriptor_of(unit, kernel).getInitializer(), offsetof(isa::Kernel, objects)));
  return llvm::any_of(objects->getInitializer()->operand_values(), [](const llvm::Value* object) {
    return number_at(*llvm::cast<llvm::Constant>(object), offsetof(isa::Object, space)) !=
           static_cast<std::uint64_t>(chip::Space::kGlobal);
  });
}

}  // namespace twinpu::compiler
