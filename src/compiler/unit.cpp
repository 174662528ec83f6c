#include "twinpu/compiler/unit.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SourceMgr.h>

#include "twinpu/isa/abi.h"

namespace twinpu::compiler {
namespace {

void print(const Place& place, llvm::SourceMgr::DiagKind kind, const std::string& message) {
  llvm::SourceMgr sources;
  unsigned buffer = 0;
  if (auto text = llvm::MemoryBuffer::getFile(place.file))
    buffer = sources.AddNewSourceBuffer(std::move(*text), {});
  const llvm::SMLoc location =
      buffer != 0 ? sources.FindLocForLineAndColumn(buffer, place.line, place.column)
                  : llvm::SMLoc();
  if (location.isValid() && place.column != 0) return sources.PrintMessage(location, kind, message);
  llvm::SMDiagnostic(place.file + ":" + std::to_string(place.line), kind, message)
      .print(nullptr, llvm::errs());
}

// The text of a line, counted as Clang counts, or nothing if its file cannot be read again.
llvm::StringRef line_at(const Place& place) {
  struct File {
    std::unique_ptr<llvm::MemoryBuffer> text;
    llvm::BumpPtrAllocator allocator;
    clang::SrcMgr::LineOffsetMapping starts;
  };
  static llvm::StringMap<File> files;
  const auto [entry, is_new] = files.try_emplace(place.file);
  File& file = entry->second;
  if (is_new && llvm::sys::fs::is_regular_file(place.file)) {
    if (auto text = llvm::MemoryBuffer::getFile(place.file)) {
      file.text = std::move(*text);
      file.starts = clang::SrcMgr::LineOffsetMapping::get(*file.text, file.allocator);
    }
  }
  if (file.text == nullptr || place.line == 0 || place.line > file.starts.size()) return "";
  return file.text->getBuffer().substr(file.starts[place.line - 1]).take_until([](char letter) {
    return letter == '\n' || letter == '\r';
  });
}

}  // namespace

Unit::Unit(llvm::Module& lowered, const LowerOptions& lower_options)
    : module(lowered),
      options(lower_options),
      working_folder_(std::filesystem::current_path()),
      sdk_folders_{toolchain::prefix() / "include/", options.toolchain.home_path() / "include/"} {
  for (const llvm::Function& function : module) {
    if (function.getSubprogram() != nullptr && is_library(function))
      library_files_.insert(function.getSubprogram()->getFile());
  }
}

std::string Unit::path_of(const llvm::DIFile& file) const {
  if (file.getDirectory() == working_folder_) return file.getFilename().str();
  return std::filesystem::path(file.getDirectory().str()) / file.getFilename().str();
}

bool Unit::is_builtin(const llvm::Function& function) const {
  if (function.hasFnAttribute(kBuiltinAttribute)) return true;
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  if (function.isDeclaration() || subprogram == nullptr)
    return function.getName().starts_with("twinpu_");
  const std::string path =
      (std::filesystem::path(working_folder_) / path_of(*subprogram->getFile())).lexically_normal();
  return llvm::any_of(sdk_folders_,
                      [&](const std::string& folder) { return path.starts_with(folder); });
}

llvm::SetVector<llvm::Function*> Unit::builtins_calling(
    llvm::ArrayRef<llvm::StringRef> names) const {
  return leading_to(
      llvm::map_to_vector(names, [&](llvm::StringRef name) { return module.getFunction(name); }),
      [&](const llvm::Function& function) { return is_builtin(function); });
}

bool Unit::is_library(const llvm::Function& function) {
  return llvm::any_of(std::array{"_ZSt", "_ZNSt", "_ZNKSt", "_ZN9__gnu_cxx", "_ZNK9__gnu_cxx"},
                      [&](const char* start) { return function.getName().starts_with(start); });
}

Place Unit::place_of(const llvm::Instruction& instruction) const {
  const llvm::DILocation* location = instruction.getDebugLoc();
  while (location != nullptr && location->getInlinedAt() != nullptr &&
         library_files_.contains(location->getFile()))
    location = location->getInlinedAt();
  if (location == nullptr || location->getLine() == 0) return place_of(*instruction.getFunction());
  return {path_of(*location->getFile()), location->getLine(), location->getColumn()};
}

Place Unit::place_of(const llvm::Function& function) const {
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  if (subprogram == nullptr) return {module.getSourceFileName()};
  return {path_of(*subprogram->getFile()), subprogram->getLine()};
}

llvm::Constant* Unit::number(std::uint64_t value) const {
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), value);
}

llvm::Constant* Unit::string(llvm::StringRef text) {
  llvm::Constant*& made = strings_[text];
  if (made == nullptr)
    made = constant(llvm::ConstantDataArray::getString(module.getContext(), text));
  return made;
}

llvm::GlobalVariable* Unit::constant(llvm::Constant* value) {
  auto* variable = new llvm::GlobalVariable(module, value->getType(), true,
                                            llvm::GlobalValue::PrivateLinkage, value);
  variable->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  return variable;
}

llvm::Constant* Unit::site(const Place& place, llvm::StringRef callee) {
  return constant(
      llvm::ConstantStruct::getAnon({string(place.file), string(callee), number(place.line),
                                     number(place.column), string(line_at(place))}));
}

