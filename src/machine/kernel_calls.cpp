// The calls of isa/abi.h that kernels make. Kernels have no exception handlers, so an Error thrown
// here unwinds straight to the scheduler.

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "twinpu/base/error.h"
#include "twinpu/machine/core.h"

namespace {

using twinpu::Error;
using twinpu::Status;
using twinpu::machine::Core;
namespace isa = twinpu::isa;

std::string formatted(const char* format, va_list arguments) {
  char* text = nullptr;
  const int length = vasprintf(&text, format, arguments);
  if (length < 0) throw Error(Status::kKernelFault, "cannot format \"{}\"", format);
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return {text, static_cast<std::size_t>(length)};
}

}  // namespace

extern "C" {

isa::CoreState* twinpu_core() noexcept { return Core::current(); }

void twinpu_issue(isa::Pipe pipe, isa::Opcode opcode, const void* descriptor, isa::Order order) {
  Core::current()->issue(pipe, {opcode, descriptor}, order);
}

void twinpu_touch(const isa::Touch* touch) { Core::current()->touch(*touch); }

isa::Reservation twinpu_reserve(isa::Space space, uint64_t offset, uint64_t bytes,
                                bool placed_by_user) {
  Core& core = *Core::current();
  return core.memory().reserve(space, offset, bytes, placed_by_user, core.site);
}

void twinpu_yield() { Core::current()->yield(); }

void twinpu_math(isa::Function function, float* lanes, size_t count) {
  Core::current()->launch().executor.evaluate(function, {lanes, count});
}

int twinpu_printf(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const std::string text = formatted(format, arguments);
  va_end(arguments);
  Core::current()->print(text);
  return static_cast<int>(text.size());
}

void twinpu_fault(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const std::string text = formatted(format, arguments);
  va_end(arguments);
  throw Error(Status::kKernelFault, "{}", text);
}

void twinpu_assert_fail(const char* condition, const char* /*file*/, unsigned /*line*/,
                        const char* /*function*/) {
  throw Error(Status::kKernelFault, "failed: {}", condition);
}
}
