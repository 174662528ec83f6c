#include "twinpu/compiler/host_watch.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>

#include "twinpu/compiler/emit.h"

namespace twinpu::compiler {
namespace {

// By its file, since an inlined function leaves no symbol behind.
bool is_in_library(const llvm::DIScope* scope) {
  return scope != nullptr && scope->getFilename().contains("include/c++/");
}

// The user's line that led to the instruction. The optimiser drops that of one that it moves, and
// then the next one's is the best there is.
const llvm::DILocation* users_location(const llvm::Instruction* instruction) {
  for (; instruction != nullptr; instruction = instruction->getNextNode()) {
    const llvm::DILocation* location = instruction->getDebugLoc();
    while (location != nullptr && is_in_library(location->getScope()))
      location = location->getInlinedAt();
    if (location != nullptr && location->getLine() != 0) return location;
  }
  return nullptr;
}

// The optimiser writes the place of a member as a constant number of bytes.
bool is_member(const llvm::Value& address) {
  const auto* const step = llvm::dyn_cast<llvm::GetElementPtrInst>(&address);
  return llvm::isa<llvm::AllocaInst>(address) || (step != nullptr && step->hasAllConstantIndices());
}

class Watcher {
 public:
  explicit Watcher(Unit& unit) : unit_(unit) {}

  void watch(llvm::Function& function) {
    function.setMemoryEffects(llvm::MemoryEffects::unknown());
    std::vector<HostAccess> accesses;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      llvm::copy_if(host_accesses(instruction), std::back_inserter(accesses),
                    [&](const HostAccess& access) { return can_matter(access); });
    }
    for (llvm::CallBase* call : calls_in(function)) lend_site(*call);
    if (!function.hasOptNone()) {
      for (const HostAccess& access : split_host_loops(unit_, function, accesses))
        check(access, site_of(*access.instruction, access.callee), /*is_suspect=*/true);
    }
    // Sites come first, since checks split the blocks in which they are looked for.
    std::vector<llvm::Constant*> sites;
    sites.reserve(accesses.size());
    for (const HostAccess& access : accesses)
      sites.push_back(site_of(*access.instruction, access.callee));
    for (const auto& [access, site] : llvm::zip(accesses, sites)) check(access, site, false);
  }

 private:
  bool can_matter(const HostAccess& access) {
    const llvm::Instruction& instruction = *access.instruction;
    if (instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize)) return false;
    const llvm::DILocation* const location = instruction.getDebugLoc();
    // The library's own pointers and the members of its objects are the insides of its containers.
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && location != nullptr &&
        is_in_library(location->getScope()) &&
        (instruction.getAccessType()->isPointerTy() || is_member(*access.address())))
      return false;

