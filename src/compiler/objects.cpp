#include "twinpu/base/error.h"
#include "twinpu/compiler/steps.h"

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
    if (total <= memory.bytes) continue;
    unit.error(unit.place_of(kernel),
               fmt::format("kernel '{}' needs {} bytes of {}, but {} has {}", source_name(kernel),
                           total, memory.name, chip.name, memory.bytes));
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

// Instructions may also read the constant tables that a kernel reaches.
bool is_table(const llvm::GlobalVariable& global) {
  return global.hasInitializer() && !global.hasGlobalUnnamedAddr() &&
         !global.getName().starts_with("llvm.");
}

}  // namespace

void describe_kernels(Unit& unit, const Annotations& annotations) {
  const Variable table;
  std::vector<Object> all;
  std::uint64_t slot = 0;
  for (const auto& [value, variable] : annotations.variables) {
    if (!variable.id) all.push_back(object_for(unit, annotations, *value, variable, slot));
    ++slot;
  }
  for (llvm::GlobalVariable& global : unit.module.globals()) {
    if (is_table(global) && !annotations.variables.contains(&global))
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
         unit.number(0)}));
    descriptor->setName(descriptor_name(*kernel));
    descriptor->setLinkage(llvm::GlobalValue::ExternalLinkage);
  }
}

}  // namespace twinpu::compiler