llvm::CallInst* Unit::call(llvm::IRBuilder<>& builder, llvm::StringRef name,
                           llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result) {
  const auto types = llvm::map_to_vector(arguments, std::mem_fn(&llvm::Value::getType));
  llvm::CallInst* made = builder.CreateCall(
      module.getOrInsertFunction(
          name,
          llvm::FunctionType::get(result != nullptr ? result : builder.getVoidTy(), types, false)),
      arguments);
  for (const auto& [index, type] : llvm::enumerate(types)) {
    if (type->isIntegerTy(8)) made->addParamAttr(index, llvm::Attribute::ZExt);
  }
  return made;
}

llvm::Value* Unit::core_field(llvm::IRBuilder<>& builder, std::size_t offset) {
  llvm::CallInst* core =
      builder.CreateCall(module.getOrInsertFunction("twinpu_core", builder.getPtrTy()));
  core->setDoesNotAccessMemory();
  core->setDoesNotThrow();
  core->addFnAttr(llvm::Attribute::WillReturn);
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), core, offset);
}

void Unit::set_site(llvm::IRBuilder<>& builder, llvm::Constant* current) {
  builder.CreateStore(current, core_field(builder, offsetof(isa::CoreState, site)));
}

void Unit::error(const Place& place, const std::string& message) {
  if (llvm::is_contained(errors_, std::pair(place, message))) return;
  errors_.emplace_back(place, message);
  print(place, llvm::SourceMgr::DK_Error, message);
}

void Unit::note(const Place& place, const std::string& message) {
  print(place, llvm::SourceMgr::DK_Note, message);
}

std::string source_name(const llvm::GlobalValue& value) {
  const auto* function = llvm::dyn_cast<llvm::Function>(&value);
  if (function != nullptr && function->getSubprogram() != nullptr)
    return function->getSubprogram()->getName().str();
  // Clang's names for a string, and for the values of a local array: __const.function.variable
  if (value.getName().starts_with(".str")) return "a string literal";
  if (llvm::StringRef name = value.getName(); name.consume_front("__const."))
    return name.split('.').second.split('.').first.str();
  const std::string full = llvm::demangle(value.getName());
  const std::size_t scope = function == nullptr ? full.rfind("::") : std::string::npos;
  return scope == std::string::npos ? full : full.substr(scope + 2);
}

std::string callee_name(const llvm::Function& builtin) {
  if (builtin.hasFnAttribute(kBuiltinAttribute))
    return builtin.getFnAttribute(kBuiltinAttribute).getValueAsString().str();
  if (builtin.getName() == "twinpu_assert_fail") return "assert";
  const std::string name = source_name(builtin);
  return name.substr(0, name.find('<'));
}

llvm::SetVector<llvm::GlobalValue*> reachable_from(
    llvm::ArrayRef<llvm::GlobalValue*> roots,
    llvm::function_ref<bool(const llvm::GlobalValue&)> enters) {
  llvm::SetVector<llvm::Constant*> seen(roots.begin(), roots.end());
  const auto add_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands()) {
      if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand)) seen.insert(constant);
    }
  };
  llvm::SetVector<llvm::GlobalValue*> globals;
  // NOLINTNEXTLINE(modernize-loop-convert): it grows
  for (std::size_t next = 0; next < seen.size(); ++next) {
    llvm::Constant& constant = *seen[next];
    if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(&constant)) {
      globals.insert(global);
      if (!enters(*global)) continue;
    }
    add_operands(constant);
    if (auto* function = llvm::dyn_cast<llvm::Function>(&constant))
      llvm::for_each(llvm::instructions(*function), add_operands);
  }
  return globals;
}

llvm::SetVector<llvm::Function*> leading_to(
    llvm::ArrayRef<llvm::Function*> seeds, llvm::function_ref<bool(const llvm::Function&)> passes) {
  llvm::SetVector<llvm::Function*> found;
  for (llvm::Function* seed : seeds) {
    if (seed != nullptr) found.insert(seed);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): it grows
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (llvm::User* user : found[next]->users()) {
      auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (instruction != nullptr && passes(*instruction->getFunction()))
        found.insert(instruction->getFunction());
    }
  }
  return found;
}

std::vector<llvm::CallBase*> calls_in(llvm::Function& function) {
  std::vector<llvm::CallBase*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
  }
  return calls;
}

llvm::SetVector<llvm::Function*> leading_to_call(
    llvm::Module& module, llvm::function_ref<bool(llvm::CallBase&)> matches) {
  std::vector<llvm::Function*> seeds;
  for (llvm::Function& function : module) {
    if (llvm::any_of(calls_in(function), [&](llvm::CallBase* call) { return matches(*call); }))
      seeds.push_back(&function);
  }
  return leading_to(seeds, [](const llvm::Function&) { return true; });
}

bool is_call_of(const llvm::Value* value, std::initializer_list<llvm::StringRef> names) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
  return call != nullptr && llvm::is_contained(names, call->getCalledOperand()->getName());
}

bool enters_machine(const llvm::CallBase& call) {
  return is_call_of(
      &call, {"twinpu_issue", "twinpu_reserve", "twinpu_yield", "twinpu_meet", "twinpu_converge",
              "twinpu_publish", "twinpu_run_threads", "twinpu_watch"});
}

bool stops_kernel(const llvm::BasicBlock* block) {
  return llvm::isa<llvm::UnreachableInst>(block->getTerminator());
}

}  // namespace twinpu::compiler