    const llvm::Value* const object = llvm::getUnderlyingObject(access.address());
    if (!llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(object)) return true;
    // The optimiser may load a variable that the source would not, and drops the line if it does.
    if (!access.writes() && (location == nullptr || location->getLine() == 0)) return false;
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object))
      return !global->isConstant() && !global->getName().starts_with("twinpu_");
    const auto [entry, is_new] = escapes_.try_emplace(object);
    if (is_new) entry->second = llvm::PointerMayBeCaptured(object, /*ReturnCaptures=*/true);
    return entry->second;
  }

  llvm::Constant* site_of(llvm::Instruction& instruction, llvm::StringRef callee) {
    const llvm::DILocation* const location = users_location(&instruction);
    if (location == nullptr && is_in_library(instruction.getFunction()->getSubprogram()))
      return llvm::ConstantPointerNull::get(llvm::PointerType::getUnqual(instruction.getContext()));
    const llvm::DebugLoc own = instruction.getDebugLoc();
    instruction.setDebugLoc(location);
    const Place place = unit_.place_of(instruction);
    instruction.setDebugLoc(own);
    llvm::Constant*& site = sites_[{place, callee}];
    if (site == nullptr) site = unit_.site(place, callee);
    return site;
  }

  // A library function that is not inlined reports at the user's call of it.
  void lend_site(llvm::CallBase& call) {
    const llvm::Function* const callee = call.getCalledFunction();
    if (callee == nullptr || callee->isDeclaration() || !is_in_library(callee->getSubprogram()) ||
        users_location(&call) == nullptr || call.isMustTailCall())
      return;
    llvm::IRBuilder<> builder(&call);
    store_host_site(builder, site_of(call, ""));
    const auto take_back = [&](llvm::BasicBlock::iterator after) {
      builder.SetInsertPoint(after);
      store_host_site(builder, llvm::ConstantPointerNull::get(builder.getPtrTy()));
    };
    if (!call.isTerminator()) return take_back(std::next(call.getIterator()));
    for (llvm::BasicBlock* next : llvm::successors(&call)) take_back(next->getFirstInsertionPt());
  }

  void check(const HostAccess& access, llvm::Constant* site, bool is_suspect) {
    llvm::IRBuilder<> builder(access.instruction);
    // Next to a call of the C library, one more costs little, and is less code than the test.
    const bool is_call = llvm::isa<llvm::CallBase>(access.instruction) &&
                         !llvm::isa<llvm::IntrinsicInst>(access.instruction);
    if (!is_suspect && !is_call) enter_unlikely(builder, is_watched(builder, access.address()));
    llvm::Value* bytes = builder.CreateZExtOrTrunc(access.bytes(), builder.getInt64Ty());
    if (access.times_operand != HostAccess::kNone) {
      llvm::Value* const times = access.instruction->getOperand(access.times_operand);
      bytes = builder.CreateMul(bytes, builder.CreateZExtOrTrunc(times, bytes->getType()));
    }
    unit_
        .call(builder, "twinpu_host_access",
              {site, access.address(), bytes, builder.getInt32(static_cast<int>(access.kind))})
        ->setDoesNotThrow();
  }

  Unit& unit_;
  llvm::DenseMap<const llvm::Value*, bool> escapes_;
  std::map<std::pair<Place, llvm::StringRef>, llvm::Constant*> sites_;
};

struct HostWatchPass : llvm::PassInfoMixin<HostWatchPass> {
  llvm::PreservedAnalyses run(llvm::Module& module,
                              llvm::ModuleAnalysisManager& /*analyses*/) const {
    Unit unit(module, options);
    for (llvm::Function& function : module) {
      if (function.hasFnAttribute(kHostAttribute) && !function.isDeclaration())
        Watcher(unit).watch(function);
    }
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  LowerOptions options;
};

}  // namespace

llvm::Value* is_watched(llvm::IRBuilder<>& builder, llvm::Value* pointer) {
  llvm::Type* const word = builder.getInt64Ty();
  llvm::Constant* const watch = builder.GetInsertBlock()->getModule()->getOrInsertGlobal(
      "twinpu_host_watch", llvm::StructType::get(word, word));
  const auto field = [&](std::size_t offset) {
    llvm::LoadInst* const load = builder.CreateLoad(
        word, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), watch, offset));
    load->setAtomic(llvm::AtomicOrdering::Unordered);
    load->setNoSanitizeMetadata();
    return load;
  };
  llvm::Value* const begin = field(offsetof(isa::HostWatch, begin));
  llvm::Value* const bytes = field(offsetof(isa::HostWatch, bytes));
  return builder.CreateICmpULT(builder.CreateSub(builder.CreatePtrToInt(pointer, word), begin),
                               bytes);
}

void watch_host_memory(llvm::PassBuilder& passes, const LowerOptions& options) {
  passes.registerOptimizerEarlyEPCallback([options](llvm::ModulePassManager& manager,
                                                    llvm::OptimizationLevel /*level*/,
                                                    llvm::ThinOrFullLTOPhase /*phase*/) {
    manager.addPass(HostWatchPass{{}, options});
  });
}

}  // namespace twinpu::compiler
