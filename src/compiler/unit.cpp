#include "twinpu/compiler/unit.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SourceMgr.h>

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
      sdk_folders_{toolchain::prefix() / "include/", options.toolchain.home_path() / "include/"} {}

std::string Unit::path_of(const llvm::DIFile& file) const {
  if (file.getDirectory() == working_folder_) return file.getFilename().str();
  return std::filesystem::path(file.getDirectory().str()) / file.getFilename().str();
}

bool Unit::is_builtin(const llvm::Function& function) const {
  const llvm::DISubprogram* subprogram = function.getSubprogram();
  if (function.isDeclaration() || subprogram == nullptr)
    return function.getName().starts_with("twinpu_");
  const std::string path =
      (std::filesystem::path(working_folder_) / path_of(*subprogram->getFile())).lexically_normal();
  return llvm::any_of(sdk_folders_,
                      [&](const std::string& folder) { return path.starts_with(folder); });
}

Place Unit::place_of(const llvm::Instruction& instruction) const {
  const llvm::DILocation* location = instruction.getDebugLoc();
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
                           llvm::ArrayRef<llvm::Value*> arguments) {
  const std::vector<llvm::Type*> pointers(arguments.size(), builder.getPtrTy());
  return builder.CreateCall(
      module.getOrInsertFunction(name,
                                 llvm::FunctionType::get(builder.getVoidTy(), pointers, false)),
      arguments);
}

llvm::Value* Unit::core_field(llvm::IRBuilder<>& builder, std::size_t offset) {
  llvm::CallInst* core =
      builder.CreateCall(module.getOrInsertFunction("twinpu_core", builder.getPtrTy()));
  core->setDoesNotAccessMemory();
  core->setDoesNotThrow();
  core->addFnAttr(llvm::Attribute::WillReturn);
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), core, offset);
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
  const std::string full = llvm::demangle(value.getName());
  const std::size_t scope = function == nullptr ? full.rfind("::") : std::string::npos;
  return scope == std::string::npos ? full : full.substr(scope + 2);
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

}  // namespace twinpu::compiler
