// A card's printf knows the type of each argument, so `%d` prints an integer of any width and `%f`
// any float. C's has to be told.

#include <fmt/format.h>
#include <llvm/Analysis/ValueTracking.h>

#include <regex>

#include "twinpu/compiler/steps.h"

namespace twinpu::compiler {
namespace {

// Gives each integer conversion the length of its argument, and refuses one that would crash.
std::string with_true_lengths(Unit& unit, const std::string& format, const llvm::CallBase& call) {
  static const std::regex kConversion(R"((%[-+ #0-9.*]*)(ll|[lzjt])?(h*[a-zA-Z%]))");
  std::string result;
  unsigned argument = 0;
  auto rest = format.begin();
  for (std::smatch found; std::regex_search(rest, format.end(), found, kConversion);) {
    const std::string start = found[1], kind = found[3];
    argument += llvm::count(start, '*') + (kind == "%" ? 0 : 1);
    std::string length = found[2];
    if (argument >= call.arg_size()) {
      unit.error(unit.place_of(call), fmt::format("printf has no value for its '{}'", found.str()));
    } else if (kind == "s" && !call.getArgOperand(argument)->getType()->isPointerTy()) {
      unit.error(unit.place_of(call), fmt::format("printf has a number for its '{}'", found.str()));
    } else if (std::string_view("diuoxX").contains(kind)) {
      length = call.getArgOperand(argument)->getType()->isIntegerTy(32) ? "" : "l";
    }
    result.append(found.prefix()).append(start).append(length).append(kind);
    rest = found[0].second;
  }
  return result.append(rest, format.end());
}

}  // namespace

void adapt_printf(Unit& unit, llvm::CallBase& call) {
  llvm::IRBuilder<> builder(&call);
  for (llvm::Use& argument : call.args()) {
    if (argument->getType()->is16bitFPTy())
      argument.set(builder.CreateFPExt(argument, builder.getDoubleTy()));
  }
  const unsigned most = unit.options.toolchain.most_printed_values;
  if (most > 0 && call.arg_size() - 1 > most) {
    unit.error(unit.place_of(call), fmt::format("printf is given {} values, but takes at most {}",
                                                call.arg_size() - 1, most));
  }
  if (llvm::StringRef format; llvm::getConstantStringInfo(call.getArgOperand(0), format)) {
    call.setArgOperand(0, unit.string(with_true_lengths(unit, format.str(), call)));
  } else if (most > 0) {
    unit.error(unit.place_of(call), "in a kernel, printf's format must be a string literal");
  }
}

}  // namespace twinpu::compiler
