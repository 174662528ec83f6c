#include "twinpu/compiler/host_access.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/IR/IntrinsicInst.h>

#include <array>

namespace twinpu::compiler {
namespace {

using enum isa::HostAccess;

// Without a size, it is the first byte, or all that is freed.
struct LibraryAccess {
  llvm::StringRef symbol;
  HostAccess access;
};

constexpr auto kLibrary = std::to_array<LibraryAccess>({
    {"memcpy", {"memcpy", kWrite, 0, 2}},
    {"memcpy", {"memcpy", kRead, 1, 2}},
    {"memmove", {"memmove", kWrite, 0, 2}},
    {"memmove", {"memmove", kRead, 1, 2}},
    {"memset", {"memset", kWrite, 0, 2}},
    {"memcmp", {"memcmp", kRead, 0, 2}},
    {"memcmp", {"memcmp", kRead, 1, 2}},
    {"bcmp", {"memcmp", kRead, 0, 2}},
    {"bcmp", {"memcmp", kRead, 1, 2}},
    {"strlen", {"strlen", kRead, 0}},
    {"strcpy", {"strcpy", kWrite, 0}},
    {"strcpy", {"strcpy", kRead, 1}},
    {"puts", {"puts", kRead, 0}},
    {"qsort", {"qsort", kWrite, 0, 1, 2}},
    {"fread", {"fread", kWrite, 0, 1, 2}},
    {"fwrite", {"fwrite", kRead, 0, 1, 2}},
    {"read", {"read", kWrite, 1, 2}},
    {"pread", {"pread", kWrite, 1, 2}},
    {"write", {"write", kRead, 1, 2}},
    {"pwrite", {"pwrite", kRead, 1, 2}},
    {"_ZNSi4readEPcl", {"istream::read", kWrite, 1, 2}},
    {"_ZNSo5writeEPKcl", {"ostream::write", kRead, 1, 2}},
    {"_ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetnEPcl", {"sgetn", kWrite, 1, 2}},
    {"_ZNSt15basic_streambufIcSt11char_traitsIcEE5sputnEPKcl", {"sputn", kRead, 1, 2}},
    {"free", {"", kFree, 0}},
    {"realloc", {"realloc", kFree, 0}},
    {"munmap", {"munmap", kFree, 0, 1}},
    {"_ZdlPv", {"", kFree, 0}},
    {"_ZdaPv", {"", kFree, 0}},
    {"_ZdlPvSt11align_val_t", {"", kFree, 0}},
    {"_ZdaPvSt11align_val_t", {"", kFree, 0}},
    {"_ZdlPvm", {"", kFree, 0, 1}},
    {"_ZdaPvm", {"", kFree, 0, 1}},
    {"_ZdlPvmSt11align_val_t", {"", kFree, 0, 1}},
    {"_ZdaPvmSt11align_val_t", {"", kFree, 0, 1}},
});

llvm::SmallVector<HostAccess, 2> library_accesses(llvm::CallBase& call) {
  llvm::SmallVector<HostAccess, 2> accesses;
  const llvm::Function* const callee = call.getCalledFunction();
  // A program may have its own function of such a name.
  if (callee == nullptr || (!callee->isDeclaration() && !callee->getName().starts_with("_ZNS")))
    return accesses;
  const auto has = [&](int index, llvm::Type::TypeID type) {
    return index == HostAccess::kNone ||
           (index < static_cast<int>(call.arg_size()) &&
            call.getArgOperand(index)->getType()->getTypeID() == type);
  };
  for (auto [symbol, access] : kLibrary) {
    if (symbol != callee->getName() || !has(access.address_operand, llvm::Type::PointerTyID) ||
        !has(access.bytes_operand, llvm::Type::IntegerTyID) ||
        !has(access.times_operand, llvm::Type::IntegerTyID))
      continue;
    if (access.kind == kFree) access.fixed_bytes = isa::kUnknownBytes;
    accesses.push_back(access);
  }
  return accesses;
}

// What is copied to and from a device is plain numbers, not strings or containers.
bool has_pointers(const llvm::Type* type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), has_pointers);
}

llvm::SmallVector<HostAccess, 2> accesses_of(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::MemTransferInst>(instruction)) return {{"", kWrite, 0, 2}, {"", kRead, 1, 2}};
  if (llvm::isa<llvm::MemSetInst>(instruction)) return {{"", kWrite, 0, 2}};
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (call->getIntrinsicID() != llvm::Intrinsic::lifetime_end) return library_accesses(*call);
    auto* const local = llvm::dyn_cast<llvm::AllocaInst>(call->getArgOperand(0));
    if (local == nullptr || has_pointers(local->getAllocatedType())) return {};
    const std::optional<llvm::TypeSize> size = local->getAllocationSize(local->getDataLayout());
    if (!size) return {};
    return {{.kind = kEndOfScope, .address_operand = 0, .fixed_bytes = size->getFixedValue()}};
  }
  const std::optional<llvm::MemoryLocation> location =
      llvm::MemoryLocation::getOrNone(&instruction);
  if (!location || !location->Size.hasValue() || location->Size.isScalable() ||
      location->Ptr->getType()->getPointerAddressSpace() != 0)
    return {};
  const auto* const load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
  return {{.kind = load == nullptr    ? kWrite
                   : load->isSimple() ? kRead
                                      : kPoll,
           .address_operand = llvm::isa<llvm::StoreInst>(instruction) ? 1 : 0,
           .fixed_bytes = location->Size.getValue()}};
}

}  // namespace

llvm::Value* HostAccess::bytes() const {
  if (bytes_operand != kNone) return instruction->getOperand(bytes_operand);
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(instruction->getContext()), fixed_bytes);
}

llvm::SmallVector<HostAccess, 2> host_accesses(llvm::Instruction& instruction) {
  llvm::SmallVector<HostAccess, 2> accesses = accesses_of(instruction);
  for (HostAccess& access : accesses) access.instruction = &instruction;
  return accesses;
}

void store_host_site(llvm::IRBuilder<>& builder, llvm::Value* site) {
  auto* const variable =
      llvm::cast<llvm::GlobalVariable>(builder.GetInsertBlock()->getModule()->getOrInsertGlobal(
          "twinpu_host_site", builder.getPtrTy()));
  variable->setThreadLocalMode(llvm::GlobalValue::InitialExecTLSModel);
  builder.CreateStore(site, builder.CreateThreadLocalAddress(variable))->setNoSanitizeMetadata();
}

}  // namespace twinpu::compiler
