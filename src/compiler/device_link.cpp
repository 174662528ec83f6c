#include "twinpu/compiler/device_link.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/Archive.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "twinpu/base/error.h"
#include "twinpu/compiler/emit.h"
#include "twinpu/compiler/steps.h"

namespace twinpu::compiler {
namespace {

// Each is followed by the bitcode's tag, so that a partial link keeps them apart.
constexpr llvm::StringLiteral kImportsSection = ".twinpu.imports.";
constexpr llvm::StringLiteral kExportsSection = ".twinpu.exports.";

// What a file was compiled with, as flags of its module.
constexpr llvm::StringLiteral kChipFlag = "twinpu.chip";
constexpr llvm::StringLiteral kBanksFlag = "twinpu.banks";
constexpr llvm::StringLiteral kUnreservedFlag = "twinpu.unreserved";
constexpr llvm::StringLiteral kOptimiseFlag = "twinpu.optimise";
constexpr llvm::StringLiteral kTuneFlag = "twinpu.tune";

struct View {
  std::string bitcode;
  bool imports;
};

std::string tag_of(llvm::StringRef bitcode) { return llvm::utohexstr(llvm::xxh3_64bits(bitcode)); }

std::string bitcode_of(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(module, stream);
  return bitcode;
}

// Static kernels of two files may have one name. Another linker shows the name when it fails.
void rename_descriptors(llvm::Module& module, llvm::StringRef bitcode) {
  for (llvm::GlobalVariable& global : module.globals()) {
    if (!global.getName().starts_with(kDescriptorPrefix)) continue;
    global.setName(global.getName() + "." + tag_of(bitcode) +
                   ": it calls another file, so link with the compiler");
    if (!global.isDeclaration()) global.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  }
}

bool is_exported(const llvm::Function* function) {
  return !function->isDeclaration() && !function->isDiscardableIfUnused();
}

template <class T>
T value_of(llvm::Expected<T> result) {
  if (result) return std::move(*result);
  throw Error(Status::kInvalidValue, "cannot read device code: {}",
              llvm::toString(result.takeError()));
}

void collect_views(const llvm::object::Binary& binary, std::vector<View>& views) {
  if (const auto* archive = llvm::dyn_cast<llvm::object::Archive>(&binary)) {
    llvm::Error failure = llvm::Error::success();
    for (const llvm::object::Archive::Child& child : archive->children(failure)) {
      if (const auto member = llvm::expectedToOptional(child.getAsBinary()))
        collect_views(**member, views);
    }
    llvm::consumeError(std::move(failure));  // the linker reports it
  } else if (const auto* object = llvm::dyn_cast<llvm::object::ObjectFile>(&binary)) {
    for (const llvm::object::SectionRef& section : object->sections()) {
      const llvm::StringRef name = value_of(section.getName());
      if (name.starts_with(kImportsSection) || name.starts_with(kExportsSection))
        views.push_back({value_of(section.getContents()).str(), name.starts_with(kImportsSection)});
    }
  }
}

std::unique_ptr<llvm::Module> read_view(const View& view, llvm::LLVMContext& context) {
  return value_of(llvm::parseBitcodeFile({view.bitcode, "device code"}, context));
}

llvm::StringRef chip_of(const llvm::Module& module) {
  return llvm::cast<llvm::MDString>(module.getModuleFlag(kChipFlag))->getString();
}

unsigned flag_of(const llvm::Module& module, llvm::StringRef name) {
  return llvm::mdconst::extract<llvm::ConstantInt>(module.getModuleFlag(name))->getZExtValue();
}

// Brings in what `other` exports. The rest of it stays its own.
void add_exports(llvm::Module& module, std::unique_ptr<llvm::Module> other) {
  if (chip_of(module) != chip_of(*other)) {
    throw Error(Status::kWrongChip, "{} is compiled for {}, but {} for {}",
                module.getSourceFileName(), chip_of(module).str(), other->getSourceFileName(),
                chip_of(*other).str());
  }
  const Annotations annotations = global_annotations(*other);
  for (llvm::GlobalValue& global : other->global_values()) {
    auto* const function = llvm::dyn_cast<llvm::Function>(&global);
    if (!global.hasAppendingLinkage() &&
        !(annotations.device_functions.contains(function) && is_exported(function)))
      make_internal(global);
  }
  other->getModuleFlagsMetadata()->clearOperands();
  if (llvm::Linker::linkModules(module, std::move(other)))
    throw Error(Status::kInvalidValue, "cannot link the device code");
}

std::string lower_view(const toolchain::Toolchain& toolchain, const View& view,
                       llvm::ArrayRef<View> views) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = read_view(view, context);
  const Annotations own = global_annotations(*module);
  for (const View& other : views) {
    if (other.bitcode != view.bitcode) add_exports(*module, read_view(other, context));
  }
  Annotations annotations = take_global_annotations(*module);
  annotations.kernels = own.kernels;

