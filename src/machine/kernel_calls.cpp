// The calls of isa/abi.h that kernels make. Kernels have no exception handlers, so an Error thrown
// here unwinds straight to the scheduler.

#include <chrono>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "twinpu/base/error.h"
#include "twinpu/base/settings.h"
#include "twinpu/machine/core.h"

namespace {

using twinpu::Error;
using twinpu::Status;
using twinpu::machine::Core;
using twinpu::report::Finding;
using twinpu::report::Stop;
namespace isa = twinpu::isa;

std::string formatted(const char* format, va_list arguments) {
  char* text = nullptr;
  const int length = vasprintf(&text, format, arguments);
  if (length < 0) throw Error(Status::kKernelFault, "cannot format \"{}\"", format);
  const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
  return {text, static_cast<std::size_t>(length)};
}

Finding found(isa::Kind kind, const char* format, va_list arguments) {
  const std::string text = formatted(format, arguments);
  const std::size_t end = text.find('\n');
  return {kind,
          Core::current()->site,
          text.substr(0, end),
          {},
          end == std::string::npos ? "" : text.substr(end + 1)};
}

void report_once(isa::Kind kind, bool only_warns, const char* format, va_list arguments) {
  Core& core = *Core::current();
  if (!twinpu::settings().check || core.recent.has(core.site, kind, only_warns)) return;
  core.recent.add(core.site, kind, only_warns);
  Finding finding = found(kind, format, arguments);
  finding.only_warns = only_warns;
  core.report(std::move(finding));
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

isa::Reservation twinpu_in_cluster(const void* address, uint32_t cluster) {
  return Core::current()->in_cluster(address, cluster);
}

isa::Reservation twinpu_in_core(const void* address, uint64_t bytes, uint32_t core) {
  return Core::current()->in_core(address, bytes, core);
}

int64_t twinpu_offset_of(isa::Space space, const void* address) {
  const twinpu::machine::LocalMemory& memory = Core::current()->memory().own();
  return static_cast<const char*>(address) -
         memory.at(memory.layout().areas.at(static_cast<std::size_t>(space)).pool);
}

uint64_t twinpu_place_of(isa::Space space, const void* address) {
  return Core::current()->memory().place_of(space, address);
}

isa::Reservation twinpu_at_place(isa::Space space, uint64_t place, uint64_t bytes) {
  Core& core = *Core::current();
  return core.memory().at_place(space, place, bytes, core.site);
}

uint64_t twinpu_pool_bytes(isa::Space space) {
  return Core::current()
      ->memory()
      .own()
      .layout()
      .areas.at(static_cast<std::size_t>(space))
      .pool_bytes;
}

isa::Space twinpu_space_of(isa::CoreState* core, const void* address) noexcept {
  if (const auto* buffer = static_cast<Core*>(core)->memory().find({{address}}))
    return buffer->space;
  const isa::AddressRange stack = static_cast<Core*>(core)->stack();
  return stack.holds(address, 1) ? isa::Space::kRegister : isa::Space::kGlobal;
}

void twinpu_yield() { Core::current()->yield(); }

bool twinpu_in_task() noexcept { return Core::current()->running_pipe() != isa::Pipe::kScalar; }

int64_t twinpu_clock() {
  static const auto start = std::chrono::steady_clock::now();
  const Core& core = *Core::current();
  const double rate = core.launch().chip.rates.clock_ghz;
  if (rate == 0)
    throw Stop({isa::Kind::kUnsupported, nullptr, "clock is not supported by twinpu on this chip"});
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  return static_cast<int64_t>(time.count() * rate);
}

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
  Finding finding = found(isa::Kind::kInvalidArgument, format, arguments);
  va_end(arguments);
  throw Stop(std::move(finding));
}

void twinpu_stop(isa::Kind kind, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  Finding finding = found(kind, format, arguments);
  va_end(arguments);
  throw Stop(std::move(finding));
}

void twinpu_error(isa::Kind kind, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_once(kind, false, format, arguments);
  va_end(arguments);
}

void twinpu_warn(isa::Kind kind, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report_once(kind, true, format, arguments);
  va_end(arguments);
}

void twinpu_assert_fail(const char* condition, const char* /*file*/, unsigned /*line*/,
                        const char* /*function*/) {
  throw Stop({isa::Kind::kAssertion, Core::current()->site, fmt::format("failed: {}", condition)});
}
}