  // This file's kernels would get a second copy of it.
  for (llvm::GlobalValue* global :
       reachable_from(llvm::SmallVector<llvm::GlobalValue*>(own.kernels.getArrayRef()))) {
    const auto* const found = annotations.variables.find(global);
    if (found != annotations.variables.end() && !own.variables.contains(global) &&
        !found->second.id && found->second.space == chip::Space::kGlobal &&
        !llvm::cast<llvm::GlobalVariable>(global)->isConstant()) {
      throw Error(Status::kUnsupported,
                  "a kernel of {} reaches the variable '{}' of {}, which is not supported by "
                  "twinpu: pass it a pointer",
                  module->getSourceFileName(), source_name(*global), found->second.place.file);
    }
  }

  const LowerOptions options{
      {toolchain,
       {.chip = &chip::find(chip_of(*module)), .unreserved = flag_of(*module, kUnreservedFlag)},
       flag_of(*module, kTuneFlag) != 0},
      flag_of(*module, kBanksFlag),
      flag_of(*module, kOptimiseFlag) != 0};
  const std::unique_ptr<llvm::Module> code = lower_kernels(*module, annotations, options);
  if (!code)
    throw Error(Status::kInvalidValue, "cannot link the kernels of {}",
                module->getSourceFileName());
  rename_descriptors(*code, view.bitcode);
  return bitcode_of(*code);
}

}  // namespace

SharedCode::SharedCode(llvm::Module& device, const LowerOptions& options) {
  const Annotations annotations = global_annotations(device);
  const auto reached =
      reachable_from(llvm::SmallVector<llvm::GlobalValue*>(annotations.kernels.getArrayRef()));
  imports_ = llvm::any_of(annotations.device_functions, [&](llvm::Function* function) {
    return function->isDeclaration() && reached.contains(function);
  });
  if (!imports_ && llvm::none_of(annotations.device_functions, is_exported)) return;
  device.addModuleFlag(llvm::Module::Override, kChipFlag,
                       llvm::MDString::get(device.getContext(), options.target.chip->name));
  device.addModuleFlag(llvm::Module::Max, kBanksFlag, options.banks);
  device.addModuleFlag(llvm::Module::Max, kUnreservedFlag, options.target.unreserved);
  device.addModuleFlag(llvm::Module::Max, kOptimiseFlag, options.optimise ? 1 : 0);
  device.addModuleFlag(llvm::Module::Max, kTuneFlag, options.tune_for_host ? 1 : 0);
  bitcode_ = bitcode_of(device);
}

void SharedCode::add_to(llvm::Module& host) const {
  if (bitcode_.empty()) return;
  if (imports_) rename_descriptors(host, bitcode_);
  llvm::embedBufferInModule(
      host, {bitcode_, ""},
      ((imports_ ? kImportsSection : kExportsSection) + tag_of(bitcode_)).str());
}

std::vector<std::string> link_kernels(const toolchain::Toolchain& toolchain,
                                      llvm::ArrayRef<std::string> files) {
  std::vector<View> views;
  for (const std::string& file : files) {
    if (const auto binary = llvm::expectedToOptional(llvm::object::createBinary(file)))
      collect_views(*binary->getBinary(), views);
  }
  std::vector<std::string> modules;
  for (const View& view : views) {
    if (view.imports) modules.push_back(lower_view(toolchain, view, views));
  }
  return modules;
}

}  // namespace twinpu::compiler
